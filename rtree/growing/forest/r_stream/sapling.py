"""A tree under construction. R grows breadth first, so nodes are treated in number order."""

from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints, Records
from rtree.base.jit import inlined, subroutine
from rtree.growing.cuts import midpoint
from rtree.growing.forest.batch import make_leaf
from rtree.trees.structure import AT_MOST, BELOW, LEVELS


class Sapling(NamedTuple):
    nodes: Records  # as many as the tree may have
    gains: Floats
    level_table: Ints
    spans: Ints  # int64 [node, start and stop]: where the grower lists the node's rows
    used: Ints  # int64: how much of `nodes` and of `level_table` is filled


@subroutine
def plant(sapling: Sapling, n_rows: int) -> None:
    sapling.used[0] = sapling.used[1] = 0
    _add_leaf(sapling, 0, n_rows)


@inlined
def can_treat(sapling: Sapling, node: int) -> bool:
    """Tell whether `node` exists and there is room for its children."""
    return node < sapling.used[0] and sapling.used[0] + 2 <= len(sapling.nodes)


@inlined
def split_at_cut(sapling: Sapling, node: int, variable: int, cut: float) -> None:
    split = sapling.nodes[node]
    split["kind"], split["variable"], split["cut"] = AT_MOST, variable, cut


@inlined
def split_between(sapling: Sapling, node: int, variable: int, lower: float, upper: float) -> None:
    split_at_cut(sapling, node, variable, midpoint(lower, upper))
    # A threshold has no other use for this field. `mend_cuts` reads and clears it.
    sapling.nodes[node]["start"] = sapling.nodes[node]["cut"] == upper


def mend_cuts(nodes: Records) -> None:
    """Make a cut that rounded up to the value above it exclude that value, as growing did.

    R parity: out-of-bag rows must first be routed by the faulty cut, since their votes spend draws.
    """
    marked = np.flatnonzero(nodes["start"] == 1)
    marked = marked[nodes["kind"][marked] == AT_MOST]
    nodes["kind"][marked], nodes["start"][marked] = BELOW, 0


@inlined
def split_by_levels(sapling: Sapling, node: int, variable: int, n_levels: int, mask: int) -> None:
    """`mask` has a bit for each level that goes left."""
    split, start = sapling.nodes[node], sapling.used[1]
    split["kind"], split["variable"], split["start"] = LEVELS, variable, start
    for level in range(n_levels):
        sapling.level_table[start + level] = 1 - ((mask >> level) & 1)
    sapling.used[1] += n_levels


@subroutine
def add_children(sapling: Sapling, node: int, n_left: int, gain: float) -> int:
    """Give the left child the first `n_left` of the node's rows, and return its number."""
    split, left = sapling.nodes[node], sapling.used[0]
    start, stop = sapling.spans[node, 0], sapling.spans[node, 1]
    split["first_child"], split["n_children"] = left, 2
    split["fallback"] = 2 * n_left < stop - start
    sapling.gains[node] = gain if gain > 0 else 0.0
    _add_leaf(sapling, start, start + n_left)
    _add_leaf(sapling, start + n_left, stop)
    return left


@inlined
def _add_leaf(sapling: Sapling, start: int, stop: int) -> None:
    node = sapling.used[0]
    make_leaf(sapling.nodes, sapling.gains, node, 0.0)
    sapling.spans[node, 0], sapling.spans[node, 1] = start, stop
    sapling.used[0] += 1
