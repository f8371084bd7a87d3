"""The order in which rpart leaves rows of equal value.

R parity: sums run in this order, and their rounding decides between splits that tie on paper. With
a stable sort about one weighted fit in ten grows a different tree.
"""

import numpy as np

from rtree.base.arrays import Ints
from rtree.base.jit import subroutine
from rtree.growing.cart.entries import copy_entries, key_of, row_of

LONGEST_STABLE_BLOCK = 11
# The shorter block is always taken first, so fewer than 32 wait, with two bounds each.
STACK_SIZE = 64
# A quicksort is quadratic on some patterns. Past this many row visits, ties stay as they are.
FREE_VISITS = 1 << 27
VISITS_PER_ROW = 100


@subroutine
def order_ties(ascending: Ints, entries: Ints, positions: Ints, stack: Ints) -> None:
    """Fill `entries` with `ascending`, its ties falling as in a median-of-three quicksort."""
    n = len(entries)
    for entry in ascending:
        entries[row_of(entry)] = entry
    visits_left = FREE_VISITS + VISITS_PER_ROW * n
    stack[0], stack[1], top = 0, n, 2
    while top > 0:
        top -= 2
        start, stop = stack[top], stack[top + 1]
        # A block's first and last keys may tie with rows outside it.
        before, after = max(start - 1, 0), min(stop, n - 1)
        has_ties = key_of(ascending[after]) - key_of(ascending[before]) < after - before
        if stop - start <= LONGEST_STABLE_BLOCK:
            _insertion_sort(entries[start:stop])
        elif not has_ties:
            copy_entries(ascending[start:stop], entries[start:stop])
        elif visits_left < 0:
            copy_entries(ascending, entries)
            return
        else:
            visits_left -= stop - start
            low_stop, high_start = _divide(entries[start:stop], positions)
            low_is_longer = low_stop > stop - start - high_start
            low, high = (top, top + 2) if low_is_longer else (top + 2, top)
            stack[low], stack[low + 1] = start, start + low_stop
            stack[high], stack[high + 1] = start + high_start, stop
            top += 4


@subroutine
def _insertion_sort(block: Ints) -> None:
    for i in range(1, len(block)):
        entry, at = block[i], i
        while at > 0 and key_of(block[at - 1]) > key_of(entry):
            block[at] = block[at - 1]
            at -= 1
        block[at] = entry


@subroutine
def _divide(block: Ints, positions: Ints) -> tuple[int, int]:
    """Swap rows around a pivot. Return where the low block stops and the high block starts."""
    n = len(block)
    first = key_of(block[0])
    middle = key_of(block[(n - 1) // 2])
    last = key_of(block[n - 1])
    pivot = max(min(first, middle), min(max(first, middle), last))

    # Listing the positions first finds the pairs of Hoare's two scans without their branches.
    not_below, not_above = positions[0], positions[1]
    n_not_below = n_not_above = 0
    for i in range(n):
        not_below[np.uint64(n_not_below)] = not_above[np.uint64(n_not_above)] = i
        n_not_below += key_of(block[i]) >= pivot
        n_not_above += key_of(block[i]) <= pivot
    for k in range(min(n_not_below, n_not_above)):
        left, right = not_below[k], not_above[np.uint64(n_not_above - 1 - k)]
        if left >= right:
            break
        high, low = block[left], block[right]
        both_equal_pivot = key_of(high) == key_of(low)
        block[left] = high if both_equal_pivot else low
        block[right] = low if both_equal_pivot else high

    low_stop, high_start = n_not_above, n - n_not_below
    while low_stop > 0 and key_of(block[low_stop - 1]) >= pivot:
        low_stop -= 1
    while high_start < n and key_of(block[high_start]) <= pivot:
        high_start += 1
    return low_stop, high_start
