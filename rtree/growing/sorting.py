"""Sorting whole columns, which is most of the preparation for growing trees."""

import numpy as np

from rtree.arrays import Floats, Ints
from rtree.jit import kernel, subroutine

# From here up a radix sort takes a fraction of numpy's time; below, its tables cost too much.
FEWEST_FOR_RADIX = 4096
DIGIT_BITS = 11
N_DIGITS = 6
_DIGIT = np.uint64(2**DIGIT_BITS - 1)
_SIGN = np.uint64(2**63)


def argsort_rows(x: Floats) -> Ints:
    """Return the int64 order of each row of `x`, with NaN last and ties in any order."""
    n = x.shape[1]
    if n < FEWEST_FOR_RADIX:
        return x.argsort()
    orders = np.empty(x.shape, np.int64)
    keys, places = np.empty((2, n), np.uint64), np.empty((2, n), np.uint32)
    for values, order in zip(x, orders, strict=True):
        np.add(values, 0.0, out=keys[0].view(np.float64))  # The addition turns -0.0 into 0.0.
        counts = np.zeros((N_DIGITS, 2**DIGIT_BITS), np.uint32)
        order[:] = places[_radix_sort(keys, places, counts)]
    return orders


@kernel
def _radix_sort(keys: Ints, places: Ints, counts: Ints) -> int:
    """Sort the doubles whose bits are ``keys[0]``. Return the line of `places` with the order."""
    n, line = keys.shape[1], 0
    for i in range(n):
        bits = keys[0, i]
        key = bits ^ (np.uint64(np.int64(bits) >> 63) | _SIGN)  # now ordered as unsigned
        is_nan = bits & ~_SIGN > np.uint64(0x7FF << 52)
        keys[0, i], places[0, i] = ~np.uint64(0) if is_nan else key, i
    for i in range(n):
        for digit in range(N_DIGITS):
            counts[digit, keys[0, i] >> np.uint64(digit * DIGIT_BITS) & _DIGIT] += 1
    for digit in range(N_DIGITS):
        shift = np.uint64(digit * DIGIT_BITS)
        if counts[digit, keys[line, 0] >> shift & _DIGIT] < n:  # else all share this digit
            _deal(keys[line], places[line], shift, counts[digit], keys[1 - line], places[1 - line])
            line = 1 - line
    return line


@subroutine
def _deal(
    keys: Ints, places: Ints, shift: np.uint64, counts: Ints, new_keys: Ints, new_places: Ints
) -> None:
    before = 0
    for value in range(len(counts)):
        counts[value], before = before, before + counts[value]
    for i in range(len(keys)):
        key = keys[i]
        at = counts[key >> shift & _DIGIT]
        counts[key >> shift & _DIGIT] = at + 1
        new_keys[at], new_places[at] = key, places[i]
