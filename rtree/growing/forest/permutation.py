"""Permutation importance: how much worse a tree does out of bag when a variable is shuffled."""

from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Flags, Floats, Ints
from rtree.base.jit import kernel, subroutine
from rtree.growing.forest.batch import Batch, RoutedRows, mark_split_variables
from rtree.trees.ensemble import member
from rtree.trees.routing import AnyRouter, descend, router_for
from rtree.trees.structure import LEAF_VALUE, Tree


class PermutationImportance(NamedTuple):
    """A batch's importances: one line per tree and variable that it splits on, in that order."""

    variables: Ints
    # The drop in accuracy in each class and then overall, or the rise in mean squared error.
    increases: Floats
    by_row: Floats  # [variable, row], summed over the batch; no columns unless it was asked for


class PermutationSettings(NamedTuple):
    y: Floats
    n_classes: int
    rounds: int
    by_row: bool
    # R parity: local importance counts a move from one wrong class to another as a new error.
    counts_any_change: bool


class _Scratch(NamedTuple):
    """One tree's out-of-bag rows, side by side. Each array has room for the largest such set."""

    x: Floats
    y: Floats
    predicted: Floats
    unshuffled: Floats
    positions: Ints
    first_use: Ints  # [slot, position]: the highest node on the row's path that tests the variable
    nodes: Ints
    slots: Ints  # by variable: its line of `first_use`
    parents: Ints
    class_sizes: Ints
    router: AnyRouter


def split_variables(batch: Batch) -> Flags:
    """Return ``used[tree, variable]``."""
    used = np.zeros((len(batch.trees), len(batch.x)), dtype=bool)
    _mark_split_variables(batch.trees.packed, batch.trees.bounds, used)
    return used


def permutation_importance(
    batch: Batch, used: Flags, words: Ints, settings: PermutationSettings
) -> PermutationImportance:
    """Shuffle, route again and score every variable that each tree of the batch splits on."""
    trees, (n_variables, n_rows) = batch.trees.compacted(), batch.x.shape
    variables = np.nonzero(used)[1].copy()
    importance = PermutationImportance(
        variables,
        np.zeros((len(variables), settings.n_classes + 1)),
        np.zeros((n_variables, n_rows if settings.by_row else 0)),
    )
    per_tree = used.sum(axis=1)
    room = int(np.diff(batch.oob.bounds).max())
    scratch = _Scratch(
        x=np.empty((n_variables, room)),
        y=np.empty(room),
        predicted=np.empty(room),
        unshuffled=np.empty(room),
        positions=np.arange(room, dtype=np.int32),
        first_use=np.empty((per_tree.max(), room), np.int32),
        nodes=np.empty(room, np.int32),
        slots=np.empty(n_variables, np.int32),
        parents=np.empty(np.diff(batch.trees.bounds[:, 0]).max() + 1, np.int32),
        class_sizes=np.empty(settings.n_classes, np.int64),
        router=router_for(trees.packed),
    )
    _score(
        trees.packed,
        trees.bounds,
        batch.x,
        batch.oob,
        per_tree,
        words,
        settings,
        scratch,
        importance,
    )
    return importance


@kernel
def _mark_split_variables(packed: Tree, bounds: Ints, used: Flags) -> None:
    for k in range(len(used)):
        mark_split_variables(packed.nodes[bounds[k, 0] : bounds[k + 1, 0]], used[k])


@kernel
def _score(
    packed: Tree,
    bounds: Ints,
    x: Floats,
    oob: RoutedRows,
    variables_per_tree: Ints,
    words: Ints,
    settings: PermutationSettings,
    scratch: _Scratch,
    importance: PermutationImportance,
) -> None:
    line = drawn = 0
    for k in range(len(variables_per_tree)):
        tree = member(packed, bounds, k)
        rows = oob.rows[oob.bounds[k] : oob.bounds[k + 1]]
        leaves = oob.leaves[oob.bounds[k] : oob.bounds[k + 1]]
        variables = importance.variables[line : line + variables_per_tree[k]]
        m = len(rows)
        _gather(x, rows, variables, scratch)
        squares_before = _score_unshuffled(tree, rows, leaves, settings, scratch)
        _find_first_uses(tree, leaves, len(variables), scratch)
        for slot in range(len(variables)):
            column, by_row = scratch.x[variables[slot]], importance.by_row[variables[slot]]
            increases, squares = importance.increases[line], 0.0
            for i in range(m):
                scratch.unshuffled[i] = column[i]
            for _ in range(settings.rounds):
                _shuffle(column, words[drawn : drawn + m])
                drawn += m
                for i in range(m):
                    scratch.nodes[i] = scratch.first_use[slot, i]
                descend(scratch.router, tree, scratch.x, scratch.positions[:m], scratch.nodes)
                if settings.n_classes > 0:
                    _add_errors(tree, rows, settings, scratch, increases, by_row)
                else:
                    squares = _add_squares(tree, rows, settings, scratch, squares, by_row)
                    increases[0] = squares / settings.rounds - squares_before
            for i in range(m):
                column[i] = scratch.unshuffled[i]
            for actual in range(settings.n_classes):
                increases[actual] /= max(scratch.class_sizes[actual], 1)
            increases[settings.n_classes] /= max(m, 1)
            line += 1


@subroutine
def _gather(x: Floats, rows: Ints, variables: Ints, scratch: _Scratch) -> None:
    for slot in range(len(variables)):
        variable = variables[slot]
        scratch.slots[variable] = slot
        source, target = x[variable], scratch.x[variable]
        for i in range(len(rows)):
            target[i] = source[np.uint32(rows[i])]


@subroutine
def _score_unshuffled(
    tree: Tree, rows: Ints, leaves: Ints, settings: PermutationSettings, scratch: _Scratch
) -> float:
    """Note each row's label and prediction, and the class sizes. Return the squared errors' sum."""
    for actual in range(settings.n_classes):
        scratch.class_sizes[actual] = 0
    squares = 0.0
    for i in range(len(rows)):
        y, predicted = settings.y[rows[i]], tree.nodes[leaves[i]][LEAF_VALUE]
        scratch.y[i], scratch.predicted[i] = y, predicted
        squares += (predicted - y) * (predicted - y)
        if settings.n_classes > 0:
            scratch.class_sizes[int(y)] += 1
    return squares


@subroutine
def _find_first_uses(tree: Tree, leaves: Ints, n_slots: int, scratch: _Scratch) -> None:
    """A shuffle changes nothing above a variable's first use, so routing can resume there."""
    for node in range(len(tree.nodes)):
        # A leaf's first child is 0, so it writes only to the root's entry and to node 1's.
        left = np.uint32(tree.nodes[node]["first_child"])
        scratch.parents[left] = scratch.parents[left + np.uint32(1)] = node
    scratch.parents[1] = 0
    for slot in range(n_slots):
        for i in range(len(leaves)):
            scratch.first_use[slot, i] = leaves[i]
    for i in range(len(leaves)):
        above = np.uint32(leaves[i])
        while above != 0:
            above = np.uint32(scratch.parents[above])
            slot = scratch.slots[np.uint32(tree.nodes[above]["variable"])]
            scratch.first_use[np.uint32(slot), i] = above


@subroutine
def _shuffle(column: Floats, words: Ints) -> None:
    for drawn in range(len(words)):
        remaining = len(words) - drawn
        last = np.uint64(remaining - 1)
        other = np.uint32(remaining * (words[drawn] * 2.0**-32))
        column[last], column[other] = column[other], column[last]


@subroutine
def _add_errors(
    tree: Tree,
    rows: Ints,
    settings: PermutationSettings,
    scratch: _Scratch,
    increases: Floats,
    by_row: Floats,
) -> None:
    """Add the errors that a shuffle causes, less those that it corrects."""
    for i in range(len(rows)):
        before = scratch.predicted[i]
        after = tree.nodes[np.uint32(scratch.nodes[i])][LEAF_VALUE]
        if after != before:
            actual = scratch.y[i]
            loss = np.float64(after != actual) - np.float64(before != actual)
            increases[int(actual)] += loss
            increases[settings.n_classes] += loss
            if settings.by_row:
                by_row[rows[i]] += 1.0 if settings.counts_any_change and loss == 0 else loss


@subroutine
def _add_squares(
    tree: Tree,
    rows: Ints,
    settings: PermutationSettings,
    scratch: _Scratch,
    squares: float,
    by_row: Floats,
) -> float:
    """Return `squares` plus the squared errors after a shuffle."""
    for i in range(len(rows)):
        after = tree.nodes[np.uint32(scratch.nodes[i])][LEAF_VALUE] - scratch.y[i]
        squares += after * after
        if settings.by_row:
            before = scratch.predicted[i] - scratch.y[i]
            by_row[rows[i]] += (after * after - before * before) / settings.rounds
    return squares
