"""The one tree structure.

A split maps a row to a branch, or to UNKNOWN. A node tries its own split, then its surrogates,
then its fallback. Node 0 is the root. Siblings are adjacent and come after their parent, so a
reverse loop over the nodes is bottom-up and nothing needs to recurse.

Predictors are one float64 array ``x[variable, row]``: a factor holds its level codes, counted from
0, and NaN is missing.
"""

from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Flags, Floats, Ints, Records

# Kinds of split. Those that compare with `cut` send a row to branch 0 when the test holds.
LEAF = 0
AT_MOST = 1  # x <= cut
BELOW = 2  # x < cut
NOT_BELOW = 3  # x >= cut
LEVELS = 4  # the branch is level_table[start + x]
RANKED_LEVELS = 5  # level_table[start + x] <= cut; many splits can share one ranking
LINEAR = 6  # the sum over terms[start : start + variable] <= cut

UNKNOWN = -1  # as a branch, and in the level table for a level that the split never saw

# A fallback is a branch number, or one of these.
STOP = -1  # the node itself predicts the row
SPREAD = -2  # every child predicts the row, in proportion to its training weight

MAX_BRANCHES = np.iinfo(np.uint16).max

# Surrogates use the same record, without the fields about children and fallback. None is LINEAR.
NODE = np.dtype(
    [
        ("cut", np.float64),
        ("variable", np.int32),  # for LINEAR, the number of terms
        ("first_child", np.int32),
        ("start", np.int32),
        ("n_children", np.uint16),
        ("kind", np.uint8),
        ("fallback", np.int8),
    ],
    align=True,
)
# What a leaf of an ensemble predicts, as ``node[LEAF_VALUE]``. A leaf has no cut, so the two share
# a field, which keeps the record short.
LEAF_VALUE = "cut"
TERM = np.dtype([("coefficient", np.float64), ("variable", np.int64)], align=True)


def blank_nodes(count: int) -> Records:
    """Return `count` leaves, for a grower to fill in."""
    return np.zeros(count, NODE)


class Tree(NamedTuple):
    """Flat arrays that say where a row goes. What a node predicts is kept beside the tree."""

    nodes: Records
    level_table: Ints = np.zeros(0, np.int32)
    terms: Records = np.zeros(0, TERM)
    surrogates: Records = blank_nodes(0)
    # Node i has surrogates[bounds[i] : bounds[i + 1]]. Empty when no node has any.
    surrogate_bounds: Ints = np.zeros(0, np.int32)

    @property
    def n_nodes(self) -> int:
        return len(self.nodes)

    @property
    def is_leaf(self) -> Flags:
        return np.asarray(self.nodes["kind"] == LEAF)

    @property
    def leaf_values(self) -> Floats:
        """What each leaf of an ensemble's tree predicts. Entries at splits mean nothing."""
        return self.nodes[LEAF_VALUE]

    @property
    def spreads(self) -> Flags:
        """Mark the nodes that share a row among their children when they cannot place it."""
        return (self.nodes["fallback"] == SPREAD) & ~self.is_leaf

    @property
    def can_end(self) -> Flags:
        """Mark the nodes where a row, or a share of one, can end."""
        return self.is_leaf | (self.nodes["fallback"] == STOP)

    @property
    def n_leaves(self) -> int:
        return int(self.is_leaf.sum())

    def children(self, node: int) -> range:
        first = int(self.nodes["first_child"][node])
        return range(first, first + int(self.nodes["n_children"][node]))

    def surrogates_of(self, node: int) -> Records:
        if len(self.surrogate_bounds) == 0:
            return self.surrogates
        return self.surrogates[self.surrogate_bounds[node] : self.surrogate_bounds[node + 1]]

    def parents(self) -> Ints:
        """Return each node's parent, with -1 for the root."""
        inner = np.flatnonzero(~self.is_leaf)
        inner = inner[np.argsort(self.nodes["first_child"][inner])]
        return np.concatenate([[-1], np.repeat(inner, self.nodes["n_children"][inner])])

    def decrease(self, amounts: Floats) -> Floats:
        """Return each split node's amount less those of its children, and 0 for a leaf."""
        below = np.bincount(self.parents()[1:], amounts[1:], self.n_nodes)
        return np.where(self.is_leaf, 0.0, amounts - below)

    def depths(self) -> Ints:
        """Return each node's depth, with 0 for the root."""
        depths = [0]
        for parent in self.parents()[1:].tolist():
            depths.append(depths[parent] + 1)
        return np.array(depths)

    def preorder(self) -> Ints:
        """Return the nodes in printing order: each is followed by its subtrees, left to right."""
        firsts, counts = self.nodes["first_child"].tolist(), self.nodes["n_children"].tolist()
        order, waiting = [], [0]
        while waiting:
            node = waiting.pop()
            order.append(node)
            waiting.extend(reversed(range(firsts[node], firsts[node] + counts[node])))
        return np.array(order)

    def numbers(self) -> Ints:
        """Return the number that users know each node by.

        As in R, the root is 1 and node i has children 2i and 2i + 1. A tree that is not binary, or
        too deep for such numbers to fit 64 bits, is numbered 1, 2, ... in printing order.
        """
        if self.nodes["n_children"].max() > 2 or self.depths().max() > 62:
            return np.argsort(self.preorder()) + 1
        numbers, firsts = [1], self.nodes["first_child"].tolist()
        for node, parent in enumerate(self.parents()[1:].tolist(), start=1):
            numbers.append(2 * numbers[parent] + node - firsts[parent])
        return np.array(numbers)

    def variables_used(self) -> Ints:
        """Return the predictors that routing can read, in ascending order."""
        kinds = self.nodes["kind"]
        primary = self.nodes["variable"][(kinds != LEAF) & (kinds != LINEAR)]
        others = np.concatenate([self.surrogates["variable"], self.terms["variable"]])
        return np.union1d(np.flatnonzero(np.bincount(primary)), others)
