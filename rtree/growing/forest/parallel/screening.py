"""Set aside most of a large two-class node before ordering its rows. The split found is the same.

Rows are counted into coarse bins. The score is convex in the two counts on the left, so no cut
inside a bin beats the corners of the box that the bin spans. A bin whose corners cannot reach the
best score known is replaced by one item that carries its counts.
"""

from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Ints
from rtree.base.jit import inlined, subroutine
from rtree.growing.forest.parallel.criteria import ROUNDING_MARGIN, NodeSummary, imbalance

FEWEST_ROWS_TO_SCREEN = 96
ROWS_PER_BIN = 8
MOST_BINS = 512


class Screen(NamedTuple):
    bins: Ints  # int64, packed like the amounts
    is_open: Ints  # uint8 by bin: whether the best cut may lie in or beside it
    keys: Ints  # what is left of the node's keys and amounts
    amounts: Ints


def make_screen(room: int) -> Screen:
    bins, is_open = np.empty(MOST_BINS, np.int64), np.empty(MOST_BINS, np.uint8)
    return Screen(bins, is_open, np.empty(room, np.uint32), np.empty(room, np.int64))


@subroutine
def screen_rows(
    keys: Ints,
    amounts: Ints,
    n_rows: int,
    n_keys: int,
    node: NodeSummary,
    to_beat: float,
    out: Screen,
) -> int:
    """Fill `out.keys` and `out.amounts`, and return their length: 0 if no cut can do."""
    shift = 0
    while n_keys >> shift >= min(n_rows // ROWS_PER_BIN, MOST_BINS):
        shift += 1
    bins = out.bins[: (n_keys >> shift) + 1]
    for at in range(len(bins)):
        bins[at] = 0
    for i in range(n_rows):
        bins[keys[i] >> shift] += amounts[i]

    bound, left = max(to_beat, 0.0), 0
    for at in range(len(bins)):
        left += bins[at]
        squared, balance = imbalance(left, node)
        if squared > bound * balance:
            bound = squared / balance
    bound *= ROUNDING_MARGIN

    left = n_open = n_kept = closed = 0
    for at in range(len(bins)):
        seconds = (bins[at] >> 32) * (2**32 + 1)
        is_open = _reaches(left + seconds, node, bound) | _reaches(left + bins[at], node, bound)
        is_open |= _reaches(left + bins[at] - seconds, node, bound) | _reaches(left, node, bound)
        is_open &= bins[at] != 0
        left += bins[at]
        out.is_open[at] = is_open
        if is_open:
            closed = 0
        elif bins[at] != 0:
            # A run of closed bins becomes one item, keyed by the start of its last.
            n_kept += closed == 0
            closed += bins[at]
            out.keys[np.uint64(n_kept - 1)] = at << shift
            out.amounts[np.uint64(n_kept - 1)] = closed
        n_open += is_open
    if n_open == 0:
        return 0
    for i in range(n_rows):
        out.keys[np.uint64(n_kept)], out.amounts[np.uint64(n_kept)] = keys[i], amounts[i]
        n_kept += out.is_open[keys[i] >> shift] != 0
    return n_kept


@inlined
def _reaches(left: int, node: NodeSummary, bound: float) -> bool:
    squared, balance = imbalance(left, node)
    return (squared >= bound * balance) & (balance > 0)
