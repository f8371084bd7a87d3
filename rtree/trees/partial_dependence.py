"""Sums over the trees of an ensemble while one variable runs through a grid.

A row goes down each tree once, carrying the whole grid, which divides only at splits on that
variable. So the time grows with the leaves that a row can reach, not with the size of the grid.
"""

import numpy as np

from rtree.base.arrays import Floats, Ints, Record
from rtree.base.jit import kernel, subroutine
from rtree.trees.combination import Combination, Vote
from rtree.trees.ensemble import Ensemble, member
from rtree.trees.routing import branch_or_fallback, next_node
from rtree.trees.structure import LEAF, LEAF_VALUE, LEVELS, RANKED_LEVELS, Tree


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
        levels = tree.level_table
        for row in range(x.shape[1]):
            waiting[0, 0], waiting[0, 1], waiting[0, 2] = 0, 0, len(grid)
            n_waiting = 1
            while n_waiting > 0:
                n_waiting -= 1
                entry = waiting[n_waiting]
                node, first, stop = entry[0], entry[1], entry[2]
                split = tree.nodes[np.uint64(node)]
                while split["kind"] != LEAF:
                    if split["variable"] == variable:
                        end = _end_of_run(split, levels, grid, first, stop)
                        if end < stop:
                            rest = waiting[n_waiting]
                            rest[0], rest[1], rest[2] = node, end, stop
                            n_waiting, stop = n_waiting + 1, end
                        node = split["first_child"] + branch_or_fallback(split, levels, grid[first])
                    else:
                        node = next_node(tree, node, x, row)
                    split = tree.nodes[np.uint64(node)]
                column = int(split[LEAF_VALUE]) if is_vote else k % steps.shape[2]
                amount = weights[k] if is_vote else weights[k] * split[LEAF_VALUE]
                steps[row, first, column] += amount
                steps[row, stop, column] -= amount


@subroutine
def _end_of_run(split: Record, levels: Ints, grid: Floats, first: int, stop: int) -> int:
    """Return the first position after `first` whose value takes another branch, or `stop`."""
    branch = branch_or_fallback(split, levels, grid[first])
    low = first + 1
    high = stop
    is_threshold = split["kind"] != LEVELS and split["kind"] != RANKED_LEVELS
    if is_threshold and branch_or_fallback(split, levels, grid[stop - 1]) == branch:
        return stop
    while low < high:  # A threshold is bisected, and a factor's levels are tried in turn.
        tried = (low + high) // 2 if is_threshold else low
        if branch_or_fallback(split, levels, grid[tried]) == branch:
            low = tried + 1
        else:
            high = tried
    return low
