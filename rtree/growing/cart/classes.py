"""Method class: a node predicts its cheapest class, and a split lowers Gini or information."""

from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints, Record
from rtree.base.jit import deferred, inlined, subroutine
from rtree.base.processor import log
from rtree.growing.cart.entries import key_of, row_of, tag_of, weight_of
from rtree.growing.cart.records import Scratch, SplitContext

# Rows of `Scratch.groups`. A search moves rows or levels out of REST into MOVED.
MOVED, REST = 0, 1
# Far more than the rounding in a score, as a share of the node's weight.
ROUNDING = 1e-9
ROWS_PER_STRIDE = 32


class Classes(NamedTuple):
    y: Ints
    weights: Floats  # empty if all are 1
    loss: Floats  # [actual, predicted]
    prior_per_weight: Floats  # a class's prior over its weight
    prior_scale: Floats  # its prior over its share of the weight
    split_scale: Floats  # the same with the losses folded in, as the split search uses it
    information: bool
    two_plain_classes: bool  # Gini on two classes, with every weight and scale exactly 1


@subroutine
def describe_class(
    method: Classes, scratch: Scratch, rows: Ints, node: Record, totals: Floats
) -> None:
    """The totals are the weight of each class, then that of all rows under the priors."""
    n_classes, costs = len(method.loss), scratch.groups[MOVED]
    for k in range(n_classes):
        totals[k] = costs[k] = 0.0
    weight = under_priors = 0.0
    for entry in rows:
        actual, w = method.y[row_of(entry)], weight_of(method.weights, entry)
        totals[actual] += w
        weight += w
        under_priors += w * method.prior_scale[actual]
    for k in range(n_classes):
        if totals[k] > 0:
            for predicted in range(n_classes):
                costs[predicted] += totals[k] * method.loss[k, predicted] * method.prior_scale[k]
    cheapest = 0
    for k in range(n_classes):
        if costs[k] < costs[cheapest]:
            cheapest = k
    node["value"], node["weight"], node["risk"] = cheapest, weight, costs[cheapest]
    totals[n_classes] = under_priors


@inlined
def impurity_term(share: float, information: bool) -> float:
    if information:
        # Running sums of fractional weights can leave an empty class just below 0.
        return 0.0 if share <= 0 else -share * log(share)
    return share * (1 - share)


@subroutine
def start_groups(method: Classes, scratch: Scratch, weight: float) -> tuple[int, float]:
    """Empty MOVED and list the classes in REST. Return their number and REST's impurity."""
    n_occurring, impurity = 0, 0.0
    for k in range(len(method.loss)):
        scratch.groups[MOVED, k] = 0.0
        if scratch.groups[REST, k] > 0:
            scratch.classes[n_occurring] = k
            n_occurring += 1
            share = method.split_scale[k] * scratch.groups[REST, k] / weight
            impurity += weight * impurity_term(share, method.information)
    return n_occurring, impurity


@subroutine
def score_groups(
    method: Classes, groups: Floats, classes: Ints, moved: float, rest: float
) -> tuple[float, bool]:
    """Return the impurity of the two groups, and whether MOVED has the lower mean class."""
    impurity = mean_moved = mean_rest = 0.0
    for k in classes:
        share_moved = method.split_scale[k] * groups[MOVED, k] / moved
        share_rest = method.split_scale[k] * groups[REST, k] / rest
        impurity += moved * impurity_term(share_moved, method.information)
        impurity += rest * impurity_term(share_rest, method.information)
        mean_moved += share_moved * k
        mean_rest += share_rest * k
    return impurity, mean_moved < mean_rest


@deferred
def cut_classes(
    method: Classes, scratch: Scratch, entries: Ints, totals: Floats, context: SplitContext
) -> tuple[float, int, bool]:
    if method.two_plain_classes:
        return _cut_two_plain_classes(entries, totals, context)
    groups, above = scratch.groups, 0.0
    totals_hold = len(method.weights) == 0 and len(entries) == context.n_rows
    for k in range(len(method.loss)):
        groups[REST, k] = totals[k] if totals_hold else 0.0
    for entry in entries:
        actual, w = method.y[row_of(entry)], weight_of(method.weights, entry)
        above += method.split_scale[actual] * w
        if not totals_hold:
            groups[REST, actual] += w
    n_occurring, unsplit = start_groups(method, scratch, above)
    classes, weight = scratch.classes[:n_occurring], above

    best, position, below_goes_left = unsplit, -1, False
    below = next_scored = 0.0
    for i in range(len(entries) - context.minbucket):
        entry = entries[i]
        actual, w = method.y[row_of(entry)], weight_of(method.weights, entry)
        below += method.split_scale[actual] * w
        above -= method.split_scale[actual] * w
        groups[MOVED, actual] += w
        groups[REST, actual] -= w
        if below >= next_scored and key_of(entry) != key_of(entries[i + 1]):
            if i + 1 < context.minbucket:
                continue
            score, goes_left = score_groups(method, groups, classes, below, above)
            if score < best:
                best, position, below_goes_left = score, i, goes_left
            # Per unit of weight moved, impurity falls by at most 2 for Gini, and by that times
            # 1 + log(weight × classes / moved) for information. Skip the cuts that cannot win.
            shortfall = score - min(best, unsplit - context.min_improve) - ROUNDING * weight
            if shortfall > 0:
                steepness = (
                    1 + log(1 + weight * n_occurring / shortfall) if method.information else 1
                )
                next_scored = below + shortfall / (2 * steepness)
    return unsplit - best, position, below_goes_left


@inlined
def _gini_term(count: float, size: float) -> float:
    share = count / size
    return size * (share * (1 - share))


@subroutine
def _cut_two_plain_classes(
    entries: Ints, totals: Floats, context: SplitContext
) -> tuple[float, int, bool]:
    """The commonest case has its own search, which counts one class and is three times as fast."""
    n = len(entries)
    n_second = int(totals[1]) if n == context.n_rows else _count_tags(entries)
    best = unsplit = _gini_term(n - n_second, n) + _gini_term(n_second, n)
    position, below_goes_left = -1, False

    # On paper a cut gains 2 × excess² / (below × above × n), which needs no division to test.
    bound = (context.min_improve - ROUNDING * n) * n / 2
    second_below, stop = 0, n - context.minbucket
    for first in range(0, stop, ROWS_PER_STRIDE):
        last = min(first + ROWS_PER_STRIDE, stop)
        # Each row moves the excess by less than n, so most strides cannot reach the bound.
        reach = float(abs(second_below * n - n_second * first) + ROWS_PER_STRIDE * n)
        if reach * reach < bound * min(first * (n - first), last * (n - last)):
            second_below += _count_tags(entries[first:last])
            continue
        for i in range(first, last):
            second_below += tag_of(entries[np.uint64(i)])
            below, above = i + 1, n - 1 - i
            excess = float(second_below * n - n_second * below)
            if excess * excess < bound * (below * above):
                continue
            if below >= context.minbucket and key_of(entries[i]) != key_of(entries[i + 1]):
                second_above = n_second - second_below
                score = _gini_term(below - second_below, below)
                score += _gini_term(above - second_above, above)
                score += _gini_term(second_below, below)
                score += _gini_term(second_above, above)
                if score < best:
                    best, position, below_goes_left = score, i, excess < 0
                    bound = max(bound, (unsplit - best - ROUNDING * n) * n / 2)
    return unsplit - best, position, below_goes_left


@inlined
def _count_tags(entries: Ints) -> int:
    count = 0
    for i in range(len(entries)):
        count += tag_of(entries[i])
    return count


@inlined
def class_error(method: Classes, row: int, value: float) -> float:
    return method.prior_scale[method.y[row]] * method.loss[method.y[row], int(value)]
