"""Classification trees for two classes whose rows weigh exactly 1, and no factor of many levels.

All totals are then whole numbers, so the order of rows is free. A node adds its rows into a table
indexed by rank instead of sorting them, with both class counts packed in one word.
`weighted_classes` grows the same trees, but takes up to twice as long on this, the commonest case.
"""

from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Ints
from rtree.base.jit import deferred, inlined, subroutine
from rtree.growing.forest.r_stream.bitmap import Bitmap, drain, mark
from rtree.growing.forest.r_stream.factors import (
    MOST_LEVELS_ENUMERATED,
    LevelWeights,
    list_present_levels,
    try_all_masks,
)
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
from rtree.growing.forest.ranks import Ranks
from rtree.rcompat.stream import Stream
from rtree.trees.structure import LEAF, LEAF_VALUE

# Up to here, reading a whole table back is cheaper than keeping a bitmap of its filled cells.
_DENSE_CODES_PER_ROW = 3
# Far above the rounding error of a score, so no candidate that could tie is passed over.
_SAFETY_MARGIN = 1e-12


class _Table(NamedTuple):
    counts: Ints  # int64, packed, by rank or level; all 0 between searches
    filled: Ints  # uint32: the ranks that occur in the node, ascending
    bitmap: Bitmap


class TwoClasses(NamedTuple):
    ranks: Ranks
    # The distinct in-bag rows, node by node, with their packed counts. Children are listed in
    # the half that their parent is not in.
    rows: Ints  # uint32 [half, place]
    counts: Ints  # int64 [half, place]
    by_node: Ints  # int64 [node, its half and its packed total]
    table: _Table
    level_weights: LevelWeights

    @classmethod
    def prepare(cls, ranks: Ranks, max_nodes: int) -> "TwoClasses":
        n_rows, most_codes = ranks.codes.shape[1], int(ranks.n_codes.max())
        return cls(
            ranks,
            np.empty((2, n_rows), np.uint32),
            np.empty((2, n_rows), np.int64),
            np.empty((max_nodes, 2), np.int64),
            _Table(
                np.zeros(most_codes, np.int64),
                np.empty(most_codes, np.uint32),
                Bitmap.of_size(most_codes),
            ),
            LevelWeights.of_size(MOST_LEVELS_ENUMERATED, 2),
        )


@deferred
def grow_two_classes(
    stream: Stream,
    work: TwoClasses,
    variables: Variables,
    labels: Ints,
    inbag: Ints,
    nodesize: int,
    buffer: TreeBuffer,
) -> None:
    start_tree(buffer, _list_root(work, labels, inbag))
    node = 0
    while can_split(buffer, node):
        n0, n1 = _unpack(work.by_node[node, 1])
        size = buffer.spans[node, 1] - buffer.spans[node, 0]
        if node == 0 or (size > nodesize and n0 > 0 and n1 > 0):
            _split_node(stream, work, variables, buffer, node)
        node += 1
    totals = work.level_weights.totals
    for node in range(buffer.used[0]):
        if buffer.nodes[node]["kind"] == LEAF:
            totals[0], totals[1] = _unpack(work.by_node[node, 1])
            buffer.nodes[node][LEAF_VALUE] = choose_class(stream, totals, True)


@inlined
def _unpack(counts: int) -> tuple[int, int]:
    return counts & 0xFFFFFFFF, counts >> 32


@inlined
def _list_root(work: TwoClasses, labels: Ints, inbag: Ints) -> int:
    size = total = 0
    for row in range(len(inbag)):
        counts = inbag[row] << (32 * labels[row])
        work.rows[0, np.uint64(size)], work.counts[0, np.uint64(size)] = row, counts
        size += counts > 0
        total += counts
    work.by_node[0, 0], work.by_node[0, 1] = 0, total
    return size


@inlined
def _split_node(
    stream: Stream, work: TwoClasses, variables: Variables, buffer: TreeBuffer, node: int
) -> None:
    start, stop = buffer.spans[node, 0], buffer.spans[node, 1]
    half, total = work.by_node[node, 0], work.by_node[node, 1]
    rows, counts = work.rows[half][start:stop], work.counts[half][start:stop]
    ranks, table = work.ranks, work.table
    best_score, best_variable, mask, lower, upper = -np.inf, NOT_CHOSEN, 0, 0, 0
    for nth in range(len(variables.picked_at)):
        variable = pick_variable(stream, variables, nth)
        n_codes = ranks.n_codes[variable]
        n_filled = _fill_table(table, ranks.codes[variable], n_codes, rows, counts)
        if variables.n_levels[variable] > 0:
            score, levels = _search_levels(table.counts, n_codes, total, work.level_weights)
            if score > best_score:
                best_score, best_variable, mask = score, variable, levels
        else:
            best_score, position = _search_cuts(stream, table, n_filled, total, best_score)
            if position != NOT_CHOSEN:
                best_variable = variable
                lower = table.filled[position]
                upper = table.filled[position + 1]
    if best_variable == NOT_CHOSEN:
        return
    n_levels = variables.n_levels[best_variable]
    if n_levels > 0:
        lower = NOT_CHOSEN
    else:
        mask = 0
    new_rows, new_counts = work.rows[1 - half][start:stop], work.counts[1 - half][start:stop]
    n_left, left_total, below, above = _divide(
        ranks.codes[best_variable], lower, upper, mask, rows, counts, new_rows, new_counts
    )
    if n_levels > 0:
        split_by_levels(buffer, node, best_variable, n_levels, mask)
    else:
        values = variables.x[best_variable]
        split_between(buffer, node, best_variable, values[below], values[above])
    left = add_children(buffer, node, n_left, best_score - _purity(total))
    work.by_node[left, 0] = work.by_node[left + 1, 0] = 1 - half
    work.by_node[left, 1] = left_total
    work.by_node[left + 1, 1] = total - left_total


@inlined
def _purity(counts: int) -> float:
    """Return one side's part of the Gini score."""
    n0, n1 = _unpack(counts)
    return (n0 * n0 + n1 * n1) / (n0 + n1)


@subroutine
def _fill_table(table: _Table, codes: Ints, n_codes: int, rows: Ints, counts: Ints) -> int:
    """Add the rows into `table.counts`, list `table.filled`, and return its length."""
    if n_codes > _DENSE_CODES_PER_ROW * len(rows):
        for i in range(len(rows)):
            code = codes[rows[i]]
            table.counts[code] += counts[i]
            mark(table.bitmap, code)
        return drain(table.bitmap, n_codes, table.filled)
    for i in range(len(rows)):
        table.counts[codes[rows[i]]] += counts[i]
    n_filled = 0
    for cell in range(n_codes):
        table.filled[np.uint64(n_filled)] = cell
        n_filled += table.counts[cell] != 0
    return n_filled


@subroutine
def _search_cuts(
    stream: Stream, table: _Table, n_filled: int, total: int, best_score: float
) -> tuple[float, int]:
    """Try a cut after each filled rank, emptying the table on the way.

    Return the best score so far, and the position of its cut if it is one of these. A cut gains
    2·imbalance² / (n·n_left·n_right), so most can be ruled out without dividing.
    """
    total0, total1 = _unpack(total)
    n, unsplit = total0 + total1, _purity(total)
    bound = (best_score * (1 - _SAFETY_MARGIN) - unsplit) * n / 2
    best_position, count, left = NOT_CHOSEN, 1, 0
    for position in range(n_filled - 1):
        code = table.filled[position]
        left += table.counts[code]
        table.counts[code] = 0
        left0, left1 = _unpack(left)
        n_left, imbalance = left0 + left1, float(left1 * total0 - left0 * total1)
        if imbalance * imbalance < bound * (n_left * (n - n_left)):
            continue
        score = _purity(left) + _purity(total - left)
        if score >= best_score:
            is_chosen, count = break_tie(stream, score > best_score, count, True)
            best_score = score
            bound = (best_score * (1 - _SAFETY_MARGIN) - unsplit) * n / 2
            if is_chosen:
                best_position = position
    table.counts[table.filled[n_filled - 1]] = 0
    return best_score, best_position


@inlined
def _search_levels(
    table: Ints, n_levels: int, total: int, level_weights: LevelWeights
) -> tuple[float, int]:
    level_weights.totals[0], level_weights.totals[1] = _unpack(total)
    for level in range(n_levels):
        level_weights.by_level[level, 0], level_weights.by_level[level, 1] = _unpack(table[level])
        table[level] = 0
    return try_all_masks(level_weights, n_levels, list_present_levels(level_weights, n_levels))


@subroutine
def _divide(
    codes: Ints,
    lower: int,
    upper: int,
    mask: int,
    rows: Ints,
    counts: Ints,
    new_rows: Ints,
    new_counts: Ints,
) -> tuple[int, int, int, int]:
    """List the rows with a rank up to `lower`, or a level in `mask`, before the others.

    Return their number, their packed total, and a row of rank `lower` and one of rank `upper`.
    Each row is written to both ends, to avoid a branch.
    """
    n_left = left_total = below = above = 0
    for i in range(len(rows)):
        row, row_counts = rows[i], counts[i]
        code = int(codes[row])
        goes_left = (code <= lower) | ((mask >> (code & 63)) & 1)
        front, back = np.uint64(n_left), np.uint64(len(rows) - 1 - i + n_left)
        new_rows[front] = new_rows[back] = row
        new_counts[front] = new_counts[back] = row_counts
        n_left += goes_left
        left_total += row_counts & -goes_left
        below = row if code == lower else below
        above = row if code == upper else above
    return n_left, left_total, below, above
