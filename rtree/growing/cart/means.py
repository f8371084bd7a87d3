"""Method anova: a node predicts its mean, and a split lowers the sum of squares."""

from typing import NamedTuple

from rtree.base.arrays import Floats, Ints, Record
from rtree.base.jit import deferred, inlined, subroutine
from rtree.growing.cart.entries import key_of, row_of, weight_of
from rtree.growing.cart.levels import clear_levels, list_present, send_prefix, sort_levels
from rtree.growing.cart.records import Scratch, SplitContext

# Covers the rounding of the quick test that spares most candidates their two divisions.
NEARLY_ONE = 1 - 1e-12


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


@subroutine
def cut_means(
    method: Means, scratch: Scratch, entries: Ints, totals: Floats, context: SplitContext
) -> tuple[float, int, bool]:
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
    mean, rest = _mean_and_weight(method, entries)
    excesses, weights, counts = scratch.sums[:, 0], scratch.sums[:, 1], scratch.counts[0]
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
    excesses, weights, counts = scratch.sums[:, 0], scratch.sums[:, 1], scratch.counts[0]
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
