"""Judging splits by rows that the tree was not grown on."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Flags, Floats, Ints
from rtree.trees.membership import Membership, steps_up
from rtree.trees.outcomes import Placement, likeliest
from rtree.trees.statistics import NodeStatistics
from rtree.trees.structure import Tree

# A change this small, relative to the errors that were added up to find it, is rounding.
NO_CHANGE = 1e-12


class HeldOut(NamedTuple):
    """Labelled rows, placed in a tree."""

    tree: Tree
    statistics: NodeStatistics
    placement: Placement
    weights: Floats
    # (rows, the class codes or numbers predicted for them) -> their unweighted errors
    errors: Callable[[Ints, Floats], Floats]


class Gain(NamedTuple):
    """How far a split lowers the weighted errors and their squares: one split, or one per node."""

    errors: Floats
    squares: Floats
    noise: Floats  # how much of `errors` may be rounding


def post_pruning(held_out: HeldOut) -> Flags:
    """Mark the nodes to collapse: bottom-up, each whose collapse does not raise the error."""
    tree, parents = held_out.tree, held_out.tree.parents().tolist()
    whole, spread = _gains_of_whole_rows(held_out), _SpreadRows(held_out, at_root=False)
    gains = whole.errors.tolist()
    noises = whole.noise.tolist()
    to_cut = tree.is_leaf
    for node in reversed(_splits_in_preorder(tree)):
        move = spread.try_collapse(node)
        if gains[node] - move.gain.errors <= noises[node] + move.gain.noise:
            spread.accept(move)
            to_cut[node] = True
        elif node > 0:
            gains[parents[node]] += gains[node]
            noises[parents[node]] += noises[node]
    return to_cut


def pre_pruning(held_out: HeldOut) -> Flags:
    """Mark the nodes to leave unsplit: top-down, each whose split does not lower the error."""
    tree, parents = held_out.tree, held_out.tree.parents().tolist()
    whole, spread = _gains_of_whole_rows(held_out), _SpreadRows(held_out, at_root=True)
    to_cut = np.ones(tree.n_nodes, bool)
    for node in _splits_in_preorder(tree):
        if node == 0 or not to_cut[parents[node]]:
            move = spread.try_split(node)
            if whole.errors[node] + move.gain.errors > whole.noise[node] + move.gain.noise:
                spread.accept(move)
                to_cut[node] = False
    return to_cut


def errors_by_alpha(held_out: HeldOut, cut_at: Floats, alphas: Floats) -> Floats:
    """Return two rows, the weighted sums of errors and of their squares, with a column per alpha.

    At each alpha the tree keeps the splits whose `cut_at` is larger.
    """
    whole, spread = _gains_of_whole_rows(held_out), _SpreadRows(held_out, at_root=True)
    order = np.argsort(-cut_at, kind="stable")  # parents come first
    gains = np.stack([whole.errors, whole.squares])
    for node in order[spread.reaches[order] & (cut_at[order] > 0)].tolist():
        move = spread.try_split(node)
        spread.accept(move)
        gains[:, node] += move.gain.errors, move.gain.squares
    rows = np.flatnonzero(held_out.weights > 0)
    errors = held_out.errors(rows, np.full(len(rows), held_out.statistics.value[0]))
    at_root = np.stack([errors, errors**2]) @ held_out.weights[rows]
    after_splits = np.cumsum(np.column_stack([at_root, -gains[:, order]]), axis=1)
    return after_splits[:, np.searchsorted(-cut_at[order], -alphas)]


def _splits_in_preorder(tree: Tree) -> list[int]:
    order = tree.preorder()
    return order[~tree.is_leaf[order]].tolist()


def _row_gains(before: Floats, after: Floats, weights: Floats) -> Gain:
    # Rows whose error stays the same are skipped: under a rate of 0 it can be infinite.
    changed = before != after
    before, after = np.where(changed, before, 0), np.where(changed, after, 0)
    return Gain(
        (before - after) * weights,
        (before**2 - after**2) * weights,
        NO_CHANGE * np.abs(before) * weights,
    )


def _gains_of_whole_rows(held_out: HeldOut) -> Gain:
    """Add up each split's gain over the rows that take one path, where splits do not interact."""
    tree, statistics, placement, weights, errors = held_out
    counted = ~placement.is_spread() & (weights[placement.rows] > 0)
    whole_rows = placement.rows[counted]
    totals = Gain(*np.zeros((3, tree.n_nodes)))
    for at, nodes, parents in steps_up(tree, placement.nodes[counted]):
        rows = whole_rows[at]
        before, after = (errors(rows, statistics.value[ends]) for ends in (parents, nodes))
        for total, gain in zip(totals, _row_gains(before, after, weights[rows]), strict=True):
            np.add.at(total, parents, gain)
    return totals


class _Move(NamedTuple):
    """Parts of rows going to other nodes, and the new blends of those rows."""

    parts: Ints
    nodes: Ints
    rows: Ints
    blends: Floats
    gain: Gain


_NONE = np.zeros(0, np.int64)
_NO_MOVE = _Move(_NONE, _NONE, _NONE, np.zeros(0), Gain(*np.zeros(3)))


class _SpreadRows:
    """The rows that are shared among branches, kept up to date as splits come and go.

    Such a row's error depends on all the leaves that it reaches, so it must be worked out afresh.
    """

    def __init__(self, held_out: HeldOut, at_root: bool) -> None:
        tree, statistics, placement, weights, _ = self.held_out = held_out
        counted = placement.is_spread() & (weights[placement.rows] > 0)
        self.rows, self.shares = placement.rows[counted], placement.shares[counted]
        ends = placement.nodes[counted]
        self.members = Membership(tree, ends)
        self.reaches = self.members.counts > 0
        self.nodes = np.zeros_like(ends) if at_root else ends
        self.classifies = statistics.probabilities.shape[1] > 0
        self.outcomes = statistics.probabilities if self.classifies else statistics.value[:, None]
        self.blends = np.zeros((placement.n_rows, self.outcomes.shape[1]))
        np.add.at(self.blends, self.rows, self.outcomes[self.nodes] * self.shares[:, None])

    def try_collapse(self, node: int) -> _Move:
        return self._gather([node]) if self.reaches[node] else _NO_MOVE

    def try_split(self, node: int) -> _Move:
        if not self.reaches[node]:
            return _NO_MOVE
        return self._gather(list(self.held_out.tree.children(node)))

    def accept(self, move: _Move) -> None:
        if move is not _NO_MOVE:
            self.nodes[move.parts], self.blends[move.rows] = move.nodes, move.blends

    def _gather(self, leaves: list[int]) -> _Move:
        """Try ending at each of `leaves` all the parts that reach it."""
        groups = [self.members[leaf] for leaf in leaves]
        parts = np.concatenate(groups)
        nodes = np.repeat(leaves, [len(group) for group in groups])
        rows, positions = np.unique(self.rows[parts], return_inverse=True)
        shifts = self.outcomes[nodes] - self.outcomes[self.nodes[parts]]
        blends = self.blends[rows]
        before = self._errors(rows, blends)
        np.add.at(blends, positions, shifts * self.shares[parts, None])
        gains = _row_gains(before, self._errors(rows, blends), self.held_out.weights[rows])
        return _Move(parts, nodes, rows, blends, Gain(*np.sum(gains, axis=1)))

    def _errors(self, rows: Ints, blends: Floats) -> Floats:
        return self.held_out.errors(rows, likeliest(blends) if self.classifies else blends[:, 0])
