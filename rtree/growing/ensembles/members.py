"""Grow CART trees again and again on the same columns, as members of an ensemble."""

from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.frame.model_frame import ModelFrame
from rtree.growing.cart.columns import prepare
from rtree.growing.cart.methods import anova_method, class_method
from rtree.growing.cart.records import Limits
from rtree.growing.cart.trees import grow_tree
from rtree.growing.forest.batch import RoutedRows
from rtree.growing.forest.tally import MeanTally, VoteTally
from rtree.trees.ensemble import Ensemble
from rtree.trees.statistics import NodeStatistics
from rtree.trees.structure import LEAF_VALUE, Tree


class Member(NamedTuple):
    tree: Tree  # every row reaches a leaf
    statistics: NodeStatistics

    def as_ensemble(self) -> Ensemble:
        """Return the tree, ready to be packed, with each leaf's value set to its prediction."""
        nodes, is_leaf = self.tree.nodes.copy(), self.tree.is_leaf
        nodes[LEAF_VALUE][is_leaf] = self.statistics.value[is_leaf]
        return Ensemble.of_tree(self.tree._replace(nodes=nodes), self.statistics.weight)

    def impurity_decrease(self, n_variables: int) -> Floats:
        """Return what each variable's splits remove, as a share of the root's weight."""
        variables = self.tree.nodes["variable"]
        gains = np.maximum(self.tree.decrease(self.statistics.impurity), 0)
        return np.bincount(variables, gains, n_variables) / self.statistics.weight[0]


class MemberGrower:
    """Sorts the columns once. Any number of threads may then grow trees."""

    def __init__(self, rows: ModelFrame, limits: Limits, n_jobs: int | None) -> None:
        schema = rows.schema
        self._columns = prepare(
            rows.x, schema.n_levels, schema.is_ordered, match_r=False, n_jobs=n_jobs
        )
        # Surrogates cost as much as the tree, so only data with missing values get them.
        n_surrogates = limits.maxsurrogate if np.isnan(rows.x).any() else 0
        self._limits = limits._replace(maxcompete=0, maxsurrogate=n_surrogates)
        self.rows = rows
        self.n_classes = len(schema.response.levels) if schema.response else 0

    def grow(self, weights: Floats | None, copies: Ints | None) -> Member:
        y, n_classes = self.rows.y, self.n_classes
        method = class_method(y, n_classes, weights) if n_classes else anova_method(y, weights)
        grown = grow_tree(self._columns, method, self._limits, copies)
        nodes = grown.tree.nodes
        weight = grown.statistics.weight
        inner = ~grown.tree.is_leaf
        left = nodes["first_child"][inner]
        nodes["fallback"][inner] = weight[left] < weight[left + 1]
        return Member(grown.tree, grown.statistics)


class StagedErrors:
    """An ensemble's errors on labelled rows, as its trees are added one at a time."""

    def __init__(self, rows: ModelFrame, n_classes: int, weighted: bool = False) -> None:
        self._rows, self._n_classes, n_rows = rows, n_classes, len(rows.y)
        self.tally = (
            VoteTally(n_rows, None, np.ones(n_classes), weighted)
            if n_classes
            else MeanTally(n_rows, None, 0)
        )
        self.errors: list[Floats] = []  # after each tree: overall, and then in each class

    def add(self, tree: Ensemble, routed: RoutedRows, weight: float = 1) -> None:
        """Add a tree's predictions of some rows. Only a `weighted` vote takes a `weight`."""
        if isinstance(self.tally, VoteTally):
            self.tally.add(tree, routed, weight=weight)
        else:
            self.tally.add(tree, routed)
        self.errors.append(_mean_errors(self._rows, self.tally.predicted(), self._n_classes))


def _mean_errors(rows: ModelFrame, predicted: Floats, n_classes: int) -> Floats:
    """Return the weighted error overall and in each class, over the rows that have a prediction."""
    is_scored = ~np.isnan(predicted)
    weights = is_scored * (1.0 if rows.weights is None else rows.weights)
    row_errors = rows.y != predicted if n_classes else (rows.y - predicted) ** 2
    errors = np.where(is_scored, row_errors, 0) * weights
    sums, totals = [errors.sum()], [weights.sum()]
    if n_classes:
        classes = rows.y.astype(np.intp)
        sums += np.bincount(classes, errors, n_classes).tolist()
        totals += np.bincount(classes, weights, n_classes).tolist()
    return np.array(sums) / np.where(np.array(totals) > 0, totals, np.nan)
