"""Exact cost-complexity pruning: the smallest subtree that minimises loss + alpha × leaves.

Both functions work on each split's *gain*, its node's loss less its children's, and its *size*, the
number of leaves that it adds. A subtree's net gain sums gain − alpha × size over its splits.
"""

import heapq
from typing import Literal, NamedTuple

import numpy as np

from rtree.base.arguments import check_choice
from rtree.base.arrays import Flags, Floats, Ints
from rtree.base.errors import ArgumentError, DataError
from rtree.trees.statistics import NodeStatistics
from rtree.trees.structure import Tree
from rtree.trees.tally import class_impurity

Loss = Literal["impurity", "entropy", "risk"]

# A gain this small, relative to its node's loss, is what rounding leaves of no gain at all.
NO_GAIN = 1e-12
# Values of alpha this close, relatively, are a tie that rounding broke.
TIED_ALPHA = 1e-9


class Path(NamedTuple):
    """The nested optimal subtrees. Each is the best from its own alpha up to the next."""

    alpha: Floats
    n_leaves: Ints
    loss: Floats
    cut_at: Floats  # per node, the least alpha at which it does not split; 0 for a leaf


def node_losses(statistics: NodeStatistics, loss: Loss) -> Floats:
    """Return what each node would add to the loss as a leaf, per unit of the root's weight."""
    if check_choice("loss", loss, ("impurity", "entropy", "risk")) != "entropy":
        totals = statistics.impurity if loss == "impurity" else statistics.risk
    elif statistics.class_weights.shape[1] > 0:
        totals = class_impurity(statistics.class_weights, "entropy")
    else:
        raise ArgumentError('loss="entropy" needs a classification tree. Use loss="impurity".')
    if not np.isfinite(totals).all():
        raise DataError("The response is too large for its losses to be added up. Rescale it.")
    return totals / statistics.weight[0]


def nodes_to_cut(tree: Tree, losses: Floats, alpha: float) -> Flags:
    """Mark the nodes that the smallest optimal subtree does not split, in one bottom-up pass."""
    net_gains = _gains(tree, losses) - alpha * (1 + TIED_ALPHA) * _sizes(tree)
    # Each split's net gain becomes that of the best subtree rooted at it.
    best, parents = net_gains.tolist(), tree.parents().tolist()
    for node in range(tree.n_nodes - 1, 0, -1):
        if best[node] > 0:
            best[parents[node]] += best[node]
    return np.array(best) <= 0


def pruning_path(tree: Tree, losses: Floats) -> Path:
    """Return every optimal subtree, from alpha = 0 to the bare root, in O(nodes · log nodes)."""
    gains, sizes = _gains(tree, losses), _sizes(tree)
    cut_at = _join_ties(np.maximum(_critical_alphas(tree, gains, sizes), 0))
    alpha, row_of_cut = np.unique(cut_at, return_inverse=True)
    leaves_lost = np.cumsum(np.bincount(row_of_cut, sizes)).astype(np.int64)

    # Losses add up from the largest tree, whose leaves are summed, so nothing large cancels.
    parents = tree.parents()
    is_first_leaf = (cut_at == 0) & ((parents < 0) | (cut_at[parents] > 0))
    rises = np.bincount(row_of_cut, gains * (cut_at > 0))
    loss = losses[is_first_leaf].sum() + np.cumsum(rises)
    return Path(alpha, tree.n_leaves - leaves_lost, loss, cut_at)


def _gains(tree: Tree, losses: Floats) -> Floats:
    gains = tree.decrease(losses)
    return np.where(np.abs(gains) <= NO_GAIN * np.abs(losses), 0, gains)


def _sizes(tree: Tree) -> Floats:
    return np.maximum(tree.nodes["n_children"].astype(np.float64) - 1, 0)


def _critical_alphas(tree: Tree, split_gains: Floats, split_sizes: Floats) -> Floats:
    """Return the alpha at which each split goes, by Horn's algorithm for scheduling a tree.

    Splits form groups that are pruned together. The group with the best gain per leaf lasts
    as long as the split above it does. So it joins that split's group, unless that group is
    already settled, and then it is settled itself, at its own gain per leaf.
    """
    gains = split_gains.tolist()
    sizes = split_sizes.tolist()
    parents = tree.parents().tolist()
    joined = list(range(tree.n_nodes))  # a group is named by its top node
    settled: dict[int, float] = {}

    def group_of(node: int) -> int:
        while joined[node] != node:
            joined[node] = joined[joined[node]]
            node = joined[node]
        return node

    inner = np.flatnonzero(~tree.is_leaf).tolist()
    waiting = [(-gains[node] / sizes[node], node, sizes[node]) for node in inner]
    heapq.heapify(waiting)
    while waiting:
        negated_ratio, group, size = heapq.heappop(waiting)
        if size != sizes[group]:  # the group has grown since this entry was made
            continue
        above = group_of(parents[group]) if group else None
        if above is None or above in settled:
            settled[group] = -negated_ratio
            continue
        joined[group] = above
        gains[above] += gains[group]
        sizes[above] += size
        heapq.heappush(waiting, (-gains[above] / sizes[above], above, sizes[above]))
    alphas = np.zeros(tree.n_nodes)
    alphas[inner] = [settled[group_of(node)] for node in inner]
    return alphas


def _join_ties(alphas: Floats) -> Floats:
    """Give each run of tied values its largest.

    Runs are kept twice the tolerance apart, so that `nodes_to_cut` at one run's value is clear of
    both that run and the next, whichever way its sums round.
    """
    distinct = np.unique(alphas)
    ends_run = np.append(distinct[1:] > distinct[:-1] * (1 + 2 * TIED_ALPHA), True)
    largest = distinct[ends_run]
    return largest[np.searchsorted(largest, alphas)]
