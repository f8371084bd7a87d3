"""AdaBoost.M1 (Freund and Schapire, 1997) and SAMME (Zhu, Zou, Rosset and Hastie, 2009)."""

import math
from collections.abc import Iterable
from typing import Literal, NamedTuple

import numpy as np

from rtree.base.arrays import Floats
from rtree.base.errors import DataError
from rtree.base.threads import progress
from rtree.frame.model_frame import ModelFrame
from rtree.growing.ensembles.members import MemberGrower, StagedErrors
from rtree.growing.forest.batch import RoutedRows
from rtree.trees.ensemble import Ensemble, Packer
from rtree.trees.routing import find_nodes
from rtree.trees.structure import Tree

Coefficient = Literal["Breiman", "Freund", "Zhu"]

# After a round, the same tree would be exactly at chance, give or take rounding.
NEAR_CHANCE = 1e-10
LEAST_WEIGHT = 1e-150  # so that no row drops out of the search, and squares stay finite


class BoostedTrees(NamedTuple):
    ensemble: Ensemble
    tree_weights: Floats
    impurity_decrease: Floats  # by variable, each tree counting by its weight
    errors: Floats  # on the training rows [round, overall and then each class]
    early_stop: str  # "perfect", "chance", or nothing


def staged_errors(
    trees: Iterable[Tree], weights: Floats, rows: ModelFrame, n_classes: int
) -> Floats:
    """Return ``errors[round, overall and then each class]``."""
    staged = StagedErrors(rows, n_classes, weighted=True)
    for tree, weight in zip(trees, weights, strict=True):
        staged.add(Ensemble.of_tree(tree), _route(tree, rows.x), weight)
    return np.array(staged.errors)


def boost(grower: MemberGrower, n_rounds: int, rule: Coefficient, seed: int | None) -> BoostedTrees:
    """Grow each tree on reweighted rows or, given a `seed`, on a sample drawn by those weights."""
    rows, n_variables = grower.rows, len(grower.rows.x)
    n_other_classes = len(np.unique(rows.y)) - 1 if rule == "Zhu" else 1
    weights = np.ones(len(rows.y)) if rows.weights is None else rows.weights / rows.weights.max()
    generator = None if seed is None else np.random.default_rng(seed)
    packer = Packer(n_trees=1)
    staged = StagedErrors(rows, grower.n_classes, weighted=True)
    tree_weights: list[float] = []
    decrease, early_stop = np.zeros(n_variables), ""
    with progress(n_rounds, "tree") as advance:
        while len(tree_weights) < n_rounds and not early_stop:
            weights = np.maximum(weights / weights.mean(), LEAST_WEIGHT)
            if generator is None:
                member = grower.grow(weights, None)
            else:
                member = grower.grow(
                    None, generator.multinomial(len(weights), weights / weights.sum())
                )
            tree = member.as_ensemble()
            routed = _route(tree.packed, rows.x)
            is_wrong = tree.packed.leaf_values[routed.leaves] != rows.y
            error = (weights * is_wrong).sum() / weights.sum()
            if error >= n_other_classes / (n_other_classes + 1) - NEAR_CHANCE:
                if not tree_weights:
                    raise DataError(_describe_weak_start(error, rule, grower.n_classes))
                early_stop = "chance"
                break
            if error == 0:
                # Its weight is infinite on paper. This one also outvotes all the others.
                tree_weight, early_stop = sum(tree_weights) + 1.0, "perfect"
            else:
                log_odds = math.log((1 - error) / error * n_other_classes)
                tree_weight = log_odds / 2 if rule == "Breiman" else log_odds
                weights = weights * (1 + math.expm1(tree_weight) * is_wrong)
            packer.add(tree)
            tree_weights.append(tree_weight)
            decrease += tree_weight * member.impurity_decrease(n_variables)
            staged.add(tree, routed, tree_weight)
            advance(1)
    return BoostedTrees(
        packer.finish(), np.array(tree_weights), decrease, np.array(staged.errors), early_stop
    )


def _route(tree: Tree, x: Floats) -> RoutedRows:
    """Find the leaf of every row."""
    n_rows = x.shape[1]
    rows = np.arange(n_rows, dtype=np.int32)
    bounds = np.array([0, n_rows], np.int64)
    return RoutedRows(rows, find_nodes(tree, x), bounds)


def _describe_weak_start(error: float, rule: Coefficient, n_classes: int) -> str:
    remedy = "Allow larger trees, or add predictors."
    if rule != "Zhu" and n_classes > 2:
        remedy = f'With {n_classes} classes use coeflearn="Zhu", which only has to beat a guess.'
    return f"The first tree is wrong on {error:.0%} of the rows, too many to boost. {remedy}"
