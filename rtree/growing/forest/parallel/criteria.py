"""Summarise a node, and find the best cut along one variable's groups.

There are two criteria. Squared error serves regression, and also a node of two unweighted classes,
whose Gini decrease is twice that of a 0/1 response. A row's count and response then share one
integer, so one addition per row and variable does all the bookkeeping. For the general Gini, a
row's class is the low bits of its key, and its amount is its count.
"""

import math
from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints, Records
from rtree.base.jit import inlined
from rtree.growing.forest.parallel.draws import draw_below
from rtree.growing.forest.parallel.grouping import Groups
from rtree.growing.forest.parallel.missing import Scan

# Candidates are screened without dividing, which may round the other way.
ROUNDING_MARGIN = 1 - 1e-12


class NodeSummary(NamedTuple):
    prediction: float
    is_pure: bool
    weight: float
    total: float  # the sum of the coded response, or of the squared class weights
    count_bits: int  # the low bits of an amount, which hold the count
    gain_per_score: float
    class_bits: int  # that a key spends on the class; 0 selects the squared-error criterion


class ClassTotals(NamedTuple):
    weights: Floats  # of one row of each class
    # Counts are integers, which a processor adds up in memory several times faster than floats.
    counts: Ints  # all zero between nodes
    on_left: Ints
    in_node: Floats  # count × weight
    present: Ints  # the node's classes, ended by -1


@inlined
def sum_up_two_classes(
    items: Records, amounts: Ints, first: int, second: int, stream: Ints
) -> NodeSummary:
    """An amount is the row's count, repeated in the high 32 bits if it is of the second class."""
    packed = 0
    for i in range(len(items)):
        count = np.int64(items[i]["count"])
        amounts[i] = count + (count << 32 if items[i]["y"] == second else 0)
        packed += amounts[i]
    weight, n_second = packed & (2**32 - 1), packed >> 32
    is_second = draw_below(stream, 2) == 1 if 2 * n_second == weight else 2 * n_second > weight
    prediction = second if is_second else first
    is_pure = n_second == 0 or n_second == weight
    return NodeSummary(
        float(prediction), is_pure, float(weight), float(n_second), 32, 2 / weight, 0
    )


@inlined
def sum_up_numbers(items: Records, amounts: Ints) -> NodeSummary:
    """Code the response in fixed point, centred and scaled for this node to fill the free bits."""
    weight, total, lowest, highest = 0, 0.0, np.inf, -np.inf
    for i in range(len(items)):
        y = items[i]["y"]
        weight += int(items[i]["count"])
        total += items[i]["count"] * y
        lowest = y if y < lowest else lowest
        highest = y if y > highest else highest
    if lowest == highest:
        return NodeSummary(lowest, True, float(weight), 0.0, 0, 0.0, 0)
    count_bits = 1
    while weight >> count_bits:
        count_bits += 1
    mean = total / weight
    unit = (highest - lowest) * weight / (1 << (62 - count_bits))
    per_unit, packed = 1 / unit, 0
    for i in range(len(items)):
        coded = np.int64(math.floor((items[i]["y"] - mean) * per_unit + 0.5))
        amounts[i] = items[i]["count"] * ((coded << count_bits) + 1)
        packed += amounts[i]
    coded_total = float(packed >> count_bits)
    return NodeSummary(mean, False, float(weight), coded_total, count_bits, unit * unit / weight, 0)


@inlined
def sum_up_classes(
    items: Records, amounts: Ints, classes: Ints, class_bits: int, totals: ClassTotals, stream: Ints
) -> NodeSummary:
    n_present = 0
    for i in range(len(items)):
        actual = np.uint32(np.int64(items[i]["y"]))
        classes[i], amounts[i] = actual, items[i]["count"]
        totals.present[np.uint64(n_present)] = actual
        n_present += totals.counts[actual] == 0
        totals.counts[actual] += items[i]["count"]
    totals.present[n_present] = -1

    weight = squares = largest = prediction = 0.0
    n_tied = 0
    for at in range(n_present):
        actual = np.uint32(totals.present[at])
        total = totals.counts[actual] * totals.weights[actual]
        totals.counts[actual], totals.in_node[actual] = 0, total
        weight += total
        squares += total * total
        if total >= largest:
            n_tied = n_tied + 1 if total == largest else 1
            if n_tied == 1 or draw_below(stream, n_tied) == 0:
                largest, prediction = total, float(actual)
    return NodeSummary(prediction, n_present == 1, weight, squares, 32, 1.0, class_bits)


class Cut(NamedTuple):
    """The best candidate of a scan so far."""

    score: float
    last_left: int  # a group; -1 while nothing has beaten the starting score
    left_weight: float
    n_tied: int


@inlined
def _keep_better(
    best: Cut, score: float, group: int, left_weight: float, scan: Scan, stream: Ints
) -> Cut:
    """Tied cuts of one variable are equally likely. Between variables, the order is random."""
    if not scan.usual_from <= group < scan.usual_to:
        score *= scan.gain_share
    if score > best.score:
        return Cut(score, group, left_weight, 1)
    if score < best.score or best.last_left < 0:
        return best
    if draw_below(stream, best.n_tied + 1) == 0:
        return Cut(score, group, left_weight, best.n_tied + 1)
    return Cut(score, best.last_left, best.left_weight, best.n_tied + 1)


@inlined
def imbalance(left: int, node: NodeSummary) -> tuple[float, float]:
    """Return the numerator and denominator of the squared-error score of a left side."""
    left_weight = float(left & ((1 << node.count_bits) - 1))
    excess = float(left >> node.count_bits) * node.weight - node.total * left_weight
    return excess * excess, left_weight * (node.weight - left_weight)


@inlined
def scan_squared_error(
    groups: Groups, scan: Scan, node: NodeSummary, to_beat: float, stream: Ints
) -> Cut:
    left, count_mask = 0, (1 << node.count_bits) - 1
    for group in range(scan.n_scanned, scan.n_groups):
        left += groups.sums[group]
    best, bound = Cut(to_beat, -1, 0.0, 0), to_beat * ROUNDING_MARGIN
    for group in range(scan.n_scanned - 1):
        left += groups.sums[group]
        squared, balance = imbalance(left, node)
        if squared >= bound * balance:
            best = _keep_better(
                best, squared / balance, group, float(left & count_mask), scan, stream
            )
            bound = best.score * ROUNDING_MARGIN
    return best


@inlined
def scan_gini(
    groups: Groups,
    scan: Scan,
    node: NodeSummary,
    to_beat: float,
    stream: Ints,
    totals: ClassTotals,
    class_bits: int,
) -> Cut:
    """A group is one class at one value, so a step costs the same for any number of classes."""
    at = 0
    while totals.present[at] >= 0:
        totals.on_left[np.uint32(totals.present[at])] = 0
        at += 1
    left_weight = left_squares = left_times_node = 0.0
    class_mask, unsplit = (1 << class_bits) - 1, node.total / node.weight
    best = Cut(to_beat, -1, 0.0, 0)
    bound = (unsplit + to_beat) * ROUNDING_MARGIN
    for step in range(scan.n_scanned - scan.n_groups, scan.n_scanned - 1):
        group = np.uint64(step if step >= 0 else step + scan.n_groups)
        key = groups.keys[group]
        actual = np.uint32(key & class_mask)
        count, before, weight = groups.sums[group], totals.on_left[actual], totals.weights[actual]
        totals.on_left[actual] = before + count
        moved = count * weight
        left_weight += moved
        left_squares += moved * ((2 * before + count) * weight)
        left_times_node += moved * totals.in_node[actual]
        right_weight = node.weight - left_weight
        right_squares = node.total - 2 * left_times_node + left_squares
        numerator = left_squares * right_weight + right_squares * left_weight
        between_values = (groups.keys[group + np.uint64(1)] ^ key) > class_mask
        is_candidate = (numerator >= bound * left_weight * right_weight) & between_values
        if is_candidate & (step >= 0) & (right_weight > 0):
            score = numerator / (left_weight * right_weight) - unsplit
            best = _keep_better(best, score, step, left_weight, scan, stream)
            bound = (unsplit + best.score) * ROUNDING_MARGIN
    return best
