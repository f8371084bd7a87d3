"""A shorter record for trees that only test ``x <= cut``, as most forests do.

It takes two thirds of the memory, and has a walk of its own in `compact_routing`. Only ensembles
hold it; a tree that is taken out of one has full records again.
"""

import numpy as np

from rtree.base.arrays import Records
from rtree.base.jit import kernel
from rtree.trees.structure import AT_MOST, LEAF, NODE, Tree

# The fields mean what they do in NODE. In a leaf, all but LEAF_VALUE are 0.
THRESHOLD_NODE = np.dtype(
    [
        ("cut", np.float64),
        ("first_child", np.int32),
        ("variable", np.uint16),
        ("kind", np.uint8),
        ("fallback", np.int8),
    ],
    align=True,
)
LAST_VARIABLE = np.iinfo(np.uint16).max


def is_compact(tree: Tree) -> bool:
    return tree.nodes.dtype == THRESHOLD_NODE


def compacted(tree: Tree) -> Tree:
    """Return the tree in short records, or as it is if they cannot hold it."""
    if is_compact(tree) or any(map(len, tree[1:])):
        return tree
    short = np.empty(tree.n_nodes, THRESHOLD_NODE)
    return Tree(short) if _shorten(tree.nodes, short) else tree


def expanded(tree: Tree) -> Tree:
    """Return the tree in full records."""
    if not is_compact(tree):
        return tree
    nodes = np.zeros(tree.n_nodes, NODE)
    for field in THRESHOLD_NODE.names or ():
        nodes[field] = tree.nodes[field]
    nodes["n_children"] = ~tree.is_leaf * np.uint16(2)
    return tree._replace(nodes=nodes)


@kernel
def _shorten(nodes: Records, short: Records) -> bool:
    """Copy the nodes, and say whether all of them fit."""
    all_fit = True
    for at in range(len(nodes)):
        node, copy = nodes[at], short[at]
        is_split = node["kind"] != LEAF
        copy["cut"], copy["kind"] = node["cut"], node["kind"]
        copy["first_child"] = node["first_child"] * is_split
        copy["variable"] = node["variable"] * is_split
        copy["fallback"] = node["fallback"] * is_split
        fits = (node["kind"] == AT_MOST) & (node["fallback"] >= 0)
        all_fit &= (fits & (node["variable"] <= LAST_VARIABLE)) | (not is_split)
    return all_fit
