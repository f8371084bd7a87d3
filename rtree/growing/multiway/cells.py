"""Tabulate a node's cases by value and class, in order of value, without sorting them.

Each predictor is sorted once, and its distinct (value, class) pairs are numbered in that order.
These are its cells. A node adds its cases into their cells and reads back the occupied ones.
"""

import math
from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints, Records
from rtree.base.jit import inlined, kernel, subroutine
from rtree.base.processor import trailing_zeros
from rtree.base.threads import spans
from rtree.growing.multiway.walk import Rows
from rtree.growing.sorting import argsort_rows

ENTRY = np.dtype([("value", np.float64), ("weight", np.float64), ("label", np.uint32)], align=True)
VALUES_PER_SORT = 1_000_000
# With more cells than this per case, marking the occupied ones is quicker than reading them all.
SPARSE_CELLS_PER_CASE = 2


class Cells(NamedTuple):
    """Arrays with a row per predictor. Missing values have the cell after the last."""

    of_row: Ints
    values: Floats
    labels: Ints
    counts: Ints


class CellScratch(NamedTuple):
    """Space for `tabulate`. `entries` is its result. Weights and bits are zero between calls."""

    entries: Records
    listed: Ints  # uint32: cells
    weights: Floats  # by cell
    # A bit per occupied cell, a bit per non-zero word of those, and a bit per such word again. The
    # forests' `Bitmap` has two levels, with which a large table's many tiny nodes would be slow.
    cell_bits: Ints
    word_bits: Ints
    block_bits: Ints


def number_cells(rows: Rows) -> Cells:
    n_predictors, n_rows = shape = rows.x.shape
    cells = Cells(
        of_row=np.empty(shape, np.uint32),
        values=np.empty(shape),
        labels=np.empty(shape, np.uint32),
        counts=np.empty(n_predictors, np.int64),
    )
    latest = np.empty(rows.n_classes, np.int64)
    for span in spans(n_predictors, max(VALUES_PER_SORT // n_rows, 1)):
        orders = argsort_rows(rows.x[span.start : span.stop])
        _number_cells(rows, span.start, orders, cells, latest)
    return cells


def empty_scratch(n_rows: int) -> CellScratch:
    bits = (np.zeros((n_rows >> shift) + 1, np.uint64) for shift in (6, 12, 18))
    listed = np.empty(n_rows, np.uint32)
    return CellScratch(np.empty(n_rows, ENTRY), listed, np.zeros(n_rows + 1), *bits)


@kernel
def _number_cells(rows: Rows, first: int, orders: Ints, cells: Cells, latest: Ints) -> None:
    """Number the cells of predictors from `first` on. `latest` holds each class's last cell."""
    for variable in range(first, first + len(orders)):
        values, of_row = rows.x[variable], cells.of_row[variable]
        for label in range(len(latest)):
            latest[label] = -1
        count, first_of_value, previous = 0, 0, math.nan
        for row in orders[variable - first]:
            value, label = values[row], rows.labels[row]
            if math.isnan(value):
                continue
            if value != previous:
                first_of_value, previous = count, value
            if latest[label] < first_of_value:
                cells.values[variable, count], cells.labels[variable, count] = value, label
                latest[label] = count
                count += 1
            of_row[row] = latest[label]
        cells.counts[variable] = count
        for row in range(len(values)):
            if math.isnan(values[row]):
                of_row[row] = count


@subroutine
def tabulate(cells: Cells, variable: int, cases: Records, scratch: CellScratch) -> tuple[int, int]:
    """Fill ``scratch.entries``. Return how many there are, and how many cases have a value."""
    of_row, n_cells = cells.of_row[variable], cells.counts[variable]
    n_entries = n_known = 0
    if n_cells <= SPARSE_CELLS_PER_CASE * len(cases) + 16:
        for case in cases:
            cell = of_row[case["row"]]
            scratch.weights[cell] += case["weight"]
            n_known += cell != n_cells
        scratch.weights[n_cells] = 0.0
        for cell in range(n_cells):
            # Written whether occupied or not, and kept only if so: the test is unpredictable.
            n_entries += _move_to_entry(cells, variable, cell, scratch, n_entries) > 0
        return n_entries, n_known

    # Large tables miss the caches. Reads overlap only in loops that do nothing unpredictable.
    listed = scratch.listed
    for at in range(len(cases)):
        listed[at] = of_row[cases[at]["row"]]
    for at in range(len(cases)):
        cell = listed[at]
        if cell != n_cells:
            scratch.weights[cell] += cases[at]["weight"]
            _set_bit(scratch.cell_bits, cell)
            _set_bit(scratch.word_bits, cell >> 6)
            _set_bit(scratch.block_bits, cell >> 12)
            n_known += 1
    for top in range(len(scratch.block_bits)):
        while scratch.block_bits[top]:
            block = _pop_lowest_bit(scratch.block_bits, top)
            while scratch.word_bits[block]:
                word = _pop_lowest_bit(scratch.word_bits, block)
                while scratch.cell_bits[word]:
                    listed[np.uint64(n_entries)] = _pop_lowest_bit(scratch.cell_bits, word)
                    n_entries += 1
    for at in range(n_entries):
        _move_to_entry(cells, variable, listed[at], scratch, at)
    return n_entries, n_known


@inlined
def _move_to_entry(cells: Cells, variable: int, cell: int, scratch: CellScratch, at: int) -> float:
    """Empty a cell into an entry, and return its weight."""
    entry, index = scratch.entries[np.uint64(at)], np.uint64(cell)
    entry["value"] = cells.values[np.uint64(variable), index]
    entry["label"] = cells.labels[np.uint64(variable), index]
    entry["weight"] = scratch.weights[index]
    scratch.weights[index] = 0.0
    return entry["weight"]


@inlined
def _set_bit(words: Ints, bit: int) -> None:
    words[np.uint64(bit >> 6)] |= np.uint64(1) << np.uint64(bit & 63)


@inlined
def _pop_lowest_bit(words: Ints, at: int) -> int:
    """Clear the lowest bit of ``words[at]``, and return its position among all the words' bits."""
    word = words[np.uint64(at)]
    words[np.uint64(at)] = word & (word - np.uint64(1))
    return at * 64 + trailing_zeros(word)
