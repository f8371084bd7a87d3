"""What a single tree predicts for rows, including rows that it spreads over several leaves."""

from typing import NamedTuple, Self

import numpy as np

from rtree.base.arrays import Flags, Floats, Ints
from rtree.trees.routing import find_shares
from rtree.trees.statistics import NodeStatistics
from rtree.trees.structure import Tree

# Blended probabilities this close are a tie, so that the order of adding does not pick the class.
TIED_PROBABILITY = 1e-12


class Placement(NamedTuple):
    """The parts of rows and the nodes where they end. Most rows are one part, with share 1."""

    rows: Ints
    nodes: Ints
    shares: Floats
    n_rows: int

    @classmethod
    def of(cls, tree: Tree, statistics: NodeStatistics, x: Floats) -> Self:
        return cls(*find_shares(tree, x, statistics.weight), x.shape[1])

    @classmethod
    def whole(cls, nodes: Ints) -> Self:
        return cls(np.arange(len(nodes)), nodes, np.ones(len(nodes)), len(nodes))

    def is_spread(self) -> Flags:
        """Mark the parts that are not a whole row."""
        if len(self.rows) == self.n_rows:
            return np.zeros(self.n_rows, bool)
        return np.bincount(self.rows)[self.rows] > 1

    def blend(self, per_node: Floats) -> Floats:
        """Return each row's entry of `per_node`, averaged over its parts."""
        blended = np.zeros((self.n_rows, *per_node.shape[1:]))
        if len(self.rows) == self.n_rows:
            blended[self.rows] = per_node.take(self.nodes, axis=0)
        else:
            np.add.at(blended, self.rows, (per_node[self.nodes].T * self.shares).T)
        return blended

    def values(self, statistics: NodeStatistics) -> Floats:
        """Return each row's class code or number."""
        values = self.blend(statistics.value)
        spread = self.rows[self.is_spread()]
        if len(spread) and statistics.probabilities.shape[1]:
            values[spread] = likeliest(self.blend(statistics.probabilities))[spread]
        return values


def likeliest(probabilities: Floats) -> Floats:
    """Return the code of each row's likeliest class, the first on a tie."""
    best = probabilities.max(axis=1, keepdims=True)
    return (probabilities >= best - TIED_PROBABILITY).argmax(axis=1).astype(np.float64)
