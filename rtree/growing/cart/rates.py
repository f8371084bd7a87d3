"""Methods poisson and exp: a node predicts a rate of events, and a split lowers the deviance."""

import math
from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints, Record
from rtree.base.jit import deferred, inlined, kernel, subroutine
from rtree.base.processor import log
from rtree.growing.cart.entries import key_of, row_of, weight_of
from rtree.growing.cart.levels import clear_levels, list_present, send_prefix, sort_levels
from rtree.growing.cart.records import NO_NODE, Scratch, SplitContext

# Far more than the rounding in a score, as a share of its terms.
ROUNDING = 1e-9


class Rates(NamedTuple):
    y: Floats  # [row, (time, events)]
    weights: Floats  # empty if all are 1
    prior_events: float  # added to each node at the root's rate, to shrink its rate towards that
    root_scale: bool  # cross-validate on the square roots of the counts, not by deviance


@subroutine
def _events_and_time(method: Rates, entries: Ints) -> tuple[float, float]:
    events = time = 0.0
    for entry in entries:
        w = weight_of(method.weights, entry)
        time += method.y[row_of(entry), 0] * w
        events += method.y[row_of(entry), 1] * w
    return events, time


@subroutine
def describe_rate(
    method: Rates, scratch: Scratch, rows: Ints, node: Record, totals: Floats
) -> None:
    """The one total is the weighted number of events."""
    events, time = _events_and_time(method, rows)
    prior_time = scratch.groups[0]  # set at the root, and kept for the nodes below it
    if node["parent"] == NO_NODE:
        prior_time[0] = method.prior_events / (events / time) if method.prior_events > 0 else 0.0
    rate = (events + method.prior_events) / (time + prior_time[0])
    weight = log_ratio = 0.0
    for entry in rows:
        w = weight_of(method.weights, entry)
        expected = rate * method.y[row_of(entry), 0]
        observed = method.y[row_of(entry), 1]
        weight += w
        log_ratio -= (expected - observed) * w
        if observed > 0 and w > 0:
            log_ratio += observed * log(expected / observed) * w
    node["value"], node["weight"], node["risk"] = rate, weight, -2 * log_ratio
    totals[0] = events


@subroutine
def _log_likelihood(events: float, time: float) -> float:
    rate = events / time
    return events * log(rate) if rate > 0 else 0.0


@subroutine
def cut_rates(
    method: Rates, scratch: Scratch, entries: Ints, totals: Floats, context: SplitContext
) -> tuple[float, int, bool]:
    events_above, time_above = _events_and_time(method, entries)
    position, below_goes_left = -1, False
    if events_above == 0:
        return 0.0, position, below_goes_left
    rate = events_above / time_above
    best = unsplit = _log_likelihood(events_above, time_above)
    slack = ROUNDING * (abs(unsplit) + events_above)
    bound = context.min_improve / 2 - slack
    events_below = time_below = 0.0
    for i in range(len(entries) - context.minbucket):
        entry = entries[i]
        w = weight_of(method.weights, entry)
        time, events = method.y[row_of(entry), 0] * w, method.y[row_of(entry), 1] * w
        events_below += events
        events_above -= events
        time_below += time
        time_above -= time

        # A group with d events where e were expected gains at most (d − e)² / (e + min(d, e)),
        # which spares most candidates their logarithms.
        expected_below, expected_above = rate * time_below, rate * time_above
        below = expected_below + min(events_below, expected_below)
        above = expected_above + min(events_above, expected_above)
        excess = events_below - expected_below
        if excess * excess * (below + above) < bound * below * above:
            continue
        if i + 1 >= context.minbucket and key_of(entry) != key_of(entries[i + 1]):
            score = _log_likelihood(events_below, time_below)
            score += _log_likelihood(events_above, time_above)
            if score > best:
                best, position = score, i
                below_goes_left = events_below / time_below < events_above / time_above
                bound = max(bound, best - unsplit - slack)
    return 2 * (best - unsplit), position, below_goes_left


@deferred
def group_rates(
    method: Rates, scratch: Scratch, entries: Ints, sides: Ints, context: SplitContext
) -> float:
    events_rest, time_rest = _events_and_time(method, entries)
    if events_rest == 0:
        return 0.0
    times = scratch.sums[:, 0]
    events = scratch.sums[:, 1]
    counts = scratch.counts[0]
    clear_levels(scratch, len(sides), 2)
    for entry in entries:
        level, w = key_of(entry), weight_of(method.weights, entry)
        times[level] += method.y[row_of(entry), 0] * w
        events[level] += method.y[row_of(entry), 1] * w
        counts[level] += 1
    levels = scratch.present[: list_present(scratch, sides)]
    for level in levels:
        scratch.keys[level] = -(events[level] / times[level])
    sort_levels(levels, scratch.keys)

    best = unsplit = _log_likelihood(events_rest, time_rest)
    events_moved = time_moved = 0.0
    n_moved, n_first, first_go_left = 0, 0, False
    for i in range(len(levels)):
        n_moved += counts[levels[i]]
        events_moved += events[levels[i]]
        events_rest -= events[levels[i]]
        time_moved += times[levels[i]]
        time_rest -= times[levels[i]]
        if min(n_moved, len(entries) - n_moved) >= context.minbucket:
            score = _log_likelihood(events_moved, time_moved)
            score += _log_likelihood(events_rest, time_rest)
            if score > best:
                best, n_first = score, i + 1
                first_go_left = events_moved / time_moved < events_rest / time_rest
    send_prefix(levels, n_first, first_go_left, sides)
    return 2 * (best - unsplit)


@inlined
def count_error(method: Rates, row: int, value: float) -> float:
    expected, observed = value * method.y[row, 0], method.y[row, 1]
    if method.root_scale:
        difference = math.sqrt(observed) - math.sqrt(expected)
        return difference * difference
    log_ratio = observed - expected
    if observed > 0:
        log_ratio += observed * log(expected / observed)
    return -2 * log_ratio


def scaled_by_offset(time: Floats, offset: Floats) -> Floats:
    """R parity: uses the C library's exp, from which numpy's differs in the last bit."""
    scaled = np.array(offset, np.float64)
    _exponentiate(scaled)
    return time * scaled


@kernel
def _exponentiate(values: Floats) -> None:
    for i in range(len(values)):
        values[i] = math.exp(values[i])
