"""Classification trees for any number of classes, class weights and factors.

R parity: a class's weight can be a rounding step away from 1 even by default. The last bit of a
sum then decides ties, so every sum here runs in R's order of rows.
"""

from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.base.jit import inlined, kernel, subroutine
from rtree.base.threads import spans
from rtree.growing.forest.r_stream.bitmap import Bitmap, drain, mark
from rtree.growing.forest.r_stream.contest import (
    NOBODY,
    Variables,
    challenge,
    choose_class,
    pick_variable,
)
from rtree.growing.forest.r_stream.factors import (
    LIGHTEST_SIDE,
    MOST_LEVELS_ENUMERATED,
    Weighing,
    list_present_levels,
    sum_of_squares,
    total_weight,
    try_all_masks,
    try_ordered_levels,
    try_random_masks,
)
from rtree.growing.forest.r_stream.sapling import (
    Sapling,
    add_children,
    can_treat,
    plant,
    split_between,
    split_by_levels,
)
from rtree.growing.forest.r_stream.sort import Sorter, quicksort
from rtree.rcompat.stream import Stream
from rtree.trees.structure import LEAF

_CELLS_PER_CALL = 2**21


class _Columns(NamedTuple):
    """Each numeric column in R's sorted order. A node orders its rows by marking their places."""

    rows: Ints  # uint32 [variable, place]
    places: Ints  # uint32 [variable, row]
    bitmap: Bitmap


class _Rows(NamedTuple):
    labels: Ints  # uint32
    weights: Floats  # in this tree's sample


class WeightedClasses(NamedTuple):
    class_weights: Floats
    columns: _Columns
    by_row: _Rows
    listed: Ints  # uint32: the distinct in-bag rows, node by node
    trial: Ints  # uint32: a node's rows in the order of the variable being tried
    best: Ints  # uint32: the same for the variable that holds the contest
    sides: Floats  # [left and right, class]
    weighing: Weighing
    sorter: Sorter

    @classmethod
    def prepare(
        cls, x: Floats, n_levels: Ints, labels: Ints, class_weights: Floats
    ) -> "WeightedClasses":
        n_rows, most_levels = len(labels), int(n_levels.max())
        sorter = Sorter.of_size(max(n_rows, most_levels))
        rows, places = np.empty((2, *x.shape), np.uint32)
        numeric = np.flatnonzero(n_levels == 0)
        for span in spans(len(numeric), max(1, _CELLS_PER_CALL // n_rows)):
            _sort_columns(x, numeric[span.start : span.stop], sorter, rows, places)
        listed, trial, best = np.empty((3, n_rows), np.uint32)
        return cls(
            class_weights,
            _Columns(rows, places, Bitmap.of_size(n_rows)),
            _Rows(labels, np.empty(n_rows)),
            listed,
            trial,
            best,
            np.empty((2, len(class_weights))),
            Weighing.of_size(most_levels, len(class_weights)),
            sorter,
        )


@kernel
def _sort_columns(x: Floats, variables: Ints, sorter: Sorter, rows: Ints, places: Ints) -> None:
    n_rows = x.shape[1]
    for variable in variables:
        for row in range(n_rows):
            sorter.keys[row] = x[variable, row]
        quicksort(sorter, n_rows)
        for place in range(n_rows):
            rows[variable, place] = sorter.order[place]
            places[variable, sorter.order[place]] = place


@subroutine
def grow_weighted_classes(
    stream: Stream,
    work: WeightedClasses,
    variables: Variables,
    sample: Ints,
    inbag: Ints,
    nodesize: int,
    sapling: Sapling,
) -> None:
    totals = work.weighing.totals
    plant(sapling, _list_root(work, sample, inbag))
    node = 0
    while can_treat(sapling, node):
        rows = work.listed[sapling.spans[node, 0] : sapling.spans[node, 1]]
        if node == 0 or (len(rows) > nodesize and _weigh(work.by_row, rows, totals)):
            _split_node(stream, work, variables, rows, sapling, node)
        node += 1
    for node in range(sapling.used[0]):
        if sapling.nodes[node]["kind"] == LEAF:
            if node > 0:
                rows = work.listed[sapling.spans[node, 0] : sapling.spans[node, 1]]
                _weigh(work.by_row, rows, totals)
            sapling.nodes[node]["cut"] = choose_class(stream, totals, True)


@inlined
def _list_root(work: WeightedClasses, sample: Ints, inbag: Ints) -> int:
    """Weigh the rows and the root, one occurrence at a time. Return the number of rows."""
    (labels, weights), totals = work.by_row, work.weighing.totals
    for k in range(len(totals)):
        totals[k] = 0.0
    size = 0
    for row in range(len(inbag)):
        weights[row] = 0.0
        work.listed[np.uint64(size)] = row
        size += inbag[row] > 0
    for i in range(len(sample)):
        label = labels[sample[i]]
        weights[sample[i]] += work.class_weights[label]
        totals[label] += work.class_weights[label]
    return size


@subroutine
def _weigh(by_row: _Rows, rows: Ints, totals: Floats) -> bool:
    """Fill in a node's class totals, and tell whether it is impure."""
    for k in range(len(totals)):
        totals[k] = 0.0
    for i in range(len(rows)):
        totals[by_row.labels[rows[i]]] += by_row.weights[rows[i]]
    total, is_impure = total_weight(totals), True
    for k in range(len(totals)):
        is_impure &= totals[k] != total
    return is_impure


@inlined
def _split_node(
    stream: Stream,
    work: WeightedClasses,
    variables: Variables,
    rows: Ints,
    sapling: Sapling,
    node: int,
) -> None:
    totals, trial, best = work.weighing.totals, work.trial[: len(rows)], work.best
    standing, holder, mask, n_left = -np.inf, NOBODY, 0, 0
    for nth in range(len(variables.picked_at)):
        variable = pick_variable(stream, variables, nth)
        values, n_levels = variables.x[variable], variables.n_levels[variable]
        if n_levels > 0:
            _weigh_levels(work.by_row, rows, values, work.weighing.by_level[:n_levels])
            score, levels = _search_levels(stream, work.weighing, n_levels, work.sorter)
            if score > standing:
                standing, holder, mask = score, variable, levels
        else:
            _order_rows(work.columns, variable, rows, trial)
            standing, gap = _search_gaps(
                stream, work.by_row, trial, values, totals, work.sides, standing
            )
            if gap != NOBODY:
                holder, n_left = variable, gap + 1
                _copy(trial, best)
    if holder == NOBODY:
        return
    values, n_levels = variables.x[holder], variables.n_levels[holder]
    if n_levels > 0:
        split_by_levels(sapling, node, holder, n_levels, mask)
        n_left = _divide_by_levels(rows, values, mask, trial)
    else:
        _copy(best[: len(rows)], rows)
        split_between(sapling, node, holder, values[rows[n_left - 1]], values[rows[n_left]])
    add_children(sapling, node, n_left, standing - sum_of_squares(totals) / total_weight(totals))


@inlined
def _order_rows(columns: _Columns, variable: int, rows: Ints, ordered: Ints) -> None:
    places, row_at = columns.places[variable], columns.rows[variable]
    for i in range(len(rows)):
        mark(columns.bitmap, places[rows[i]])
    drain(columns.bitmap, len(places), ordered)
    for i in range(len(rows)):
        ordered[i] = row_at[ordered[i]]


@subroutine
def _search_gaps(
    stream: Stream,
    by_row: _Rows,
    rows: Ints,
    values: Floats,
    totals: Floats,
    sides: Floats,
    standing: float,
) -> tuple[float, int]:
    """Move the ordered rows left one by one, entering each gap between values in the contest.

    Return the standing score, and which gap holds it if any does.
    """
    lefts, rights = sides[0], sides[1]
    for k in range(len(totals)):
        lefts[k], rights[k] = 0.0, totals[k]
    left, left_squares = 0.0, 0.0
    right, right_squares = total_weight(totals), sum_of_squares(totals)
    holder, count = NOBODY, 1
    for gap in range(len(rows) - 1):
        label, weight = by_row.labels[rows[gap]], by_row.weights[rows[gap]]
        left_squares += weight * (2 * lefts[label] + weight)
        right_squares += weight * (weight - 2 * rights[label])
        left, right = left + weight, right - weight
        lefts[label] += weight
        rights[label] -= weight
        score = left_squares / left + right_squares / right
        is_gap = values[rows[gap]] < values[rows[gap + 1]]
        # One rarely taken branch: whether a row ends a run of equal values is hard to predict.
        if is_gap & (score >= standing) & (left > LIGHTEST_SIDE) & (right > LIGHTEST_SIDE):
            takes_over, count = challenge(stream, score > standing, count, True)
            standing = score
            if takes_over:
                holder = gap
    return standing, holder


@inlined
def _weigh_levels(by_row: _Rows, rows: Ints, levels: Floats, by_level: Floats) -> None:
    for level in range(len(by_level)):
        for k in range(by_level.shape[1]):
            by_level[level, k] = 0.0
    for i in range(len(rows)):
        by_level[np.uint32(levels[rows[i]]), by_row.labels[rows[i]]] += by_row.weights[rows[i]]


@inlined
def _search_levels(
    stream: Stream, weighing: Weighing, n_levels: int, sorter: Sorter
) -> tuple[float, int]:
    n_present = list_present_levels(weighing, n_levels)
    if n_present < 2:
        return -np.inf, 0
    if n_levels <= MOST_LEVELS_ENUMERATED:
        return try_all_masks(weighing, n_levels, n_present)
    if len(weighing.totals) == 2:
        return try_ordered_levels(weighing, n_levels, sorter)
    return try_random_masks(stream, weighing, n_levels, n_present)


@inlined
def _divide_by_levels(rows: Ints, levels: Floats, mask: int, spare: Ints) -> int:
    """List the rows with a level in `mask` first, keeping the order. Return their number."""
    n_left = 0
    for i in range(len(rows)):
        row = rows[i]
        rows[np.uint64(n_left)] = spare[np.uint64(i - n_left)] = row
        n_left += (mask >> int(levels[row])) & 1
    _copy(spare[: len(rows) - n_left], rows[n_left:])
    return n_left


@inlined
def _copy(source: Ints, target: Ints) -> None:
    for i in range(len(source)):
        target[i] = source[i]
