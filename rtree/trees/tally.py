"""The statistics of every node of any tree, from the nodes where its rows end."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.trees.statistics import NodeStatistics
from rtree.trees.structure import Tree

Impurity = Literal["gini", "entropy", "error"]


def tally(
    tree: Tree,
    ends: Ints,
    y: Floats,
    weights: Floats | None,
    n_classes: int,
    impurity: Impurity = "gini",
    shares: Floats | None = None,
) -> NodeStatistics:
    """Add up rows that end at the nodes `ends`. `n_classes` is 0 for a regression.

    A row that `find_shares` spreads comes once per part, with its `shares`. A node that no weight
    reaches predicts as its parent does.
    """
    counts = np.ones(len(ends)) if shares is None else shares
    weights = counts if weights is None else weights * counts
    rows = _Rows(tree, ends)
    n, weight = rows.totals(counts), rows.totals(weights)
    source = rows.nearest_with(weight)
    if n_classes == 0:
        mean = rows.totals(weights * y)[source] / weight[source]
        squares = rows.squares(y, weights, mean, weight)
        no_classes = np.zeros((tree.n_nodes, 0))
        return NodeStatistics(n, weight, mean, squares, squares, no_classes, no_classes)
    cells = ends.astype(np.int64) * n_classes + y.astype(np.int64)
    ending = np.bincount(cells, weights, tree.n_nodes * n_classes).reshape(-1, n_classes)
    class_weights = rows.add_upwards(ending.astype(np.float64))
    probabilities = _shares(class_weights[source])
    value = class_weights[source].argmax(axis=1).astype(np.float64)
    risk = class_impurity(class_weights, "error")
    return NodeStatistics(
        n,
        weight,
        value,
        risk,
        class_impurity(class_weights, impurity),
        class_weights,
        probabilities,
    )


def class_impurity(class_weights: Floats, impurity: Impurity) -> Floats:
    """Return weight × Gini, entropy in bits or error rate, for ``class_weights[node, class]``."""
    if impurity == "error":
        return np.sort(class_weights, axis=1)[:, :-1].sum(axis=1)
    shares = _shares(class_weights)
    per_unit = 1 - shares if impurity == "gini" else -np.log2(np.where(shares > 0, shares, 1))
    return (class_weights * per_unit).sum(axis=1) + 0.0


def _shares(class_weights: Floats) -> Floats:
    totals = class_weights.sum(axis=1, keepdims=True)
    return class_weights / np.where(totals > 0, totals, 1)


class _Rows:
    """Sums over the rows at and below each node, taken a level of the tree at a time."""

    def __init__(self, tree: Tree, ends: Ints) -> None:
        self.ends, self.parents, depths = ends, tree.parents(), tree.depths()
        by_depth = np.argsort(depths, kind="stable")
        self.levels = np.split(by_depth, np.cumsum(np.bincount(depths))[:-1])[1:]

    def _upwards(self) -> Iterator[tuple[Ints, Ints]]:
        return ((nodes, self.parents[nodes]) for nodes in reversed(self.levels))

    def add_upwards(self, ending: Floats) -> Floats:
        for nodes, parents in self._upwards():
            np.add.at(ending, parents, ending[nodes])
        return ending

    def _ending(self, values: Floats) -> Floats:
        return np.bincount(self.ends, values, len(self.parents)).astype(np.float64)

    def totals(self, values: Floats) -> Floats:
        return self.add_upwards(self._ending(values))

    def squares(self, y: Floats, weights: Floats, mean: Floats, weight: Floats) -> Floats:
        """Pool squares about each node's own mean, since sums of raw squares would cancel."""
        squares = self._ending(weights * (y - mean[self.ends]) ** 2)
        for nodes, parents in self._upwards():
            between = weight[nodes] * (mean[nodes] - mean[parents]) ** 2
            np.add.at(squares, parents, squares[nodes] + between)
        return squares

    def nearest_with(self, weight: Floats) -> Ints:
        """Return each node itself, or its nearest ancestor if it has no weight."""
        nearest = np.arange(len(weight))
        for nodes in self.levels:
            empty = nodes[weight[nodes] == 0]
            nearest[empty] = nearest[self.parents[empty]]
        return nearest
