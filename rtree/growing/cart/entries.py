"""An entry is a row with its key on one predictor, packed into an int64.

The key is the rank of a number or the code of a level. Scans thus find ties, levels and missing
values in the list that they are walking, without a look at the data. While a tree of two plain
classes grows, one more bit, the tag, holds the row's class.
"""

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.base.jit import inlined, subroutine
from rtree.base.processor import prefetch
from rtree.growing.cuts import strict_cut_between

KEY_SHIFT = 32
TAG_SHIFT = 31
ROW_BITS = (1 << TAG_SHIFT) - 1
MISSING_KEY = (1 << 31) - 1
ENTRIES_PER_LINE, ENTRIES_PREFETCHED = 8, 128


@inlined
def row_of(entry: int) -> int:
    return entry & ROW_BITS


@inlined
def key_of(entry: int) -> int:
    # The mask shows the compiler that it is not negative.
    return (entry >> KEY_SHIFT) & MISSING_KEY


@inlined
def tag_of(entry: int) -> int:
    return (entry >> TAG_SHIFT) & 1


@inlined
def weight_of(weights: Floats, entry: int) -> float:
    """Return a row's weight. An unweighted fit has an empty array, which saves a memory read."""
    return weights[row_of(entry)] if len(weights) > 0 else 1.0


@inlined
def prefetch_order(orders: Ints, variable: int, start: int, stop: int) -> None:
    """Ask for a node's entries of a variable. Short lists end before the processor would."""
    if variable < len(orders):
        order = orders[variable]
        for at in range(start, min(stop, start + ENTRIES_PREFETCHED), ENTRIES_PER_LINE):
            prefetch(order, at)
        prefetch(order, stop - 1)


@subroutine
def count_present(entries: Ints) -> int:
    """Return how many entries come before the missing ones, which are always last."""
    count = len(entries)
    while count > 0 and key_of(entries[count - 1]) == MISSING_KEY:
        count -= 1
    return count


@subroutine
def copy_entries(source: Ints, target: Ints) -> None:
    for i in range(len(source)):
        target[i] = source[i]


@subroutine
def move_to_front(entries: Ints, sides: Ints, side: int, spare: Ints) -> int:
    """Put the rows of one side first, keeping the order within both parts. Return their number."""
    n_front = 0
    for i in range(len(entries)):
        n_front += sides[_write_to_both(entries, i, n_front, spare)] == side
    copy_entries(spare[: len(entries) - n_front], entries[n_front:])
    return n_front


@subroutine
def move_marked_to_front(entries: Ints, marks: Ints, spare: Ints) -> None:
    """The same, for the rows that have a bit set in the words of `marks`."""
    n_front = 0
    for i in range(len(entries)):
        row = _write_to_both(entries, i, n_front, spare)
        n_front += marks[row >> 6] >> (row & 63) & 1
    copy_entries(spare[: len(entries) - n_front], entries[n_front:])


@inlined
def _write_to_both(entries: Ints, i: int, n_front: int, spare: Ints) -> int:
    """Write an entry to both of its possible places, which needs no jump, and return its row."""
    entry = entries[np.uint64(n_front)] = spare[np.uint64(i - n_front)] = entries[i]
    return row_of(entry)


@subroutine
def cut_after(entries: Ints, position: int, values: Floats) -> float:
    """Return the cut between the entry at `position` and the next."""
    below = values[row_of(entries[position])]
    above = values[row_of(entries[position + 1])]
    return strict_cut_between(below, above)
