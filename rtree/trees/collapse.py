"""Turn inner nodes into leaves and renumber what is left. Every pruner ends here."""

from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Flags, Ints
from rtree.trees.structure import LINEAR, Tree, blank_nodes


class Collapsed(NamedTuple):
    tree: Tree
    kept: Ints  # for each new node, the old node that it was
    moved_to: Ints  # for each old node, the new node that now holds its rows


def collapse(tree: Tree, to_leaf: Flags) -> Collapsed:
    """Make leaves of the marked nodes, and drop everything below them."""
    ends_here = to_leaf | tree.is_leaf
    survivors, ends = [0], ends_here.tolist()
    for node, parent in enumerate(tree.parents()[1:].tolist(), start=1):
        survivors.append(survivors[parent] if ends[survivors[parent]] else node)
    kept, moved_to = np.unique(survivors, return_inverse=True)

    nodes = tree.nodes[kept]
    nodes["first_child"] = moved_to[nodes["first_child"]]
    nodes[ends_here[kept]] = blank_nodes(1)
    smaller = _with_surrogates_of(tree._replace(nodes=nodes), kept, ~ends_here)
    return Collapsed(_without_unused_terms(smaller), kept, moved_to.astype(np.int32))


def subtree(tree: Tree, root: int) -> tuple[Tree, Ints]:
    """Return the tree from `root` down, and each old node's place in it or else -1."""
    is_kept = np.arange(tree.n_nodes) == root
    for node, parent in enumerate(tree.parents()[1:].tolist(), start=1):
        is_kept[node] |= is_kept[parent]
    kept, places = np.flatnonzero(is_kept), np.where(is_kept, np.cumsum(is_kept) - 1, -1)
    nodes = tree.nodes[kept]
    nodes["first_child"] = np.maximum(places[nodes["first_child"]], 0)
    smaller = _with_surrogates_of(tree._replace(nodes=nodes), kept, ~tree.is_leaf)
    return _without_unused_terms(smaller), places.astype(np.int32)


def _with_surrogates_of(tree: Tree, kept: Ints, still_split: Flags) -> Tree:
    if len(tree.surrogate_bounds) == 0:
        return tree
    counts = np.diff(tree.surrogate_bounds)
    keeps_surrogates = np.zeros(len(counts), dtype=bool)
    keeps_surrogates[kept] = still_split[kept]
    bounds = np.concatenate([[0], np.cumsum((counts * keeps_surrogates)[kept])])
    return tree._replace(
        surrogates=tree.surrogates[np.repeat(keeps_surrogates, counts)],
        surrogate_bounds=bounds.astype(np.int32),
    )


def _without_unused_terms(tree: Tree) -> Tree:
    """Drop the terms of removed linear splits, so that their variables no longer count as used."""
    linear = np.flatnonzero(tree.nodes["kind"] == LINEAR)
    counts = tree.nodes["variable"][linear]
    starts = np.cumsum(counts) - counts
    positions = np.repeat(tree.nodes["start"][linear] - starts, counts) + np.arange(counts.sum())
    tree.nodes["start"][linear] = starts
    return tree._replace(terms=tree.terms[positions])
