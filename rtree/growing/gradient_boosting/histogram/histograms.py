"""Sums of the rows' derivatives by variable and bin.

A row, like a cell of a histogram, is a pair of integers: its gradient in fixed point, and its
Hessian in fixed point above a count in the lowest bits. One instruction adds both, sums do not
depend on their order, and a parent less one child is exactly the other child.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from rtree.base.arrays import Ints
from rtree.base.jit import inlined, kernel, subroutine
from rtree.base.processor import prefetch
from rtree.base.threads import run_all
from rtree.base.vectors import add_pair, read_word
from rtree.growing.binning import BYTE_BINS

MOST_IN_GROUP = 10  # their cells about fill the first-level cache
# Not a power of two, which would put the first bins of all variables in the same cache set.
CELLS_PER_BYTE_VARIABLE = BYTE_BINS + 4
MOST_ROWS_IN_CACHE = 20_000
ROWS_AHEAD = 24
SPARE_ROWS = 16  # since a row's bins are read as two whole words


class Groups(NamedTuple):
    """The bins by row, for groups of neighbouring variables. One thread adds up a group."""

    codes: Ints  # [group, row, variable within the group]
    first_variable: Ints  # by group, and one more
    first_cell: Ints  # by variable, and one more
    n_bins: Ints  # by variable

    @classmethod
    def of(cls, columns: Ints, n_bins: Ints, threads: int) -> Self:
        """Group ``columns[variable, row]`` so that each thread gets as many groups."""
        n_variables, n_rows = columns.shape
        n_groups = threads * math.ceil(n_variables / (MOST_IN_GROUP * threads))
        firsts = np.arange(n_groups + 1) * n_variables // n_groups
        codes = np.zeros((n_groups, n_rows + SPARE_ROWS, np.diff(firsts).max()), columns.dtype)

        def fill(group: int) -> None:
            _transpose(columns[firsts[group] : firsts[group + 1]], codes[group])

        run_all(fill, range(n_groups), threads)
        sizes = n_bins if columns.itemsize > 1 else np.full(n_variables, CELLS_PER_BYTE_VARIABLE)
        return cls(codes, firsts, np.concatenate([[0], np.cumsum(sizes)]), n_bins)


@kernel
def _transpose(columns: Ints, by_row: Ints) -> None:
    for row in range(columns.shape[1]):
        for variable in range(len(columns)):
            by_row[row, variable] = columns[variable, row]


@inlined
def pair_at(row: np.uint32) -> tuple[np.uint64, np.uint64]:
    first = np.uint64(row) + np.uint64(row)
    return first, first + np.uint64(1)


@subroutine
def clear(groups: Groups, group: int, entries: Ints) -> None:
    for variable in range(groups.first_variable[group], groups.first_variable[group + 1]):
        own = entries[2 * groups.first_cell[variable] :]
        for i in range(2 * groups.n_bins[variable]):
            own[i] = 0


@subroutine
def subtract(groups: Groups, group: int, entries: Ints, part: Ints) -> None:
    for variable in range(groups.first_variable[group], groups.first_variable[group + 1]):
        start = 2 * groups.first_cell[variable]
        own, taken = entries[start:], part[start:]
        for i in range(2 * groups.n_bins[variable]):
            own[i] -= taken[i]


@subroutine
def add_rows(groups: Groups, group: int, rows: Ints, pairs: Ints, cells: Ints) -> None:
    """Add their pairs to the cells of a group's variables, for some ascending rows."""
    first, stop = groups.first_variable[group], groups.first_variable[group + 1]
    codes, starts = groups.codes[group], groups.first_cell[first:stop]
    if codes.itemsize > 1:
        for row in rows:
            gradient, hessian = pairs[2 * int(row)], pairs[2 * int(row) + 1]
            for k in range(len(starts)):
                add_pair(cells, starts[k] + int(codes[row, k]), gradient, hessian)
    else:
        _add_bytes(codes, len(starts), rows, pairs, cells[starts[0] :])


@inlined
def _add_bytes(codes: Ints, width: int, rows: Ints, pairs: Ints, cells: Ints) -> None:
    is_scattered = len(codes) > MOST_ROWS_IN_CACHE and 4 * len(rows) < len(codes)
    for i in range(len(rows)):
        if is_scattered:
            ahead = int(rows[np.uint64(min(i + ROWS_AHEAD, len(rows) - 1))])
            prefetch(codes, ahead * codes.shape[1])
            prefetch(pairs, 2 * ahead)
        first, second = pair_at(rows[i])
        gradient = pairs[first]
        hessian = pairs[second]
        start = int(rows[i]) * codes.shape[1]
        # Reading the bins one by one, between the additions, takes half as long again.
        low, high = read_word(codes, start), read_word(codes, start + 8)
        for k in range(MOST_IN_GROUP):  # a fixed count, so that the loop is unrolled
            if k < width:
                code = (low if k < 8 else high) >> (k % 8 * 8) & 255
                add_pair(cells, k * CELLS_PER_BYTE_VARIABLE + code, gradient, hessian)
