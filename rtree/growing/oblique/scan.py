"""The best cut of each of several columns, by the fall in squared error.

The Gini index is the squared error of class indicators, so one scan serves classes and numbers.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from rtree.base.arrays import Flags, Floats, Ints, Records
from rtree.base.jit import kernel
from rtree.growing.cuts import cut_between

# Scores this close, relatively, are tied and the first wins. Rounding, which changes with a
# column's unit, then decides nothing.
TIED = 1e-9

CUT = np.dtype([("gain", np.float64), ("below", np.float64), ("above", np.float64)], align=True)


class Target(NamedTuple):
    """What a split should predict: per row, a vector that holds `values` at `slots`, else zeros."""

    slots: Ints
    values: Floats
    weights: Floats  # a row with none is ignored
    n_slots: int

    @classmethod
    def of_classes(cls, labels: Ints, weights: Floats) -> Self:
        present = np.bincount(labels) > 0
        slots = (np.cumsum(present) - 1)[labels]
        return cls(slots, np.ones(len(labels)), weights, int(present.sum()))

    @classmethod
    def of_numbers(cls, y: Floats, weights: Floats) -> Self:
        return cls(np.zeros(len(y), np.int64), y - np.average(y, weights=weights), weights, 1)

    def take(self, rows: Flags) -> "Target":
        return Target(self.slots[rows], self.values[rows], self.weights[rows], self.n_slots)

    def group_means(self, groups: Ints, n_groups: int) -> tuple[Floats, Floats]:
        """Return each group's mean vector, zero if it has no weight, and its weight."""
        cells = groups * self.n_slots + self.slots
        amounts = self.weights * self.values
        sums = np.bincount(cells, amounts, n_groups * self.n_slots).reshape(n_groups, -1)
        weights = np.bincount(groups, self.weights, n_groups).astype(np.float64)
        return sums / np.where(weights > 0, weights, 1)[:, np.newaxis], weights

    def totals(self) -> Floats:
        return np.bincount(self.slots, self.weights * self.values, self.n_slots).astype(np.float64)

    def squared_error(self) -> float:
        totals = self.totals()
        return float(self.weights @ self.values**2 - totals @ totals / self.weights.sum())


def best_cuts(
    columns: Floats, orders: Ints, target: Target, min_rows: int, min_gap: float = 0.0
) -> Records:
    """Return a CUT per column, among the rows that have a value. Its gain is 0 if there is none."""
    cuts, margin = np.zeros(len(columns), CUT), TIED * target.squared_error()
    _scan(columns, orders, target, (min_rows, min_gap, margin), np.empty((2, target.n_slots)), cuts)
    return cuts


def place_cut(cut: np.void) -> float:
    """Return the midpoint, raised by a few rounding errors.

    A new value that lies halfway then goes the same way in whatever unit its column is given.
    """
    middle = cut_between(float(cut["below"]), float(cut["above"]))
    raised = middle + 4 * math.ulp(middle) if middle else middle
    return raised if raised < cut["above"] else middle


def first_best(scores: Floats) -> int:
    """Return the position of the highest score, the first of those that are tied."""
    best = scores.max()
    return int(np.argmax(scores >= best - TIED * abs(best)))


@kernel
def _scan(
    columns: Floats,
    orders: Ints,
    target: Target,
    limits: tuple[int, float, float],
    sums: Floats,
    cuts: Records,
) -> None:
    min_rows, min_gap, margin = limits
    left, right = sums[0], sums[1]
    for column in range(len(columns)):
        values, cut = columns[column], cuts[column]
        for slot in range(target.n_slots):
            left[slot] = right[slot] = 0.0
        n_rows, weight = 0, 0.0
        for row in range(len(values)):
            if target.weights[row] > 0 and not math.isnan(values[row]):
                right[target.slots[row]] += target.weights[row] * target.values[row]
                weight += target.weights[row]
                n_rows += 1
        left_squares = right_squares = 0.0
        for total in right:
            right_squares += total * total
        unsplit = right_squares / weight

        n_left, left_weight, previous = 0, 0.0, math.nan
        for position in orders[column]:
            at = np.uint64(position)
            value = values[at]
            if target.weights[at] == 0 or math.isnan(value):
                continue
            # A side lighter than the rounding in these running sums cannot be scored.
            has_weight = min(left_weight, weight - left_weight) > TIED * weight
            if (
                value > previous + min_gap
                and min(n_left, n_rows - n_left) >= min_rows
                and has_weight
            ):
                gain = left_squares / left_weight + right_squares / (weight - left_weight) - unsplit
                if gain > cut["gain"] + margin:
                    cut["gain"], cut["below"], cut["above"] = gain, previous, value
            slot, amount = target.slots[at], target.weights[at] * target.values[at]
            left_squares += amount * (2 * left[slot] + amount)
            right_squares -= amount * (2 * right[slot] - amount)
            left[slot] += amount
            right[slot] -= amount
            n_left = n_left + 1
            left_weight = left_weight + target.weights[at]
            previous = value
