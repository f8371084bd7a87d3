"""The passes that count some nodes' rows: by bin, and by value within chosen bins.

A cell holds, for each label, its rows, then their weight if there are weights, then for anova the
sum of their deviations. A row's label is its class, the sign of its deviation or, in the search for
surrogates, its side.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints, Records
from rtree.base.jit import inlined, kernel, subroutine
from rtree.base.processor import prefetch
from rtree.growing.binning import Bins
from rtree.growing.cart.entries import weight_of
from rtree.growing.cart.records import UNPLACED
from rtree.growing.cart.streamed.describing import fixed_weight
from rtree.growing.cart.streamed.nodes import Splits
from rtree.growing.cart.streamed.routes import Growth, NodeRows, by_nodes
from rtree.growing.streaming.coded_table import Pass
from rtree.growing.streaming.partitions import Partition
from rtree.trees.routing import branch_for_value
from rtree.trees.structure import UNKNOWN

BY_CLASS, BY_SIGN, BY_SIDE = 0, 1, 2
NO_LABEL = -1
ROWS_PER_BLOCK, ROWS_PER_SCAN = 1024, 4096

# Some values of one bin, in one node. They are counted in `size` cells of equal width.
INTERVAL = np.dtype(
    [("low", np.float64), ("high", np.float64), ("first_cell", np.int64), ("size", np.int64)]
)


class Cells(NamedTuple):
    labelling: int
    n_labels: int
    depth: int  # the numbers that a label has
    weight_at: int  # 0 without weights, when the count serves
    first_bin: Ints  # by variable, and one more

    @property
    def width(self) -> int:
        return self.n_labels * self.depth


class Queries(NamedTuple):
    """The nodes whose rows are counted."""

    scales: Records
    primaries: Splits  # for surrogates


def store_codes(partition: Partition, codes: Ints, bins: Bins) -> None:
    """Keep the codes by row, and the greatest of -x and of x in each bin."""
    by_row = np.empty((partition.n_rows, len(codes)), codes.dtype)
    greatest = np.full((bins.counts.sum(), 2), -np.inf)
    _transpose(partition["x"], codes, first_bins(bins), by_row, greatest)
    partition["codes"], partition["greatest"] = by_row, greatest


def first_bins(bins: Bins) -> Ints:
    return np.concatenate([[0], bins.counts.cumsum()])


@kernel
def _transpose(x: Floats, codes: Ints, first_bin: Ints, by_row: Ints, greatest: Floats) -> None:
    for start in range(0, len(by_row), ROWS_PER_BLOCK):
        for variable in range(len(x)):
            own = greatest[first_bin[variable] :]
            for row in range(np.uint64(start), np.uint64(min(start + ROWS_PER_BLOCK, len(by_row)))):
                code, value = codes[variable, row], x[variable, row]
                by_row[row, variable] = code
                own[code, 0], own[code, 1] = max(own[code, 0], -value), max(own[code, 1], value)


class BinRanges(Pass[Floats]):
    def __init__(self, bins: Bins) -> None:
        self._n_bins = bins.counts.sum()

    def start(self) -> Floats:
        return np.full((self._n_bins, 2), -np.inf)

    def add(self, tables: Floats, partition: Partition, threads: int) -> None:
        self.merge(tables, partition["greatest"])

    def merge(self, tables: Floats, others: Floats) -> None:
        np.fmax(tables, others, out=tables)


@dataclass(frozen=True)
class BinCounts(Pass[Ints]):
    """Gives ``table[query and bin, number]``."""

    growth: Growth
    cells: Cells
    queries: Queries

    def start(self) -> Ints:
        n_cells = len(self.queries.scales) * self.cells.first_bin[-1]
        return np.zeros((n_cells, self.cells.width), np.int64)

    def add(self, tables: Ints, partition: Partition, threads: int) -> None:
        rows, codes = self.growth.rows_in(partition, threads), partition["codes"]

        def count(span: slice) -> None:
            labelled = np.empty((ROWS_PER_BLOCK, 3), np.int64)
            inputs = rows, codes, self.cells, self.queries
            _count_bins(*inputs, span.start, span.stop, labelled, tables.ravel())

        by_nodes(count, len(self.queries.scales), rows, threads)

    def merge(self, tables: Ints, others: Ints) -> None:
        tables += others


class IntervalTables(NamedTuple):
    counts: Ints  # [cell, number]
    greatest: Floats  # [cell]: of -x and of x


@dataclass(frozen=True)
class IntervalCounts(Pass[IntervalTables]):
    growth: Growth
    cells: Cells
    queries: Queries
    intervals: Records  # ascending within a bin
    # By query and bin, and one more: where its intervals begin. int32.
    first_interval: Ints

    def start(self) -> IntervalTables:
        n_cells = self.intervals["size"].sum()
        counts = np.zeros((n_cells, self.cells.width), np.int64)
        return IntervalTables(counts, np.full((n_cells, 2), -np.inf))

    def add(self, tables: IntervalTables, partition: Partition, threads: int) -> None:
        rows, codes = self.growth.rows_in(partition, threads), partition["codes"]

        def count(span: slice) -> None:
            inputs = rows, codes, self.cells, self.queries, self.intervals, self.first_interval
            scratch = (
                np.empty(len(rows.x), np.int64),
                np.empty(ROWS_PER_SCAN + 1, np.uint32),
                np.empty(ROWS_PER_SCAN),
                np.empty((ROWS_PER_SCAN, 4), np.int64),
            )
            _count_intervals(*inputs, span.start, span.stop, *scratch, tables)

        by_nodes(count, len(self.queries.scales), rows, threads)

    def merge(self, tables: IntervalTables, others: IntervalTables) -> None:
        tables.counts[:] += others.counts
        np.maximum(tables.greatest, others.greatest, out=tables.greatest)


@inlined
def _label(
    rows: NodeRows, cells: Cells, queries: Queries, at: int, row: int
) -> tuple[int, int, int]:
    """Return where a row's label begins in a cell, its weight and its weighted deviation."""
    scale, w = queries.scales[at], weight_of(rows.weights, row)
    weight, total = fixed_weight(w, scale["weight"]), 0
    if cells.labelling == BY_SIDE:
        split = queries.primaries.records[at]
        value = rows.x[np.uint64(split["variable"]), row]
        side = branch_for_value(split, queries.primaries.level_table, value)
        # R parity: a row that is not counted still marks where a surrogate may cut.
        return (UNPLACED if side == UNKNOWN or w == 0 else side) * cells.depth, weight, total
    if w == 0:
        return NO_LABEL, weight, total
    if cells.labelling == BY_CLASS:
        return int(rows.y[row]) * cells.depth, weight, total
    total = int(np.rint((rows.y[row] - scale["centre"]) * w * scale["sum"]))
    return int(total > 0) * cells.depth, weight, total


@kernel
def _count_bins(
    rows: NodeRows,
    codes: Ints,
    cells: Cells,
    queries: Queries,
    start: int,
    stop: int,
    labelled: Ints,
    tables: Ints,
) -> None:
    width, n_variables = cells.n_labels * cells.depth, codes.shape[1]
    for at in range(start, stop):
        node = queries.scales[at]["node"]
        table = tables[at * cells.first_bin[-1] * width :]
        members = rows.order[rows.bounds[node, 0] : rows.bounds[node, 1]]
        for first in range(0, len(members), ROWS_PER_BLOCK):
            block = members[first : first + ROWS_PER_BLOCK]
            for i in range(len(block)):
                prefetch(codes, int(block[i]) * n_variables)
                label, weight, total = _label(rows, cells, queries, at, block[i])
                second = weight if cells.weight_at else total
                labelled[i, 0], labelled[i, 1], labelled[i, 2] = label, second, total
            _add_block(codes, block, labelled, cells, table)


@subroutine
def _add_block(codes: Ints, block: Ints, labelled: Ints, cells: Cells, table: Ints) -> None:
    """Count a block of rows, four variables at a time, so that their cells stay in the cache."""
    n_variables, width = codes.shape[1], np.uint64(cells.n_labels * cells.depth)
    for first in range(0, n_variables, 4):
        count, last = min(n_variables - first, 4), n_variables - 1
        starts = (
            np.uint64(cells.first_bin[first]),
            np.uint64(cells.first_bin[min(first + 1, last)]),
            np.uint64(cells.first_bin[min(first + 2, last)]),
            np.uint64(cells.first_bin[min(first + 3, last)]),
        )
        # As constants, the commonest sizes get loops of their own.
        if count == 4 and cells.depth == 1:
            _add_variables(codes, block, labelled, table, first, starts, width, 4, 1)
        elif count == 4 and cells.depth == 2:
            _add_variables(codes, block, labelled, table, first, starts, width, 4, 2)
        else:
            _add_variables(codes, block, labelled, table, first, starts, width, count, cells.depth)


@inlined
def _add_variables(
    codes: Ints,
    block: Ints,
    labelled: Ints,
    table: Ints,
    first: int,
    starts: tuple[np.uint64, ...],
    width: np.uint64,
    count: int,
    depth: int,
) -> None:
    for i in range(len(block)):
        label, second, third = labelled[i, 0], labelled[i, 1], labelled[i, 2]
        if label == NO_LABEL:
            continue
        row = block[i]
        for k in range(count):
            cell = (starts[k] + codes[row, np.uint64(first + k)]) * width + np.uint64(label)
            table[cell] += 1
            if depth > 1:
                table[cell + np.uint64(1)] += second
            if depth > 2:
                table[cell + np.uint64(2)] += third


@kernel
def _count_intervals(
    rows: NodeRows,
    codes: Ints,
    cells: Cells,
    queries: Queries,
    intervals: Records,
    first_interval: Ints,
    start: int,
    stop: int,
    variables: Ints,
    hits: Ints,
    found: Floats,
    labelled: Ints,
    tables: IntervalTables,
) -> None:
    """For each node and variable, list the rows whose bin has an interval, and count those."""
    first_bin = cells.first_bin
    for at in range(start, stop):
        node = queries.scales[at]["node"]
        firsts = first_interval[at * first_bin[-1] :]
        n_variables = 0
        for variable in range(len(variables)):
            if firsts[first_bin[variable]] < firsts[first_bin[variable + 1]]:
                variables[n_variables] = variable
                n_variables += 1
        if n_variables == 0:
            continue
        members = rows.order[rows.bounds[node, 0] : rows.bounds[node, 1]]
        for first in range(0, len(members), ROWS_PER_SCAN):
            for variable in variables[:n_variables]:
                own, values, n_hits = firsts[first_bin[variable] :], rows.x[variable], 0
                column, nexts = codes[:, variable], own[1:]
                for row in members[first : first + ROWS_PER_SCAN]:
                    hits[np.uint64(n_hits)] = row
                    n_hits += own[column[row]] < nexts[column[row]]
                # Each loop is short, so that the reads of many rows overlap.
                for i in range(n_hits):
                    found[i] = values[hits[i]]
                for i in range(n_hits):
                    label, weight, total = _label(rows, cells, queries, at, hits[i])
                    labelled[i, 0], labelled[i, 1], labelled[i, 2] = label, weight, total
                for i in range(n_hits):
                    code = column[hits[i]]
                    labelled[i, 3] = _cell_of(intervals, own[code], nexts[code], found[i])
                for i in range(n_hits):
                    if labelled[i, 0] != NO_LABEL and labelled[i, 3] >= 0:
                        _add_value(tables, cells, labelled[i], found[i])


@inlined
def _cell_of(intervals: Records, start: int, stop: int, value: float) -> int:
    """Return the cell of a value among some intervals, or -1 if it lies in none."""
    low, high = int(start), int(stop) - 1
    while low < high:
        middle = (low + high) // 2
        if value > intervals[middle]["high"]:
            low = middle + 1
        else:
            high = middle
    own = intervals[np.uint64(low)]
    if not own["low"] <= value <= own["high"]:
        return -1
    shrink = 1.0 if own["high"] - own["low"] < np.inf else 0.5
    share = (value * shrink - own["low"] * shrink) / (own["high"] * shrink - own["low"] * shrink)
    return own["first_cell"] + min(int(share * own["size"]), own["size"] - 1)


@inlined
def _add_value(tables: IntervalTables, cells: Cells, labelled: Ints, x: float) -> None:
    label = labelled[0]
    weight = labelled[1]
    total = labelled[2]
    cell = np.uint64(labelled[3])
    tables.greatest[cell, 0] = max(tables.greatest[cell, 0], -x)
    tables.greatest[cell, 1] = max(tables.greatest[cell, 1], x)
    tables.counts[cell, np.uint64(label)] += 1
    if cells.weight_at:
        tables.counts[cell, np.uint64(label + 1)] += weight
    if cells.labelling == BY_SIGN:
        tables.counts[cell, np.uint64(label + cells.depth - 1)] += total
