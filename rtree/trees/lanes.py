"""The walk down a tree of compact records: many rows in step, a level at a time.

Such a tree has one kind of test and a branch for every row, so a step takes no jump at all, and the
processor overlaps the rows' memory reads. `routing` chooses this walk where it applies.
"""

import math
from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints, Records
from rtree.base.jit import inlined, subroutine
from rtree.base.processor import prefetch
from rtree.trees.structure import LEAF, Tree

# Few enough for their predictors to stay in the first-level cache.
N_LANES = 96
# A row that has arrived treads water until the next check, which costs about as much as a step.
STEPS_BETWEEN_CHECKS = 4
MOST_VARIABLES_LOOKED_OVER = 48
ROWS_PER_LOOK = 512


class Lanes(NamedTuple):
    """Scratch space for the rows under way. Each thread has its own."""

    positions: Ints  # uint32, like the next two
    rows: Ints
    nodes: Ints
    may_meet_gaps: bool

    @classmethod
    def empty(cls, may_meet_gaps: bool = True) -> "Lanes":
        positions, rows, nodes = np.empty((3, N_LANES), np.uint32)
        return cls(positions, rows, nodes, may_meet_gaps)


@subroutine
def route_in_lanes(lanes: Lanes, tree: Tree, x: Floats, rows: Ints, nodes: Ints) -> None:
    """Send ascending rows down from the root."""
    for i in range(len(rows)):
        nodes[i] = 0
    if x.strides[1] > x.itemsize or len(x) > MOST_VARIABLES_LOOKED_OVER or len(rows) < N_LANES:
        descend_in_lanes(lanes, tree, x, rows, nodes)
        return
    for first in range(0, len(rows), ROWS_PER_LOOK):
        stop = min(first + ROWS_PER_LOOK, len(rows))
        has_gaps = _look_over(x, rows[first], rows[stop - 1])
        informed = Lanes(lanes.positions, lanes.rows, lanes.nodes, has_gaps)
        descend_in_lanes(informed, tree, x, rows[first:stop], nodes[first:stop])


@inlined
def _look_over(x: Floats, first_row: int, last_row: int) -> bool:
    """Say whether a span of rows has gaps.

    The larger gain is that this reads them into the cache in order, which takes a third of the
    time of waiting for them one by one. A prefetch would not do: most would be dropped.
    """
    n_gaps = 0
    for variable in range(len(x)):
        for row in range(np.uint64(first_row), np.uint64(last_row + 1)):
            n_gaps += math.isnan(x[variable, row])
    return n_gaps > 0


@subroutine
def descend_in_lanes(lanes: Lanes, tree: Tree, x: Floats, rows: Ints, nodes: Ints) -> None:
    n_busy = n_started = 0
    while True:
        while n_busy < N_LANES and n_started < len(rows):
            stop = min(n_started + N_LANES - n_busy, len(rows))
            for i in range(np.uint64(n_started), np.uint64(stop)):
                n_busy = _enter(lanes, n_busy, tree.nodes, i, rows[i], nodes[i])
            n_started = stop
            if 2 * n_busy > N_LANES:
                break
        if n_busy == 0:
            return
        for _ in range(STEPS_BETWEEN_CHECKS):
            if lanes.may_meet_gaps:
                _step(lanes, n_busy, tree.nodes, x, True)
            else:
                _step(lanes, n_busy, tree.nodes, x, False)
        n_checked, n_busy = n_busy, 0
        for lane in range(n_checked):
            position, node = lanes.positions[lane], lanes.nodes[lane]
            nodes[position] = node
            n_busy = _enter(lanes, n_busy, tree.nodes, position, lanes.rows[lane], node)


@inlined
def _enter(lanes: Lanes, n_busy: int, splits: Records, position: int, row: int, node: int) -> int:
    """Give a row the next lane, unless it is at a leaf. Return the number of busy lanes."""
    lane = np.uint64(n_busy)
    lanes.positions[lane], lanes.rows[lane], lanes.nodes[lane] = position, row, node
    return n_busy + (splits[np.uint32(node)]["kind"] != LEAF)


@inlined
def _step(lanes: Lanes, n_busy: int, splits: Records, x: Floats, may_meet_gaps: bool) -> None:
    for lane in range(n_busy):
        node = lanes.nodes[lane]
        split = splits[node]
        value = x[split["variable"], lanes.rows[lane]]
        goes_right = np.uint32(value > split["cut"])
        if may_meet_gaps:
            goes_right |= np.uint32(math.isnan(value)) & np.uint32(split["fallback"])
        # Children follow their parent, and a leaf's would be 0 or 1: so a leaf leads to itself.
        child = max(np.uint32(np.uint32(split["first_child"]) + goes_right), node)
        lanes.nodes[lane] = child
        prefetch(splits, child)
