"""The best split of a node, from its histogram.

With G and H the sums of gradients and Hessians, a side's excess is d = G_side - H_side * G / H.
A split gains d² / (H_left + ridge) + d² / (H_right + ridge): Newton's estimate of twice the fall in
loss. Everything here is in the units of the fixed point.
"""

import math
from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints, Record
from rtree.base.jit import inlined, subroutine
from rtree.growing.shell_sort import sort_by_knuth_gaps

SPLIT = np.dtype(
    [
        ("gain", np.float64),  # 0 if there is no split
        ("variable", np.int64),
        ("last_left", np.int64),  # a bin, or for a factor a position in `order_levels`
        ("missing_left", np.int64),  # 1, 0, or NO_MISSING
        ("left_gradient", np.int64),  # this and the next are a pair, as in a cell
        ("left_hessian", np.int64),
    ]
)
NO_MISSING = -1
# A cheap test lets through any cut that comes this near the best, so that rounding never decides.
NEARLY = 1 - 1e-9
# By chance alone, the best cut of a number gains about this many variances.
CHANCE_GAIN_OF_NUMBER = 6.0


class Node(NamedTuple):
    """The sums of the node that is searched, and the limits on its split, in fixed point."""

    gradient: int
    hessian: int
    count_bits: int
    fewest: int
    ridge: float
    noise: float  # the variance of a sum of gradients, per unit of Hessian


@inlined
def count_of(packed: int, count_bits: int) -> int:
    return packed & ((1 << count_bits) - 1)


@inlined
def _gain_parts(node: Node, gradient: int, hessian: int) -> tuple[float, float]:
    """Return the excess of a left side's pair of sums, and what its square is to be divided by."""
    total = float(node.hessian >> node.count_bits)
    left = float(hessian >> node.count_bits)
    excess = gradient - node.gradient / total * left
    return excess, (left + node.ridge) * (total + node.ridge - left)


@inlined
def _gain_factor(node: Node) -> float:
    return (node.hessian >> node.count_bits) + 2 * node.ridge


@inlined
def _is_allowed(node: Node, hessian: int) -> bool:
    """Say whether both sides have rows enough, and some curvature."""
    n_left = count_of(hessian, node.count_bits)
    n = count_of(node.hessian, node.count_bits)
    is_curved = 0 < hessian >> node.count_bits < node.hessian >> node.count_bits
    return min(n_left, n - n_left) >= node.fewest and is_curved


@inlined
def _keep(
    best: Record, gain: float, variable: int, last: int, missing: int, gradient: int, hessian: int
) -> None:
    best["gain"], best["variable"] = gain, variable
    best["last_left"], best["missing_left"] = last, missing
    best["left_gradient"], best["left_hessian"] = gradient, hessian


@subroutine
def search_number(
    node: Node, cells: Ints, variable: int, direction: int, occupied: Ints, best: Record
) -> None:
    """Improve on `best` with a cut, trying the missing values on either side."""
    missing, n_occupied = len(cells) - 1, 0
    for cell in range(missing):
        occupied[np.uint64(n_occupied)] = cell
        n_occupied += int(cells[cell, 1] != 0)
    has_missing, factor = int(cells[missing, 1] != 0), _gain_factor(node)
    bar = best["gain"] * NEARLY / factor
    most_left = count_of(node.hessian, node.count_bits) - node.fewest
    for missing_left in range(1 + has_missing):
        gradient, hessian = missing_left * cells[missing, 0], missing_left * cells[missing, 1]
        for i in range(n_occupied):
            last = np.uint64(occupied[i])
            gradient, hessian = gradient + cells[last, 0], hessian + cells[last, 1]
            if not node.fewest <= count_of(hessian, node.count_bits) <= most_left:
                continue
            excess, divisor = _gain_parts(node, gradient, hessian)
            if excess * excess <= bar * divisor or not _is_allowed(node, hessian):
                continue
            gain = excess * excess * factor / divisor
            if gain > best["gain"] and excess * direction <= 0:
                side = missing_left if has_missing else NO_MISSING
                _keep(best, gain, variable, occupied[i], side, gradient, hessian)
                bar = gain * NEARLY / factor


@subroutine
def search_factor(
    node: Node, cells: Ints, variable: int, order: Ints, keys: Floats, best: Record
) -> None:
    """Improve on `best` with a grouping of levels, of which the missing values are one."""
    n_present, spread, reliability = weigh_levels(node, cells)
    if spread * reliability <= best["gain"] * NEARLY:  # no grouping gains more than the spread
        return
    order_levels(node, cells, n_present, reliability, order, keys)
    gradient = hessian = 0
    for last in range(n_present - 1):
        gradient, hessian = gradient + cells[order[last], 0], hessian + cells[order[last], 1]
        if not _is_allowed(node, hessian):
            continue
        excess, divisor = _gain_parts(node, gradient, hessian)
        gain = reliability * excess * excess * _gain_factor(node) / divisor
        if gain > best["gain"]:
            _keep(best, gain, variable, last, NO_MISSING, gradient, hessian)


@subroutine
def weigh_levels(node: Node, cells: Ints) -> tuple[int, float, float]:
    """Return the number of levels present, the gain of a child for each, and its reliability.

    Among k levels that mean nothing, that gain is about noise * chi-squared(k - 1). The reliability
    is the share of the gain that is left after taking off what chance gives to the factor beyond
    what it would give to a number. It keeps a factor from winning just by having many levels.
    """
    mean = node.gradient / (node.hessian >> node.count_bits)
    n_present = 0
    spread = 0.0
    for level in range(len(cells)):
        hessian = float(cells[level, 1] >> node.count_bits)
        excess = cells[level, 0] - mean * hessian
        n_present += int(cells[level, 1] != 0)
        spread += excess * excess / max(hessian, 1.0)
    freedom = max(n_present - 1, 0)
    by_chance = max(freedom + 2 * math.sqrt(2 * freedom) - CHANCE_GAIN_OF_NUMBER, 0.0)
    return n_present, spread, 1 - by_chance * node.noise / spread if spread > 0 else 0.0


@subroutine
def order_levels(
    node: Node, cells: Ints, n_present: int, reliability: float, order: Ints, keys: Floats
) -> None:
    """List the levels present by their effects, each shrunk the more, the fewer rows it has."""
    total, at = float(node.hessian >> node.count_bits), 0
    prior = total / n_present * (1 - reliability) / reliability
    for level in range(len(cells)):
        if cells[level, 1] != 0:
            hessian = float(cells[level, 1] >> node.count_bits)
            excess = cells[level, 0] - node.gradient / total * hessian
            keys[level] = excess / max(hessian + prior, 1)
            order[at] = level
            at += 1
    sort_by_knuth_gaps(order[:n_present], keys, n_present // 9 - 1)
