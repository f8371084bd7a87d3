"""A set of small whole numbers that is read back in order, at a cost that follows its size."""

from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Ints
from rtree.base.jit import inlined, subroutine
from rtree.base.processor import trailing_zeros


class Bitmap(NamedTuple):
    words: Ints  # int64: a bit per number
    summary: Ints  # int64: a bit per word, so that empty stretches cost almost nothing

    @classmethod
    def of_size(cls, limit: int) -> "Bitmap":
        """Return an empty set with room for the numbers up to `limit`."""
        return cls(np.zeros((limit >> 6) + 1, np.int64), np.zeros((limit >> 12) + 1, np.int64))


@inlined
def mark(bitmap: Bitmap, number: np.uint32) -> None:
    word, bit = np.int64(number) >> 6, np.int64(number) & 63
    bitmap.words[word] |= 1 << bit
    bitmap.summary[word >> 6] |= 1 << (word & 63)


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
