"""The best division of a factor's levels, from their cells, by the in-memory grower's searches."""

from rtree.base.arrays import Floats, Ints
from rtree.base.jit import by_class, kernel, subroutine
from rtree.growing.cart.class_levels import divide_classes
from rtree.growing.cart.classes import REST, Classes
from rtree.growing.cart.levels import clear_levels
from rtree.growing.cart.means import Means, divide_means
from rtree.growing.cart.records import Scratch
from rtree.growing.cart.streamed.counting import Cells
from rtree.growing.cart.streamed.scores import Agreement, Scoring
from rtree.growing.cart.surrogates import agree_by_levels


@kernel
def group_levels(
    method: Scoring,
    scratch: Scratch,
    cells: Cells,
    table: Ints,
    units: Floats,
    minbucket: int,
    sides: Ints,
) -> float:
    """Give each level of ``table[level, label, number]`` its side, and return the gain.

    `units` are those of a weight and of a sum.
    """
    clear_levels(scratch, len(sides), scratch.sums.shape[1])
    return _group(method, scratch, cells, table, units, minbucket, sides)


@subroutine
def _group_classes(
    method: Classes,
    scratch: Scratch,
    cells: Cells,
    table: Ints,
    units: Floats,
    minbucket: int,
    sides: Ints,
) -> float:
    n_rows, weight = 0, 0.0
    for k in range(cells.n_labels):
        total = 0
        for level in range(len(sides)):
            scratch.sums[level, k] = table[level, k, cells.weight_at] * units[0]
            scratch.sums[level, cells.n_labels] += method.split_scale[k] * scratch.sums[level, k]
            scratch.counts[0, level] += table[level, k, 0]
            n_rows = n_rows + table[level, k, 0]
            total = total + table[level, k, cells.weight_at]
        scratch.groups[REST, k] = total * units[0]
        weight += method.split_scale[k] * scratch.groups[REST, k]
    if n_rows < 2 * minbucket:
        return 0.0
    return divide_classes(method, scratch, sides, weight, n_rows, minbucket)


@subroutine
def _group_means(
    method: Means,
    scratch: Scratch,
    cells: Cells,
    table: Ints,
    units: Floats,
    minbucket: int,
    sides: Ints,
) -> float:
    n_rows, weight, total = 0, 0.0, 0.0
    for level in range(len(sides)):
        own = table[level]
        scratch.counts[0, level] = own[0, 0] + own[1, 0]
        scratch.sums[level, 0] = (own[0, cells.depth - 1] + own[1, cells.depth - 1]) * units[1]
        scratch.sums[level, 1] = (own[0, cells.weight_at] + own[1, cells.weight_at]) * units[0]
        n_rows += scratch.counts[0, level]
        total, weight = total + scratch.sums[level, 0], weight + scratch.sums[level, 1]
    if n_rows < 2 * minbucket:
        return 0.0
    for level in range(len(sides)):
        scratch.sums[level, 0] -= total / weight * scratch.sums[level, 1]
    return divide_means(scratch, sides, weight, n_rows, minbucket)


@subroutine
def _group_agreeing(
    method: Agreement,
    scratch: Scratch,
    cells: Cells,
    table: Ints,
    units: Floats,
    minbucket: int,
    sides: Ints,
) -> float:
    for level in range(len(sides)):
        for side in range(method.n_sides):
            scratch.counts[side, level] = table[level, side, 0]
            scratch.sums[level, side] = table[level, side, cells.weight_at] * units[0]
    return agree_by_levels(scratch, sides, True)[0]


_group = by_class({Classes: _group_classes, Means: _group_means, Agreement: _group_agreeing})
