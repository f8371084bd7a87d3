"""Choose each predictor's bins, and code its values by them, for gbm and for streamed fits.

A variable's last bin holds its missing values.
"""

import math
from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.base.jit import kernel
from rtree.base.threads import run_all
from rtree.base.vectors import WORD_BITS
from rtree.growing.cuts import cut_between
from rtree.trees.bins import CUTS_ROOM, MOST_CUTS, bin_values

BYTE_BINS = 256
MOST_BINS = 2**16
FEWEST_IN_BIN = 3
MOST_ROWS_SORTED = 2**17
ROWS_PER_SEARCH = 512
FEWEST_CELLS_FOR_THREADS = 50_000


class Bins(NamedTuple):
    """How values map to bins."""

    counts: Ints  # by variable, with the bin of missing values
    cuts: Floats  # [variable, bin]: a number's bin is the first whose cut it does not exceed
    level_starts: Ints  # by variable, and one more: where its levels begin in `of_level`
    of_level: Ints  # the bin of each level of each unordered factor


def find_bins(x: Floats, n_levels: Ints, fitted: Ints, threads: int) -> Bins:
    """Choose the bins of ``x[variable, row]`` from the `fitted` rows."""
    sample = fitted
    if len(fitted) > MOST_ROWS_SORTED:
        # One row from each of equal stretches, at no fixed place, since data can have a period.
        places = np.arange(MOST_ROWS_SORTED) + np.random.default_rng(0).random(MOST_ROWS_SORTED)
        sample = fitted[(places * ((len(fitted) - 1) / MOST_ROWS_SORTED)).astype(np.intp)]
    starts = np.concatenate([[0], np.cumsum(n_levels)])
    cuts = np.full((len(x), CUTS_ROOM), np.inf)
    bins = Bins(np.zeros(len(x), np.int64), cuts, starts, np.zeros(starts[-1], np.int64))

    def find(variable: int) -> None:
        if n_levels[variable]:
            own = bins.of_level[starts[variable] : starts[variable + 1]]
            bins.counts[variable] = _number_levels(x[variable].take(fitted), own) + 1
            return
        ascending = x[variable].take(sample)
        ascending.sort()
        n_present = int(np.searchsorted(ascending, np.nan))
        bins.counts[variable] = _place_cuts(ascending[:n_present], cuts[variable]) + 2

    run_all(find, range(len(x)), threads if x.size > FEWEST_CELLS_FOR_THREADS else 1)
    return bins


def binned(x: Floats, bins: Bins, threads: int) -> Ints:
    """Return ``bin[variable, row]``, in bytes if they suffice, padded to whole words of rows."""
    kind: type[np.integer] = np.uint8 if bins.counts.max() <= BYTE_BINS else np.uint16
    codes: Ints = np.zeros((len(x), math.ceil(x.shape[1] / WORD_BITS) * WORD_BITS), kind)

    def code(variable: int) -> None:
        of_level = bins.of_level[bins.level_starts[variable] : bins.level_starts[variable + 1]]
        missing = bins.counts[variable] - 1
        _code(x[variable], bins.cuts[variable], of_level, missing, codes[variable])

    run_all(code, range(len(x)), threads if x.size > FEWEST_CELLS_FOR_THREADS else 1)
    return codes


def _number_levels(values: Floats, of_level: Ints) -> int:
    """Give the levels that occur a bin each, and return how many. The others count as missing."""
    counts = np.bincount(values[~np.isnan(values)].astype(np.intp), minlength=len(of_level))
    n_kept = min(int(np.count_nonzero(counts)), MOST_BINS - 1)
    of_level[:] = n_kept
    of_level[np.argsort(-counts, kind="stable")[:n_kept]] = np.arange(n_kept)
    return n_kept


@kernel
def _place_cuts(ascending: Floats, cuts: Floats) -> int:
    """Cut between all distinct values, or else into bins of like size. Return how many cuts."""
    n, n_distinct = len(ascending), 1
    for i in range(1, n):
        n_distinct += ascending[i] != ascending[i - 1]
    # A value that would fill a bin has its own, and the other values share the remaining bins.
    large = max(n // (BYTE_BINS - 1), FEWEST_IN_BIN)
    rows_left, bins_left, run_start = n, BYTE_BINS - 1, 0
    for i in range(1, n + 1):
        if i == n or ascending[i] != ascending[i - 1]:
            if i - run_start > large:
                rows_left, bins_left = rows_left - (i - run_start), bins_left - 1
            run_start = i
    n_cuts = in_bin = run_start = 0
    for i in range(1, n):
        if ascending[i] == ascending[i - 1]:
            continue
        is_large = i - run_start > large
        in_bin = in_bin + (0 if is_large else i - run_start)
        run_start = i
        precedes_large = i + large < n and ascending[i + large] == ascending[i]
        is_full = in_bin >= FEWEST_IN_BIN and in_bin * max(bins_left, 1) >= rows_left
        if n_distinct < BYTE_BINS or is_large or precedes_large or is_full:
            cuts[n_cuts] = cut_between(ascending[i - 1], ascending[i])
            n_cuts = n_cuts + 1
            rows_left = rows_left - in_bin
            bins_left = bins_left - (in_bin > 0)
            in_bin = 0
            if n_cuts == MOST_CUTS:
                break
    return n_cuts


@kernel
def _code(values: Floats, cuts: Floats, of_level: Ints, missing: int, codes: Ints) -> None:
    if len(of_level):
        for row in range(len(values)):
            codes[row] = missing if math.isnan(values[row]) else of_level[int(values[row])]
        return
    scratch = np.empty(ROWS_PER_SEARCH, np.uint64)
    for start in range(0, len(values), ROWS_PER_SEARCH):
        block = values[start : start + ROWS_PER_SEARCH]
        bin_values(block, cuts, missing - 1, missing, scratch, codes[start:])
