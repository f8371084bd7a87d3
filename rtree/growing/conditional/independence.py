"""Each predictor's test against the response, by Strasser and Weber's linear statistic."""

from typing import NamedTuple

import numpy as np
from scipy import special

from rtree.base.arrays import Flags, Floats, Ints
from rtree.base.jit import kernel, subroutine
from rtree.growing.conditional.moments import (
    LEAST_VARIANCE,
    Moments,
    Vectors,
    describe,
    quadratic_form,
)
from rtree.growing.conditional.table import CLASS, PREDICTOR, SCORE, WEIGHT

# R parity: criteria this close to the best, as those of all p-values below it are, rank by their
# statistics, whatever their degrees of freedom.
TIED_CRITERIA = float(np.sqrt(np.finfo(np.float64).tiny))
# A predictor whose mean square is beyond this, or its inverse, is rescaled.
LARGEST_SQUARE = 1e100


class Tests(NamedTuple):
    """An entry per predictor, which is NaN if it could not be tested."""

    statistics: Floats
    criteria: Floats  # log(1 - p)

    def significant(self, log_mincriterion: float) -> list[int]:
        """Return the predictors that pass, best first. Of equals, the last comes first."""
        passed = (self.criteria > log_mincriterion).nonzero()[0].tolist()
        criteria, statistics = self.criteria.tolist(), self.statistics.tolist()
        tied = max((criteria[at] for at in passed), default=0) - TIED_CRITERIA
        return sorted(passed, key=lambda at: (min(criteria[at], tied), statistics[at], at))[::-1]


class _Scratch(NamedTuple):
    present: Floats  # a table of one predictor, for the rows that have it
    cells: Floats  # [level, entry of the response], all 0 between uses
    level_weights: Floats  # likewise
    levels_seen: Ints


class Tester:
    """Tests the nodes of one table. `n_levels` is 0 for a predictor that is not nominal."""

    def __init__(self, table: Floats, n_levels: Ints, vectors: Vectors, is_adjusted: bool) -> None:
        self.table, self.n_levels, self.vectors = table, n_levels, vectors
        self.is_adjusted = is_adjusted
        self.has_missing = np.isnan(table[PREDICTOR:].min(axis=1))
        most = int(n_levels.max())
        self.scratch = _Scratch(
            np.empty((PREDICTOR + 1, table.shape[1])),
            np.zeros((most, len(vectors.means))),
            np.zeros(most),
            np.empty(most, np.uint32),
        )

    def test(self, start: int, stop: int) -> Tests:
        results = np.empty((2, len(self.n_levels)))
        kinds = self.n_levels, self.has_missing
        n_tested = _test_all(self.table, start, stop, *kinds, self.vectors, self.scratch, results)
        statistics, freedoms = results
        with np.errstate(divide="ignore"):
            criteria = np.log1p(-special.chdtrc(freedoms, statistics))
        # What R calls Bonferroni's adjustment is Šidák's.
        return Tests(statistics, criteria * n_tested if self.is_adjusted else criteria)


@kernel
def _test_all(
    table: Floats,
    start: int,
    stop: int,
    n_levels: Ints,
    has_missing: Flags,
    vectors: Vectors,
    scratch: _Scratch,
    results: Floats,
) -> int:
    """Write each statistic and its degrees of freedom, and return how many there are."""
    moments, is_described, n_tested = Moments(0.0, 0.0, 0), False, 0
    for variable in range(len(n_levels)):
        rows, line, first, last = table, PREDICTOR + variable, start, stop
        if has_missing[variable]:
            last = _copy_present(table, line, start, stop, scratch.present)
            rows, line, first, is_described = scratch.present, PREDICTOR, 0, False
        if not is_described:
            moments = describe(rows, first, last, vectors)
            is_described = not has_missing[variable]
        statistic, rank = 0.0, 0
        if moments.rank > 0 and n_levels[variable] > 0:
            statistic, rank = _test_levels(rows, line, first, last, moments, vectors, scratch)
        elif moments.rank > 0:
            statistic, rank = _test_numbers(rows, line, first, last, moments, vectors)
        results[0, variable] = statistic if rank > 0 else np.nan
        results[1, variable] = rank * moments.rank if rank > 0 else np.nan
        n_tested += int(rank > 0)
    return n_tested


@subroutine
def _copy_present(table: Floats, line: int, start: int, stop: int, present: Floats) -> int:
    count = 0
    for row in range(start, stop):
        for part in range(PREDICTOR):
            present[part, count] = table[part, row]
        present[PREDICTOR, count] = value = table[line, row]
        count += int(value == value)
    return count


@subroutine
def _test_numbers(
    table: Floats, line: int, start: int, stop: int, moments: Moments, vectors: Vectors
) -> tuple[float, int]:
    values, scores = table[line, start:stop], table[SCORE, start:stop]
    weights, classes = table[WEIGHT, start:stop], table[CLASS, start:stop]
    sums, weight = vectors.sums, moments.weight
    centre, scale, total, squares = 0.0, 1.0, 0.0, 0.0
    for attempt in range(3):
        total = squares = products = 0.0
        for k in range(len(sums)):
            sums[k] = 0
        for row in range(len(values)):
            value = values[row] * scale - centre
            total += value * weights[row]
            squares += value * value * weights[row]
            if len(sums) > 1:
                sums[np.uint32(classes[row])] += value * weights[row]
            else:
                products += scores[row] * value * weights[row]
        sums[0] += products
        mean, square = total / weight, squares / weight
        is_in_range = 1 / LARGEST_SQUARE < square < LARGEST_SQUARE
        if attempt == 2 or (is_in_range and square - mean * mean > LEAST_VARIANCE * square):
            break
        if attempt == 1:
            centre += mean
            continue
        size, varies = 0.0, False
        for row in range(len(values)):
            size = max(size, abs(values[row]))
            varies |= values[row] != values[0]
        if not varies:
            return 0.0, 0
        scale = 1.0 if is_in_range else 1 / max(size, 1e-300)
        centre = values[0] * scale
    for k in range(len(sums)):
        vectors.expected[k] = vectors.means[k] * total
    return quadratic_form(moments, vectors, total, squares), 1


@subroutine
def _test_levels(
    table: Floats,
    line: int,
    start: int,
    stop: int,
    moments: Moments,
    vectors: Vectors,
    scratch: _Scratch,
) -> tuple[float, int]:
    codes, scores = table[line, start:stop], table[SCORE, start:stop]
    weights, classes = table[WEIGHT, start:stop], table[CLASS, start:stop]
    cells, level_weights, n_seen = scratch.cells, scratch.level_weights, 0
    for row in range(len(codes)):
        level = np.uint32(codes[row])
        if level_weights[level] == 0:
            scratch.levels_seen[n_seen] = level
            n_seen += 1
        level_weights[level] += weights[row]
        cells[level, np.uint32(classes[row])] += scores[row] * weights[row]
    between = 0.0
    for at in range(n_seen):
        level = scratch.levels_seen[at]
        for k in range(cells.shape[1]):
            difference = cells[level, k] - level_weights[level] * vectors.means[k]
            between += difference / level_weights[level] * vectors.precisions[k] * difference
            cells[level, k] = 0
        level_weights[level] = 0
    return between / moments.variance * ((moments.weight - 1) / moments.weight), n_seen - 1
