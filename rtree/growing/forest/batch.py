"""A grower's output: a few consecutive trees, and the leaves of their held-out rows."""

import math
from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Flags, Floats, Ints, Records
from rtree.base.jit import deferred, inlined, kernel
from rtree.growing.forest.plan import ForestData, ForestPlan
from rtree.trees.ensemble import Ensemble, member
from rtree.trees.routing import AnyRouter, route, router_for
from rtree.trees.structure import LEAF, LEAF_VALUE, Tree

# Rows × variables tried in one batch: enough to make Python's overhead small.
WORK_PER_BATCH = 2**19
# Out-of-bag rows routed together: few enough for their predictors to stay in the cache.
ROWS_AT_ONCE = 2**14


class RoutedRows(NamedTuple):
    """Tree k sent ``rows[bounds[k] : bounds[k + 1]]``, which ascend, to the same span of leaves."""

    rows: Ints  # int32
    leaves: Ints  # int32, counted within the tree
    bounds: Ints  # int64

    def filled(self) -> "RoutedRows":
        return RoutedRows(self.rows[: self.bounds[-1]], self.leaves[: self.bounds[-1]], self.bounds)


class Decisions(NamedTuple):
    """Votes decided on R's stream, whose draws break ties and so cannot be repeated later."""

    errors: Floats  # [tree, overall then each class]
    predicted: Ints  # after the batch's last tree; -1 for a row without votes


class Batch(NamedTuple):
    trees: Ensemble  # regression leaves are centred
    gains: Floats  # the impurity decrease of each node; 0 at leaves
    inbag: Ints  # int32 [tree, row]: how often the row was sampled
    x: Floats  # the training x; when unsupervised, the one tree's real and synthetic rows
    oob: RoutedRows
    # For importance: raw uint32 draws, out-of-bag rows × permutations per variable that a tree
    # splits on, tree after tree.
    shuffle_words: Ints | None = None
    test: RoutedRows | None = None  # filled in later unless the grower needed it
    node_values: Floats | None = None  # centred means of all nodes, which R's getTree shows
    oob_decisions: Decisions | None = None
    test_decisions: Decisions | None = None


@inlined
def make_leaf(nodes: Records, gains: Floats, node: int, prediction: float) -> None:
    """Set every field, since growers write into memory that is not blank."""
    leaf = nodes[node]
    leaf["kind"], leaf[LEAF_VALUE], gains[node] = LEAF, prediction, 0.0
    leaf["variable"] = leaf["first_child"] = leaf["start"] = 0
    leaf["n_children"] = leaf["fallback"] = 0


@inlined
def mark_split_variables(nodes: Records, is_used: Flags) -> None:
    for node in range(len(nodes)):
        is_used[np.uint32(nodes[node]["variable"])] |= nodes[node]["kind"] != LEAF


def trees_per_batch(data: ForestData, plan: ForestPlan) -> int:
    """Size batches by the job alone, so that no sum depends on the number of threads."""
    if data.y is None:
        return 1  # each unsupervised tree has synthetic rows of its own
    n_pairs = math.ceil(plan.ntree * data.n_rows * (plan.mtry + 2) / WORK_PER_BATCH / 2)
    return math.ceil(plan.ntree / (2 * n_pairs))  # an even number loads two threads equally


def route_rows(trees: Ensemble, x: Floats, inbag: Ints | None = None) -> RoutedRows:
    """Route each tree's out-of-bag rows, or without `inbag` all rows."""
    if inbag is None:
        inbag = np.zeros((len(trees), x.shape[1]), np.int32)
    routed = empty_routed_rows(len(trees), inbag.size - int(np.count_nonzero(inbag)))
    router = router_for(trees.packed, min(x.shape[1], ROWS_AT_ONCE), x.shape[1])
    _route_rows(trees.packed, trees.bounds, x, inbag, routed, router)
    return routed.filled()


def empty_routed_rows(n_trees: int, n_routed: int) -> RoutedRows:
    # A row is written before it is known to be out of the bag, which takes one spare entry.
    rows, leaves = np.empty((2, n_routed + 1), np.int32)
    return RoutedRows(rows, leaves, np.zeros(n_trees + 1, np.int64))


@kernel
def _route_rows(
    packed: Tree, bounds: Ints, x: Floats, inbag: Ints, routed: RoutedRows, router: AnyRouter
) -> None:
    for k in range(len(inbag)):
        route_out_of_bag(member(packed, bounds, k), x, inbag[k], routed, k, router)


@deferred
def route_out_of_bag(
    tree: Tree, x: Floats, inbag: Ints, routed: RoutedRows, k: int, router: AnyRouter
) -> None:
    """Route the rows that are not in `inbag`, and record their leaves as tree k's."""
    start = stop = routed.bounds[k]
    for row in range(len(inbag)):
        routed.rows[np.uint64(stop)] = row
        stop += inbag[row] == 0
    routed.bounds[k + 1] = stop
    for first in range(start, stop, ROWS_AT_ONCE):
        last = min(first + ROWS_AT_ONCE, stop)
        route(router, tree, x, routed.rows[first:last], routed.leaves[first:last])
