"""Run the growing kernel: give it memory, and more when it runs out."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rtree.base.arrays import Ints, Records
from rtree.base.errors import LimitError
from rtree.base.limits import MAX_LEVEL_ENTRIES, check_level_class_pairs
from rtree.growing.cart.class_levels import MOST_LEVELS_IN_FULL
from rtree.growing.cart.classes import Classes
from rtree.growing.cart.columns import Columns
from rtree.growing.cart.dispatch import Method
from rtree.growing.cart.growth import advance
from rtree.growing.cart.records import (
    CURSOR,
    GROWING_NODE,
    JOB,
    NO_NODE,
    SPLIT,
    Batch,
    Limits,
    Scratch,
    Workspace,
)

FIRST_NODES = 256
FEWEST_ROWS_FOR_BITS = 1 << 18
_NO_ROWS = np.zeros(0, np.int64)


def new_jobs(count: int) -> Records:
    """Return jobs that hold no rows out, and take their alpha from cp."""
    return np.array([(np.nan, 0.0, np.inf, 0, 0, 0, np.inf)] * count, JOB)


def new_scratch(method: Method, n_levels: int) -> Scratch:
    n_classes = len(method.loss) if isinstance(method, Classes) else 1
    check_level_class_pairs(n_levels, n_classes)
    return Scratch(
        np.empty((2, n_classes)),
        np.empty(n_classes, np.uint32),
        np.empty((n_levels, n_classes + 1)),
        np.empty((2, n_levels), np.int64),
        np.empty((n_levels, n_classes), np.int32),
        np.empty(n_levels, np.int64),
        np.empty(n_levels),
        np.empty((MOST_LEVELS_IN_FULL, MOST_LEVELS_IN_FULL)),
    )


class Grower:
    """One thread's memory for growing batches of trees on the same rows."""

    def __init__(
        self, columns: Columns, method: Method, limits: Limits, copies: Ints | None = None
    ) -> None:
        n_variables, n_rows = columns.x.shape
        copies = np.ones(n_rows, np.int32) if copies is None else copies.astype(np.int32)
        n_taken, level_stops = int(copies.sum()), columns.n_levels.cumsum()
        candidates = np.zeros(n_variables, SPLIT)
        candidates["start"] = level_stops - columns.n_levels
        is_plain = isinstance(method, Classes) and method.two_plain_classes
        self._inputs = columns, method, limits
        self._scratch = new_scratch(method, int(columns.n_levels.max()))
        self._work = Workspace(
            np.empty((len(columns.orders), n_taken + 1), np.int64),
            _NO_ROWS,
            copies,
            method.y.astype(np.uint8) if is_plain else np.zeros(n_rows, np.uint8),
            np.empty(n_rows, np.uint8),
            np.empty(n_rows // 64 + 1 if n_rows >= FEWEST_ROWS_FOR_BITS else 0, np.int64),
            np.empty(n_taken, np.int64),
            candidates,
            np.empty(level_stops[-1], np.int32),
            np.empty(n_variables, np.int64),
            not method.weights.all(),
        )

    def run(
        self,
        jobs: Records,
        where: Ints,
        held: Ints = _NO_ROWS,
        report: Callable[[float], object] = lambda trees: None,
    ) -> Batch:
        """Grow the jobs' trees, and write the rows' last nodes into `where`.

        `report` is called at intervals with the trees newly done, and may raise to stop the work.
        The jobs' parts of `held` are shuffled.
        """
        work = self._work._replace(held=held)
        batch = Batch(
            jobs,
            np.array([(0, NO_NODE, 0, 0, 0)], CURSOR),
            np.empty(FIRST_NODES, GROWING_NODE),
            np.empty((FIRST_NODES, self._scratch.sums.shape[1])),
            np.empty(FIRST_NODES + 2 * len(work.candidates), SPLIT),
            np.empty(FIRST_NODES + 16 * len(work.level_sides), np.int32),
            where,
        )
        reported = 0.0
        while True:
            advance(*self._inputs, work, self._scratch, batch)
            job, node, n_nodes, n_splits, n_level_entries = batch.cursor.item()
            done = job if node == NO_NODE else job + batch.nodes["start"][node] / len(work.spare)
            report(done - reported)
            reported = done
            if job == len(jobs):
                return batch._replace(
                    nodes=batch.nodes[:n_nodes],
                    totals=batch.totals[:n_nodes],
                    splits=batch.splits[:n_splits],
                    level_table=batch.level_table[:n_level_entries],
                )
            if n_level_entries > MAX_LEVEL_ENTRIES:
                raise LimitError(
                    "The tree has too many splits on factors with very many levels. "
                    "Raise cp, or leave out columns that only identify rows."
                )
            spare = 2 * len(work.level_sides)
            batch = batch._replace(
                nodes=with_room(batch.nodes, n_nodes + 3),
                totals=with_room(batch.totals, n_nodes + 3),
                splits=with_room(batch.splits, n_splits + 2 * len(work.candidates)),
                level_table=with_room(
                    batch.level_table, n_level_entries + spare, MAX_LEVEL_ENTRIES + spare
                ),
            )


def with_room(array: NDArray[Any], length: int, most: int = sys.maxsize) -> NDArray[Any]:
    if length <= len(array):
        return array
    larger = np.empty((min(4 * length, most), *array.shape[1:]), array.dtype)
    larger.view(np.uint8)[: len(array.view(np.uint8))] = array.view(np.uint8)
    return larger
