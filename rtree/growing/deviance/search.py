"""The split of one node that leaves the least deviance.

R parity: a regression sums squares about 0, in the order in which it meets the rows. Splits that
are exactly as good as each other are common in small nodes, and that rounding decides among them.
With classes, the first of them wins.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from rtree.base.arrays import Floats, Ints
from rtree.base.jit import inlined, kernel, subroutine
from rtree.base.processor import log
from rtree.frame.model_frame import ModelFrame
from rtree.growing.cart.entries import move_to_front
from rtree.growing.shell_sort import sort_by_knuth_gaps
from rtree.growing.sorting import argsort_rows
from rtree.trees.structure import UNKNOWN

MOST_LEVELS_FOR_ALL_SUBSETS = 20
MOST_ORDERS = 32  # past that many levels, by the shares of the node's first classes
# A response is centred if its variance is less than this share of its squared mean.
LEAST_VARIANCE = 2.0**-16
ROUNDING = 1e-12  # of the largest term in a deviance


class Rows(NamedTuple):
    x: Floats
    y: Floats
    weights: Floats
    n_classes: int  # 0 for a regression
    n_levels: Ints  # by variable, and 0 unless it is an unordered factor
    # The rows in the order of each of the other variables, and last in their own. A node is a span.
    orders: Ints
    xlogx: Floats  # of each whole number of rows, and empty if there are weights

    @classmethod
    def of(cls, frame: ModelFrame) -> "Rows":
        x, y = (np.require(own, np.float64, ["C", "W"]) for own in (frame.x, frame.y))
        n_classes, predictors = len(frame.response.levels), frame.schema.predictors
        if not n_classes and y.var() < LEAST_VARIANCE * y.mean() ** 2:
            y = y - y.mean()
        weights = np.ones(len(y)) if frame.weights is None else np.array(frame.weights, np.float64)
        n_levels = np.array([0 if own.ordered else len(own.levels) for own in predictors], np.int64)
        orders = np.vstack([argsort_rows(x[n_levels == 0]), np.arange(len(y))])
        counts = np.arange(len(y) + 1.0 if n_classes and frame.weights is None else 0.0)
        return cls(x, y, weights, n_classes, n_levels, orders, xlogy(counts, counts))

    def deviance(self) -> float:
        if self.n_classes:
            counts = np.bincount(self.y.astype(np.intp), self.weights)
            return float(-2 * xlogy(counts, counts / counts.sum()).sum())
        mean = (self.weights * self.y).sum() / self.weights.sum()
        return float((self.weights * (self.y - mean) ** 2).sum())


class Scratch(NamedTuple):
    """Sums have an entry for each class, or one for a weighted response, and then the weight."""

    total: Floats
    left: Floats
    by_level: Floats  # [level, entry], all 0 between uses
    present: Ints  # the levels that the node has
    keys: Floats  # by level
    sides: Ints  # by level, the best grouping of one variable
    branches: Ints  # the same, of the best variable
    row_sides: Ints  # by row, the branch of the chosen split
    spare: Ints

    @classmethod
    def of(cls, rows: Rows) -> "Scratch":
        length, most, n_rows = max(rows.n_classes, 1) + 1, int(rows.n_levels.max()), len(rows.y)
        return cls(
            np.zeros(length),
            np.zeros(length),
            np.zeros((most, length)),
            np.zeros(most, np.int64),
            np.zeros(most),
            np.zeros(most, np.int32),
            np.zeros(most, np.int32),
            np.zeros(n_rows, np.int8),
            np.zeros(n_rows, np.int64),
        )


class _Node(NamedTuple):
    squares: float  # of a regression's response, about 0
    mincut: float
    margin: float  # by which a split must beat an earlier one


@kernel
def split_node(
    rows: Rows,
    scratch: Scratch,
    start: int,
    stop: int,
    mincut: float,
    minsize: float,
    least_gain: float,
    least_deviance: float,
) -> tuple[int, int, float, float]:
    """Divide a span by its best split, and return that split's variable, or -1 if it has none.

    Then come the start of the second child, and the values on either side of a cut. A grouping of
    levels is left in ``scratch.branches``.
    """
    own, total = rows.orders[-1, start:stop], scratch.total
    squares = _add_up(rows, own, total)
    weight, deviance = total[-1], squares - total[0] * total[0] / total[-1]
    noise = ROUNDING * (_xlogx(rows, weight) if rows.n_classes else squares)
    if rows.n_classes:
        deviance = 2 * _xlogx(rows, weight)
        for k in range(rows.n_classes):
            deviance -= 2 * _xlogx(rows, total[k])
    best = deviance - max(least_gain, noise)
    if weight < minsize or deviance < least_deviance or not best > 0:
        return -1, start, 0.0, 0.0
    node = _Node(squares, mincut, noise if rows.n_classes else 0.0)
    chosen, line, below, above = -1, 0, 0.0, 0.0
    for variable in range(len(rows.x)):
        values, n_levels = rows.x[variable], rows.n_levels[variable]
        if n_levels:
            left = _best_grouping(rows, scratch, node, values, own, n_levels)
            if left < best - node.margin:
                best, chosen = left, variable
                for level in range(n_levels):
                    scratch.branches[level] = scratch.sides[level]
            continue
        order, line = rows.orders[line, start:stop], line + 1
        left, place = _best_cut(rows, scratch, node, values, order)
        if left < best - node.margin:
            best, chosen = left, variable
            below, above = values[order[place]], values[order[place + 1]]
    middle = start if chosen < 0 else _divide(rows, scratch, start, stop, chosen, below)
    return chosen, middle, below, above


@inlined
def _xlogx(rows: Rows, weight: float) -> float:
    if len(rows.xlogx):
        return rows.xlogx[np.uint32(weight)]
    return weight * log(weight) if weight > 0 else 0.0


@inlined
def _add(rows: Rows, row: np.uint64, sums: Floats) -> None:
    weight = rows.weights[row]
    sums[-1] += weight
    if rows.n_classes:
        sums[np.uint32(rows.y[row])] += weight
    else:
        sums[0] += weight * rows.y[row]


@subroutine
def _add_up(rows: Rows, order: Ints, sums: Floats) -> float:
    """Fill in the sums of some rows, and return that of their weighted squares."""
    squares = 0.0
    for k in range(len(sums)):
        sums[k] = 0
    for at in range(len(order)):
        row = np.uint64(order[at])
        _add(rows, row, sums)
        squares += rows.weights[row] * rows.y[row] * rows.y[row]
    return squares


@inlined
def _deviance_left(rows: Rows, node: _Node, left: Floats, total: Floats) -> float:
    """Return the deviance of two children, or infinity if one of them is too light."""
    weight, rest = left[-1], total[-1] - left[-1]
    if weight < node.mincut or rest < node.mincut:
        return np.inf
    if not rows.n_classes:
        right = total[0] - left[0]
        return node.squares - left[0] * left[0] / weight - right * right / rest
    half = _xlogx(rows, weight) + _xlogx(rows, rest)
    for k in range(rows.n_classes):
        half -= _xlogx(rows, left[k]) + _xlogx(rows, total[k] - left[k])
    return 2 * half


@subroutine
def _best_cut(
    rows: Rows, scratch: Scratch, node: _Node, values: Floats, order: Ints
) -> tuple[float, int]:
    """Return the least deviance, and the place in `order` of the last row to go left for it."""
    left, total = scratch.left, scratch.total
    if not rows.n_classes:
        node = _Node(_add_up(rows, order, total), node.mincut, node.margin)
    for k in range(len(left)):
        left[k] = 0
    best, place = np.inf, 0
    for at in range(len(order) - 1):
        row = np.uint64(order[at])
        _add(rows, row, left)
        if values[row] != values[np.uint64(order[at + 1])]:
            deviance = _deviance_left(rows, node, left, total)
            if deviance < best - node.margin:
                best, place = deviance, at
    return best, place


@subroutine
def _best_grouping(
    rows: Rows, scratch: Scratch, node: _Node, codes: Floats, own: Ints, n_levels: int
) -> float:
    """Return the least deviance, and leave each level's branch for it in ``scratch.sides``."""
    by_level, count = scratch.by_level, 0
    if not rows.n_classes:
        _add_up(rows, own, scratch.total)
    for at in range(len(own)):
        row = np.uint64(own[at])
        _add(rows, row, by_level[np.uint32(codes[row])])
    for level in range(n_levels):
        scratch.sides[level], scratch.present[count] = UNKNOWN, level
        count += int(by_level[level, -1] > 0)
    present, best = scratch.present[:count], np.inf
    if count <= 2 or (rows.n_classes > 2 and count <= MOST_LEVELS_FOR_ALL_SUBSETS):
        best = _best_subset(rows, scratch, node, present)
    else:
        # The second class's share, like a mean, gives an order that holds the best grouping.
        n_orders = 0
        for entry in range(int(rows.n_classes == 2), max(rows.n_classes, 1)):
            if n_orders < MOST_ORDERS and (not rows.n_classes or scratch.total[entry] > 0):
                best = _best_in_order(rows, scratch, node, present, entry, best)
                n_orders += 1
    for level in present:
        for k in range(by_level.shape[1]):
            by_level[level, k] = 0
    return best


@subroutine
def _best_subset(rows: Rows, scratch: Scratch, node: _Node, present: Ints) -> float:
    """Try every group that has the first level. A bit stands for each level that goes left."""
    left, best, chosen, previous = scratch.left, np.inf, 0, 0
    for k in range(len(left)):
        left[k] = 0
    for subset in range(1, (1 << len(present)) - 1, 2):
        changed, previous, at = subset ^ previous, subset, 0
        while changed >> at:
            step = (changed >> at & 1) * (2.0 * (subset >> at & 1) - 1)
            for k in range(len(left)):
                left[k] += step * scratch.by_level[present[at], k]
            at += 1
        deviance = _deviance_left(rows, node, left, scratch.total)
        if deviance < best - node.margin:
            best, chosen = deviance, subset
    for at in range(len(present)):
        scratch.sides[present[at]] = 1 - (chosen >> at & 1)
    return best


@subroutine
def _best_in_order(
    rows: Rows, scratch: Scratch, node: _Node, present: Ints, entry: int, best: float
) -> float:
    """Order the levels by the mean of one entry, and take a cut of them that beats `best`."""
    left, by_level, keys, place = scratch.left, scratch.by_level, scratch.keys, -1
    for level in present:
        keys[level] = by_level[level, entry] / by_level[level, -1]
    sort_by_knuth_gaps(present, keys, len(present) // 9)
    for k in range(len(left)):
        left[k] = 0
    for at in range(len(present) - 1):
        for k in range(len(left)):
            left[k] += by_level[present[at], k]
        deviance = _deviance_left(rows, node, left, scratch.total)
        # R parity: levels of equal means stay together, even if `mincut` then allows no split.
        if keys[present[at]] < keys[present[at + 1]] and deviance < best - node.margin:
            best, place = deviance, at
    for at in range(len(present) if place >= 0 else 0):
        scratch.sides[present[at]] = at > place
    return best


@subroutine
def _divide(rows: Rows, scratch: Scratch, start: int, stop: int, chosen: int, below: float) -> int:
    """Move the second child's rows to the end of the span in every order. Return their start."""
    values, sides = rows.x[chosen], scratch.row_sides
    for row in rows.orders[-1, start:stop]:
        if rows.n_levels[chosen]:
            sides[row] = scratch.branches[np.uint32(values[row])]
        else:
            sides[row] = values[row] > below
    n_left = 0
    for line in range(len(rows.orders)):
        n_left = move_to_front(rows.orders[line, start:stop], sides, 0, scratch.spare)
    return start + n_left
