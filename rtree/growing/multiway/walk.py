"""Carry weighted cases through a tree, depth first and in place.

A case is a row, or a fraction of one: a row that a split cannot place visits every branch in turn,
with its weight scaled by the branch's share. The cases at a node are one stretch of a single
array, so a walk needs no more memory however deep the tree or however many values are missing.

A walk's whole state is a cursor: ``node`` on the way down, ``~node`` on the way back up. A kernel
can therefore hand control back to Python at any step, and be resumed.
"""

from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints, Records
from rtree.base.jit import subroutine
from rtree.trees.routing import branch_for_value
from rtree.trees.structure import LEAF, UNKNOWN, Tree

# J48 parity: weights and scores that differ by less than this count as equal.
TINY = 1e-6

# A node with more cases than this may leave out the lightest fractions.
CROWDED = 200

FINISHED = ~0  # the cursor once the root has been left
# How many values a kernel reads before it returns to Python, which checks for Ctrl-C.
READS_PER_CALL = 20_000_000

CASE = np.dtype([("weight", np.float64), ("row", np.uint32), ("label", np.uint32)], align=True)
VISIT = np.dtype(
    [
        ("share", np.float64),  # of the weight that the parent's split could place
        ("weight", np.float64),
        ("errors", np.float64),  # the weight outside the largest class
        ("parent", np.int32),
        ("depth", np.int32),
        ("start", np.int32),  # the node's cases are cases[start:stop]
        ("stop", np.int32),
        ("n_placed", np.int32),  # cases that the parent's split sent here whole
        ("n_unknown", np.int32),  # cases that the node's own split cannot place
    ],
    align=True,
)


class Rows(NamedTuple):
    """The training rows. Every weight is positive."""

    x: Floats
    labels: Ints
    weights: Floats
    n_levels: Ints  # per predictor, 0 for a number
    n_classes: int


class Walk(NamedTuple):
    tree: Tree
    visits: Records  # one per node
    x: Floats
    cases: Records
    class_weights: Floats  # of the node last weighed
    spare_cases: Records
    branches: Ints
    lightest_fraction: float = 0.0  # that a crowded node takes of a case that was not placed


def start_walk(tree: Tree, rows: Rows) -> Walk:
    """Put all the rows at the root, ready for cursor 0."""
    n_rows = len(rows.labels)
    cases = np.empty(n_rows, CASE)
    cases["weight"], cases["row"], cases["label"] = rows.weights, np.arange(n_rows), rows.labels
    visits = np.zeros(tree.n_nodes, VISIT)
    visits["stop"][0] = n_rows
    class_weights, branches = np.zeros(rows.n_classes), np.empty(n_rows, np.int32)
    return Walk(tree, visits, rows.x, cases, class_weights, np.empty_like(cases), branches)


@subroutine
def weigh(walk: Walk, node: int) -> None:
    """Add up the classes at the node that the walk has just reached."""
    visit, class_weights = walk.visits[node], walk.class_weights
    for label in range(len(class_weights)):
        class_weights[label] = 0.0
    for case in walk.cases[visit["start"] : visit["stop"]]:
        class_weights[case["label"]] += case["weight"]
    total = largest = 0.0
    for weight in class_weights:
        total += weight
        largest = max(largest, weight)
    visit["weight"], visit["errors"] = total, total - largest


@subroutine
def step(walk: Walk, cursor: int) -> int:
    """Move the cases on to the next node in depth-first order, and return the new cursor."""
    if cursor >= 0:
        if walk.tree.nodes[cursor]["kind"] == LEAF:
            return ~cursor
        _group_by_branch(walk, cursor)
        following = walk.tree.nodes[cursor]["first_child"]
    else:
        _remove_unknown_cases(walk, ~cursor)
        parent, following = walk.visits[~cursor]["parent"], ~cursor + 1
        split = walk.tree.nodes[parent]
        if following == split["first_child"] + split["n_children"]:
            return ~parent
    _add_unknown_cases(walk, following)
    return following


@subroutine
def _group_by_branch(walk: Walk, node: int) -> None:
    """Order a node's cases as: those that its split cannot place, then branch 0, branch 1, ..."""
    split, visit = walk.tree.nodes[node], walk.visits[node]
    children = walk.visits[split["first_child"] : split["first_child"] + split["n_children"]]
    cases = walk.cases[visit["start"] : visit["stop"]]
    values = walk.x[split["variable"]]
    for child in children:
        child["parent"], child["depth"] = node, visit["depth"] + 1
        child["n_placed"], child["share"] = 0, 0.0

    n_unknown, placed_weight = 0, 0.0
    for at in range(len(cases)):
        branch = branch_for_value(split, walk.tree.level_table, values[cases[at]["row"]])
        walk.branches[at] = branch
        if branch == UNKNOWN:
            n_unknown += 1
        else:
            children[branch]["n_placed"] += 1
            children[branch]["share"] += cases[at]["weight"]
            placed_weight += cases[at]["weight"]
    visit["n_unknown"] = n_unknown

    next_unknown, start = visit["start"], visit["start"] + n_unknown
    for child in children:
        child["stop"] = start
        start += child["n_placed"]
        is_weighable = placed_weight >= TINY
        child["share"] = child["share"] / placed_weight if is_weighable else 1 / len(children)
    for at in range(len(cases)):
        if walk.branches[at] == UNKNOWN:
            walk.spare_cases[next_unknown] = cases[at]
            next_unknown += 1
        else:
            child = children[walk.branches[at]]
            walk.spare_cases[child["stop"]] = cases[at]
            child["stop"] += 1
    for at in range(visit["start"], visit["stop"]):
        walk.cases[at] = walk.spare_cases[at]


@subroutine
def _add_unknown_cases(walk: Walk, node: int) -> None:
    """Give a node its share of the cases that its parent cannot place, which lie just before it."""
    visit = walk.visits[node]
    visit["start"] = first_placed = visit["stop"] - visit["n_placed"]
    if visit["share"] > TINY:
        visit["start"] -= walk.visits[visit["parent"]]["n_unknown"]
        for case in walk.cases[visit["start"] : first_placed]:
            case["weight"] *= visit["share"]
        if walk.lightest_fraction > 0 and visit["stop"] - visit["start"] > CROWDED:
            visit["start"] += _set_aside(walk, walk.cases[visit["start"] : first_placed])


@subroutine
def _set_aside(walk: Walk, fractions: Records) -> int:
    """Move the fractions that are too light to the front, and return their number."""
    n_light = 0
    for at in range(len(fractions)):
        if fractions[at]["weight"] < walk.lightest_fraction:
            fractions[n_light] = fractions[at]
            n_light += 1
        else:
            walk.spare_cases[at - n_light] = fractions[at]
    for at in range(n_light, len(fractions)):
        fractions[at] = walk.spare_cases[at - n_light]
    return n_light


@subroutine
def _remove_unknown_cases(walk: Walk, node: int) -> None:
    """Undo `_add_unknown_cases`, and leave those cases just before the next sibling's."""
    visit = walk.visits[node]
    n_unknown = walk.visits[visit["parent"]]["n_unknown"]
    if n_unknown == 0 or (visit["n_placed"] == 0 and visit["share"] <= TINY):
        return
    split = walk.tree.nodes[visit["parent"]]
    values = walk.x[split["variable"]]
    cases = walk.cases[visit["stop"] - visit["n_placed"] - n_unknown : visit["stop"]]
    n_found = 0
    for at in range(len(cases)):
        if branch_for_value(split, walk.tree.level_table, values[cases[at]["row"]]) == UNKNOWN:
            walk.spare_cases[n_found] = cases[at]
            n_found += 1
        else:
            cases[at - n_found] = cases[at]
    scale = visit["share"] if visit["share"] > TINY else 1.0
    for at in range(n_unknown):
        walk.spare_cases[at]["weight"] /= scale
        cases[visit["n_placed"] + at] = walk.spare_cases[at]
