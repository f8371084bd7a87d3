"""Grow CART trees again and again on the same columns, as members of an ensemble."""

from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.frame.model_frame import ModelFrame
from rtree.growing.cart.columns import prepare
from rtree.growing.cart.methods import anova_method, class_method
from rtree.growing.cart.records import Limits
from rtree.growing.cart.trees import grow_tree
from rtree.trees.statistics import NodeStatistics
from rtree.trees.structure import Tree


class Member(NamedTuple):
    tree: Tree  # every row reaches a leaf
    statistics: NodeStatistics

    def for_packing(self) -> Tree:
        """Return the tree with each leaf's prediction in its `cut`."""
        nodes = self.tree.nodes.copy()
        nodes["cut"] = np.where(self.tree.is_leaf, self.statistics.value, nodes["cut"])
        return self.tree._replace(nodes=nodes)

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
        # Surrogates cost as much as the tree, so only data with gaps get them.
        n_surrogates = limits.maxsurrogate if np.isnan(rows.x).any() else 0
        self._limits = limits._replace(maxcompete=0, maxsurrogate=n_surrogates)
        self.rows = rows
        self.n_classes = len(schema.response.levels) if schema.response else 0

    def grow(self, weights: Floats | None, copies: Ints | None) -> Member:
        y, n_classes = self.rows.y, self.n_classes
        method = class_method(y, n_classes, weights) if n_classes else anova_method(y, weights)
        grown = grow_tree(self._columns, method, self._limits, copies)
        nodes, weight, inner = grown.tree.nodes, grown.statistics.weight, ~grown.tree.is_leaf
        left = nodes["first_child"][inner]
        nodes["fallback"][inner] = weight[left] < weight[left + 1]
        return Member(grown.tree, grown.statistics)


def _row_errors(y: Floats, predicted: Floats | Ints, n_classes: int) -> Floats:
    return (y != predicted).astype(np.float64) if n_classes else (y - predicted) ** 2


def mean_errors(rows: ModelFrame, predicted: Floats | Ints, n_classes: int) -> Floats:
    """Return the weighted error overall and in each class, over the rows that have a prediction."""
    is_scored = ~np.isnan(predicted)
    weights = is_scored * (1.0 if rows.weights is None else rows.weights)
    errors = np.where(is_scored, _row_errors(rows.y, predicted, n_classes), 0) * weights
    sums, totals = [errors.sum()], [weights.sum()]
    if n_classes:
        classes = rows.y.astype(np.intp)
        sums += np.bincount(classes, errors, n_classes).tolist()
        totals += np.bincount(classes, weights, n_classes).tolist()
    return np.array(sums) / np.where(np.array(totals) > 0, totals, np.nan)
