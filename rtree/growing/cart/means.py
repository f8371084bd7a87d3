"""Method anova: a node predicts its mean, and a split lowers the sum of squares."""

import math
from typing import NamedTuple

from rtree.base.arrays import Floats, Ints, Record
from rtree.base.jit import deferred, inlined, subroutine
from rtree.growing.cart.entries import key_of, row_of, weight_of
from rtree.growing.cart.levels import clear_levels, list_present, send_prefix, sort_levels
from rtree.growing.cart.records import Scratch, SplitContext

# Covers the rounding of the quick test that spares most candidates their two divisions.
NEARLY_ONE = 1 - 1e-12
ROWS_PER_STRIDE = 8


class Means(NamedTuple):
    y: Floats
    weights: Floats  # empty if all are 1


@subroutine
def _mean_and_weight(method: Means, entries: Ints) -> tuple[float, float]:
    total = weight = 0.0
    for entry in entries:
        w = weight_of(method.weights, entry)
        total += method.y[row_of(entry)] * w
        weight += w
    return total / weight, weight


@subroutine
def describe_mean(
    method: Means, scratch: Scratch, rows: Ints, node: Record, totals: Floats
) -> None:
    mean, weight = _mean_and_weight(method, rows)
    risk = 0.0
    for entry in rows:
        residual = method.y[row_of(entry)] - mean
        risk += residual * residual * weight_of(method.weights, entry)
    node["value"], node["weight"], node["risk"] = mean, weight, risk


@inlined
def _has_bounds(method: Means, entries: Ints, context: SplitContext) -> bool:
    """Say whether a quick bound can be tried. It rules out most variables before the exact scan."""
    return context.min_improve > 0 and len(method.weights) == 0 and len(entries) == context.n_rows


@inlined
def _rounding(context: SplitContext) -> float:
    """Return the most by which the order of the rows can move a sum of residuals."""
    n = float(context.n_rows)
    return 2.0**-50 * n * n * (abs(context.value) + math.sqrt(context.risk / n))


@subroutine
def _any_cut_may_improve(method: Means, entries: Ints, context: SplitContext) -> bool:
    """Bound the gain over each stride of rows, from the largest running sum of residuals in it.

    Each stride is summed by itself, so the processor can work on several at once.
    """
    n, first = len(entries), max(context.minbucket - 1, 0)
    bound = context.min_improve * context.risk * NEARLY_ONE / n
    rounding = _rounding(context)
    excess, stop = 0.0, n - context.minbucket
    for i in range(first):
        excess += method.y[row_of(entries[i])] - context.value
    while first < stop:
        last, own, reach = min(first + ROWS_PER_STRIDE, stop), 0.0, 0.0
        for entry in entries[first:last]:
            own += method.y[row_of(entry)] - context.value
            distance = abs(excess + own)
            reach = distance if distance > reach else reach
        reach += rounding
        if not reach * reach < bound * min((first + 1) * (n - first - 1), last * (n - last)):
            return True
        excess, first = excess + own, last
    return False


@subroutine
def _any_grouping_may_improve(
    method: Means, by_level: Ints, entries: Ints, context: SplitContext
) -> bool:
    """Bound the gain by that of a child for each level, which no division in two can beat.

    A level's count and its residuals, in fixed point, share an integer: one quick addition a row.
    """
    unit = math.sqrt(context.risk * len(entries)) * 2.0**-30
    if not 0 < unit < math.inf:
        return True
    per_unit, gain = 1 / unit, 0.0
    for level in range(len(by_level)):
        by_level[level] = 0
    for entry in entries:
        coded = int((method.y[row_of(entry)] - context.value) * per_unit)
        by_level[key_of(entry)] += (coded << 32) + 1
    rounding = _rounding(context)
    for packed in by_level:
        count = packed & 0xFFFFFFFF
        excess = (abs(packed >> 32) + count) * unit + rounding
        gain += excess * excess / max(count, 1)
    return not gain < context.min_improve * context.risk * NEARLY_ONE


@subroutine
def cut_means(
    method: Means, scratch: Scratch, entries: Ints, totals: Floats, context: SplitContext
) -> tuple[float, int, bool]:
    if _has_bounds(method, entries, context) and not _any_cut_may_improve(method, entries, context):
        return 0.0, -1, False
    mean, above = _mean_and_weight(method, entries)
    below = excess = best = 0.0
    bound = context.min_improve * context.risk * NEARLY_ONE
    position, below_goes_left = -1, False
    for i in range(len(entries) - context.minbucket):
        entry = entries[i]
        w = weight_of(method.weights, entry)
        excess += (method.y[row_of(entry)] - mean) * w
        below += w
        above -= w
        square = excess * excess
        if square * (below + above) < bound * below * above:
            continue
        if i + 1 >= context.minbucket and key_of(entry) != key_of(entries[i + 1]):
            score = square / below + square / above
            if score > best:
                best, position, below_goes_left = score, i, excess < 0
                bound = max(bound, best * NEARLY_ONE)
    return best / context.risk, position, below_goes_left


@deferred
def group_means(
    method: Means, scratch: Scratch, entries: Ints, sides: Ints, context: SplitContext
) -> float:
    if _has_bounds(method, entries, context) and not _any_grouping_may_improve(
        method, scratch.counts[0, : len(sides)], entries, context
    ):
        return 0.0
    mean, rest = _mean_and_weight(method, entries)
    excesses = scratch.sums[:, 0]
    weights = scratch.sums[:, 1]
    counts = scratch.counts[0]
    clear_levels(scratch, len(sides), 2)
    for entry in entries:
        level, w = key_of(entry), weight_of(method.weights, entry)
        excesses[level] += (method.y[row_of(entry)] - mean) * w
        weights[level] += w
        counts[level] += 1
    return divide_means(scratch, sides, rest, len(entries), context.minbucket) / context.risk


@subroutine
def divide_means(scratch: Scratch, sides: Ints, rest: float, n_rows: int, minbucket: int) -> float:
    """Search the levels' totals, which are in `scratch`, and return the risk that is saved."""
    excesses = scratch.sums[:, 0]
    weights = scratch.sums[:, 1]
    counts = scratch.counts[0]
    levels = scratch.present[: list_present(scratch, sides)]
    for level in levels:
        scratch.keys[level] = excesses[level] / weights[level]
    sort_levels(levels, scratch.keys)

    moved = excess = best = 0.0
    n_moved, n_first, first_go_left = 0, 0, False
    for i in range(len(levels)):
        n_moved += counts[levels[i]]
        excess += excesses[levels[i]]
        moved += weights[levels[i]]
        rest -= weights[levels[i]]
        if min(n_moved, n_rows - n_moved) >= minbucket:
            score = excess * excess / moved + excess * excess / rest
            if score > best:
                best, n_first, first_go_left = score, i + 1, excess < 0
    send_prefix(levels, n_first, first_go_left, sides)
    return best


@inlined
def squared_error(method: Means, row: int, value: float) -> float:
    return (method.y[row] - value) * (method.y[row] - value)
