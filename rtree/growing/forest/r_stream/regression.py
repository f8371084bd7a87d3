"""Regression trees.

R parity: variables that divide a small node alike score the same up to rounding, so the last bit
sets the number of draws. Every sum runs in R's order, which takes a sort per node and variable.
"""

from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.base.jit import deferred, inlined, subroutine
from rtree.growing.cuts import midpoint
from rtree.growing.forest.r_stream.sort import Sorter, quicksort
from rtree.growing.forest.r_stream.tie_breaking import NOT_CHOSEN, break_tie
from rtree.growing.forest.r_stream.tree_buffer import (
    TreeBuffer,
    add_children,
    can_split,
    split_at_cut,
    split_by_levels,
    start_tree,
)
from rtree.growing.forest.r_stream.variables import Variables, pick_variable
from rtree.rcompat.stream import Stream
from rtree.trees.structure import LEAF, LEAF_VALUE


class Regression(NamedTuple):
    y: Floats  # centred
    listed: Ints  # uint32: the sampled rows, repeats included, node by node
    spare: Ints  # uint32
    node_y: Floats  # of the node being split, in list order
    by_level: Floats  # [mean y and count, level]
    sorter: Sorter

    @classmethod
    def prepare(cls, y: Floats, n_levels: Ints, sample_size: int) -> "Regression":
        listed, spare = np.empty((2, sample_size), np.uint32)
        by_level = np.empty((2, n_levels.max()))
        return cls(y, listed, spare, np.empty(sample_size), by_level, Sorter.of_size(sample_size))


@deferred
def grow_regression(
    stream: Stream,
    work: Regression,
    variables: Variables,
    sample: Ints,
    nodesize: int,
    buffer: TreeBuffer,
    means: Floats,
) -> None:
    """Grow a tree, and write each node's mean in `means`.

    R parity: a node is searched even if its y is constant.
    """
    for i in range(len(sample)):
        work.listed[i] = sample[i]
    start_tree(buffer, len(sample))
    node = 0
    while node < buffer.used[0]:
        rows = work.listed[buffer.spans[node, 0] : buffer.spans[node, 1]]
        mean = 0.0
        for i in range(len(rows)):
            work.node_y[i] = work.y[rows[i]]
            mean = (i * mean + work.node_y[i]) / (i + 1)
        means[node] = mean
        if can_split(buffer, node) and (node == 0 or len(rows) > nodesize):
            _split_node(stream, work, variables, sample, rows, len(rows) * mean, buffer, node)
        if buffer.nodes[node]["kind"] == LEAF:
            buffer.nodes[node][LEAF_VALUE] = mean
        node += 1


@inlined
def _split_node(
    stream: Stream,
    work: Regression,
    variables: Variables,
    sample: Ints,
    rows: Ints,
    total: float,
    buffer: TreeBuffer,
    node: int,
) -> None:
    sorter, keys = work.sorter, work.sorter.keys[: len(rows)]
    best_score, best_variable, count, cut = 0.0, NOT_CHOSEN, 1, 0.0
    # R parity: this is kept between variables, so one that finds no cut can win with another's.
    last_cut = 0.0
    sorted_first = 0
    for nth in range(len(variables.picked_at)):
        variable = pick_variable(stream, variables, nth)
        sorted_first = 0
        if not _fill_keys(work, variables.x[variable], variables.n_levels[variable], rows):
            continue
        quicksort(sorter, len(rows))
        sorted_first = sorter.order[0]
        score, position = _search_cuts(stream, keys, sorter.order, work.node_y, total)
        if position != NOT_CHOSEN:
            # R parity: between adjacent doubles this can be the upper one, which then goes left.
            last_cut = midpoint(keys[position], keys[position + 1])
        if score >= best_score:
            is_chosen, count = break_tie(stream, score > best_score, count, False)
            best_score = score
            if is_chosen:
                best_variable, cut = variable, last_cut
    if best_variable == NOT_CHOSEN:
        return
    n_levels = variables.n_levels[best_variable]
    _fill_keys(work, variables.x[best_variable], n_levels, rows)
    if n_levels > 0:
        mask = 0
        for level in range(n_levels):
            mask |= (work.by_level[0, level] < cut) << level
        split_by_levels(buffer, node, best_variable, n_levels, mask)
    else:
        split_at_cut(buffer, node, best_variable, cut)
    stray = sample[buffer.spans[node, 0] + sorted_first]
    add_children(buffer, node, _divide(rows, keys, cut, stray, work.spare), best_score)


@subroutine
def _fill_keys(work: Regression, values: Floats, n_levels: int, rows: Ints) -> bool:
    """Key the rows by value, or by their level's mean y. Tell whether the keys differ."""
    keys = work.sorter.keys
    for i in range(len(rows)):
        keys[i] = values[rows[i]]
    if n_levels > 0:
        means, counts = work.by_level[0], work.by_level[1]
        for level in range(n_levels):
            means[level] = counts[level] = 0.0
        for i in range(len(rows)):
            means[np.uint32(keys[i])] += work.node_y[i]
            counts[np.uint32(keys[i])] += 1
        for level in range(n_levels):
            means[level] /= max(counts[level], 1.0)
        for i in range(len(rows)):
            keys[i] = means[np.uint32(keys[i])]
    same = 1
    while same < len(rows) and keys[same] == keys[0]:
        same += 1
    return same < len(rows)


@inlined
def _search_cuts(
    stream: Stream, keys: Floats, order: Ints, y: Floats, total: float
) -> tuple[float, int]:
    """Try a cut after each sorted key. Return the best score and the position of its cut."""
    size = len(keys)
    left, right, unsplit = 0.0, total, total * total / size
    best_score, best_position, count = 0.0, NOT_CHOSEN, 1
    for position in range(size - 1):
        left += y[order[position]]
        right -= y[order[position]]
        score = left * left / (position + 1) + right * right / (size - position - 1) - unsplit
        # One rarely taken branch: whether a row ends a run of equal keys is hard to predict.
        if (keys[position] < keys[position + 1]) & (score >= best_score):
            is_chosen, count = break_tie(stream, score > best_score, count, False)
            best_score = score
            if is_chosen:
                best_position = position
    return best_score, best_position


@inlined
def _divide(rows: Ints, keys: Floats, cut: float, stray: int, spare: Ints) -> int:
    """List the rows with a key up to `cut` first, keeping the order. Return their number.

    R parity: no child is left empty. If all rows would go left, the last goes right; if none
    would, the last is dropped and the left child gets `stray`, a row from elsewhere in the sample.
    """
    n_left = 0
    for i in range(len(rows)):
        row = rows[i]
        rows[np.uint64(n_left)] = spare[np.uint64(i - n_left)] = row
        n_left += keys[i] <= cut
    if n_left == 0:
        rows[0], n_left = stray, 1
    for i in range(len(rows) - n_left):
        rows[np.uint64(n_left + i)] = spare[i]
    return min(n_left, len(rows) - 1)
