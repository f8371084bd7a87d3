"""Checks that routing can follow a tree without leaving its arrays. The kernels check nothing."""

from itertools import pairwise

import numpy as np

from rtree.base.arrays import Flags, Ints, Records
from rtree.base.integrity import check_codes, require
from rtree.trees.compact import THRESHOLD_NODE, expanded, is_compact
from rtree.trees.ensemble import Ensemble
from rtree.trees.structure import (
    AT_MOST,
    BELOW,
    LEAF,
    LEVELS,
    LINEAR,
    NODE,
    RANKED_LEVELS,
    SPREAD,
    TERM,
    UNKNOWN,
    Tree,
)

NODES, LEVEL_TABLE, TERMS, SURROGATES, SURROGATE_BOUNDS = range(len(Tree._fields))
_OTHER_TYPES = (np.int32, TERM, NODE, np.int32)
# Trees are checked some at a time, so that the arrays in between stay in the processor's cache.
NODES_PER_BATCH = 2**15


def validate_tree(tree: Tree, n_levels: Ints) -> None:
    _check_arrays(tree, NODE)
    _check_trees(tree, np.array([[0] * len(tree), list(map(len, tree))]), n_levels, SPREAD)


def validate_two_way_splits(splits: Records, tree: Tree, n_levels: Ints) -> None:
    """Check splits that lie outside a tree's nodes, but use its level table."""
    bounds = np.array([[0] * len(tree), list(map(len, tree))])
    owners = np.zeros(len(splits), np.int64)
    _check_splits(splits, owners + 2, owners, tree.level_table, bounds, n_levels)


def validate_ensemble(ensemble: Ensemble, n_levels: Ints, n_classes: int) -> None:
    """`n_classes` is 0 if the leaves hold numbers."""
    packed, bounds = ensemble.packed, ensemble.bounds
    _check_arrays(packed, THRESHOLD_NODE if is_compact(packed) else NODE)
    require(
        bounds.dtype == np.int64
        and bounds.shape[1:] == (len(packed),)
        and len(bounds) > 1
        and (bounds[0] == 0).all()
        and (bounds[1:] >= bounds[:-1]).all()
        and bounds[-1].tolist() == list(map(len, packed)),
        "the trees' bounds do not divide their arrays",
    )
    if (weights := ensemble.node_weights) is not None:
        require(
            weights.dtype.kind == "f" and weights.shape == (packed.n_nodes,),
            "node_weights has the wrong shape",
        )
        require(
            0 <= weights.min(initial=0) <= weights.max(initial=0) < np.inf,
            "a node's weight is out of range",
        )
    step = max(1, NODES_PER_BATCH * len(ensemble) // max(packed.n_nodes, 1))
    for first in range(0, len(ensemble), step):
        part = ensemble.part(first, first + step)
        batch = part.packed
        if is_compact(batch):
            _check_compact(batch.nodes)
        _check_trees(expanded(batch), part.bounds, n_levels, lowest_fallback=0)
        if n_classes:
            check_codes(batch.leaf_values[batch.is_leaf], n_classes, "a leaf's class")


def _check_compact(nodes: Records) -> None:
    """The walk down compact records takes every node for a threshold, a leaf too."""
    is_blank = (nodes["first_child"] | nodes["variable"] | nodes["fallback"]) == 0
    fits = np.where(nodes["kind"] == LEAF, is_blank, nodes["kind"] == AT_MOST)
    require(fits.all(), "a compact node is neither a threshold nor a plain leaf")


def _check_arrays(tree: Tree, node_type: np.dtype) -> None:
    for name, array, dtype in zip(Tree._fields, tree, (node_type, *_OTHER_TYPES), strict=True):
        require(array.ndim == 1 and array.dtype == dtype, f"a tree's {name} has the wrong type")


def _check_trees(trees: Tree, bounds: Ints, n_levels: Ints, lowest_fallback: int) -> None:
    """Check trees that lie end to end, tree k from ``bounds[k]`` on."""
    sizes = np.diff(bounds, axis=0)
    require((sizes[:, NODES] > 0).all(), "a tree has no root")
    nodes = trees.nodes
    is_inner = nodes["kind"] != LEAF
    require(((nodes["n_children"] > 0) == is_inner).all(), "a leaf has children, or a split none")
    inner = np.flatnonzero(is_inner)
    owners = np.repeat(np.arange(len(sizes)), np.diff(np.searchsorted(inner, bounds[:, NODES])))
    splits = nodes.take(inner)
    n_branches = splits["n_children"].astype(np.int64)
    # Collapsing looks up every node's first child, a leaf's too.
    firsts = nodes["first_child"]
    in_tree = (firsts >= 0) & (firsts < np.repeat(sizes[:, NODES], sizes[:, NODES]))
    require(in_tree.all(), "a node's child is out of range")
    _check_children(inner, splits["first_child"], n_branches, owners, bounds[:, NODES])
    fallbacks = splits["fallback"]
    require(
        ((fallbacks >= lowest_fallback) & (fallbacks < n_branches)).all(), "a fallback is wrong"
    )
    check_codes(trees.terms["variable"], len(n_levels), "a linear term's variable")
    _check_splits(splits, n_branches, owners, trees.level_table, bounds, n_levels)
    if len(trees.surrogates) or len(trees.surrogate_bounds):
        at = _nodes_of_surrogates(trees, bounds)
        require(is_inner[at].all(), "a leaf has surrogates")
        require((trees.surrogates["kind"] != LINEAR).all(), "a surrogate is a linear split")
        of = np.searchsorted(inner, at)
        _check_splits(
            trees.surrogates, n_branches[of], owners[of], trees.level_table, bounds, n_levels
        )


def _check_children(inner: Ints, firsts: Ints, counts: Ints, owners: Ints, roots: Ints) -> None:
    """Every node but a root must be the child of exactly one earlier node of its own tree."""
    starts = roots[owners] + firsts
    stops = starts + counts
    require(((starts > inner) & (stops <= roots[owners + 1])).all(), "a node's child is misplaced")
    size = roots[-1] + 1
    n_parents = np.cumsum(np.bincount(starts, None, size) - np.bincount(stops, None, size))
    n_parents[roots] += 1
    require((n_parents == 1).all(), "the nodes do not form a tree")


def _check_splits(
    splits: Records, n_branches: Ints, owners: Ints, level_table: Ints, bounds: Ints, n_levels: Ints
) -> None:
    kinds, variables = splits["kind"], splits["variable"].astype(np.int64)
    check_codes(kinds, LINEAR + 1, "a split's kind", lowest=LEAF + 1)
    fallbacks = splits["fallback"] if "fallback" in (splits.dtype.names or ()) else 0
    # gbm's splits have a third branch, to which only the fallback leads.
    n_tested = n_branches - ((kinds == BELOW) & (n_branches == 3) & (fallbacks == 2))
    require(((n_tested == 2) | (kinds == LEVELS)).all(), "a comparison has not two branches")
    is_linear = kinds == LINEAR
    check_codes(variables[~is_linear], len(n_levels), "a split's variable")

    def spans(chosen: Flags, lengths: Ints, field: int) -> tuple[Ints, Ints]:
        starts, own = splits["start"][chosen].astype(np.int64), owners[chosen]
        firsts = bounds[own, field] + starts
        fit = (starts >= 0) & (lengths > 0) & (firsts + lengths <= bounds[own + 1, field])
        require(fit.all(), f"a split points outside the {Tree._fields[field]}")
        return firsts, firsts + lengths

    spans(is_linear, variables[is_linear], TERMS)
    is_ranked, is_listed = kinds == RANKED_LEVELS, kinds == LEVELS
    spans(is_ranked, n_levels[variables[is_ranked]], LEVEL_TABLE)
    starts, stops = spans(is_listed, n_levels[variables[is_listed]], LEVEL_TABLE)
    require(level_table.min(initial=0) >= UNKNOWN, "a level's branch is out of range")
    for count in np.unique(n_branches[is_listed]).tolist():
        n_beyond = np.concatenate([[0], np.cumsum(level_table >= count)])
        chosen = n_branches[is_listed] == count
        in_range = n_beyond[stops[chosen]] == n_beyond[starts[chosen]]
        require(in_range.all(), "a level's branch is out of range")


def _nodes_of_surrogates(trees: Tree, bounds: Ints) -> Ints:
    """Return the node that each surrogate belongs to."""
    owners = []
    for start, stop in pairwise(bounds):
        own = trees.surrogate_bounds[start[SURROGATE_BOUNDS] : stop[SURROGATE_BOUNDS]]
        n_nodes, n_surrogates = (stop - start)[[NODES, SURROGATES]]
        if len(own) == 0 and n_surrogates == 0:
            continue
        require(
            len(own) == n_nodes + 1
            and (own[0], own[-1]) == (0, n_surrogates)
            and (own[1:] >= own[:-1]).all(),
            "the surrogates' bounds are wrong",
        )
        owners.append(np.repeat(np.arange(start[NODES], stop[NODES]), np.diff(own)))
    return np.concatenate([np.zeros(0, np.int64), *owners])
