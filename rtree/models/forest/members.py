"""A forest's trees in numbers: `getTree`, `treesize` and `varUsed`."""

from typing import Any

import numpy as np
import pandas as pd

from rtree.base.arguments import check_count, check_flag, checked
from rtree.base.arrays import Ints
from rtree.frame.schema import Schema
from rtree.models.ensemble_fit import EnsembleFit, check_ensemble
from rtree.models.forest.fit import ForestFit, check_forest
from rtree.models.forest.results import tree_numbers
from rtree.models.limits import check_table_size
from rtree.trees.routing import find_nodes
from rtree.trees.structure import Tree, blank_nodes

BITS_IN_A_DOUBLE = 53


@checked
def getTree(rfobj: ForestFit, k: int = 1, labelVar: bool = False) -> pd.DataFrame:
    """Return tree `k`, counted from 1, as a table with a row per node.

    A row goes to the left daughter if its value is at most the split point; ordered factors count
    their levels from 1. For other factors the split point is a sum of 2^(level - 1) over the levels
    that go left. A leaf has the status -1. ``rfobj.tree(k)`` gives the same tree to print or plot.

    Args:
        rfobj: A forest.
        k: Which tree.
        labelVar: Whether variables and classes appear by name, instead of by number from 1.

    >>> import rtree as rt
    >>> rt.set_seed(1)
    >>> forest = rt.randomForest("Species ~ .", data=rt.data("iris"), ntree=1)
    >>> rt.getTree(forest, 1, labelVar=True).loc[1, ["split var", "split point"]].tolist()
    ['Petal.Length', np.float64(2.45)]
    """
    trees, schema = check_forest("getTree", rfobj).trees, rfobj.schema
    position = check_count("k", k, 1, len(trees)) - 1
    tree = trees[position]
    nodes, is_leaf = tree.nodes, tree.is_leaf
    is_regression = schema.response is not None and not schema.response.levels
    variables: Any = np.where(is_leaf, 0, nodes["variable"] + 1)
    predictions: Any
    if not is_regression:
        predictions = np.where(is_leaf, tree.leaf_values + 1, 0).astype(np.int64)
    elif rfobj.node_values is not None:
        predictions = rfobj.node_values[slice(*trees.bounds[position : position + 2, 0])]
    else:
        predictions = np.where(is_leaf, tree.leaf_values, np.nan)
    if check_flag("labelVar", labelVar):
        variables = pd.Categorical.from_codes(variables - 1, schema.names)
        if schema.response is not None and not is_regression:
            predictions = pd.Categorical.from_codes(predictions - 1, dtype=schema.response.dtype)
    columns = {
        "left daughter": np.where(is_leaf, 0, nodes["first_child"] + 1),
        "right daughter": np.where(is_leaf, 0, nodes["first_child"] + 2),
        "split var": variables,
        "split point": _split_points(tree, schema),
        "status": np.where(is_leaf, -1, -3 if is_regression else 1),
        "prediction": predictions,
    }
    return pd.DataFrame(columns, pd.RangeIndex(1, tree.n_nodes + 1))


@checked
def treesize(x: EnsembleFit, terminal: bool = True) -> pd.Series:
    """Return the size of each tree of a forest.

    Args:
        x: A forest.
        terminal: Whether to count only the leaves, or all nodes.

    >>> import rtree as rt
    >>> rt.set_seed(1)
    >>> forest = rt.randomForest("Species ~ .", data=rt.data("iris"), ntree=3, importance=True)
    >>> rt.treesize(forest, terminal=False).tolist()
    [11, 13, 15]
    """
    fit = check_ensemble("treesize", x)
    sizes = fit.leaf_counts() if check_flag("terminal", terminal) else fit.node_counts()
    return pd.Series(sizes, tree_numbers(len(sizes)), name="leaves" if terminal else "nodes")


@checked
def varUsed(x: EnsembleFit, by_tree: bool = False, count: bool = True) -> Any:
    """Say which predictors the trees split on.

    Args:
        x: A forest.
        by_tree: Whether to answer for each tree.
        count: Whether to count each predictor's splits, or only to list those in use.

    Returns:
        The counts as a Series, or with `by_tree` as a frame with a column per tree. Without
        `count`, an array of the predictors' numbers from 1, or with `by_tree` a list of arrays.

    >>> import rtree as rt
    >>> forest = rt.randomForest("Species ~ .", data=rt.data("iris"), ntree=10, maxnodes=2, seed=1)
    >>> int(rt.varUsed(forest).sum())
    10
    """
    fit, by_tree = check_ensemble("varUsed", x), check_flag("by_tree", by_tree)
    packed, names = fit.trees.packed, list(fit.schema.names)
    is_split = ~packed.is_leaf
    variables = packed.nodes["variable"][is_split].astype(np.int64)
    if not by_tree:
        totals = np.bincount(variables, minlength=len(names))
        if check_flag("count", count):
            return pd.Series(totals, names, name="splits")
        return np.flatnonzero(totals) + 1
    check_table_size("by_tree", len(names), fit.ntree)
    owners = np.repeat(np.arange(fit.ntree), fit.node_counts())[is_split]
    counts = np.bincount(owners * len(names) + variables, minlength=fit.ntree * len(names))
    table = counts.reshape(fit.ntree, len(names))
    if check_flag("count", count):
        return pd.DataFrame(table.T, names, tree_numbers(fit.ntree))
    return [np.flatnonzero(line) + 1 for line in table]


def _split_points(tree: Tree, schema: Schema) -> Any:
    """Return doubles, or Python numbers if a factor has more levels than a double has bits."""
    variables = np.where(tree.is_leaf, -1, tree.nodes["variable"])
    points: Any = np.where(tree.is_leaf, 0.0, tree.nodes["cut"])
    for variable in np.intersect1d(variables, np.flatnonzero(schema.n_levels)):
        predictor, splits = schema.predictors[variable], np.flatnonzero(variables == variable)
        if predictor.ordered:
            points[splits] += 1
            continue
        if len(predictor.levels) > BITS_IN_A_DOUBLE:
            points = points.astype(object)
        goes_left = _branches_of_levels(tree, splits, len(predictor.levels)) == 0
        bits = np.packbits(goes_left, axis=1, bitorder="little")
        points[splits] = [int.from_bytes(mask.tobytes(), "little") for mask in bits]
    return points


def _branches_of_levels(tree: Tree, splits: Ints, n_levels: int) -> Ints:
    """Return ``branch[split, level]``, by routing every level through each split alone."""
    nodes = np.concatenate([tree.nodes[splits], blank_nodes(2)], dtype=tree.nodes.dtype)
    nodes["variable"], nodes["first_child"] = 0, len(splits)
    levels = np.arange(n_levels)
    starts = np.repeat(np.arange(len(splits)), n_levels)
    stumps = Tree(nodes, tree.level_table)
    ends = find_nodes(stumps, levels[None].astype(np.float64), np.tile(levels, len(splits)), starts)
    return ends.reshape(len(splits), n_levels) - len(splits)
