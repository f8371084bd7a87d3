"""Our trees in the form that shap takes, so that both explain the same model."""

import numpy as np

import rtree as rt
from rtree.trees.combination import LinkedSum, Vote
from rtree.trees.structure import AT_MOST, NOT_BELOW


def as_shap_model(fit, event=0):
    """Every split must be on a number. A gbm's third child, for missing values, is left out."""
    if isinstance(fit, rt.TreeFit):
        own = fit.statistics
        return {"trees": [as_shap_tree(fit.tree, own.probabilities[:, event], own.weight)]}
    combination, trees, start = fit.combination, [], 0.0
    for k, tree in enumerate(fit.trees):
        values = tree.leaf_values == event if isinstance(combination, Vote) else tree.leaf_values
        if isinstance(combination, LinkedSum):
            start = fit.initF
        else:
            values = values / fit.ntree
        trees.append(as_shap_tree(tree, values, fit.trees.part(k, k + 1).node_weights))
    return {"trees": trees, "base_offset": start}


def as_shap_tree(tree, values, weights):
    nodes, is_leaf = tree.nodes, tree.is_leaf
    first, is_reversed = nodes["first_child"], nodes["kind"] == NOT_BELOW
    below = np.nextafter(nodes["cut"], -np.inf)
    return {
        "children_left": np.where(is_leaf, -1, first + is_reversed),
        "children_right": np.where(is_leaf, -1, first + ~is_reversed),
        "children_default": np.where(is_leaf, -1, first + nodes["fallback"].clip(0, 1)),
        "features": np.where(is_leaf, -1, nodes["variable"]),
        "thresholds": np.where(nodes["kind"] == AT_MOST, nodes["cut"], below),
        "values": np.where(is_leaf, values, 0.0)[:, None],
        # shap refuses a weight of 0 even at a third child, which it never reaches.
        "node_sample_weight": np.where(weights > 0, weights, 1.0).astype(np.float64),
    }
