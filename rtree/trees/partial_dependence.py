"""Sums over the trees of an ensemble while one variable runs through a grid.

A row goes down each tree once, carrying the whole grid, which divides only at splits on that
variable. So the time grows with the leaves that a row can reach, not with the size of the grid.
"""

import numpy as np

from rtree.base.arrays import Floats, Ints, Record
from rtree.base.jit import kernel, subroutine
from rtree.trees.combination import Combination, Vote
from rtree.trees.ensemble import Ensemble, member
from rtree.trees.routing import branch_for_value, next_node
from rtree.trees.structure import LEAF, LEAF_VALUE, LEVELS, RANKED_LEVELS, UNKNOWN, Tree


def totals_over_grid(
    ensemble: Ensemble, combination: Combination, x: Floats, variable: int, grid: Floats
) -> Floats:
    """Return `Ensemble.totals` for each value of `grid`, which ascends: ``[row, value, class]``.

    The trees must have neither surrogates nor linear splits.
    """
    steps = np.zeros((x.shape[1], len(grid) + 1, combination.n_columns))
    _add_steps(
        ensemble.packed,
        ensemble.bounds,
        combination.weights,
        np.array(x, order="C"),
        variable,
        np.array(grid, np.float64),
        isinstance(combination, Vote),
        steps,
    )
    return np.cumsum(steps[:, :-1], axis=1)


@kernel
def _add_steps(
    packed: Tree,
    bounds: Ints,
    weights: Floats,
    x: Floats,
    variable: int,
    grid: Floats,
    is_vote: bool,
    steps: Floats,
) -> None:
    """Add each leaf where its span of the grid begins, and take it away where the span ends."""
    # A node, and the span of the grid that reaches it. Spans never overlap, so they always fit.
    waiting = np.empty((len(grid), 3), np.int64)
    for k in range(len(weights)):
        tree = member(packed, bounds, k)
        for row in range(x.shape[1]):
            waiting[0, 0], waiting[0, 1], waiting[0, 2] = 0, 0, len(grid)
            n_waiting = 1
            while n_waiting > 0:
                n_waiting -= 1
                node, first, stop = (
                    waiting[n_waiting, 0],
                    waiting[n_waiting, 1],
                    waiting[n_waiting, 2],
                )
                split = tree.nodes[np.uint64(node)]
                while split["kind"] != LEAF:
                    if split["variable"] == variable:
                        end = _end_of_run(tree, split, grid, first, stop)
                        if end < stop:
                            rest = waiting[n_waiting]
                            rest[0], rest[1], rest[2] = node, end, stop
                            n_waiting, stop = n_waiting + 1, end
                        node = split["first_child"] + _branch(tree, split, grid[first])
                    else:
                        node = next_node(tree, node, x, row)
                    split = tree.nodes[np.uint64(node)]
                column = int(split[LEAF_VALUE]) if is_vote else k % steps.shape[2]
                amount = weights[k] if is_vote else weights[k] * split[LEAF_VALUE]
                steps[row, first, column] += amount
                steps[row, stop, column] -= amount


@subroutine
def _branch(tree: Tree, split: Record, value: float) -> int:
    branch = branch_for_value(tree, split, value)
    return split["fallback"] if branch == UNKNOWN else branch


@subroutine
def _end_of_run(tree: Tree, split: Record, grid: Floats, first: int, stop: int) -> int:
    """Return the first position after `first` whose value takes another branch, or `stop`."""
    branch, low, high = _branch(tree, split, grid[first]), first + 1, stop
    is_threshold = split["kind"] != LEVELS and split["kind"] != RANKED_LEVELS
    if is_threshold and _branch(tree, split, grid[stop - 1]) == branch:
        return stop
    while low < high:
        tried = (low + high) // 2 if is_threshold else low
        if _branch(tree, split, grid[tried]) == branch:
            low = tried + 1
        else:
            high = tried
    return low
