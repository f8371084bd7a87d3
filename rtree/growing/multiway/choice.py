"""Choose a node's split, by the rules of ID3 or of C4.5."""

import math
from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Flags, Floats, Ints, Records
from rtree.base.jit import kernel, subroutine
from rtree.growing.cuts import cut_between
from rtree.growing.multiway.cells import Cells, CellScratch, empty_scratch, number_cells, tabulate
from rtree.growing.multiway.scores import (
    GAIN,
    NO_CUT,
    ROUNDING_NOISE,
    CutRules,
    Scorer,
    beats,
    find_cut,
    make_scorer,
    score_split,
    weigh_known,
)
from rtree.growing.multiway.walk import TINY, Rows

NO_SPLIT = -1

# C4.5's constants.
LEAST_GAP = 1e-5  # it never cuts between numbers that are closer
SHARE_PER_SIDE = 0.1  # of the weight per class: the least on either side of a cut...
MOST_ASKED_PER_SIDE = 25.0  # ...up to this weight
LEVELS_PER_ROW = 0.3  # a factor with this many does not count towards the average gain
AVERAGE_GAIN_SLACK = 1e-3
# Where LEAST_GAP would hide more than this share of a column's cuts, it is not applied.
MOST_HIDDEN_CUTS = 0.9

CANDIDATE = np.dtype(
    [
        ("scores", np.float64, 4),  # by criterion
        ("below", np.float64),  # the values on either side of a cut
        ("above", np.float64),
        ("is_possible", np.bool_),
    ],
    align=True,
)


class Rules(NamedTuple):
    is_c45: bool
    criterion: int
    min_cases: float  # the weight that at least two branches must have
    min_gain: float
    maxdepth: int


class Search(NamedTuple):
    """All that the search for splits needs, made once per fit."""

    rules: Rules
    cells: Cells
    scratch: CellScratch
    scorer: Scorer
    # One per predictor:
    candidates: Records
    n_levels: Ints
    least_gaps: Floats
    is_averaged: Flags


def prepare_search(rows: Rows, rules: Rules) -> Search:
    n_predictors, n_rows = rows.x.shape
    cells, least_gaps = number_cells(rows), np.zeros(n_predictors)
    if rules.is_c45:
        _set_least_gaps(cells, least_gaps)
    is_averaged = rows.n_levels < LEVELS_PER_ROW * n_rows - TINY
    return Search(
        rules,
        cells,
        empty_scratch(n_rows),
        make_scorer(rows),
        np.zeros(n_predictors, CANDIDATE),
        rows.n_levels,
        least_gaps,
        is_averaged | ~is_averaged.any(),
    )


@kernel
def _set_least_gaps(cells: Cells, least_gaps: Floats) -> None:
    """Apply LEAST_GAP, except to columns so small in scale or so dense that it hides most cuts."""
    for variable in range(len(least_gaps)):
        values, n_cuts, n_hidden = cells.values[variable], 0, 0
        for cell in range(cells.counts[variable] - 1):
            if values[cell] != values[cell + 1]:
                n_cuts += 1
                n_hidden += values[cell] + LEAST_GAP >= values[cell + 1]
        least_gaps[variable] = 0.0 if n_hidden > MOST_HIDDEN_CUTS * n_cuts else LEAST_GAP


@subroutine
def score_candidate(search: Search, variable: int, cases: Records, weight: float) -> None:
    """Find and score one predictor's split of `cases`, whose weight is `weight`."""
    rules = search.rules
    scorer = search.scorer
    candidate = search.candidates[variable]
    candidate["is_possible"] = False
    n_entries, n_known = tabulate(search.cells, variable, cases, search.scratch)
    entries = search.scratch.entries[:n_entries]
    if n_entries == 0 or entries[0]["value"] == entries[n_entries - 1]["value"]:
        return
    known = weigh_known(entries, scorer)

    cut, penalty = NO_CUT, 0.0
    if search.n_levels[variable] == 0:
        cut_rules = _cut_rules(search, variable, known)
        # J48 parity: rows are counted here, not weighed, so a few heavy rows are never cut.
        if rules.is_c45 and n_known < 2 * cut_rules.least_weight - TINY:
            return
        cut, n_cuts = find_cut(entries, scorer, known, weight, cut_rules)
        if cut == NO_CUT:
            return
        candidate["below"], candidate["above"] = entries[cut]["value"], entries[cut + 1]["value"]
        if rules.is_c45:
            penalty = math.log2(n_cuts) / weight  # the cost of saying which cut was taken

    scores = score_split(entries, scorer, known, weight, cut, rules.min_cases)
    gain = scores.gain - penalty
    if scores.n_heavy_branches < 2 or (rules.is_c45 and cut != NO_CUT and gain < TINY):
        return
    candidate["is_possible"] = True
    gain_ratio = gain / scores.split_information if scores.split_information > 0 else 0.0
    for criterion, score in enumerate((gain, gain_ratio, scores.gini_drop, scores.error_drop)):
        candidate["scores"][criterion] = score


@subroutine
def _cut_rules(search: Search, variable: int, known: float) -> CutRules:
    rules = search.rules
    if not rules.is_c45:
        return CutRules(rules.criterion, rules.min_cases, 0.0, ROUNDING_NOISE, -math.inf)
    wanted = SHARE_PER_SIDE * known / len(search.scorer.known)
    least = rules.min_cases if wanted < rules.min_cases + TINY else min(wanted, MOST_ASKED_PER_SIDE)
    return CutRules(rules.criterion, least, search.least_gaps[variable], TINY, 0.0)


@subroutine
def best_candidate(search: Search) -> int:
    """Return the predictor to split on, or NO_SPLIT, once all have been scored."""
    rules = search.rules
    least_gain, margin, best_score = -math.inf, ROUNDING_NOISE, -math.inf
    if rules.is_c45:
        least_gain = _average_gain(search) - AVERAGE_GAIN_SLACK
        margin = TINY
        best_score = 0.0
    best, best_gain = NO_SPLIT, 0.0
    for variable in range(len(search.candidates)):
        candidate = search.candidates[variable]
        score = candidate["scores"][rules.criterion]
        gain = candidate["scores"][GAIN]
        if not candidate["is_possible"] or gain < least_gain:
            continue
        if rules.is_c45:
            gain = 0.0  # J48 parity: of tied ratios the first wins, whatever their gains.
        if beats(score, gain, best_score, best_gain, margin):
            best, best_score, best_gain = variable, score, gain
    return best if best_score > rules.min_gain - margin else NO_SPLIT


@subroutine
def _average_gain(search: Search) -> float:
    """Return the mean gain of the possible splits that count, or infinity if there are none."""
    total, count = 0.0, 0
    for variable in range(len(search.candidates)):
        if search.candidates[variable]["is_possible"] and search.is_averaged[variable]:
            total += search.candidates[variable]["scores"][GAIN]
            count += 1
    return total / count if count else math.inf


@subroutine
def threshold(search: Search, variable: int) -> float:
    """Return where to cut: the midpoint, or for C4.5 the last training value up to it."""
    candidate = search.candidates[variable]
    middle = cut_between(candidate["below"], candidate["above"])
    if not search.rules.is_c45:
        return middle
    # The slack keeps a value that lies on the midpoint, whichever way that was rounded.
    limit = middle + min(TINY, search.least_gaps[variable])
    values = search.cells.values[variable]
    low = 0
    high = search.cells.counts[variable]
    while high - low > 1:
        probe = (low + high) // 2
        if values[probe] <= limit and values[probe] < candidate["above"]:
            low = probe
        else:
            high = probe
    return values[low]
