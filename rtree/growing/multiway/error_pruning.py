"""C4.5's pruning, which judges a subtree by a pessimistic estimate of its errors."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints, Record, Records
from rtree.base.jit import kernel, subroutine
from rtree.growing.multiway.walk import (
    FINISHED,
    READS_PER_CALL,
    TINY,
    Rows,
    Walk,
    start_walk,
    step,
    weigh,
)
from rtree.trees.structure import LEAF, Tree, blank_nodes

LEAST_ERRORS_SAVED = 1e-3  # on the training rows, by any subtree that is kept
SIMPLICITY_BONUS = 0.1  # the estimated errors that a smaller tree may add and still be preferred


class Pruning(NamedTuple):
    confidence: float
    z: float  # the normal deviate with `confidence` above it
    may_raise: bool


def without_useless_splits(tree: Tree, errors: Floats) -> Tree:
    """Remove the subtrees that get no more training rows right than a leaf would."""
    nodes = tree.nodes.copy()
    _end_useless_splits(nodes, errors.copy())
    return _reachable_part(tree._replace(nodes=nodes))


def prune_by_estimated_errors(tree: Tree, rows: Rows, confidence: float, may_raise: bool) -> Tree:
    """Bottom-up, replace a subtree by a leaf or by its heaviest branch if that looks no worse."""
    walk = start_walk(tree._replace(nodes=tree.nodes.copy()), rows)
    trial = walk._replace(visits=walk.visits.copy())
    pruning = Pruning(confidence, -NormalDist().inv_cdf(confidence), may_raise)
    estimates, cursor = np.zeros(tree.n_nodes), 0
    while True:
        cursor, is_done = _prune_some(walk, trial, estimates, pruning, cursor)
        if is_done:
            return _reachable_part(walk.tree)


@kernel
def _end_useless_splits(nodes: Records, errors: Floats) -> None:
    """Mark useless splits as leaves. `errors` turns from each node's into its whole subtree's."""
    for node in range(len(nodes) - 1, -1, -1):
        split = nodes[node]
        if split["kind"] != LEAF:
            in_subtree = 0.0
            for child in range(split["first_child"], split["first_child"] + split["n_children"]):
                in_subtree += errors[child]
            if in_subtree >= errors[node] - LEAST_ERRORS_SAVED:
                split["kind"] = LEAF
            errors[node] = in_subtree


@kernel
def _prune_some(
    walk: Walk, trial: Walk, estimates: Floats, pruning: Pruning, cursor: int
) -> tuple[int, bool]:
    """Prune until READS_PER_CALL. `estimates` gets the errors of each finished node's subtree."""
    reads = 0
    while reads < READS_PER_CALL:
        if cursor >= 0:
            weigh(walk, cursor)
        else:
            node = ~cursor
            was_raised, n_read = _prune_node(walk, trial, estimates, pruning, node)
            reads += n_read
            if was_raised:
                cursor = node  # The branch has new cases, so it is pruned afresh.
            elif cursor == FINISHED:
                return cursor, True
        cursor = step(walk, cursor)
    return cursor, False


@subroutine
def _prune_node(
    walk: Walk, trial: Walk, estimates: Floats, pruning: Pruning, node: int
) -> tuple[bool, int]:
    """Return whether a branch took the node's place, and the cases read to decide."""
    split = walk.tree.nodes[node]
    as_leaf = estimates[node] = _estimated_errors(walk.visits[node], pruning)
    if split["kind"] == LEAF:
        return False, 1
    as_tree, heaviest = 0.0, split["first_child"]
    for child in range(split["first_child"], split["first_child"] + split["n_children"]):
        as_tree += estimates[child]
        # J48 parity: of equally heavy branches, the last is the one tried.
        if walk.visits[child]["weight"] > walk.visits[heaviest]["weight"] - TINY:
            heaviest = child
    as_branch, reads = math.inf, 1
    if pruning.may_raise:
        as_branch, reads = _errors_if_raised(walk, trial, estimates, pruning, heaviest)

    if as_leaf < min(as_tree, as_branch) + SIMPLICITY_BONUS + TINY:
        split["kind"] = LEAF
    elif as_branch < as_tree + SIMPLICITY_BONUS + TINY:
        walk.tree.nodes[node] = walk.tree.nodes[heaviest]
        return True, reads
    else:
        estimates[node] = as_tree
    return False, reads


@subroutine
def _errors_if_raised(
    walk: Walk, trial: Walk, estimates: Floats, pruning: Pruning, branch: int
) -> tuple[float, int]:
    """Estimate a branch's errors if it had all its parent's cases. Also count the cases read."""
    parent = walk.visits[walk.visits[branch]["parent"]]
    trial.visits[branch]["start"], trial.visits[branch]["stop"] = parent["start"], parent["stop"]
    are_shares_new = parent["n_unknown"] > 0
    errors, reads, cursor = 0.0, 0, branch
    while cursor != ~branch:
        if cursor < 0:
            cursor = step(trial, cursor)
            continue
        node, before, now = cursor, walk.visits[cursor], trial.visits[cursor]
        n_cases = now["stop"] - now["start"]
        reads += n_cases
        if not are_shares_new and n_cases == before["stop"] - before["start"]:
            # No new case came this way. Without this short cut, time is cubic in a tree's depth.
            errors += estimates[node]
            cursor = ~node
        elif walk.tree.nodes[node]["kind"] == LEAF:
            weigh(trial, node)
            errors += _estimated_errors(now, pruning)
            cursor = ~node
        else:
            cursor = step(trial, node)
            are_shares_new |= now["n_unknown"] > 0
    return errors, reads


@subroutine
def _estimated_errors(visit: Record, pruning: Pruning) -> float:
    """Return the upper confidence limit for the errors of a leaf."""
    weight, errors = visit["weight"], visit["errors"]
    if weight < TINY:
        return 0.0
    if errors >= 1:
        return errors + _normal_margin(weight, errors, pruning.z)
    # The normal approximation is poor here. Go in a line from the exact limit for no errors.
    if_none = weight * (1 - pruning.confidence ** (1 / weight))
    return errors + if_none + errors * (_normal_margin(weight, 1.0, pruning.z) - if_none)


@subroutine
def _normal_margin(weight: float, errors: float, z: float) -> float:
    """Return how far Wilson's upper limit, corrected for continuity, is above `errors`."""
    if errors + 0.5 >= weight:
        return max(weight - errors, 0.0)
    rate = (errors + 0.5) / weight
    spread = z * math.sqrt(rate * (1 - rate) / weight + (z / (2 * weight)) ** 2)
    return weight * (rate + z * z / (2 * weight) + spread) / (1 + z * z / weight) - errors


def _reachable_part(tree: Tree) -> Tree:
    """Drop unreachable nodes. `collapse` cannot, since raising leaves some with no parent."""
    nodes, origins = blank_nodes(tree.n_nodes), np.zeros(tree.n_nodes, np.int64)
    return tree._replace(nodes=nodes[: _copy_reachable(tree.nodes, nodes, origins)].copy())


@kernel
def _copy_reachable(old: Records, new: Records, origins: Ints) -> int:
    node, count = 0, 1
    while node < count:
        split = old[origins[node]]
        if split["kind"] != LEAF:
            new[node] = split
            new[node]["first_child"] = count
            for branch in range(split["n_children"]):
                origins[count] = split["first_child"] + branch
                count += 1
        node += 1
    return count
