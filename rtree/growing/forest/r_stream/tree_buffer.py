"""A tree under construction. R grows breadth first, so nodes are split in number order."""

from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints, Records
from rtree.base.jit import inlined, subroutine
from rtree.growing.cuts import midpoint
from rtree.growing.forest.batch import make_leaf
from rtree.trees.structure import AT_MOST, BELOW, LEVELS


class TreeBuffer(NamedTuple):
    nodes: Records  # as many as the tree may have
    gains: Floats
    level_table: Ints
    spans: Ints  # int64 [node, start and stop]: where the grower lists the node's rows
    used: Ints  # int64: how much of `nodes` and of `level_table` is filled


@subroutine
def start_tree(buffer: TreeBuffer, n_rows: int) -> None:
    buffer.used[0] = buffer.used[1] = 0
    _add_leaf(buffer, 0, n_rows)


@inlined
def can_split(buffer: TreeBuffer, node: int) -> bool:
    """Tell whether `node` exists and there is room for its children."""
    return node < buffer.used[0] and buffer.used[0] + 2 <= len(buffer.nodes)


@inlined
def split_at_cut(buffer: TreeBuffer, node: int, variable: int, cut: float) -> None:
    split = buffer.nodes[node]
    split["kind"], split["variable"], split["cut"] = AT_MOST, variable, cut


@inlined
def split_between(buffer: TreeBuffer, node: int, variable: int, lower: float, upper: float) -> None:
    split_at_cut(buffer, node, variable, midpoint(lower, upper))
    # A threshold has no other use for this field. `correct_cuts` reads and clears it.
    buffer.nodes[node]["start"] = buffer.nodes[node]["cut"] == upper


def correct_cuts(nodes: Records) -> None:
    """Make a cut that rounded up to the value above it exclude that value, as growing did.

    R parity: out-of-bag rows must first be routed by the faulty cut, since their votes spend draws.
    """
    marked = np.flatnonzero(nodes["start"] == 1)
    marked = marked[nodes["kind"][marked] == AT_MOST]
    nodes["kind"][marked], nodes["start"][marked] = BELOW, 0


@inlined
def split_by_levels(buffer: TreeBuffer, node: int, variable: int, n_levels: int, mask: int) -> None:
    """`mask` has a bit for each level that goes left."""
    split, start = buffer.nodes[node], buffer.used[1]
    split["kind"], split["variable"], split["start"] = LEVELS, variable, start
    for level in range(n_levels):
        buffer.level_table[start + level] = 1 - ((mask >> level) & 1)
    buffer.used[1] += n_levels


@subroutine
def add_children(buffer: TreeBuffer, node: int, n_left: int, gain: float) -> int:
    """Give the left child the first `n_left` of the node's rows, and return its number."""
    split, left = buffer.nodes[node], buffer.used[0]
    start, stop = buffer.spans[node, 0], buffer.spans[node, 1]
    split["first_child"], split["n_children"] = left, 2
    split["fallback"] = 2 * n_left < stop - start
    buffer.gains[node] = gain if gain > 0 else 0.0
    _add_leaf(buffer, start, start + n_left)
    _add_leaf(buffer, start + n_left, stop)
    return left


@inlined
def _add_leaf(buffer: TreeBuffer, start: int, stop: int) -> None:
    node = buffer.used[0]
    make_leaf(buffer.nodes, buffer.gains, node, 0.0)
    buffer.spans[node, 0], buffer.spans[node, 1] = start, stop
    buffer.used[0] += 1
