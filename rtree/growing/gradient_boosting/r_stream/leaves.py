"""The values of a grown tree's leaves."""

import math
from typing import NamedTuple, Self

import numpy as np

from rtree.base.arrays import Floats, Ints, Records
from rtree.base.jit import deferred, subroutine
from rtree.growing.gradient_boosting.losses import (
    GAUSSIAN,
    LAPLACE,
    POISSON,
    QUANTILE,
    bounded_log_rate,
    central_residual,
    leaf_terms,
    leaf_value,
    target,
)
from rtree.growing.gradient_boosting.plan import Plan, Rows
from rtree.growing.gradient_boosting.r_stream.workspace import MISSING, Bag, Growth
from rtree.growing.sorting import SortScratch, argsort_into
from rtree.trees.structure import LEAF


class LeafScratch(NamedTuple):
    pairs: Floats  # [node, two numbers]
    # The rest serve medians and quantiles, by position in the bag.
    residuals: Floats  # one row of them
    order: Ints
    ascending: Floats  # leaf by leaf, like `weights`
    weights: Floats
    sorting: SortScratch
    has_offset: bool

    @classmethod
    def empty(cls, rows: Rows, plan: Plan, bag_size: int) -> Self:
        size = bag_size if plan.distribution in (LAPLACE, QUANTILE) else 0
        return cls(
            np.zeros((3 * plan.n_splits + 1, 2)),
            np.zeros((1, size)),
            np.zeros((1, size), np.int64),
            np.zeros(size),
            np.zeros(size),
            SortScratch.of_size(size),
            bool(rows.offset.any()),
        )


@deferred
def set_values(
    rows: Rows,
    plan: Plan,
    bag: Bag,
    growth: Growth,
    scratch: LeafScratch,
    nodes: Records,
    column: int,
) -> None:
    """Give each of `growth.groups` its step, before shrinkage."""
    groups, scores = growth.groups[: len(nodes)], bag.probabilities[column]
    for node in range(len(nodes)):
        scratch.pairs[node, 0] = scratch.pairs[node, 1] = 0.0
    if plan.distribution == GAUSSIAN:
        for node in range(len(nodes)):
            groups[node]["value"] = leaf_value(
                GAUSSIAN, groups[node]["total"], groups[node]["weight"]
            )
    elif plan.distribution == LAPLACE or plan.distribution == QUANTILE:
        _central_values(rows, plan, bag, growth, scratch, nodes, scores)
    else:
        _newton_values(rows, plan, bag, growth, scratch.pairs[: len(nodes)], column)
    if plan.distribution == POISSON and not scratch.has_offset:
        _bound_rates(growth, scratch.pairs[: len(nodes)], scores[: rows.n_train])
    _average_upwards(plan, nodes, groups)


@subroutine
def _newton_values(
    rows: Rows, plan: Plan, bag: Bag, growth: Growth, sums: Floats, column: int
) -> None:
    scores = bag.probabilities[column]
    for i in range(len(bag.rows) - 1):
        row = bag.rows[i]
        y = target(plan.distribution, rows.y[row], column)
        node = growth.node_of_row[row]
        above, below = leaf_terms(
            plan.distribution,
            y,
            scores[row],
            rows.offset[row],
            rows.weights[row],
            bag.gradients[row],
        )
        sums[node, 0] += above
        sums[node, 1] += below
    for node in range(len(sums)):
        growth.groups[node]["value"] = leaf_value(plan.distribution, sums[node, 0], sums[node, 1])


@deferred
def _central_values(
    rows: Rows,
    plan: Plan,
    bag: Bag,
    growth: Growth,
    scratch: LeafScratch,
    nodes: Records,
    scores: Floats,
) -> None:
    residuals = scratch.residuals[0]
    for i in range(len(residuals)):
        row = bag.rows[i]
        residuals[i] = rows.y[row] - rows.offset[row] - scores[row]
    argsort_into(scratch.residuals.view(np.uint64), scratch.sorting, scratch.order)
    tallies = scratch.pairs  # each leaf's weight, added in row order, and its rows placed so far
    for i in range(len(bag.rows) - 1):
        tallies[growth.node_of_row[bag.rows[i]], 0] += rows.weights[bag.rows[i]]
        position = np.uint64(scratch.order[0, i])
        row = bag.rows[position]
        node = growth.node_of_row[row]
        at = np.uint64(growth.groups[node]["start"] + int(tallies[node, 1]))
        scratch.ascending[at] = scratch.residuals[0, position]
        scratch.weights[at] = rows.weights[row]
        tallies[node, 1] += 1
    for node in range(len(nodes)):
        if nodes[node]["kind"] == LEAF:
            group = growth.groups[node]
            start, stop = group["start"], group["start"] + group["count"]
            ascending, weights = scratch.ascending[start:stop], scratch.weights[start:stop]
            group["value"] = central_residual(
                plan.distribution, plan.alpha, ascending, weights, tallies[node, 0]
            )


@subroutine
def _bound_rates(growth: Growth, extremes: Floats, scores: Floats) -> None:
    for node in range(len(extremes)):
        extremes[node, 0], extremes[node, 1] = math.inf, -math.inf
    for row in range(len(scores)):
        own = extremes[growth.node_of_row[row]]
        own[0], own[1] = min(own[0], scores[row]), max(own[1], scores[row])
    for node in range(len(extremes)):
        group = growth.groups[node]
        group["value"] = bounded_log_rate(group["value"], extremes[node, 0], extremes[node, 1])


@subroutine
def _average_upwards(plan: Plan, nodes: Records, groups: Records) -> None:
    """Give a split the mean of its children, and likewise a missing child that has too few rows."""
    for node in range(len(nodes) - 1, -1, -1):
        if nodes[node]["kind"] == LEAF:
            continue
        first, total, weight = nodes[node]["first_child"], 0.0, 0.0
        is_small = groups[first + MISSING]["count"] < plan.fewest_in_leaf
        for child in range(first, first + 3 - is_small):
            total += groups[child]["weight"] * groups[child]["value"]
            weight += groups[child]["weight"]
        groups[node]["value"] = total / weight
        if is_small:
            groups[first + MISSING]["value"] = total / weight
