"""Add up a node's rows by key, in key order, without comparing rows with each other.

There are three ways: for a handful of rows, for few possible keys, and for many. None has a branch
that depends on the data, since a mispredicted one costs more than all else that is done to a row.
"""

from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Ints
from rtree.base.jit import inlined
from rtree.base.processor import VECTOR_LENGTH, count_ones, mark_below

KEYS_PER_ROW_IN_TABLE = 3
FEW_ROWS = VECTOR_LENGTH
WORDS_PER_ROW = 4  # the longest bitmap worth scanning, per row


class Groups(NamedTuple):
    """The result, and the scratch space that builds it."""

    keys: Ints  # uint32, ascending
    sums: Ints  # int64
    table: Ints  # int64 by key or by position; all zero between calls
    positions: Ints  # uint32 by row
    bitmap: Ints  # uint64
    ones_before: Ints  # uint32 by word of the bitmap


def make_groups(n_rows: int) -> Groups:
    """Make room for nodes of up to `n_rows` rows."""
    room = n_rows + FEW_ROWS
    return Groups(
        keys=np.empty(room, np.uint32),
        sums=np.empty(room, np.int64),
        table=np.zeros(room * KEYS_PER_ROW_IN_TABLE, np.int64),
        positions=np.empty(room, np.uint32),
        bitmap=np.empty(room * WORDS_PER_ROW, np.uint64),
        ones_before=np.empty(room * WORDS_PER_ROW, np.uint32),
    )


@inlined
def code_of(key: int, class_bits: int) -> int:
    """Drop a key's class. Shifted unsigned, it would compare with other integers as a float."""
    return int(np.int64(key) >> class_bits)


@inlined
def add_up_by_key(keys: Ints, amounts: Ints, n_rows: int, n_keys: int, groups: Groups) -> int:
    """Fill `groups.keys` and `groups.sums`, and return their length. No sum may be 0.

    `keys` has FEW_ROWS entries at least; those after `n_rows` are ignored.
    """
    if n_rows <= FEW_ROWS and n_rows < n_keys:
        return _through_counting(keys, amounts, n_rows, groups)
    if n_keys <= n_rows * KEYS_PER_ROW_IN_TABLE:
        return _through_table(keys, amounts, n_rows, n_keys, groups)
    return _through_bitmap(keys, amounts, n_rows, n_keys, groups)


@inlined
def _through_table(keys: Ints, amounts: Ints, n_rows: int, n_keys: int, groups: Groups) -> int:
    for i in range(n_rows):
        groups.table[keys[i]] += amounts[i]
    n_groups = 0
    for key in range(n_keys):
        total = groups.table[key]
        groups.table[key] = 0
        groups.keys[np.uint64(n_groups)], groups.sums[np.uint64(n_groups)] = key, total
        n_groups += total != 0
    return n_groups


@inlined
def _through_counting(keys: Ints, amounts: Ints, n_rows: int, groups: Groups) -> int:
    """A row's position is the number of smaller keys: one vector comparison of fixed length."""
    in_node = np.uint64((1 << n_rows) - 1)
    for i in range(n_rows):
        groups.positions[i] = count_ones(mark_below(keys, keys[i]) & in_node)
    for i in range(n_rows):
        groups.table[groups.positions[i]] += amounts[i]
        groups.keys[groups.positions[i]] = keys[i]
    n_groups = 0
    for position in range(n_rows):
        total = groups.table[position]
        groups.table[position] = 0
        groups.keys[np.uint64(n_groups)] = groups.keys[position]
        groups.sums[np.uint64(n_groups)] = total
        n_groups += total != 0
    return n_groups


@inlined
def _through_bitmap(keys: Ints, amounts: Ints, n_rows: int, n_keys: int, groups: Groups) -> int:
    """Mark the keys that occur; a row's position is the number of marks before its own.

    Where one bitmap would be too long and sparse, a first round ranks the keys' leading bits, and
    each further round refines those positions by the next six.
    """
    bitmap, positions = groups.bitmap, groups.positions
    shift = 0
    while (n_keys >> (shift + 6)) > n_rows * WORDS_PER_ROW:
        shift += 6
    n_groups = (n_keys >> (shift + 6)) + 1
    for i in range(n_rows):
        positions[i] = np.int64(keys[i]) >> (shift + 6)
    while shift >= 0:
        n_words, n_groups = n_groups, 0
        for word in range(n_words):
            bitmap[word] = 0
        for i in range(n_rows):
            bitmap[positions[i]] |= _bit(keys[i], shift)
        for word in range(n_words):
            groups.ones_before[word] = n_groups
            n_groups += count_ones(bitmap[word])
        for i in range(n_rows):
            earlier = bitmap[positions[i]] & (_bit(keys[i], shift) - np.uint64(1))
            positions[i] = groups.ones_before[positions[i]] + count_ones(earlier)
        shift -= 6
    for group in range(n_groups):
        groups.sums[group] = 0
    for i in range(n_rows):
        groups.keys[positions[i]] = keys[i]
        groups.sums[positions[i]] += amounts[i]
    return n_groups


@inlined
def _bit(key: int, shift: int) -> np.uint64:
    return np.uint64(1) << ((np.uint64(key) >> np.uint64(shift)) & np.uint64(63))
