"""Send a node's rows to its children."""

from rtree.base.arrays import Floats, Ints, Record
from rtree.base.jit import subroutine
from rtree.growing.cart.entries import (
    count_present,
    move_marked_to_front,
    move_to_front,
    prefetch_order,
    row_of,
)
from rtree.growing.cart.records import LEFT, RIGHT, UNPLACED, Batch, Workspace
from rtree.trees.routing import branch_for_value
from rtree.trees.structure import BELOW, LEVELS, UNKNOWN


@subroutine
def mark_sides(rows: Ints, side: int, sides: Ints) -> None:
    for entry in rows:
        sides[row_of(entry)] = side


@subroutine
def place(batch: Batch, split: Record, x: Floats, rows: Ints, sides: Ints) -> int:
    """Give a side to each unplaced row that the split knows. Return how many it placed."""
    values, n_placed = x[split["variable"]], 0
    for entry in rows:
        row = row_of(entry)
        if sides[row] == UNPLACED:
            branch = branch_for_value(split, batch.level_table, values[row])
            if branch != UNKNOWN:
                sides[row] = branch
                n_placed += 1
    return n_placed


@subroutine
def place_in_order(batch: Batch, split: Record, x: Floats, rows: Ints, sides: Ints) -> int:
    """Like `place`, for all rows, sorted by the split's variable: a bisection finds the cut."""
    if split["kind"] == LEVELS:
        mark_sides(rows, UNPLACED, sides)
        return place(batch, split, x, rows, sides)
    values, n_present = x[split["variable"]], count_present(rows)
    n_below, high = 0, n_present
    while n_below < high:
        middle = (n_below + high) // 2
        if values[row_of(rows[middle])] < split["cut"]:
            n_below = middle + 1
        else:
            high = middle
    below, above = (LEFT, RIGHT) if split["kind"] == BELOW else (RIGHT, LEFT)
    mark_sides(rows[:n_below], below, sides)
    mark_sides(rows[n_below:n_present], above, sides)
    mark_sides(rows[n_present:], UNPLACED, sides)
    return n_present


@subroutine
def place_rest(rows: Ints, side: int, sides: Ints) -> None:
    for entry in rows:
        if sides[row_of(entry)] == UNPLACED:
            sides[row_of(entry)] = side


@subroutine
def divide(entries: Ints, sides: Ints, all_placed: bool, spare: Ints) -> tuple[int, int]:
    """Order entries as left, right, unplaced. Return where the first two parts stop."""
    n_left = move_to_front(entries, sides, LEFT, spare)
    if all_placed:
        return n_left, len(entries)
    return n_left, n_left + move_to_front(entries[n_left:], sides, RIGHT, spare)


@subroutine
def divide_others(
    work: Workspace, divided: int, start: int, middle: int, stop: int, all_placed: bool
) -> None:
    """Divide a node's span of every order. Order `divided` is done, and is split at `middle`."""
    by_bits = all_placed and len(work.left_bits) > 0
    # With millions of rows, a bit for each stays in the cache where a byte would not. That saves a
    # sixth of the time at three million.
    if by_bits:
        for at in range(start, stop):
            row = row_of(work.orders[divided, at])
            others = work.left_bits[row >> 6] & ~(1 << (row & 63))
            work.left_bits[row >> 6] = others | int(at < middle) << (row & 63)
    for at in range(len(work.orders)):
        prefetch_order(work.orders, at + 1, start, stop)
        if at != divided and by_bits:
            move_marked_to_front(work.orders[at, start:stop], work.left_bits, work.spare)
        elif at != divided:
            divide(work.orders[at, start:stop], work.sides, all_placed, work.spare)
