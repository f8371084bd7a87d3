"""Send a node's rows to its children."""

from rtree.arrays import Floats, Ints, Record
from rtree.growing.cart.entries import move_to_front, row_of
from rtree.growing.cart.records import LEFT, RIGHT, UNPLACED, Batch
from rtree.jit import subroutine
from rtree.tree.routing import branch_for_value
from rtree.tree.structure import UNKNOWN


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
            branch = branch_for_value(batch, split, values[row])  # type: ignore[arg-type]
            if branch != UNKNOWN:
                sides[row] = branch
                n_placed += 1
    return n_placed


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
