"""One iteration after another: the bag, a tree per column of scores, and the errors."""

import math

import numpy as np

from rtree.base.arrays import Floats, Ints, Record, Records
from rtree.base.jit import deferred, inlined, kernel, subroutine
from rtree.growing.gradient_boosting.losses import (
    MULTINOMIAL,
    class_probabilities,
    gradient,
    loss,
    mean_error,
    target,
)
from rtree.growing.gradient_boosting.plan import Batch, Plan, Rows
from rtree.growing.gradient_boosting.r_stream.leaves import LeafScratch, set_values
from rtree.growing.gradient_boosting.r_stream.search import list_rows, rank_levels, search
from rtree.growing.gradient_boosting.r_stream.workspace import (
    LEFT,
    MISSING,
    RIGHT,
    Bag,
    Growth,
)
from rtree.rcompat.stream import Stream, draw
from rtree.trees.routing import apply_split
from rtree.trees.structure import BELOW, LEAF, LEAF_VALUE, LEVELS

FINISHED = -1
# A search of fewer rows × variables is over before threads have started.
FEWEST_CELLS_FOR_THREADS = 2**18


@kernel
def advance(
    rows: Rows,
    plan: Plan,
    bag: Bag,
    growth: Growth,
    scratch: LeafScratch,
    batch: Batch,
    scores: Floats,
    stream: Stream,
) -> int:
    """Fill the batch and return FINISHED, or stop at a search that is worth sharing among threads.

    Then return its first node. The caller is to `search` each share, and call this again.
    """
    progress, n_shares = growth.progress[0], len(growth.splits)
    while progress["tree"] < len(batch.starts) - 1:
        column, first_new = progress["tree"] % plan.n_columns, progress["n_nodes"]
        if first_new == 0:
            if column == 0:
                _draw_bag(bag, stream)
            _start_tree(rows, plan, bag, growth, column)
        elif (
            not _split_best_leaf(rows, bag, growth, batch)
            or progress["n_leaves"] > 2 * plan.n_splits
        ):
            nodes = batch.nodes[batch.starts[progress["tree"], 0] :][: progress["n_nodes"]]
            set_values(rows, plan, bag, growth, scratch, nodes, column)
            _finish_tree(plan, growth, batch, nodes, scores[column])
            if column == plan.n_columns - 1:
                measure(rows, plan, bag, scores, batch.errors[progress["tree"] // plan.n_columns])
            progress["tree"] += 1
            continue
        if growth.levels.shape[1] > 0:
            list_rows(bag, growth, first_new, len(growth.orders) - 1)
        n_cells = growth.groups[progress["last_split"]]["count"] * len(rows.x)
        if n_shares > 1 and n_cells >= FEWEST_CELLS_FOR_THREADS:
            return first_new
        for share in range(n_shares):
            search(rows, plan, bag, growth, first_new, share)
    return FINISHED


@subroutine
def _draw_bag(bag: Bag, stream: Stream) -> None:
    """R parity: every row takes a draw, even once the bag is full."""
    n, size, count = len(bag.holds), len(bag.rows) - 1, 0
    for row in range(n):
        is_in = draw(stream) * (n - row) < size - count
        bag.holds[row], bag.rows[np.uint64(count)] = is_in, row
        count += is_in


@subroutine
def _start_tree(rows: Rows, plan: Plan, bag: Bag, growth: Growth, column: int) -> None:
    scores, total, weight = bag.probabilities[column], 0.0, 0.0
    for i in range(len(bag.rows) - 1):
        row = bag.rows[i]
        y = target(plan.distribution, rows.y[row], column)
        slope = gradient(plan.distribution, plan.alpha, y, scores[row], rows.offset[row])
        weighted = bag.sign * rows.weights[row] * slope
        bag.gradients[row], bag.weighted_gradients[row] = slope, weighted
        total, weight = total + weighted, weight + rows.weights[row]
    node_of_row = growth.node_of_row
    for row in range(len(node_of_row)):
        node_of_row[row] = 0
    _set_group(growth.groups[0], total, weight, 0, len(bag.rows) - 1, 0)
    progress, growth.leaves[0] = growth.progress[0], 0
    progress["n_nodes"] = progress["n_leaves"] = 1
    progress["n_table_entries"] = progress["last_split"] = 0


@inlined
def _set_group(
    group: Record, total: float, weight: float, start: int, count: int, side: int
) -> None:
    group["total"], group["weight"], group["side"] = total, weight, side
    group["start"], group["count"] = start, count


@deferred
def _split_best_leaf(rows: Rows, bag: Bag, growth: Growth, batch: Batch) -> bool:
    """Split the first leaf with the largest improvement, and say whether any had one."""
    progress = growth.progress[0]
    best = growth.splits[0, growth.leaves[0]]
    place = 0
    for at in range(progress["n_leaves"]):
        for share in range(len(growth.splits)):
            rival = growth.splits[share, growth.leaves[at]]
            is_tied = at == place and rival["improvement"] == best["improvement"]
            if rival["improvement"] > best["improvement"] or (
                is_tied and rival["variable"] < best["variable"]
            ):
                best, place = rival, at
    if not best["improvement"] > 0:
        return False
    node = growth.leaves[place]
    first = progress["n_nodes"]
    variable = best["variable"]
    first_node, first_entry = batch.starts[progress["tree"], 0], batch.starts[progress["tree"], 1]
    split, n_levels = batch.nodes[first_node + node], rows.n_levels[variable]
    split["variable"], split["first_child"] = variable, first
    split["n_children"], split["fallback"] = 3, MISSING
    batch.improvements[first_node + node] = best["improvement"]
    branches = batch.level_table[first_entry + progress["n_table_entries"] :]
    if n_levels == 0:
        split["kind"], split["cut"] = BELOW, best["cut"]
        _move_rows(BELOW, best["cut"], branches, rows.x[variable], node, first, growth.node_of_row)
    else:
        split["kind"], split["start"] = LEVELS, progress["n_table_entries"]
        rank_levels(rows, bag, growth, 0, node, variable)
        for at in range(n_levels):
            branches[growth.level_order[0, at]] = LEFT if at < best["cut"] else RIGHT
        progress["n_table_entries"] += n_levels
        _move_rows(LEVELS, 0.0, branches, rows.x[variable], node, first, growth.node_of_row)
    _add_children(growth, place, best)
    return True


@inlined
def _move_rows(
    kind: int, cut: float, branches: Ints, values: Floats, node: int, first: int, node_of_row: Ints
) -> None:
    """Move the rows at `node`, in the bag or not, to its children, which start at `first`."""
    for row in range(len(node_of_row)):
        child = first + apply_split(kind, cut, branches, 0, values[row], MISSING)
        now = int(node_of_row[row])
        node_of_row[row] = now + (child - now) * (now == node)


@subroutine
def _add_children(growth: Growth, place: int, best: Record) -> None:
    """R parity: children inherit the search's running totals, which are not added up afresh."""
    progress = growth.progress[0]
    groups = growth.groups
    node = growth.leaves[place]
    parent, first = groups[node], progress["n_nodes"]
    start = parent["start"]
    side = 1 - parent["side"]
    n_left = best["left_count"]
    n_missing = best["missing_count"]
    n_right = parent["count"] - n_left - n_missing
    left, right, missing = groups[first + LEFT], groups[first + RIGHT], groups[first + MISSING]
    _set_group(left, best["left_total"], best["left_weight"], start, n_left, side)
    start += n_left
    _set_group(right, best["right_total"], best["right_weight"], start, n_right, side)
    start += n_right
    _set_group(missing, best["missing_total"], best["missing_weight"], start, n_missing, side)
    growth.leaves[place] = first + LEFT
    growth.leaves[progress["n_leaves"]] = first + RIGHT
    growth.leaves[progress["n_leaves"] + 1] = first + MISSING
    progress["n_nodes"] += 3
    progress["n_leaves"] += 2
    progress["last_split"] = node


@subroutine
def _finish_tree(plan: Plan, growth: Growth, batch: Batch, nodes: Records, scores: Floats) -> None:
    progress = growth.progress[0]
    starts = batch.starts[progress["tree"]]
    stops = batch.starts[progress["tree"] + 1]
    for node in range(len(nodes)):
        batch.node_weights[starts[0] + node] = max(growth.groups[node]["weight"], 0.0)
        if nodes[node]["kind"] == LEAF:
            nodes[node][LEAF_VALUE] = plan.shrinkage * growth.groups[node]["value"]
    node_of_row = growth.node_of_row
    for row in range(len(scores)):
        scores[row] += nodes[node_of_row[row]][LEAF_VALUE]
    stops[0], stops[1] = starts[0] + len(nodes), starts[1] + progress["n_table_entries"]
    progress["n_nodes"] = 0


@kernel
def measure(rows: Rows, plan: Plan, bag: Bag, scores: Floats, errors: Floats) -> None:
    """Bring `bag.probabilities` and `bag.losses` up to date with the scores, and fill `errors`."""
    is_multinomial, n_train = plan.distribution == MULTINOMIAL, rows.n_train
    if is_multinomial:
        for row in range(len(rows.y)):
            class_probabilities(scores, row, rows.weights[row], bag.probabilities)
    fall = weight_outside = 0.0
    for part in range(2):
        total = total_weight = 0.0
        for row in range(np.uint64(part * n_train), np.uint64(len(rows.y) if part else n_train)):
            y, weight = rows.y[row], rows.weights[row]
            score = bag.probabilities[np.uint64(y if is_multinomial else 0.0), row]
            y = 1.0 if is_multinomial else y
            term = loss(plan.distribution, plan.alpha, y, score, rows.offset[row], weight)
            total, total_weight = total + term, total_weight + weight
            if part == 0:
                is_outside = 1.0 - bag.holds[row]
                fall += is_outside * (bag.losses[row] - term)
                weight_outside += is_outside * weight
                bag.losses[row] = term
        errors[part] = mean_error(plan.distribution, total, total_weight)
    errors[2] = fall / weight_outside if weight_outside > 0 else math.nan
