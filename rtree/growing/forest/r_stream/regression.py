"""Regression trees.

R parity: variables that divide a small node alike score the same up to rounding, so the last bit
sets the number of draws. Every sum runs in R's order, which takes a sort per node and variable.
"""

from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.base.jit import inlined, subroutine
from rtree.growing.cuts import midpoint
from rtree.growing.forest.r_stream.contest import NOBODY, Variables, challenge, pick_variable
from rtree.growing.forest.r_stream.sapling import (
    Sapling,
    add_children,
    can_treat,
    plant,
    split_at_cut,
    split_by_levels,
)
from rtree.growing.forest.r_stream.sort import Sorter, quicksort
from rtree.rcompat.stream import Stream
from rtree.trees.structure import LEAF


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


@subroutine
def grow_regression(
    stream: Stream,
    work: Regression,
    variables: Variables,
    sample: Ints,
    nodesize: int,
    sapling: Sapling,
    means: Floats,
) -> None:
    """Grow a tree, and write each node's mean in `means`.

    R parity: a node is searched even if its y is constant.
    """
    for i in range(len(sample)):
        work.listed[i] = sample[i]
    plant(sapling, len(sample))
    node = 0
    while node < sapling.used[0]:
        rows = work.listed[sapling.spans[node, 0] : sapling.spans[node, 1]]
        mean = 0.0
        for i in range(len(rows)):
            work.node_y[i] = work.y[rows[i]]
            mean = (i * mean + work.node_y[i]) / (i + 1)
        means[node] = mean
        if can_treat(sapling, node) and (node == 0 or len(rows) > nodesize):
            _split_node(stream, work, variables, sample, rows, len(rows) * mean, sapling, node)
        if sapling.nodes[node]["kind"] == LEAF:
            sapling.nodes[node]["cut"] = mean
        node += 1


@inlined
def _split_node(
    stream: Stream,
    work: Regression,
    variables: Variables,
    sample: Ints,
    rows: Ints,
    total: float,
    sapling: Sapling,
    node: int,
) -> None:
    sorter, keys = work.sorter, work.sorter.keys[: len(rows)]
    standing, holder, count, cut = 0.0, NOBODY, 1, 0.0
    # R parity: this outlives its variable, so one that finds no gap can win with another's cut.
    last_cut = 0.0
    sorted_first = 0
    for nth in range(len(variables.picked_at)):
        variable = pick_variable(stream, variables, nth)
        sorted_first = 0
        if not _fill_keys(work, variables.x[variable], variables.n_levels[variable], rows):
            continue
        quicksort(sorter, len(rows))
        sorted_first = sorter.order[0]
        score, gap = _search_gaps(stream, keys, sorter.order, work.node_y, total)
        if gap != NOBODY:
            # R parity: between adjacent doubles this can be the upper one, which then goes left.
            last_cut = midpoint(keys[gap], keys[gap + 1])
        if score >= standing:
            takes_over, count = challenge(stream, score > standing, count, False)
            standing = score
            if takes_over:
                holder, cut = variable, last_cut
    if holder == NOBODY:
        return
    n_levels = variables.n_levels[holder]
    _fill_keys(work, variables.x[holder], n_levels, rows)
    if n_levels > 0:
        mask = 0
        for level in range(n_levels):
            mask |= (work.by_level[0, level] < cut) << level
        split_by_levels(sapling, node, holder, n_levels, mask)
    else:
        split_at_cut(sapling, node, holder, cut)
    stray = sample[sapling.spans[node, 0] + sorted_first]
    add_children(sapling, node, _divide(rows, keys, cut, stray, work.spare), standing)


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
def _search_gaps(
    stream: Stream, keys: Floats, order: Ints, y: Floats, total: float
) -> tuple[float, int]:
    """Hold a contest among the gaps between sorted keys. Return its score and its holder."""
    size = len(keys)
    left, right, unsplit = 0.0, total, total * total / size
    standing, holder, count = 0.0, NOBODY, 1
    for gap in range(size - 1):
        left += y[order[gap]]
        right -= y[order[gap]]
        score = left * left / (gap + 1) + right * right / (size - gap - 1) - unsplit
        # One rarely taken branch: whether a row ends a run of equal keys is hard to predict.
        if (keys[gap] < keys[gap + 1]) & (score >= standing):
            takes_over, count = challenge(stream, score > standing, count, False)
            standing = score
            if takes_over:
                holder = gap
    return standing, holder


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
