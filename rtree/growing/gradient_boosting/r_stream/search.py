"""The best split of each new leaf.

R parity: rows move from the right group to the left one at a time, and each move is added to one
running total and taken from the other. Sums in any other order break ties differently.
"""

import math

import numpy as np

from rtree.base.arrays import Ints, Record
from rtree.base.jit import inlined, kernel, subroutine
from rtree.growing.cuts import strict_cut_between
from rtree.growing.gradient_boosting.plan import Plan, Rows
from rtree.growing.gradient_boosting.r_stream.workspace import LEFT, RIGHT, Bag, Growth
from rtree.growing.shell_sort import sort_by_knuth_gaps

# The quick test and R's formula round differently. This share of their terms more than covers it.
SLACK = 1e-8


@kernel
def search(rows: Rows, plan: Plan, bag: Bag, growth: Growth, first_new: int, share: int) -> None:
    """List the rows of the nodes from `first_new` on, and search a share of the variables.

    The factors' line must be listed already.
    """
    n_nodes, n_shares = growth.progress[0]["n_nodes"], len(growth.splits)
    for node in range(first_new, n_nodes):
        growth.splits[share, node]["improvement"] = 0.0
    for variable in range(share, len(rows.x), n_shares):
        line, n_levels = growth.lines[variable], rows.n_levels[variable]
        if n_levels == 0:
            list_rows(bag, growth, first_new, line)
        for node in range(first_new, n_nodes):
            group, best = growth.groups[node], growth.splits[share, node]
            if group["count"] < 2 * plan.fewest_in_leaf:
                continue
            if n_levels:
                _search_factor(rows, plan, bag, growth, share, node, variable)
            else:
                own = growth.lists[group["side"], line, group["start"] :][: group["count"]]
                _search_numbers(rows, plan, bag, own, group, variable, best)


@subroutine
def list_rows(bag: Bag, growth: Growth, first_new: int, line: int) -> None:
    """Pick the bag out of a line's order, or divide the last split's rows among its children."""
    if first_new == 0:
        order, target, holds = growth.orders[line], growth.lists[0, line], bag.holds
        count = np.uint64(0)
        for i in range(len(order)):
            row = order[i]
            target[count] = row
            count += np.uint64(holds[row])
        return
    parent = growth.groups[growth.progress[0]["last_split"]]
    groups = growth.groups
    source = growth.lists[parent["side"], line, parent["start"] :][: parent["count"]]
    target = growth.lists[1 - parent["side"], line]
    left = np.uint64(groups[first_new]["start"])
    right = np.uint64(groups[first_new + 1]["start"])
    missing = np.uint64(groups[first_new + 2]["start"])
    node_of_row = growth.node_of_row
    if groups[first_new + 2]["count"] == 0:
        for i in range(len(source)):
            row = source[i]
            goes_right = np.uint64(node_of_row[row]) - np.uint64(first_new)
            target[right if goes_right else left] = row
            left, right = left + (np.uint64(1) - goes_right), right + goes_right
        return
    for i in range(len(source)):
        row = source[i]
        branch = int(node_of_row[row]) - first_new
        goes_left, goes_right = np.uint64(branch == LEFT), np.uint64(branch == RIGHT)
        lacks = np.uint64(1) - goes_left - goes_right
        target[goes_left * left + goes_right * right + lacks * missing] = row
        left, right, missing = left + goes_left, right + goes_right, missing + lacks


Sums = tuple[float, float]  # of the weighted gradients, and of the weights


@inlined
def _improvement(left: Sums, right: Sums, missing: Sums) -> float:
    left_weight, right_weight, missing_weight = left[1], right[1], missing[1]
    if left_weight == 0 or right_weight == 0:
        return 0.0
    left_mean, right_mean = left[0] / left_weight, right[0] / right_weight
    squares = left_weight * right_weight * (left_mean - right_mean) * (left_mean - right_mean)
    if missing_weight == 0:
        return squares / (left_weight + right_weight)
    mean = missing[0] / missing_weight
    squares += left_weight * missing_weight * (left_mean - mean) * (left_mean - mean)
    squares += right_weight * missing_weight * (right_mean - mean) * (right_mean - mean)
    return squares / (left_weight + right_weight + missing_weight)


@inlined
def _record(
    best: Record, left: Sums, right: Sums, missing: Sums, n_left: int, n_missing: int
) -> None:
    best["left_total"], best["left_weight"] = left
    best["right_total"], best["right_weight"] = right
    best["missing_total"], best["missing_weight"] = missing
    best["left_count"], best["missing_count"] = n_left, n_missing


@subroutine
def _search_numbers(
    rows: Rows, plan: Plan, bag: Bag, own: Ints, group: Record, variable: int, best: Record
) -> None:
    values, n_known = rows.x[variable], len(own)
    while n_known > 0 and math.isnan(values[own[n_known - 1]]):
        n_known -= 1
    known, missing = (group["total"], group["weight"]), (0.0, 0.0)
    for i in range(n_known, len(own)):
        move = bag.weighted_gradients[own[i]], rows.weights[own[i]]
        known, missing = _less(known, move), _plus(missing, move)
    if n_known < 2 * plan.fewest_in_leaf or values[own[0]] == values[own[n_known - 1]]:
        return
    if bag.is_weighted:
        _scan(rows, plan, bag, own, n_known, known, missing, variable, best, True)
    else:
        _scan(rows, plan, bag, own, n_known, known, missing, variable, best, False)


@inlined
def _scan(
    rows: Rows,
    plan: Plan,
    bag: Bag,
    own: Ints,
    n_known: int,
    known: Sums,
    missing: Sums,
    variable: int,
    best: Record,
    is_weighted: bool,
) -> None:
    """Try every cut. One that clearly cannot win is passed over without a division.

    An improvement is ``contrast² / (left weight * right weight * their sum)``, plus a part for the
    missing values that is the same at every cut.
    """
    values = rows.x[variable]
    gradients = bag.weighted_gradients
    weights = rows.weights
    direction, fewest = bag.sign * plan.monotone[variable], plan.fewest_in_leaf
    size = known[0] * known[0] / known[1] if known[1] > 0 else math.inf
    size += missing[0] * missing[0] / missing[1] if missing[1] > 0 else 0.0
    allowance = _improvement(known, missing, (0.0, 0.0)) + SLACK * size
    left, right = (0.0, 0.0), known
    needed = ((1 - SLACK) * best["improvement"] - allowance) * known[1]
    for i in range(np.uint64(n_known - fewest)):
        row = own[i]
        move = gradients[row], (weights[row] if is_weighted else 1.0)
        left, right = _plus(left, move), _less(right, move)
        contrast = right[0] * left[1] - left[0] * right[1]
        # Where only rows without weight remain, their running total can be just below 0.
        if contrast * contrast < needed * (left[1] * (abs(right[1]) if is_weighted else right[1])):
            continue
        n_left = int(np.int64(i)) + 1
        lower, upper = values[row], values[own[np.uint64(n_left)]]
        if lower == upper or n_left < fewest or (direction != 0 and direction * contrast <= 0):
            continue
        improvement = _improvement(left, right, missing)
        if improvement > best["improvement"]:
            best["cut"], best["variable"] = strict_cut_between(lower, upper), variable
            best["improvement"] = improvement
            _record(best, left, right, missing, n_left, len(own) - n_known)
            needed = ((1 - SLACK) * improvement - allowance) * known[1]


@inlined
def _plus(sums: Sums, move: Sums) -> Sums:
    return sums[0] + move[0], sums[1] + move[1]


@inlined
def _less(sums: Sums, move: Sums) -> Sums:
    return sums[0] - move[0], sums[1] - move[1]


@subroutine
def _search_factor(
    rows: Rows, plan: Plan, bag: Bag, growth: Growth, share: int, node: int, variable: int
) -> None:
    levels = growth.levels[share]
    order = growth.level_order[share]
    best = growth.splits[share, node]
    right, missing, n_missing = rank_levels(rows, bag, growth, share, node, variable)
    left = (0.0, 0.0)
    n_left = 0
    n_known = growth.groups[node]["count"] - n_missing
    for at in range(rows.n_levels[variable] - 1):
        if not growth.level_means[share, order[at + 1]] < math.inf:
            break
        level = levels[order[at]]
        move = level["total"], level["weight"]
        left = _plus(left, move)
        right = _less(right, move)
        n_left = n_left + level["count"]
        improvement = _improvement(left, right, missing)
        if (
            improvement > best["improvement"]
            and min(n_left, n_known - n_left) >= plan.fewest_in_leaf
        ):
            best["improvement"] = improvement
            best["cut"] = at + 1
            best["variable"] = variable
            _record(best, left, right, missing, n_left, n_missing)


@subroutine
def rank_levels(
    rows: Rows, bag: Bag, growth: Growth, share: int, node: int, variable: int
) -> tuple[Sums, Sums, int]:
    """Order a factor's levels by mean gradient, with those that have no weight last.

    Return the sums of the rows with a level, of those without, and the number of those.
    """
    levels = growth.levels[share, : rows.n_levels[variable]]
    codes = rows.x[variable]
    for code in range(len(levels)):
        levels[code]["total"], levels[code]["weight"], levels[code]["count"] = 0.0, 0.0, 0
    group, gradients = growth.groups[node], bag.weighted_gradients
    own = growth.lists[group["side"], growth.lines[variable], group["start"] :][: group["count"]]
    known, missing, n_missing = (group["total"], group["weight"]), (0.0, 0.0), 0
    for i in range(len(own)):
        row = own[i]
        if math.isnan(codes[row]):
            move = gradients[row], rows.weights[row]
            known = _less(known, move)
            missing = _plus(missing, move)
            n_missing = n_missing + 1
        else:
            level = levels[np.uint32(codes[row])]
            level["total"] += gradients[row]
            level["count"] += 1
            if bag.is_weighted:
                level["weight"] += rows.weights[row]
    order = growth.level_order[share][: len(levels)]
    means = growth.level_means[share]
    for code in range(len(levels)):
        level = levels[code]
        if not bag.is_weighted:
            level["weight"] = level["count"]
        order[code] = code
        means[code] = level["total"] / level["weight"] if level["weight"] != 0 else math.inf
    # R parity: any other sort would put levels of equal mean in another order.
    sort_by_knuth_gaps(order, means, len(order) // 9)
    return known, missing, n_missing
