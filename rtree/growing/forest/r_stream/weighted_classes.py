"""Classification trees for any number of classes, class weights and factors.

R parity: a class's weight can be a rounding step away from 1 even by default. The last bit of a
sum then decides ties, so every sum here runs in R's order of rows.
"""

from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.base.jit import deferred, inlined, kernel, subroutine
from rtree.base.processor import count_ones
from rtree.base.threads import spans
from rtree.growing.forest.r_stream.bitmap import Bitmap, drain, mark
from rtree.growing.forest.r_stream.factors import (
    LIGHTEST_SIDE,
    MOST_LEVELS_ENUMERATED,
    LevelWeights,
    list_present_levels,
    sum_of_squares,
    total_weight,
    try_all_masks,
    try_ordered_levels,
    try_random_masks,
)
from rtree.growing.forest.r_stream.sort import Sorter, quicksort
from rtree.growing.forest.r_stream.tie_breaking import NOT_CHOSEN, break_tie, choose_class
from rtree.growing.forest.r_stream.tree_buffer import (
    TreeBuffer,
    add_children,
    can_split,
    split_between,
    split_by_levels,
    start_tree,
)
from rtree.growing.forest.r_stream.variables import Variables, pick_variable
from rtree.rcompat.stream import Stream
from rtree.trees.structure import LEAF, LEAF_VALUE

_CELLS_PER_CALL = 2**21
_WORDS_PER_ROW = 4  # the longest bitmap that is worth reading whole
_ROUNDING = 2.0**-48  # above what one row can add to the error of a score, relative to the totals


class _Columns(NamedTuple):
    """Each numeric column in R's sorted order. A node orders its rows by marking their places."""

    rows: Ints  # uint32 [variable, place]
    places: Ints  # uint32 [variable, row]
    bitmap: Bitmap
    marks_before: Ints  # uint32 scratch, by word of the bitmap


class _Rows(NamedTuple):
    labels: Ints  # uint32
    weights: Floats  # in this tree's sample
    seconds: Floats  # the same if the row is of the second class, and otherwise 0


class WeightedClasses(NamedTuple):
    class_weights: Floats
    columns: _Columns
    by_row: _Rows
    listed: Ints  # uint32: the distinct in-bag rows, node by node
    trial: Ints  # uint32: a node's rows in the order of the variable being tried
    best: Ints  # uint32: the same for the best variable so far
    sides: Floats  # [left and right, class]
    level_weights: LevelWeights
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
            _Columns(rows, places, Bitmap.of_size(n_rows), np.empty((n_rows >> 6) + 1, np.uint32)),
            _Rows(labels, np.empty(n_rows), np.empty(n_rows)),
            listed,
            trial,
            best,
            np.empty((2, len(class_weights))),
            LevelWeights.of_size(most_levels, len(class_weights)),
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


@deferred
def grow_weighted_classes(
    stream: Stream,
    work: WeightedClasses,
    variables: Variables,
    sample: Ints,
    inbag: Ints,
    nodesize: int,
    buffer: TreeBuffer,
) -> None:
    totals = work.level_weights.totals
    start_tree(buffer, _list_root(work, sample, inbag))
    node = 0
    while can_split(buffer, node):
        rows = work.listed[buffer.spans[node, 0] : buffer.spans[node, 1]]
        if node == 0 or (len(rows) > nodesize and _weigh(work.by_row, rows, totals)):
            _split_node(stream, work, variables, rows, buffer, node)
        node += 1
    for node in range(buffer.used[0]):
        if buffer.nodes[node]["kind"] == LEAF:
            if node > 0:
                rows = work.listed[buffer.spans[node, 0] : buffer.spans[node, 1]]
                _weigh(work.by_row, rows, totals)
            buffer.nodes[node][LEAF_VALUE] = choose_class(stream, totals, True)


@inlined
def _list_root(work: WeightedClasses, sample: Ints, inbag: Ints) -> int:
    """Weigh the rows and the root, one occurrence at a time. Return the number of rows."""
    (labels, weights, seconds), totals = work.by_row, work.level_weights.totals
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
    for row in range(len(inbag)):
        seconds[row] = weights[row] * (labels[row] == 1)
    return size


@subroutine
def _weigh(by_row: _Rows, rows: Ints, totals: Floats) -> bool:
    """Fill in a node's class totals, and tell whether it is impure."""
    if len(totals) == 2:  # Sums in registers need not wait for memory.
        first = second = 0.0
        for i in range(len(rows)):
            first += by_row.weights[rows[i]] - by_row.seconds[rows[i]]
            second += by_row.seconds[rows[i]]
        totals[0], totals[1] = first, second
    else:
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
    buffer: TreeBuffer,
    node: int,
) -> None:
    totals = work.level_weights.totals
    trial = work.trial[: len(rows)]
    best = work.best
    best_score, best_variable, mask, n_left = -np.inf, NOT_CHOSEN, 0, 0
    for nth in range(len(variables.picked_at)):
        variable = pick_variable(stream, variables, nth)
        values, n_levels = variables.x[variable], variables.n_levels[variable]
        if n_levels > 0:
            _weigh_levels(work.by_row, rows, values, work.level_weights.by_level[:n_levels])
            score, levels = _search_levels(stream, work.level_weights, n_levels, work.sorter)
            if score > best_score:
                best_score, best_variable, mask = score, variable, levels
        else:
            _order_rows(work.columns, variable, rows, trial)
            n_needed = len(rows)
            if len(totals) == 2:
                n_needed = _rows_to_search(work.by_row, trial, values, totals, best_score)
            best_score, position = _search_cuts(
                stream, work.by_row, trial[:n_needed], values, totals, work.sides, best_score
            )
            if position != NOT_CHOSEN:
                best_variable, n_left = variable, position + 1
                _copy(trial, best)
    if best_variable == NOT_CHOSEN:
        return
    values, n_levels = variables.x[best_variable], variables.n_levels[best_variable]
    if n_levels > 0:
        split_by_levels(buffer, node, best_variable, n_levels, mask)
        n_left = _divide_by_levels(rows, values, mask, trial)
    else:
        _copy(best[: len(rows)], rows)
        split_between(buffer, node, best_variable, values[rows[n_left - 1]], values[rows[n_left]])
    add_children(buffer, node, n_left, best_score - sum_of_squares(totals) / total_weight(totals))


@inlined
def _order_rows(columns: _Columns, variable: int, rows: Ints, ordered: Ints) -> None:
    places, row_at = columns.places[variable], columns.rows[variable]
    words, marks_before = columns.bitmap.words, columns.marks_before
    if len(rows) * _WORDS_PER_ROW < len(marks_before):
        for i in range(len(rows)):
            mark(columns.bitmap, places[rows[i]])
        drain(columns.bitmap, len(places), ordered)
        for i in range(len(rows)):
            ordered[i] = row_at[ordered[i]]
        return
    # A row's position is the number of marks before its own, which takes no jumps to find.
    for i in range(len(rows)):
        place = np.int64(places[rows[i]])
        words[place >> 6] |= 1 << (place & 63)
    n_marks = 0
    for at in range(len(marks_before)):
        marks_before[at] = n_marks
        n_marks += count_ones(np.uint64(words[at]))
    for i in range(len(rows)):
        place = np.int64(places[rows[i]])
        earlier = count_ones(np.uint64(words[place >> 6] & ~(-1 << (place & 63))))
        ordered[np.uint64(int(marks_before[place >> 6]) + earlier)] = rows[i]
    for at in range(len(marks_before)):
        words[at] = 0


@subroutine
def _rows_to_search(
    by_row: _Rows, rows: Ints, values: Floats, totals: Floats, best_score: float
) -> int:
    """With two classes, count the ordered rows up to just past the last cut that may win or tie.

    A cut gains 2·total·excess² / (left·right), where excess is that of the second class on the
    left. R's sums give the same, but for an error in excess² of less than `rounding`.
    """
    total, share = totals[0] + totals[1], totals[1] / (totals[0] + totals[1])
    rounding = _ROUNDING * len(rows) * total**2
    to_beat = max((best_score - sum_of_squares(totals) / total) / (2 * total), 0.0)
    left = second = 0.0
    n_needed = 0
    for position in range(len(rows) - 1):
        left += by_row.weights[rows[position]]
        second += by_row.seconds[rows[position]]
        excess = second - share * left
        square, balance = excess * excess, left * (total - left)
        if square + rounding < to_beat * balance:
            continue
        if values[rows[position]] < values[rows[position + 1]]:
            n_needed = position + 2
            if min(left, total - left) > 2 * LIGHTEST_SIDE:
                to_beat = max(to_beat, (square - rounding) / balance)
    return n_needed


@subroutine
def _search_cuts(
    stream: Stream,
    by_row: _Rows,
    rows: Ints,
    values: Floats,
    totals: Floats,
    sides: Floats,
    best_score: float,
) -> tuple[float, int]:
    """Move the ordered rows left one by one, trying a cut between each two distinct values.

    Return the best score so far, and the position of its cut if it is one of these.
    """
    lefts, rights = sides[0], sides[1]
    for k in range(len(totals)):
        lefts[k], rights[k] = 0.0, totals[k]
    left, left_squares = 0.0, 0.0
    right, right_squares = total_weight(totals), sum_of_squares(totals)
    best_position, count = NOT_CHOSEN, 1
    for position in range(len(rows) - 1):
        label, weight = by_row.labels[rows[position]], by_row.weights[rows[position]]
        left_squares += weight * (2 * lefts[label] + weight)
        right_squares += weight * (weight - 2 * rights[label])
        left, right = left + weight, right - weight
        lefts[label] += weight
        rights[label] -= weight
        score = left_squares / left + right_squares / right
        is_cut = values[rows[position]] < values[rows[position + 1]]
        # One rarely taken branch: whether a row ends a run of equal values is hard to predict.
        if is_cut & (score >= best_score) & (left > LIGHTEST_SIDE) & (right > LIGHTEST_SIDE):
            is_chosen, count = break_tie(stream, score > best_score, count, True)
            best_score = score
            if is_chosen:
                best_position = position
    return best_score, best_position


@inlined
def _weigh_levels(by_row: _Rows, rows: Ints, levels: Floats, by_level: Floats) -> None:
    for level in range(len(by_level)):
        for k in range(by_level.shape[1]):
            by_level[level, k] = 0.0
    for i in range(len(rows)):
        by_level[np.uint32(levels[rows[i]]), by_row.labels[rows[i]]] += by_row.weights[rows[i]]


@inlined
def _search_levels(
    stream: Stream, level_weights: LevelWeights, n_levels: int, sorter: Sorter
) -> tuple[float, int]:
    n_present = list_present_levels(level_weights, n_levels)
    if n_present < 2:
        return -np.inf, 0
    if n_levels <= MOST_LEVELS_ENUMERATED:
        return try_all_masks(level_weights, n_levels, n_present)
    if len(level_weights.totals) == 2:
        return try_ordered_levels(level_weights, n_levels, sorter)
    return try_random_masks(stream, level_weights, n_levels, n_present)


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
