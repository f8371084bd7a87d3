"""Which branch a row takes, and how many rows at once are sent down a tree.

`apply_split` is the rule for one split, and `first_to_place` the rule for surrogates. The growers,
partial dependence and Shapley values call them too.
"""

import math
from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints, Record, Records
from rtree.base.jit import by_class, inlined, kernel, subroutine
from rtree.base.processor import prefetch
from rtree.trees.compact import is_compact
from rtree.trees.compact_routing import CompactRouter, descend_compact, route_compact
from rtree.trees.structure import (
    AT_MOST,
    BELOW,
    LEAF,
    LEVELS,
    LINEAR,
    NOT_BELOW,
    RANKED_LEVELS,
    UNKNOWN,
    Tree,
)

# A node with this many rows divides them between its children in one pass (`_route`).
FEWEST_ROWS_TO_DIVIDE = 8
# Rows of smaller nodes descend in blocks, a level at a time (`_descend`), so that the processor
# overlaps their memory reads. A block's predictors should stay in the first-level cache meanwhile.
ROWS_PER_BLOCK = 256


class Router(NamedTuple):
    """Scratch space for sending rows down trees. It is int32, and each thread has its own."""

    moving: Ints  # the positions of a block's rows that have not reached a leaf
    lists: Ints  # the rows, node by node; a node's children are listed in the other half
    waiting: Ints  # a stack of nodes, each with the start and the count of its rows in `lists`
    deferred_rows: Ints  # those left for `_descend`, and the nodes they are at
    deferred_nodes: Ints
    ends: Ints  # by row

    @classmethod
    def of_size(cls, most_at_once: int, n_rows: int) -> "Router":
        sizes = ROWS_PER_BLOCK, 2 * most_at_once, (most_at_once + 2, 3), most_at_once, most_at_once
        return cls(*(np.empty(size, np.int32) for size in (*sizes, n_rows)))


@inlined
def apply_split(
    kind: int, cut: float, levels: Ints, start: int, value: float, otherwise: int
) -> int:
    """Return the branch of a value, or `otherwise` if it is missing or of an unknown level.

    A loop that passes `kind` as a constant has no jumps, which the processor would mispredict.
    """
    is_missing = math.isnan(value)
    if kind == AT_MOST or kind == LINEAR:
        branch = int(value > cut)
    elif kind == LEVELS or kind == RANKED_LEVELS:
        entry = levels[np.uint64(start + int(value if value > 0 else 0.0))]
        is_missing |= entry == UNKNOWN
        branch = int(entry) if kind == LEVELS else int(entry > cut)
    else:
        branch = int((value < cut) != (kind == BELOW))
    return branch ^ ((branch ^ otherwise) & -int(is_missing))  # `otherwise` if it is missing


@inlined
def branch_for_value(split: Record, levels: Ints, value: float) -> int:
    """Return the branch that `split` gives to its tested value, or UNKNOWN."""
    return apply_split(split["kind"], split["cut"], levels, split["start"], value, UNKNOWN)


@inlined
def branch_or_fallback(split: Record, levels: Ints, value: float) -> int:
    """The same, with the fallback in place of UNKNOWN. Surrogates are not tried."""
    fallback = split["fallback"]
    return apply_split(split["kind"], split["cut"], levels, split["start"], value, fallback)


@inlined
def first_to_place(
    surrogates: Records, start: int, stop: int, levels: Ints, x: Floats, row: int
) -> tuple[int, int]:
    """Try ``surrogates[start:stop]`` in turn, until one of them places the row.

    Return its position and its branch, or else `stop` and UNKNOWN.
    """
    for at in range(start, stop):
        surrogate = surrogates[at]
        value = x[np.uint64(surrogate["variable"]), np.uint64(row)]
        branch = branch_for_value(surrogate, levels, value)
        if branch != UNKNOWN:
            return at, branch
    return stop, UNKNOWN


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
    branch = branch_for_value(split, tree.level_table, tested_value(tree, split, x, row))
    if branch == UNKNOWN:
        branch = _branch_without_primary(tree, node, x, row)
        if branch < 0:
            return node
    return split["first_child"] + branch


@subroutine
def _branch_without_primary(tree: Tree, node: int, x: Floats, row: int) -> int:
    if len(tree.surrogate_bounds) > 0:
        start, stop = tree.surrogate_bounds[node], tree.surrogate_bounds[node + 1]
        _, branch = first_to_place(tree.surrogates, start, stop, tree.level_table, x, row)
        if branch != UNKNOWN:
            return branch
    return tree.nodes[node]["fallback"]


@subroutine
def _descend(router: Router, tree: Tree, x: Floats, rows: Ints, nodes: Ints) -> None:
    moving = router.moving
    for first in range(0, len(rows), ROWS_PER_BLOCK):
        n_moving = 0
        for i in range(first, min(first + ROWS_PER_BLOCK, len(rows))):
            moving[n_moving] = i
            n_moving += tree.nodes[nodes[i]]["kind"] != LEAF
        while n_moving > 0:
            still_moving = 0
            for at in range(n_moving):
                position = np.uint32(moving[np.uint64(at)])
                node = nodes[position]
                child = next_node(tree, node, x, rows[position])
                nodes[position] = child
                moving[np.uint64(still_moving)] = position
                still_moving += (child != node) & (tree.nodes[np.uint64(child)]["kind"] != LEAF)
            n_moving = still_moving


@subroutine
def _route(router: Router, tree: Tree, x: Floats, rows: Ints, nodes: Ints) -> None:
    """Divide the rows node by node while they are many, and let the rest descend."""
    lists, waiting, half = router.lists, router.waiting, len(router.lists) // 2
    for i in range(len(rows)):
        lists[i] = rows[i]
    waiting[0, 0], waiting[0, 1], waiting[0, 2] = 0, 0, len(rows)
    n_waiting, n_deferred = 1, 0
    while n_waiting > 0:
        n_waiting -= 1
        entry = waiting[np.uint64(n_waiting)]
        node, start, count = entry[0], entry[1], entry[2]
        split, own = tree.nodes[np.uint32(node)], lists[np.uint64(start) :]
        if split["kind"] == LEAF:
            for i in range(count):
                router.ends[np.uint32(own[i])] = node
        elif count < FEWEST_ROWS_TO_DIVIDE or not _decides_alone(tree, split):
            for i in range(count):
                at = np.uint64(n_deferred + i)
                router.deferred_rows[at], router.deferred_nodes[at] = own[i], node
            n_deferred += count
        else:
            prefetch(tree.nodes, split["first_child"])
            prefetch(tree.nodes, split["first_child"] + 1)
            start = start + half if start < half else start - half
            n_left = _divide(tree, split, x, own, count, lists[np.uint64(start) :])
            entry[0] = split["first_child"] + 1
            entry[1] = start + n_left
            entry[2] = count - n_left
            n_waiting += count > n_left
            entry = waiting[np.uint64(n_waiting)]
            entry[0], entry[1], entry[2] = split["first_child"], start, n_left
            n_waiting += n_left > 0
    _descend(router, tree, x, router.deferred_rows[:n_deferred], router.deferred_nodes)
    for i in range(n_deferred):
        router.ends[np.uint32(router.deferred_rows[i])] = router.deferred_nodes[i]
    for i in range(len(rows)):
        nodes[i] = router.ends[np.uint32(rows[i])]


@inlined
def _decides_alone(tree: Tree, split: Record) -> bool:
    """Say whether one variable sends every row to one of two children."""
    is_simple = (split["n_children"] == 2) & (split["kind"] != LINEAR) & (split["fallback"] >= 0)
    return is_simple & (len(tree.surrogate_bounds) == 0)


@inlined
def _divide(tree: Tree, split: Record, x: Floats, rows: Ints, count: int, target: Ints) -> int:
    """List the left rows from the front of `target` and the rest from the back; count the left."""
    # As a constant, each kind gets a loop of its own.
    if split["kind"] == AT_MOST:
        return _divide_as(AT_MOST, tree, split, x, rows, count, target)
    if split["kind"] == RANKED_LEVELS:
        return _divide_as(RANKED_LEVELS, tree, split, x, rows, count, target)
    if split["kind"] == LEVELS:
        return _divide_as(LEVELS, tree, split, x, rows, count, target)
    kind = BELOW if split["kind"] == BELOW else NOT_BELOW
    return _divide_as(kind, tree, split, x, rows, count, target)


@inlined
def _divide_as(
    kind: int, tree: Tree, split: Record, x: Floats, rows: Ints, count: int, target: Ints
) -> int:
    values, levels = x[np.uint32(split["variable"])], tree.level_table
    cut, start, fallback = split["cut"], split["start"], split["fallback"]
    back = count - 1
    for i in range(count):
        row = rows[i]
        # The row is written to the next free place on both sides, and only its own side moves on.
        target[np.uint64(i + back - count + 1)] = target[np.uint64(back)] = row
        back -= apply_split(kind, cut, levels, start, values[np.uint32(row)], fallback)
    return back + 1


AnyRouter = Router | CompactRouter

# (router, tree, x, rows, nodes): move ``rows[i]`` down from ``nodes[i]`` as far as it goes, and
# leave the result there. Both are int32.
descend = by_class({Router: _descend, CompactRouter: descend_compact})

# The same from the root, whatever `nodes` holds. The rows must ascend.
route = by_class({Router: _route, CompactRouter: route_compact})


def router_for(tree: Tree, most_at_once: int = 0, n_rows: int = 0) -> AnyRouter:
    """Return the scratch space for this tree's records. Only `route` needs the two sizes."""
    return CompactRouter.empty() if is_compact(tree) else Router.of_size(most_at_once, n_rows)


@kernel
def _find_nodes(router: Router, tree: Tree, x: Floats, rows: Ints, nodes: Ints) -> None:
    _descend(router, tree, x, rows, nodes)


def find_nodes(tree: Tree, x: Floats, rows: Ints | None = None, start: Ints | int = 0) -> Ints:
    """Return the node where each row ends: a leaf, or an inner node that could not place it."""
    rows = np.arange(x.shape[1], dtype=np.int32) if rows is None else rows.astype(np.int32)
    nodes = np.full(len(rows), start, np.int32)
    _find_nodes(Router.of_size(0, 0), tree, x, rows, nodes)
    return nodes


def find_shares(tree: Tree, x: Floats, node_weights: Floats) -> tuple[Ints, Ints, Floats]:
    """Like `find_nodes`, but share a row among the children of a node whose fallback is SPREAD.

    Return parallel arrays of row, final node and share. Each row's shares add up to 1.
    """
    rows = np.arange(x.shape[1])
    nodes, shares = find_nodes(tree, x), np.ones(len(rows))
    spreads = tree.spreads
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
