"""What a grower of boosted trees is given, and what it hands back."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from rtree.base.arrays import Floats, Ints, Records
from rtree.trees.ensemble import Ensemble
from rtree.trees.structure import Tree, blank_nodes


class Plan(NamedTuple):
    """The checked settings."""

    distribution: int  # one of the codes in `losses`
    alpha: float  # the quantile that QUANTILE estimates
    n_columns: int  # of scores: the number of classes for MULTINOMIAL, else 1
    n_trees: int  # iterations, each of which grows a tree per column
    n_splits: int  # the most in a tree
    fewest_in_leaf: int  # rows of the bag, whatever their weight
    shrinkage: float
    bag_fraction: float
    monotone: Ints  # int64, by variable: 1 if the score must rise with it, -1 if fall, else 0


class Rows(NamedTuple):
    """The first `n_train` rows are fitted. The others only measure the error."""

    x: Floats  # [variable, row], contiguous
    n_levels: Ints  # int64, by variable; 0 unless it is an unordered factor
    y: Floats  # a number, or the code of a class
    weights: Floats  # their mean is 1
    offset: Floats  # zeros if there is none
    n_train: int

    def taken(self, order: Ints, n_train: int) -> "Rows":
        x = np.ascontiguousarray(self.x[:, order])
        y, weights, offset = self.y[order], self.weights[order], self.offset[order]
        return Rows(x, self.n_levels, y, weights, offset, n_train)


class Boosted(NamedTuple):
    """The trees of some iterations, and the errors after each iteration."""

    # Tree k adds to column ``k % n_columns``. A leaf holds its step, already shrunk, and
    # `node_weights` the weight of the bag's rows in each node. A split has two children and sends
    # missing values to one, or has a third child for them.
    ensemble: Ensemble
    improvements: Floats  # by node: how much its split lowers the gradients' sum of squares
    train_error: Floats
    valid_error: Floats  # NaN without validation rows
    oobag_improve: Floats  # NaN without rows outside the bag
    scores: Floats  # [column, row], after the last iteration and without the offset

    @classmethod
    def joined(cls, parts: Sequence["Boosted"]) -> "Boosted":
        """Join consecutive iterations."""
        ensembles, *arrays, scores = zip(*parts, strict=True)
        improvements, train_error, valid_error, oobag_improve = map(np.concatenate, arrays)
        ensemble = Ensemble.pack(ensembles)
        return cls(ensemble, improvements, train_error, valid_error, oobag_improve, scores[-1])


class Batch(NamedTuple):
    """The trees of some iterations, end to end, and their errors."""

    nodes: Records
    level_table: Ints
    node_weights: Floats
    improvements: Floats
    starts: Ints  # [tree, in nodes and in the level table]
    errors: Floats  # [iteration, training and validation error and the gain outside the bag]

    @classmethod
    def empty(cls, rows: Rows, plan: Plan, n_iterations: int) -> Self:
        n_trees = n_iterations * plan.n_columns
        n_nodes = n_trees * (3 * plan.n_splits + 1)
        return cls(
            blank_nodes(n_nodes),
            np.empty(n_trees * plan.n_splits * int(rows.n_levels.max()), np.int32),
            np.zeros(n_nodes),
            np.zeros(n_nodes),
            np.zeros((n_trees + 1, 2), np.int64),
            np.zeros((n_iterations, 3)),
        )

    def finished(self, scores: Floats) -> Boosted:
        n_nodes, n_entries = self.starts[-1].tolist()
        bounds = np.zeros((len(self.starts), len(Tree._fields)), np.int64)
        bounds[:, :2] = self.starts
        packed = Tree(self.nodes[:n_nodes], self.level_table[:n_entries].copy())
        ensemble = Ensemble(packed, bounds, node_weights=self.node_weights[:n_nodes])
        train_error, valid_error, oobag_improve = self.errors.T
        improvements = self.improvements[:n_nodes]
        return Boosted(ensemble, improvements, train_error, valid_error, oobag_improve, scores)
