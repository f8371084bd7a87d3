"""Score the split of a node's cases on one predictor.

Scores are falls in impurity among the cases whose value is known, per unit of the node's whole
weight. That is Quinlan's discount for missing values.
"""

import math
from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Records
from rtree.base.jit import inlined, subroutine
from rtree.growing.multiway.walk import TINY, Rows

CRITERIA = ("gain", "gain_ratio", "gini", "error")
GAIN, GAIN_RATIO, GINI, ERROR = range(len(CRITERIA))

NO_CUT = -1
ROUNDING_NOISE = 1e-11  # scores this close are tied, and the first candidate keeps its place
LONGEST_TABLE = 1 << 17


class Scorer(NamedTuple):
    """A table of w·log2(w) for whole w, and space for a number per class."""

    table: Floats
    known: Floats
    left: Floats
    right: Floats
    terms: Floats


class CutRules(NamedTuple):
    criterion: int
    least_weight: float  # on each side
    least_gap: float  # between the values on either side
    margin: float  # by which a later cut must beat an earlier one
    to_beat: float  # the score that the first must beat


class Scores(NamedTuple):
    gain: float
    split_information: float
    gini_drop: float
    error_drop: float
    n_heavy_branches: int


def make_scorer(rows: Rows) -> Scorer:
    whole = np.arange(int(min(rows.weights.sum() + 2, LONGEST_TABLE)), dtype=np.float64)
    return Scorer(whole * np.log2(np.maximum(whole, 1)), *np.zeros((4, rows.n_classes)))


@inlined
def _w_log_w(table: Floats, weight: float) -> float:
    if weight < TINY:
        return 0.0
    if weight < len(table) and int(weight) == weight:
        return table[np.uint64(int(weight))]
    return weight * math.log2(weight)


@subroutine
def _information(table: Floats, class_weights: Floats, total: float) -> float:
    """Return weight × entropy, in bits."""
    bits = _w_log_w(table, total)
    for weight in class_weights:
        bits -= _w_log_w(table, weight)
    return bits


@subroutine
def _agreement(class_weights: Floats, total: float, criterion: int) -> float:
    """Return weight × (1 - impurity), for GINI or ERROR."""
    squares = largest = 0.0
    for weight in class_weights:
        squares += weight * weight
        largest = max(largest, weight)
    return largest if criterion == ERROR else squares / total


@subroutine
def weigh_known(entries: Records, scorer: Scorer) -> float:
    """Add up the entries by class, as the other functions here need. Return their weight."""
    for label in range(len(scorer.known)):
        scorer.known[label] = 0.0
    total = 0.0
    for entry in entries:
        scorer.known[entry["label"]] += entry["weight"]
        total += entry["weight"]
    return total


@subroutine
def find_cut(
    entries: Records, scorer: Scorer, known: float, weight: float, rules: CutRules
) -> tuple[int, int]:
    """Return the last entry below the best cut, or NO_CUT, and the number of cuts tried.

    `known` is the entries' weight and `weight` the node's. Gain ratio cuts where gain is highest,
    as Quinlan does. Gain also settles ties in Gini or error: error alone is flat over long runs.
    """
    table, left, right, terms = scorer.table, scorer.left, scorer.right, scorer.terms
    all_terms = 0.0
    for label in range(len(left)):
        left[label], right[label] = 0.0, scorer.known[label]
        terms[label] = _w_log_w(table, right[label])
        all_terms += terms[label]
    information = _w_log_w(table, known) - all_terms

    # Scores stay multiplied by the node's weight, which saves a division per cut.
    margin = rules.margin * weight
    best_score = rules.to_beat * weight
    best_gain = 0.0
    best, n_cuts, below = NO_CUT, 0, 0.0
    for at in range(len(entries) - 1):
        label, moved = entries[at]["label"], entries[at]["weight"]
        below += moved
        left[label] += moved
        right[label] -= moved
        term = _w_log_w(table, left[label]) + _w_log_w(table, right[label])
        all_terms += term - terms[label]
        terms[label] = term
        above = known - below
        if entries[at]["value"] + rules.least_gap >= entries[at + 1]["value"]:
            continue
        if min(below, above) <= rules.least_weight - TINY:
            continue
        n_cuts += 1
        score = gain = information + all_terms - _w_log_w(table, below) - _w_log_w(table, above)
        if rules.criterion >= GINI:
            score = _agreement(left, below, rules.criterion)
            score += _agreement(right, above, rules.criterion)
        if beats(score, gain, best_score, best_gain, margin):
            best, best_score, best_gain = at, score, gain
    return best, n_cuts


@inlined
def beats(score: float, gain: float, best_score: float, best_gain: float, margin: float) -> bool:
    """Say whether a score is higher than the best, or equal to it and has more gain."""
    return score > best_score + margin or (
        score > best_score - margin and gain > best_gain + margin
    )


@subroutine
def score_split(
    entries: Records, scorer: Scorer, known: float, weight: float, cut: int, least_weight: float
) -> Scores:
    """Score the split after entry `cut`, or with NO_CUT the split into a branch per value."""
    table, branch = scorer.table, scorer.left
    gain = _information(table, scorer.known, known)
    gini_drop = -_agreement(scorer.known, known, GINI)
    error_drop = -_agreement(scorer.known, known, ERROR)
    # The cases with no value count as one more branch here.
    split_information = _w_log_w(table, weight) - _w_log_w(table, weight - known)
    n_heavy, at = 0, 0
    while at < len(entries):
        for label in range(len(branch)):
            branch[label] = 0.0
        size, is_whole = 0.0, False
        while not is_whole:
            branch[entries[at]["label"]] += entries[at]["weight"]
            size += entries[at]["weight"]
            at += 1
            is_whole = at == len(entries) or at == cut + 1
            if cut == NO_CUT and not is_whole:
                is_whole = entries[at]["value"] != entries[at - 1]["value"]
        gain -= _information(table, branch, size)
        gini_drop += _agreement(branch, size, GINI)
        error_drop += _agreement(branch, size, ERROR)
        split_information -= _w_log_w(table, size)
        n_heavy += size > least_weight - TINY
    return Scores(
        gain / weight, split_information / weight, gini_drop / weight, error_drop / weight, n_heavy
    )
