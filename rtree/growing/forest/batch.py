"""What a grower hands over: a few consecutive trees, and where the held-out rows landed."""

import math
from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints, Records
from rtree.base.jit import inlined, kernel, subroutine
from rtree.growing.forest.plan import ForestData, ForestPlan
from rtree.trees.ensemble import Ensemble, member
from rtree.trees.routing import Walker, route, walker_for
from rtree.trees.structure import LEAF, Tree

# Rows × variables tried in one batch: enough to hide Python's share, and still milliseconds.
WORK_PER_BATCH = 2**19
# Out-of-bag rows routed together: few enough for their predictors to stay in the cache.
ROWS_AT_ONCE = 2**14


class Visits(NamedTuple):
    """Tree k sent ``rows[bounds[k] : bounds[k + 1]]``, which ascend, to the same span of leaves."""

    rows: Ints  # int32
    leaves: Ints  # int32, counted within the tree
    bounds: Ints  # int64

    def filled(self) -> "Visits":
        return Visits(self.rows[: self.bounds[-1]], self.leaves[: self.bounds[-1]], self.bounds)


class Decisions(NamedTuple):
    """Votes decided on R's stream, whose draws break ties and so cannot be repeated later."""

    errors: Floats  # [tree, overall then each class]
    predicted: Ints  # after the batch's last tree; -1 for a row without votes


class Batch(NamedTuple):
    trees: Ensemble  # regression leaves are centred
    gains: Floats  # the impurity decrease of each node; 0 at leaves
    inbag: Ints  # int32 [tree, row]: how often the row was sampled
    x: Floats  # the training x; when unsupervised, the one tree's real and synthetic rows
    oob: Visits
    # For importance: raw uint32 draws, out-of-bag rows × permutations per variable that a tree
    # splits on, tree after tree.
    shuffle_words: Ints | None = None
    test: Visits | None = None  # filled in later unless the grower needed it
    node_values: Floats | None = None  # centred means of all nodes, which R's getTree shows
    oob_decisions: Decisions | None = None
    test_decisions: Decisions | None = None


@inlined
def make_leaf(nodes: Records, gains: Floats, node: int, prediction: float) -> None:
    """Set every field, since growers write into memory that is not blank."""
    leaf = nodes[node]
    leaf["kind"], leaf["cut"], gains[node] = LEAF, prediction, 0.0
    leaf["variable"] = leaf["first_child"] = leaf["start"] = 0
    leaf["n_children"] = leaf["fallback"] = 0


def trees_per_batch(data: ForestData, plan: ForestPlan) -> int:
    """Size batches by the job alone, so that no sum depends on the number of threads."""
    if data.y is None:
        return 1  # each unsupervised tree has synthetic rows of its own
    n_pairs = math.ceil(plan.ntree * data.n_rows * (plan.mtry + 2) / WORK_PER_BATCH / 2)
    return math.ceil(plan.ntree / (2 * n_pairs))  # an even number keeps two threads level


def visit(trees: Ensemble, x: Floats, inbag: Ints | None = None) -> Visits:
    """Route each tree's out-of-bag rows, or without `inbag` all rows."""
    if inbag is None:
        inbag = np.zeros((len(trees), x.shape[1]), np.int32)
    visits = room_for_visits(len(trees), inbag.size - int(np.count_nonzero(inbag)))
    walker = walker_for(trees.packed, min(x.shape[1], ROWS_AT_ONCE), x.shape[1])
    _visit(trees.packed, trees.bounds, x, inbag, visits, walker)
    return visits.filled()


def room_for_visits(n_trees: int, n_visits: int) -> Visits:
    # A row is written before it is known to be out of the bag, which takes one spare entry.
    rows, leaves = np.empty((2, n_visits + 1), np.int32)
    return Visits(rows, leaves, np.zeros(n_trees + 1, np.int64))


@kernel
def _visit(
    packed: Tree, bounds: Ints, x: Floats, inbag: Ints, visits: Visits, walker: Walker
) -> None:
    for k in range(len(inbag)):
        visit_tree(member(packed, bounds, k), x, inbag[k], visits, k, walker)


@subroutine
def visit_tree(tree: Tree, x: Floats, inbag: Ints, visits: Visits, k: int, walker: Walker) -> None:
    """Route the rows that are not in `inbag`, and record them as tree k's visits."""
    start = stop = visits.bounds[k]
    for row in range(len(inbag)):
        visits.rows[np.uint64(stop)] = row
        stop += inbag[row] == 0
    visits.bounds[k + 1] = stop
    for first in range(start, stop, ROWS_AT_ONCE):
        last = min(first + ROWS_AT_ONCE, stop)
        route(walker, tree, x, visits.rows[first:last], visits.leaves[first:last])
