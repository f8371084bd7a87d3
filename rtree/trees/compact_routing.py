"""The walk down a tree of compact records: a block of rows, a level at a time.

Such a tree has one kind of test and a branch for every row, so a step takes no jump at all, and the
processor overlaps the rows' memory reads. On a few rows that is about three times as fast as the
general walk in `routing`, which chooses this one for every tree that has such records.
"""

import math
from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints, Records
from rtree.base.jit import inlined, subroutine
from rtree.base.processor import prefetch
from rtree.trees.structure import LEAF, Tree

# A slot holds a row that is on its way down. Their predictors should fit the first-level cache.
N_SLOTS = 96
# A row at a leaf keeps its slot until the next check, which costs about as much as a step.
STEPS_BETWEEN_CHECKS = 4
MOST_VARIABLES_SCANNED = 48
ROWS_PER_SCAN = 512


class CompactRouter(NamedTuple):
    """Scratch space for the rows being routed. Each thread has its own."""

    # uint32, by slot: the row's position among those routed, its number, and its node.
    positions: Ints
    rows: Ints
    nodes: Ints
    may_have_missing: bool

    @classmethod
    def empty(cls, may_have_missing: bool = True) -> "CompactRouter":
        positions, rows, nodes = np.empty((3, N_SLOTS), np.uint32)
        return cls(positions, rows, nodes, may_have_missing)


@subroutine
def route_compact(router: CompactRouter, tree: Tree, x: Floats, rows: Ints, nodes: Ints) -> None:
    """Send ascending rows down from the root."""
    for i in range(len(rows)):
        nodes[i] = 0
    if x.strides[1] > x.itemsize or len(x) > MOST_VARIABLES_SCANNED or len(rows) < N_SLOTS:
        descend_compact(router, tree, x, rows, nodes)
        return
    for first in range(0, len(rows), ROWS_PER_SCAN):
        stop = min(first + ROWS_PER_SCAN, len(rows))
        has_missing = _scan_for_missing(x, rows[first], rows[stop - 1])
        for_span = CompactRouter(router.positions, router.rows, router.nodes, has_missing)
        descend_compact(for_span, tree, x, rows[first:stop], nodes[first:stop])


@inlined
def _scan_for_missing(x: Floats, first_row: int, last_row: int) -> bool:
    """Say whether a span of rows has missing values.

    The larger gain is that this reads them into the cache in order, which takes a third of the
    time of waiting for them one by one. A prefetch would not do: most would be dropped.
    """
    n_missing = 0
    for variable in range(len(x)):
        for row in range(np.uint64(first_row), np.uint64(last_row + 1)):
            n_missing += math.isnan(x[variable, row])
    return n_missing > 0


@subroutine
def descend_compact(router: CompactRouter, tree: Tree, x: Floats, rows: Ints, nodes: Ints) -> None:
    """Fill the free slots, take a few steps, free the slots of finished rows, and repeat."""
    n_busy = n_started = 0
    while True:
        while n_busy < N_SLOTS and n_started < len(rows):
            stop = min(n_started + N_SLOTS - n_busy, len(rows))
            for i in range(np.uint64(n_started), np.uint64(stop)):
                n_busy = _enter(router, n_busy, tree.nodes, i, rows[i], nodes[i])
            n_started = stop
            if 2 * n_busy > N_SLOTS:
                break
        if n_busy == 0:
            return
        for _ in range(STEPS_BETWEEN_CHECKS):
            if router.may_have_missing:
                _step(router, n_busy, tree.nodes, x, True)
            else:
                _step(router, n_busy, tree.nodes, x, False)
        n_checked, n_busy = n_busy, 0
        for slot in range(n_checked):
            position, node = router.positions[slot], router.nodes[slot]
            nodes[position] = node
            n_busy = _enter(router, n_busy, tree.nodes, position, router.rows[slot], node)


@inlined
def _enter(
    router: CompactRouter, n_busy: int, splits: Records, position: int, row: int, node: int
) -> int:
    """Give a row the next slot, unless it is at a leaf. Return the number of slots in use."""
    slot = np.uint64(n_busy)
    router.positions[slot], router.rows[slot], router.nodes[slot] = position, row, node
    return n_busy + (splits[np.uint32(node)]["kind"] != LEAF)


@inlined
def _step(
    router: CompactRouter, n_busy: int, splits: Records, x: Floats, may_have_missing: bool
) -> None:
    for slot in range(n_busy):
        node = router.nodes[slot]
        split = splits[node]
        value = x[split["variable"], router.rows[slot]]
        goes_right = np.uint32(value > split["cut"])
        if may_have_missing:
            goes_right |= np.uint32(math.isnan(value)) & np.uint32(split["fallback"])
        # Children follow their parent, and a leaf's would be 0 or 1: so a leaf leads to itself.
        child = max(np.uint32(np.uint32(split["first_child"]) + goes_right), node)
        router.nodes[slot] = child
        prefetch(splits, child)
