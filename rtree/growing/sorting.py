"""Sorting whole columns, which is most of the preparation for growing trees.

A radix sort orders the rows by the leading bits of their values, which share one word with the
row's number. The few rows that those bits leave tied are then sorted among themselves.
"""

from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.base.jit import inlined, kernel, subroutine

N_DIGITS = 3
MOST_DIGIT_BITS = 11
ROW_BITS = 31
ROW_MASK = 2**ROW_BITS - 1
LONGEST_INSERTION = 24
_SIGN = np.uint64(2**63)
_INFINITY = np.uint64(0x7FF << 52)


class SortScratch(NamedTuple):
    keys: Ints  # uint64 by row, in the order of the values
    spare: Ints
    counts: Ints  # [digit, its value]
    waiting: Ints  # [span, start and stop]: the spans that are still tied

    @classmethod
    def of_size(cls, n: int) -> "SortScratch":
        return cls(
            np.empty(n, np.uint64),
            np.empty(n, np.int64),
            np.empty((N_DIGITS, 2**MOST_DIGIT_BITS), np.uint32),
            np.empty((n // LONGEST_INSERTION + 1, 2), np.int64),
        )


def argsort_rows(x: Floats) -> Ints:
    """Return the int64 order of each row of `x`, with NaN last and ties in data order."""
    orders = np.empty(x.shape, np.int64)
    scratch = SortScratch.of_size(x.shape[1])
    argsort_into(np.require(x, np.float64, ["C", "W"]).view(np.uint64), scratch, orders)
    return orders


@kernel
def argsort_into(bits: Ints, scratch: SortScratch, orders: Ints) -> None:
    """`argsort_rows` for other kernels, of doubles that are viewed as uint64."""
    for variable in range(len(bits)):
        order = orders[variable]
        for row in range(len(order)):
            scratch.keys[row], order[row] = _key(bits[variable, row]), row
        n_waiting = _sort_or_defer(order, 0, len(order), scratch, 0)
        while n_waiting > 0:
            n_waiting -= 1
            start, stop = scratch.waiting[n_waiting, 0], scratch.waiting[n_waiting, 1]
            is_sorted = _sort_by_leading_bits(order[start:stop], scratch)
            tied_from = start
            for at in range(start, stop):
                word = order[at]
                order[at] = word & ROW_MASK
                if not is_sorted and (at + 1 == stop or (order[at + 1] ^ word) >> ROW_BITS != 0):
                    n_waiting = _sort_or_defer(order, tied_from, at + 1, scratch, n_waiting)
                    tied_from = at + 1


@inlined
def _key(bits: np.uint64) -> np.uint64:
    """Recode a double so that it compares as an unsigned integer. The two zeros are equal."""
    size = bits & ~_SIGN
    if size > _INFINITY:
        return ~np.uint64(0)
    return _SIGN - size if bits >= _SIGN else _SIGN + size


@inlined
def _sort_or_defer(order: Ints, start: int, stop: int, scratch: SortScratch, n_waiting: int) -> int:
    """Sort a short span, or leave a long one waiting. Return how many wait."""
    if stop - start > LONGEST_INSERTION:
        scratch.waiting[n_waiting, 0], scratch.waiting[n_waiting, 1] = start, stop
        return n_waiting + 1
    for i in range(start + 1, stop):
        row, at = order[i], i
        while at > start and scratch.keys[order[at - 1]] > scratch.keys[row]:
            order[at] = order[at - 1]
            at -= 1
        order[at] = row
    return n_waiting


@subroutine
def _sort_by_leading_bits(words: Ints, scratch: SortScratch) -> bool:
    """Put the bits in which the rows' keys begin to differ above the rows, and sort by those.

    Say whether they were all the bits that differ.
    """
    keys, counts, n = scratch.keys, scratch.counts, len(words)
    lowest, highest = ~np.uint64(0), np.uint64(0)
    for i in range(n):
        key = keys[np.uint64(words[i])]
        lowest, highest = min(lowest, key), max(highest, key)
    width = 1
    while width < MOST_DIGIT_BITS and 2 << width < n:
        width += 1
    dropped = lost = np.uint64(0)
    while (highest - lowest) >> dropped >> np.uint64(N_DIGITS * width) != 0:
        dropped += np.uint64(1)

    for digit in range(N_DIGITS):
        for value in range(1 << width):
            counts[digit, value] = 0
    spare = scratch.spare[:n]
    for i in range(n):
        distance = keys[np.uint64(words[i])] - lowest
        lost |= distance ^ (distance >> dropped << dropped)
        spare[i] = np.int64(distance >> dropped) << ROW_BITS | words[i]
        for digit in range(N_DIGITS):
            counts[digit, _digit(spare[i], digit, width)] += 1
    source, target = spare, words  # an odd number of passes ends in `words`
    for digit in range(N_DIGITS):
        _distribute(source, digit, width, counts[digit], target)
        source, target = target, source
    return bool(lost == 0)


@inlined
def _digit(word: int, digit: int, width: int) -> np.uint64:
    return np.uint64(word >> (ROW_BITS + digit * width) & ((1 << width) - 1))


@inlined
def _distribute(words: Ints, digit: int, width: int, counts: Ints, target: Ints) -> None:
    before = 0
    for value in range(1 << width):
        counts[value], before = before, before + counts[value]
    for word in words:
        own = _digit(word, digit, width)
        at = counts[own]
        counts[own], target[at] = at + 1, word
