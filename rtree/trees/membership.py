"""Which rows pass through each node, given where they end."""

from collections.abc import Iterator

import numpy as np

from rtree.base.arrays import Ints
from rtree.trees.structure import Tree


class Membership:
    """Orders rows so that those at or below any one node are a slice."""

    def __init__(self, tree: Tree, ends: Ints) -> None:
        sizes, parents = [1] * tree.n_nodes, tree.parents().tolist()
        for node in range(tree.n_nodes - 1, 0, -1):
            sizes[parents[node]] += sizes[node]
        positions = np.argsort(tree.preorder())
        self._order = np.argsort(positions[ends], kind="stable")
        ordered = positions[ends][self._order]
        self._starts = np.searchsorted(ordered, positions)
        self._stops = np.searchsorted(ordered, positions + sizes)

    def __getitem__(self, node: int) -> Ints:
        """Return the positions in `ends` of the rows that reach `node`."""
        return self._order[self._starts[node] : self._stops[node]]

    @property
    def counts(self) -> Ints:
        return self._stops - self._starts


def steps_up(tree: Tree, ends: Ints) -> Iterator[tuple[Ints, Ints, Ints]]:
    """Walk all rows from where they end up to the root, and yield (rows, nodes, their parents)."""
    parents = tree.parents()
    rows, nodes = np.arange(len(ends)), ends
    while (below_root := nodes > 0).any():
        rows, nodes = rows[below_root], nodes[below_root]
        yield rows, nodes, parents[nodes]
        nodes = parents[nodes]
