"""Which branch a row takes. Everything that sends rows down a tree does it through here."""

import math

import numpy as np

from rtree.arrays import Floats, Ints, Record
from rtree.jit import inlined, kernel, subroutine
from rtree.tree.structure import (
    AT_MOST,
    BELOW,
    LEAF,
    LEVELS,
    LINEAR,
    RANKED_LEVELS,
    SPREAD,
    UNKNOWN,
    Tree,
)

# Rows descend together, a level at a time, so that the processor overlaps their memory reads.
# A block's predictors should stay in the first-level cache meanwhile.
ROWS_PER_BLOCK = 256


@inlined
def branch_for_value(tree: Tree, split: Record, value: float) -> int:
    """Return the branch that `split` gives to its tested value, or UNKNOWN."""
    if math.isnan(value):
        return UNKNOWN
    if split["kind"] == AT_MOST or split["kind"] == LINEAR:
        return np.int64(value > split["cut"])  # type: ignore[return-value]
    if split["kind"] == LEVELS or split["kind"] == RANKED_LEVELS:
        entry = tree.level_table[split["start"] + np.int64(value)]
        if split["kind"] == LEVELS or entry == UNKNOWN:
            return entry
        return np.int64(entry > split["cut"])  # type: ignore[return-value]
    return np.int64((value < split["cut"]) != (split["kind"] == BELOW))  # type: ignore[return-value]


@inlined
def tested_value(tree: Tree, split: Record, x: Floats, row: int) -> float:
    """Return the number that `split` tests in a row."""
    if split["kind"] != LINEAR:
        return x[np.uint64(split["variable"]), np.uint64(row)]
    total = 0.0
    for at in range(split["start"], split["start"] + split["variable"]):
        total += tree.terms[at]["coefficient"] * x[tree.terms[at]["variable"], row]
    return total


@inlined
def next_node(tree: Tree, node: int, x: Floats, row: int) -> int:
    """Return the child that a row moves to from an inner node, or the node itself if it stays."""
    split = tree.nodes[np.uint64(node)]
    branch = branch_for_value(tree, split, tested_value(tree, split, x, row))
    if branch == UNKNOWN:
        branch = _branch_without_primary(tree, node, x, row)
        if branch < 0:
            return node
    return split["first_child"] + branch


@subroutine
def _branch_without_primary(tree: Tree, node: int, x: Floats, row: int) -> int:
    if len(tree.surrogate_bounds) > 0:
        for at in range(tree.surrogate_bounds[node], tree.surrogate_bounds[node + 1]):
            surrogate = tree.surrogates[at]
            branch = branch_for_value(tree, surrogate, tested_value(tree, surrogate, x, row))
            if branch != UNKNOWN:
                return branch
    return tree.nodes[node]["fallback"]


@subroutine
def descend(tree: Tree, x: Floats, rows: Ints, nodes: Ints, moving: Ints) -> None:
    """Move ``rows[i]`` down from ``nodes[i]`` as far as it goes, and leave the result there.

    All three are int32. `moving` is scratch space of ROWS_PER_BLOCK entries.
    """
    for first in range(0, len(rows), ROWS_PER_BLOCK):
        n_moving = 0
        for i in range(first, min(first + ROWS_PER_BLOCK, len(rows))):
            moving[n_moving] = i
            n_moving += tree.nodes[nodes[i]]["kind"] != LEAF
        while n_moving > 0:
            still_moving = 0
            for at in range(n_moving):
                i = np.uint32(moving[np.uint64(at)])
                node = nodes[i]
                child = next_node(tree, node, x, rows[i])
                nodes[i] = child
                moving[np.uint64(still_moving)] = i
                still_moving += (child != node) & (tree.nodes[np.uint64(child)]["kind"] != LEAF)
            n_moving = still_moving


@kernel
def _descend(tree: Tree, x: Floats, rows: Ints, nodes: Ints, moving: Ints) -> None:
    descend(tree, x, rows, nodes, moving)


def find_nodes(tree: Tree, x: Floats, rows: Ints | None = None, start: Ints | int = 0) -> Ints:
    """Return the node where each row ends: a leaf, or an inner node that could not place it."""
    rows = np.arange(x.shape[1], dtype=np.int32) if rows is None else rows.astype(np.int32)
    nodes = np.full(len(rows), start, np.int32)
    _descend(tree, x, rows, nodes, np.empty(ROWS_PER_BLOCK, np.int32))
    return nodes


def find_shares(tree: Tree, x: Floats, node_weights: Floats) -> tuple[Ints, Ints, Floats]:
    """Like `find_nodes`, but share a row among the children of a node whose fallback is SPREAD.

    Return parallel arrays of row, final node and share. Each row's shares add up to 1.
    """
    rows = np.arange(x.shape[1])
    nodes, shares = find_nodes(tree, x), np.ones(len(rows))
    spreads = (tree.nodes["fallback"] == SPREAD) & ~tree.is_leaf
    finished = []
    while (waiting := spreads[nodes]).any():
        finished.append((rows[~waiting], nodes[~waiting], shares[~waiting]))
        parents = tree.nodes[nodes[waiting]]
        counts = parents["n_children"].astype(np.int64)
        offsets = np.cumsum(counts) - counts
        children = np.repeat(parents["first_child"] - offsets, counts) + np.arange(counts.sum())
        totals = np.add.reduceat(node_weights[children], offsets)
        shares = np.repeat(shares[waiting] / totals, counts) * node_weights[children]
        reached = shares > 0
        rows, shares = np.repeat(rows[waiting], counts)[reached], shares[reached]
        nodes = find_nodes(tree, x, rows, children[reached])
    finished.append((rows, nodes, shares))
    all_rows, all_nodes, all_shares = zip(*finished, strict=True)
    return np.concatenate(all_rows), np.concatenate(all_nodes), np.concatenate(all_shares)
