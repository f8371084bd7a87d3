"""Our gbm with R's defects put back, to show that they alone explain a difference from R."""

import math
from functools import partial
from unittest.mock import patch

import numpy as np

from rtree.growing.gradient_boosting import folds, grow
from rtree.growing.gradient_boosting.losses import LAPLACE, MULTINOMIAL, QUANTILE, gradient
from rtree.growing.gradient_boosting.r_stream.batches import batches_on_stream
from rtree.growing.gradient_boosting.r_stream.growth import measure
from rtree.growing.gradient_boosting.r_stream.workspace import Bag
from tests.models.gbm.describe_gbm import describe_gbm

BARE_TREES = "a tree without splits steps by its mean gradient"
FOLD_WEIGHTS = "weights do not follow their rows into the folds"
REVERSED_MONOTONE = "adaboost reverses var.monotone"
MULTINOMIAL_RESULTS = "multinomial errors lag, and its fit is out of order"


def imitated(case, theirs):
    """Return the parts of `describe_gbm` as R would have them, and the defects that were met.

    A tree without splits goes wrong in R once an earlier tree has had some, but that depends on
    leftover memory. The exceptions are found by trying all such trees, and then each in turn.
    """
    curves = {name: theirs[name] for name in ("train_error", "cv_error") if name in theirs}

    def n_misses(exceptions):
        ours, met = _imitated(case, curves, exceptions)
        return sum(np.sum(ours[name] != curves[name]) for name in curves), met.count(BARE_TREES)

    exceptions, tried = set(), 0
    fewest, n_bare = n_misses(exceptions)
    if fewest and n_bare and n_misses(set(range(n_bare)))[0] == 0:
        exceptions, fewest = set(range(n_bare)), 0
    while fewest and tried < n_bare:
        if (result := n_misses(exceptions | {tried}))[0] < fewest:
            exceptions, (fewest, n_bare) = exceptions | {tried}, result
        tried += 1
    return _imitated(case, theirs, exceptions)


def _imitated(case, names, exceptions):
    options, met = dict(case["options"]), []
    if options["distribution"] == "adaboost" and np.any(options.get("var_monotone", 0)):
        options["var_monotone"] = -np.array(options["var_monotone"])
        met.append(REVERSED_MONOTONE)

    def boost_fold(rows, *arguments, **keywords):
        if "weights" not in options:
            return grow.boost(rows, *arguments, **keywords)
        met.append(FOLD_WEIGHTS)
        weights = grow._with_mean_of_one(np.array(options["weights"], float))[: len(rows.y)]
        with patch.object(grow, "_with_mean_of_one", lambda scaled: scaled):
            return grow.boost(rows._replace(weights=weights), *arguments, **keywords)

    with (
        patch.object(folds, "boost", boost_fold),
        patch.object(grow, "batches_on_stream", partial(_iterations, met, exceptions)),
    ):
        parts = describe_gbm(**case | {"options": options}, names=names)
    if options["distribution"] == "multinomial":
        met.insert(0, MULTINOMIAL_RESULTS)
        if "fit" in parts:
            y = case["data"][case["formula"].split()[0]].cat.codes.to_numpy()
            parts["fit"] = parts["fit"].reshape(-1, len(y))[:, grow._each_class_first(y)].ravel()
    return parts, met


def _iterations(met, exceptions, rows, plan, scores, stream, n_jobs):
    has_split = False
    for _ in range(plan.n_trees):
        before, bag = scores.copy(), Bag.empty(rows, plan, scores.copy())
        bag.holds[:] = _bag(rows.n_train, plan.bag_fraction, stream.copy())
        measure(rows, plan, bag, before, errors := np.zeros(3))
        (part,) = batches_on_stream(rows, plan._replace(n_trees=1), scores, stream, n_jobs)
        for column, tree in enumerate(part.ensemble):
            has_split |= tree.n_nodes > 1
            if tree.n_nodes == 1 and plan.distribution in (LAPLACE, QUANTILE, MULTINOMIAL):
                met.append(BARE_TREES)
                if (met.count(BARE_TREES) - 1 in exceptions) != has_split:
                    step = plan.shrinkage * _mean_gradient(rows, plan, bag, column)
                    part.ensemble.packed.leaf_values[part.ensemble.bounds[column, 0]] = step
                    scores[column] = before[column] + step
        if plan.distribution == MULTINOMIAL:
            every, outside = np.arange(len(rows.y)), np.flatnonzero(~bag.holds)
            doubled = scores.copy()
            doubled[:-1] += (scores - before)[:-1]
            errors[0] = _deviance(rows, before, every[: rows.n_train])
            errors[1] = _deviance(rows, before, every[rows.n_train :])
            errors[2] = _deviance(rows, before, outside) - _deviance(rows, doubled, outside)
        else:
            measure(rows, plan, bag._replace(probabilities=scores), scores, errors)
        part.train_error[0], part.valid_error[0], part.oobag_improve[0] = errors
        yield part


def _mean_gradient(rows, plan, bag, column):
    own = np.flatnonzero(bag.holds)
    y = rows.y[own] == column if plan.distribution == MULTINOMIAL else rows.y[own]
    columns = zip(y, bag.probabilities[column, own], rows.offset[own], strict=True)
    slopes = [gradient(plan.distribution, plan.alpha, *row) for row in columns]
    return _total(rows.weights[own] * slopes) / _total(rows.weights[own])


def _bag(n, fraction, stream):
    in_bag, room = np.zeros(n, bool), int(fraction * n)
    for row, draw in enumerate(stream.uniforms(n)):
        in_bag[row] = draw * (n - row) < room
        room -= in_bag[row]
    return in_bag


def _total(terms):
    return np.cumsum(terms)[-1]


def _deviance(rows, scores, chosen):
    """Add up class by class, with the C library's functions."""
    if not len(chosen):
        return math.nan
    weights, y = rows.weights[chosen], rows.y[chosen]
    with np.errstate(all="ignore"):
        odds = weights * np.vectorize(math.exp)(np.minimum(scores[:, chosen], 709))
        shares = odds / np.cumsum(odds, axis=0)[-1]
        logs = np.vectorize(lambda share: math.log(share) if share > 0 else -math.inf)(shares)
        losses = [_total(-weights * (y == code) * own) for code, own in enumerate(logs)]
        return _total(np.array(losses) / _total(weights))
