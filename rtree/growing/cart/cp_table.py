"""rpart's table of nested trees, and their cross-validated errors."""

import math
from collections.abc import Iterable
from contextlib import closing
from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints, Records
from rtree.base.errors import DataError
from rtree.base.jit import kernel
from rtree.growing.cart.columns import Columns
from rtree.growing.cart.dispatch import Method
from rtree.growing.cart.folds import Folds, FoldTrees, grow_with_folds
from rtree.growing.cart.held_out import add_errors
from rtree.growing.cart.records import NO_NODE, Limits
from rtree.growing.cart.trees import Grown, read_tree

CP, NSPLIT, REL_ERROR, XERROR, XSTD = range(5)
# R parity: R sums every row of the table afresh, in quadratic time. Past this many additions the
# rows are found from their differences instead, which changes only the last digits.
MOST_ADDITIONS = 1 << 27


def grow_with_table(
    columns: Columns, method: Method, limits: Limits, labels: Ints | None, n_jobs: int | None
) -> tuple[Grown, Floats]:
    """Return the tree and its cp table, which has the last two columns only given fold `labels`.

    Here and in the table, complexities are shares of the root's risk.
    """
    folds = None if labels is None else Folds.of(labels, method.weights)
    with closing(grow_with_folds(columns, method, limits, folds, n_jobs)) as batches:
        whole = next(batches).batch
        table = nested_trees(whole.nodes, whole.jobs["alpha"][0], 3 if folds is None else 5)
        if folds is not None and len(table) > 1:
            table[:, XERROR:] = _cross_validate(method, folds, batches, table[:, CP]).T
    return in_shares(read_tree(whole, columns.n_ordered_levels, method, limits), table)


def in_shares(grown: Grown, table: Floats) -> tuple[Grown, Floats]:
    """Divide the complexities and errors by the root's risk."""
    root_risk = float(grown.statistics.risk[0])
    if not math.isfinite(root_risk * max(root_risk, float(grown.statistics.weight[0]))):
        raise DataError("The response or the weights are too large to square. Rescale them.")
    scale = 1 / root_risk if root_risk else np.nan
    table[:, CP] *= scale
    table[:, REL_ERROR:] *= scale
    return grown._replace(complexity=grown.complexity * scale), table


def nested_trees(nodes: Records, alpha: float, n_columns: int) -> Floats:
    ascending = np.sort(nodes["complexity"][nodes["first_child"] != NO_NODE])
    # R parity: complexities that differ only by rounding get a row each.
    last = alpha if len(ascending) else nodes["complexity"][0]
    cuts = np.array([*dict.fromkeys(ascending[::-1].tolist()), last])
    table = np.full((len(cuts), n_columns), np.nan)
    table[:, CP], table[:, NSPLIT] = cuts, len(ascending) - ascending.searchsorted(cuts, "right")
    first_split = (-cuts).searchsorted(-nodes["complexity"], "right")
    if len(cuts) * len(ascending) > MOST_ADDITIONS:
        table[:, REL_ERROR] = _risks_by_differences(nodes, first_split, len(cuts))
    else:
        risks = np.zeros(len(cuts))
        _add_leaf_risks(nodes, first_split, risks)
        table[:, REL_ERROR] = risks
    return table


def _risks_by_differences(nodes: Records, first_split: Ints, n_trees: int) -> Floats:
    """Work back from the largest tree, so that small risks are not left over from large ones."""
    risk, is_leaf = nodes["risk"], nodes["first_child"] == NO_NODE
    left = nodes["first_child"][~is_leaf]
    saved = risk[~is_leaf] - risk[left] - risk[left + 1]
    by_tree = np.bincount(first_split[~is_leaf], saved, n_trees)
    return np.append(by_tree[1:], risk[is_leaf].sum())[::-1].cumsum()[::-1]


@kernel
def _add_leaf_risks(nodes: Records, first_split: Ints, risks: Floats) -> None:
    """Add each node's risk, in preorder, to the trees in which it is a leaf."""
    at = 0
    while True:
        node = nodes[at]
        start = 0 if at == 0 else first_split[node["parent"]]
        stop = len(risks) if node["first_child"] == NO_NODE else first_split[at]
        risk = node["risk"]
        for tree in range(np.uint64(start), np.uint64(stop)):
            risks[tree] += risk
        if node["first_child"] != NO_NODE:
            at = node["first_child"]
            continue
        while at > 0 and at != nodes[nodes[at]["parent"]]["first_child"]:
            at = nodes[at]["parent"]
        if at == 0:
            return
        at += 1


def descending(thresholds: Floats) -> Floats:
    """Replace each threshold that is NaN or rises by the one before: rows only move down a tree."""
    return np.fmin.accumulate(thresholds)


def _cross_validate(
    method: Method, folds: Folds, batches: Iterable[FoldTrees], cuts: Floats
) -> Floats:
    """Return each tree's total held-out error, and the standard error of that."""
    thresholds = fold_thresholds(folds, cuts)
    errors = HeldOutErrors.of(len(folds.rows), len(cuts))
    for trees in batches:
        first, rows = trees.first_thresholds(thresholds), trees.held_rows(folds)
        add_errors(method, trees.batch, first, rows, *errors)
    return errors.totals(folds.weight)


def fold_thresholds(folds: Folds, cuts: Floats) -> Floats:
    """Return ``[fold, row of the table]``: the complexity at which to prune the fold's tree."""
    with np.errstate(invalid="ignore", over="ignore"):
        between = np.concatenate([10 * cuts[:1], np.sqrt(cuts[:-1] * cuts[1:])])
    return folds.rescale(descending(between))


class HeldOutErrors(NamedTuple):
    """What `add_errors` adds to."""

    sums: Floats
    steps: Floats

    @classmethod
    def of(cls, n_rows: int, n_trees: int) -> "HeldOutErrors":
        by_differences = n_rows * n_trees > MOST_ADDITIONS
        return cls(np.zeros((2, n_trees)), np.zeros((2, n_trees + 1 if by_differences else 0)))

    def totals(self, weight: float) -> Floats:
        sums = self.sums + self.steps.cumsum(axis=1)[:, :-1] if self.steps.size else self.sums
        with np.errstate(invalid="ignore", over="ignore"):
            # Rounding can take the variance of equal errors below zero.
            sums[1] = np.sqrt(np.maximum(sums[1] - sums[0] * sums[0] / weight, 0))
        return sums
