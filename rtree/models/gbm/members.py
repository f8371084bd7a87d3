"""What is derived from the nodes of boosted trees: their statistics, R's table, and influence."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from rtree.base.arrays import Floats
from rtree.trees.ensemble import Ensemble
from rtree.trees.routing import find_nodes
from rtree.trees.statistics import NodeStatistics
from rtree.trees.structure import LEVELS, RANKED_LEVELS, Tree
from rtree.trees.tally import tally


class BoostedTree(NamedTuple):
    tree: Tree
    weights: Floats  # by node, like `improvements`
    improvements: Floats


def member(trees: Ensemble, improvements: Floats, k: int) -> BoostedTree:
    assert trees.node_weights is not None
    own = slice(trees.bounds[k, 0], trees.bounds[k + 1, 0])
    return BoostedTree(trees[k], trees.node_weights[own].astype(np.float64), improvements[own])


def node_statistics(member: BoostedTree, x: Floats | None = None) -> NodeStatistics:
    """A split's value is the weighted mean of its children's. `x` holds other rows to count."""
    tree, weights, improvements = member
    values, explained = tree.leaf_values.copy(), improvements.copy()
    for node in np.flatnonzero(~tree.is_leaf)[::-1].tolist():
        children = tree.children(node)
        own = weights[children]
        values[node] = np.average(values[children], weights=own if own.any() else None)
        explained[node] += explained[children].sum()
    if x is not None:
        weights = tally(tree, find_nodes(tree, x), np.zeros(x.shape[1]), None, 0).n
    no_classes = np.zeros((tree.n_nodes, 0))
    return NodeStatistics(weights, weights, values, explained, explained, no_classes, no_classes)


def pretty_table(trees: Ensemble, improvements: Floats, k: int) -> pd.DataFrame:
    """Return R's ``pretty.gbm.tree`` of tree `k`, counted from 0."""
    tree, weights, gains = own = member(trees, improvements, k)
    nodes, is_leaf, order = tree.nodes, tree.is_leaf, tree.preorder()
    numbers, codes = np.argsort(order), nodes["cut"].copy()
    # R numbers the splits on factors through the whole model.
    by_level = order[np.isin(nodes["kind"][order], (LEVELS, RANKED_LEVELS))]
    n_earlier = np.isin(trees.part(0, k).packed.nodes["kind"], (LEVELS, RANKED_LEVELS)).sum()
    codes[by_level] = n_earlier + np.arange(len(by_level))
    # R shows an empty child for missing values with the weight of its parent.
    three_way = np.flatnonzero(nodes["n_children"] == 3)
    third, shown = nodes["first_child"][three_way] + 2, weights.copy()
    shown[third] = np.where(weights[third] == 0, weights[three_way], weights[third])
    branches = {"LeftNode": 0, "RightNode": 1, "MissingNode": nodes["fallback"]}
    columns = {
        "SplitVar": np.where(is_leaf, -1, nodes["variable"].astype(np.int64)),
        "SplitCodePred": codes,
        **{
            name: np.where(is_leaf, -1, numbers[~is_leaf * (nodes["first_child"] + branch)])
            for name, branch in branches.items()
        },
        "ErrorReduction": gains,
        "Weight": shown,
        "Prediction": node_statistics(own).value,
    }
    return pd.DataFrame({name: column[order] for name, column in columns.items()})


def influence(trees: Ensemble, improvements: Floats, n_variables: int) -> Floats:
    """Add up each variable's improvements. `trees` may be only the first of those in the fit."""
    is_split = ~trees.packed.is_leaf
    gains = improvements[: len(is_split)][is_split]
    totals = np.bincount(trees.packed.nodes["variable"][is_split], gains, n_variables)
    return totals.astype(np.float64)
