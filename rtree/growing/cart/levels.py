"""Steps that the searches over a factor's levels share."""

from rtree.base.arrays import Floats, Ints
from rtree.base.jit import subroutine
from rtree.growing.cart.records import LEFT, RIGHT, Scratch
from rtree.trees.structure import UNKNOWN


@subroutine
def clear_levels(scratch: Scratch, n_levels: int, n_sums: int) -> None:
    for level in range(n_levels):
        scratch.counts[0, level] = scratch.counts[1, level] = 0
        for at in range(n_sums):
            scratch.sums[level, at] = 0.0


@subroutine
def list_present(scratch: Scratch, sides: Ints) -> int:
    """List the levels that have rows and return their number. Mark all levels unknown for now."""
    n_present = 0
    for level in range(len(sides)):
        sides[level] = UNKNOWN
        scratch.present[n_present] = level
        n_present += scratch.counts[0, level] > 0
    return n_present


@subroutine
def sort_levels(levels: Ints, keys: Floats) -> None:
    """Sort by key. Unlike the sorts of `shell_sort`, this leaves equal keys in level order."""
    gap = len(levels)
    while gap > 1:
        gap = max(1, gap * 5 // 11)
        for i in range(gap, len(levels)):
            level, at = levels[i], i
            while at >= gap:
                other = levels[at - gap]
                if keys[other] < keys[level] or (keys[other] == keys[level] and other < level):
                    break
                levels[at] = other
                at -= gap
            levels[at] = level


@subroutine
def send_prefix(levels: Ints, n_first: int, first_go_left: bool, sides: Ints) -> None:
    for i in range(len(levels)):
        sides[levels[i]] = LEFT if (i < n_first) == first_go_left else RIGHT
