"""Singleton's quicksort (CACM Algorithm 347, 1969) with Peto's moving pivot (1970).

R parity: the sort is not stable. Its order of equal keys sets the order of sums, their last bit
decides ties between splits, and ties spend draws. Any other sort departs from R within a few trees.
"""

from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.base.jit import inlined, subroutine

_SHORTEST_PARTITIONED = 12


class Sorter(NamedTuple):
    """Fill `keys`, call `quicksort`, and read the keys' former positions in `order`."""

    keys: Floats
    order: Ints  # uint32
    stops: Ints  # int32 [upward scan and downward scan, stop]
    waiting: Ints  # int64 [depth, first and last]

    @classmethod
    def of_size(cls, size: int) -> "Sorter":
        stops = np.empty((2, size + 1), np.int32)
        return cls(np.empty(size), np.empty(size, np.uint32), stops, np.empty((64, 2), np.int64))


@subroutine
def quicksort(sorter: Sorter, size: int) -> None:
    """Sort the first `size` keys."""
    keys, order, waiting = sorter.keys, sorter.order, sorter.waiting
    for i in range(size):
        order[i] = i
    pivot_in_128ths = 48
    waiting[0, 0], waiting[0, 1] = 0, size - 1
    depth = 1
    while depth > 0:
        depth -= 1
        first, last = waiting[depth, 0], waiting[depth, 1]
        while last - first + 1 >= _SHORTEST_PARTITIONED or (first == 0 and last > 0):
            if last - first + 1 < _SHORTEST_PARTITIONED or last - first + 1 == size:
                pivot_in_128ths += 5 if pivot_in_128ths < 76 else -28
            pivot = first + (((last - first) * pivot_in_128ths) >> 7)
            left_last, right_first = _partition(sorter, first, pivot, last)
            if left_last - first <= last - right_first:
                waiting[depth, 0], waiting[depth, 1] = right_first, last
                last = left_last
            else:
                waiting[depth, 0], waiting[depth, 1] = first, left_last
                first = right_first
            depth += 1
        _sort_by_insertion(keys, order, first, last)


@inlined
def _partition(sorter: Sorter, first: int, pivot: int, last: int) -> tuple[int, int]:
    """Hoare's partition. Return where the left part ends and the right part begins.

    All the places where either scan could stop are listed first, without branching on the keys.
    """
    keys = sorter.keys
    order = sorter.order
    ups = sorter.stops[0]
    downs = sorter.stops[1]
    for step in range(3):
        lower, upper = (pivot, last) if step == 1 else (first, pivot)
        if keys[np.uint64(lower)] > keys[np.uint64(upper)]:
            _exchange(keys, order, np.uint64(lower), np.uint64(upper))
    value = keys[np.uint64(pivot)]
    n_ups = n_downs = 0
    for step in range(1, last - first + 1):
        ups[np.uint64(n_ups)], downs[np.uint64(n_downs)] = first + step, last - step
        n_ups += keys[np.uint64(first + step)] >= value
        n_downs += keys[np.uint64(last - step)] <= value
    up, down, done = first, last, 0
    while ups[np.uint64(done)] <= downs[np.uint64(done)]:
        up, down = ups[np.uint64(done)], downs[np.uint64(done)]
        _exchange(keys, order, np.uint64(up), np.uint64(down))
        done += 1
    # Each scan ends at its next listed stop, or sooner at the key that the last exchange moved.
    if up == down:
        up, down = up - 1, down + 1
    return max(downs[done], up), min(ups[done], down)


@inlined
def _exchange(keys: Floats, order: Ints, one: np.uint64, other: np.uint64) -> None:
    keys[one], keys[other] = keys[other], keys[one]
    order[one], order[other] = order[other], order[one]


@inlined
def _sort_by_insertion(keys: Floats, order: Ints, first: int, last: int) -> None:
    for new in range(first + 1, last + 1):
        key, item, at = keys[np.uint64(new)], order[np.uint64(new)], new
        while at > first and keys[np.uint64(at - 1)] > key:
            keys[np.uint64(at)] = keys[np.uint64(at - 1)]
            order[np.uint64(at)] = order[np.uint64(at - 1)]
            at -= 1
        keys[np.uint64(at)], order[np.uint64(at)] = key, item
