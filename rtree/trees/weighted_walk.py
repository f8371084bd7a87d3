"""Partial dependence from the trees alone: Friedman's weighted traversal, which needs no rows."""

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.base.jit import kernel, subroutine
from rtree.base.threads import run_all, spans
from rtree.trees.ensemble import Ensemble, member
from rtree.trees.routing import branch_or_fallback
from rtree.trees.structure import LEAF, LEAF_VALUE, Tree

VISITS_PER_TASK = 2**24


def weighted_totals(
    ensemble: Ensemble, variables: list[int], grid: Floats, start: Floats
) -> Floats:
    """Add up the trees from `start` at each of ``grid[variable, point]``: ``[point, column]``.

    A split on any other variable shares the point between its first two children, by their weight.
    """
    assert ensemble.node_weights is not None
    trees = ensemble.expanded()
    weights = ensemble.node_weights.astype(np.float64)
    # Each variable's place in a point, or -1 if it is not in the grid.
    axes = np.full(max(*variables, int(trees.packed.nodes["variable"].max())) + 1, -1)
    axes[variables] = np.arange(len(variables))
    totals = np.tile(start, (grid.shape[1], 1))
    points = np.array(grid.T, np.float64, order="C")

    def add(span: range) -> None:
        own = slice(span.start, span.stop)
        _walk(trees.packed, trees.bounds, weights, axes, points[own], totals[own])

    run_all(add, spans(len(points), max(VISITS_PER_TASK // trees.packed.n_nodes, 1)))
    return totals


@kernel
def _walk(
    packed: Tree, bounds: Ints, weights: Floats, axes: Ints, points: Floats, totals: Floats
) -> None:
    waiting = np.empty(packed.nodes.size, np.int64)
    shares = np.empty(packed.nodes.size)
    for k in range(len(bounds) - 1):
        tree, own = member(packed, bounds, k), weights[bounds[k, 0] :]
        for point in range(len(points)):
            cell = totals[point, k % totals.shape[1] :]
            cell[0] = _add_tree(tree, own, axes, points[point], waiting, shares, cell[0])


@subroutine
def _add_tree(
    tree: Tree,
    weights: Floats,
    axes: Ints,
    point: Floats,
    waiting: Ints,
    shares: Floats,
    total: float,
) -> float:
    waiting[0], shares[0] = 0, 1.0
    top = 0
    while top >= 0:
        split = tree.nodes[waiting[top]]
        first = split["first_child"]
        axis = axes[split["variable"]]
        share = shares[top]
        if split["kind"] == LEAF:
            total += share * split[LEAF_VALUE]
            top -= 1
        elif axis >= 0:
            waiting[top] = first + branch_or_fallback(split, tree.level_table, point[axis])
        else:
            both = weights[first] + weights[first + 1]
            right = share * weights[first + 1] / both if both > 0 else share / 2
            waiting[top], shares[top] = first + 1, right
            top += 1
            waiting[top], shares[top] = first, share - right
    return total
