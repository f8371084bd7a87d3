"""The weights and values of a grown tree's nodes."""

import math
from typing import NamedTuple, Self

import numpy as np

from rtree.base.arrays import Floats, Ints, Records
from rtree.base.jit import deferred, inlined, subroutine
from rtree.base.vectors import WORD_BITS
from rtree.growing.gradient_boosting.histogram.search import count_of
from rtree.growing.gradient_boosting.histogram.workspace import Growth, Scoring
from rtree.growing.gradient_boosting.losses import (
    LAPLACE,
    POISSON,
    QUANTILE,
    central_residual,
    leaf_value,
)
from rtree.growing.gradient_boosting.plan import Plan
from rtree.growing.sorting import SortScratch, argsort_into
from rtree.trees.structure import LEAF, LEAF_VALUE

# A node's mean value, the extremes of its leaves, and the limits that constraints put on them.
VALUES = np.dtype([(name, np.float64) for name in ("mean", "least", "most", "floor", "ceiling")])


class Residuals(NamedTuple):
    """Room for medians and quantiles: the bag's rows, leaf by leaf."""

    values: Floats
    weights: Floats
    order: Ints
    ordered: Floats  # [values and weights, position]
    ends: Ints  # by leaf
    sorting: SortScratch

    @classmethod
    def empty(cls, plan: Plan, n_train: int) -> Self:
        n = n_train if plan.distribution in (LAPLACE, QUANTILE) else 0
        ends, order = np.zeros(plan.n_splits + 1, np.int64), np.empty(n, np.int64)
        return cls(np.empty(n), np.empty(n), order, np.empty((2, n)), ends, SortScratch.of_size(n))


@inlined
def _is_in(bag: Ints, row: int) -> bool:
    return bool(bag[row // WORD_BITS] >> np.uint64(row % WORD_BITS) & np.uint64(1))


@subroutine
def weigh_leaves(scoring: Scoring, growth: Growth, nodes: Records, weights: Floats) -> None:
    """Find the weight of the bag's rows in each leaf."""
    leaves = growth.leaves[: (len(nodes) + 1) // 2]
    if len(scoring.weights):
        leaf_of_row = growth.leaf_of_row[growth.job[0]["column"]]
        for row in range(scoring.n_train):
            node = leaves[leaf_of_row[row]]["node"]
            weights[node] += scoring.weights[row] * _is_in(scoring.bag, row)
    else:
        for leaf in leaves:
            weights[leaf["node"]] = count_of(leaf["hessian"], growth.count_bits)


@subroutine
def settle_leaves(
    plan: Plan, growth: Growth, nodes: Records, weights: Floats, values: Records
) -> None:
    """Weigh the inner nodes, and turn the leaves' values into the steps that their rows take."""
    for node in range(len(nodes) - 1, -1, -1):
        if nodes[node]["kind"] != LEAF:
            left = nodes[node]["first_child"]
            weights[node] = weights[left] + weights[left + 1]
    _make_monotone(plan.monotone, nodes, weights, values)
    for leaf in range((len(nodes) + 1) // 2):
        own = nodes[growth.leaves[leaf]["node"]]
        own[LEAF_VALUE] *= plan.shrinkage
        growth.steps[growth.job[0]["column"], leaf] = own[LEAF_VALUE]


@subroutine
def set_newton_values(plan: Plan, growth: Growth, nodes: Records) -> None:
    job = growth.job[0]
    for leaf in growth.leaves[: (len(nodes) + 1) // 2]:
        above = leaf["gradient"] / job["gradient_scale"]
        below = (leaf["hessian"] >> growth.count_bits) / job["hessian_scale"]
        if plan.distribution == POISSON:  # the counts that were seen, over those expected
            above = max(above + below, 0.0) + growth.ridge
        value = leaf_value(plan.distribution, above, below + growth.ridge)
        nodes[leaf["node"]][LEAF_VALUE] = value


@deferred
def set_central_values(
    plan: Plan, scoring: Scoring, growth: Growth, room: Residuals, nodes: Records
) -> None:
    leaves, filled = growth.leaves[: (len(nodes) + 1) // 2], 0
    for leaf in range(len(leaves)):
        room.ends[leaf] = filled
        filled += count_of(leaves[leaf]["hessian"], growth.count_bits)
    for row in range(scoring.n_train):
        if _is_in(scoring.bag, row):
            leaf = growth.leaf_of_row[0, row]
            at = room.ends[leaf]
            offset = scoring.offset[row] if len(scoring.offset) else 0.0
            room.values[at] = scoring.y[row] - offset - scoring.scores[0, row]
            room.weights[at] = scoring.weights[row] if len(scoring.weights) else 1.0
            room.ends[leaf] += 1
    for leaf in range(len(leaves)):
        start = room.ends[leaf - 1] if leaf else 0
        stop = room.ends[leaf]
        n, total = stop - start, 0.0
        bits = room.values[start:stop].view(np.uint64).reshape(1, n)
        argsort_into(bits, room.sorting, room.order[:n].reshape(1, n))
        ascending, weights = room.ordered[0][:n], room.ordered[1][:n]
        for i in range(n):
            at = start + room.order[i]
            ascending[i], weights[i] = room.values[at], room.weights[at]
            total += weights[i]
        value = central_residual(plan.distribution, plan.alpha, ascending, weights, total)
        nodes[leaves[leaf]["node"]][LEAF_VALUE] = value


@deferred
def _make_monotone(monotone: Ints, nodes: Records, weights: Floats, values: Records) -> None:
    """Limit the leaves, so that at a constrained split none on the low side is above the high side.

    The sides meet midway between their means, unless another border leaves every leaf as it is.
    """
    for at in range(len(nodes) - 1, -1, -1):
        own, first = values[at], nodes[at]["first_child"]
        own["floor"], own["ceiling"] = -math.inf, math.inf
        if nodes[at]["kind"] == LEAF:
            own["mean"] = own["least"] = own["most"] = nodes[at][LEAF_VALUE]
        else:
            left = values[first]
            right = values[first + 1]
            share = weights[first] / weights[at]
            own["mean"] = share * left["mean"] + (1 - share) * right["mean"]
            own["least"] = min(left["least"], right["least"])
            own["most"] = max(left["most"], right["most"])
    for at in range(len(nodes)):
        node, floor, ceiling = nodes[at], values[at]["floor"], values[at]["ceiling"]
        if node["kind"] == LEAF:
            node[LEAF_VALUE] = min(max(node[LEAF_VALUE], floor), ceiling)
            continue
        falls = int(monotone[node["variable"]] < 0)
        low = values[node["first_child"] + falls]
        high = values[node["first_child"] + 1 - falls]
        low["floor"] = high["floor"] = floor
        low["ceiling"] = high["ceiling"] = ceiling
        if monotone[node["variable"]]:
            border = max((low["mean"] + high["mean"]) / 2, min(low["most"], high["least"]))
            border = min(border, max(low["most"], high["least"]))
            low["ceiling"] = high["floor"] = min(max(border, floor), ceiling)
