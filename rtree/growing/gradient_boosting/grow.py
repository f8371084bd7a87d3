"""Boosting from its start or from earlier scores: on R's stream, or by histograms given a seed."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.base.errors import ArgumentError, DataError
from rtree.base.messages import counted
from rtree.base.threads import progress
from rtree.growing.gradient_boosting.histogram.batches import batches_by_histogram
from rtree.growing.gradient_boosting.losses import MULTINOMIAL, POISSON, starting_score
from rtree.growing.gradient_boosting.plan import Boosted, Plan, Rows
from rtree.growing.gradient_boosting.r_stream.batches import batches_on_stream
from rtree.rcompat.stream import Stream
from rtree.rcompat.sums import r_sum
from rtree.trees.combination import LinkedSum
from rtree.trees.ensemble import Ensemble
from rtree.trees.small_trees import add_small_trees, can_add_small_trees

# R's stream, which gives R's trees, or the seed of a fit that has no use for it.
Randomness = Stream | int


class Earlier(NamedTuple):
    """The iterations that a fit is to be continued from."""

    start: float
    scores: Floats  # [column, row]
    n_trees: int


def boost(
    rows: Rows,
    plan: Plan,
    randomness: Randomness,
    n_jobs: int | None = None,
    earlier: Earlier | None = None,
    after_batch: Callable[[int], object] | None = None,
    patience: int | None = None,
) -> tuple[float, Boosted]:
    """Return the starting score and `plan.n_trees` iterations. The weights may have any scale.

    `after_batch` is told of finished iterations, in place of a progress bar. With a seed, the fit
    ends once `patience` iterations in a row have not lowered the validation error.
    """
    check_bag(rows.n_train, plan)
    order: Ints | slice = slice(None)
    is_divided = rows.n_train < len(rows.y)
    if plan.distribution == MULTINOMIAL and (is_divided or isinstance(randomness, Stream)):
        order = _each_class_first(rows.y)
        rows = rows.taken(order, rows.n_train)
    rows = rows._replace(weights=_with_mean_of_one(rows.weights))
    if earlier is None:
        start = _checked_start(rows, plan)
        earlier = Earlier(start, np.full((plan.n_columns, len(rows.y)), start), 0)
    scores = np.array(earlier.scores[:, order], order="C")
    if isinstance(randomness, Stream):
        batches = batches_on_stream(rows, plan, scores, randomness, n_jobs)
    else:
        first = earlier.n_trees
        batches = batches_by_histogram(rows, plan, scores, randomness, n_jobs, first, patience)
    boosted = collected(batches, plan.n_trees, after_batch)
    # Gradients too large for fixed point leave finite scores, which mean nothing.
    if not isinstance(randomness, Stream):
        check_converged(boosted.train_error, plan)
    check_converged(boosted.scores, plan)
    in_given_order = np.empty_like(scores)
    in_given_order[:, order] = boosted.scores
    return earlier.start, boosted._replace(scores=in_given_order)


def add_trees(trees: Ensemble, x: Floats, scores: Floats, n_jobs: int | None = None) -> Floats:
    """Return ``scores[row, column]`` plus the trees. One row of scores can stand for all.

    R parity: the sum begins with the starting score, so it has the bits that the grower had.
    """
    if can_add_small_trees(trees, x.shape[1]):
        totals = np.array(np.broadcast_to(scores, (x.shape[1], scores.shape[-1])).T, order="C")
        add_small_trees(trees, x, totals, n_jobs)
        return totals.T
    steps = LinkedSum(np.ones(len(trees)), np.zeros(scores.shape[-1]), "identity")
    return trees.totals(x, steps, n_jobs, start=scores)


def collected(
    batches: Iterator[Boosted], n_trees: int, after_batch: Callable[[int], object] | None = None
) -> Boosted:
    if after_batch is None:
        with progress(n_trees, "tree") as advance:
            return collected(batches, n_trees, advance)
    parts = []
    for part in batches:
        parts.append(part)
        after_batch(len(part.train_error))
    return Boosted.joined(parts)


def check_converged(results: Floats, plan: Plan) -> None:
    if not np.isfinite(results).all():
        raise ArgumentError(f"The fit diverged at shrinkage={plan.shrinkage}. Use a smaller one.")


def _with_mean_of_one(weights: Floats) -> Floats:
    return weights * len(weights) / r_sum(weights)


def _each_class_first(y: Floats) -> Ints:
    """Move each class's first row to the front, so that the training rows hold every class."""
    firsts = np.unique(y, return_index=True)[1]
    return np.concatenate([firsts, np.delete(np.arange(len(y)), firsts)])


def check_bag(n_train: int, plan: Plan) -> None:
    if (size := n_train * plan.bag_fraction) <= 2 * plan.fewest_in_leaf + 1:
        raise DataError(
            f"There are too few rows: a tree would get {counted(int(size), 'sample')} "
            f"from {counted(n_train, 'training row')}, and needs more than "
            f"2 * n_minobsinnode + 1 = {2 * plan.fewest_in_leaf + 1}. "
            "Lower n_minobsinnode, or raise bag_fraction."
        )


def _checked_start(rows: Rows, plan: Plan) -> float:
    where = "the rows that are fitted"
    if rows.n_train < len(rows.y):
        where += ", once train_fraction or cv_folds has held some out"
    counted_y = rows.y[: rows.n_train][rows.weights[: rows.n_train] > 0]
    if not len(counted_y):
        raise DataError(f"The weights are all 0 in {where}.")
    if math.isfinite(start := starting_score(rows, plan)):
        return start
    what = "no count is above 0" if plan.distribution == POISSON else "only one class has weight"
    raise DataError(f"There is nothing to learn: {what} in {where}.")
