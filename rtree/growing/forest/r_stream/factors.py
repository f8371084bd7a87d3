"""R's three ways to split a factor in classification.

Each returns the best Gini score and the mask of levels that go left; the first of equals wins.
"""

from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.base.jit import inlined, subroutine
from rtree.growing.forest.r_stream.sort import Sorter, quicksort
from rtree.rcompat.stream import Stream, draw

MOST_LEVELS_ENUMERATED = 10
N_RANDOM_MASKS = 512

# R parity: a side this light counts as empty.
LIGHTEST_SIDE = 1e-5
_LIGHTEST_LEFT_OF_MASK = 1e-8


class LevelWeights(NamedTuple):
    """A node's weight in each class, in all and by the levels of one factor."""

    totals: Floats
    by_level: Floats  # [level, class]
    present: Ints  # int64: the levels that occur, ascending
    lefts: Floats  # scratch [mask, class]

    @classmethod
    def of_size(cls, n_levels: int, n_classes: int) -> "LevelWeights":
        n_masks = 1 << min(n_levels, MOST_LEVELS_ENUMERATED - 1)
        return cls(
            np.empty(n_classes),
            np.empty((n_levels, n_classes)),
            np.empty(n_levels, np.int64),
            np.empty((n_masks, n_classes)),
        )


@inlined
def list_present_levels(level_weights: LevelWeights, n_levels: int) -> int:
    """Fill `level_weights.present`, and return how many levels occur."""
    n_present = 0
    for level in range(n_levels):
        level_weights.present[n_present] = level
        n_present += total_weight(level_weights.by_level[level]) > 0
    return n_present


@inlined
def total_weight(weights: Floats) -> float:
    total = 0.0
    for k in range(len(weights)):
        total += weights[k]
    return total


@inlined
def sum_of_squares(weights: Floats) -> float:
    total = 0.0
    for k in range(len(weights)):
        total += weights[k] * weights[k]
    return total


@subroutine
def try_all_masks(level_weights: LevelWeights, n_levels: int, n_present: int) -> tuple[float, int]:
    """Try every mask that keeps the last level on the right, in ascending order.

    Absent levels stay on the right too: a mask with one only repeats an earlier mask's score.
    """
    totals, by_level, present, lefts = level_weights
    n_movable = n_present - (present[n_present - 1] == n_levels - 1)
    total = total_weight(totals)
    for k in range(len(totals)):
        lefts[0, k] = 0.0
    best, best_subset = -np.inf, 0
    for newest in range(n_movable):
        for earlier in range(1 << newest):
            subset = (1 << newest) + earlier
            for k in range(len(totals)):
                lefts[subset, k] = lefts[earlier, k] + by_level[present[newest], k]
            score = _score_mask(lefts[subset], totals, total)
            if score > best:
                best, best_subset = score, subset
    mask = 0
    for at in range(n_movable):
        mask |= ((best_subset >> at) & 1) << present[at]
    return best, mask


@subroutine
def try_random_masks(
    stream: Stream, level_weights: LevelWeights, n_levels: int, n_present: int
) -> tuple[float, int]:
    """R parity: absent levels take a random side as well."""
    totals, left = level_weights.totals, level_weights.lefts[0]
    total = total_weight(totals)
    best, best_mask = -np.inf, 0
    for _ in range(N_RANDOM_MASKS):
        mask = 0
        for level in range(n_levels):
            mask |= (draw(stream) > 0.5) << level
        for k in range(len(left)):
            left[k] = 0.0
        for at in range(n_present):
            level = level_weights.present[at]
            goes_left = float((mask >> level) & 1)
            weights = level_weights.by_level[level]
            for k in range(len(left)):
                left[k] += goes_left * weights[k]
        score = _score_mask(left, totals, total)
        if score > best:
            best, best_mask = score, mask
    return best, best_mask


@subroutine
def try_ordered_levels(
    level_weights: LevelWeights, n_levels: int, sorter: Sorter
) -> tuple[float, int]:
    """With two classes, cut the levels in the order of their share of the first.

    R parity: an absent level has a share of 0, and so sides with the second class.
    """
    by_level, shares = level_weights.by_level, sorter.keys
    for level in range(n_levels):
        weight = by_level[level, 0] + by_level[level, 1]
        shares[level] = by_level[level, 0] / weight if weight > 0 else 0.0
    quicksort(sorter, n_levels)
    left0 = 0.0
    left1 = 0.0
    right0 = level_weights.totals[0]
    right1 = level_weights.totals[1]
    left, right = 0.0, right0 + right1
    best, cut = -np.inf, 0.0
    for at in range(n_levels - 1):
        moved0, moved1 = by_level[sorter.order[at], 0], by_level[sorter.order[at], 1]
        left0 = left0 + moved0
        left1 = left1 + moved1
        left = left + (moved0 + moved1)
        right0 = right0 - moved0
        right1 = right1 - moved1
        right = right - (moved0 + moved1)
        if shares[at] < shares[at + 1] and left > LIGHTEST_SIDE and right > LIGHTEST_SIDE:
            score = (left0 * left0 + left1 * left1) / left
            score += (right0 * right0 + right1 * right1) / right
            if score > best:
                best, cut = score, (shares[at] + shares[at + 1]) / 2
    mask = 0
    for at in range(n_levels):
        mask |= (shares[at] < cut) << np.int64(sorter.order[at])
    return best, mask


@inlined
def _score_mask(lefts: Floats, totals: Floats, total: float) -> float:
    left = left_squares = right_squares = 0.0
    for k in range(len(totals)):
        left += lefts[k]
        left_squares += lefts[k] * lefts[k]
        right_squares += (totals[k] - lefts[k]) * (totals[k] - lefts[k])
    if left <= _LIGHTEST_LEFT_OF_MASK or total - left <= LIGHTEST_SIDE:
        return -np.inf
    return left_squares / left + right_squares / (total - left)
