"""A set of small whole numbers that is read back in order, at a cost that follows its size."""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from rtree.arrays import Ints
from rtree.jit import inlined, subroutine


class Bitmap(NamedTuple):
    words: Ints  # int64: a bit per number
    summary: Ints  # int64: a bit per word, so that empty stretches cost almost nothing

    @classmethod
    def of_size(cls, limit: int) -> "Bitmap":
        """Return an empty set with room for the numbers up to `limit`."""
        return cls(np.zeros((limit >> 6) + 1, np.int64), np.zeros((limit >> 12) + 1, np.int64))


@inlined
def mark(bitmap: Bitmap, number: int) -> None:
    bitmap.words[np.uint64(number >> 6)] |= 1 << (number & 63)
    bitmap.summary[np.uint64(number >> 12)] |= 1 << ((number >> 6) & 63)


@subroutine
def drain(bitmap: Bitmap, limit: int, out: Ints) -> int:
    """Move the numbers, none above `limit`, to `out` in ascending order. Return how many."""
    count = 0
    for block in range((limit >> 12) + 1):
        filled = bitmap.summary[block]
        bitmap.summary[block] = 0
        while filled:
            at = 64 * block + trailing_zeros(filled)
            filled &= filled - 1
            word = bitmap.words[np.uint64(at)]
            bitmap.words[np.uint64(at)] = 0
            while word:
                out[np.uint64(count)] = 64 * at + trailing_zeros(word)
                word &= word - 1
                count += 1
    return count
