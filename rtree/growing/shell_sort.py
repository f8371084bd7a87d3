"""Shell's sort, with which kernels order a factor's levels.

It is not stable: the gaps decide the order of equal keys, and so which of two tied splits a grower
finds. A grower therefore keeps to its own gaps.
"""

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.base.jit import inlined, subroutine


@subroutine
def sort_by_knuth_gaps(order: Ints, keys: Floats, limit: int) -> None:
    """Sort `order` by ``keys[order]``, from the first of the gaps 1, 4, 13, ... above `limit`."""
    gap = 1
    while gap <= limit:
        gap = 3 * gap + 1
    while gap > 0:
        _insertion_pass(order, keys, gap)
        gap //= 3


@subroutine
def sort_by_gonnet_gaps(order: Ints, keys: Floats) -> None:
    """Sort `order` by ``keys[order]``, with each gap 5/11 of the last."""
    gap = len(order)
    while gap > 1:
        gap = max(gap * 5 // 11, 1)
        _insertion_pass(order, keys, gap)


@inlined
def _insertion_pass(order: Ints, keys: Floats, gap: int) -> None:
    for first_free in range(gap, len(order)):
        at, moving = first_free, order[np.uint64(first_free)]
        key = keys[np.uint64(moving)]
        while at >= gap and keys[np.uint64(order[np.uint64(at - gap)])] > key:
            order[np.uint64(at)] = order[np.uint64(at - gap)]
            at -= gap
        order[np.uint64(at)] = moving
