"""AdaBoost.M1 (Freund and Schapire, 1997) and SAMME (Zhu, Zou, Rosset and Hastie, 2009)."""

import math
from collections.abc import Iterable
from typing import Literal, NamedTuple

import numpy as np

from rtree.base.arrays import Floats
from rtree.base.errors import DataError
from rtree.base.threads import progress
from rtree.frame.model_frame import ModelFrame
from rtree.growing.ensembles.members import MemberGrower, mean_errors
from rtree.trees.ensemble import Ensemble, Packer
from rtree.trees.routing import find_nodes
from rtree.trees.structure import Tree

Coefficient = Literal["Breiman", "Freund", "Zhu"]

# After a round, the same tree would be exactly at chance, give or take rounding.
NEAR_CHANCE = 1e-10
LEAST_WEIGHT = 1e-150  # so that no row drops out of the search, and squares stay finite


class Boosted(NamedTuple):
    ensemble: Ensemble
    tree_weights: Floats
    impurity_decrease: Floats  # by variable, each tree counting by its weight
    errors: Floats  # on the training rows [round, overall and then each class]
    early_stop: str  # "perfect", "chance", or nothing


class StagedVote:
    """The error of the weighted vote on labelled rows, as trees join it."""

    def __init__(self, rows: ModelFrame, n_classes: int) -> None:
        self._rows, self._n_classes = rows, n_classes
        self._votes = np.zeros(len(rows.y) * n_classes)
        self._firsts = np.arange(len(rows.y)) * n_classes
        self._leaders = np.zeros(len(rows.y), np.intp)

    def add(self, predicted: Floats, weight: float) -> Floats:
        voted = predicted.astype(np.intp)
        self._votes[self._firsts + voted] += weight
        lead = self._votes[self._firsts + voted] - self._votes[self._firsts + self._leaders]
        takes_over = (lead > 0) | ((lead == 0) & (voted < self._leaders))
        self._leaders = np.where(takes_over, voted, self._leaders)
        return mean_errors(self._rows, self._leaders, self._n_classes)


def staged_errors(
    trees: Iterable[Tree], weights: Floats, rows: ModelFrame, n_classes: int
) -> Floats:
    """Return ``errors[round, overall and then each class]``."""
    vote = StagedVote(rows, n_classes)
    pairs = zip(trees, weights, strict=True)
    return np.array([vote.add(_predict(tree, rows.x), weight) for tree, weight in pairs])


def boost(grower: MemberGrower, n_rounds: int, rule: Coefficient, seed: int | None) -> Boosted:
    """Grow each tree on reweighted rows or, given a `seed`, on a sample drawn by those weights."""
    rows, n_variables = grower.rows, len(grower.rows.x)
    n_rivals = len(np.unique(rows.y)) - 1 if rule == "Zhu" else 1
    weights = np.ones(len(rows.y)) if rows.weights is None else rows.weights / rows.weights.max()
    generator = None if seed is None else np.random.default_rng(seed)
    packer, vote = Packer(n_trees=1), StagedVote(rows, grower.n_classes)
    tree_weights: list[float] = []
    errors: list[Floats] = []
    decrease, early_stop = np.zeros(n_variables), ""
    with progress(n_rounds, "tree") as advance:
        while len(errors) < n_rounds and not early_stop:
            weights = np.maximum(weights / weights.mean(), LEAST_WEIGHT)
            if generator is None:
                member = grower.grow(weights, None)
            else:
                member = grower.grow(
                    None, generator.multinomial(len(weights), weights / weights.sum())
                )
            tree = member.for_packing()
            predicted = _predict(tree, rows.x)
            is_wrong = predicted != rows.y
            error = (weights * is_wrong).sum() / weights.sum()
            if error >= n_rivals / (n_rivals + 1) - NEAR_CHANCE:
                if not errors:
                    raise DataError(_describe_weak_start(error, rule, grower.n_classes))
                early_stop = "chance"
                break
            if error == 0:
                # Its weight is infinite on paper. This one also outvotes all the others.
                say, early_stop = sum(tree_weights) + 1.0, "perfect"
            else:
                say = math.log((1 - error) / error * n_rivals) / (2 if rule == "Breiman" else 1)
                weights = weights * (1 + math.expm1(say) * is_wrong)
            packer.add(tree)
            tree_weights.append(say)
            decrease += say * member.impurity_decrease(n_variables)
            errors.append(vote.add(predicted, say))
            advance(1)
    return Boosted(packer.finish(), np.array(tree_weights), decrease, np.array(errors), early_stop)


def _predict(tree: Tree, x: Floats) -> Floats:
    return tree.nodes["cut"][find_nodes(tree, x)]


def _describe_weak_start(error: float, rule: Coefficient, n_classes: int) -> str:
    remedy = "Allow larger trees, or add predictors."
    if rule != "Zhu" and n_classes > 2:
        remedy = f'With {n_classes} classes use coeflearn="Zhu", which only has to beat a guess.'
    return f"The first tree is wrong on {error:.0%} of the rows, too many to boost. {remedy}"
