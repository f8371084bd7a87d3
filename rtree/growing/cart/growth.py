"""The kernel that grows a batch of trees, depth first, a node at a time."""

import math

import numpy as np

from rtree.base.arrays import Floats, Ints, Record
from rtree.base.jit import deferred, kernel, subroutine
from rtree.growing.cart.columns import Columns
from rtree.growing.cart.complexity import close_ancestors, close_leaf
from rtree.growing.cart.dispatch import Method, describe_node
from rtree.growing.cart.entries import TAG_SHIFT, count_present, row_of
from rtree.growing.cart.records import (
    COMPETITOR,
    NO_NODE,
    PRIMARY,
    RIGHT,
    SURROGATE,
    UNPLACED,
    Batch,
    Limits,
    Scratch,
    Workspace,
)
from rtree.growing.cart.search import rank_splits
from rtree.growing.cart.sides import (
    divide,
    divide_others,
    mark_sides,
    place,
    place_in_order,
    place_rest,
)
from rtree.growing.cart.surrogates import rank_surrogates

# The kernel returns after about this many entries, so that Python can answer Ctrl-C.
ENTRIES_PER_CALL = 1 << 24


@kernel
def advance(
    columns: Columns,
    method: Method,
    limits: Limits,
    work: Workspace,
    scratch: Scratch,
    batch: Batch,
) -> None:
    """Grow on from the cursor until the jobs are done, the time is up or the batch is full."""
    cursor, nodes, n_entries = batch.cursor[0], batch.nodes, 0
    while cursor["job"] < len(batch.jobs) and n_entries < ENTRIES_PER_CALL:
        if (
            cursor["n_nodes"] + 3 > len(nodes)
            or cursor["n_splits"] + 2 * len(work.candidates) > len(batch.splits)
            or cursor["n_level_entries"] + 2 * len(work.level_sides) > len(batch.level_table)
        ):
            return
        job = batch.jobs[cursor["job"]]
        if cursor["node"] == NO_NODE:
            job["root"] = cursor["node"] = cursor["n_nodes"]
            cursor["n_nodes"] += 1
            root = nodes[job["root"]]
            _take_rows(columns.orders, work, job, root)
            describe_node(
                method, scratch, work.spare[: root["stop"]], root, batch.totals[job["root"]]
            )
            root["max_complexity"] = min(root["risk"], job["max_complexity"])
            if math.isnan(job["alpha"]):
                job["alpha"] = limits.cp * root["risk"]

        at = cursor["node"]
        node, n_ranked = nodes[at], 0
        n_entries += (node["stop"] - node["start"]) * len(work.orders)
        if _may_split(node, limits, job["alpha"]) and node["max_complexity"] > job["alpha"]:
            # A fold's tree is never shown, so it needs no competitors.
            totals = batch.totals[at]
            n_wanted = 1 if len(work.held) > 0 else 1 + limits.maxcompete
            n_ranked = rank_splits(
                columns, method, work, scratch, job, node, totals, limits.minbucket, n_wanted
            )
        if n_ranked > 0:
            all_placed = _choose_sides(
                columns, method.weights, limits, work, scratch, batch, n_ranked
            )
            _make_children(method, limits, work, scratch, batch, all_placed)
            cursor["node"] = node["first_child"]
        else:
            close_leaf(node, job["alpha"])
            cursor["node"] = close_ancestors(nodes, at, cursor, job["alpha"])
        if cursor["node"] == NO_NODE:
            _finish_tree(work, batch, job)
            cursor["job"] += 1


@subroutine
def _take_rows(orders: Ints, work: Workspace, job: Record, root: Record) -> None:
    """Copy the job's rows from every order, and list them in data order in `work.spare`."""
    held, n_rows = work.held[job["held_start"] : job["held_stop"]], 0
    for row in held:
        work.copies[row] = 0
    # A row's copies (0, 1 or more) and its tag are packed in a byte, so that all stay in the cache.
    marks = work.sides
    for row in range(len(marks)):
        marks[row] = min(work.copies[row], 2) << 1 | work.tags[row]
    for at in range(len(orders)):
        taken, n_rows = work.orders[at], 0
        for entry in orders[at]:
            mark = np.int64(marks[row_of(entry)])
            tagged, copies = entry | (mark & 1) << TAG_SHIFT, int(mark >> 1)
            taken[np.uint64(n_rows)] = tagged  # An order has one place to spare for this.
            if copies > 1:
                copies = work.copies[row_of(entry)]
                for copy in range(1, copies):
                    taken[np.uint64(n_rows + copy)] = tagged
            n_rows += copies
    n_rows = 0
    for row in range(len(work.copies)):
        for _ in range(work.copies[row]):
            work.spare[n_rows] = row
            n_rows += 1
    for row in held:
        work.copies[row] = 1
    root["parent"], root["depth"], root["start"], root["stop"] = NO_NODE, 0, 0, n_rows
    root["held_start"], root["held_stop"] = job["held_start"], job["held_stop"]


@subroutine
def _may_split(node: Record, limits: Limits, alpha: float) -> bool:
    is_large = node["stop"] - node["start"] >= limits.minsplit
    return is_large and node["depth"] < limits.maxdepth and node["risk"] > alpha


@deferred
def _choose_sides(
    columns: Columns,
    weights: Floats,
    limits: Limits,
    work: Workspace,
    scratch: Scratch,
    batch: Batch,
    n_ranked: int,
) -> bool:
    """Record the node's splits and fill `work.sides`. Return whether every row has a side."""
    cursor = batch.cursor[0]
    primary = work.ranking[0]
    x = columns.x
    sides = work.sides
    node = batch.nodes[cursor["node"]]
    node["first_split"], node["first_level"] = cursor["n_splits"], cursor["n_level_entries"]
    for rank in range(n_ranked):
        _keep(columns.n_levels, work, batch, rank, COMPETITOR if rank else PRIMARY)

    rows = work.orders[primary, node["start"] : node["stop"]]
    held = work.held[node["held_start"] : node["held_stop"]]
    split = batch.splits[node["first_split"]]
    n_placed = place_in_order(batch, split, x, rows, sides)
    mark_sides(held, UNPLACED, sides)
    n_placed += place(batch, split, x, held, sides)
    all_placed = n_placed == len(rows) + len(held)

    # A fold looks for surrogates only where it has a row for them to place.
    is_fold = len(work.held) > 0
    n_surrogates, majority = 0, UNPLACED
    if limits.maxsurrogate > 0 and not (is_fold and all_placed):
        n_surrogates, majority = rank_surrogates(
            columns, weights, limits, work, scratch, node, primary
        )
    node["majority"] = majority
    # R parity: a training row whose level is absent from the split (it has no weight) stays here.
    lacking = rows[count_present(rows) :]
    for rank in range(n_surrogates):
        _keep(columns.n_levels, work, batch, rank, SURROGATE)
        if limits.usesurrogate > 0 and not all_placed:
            split = batch.splits[cursor["n_splits"] - 1]
            split["count"] = place(batch, split, x, lacking, sides)
            place(batch, split, x, held, sides)
    if limits.usesurrogate == 2 and not all_placed:
        # R parity: without a heavier side, a training row stays here but a held-out row goes right.
        place_rest(lacking, majority, sides)
        place_rest(held, RIGHT if majority == UNPLACED else majority, sides)
    return all_placed or (_all_placed(rows, sides) and _all_placed(held, sides))


@subroutine
def _all_placed(rows: Ints, sides: Ints) -> bool:
    seen = 0
    for entry in rows:
        seen |= sides[row_of(entry)]
    return seen < UNPLACED


@subroutine
def _keep(n_levels: Ints, work: Workspace, batch: Batch, rank: int, role: int) -> None:
    """Append a ranked candidate, and its level table, to the batch's splits."""
    cursor, variable = batch.cursor[0], work.ranking[rank]
    batch.splits[cursor["n_splits"]] = work.candidates[variable]
    split = batch.splits[cursor["n_splits"]]
    for level in range(n_levels[variable]):
        side = work.level_sides[split["start"] + level]
        batch.level_table[cursor["n_level_entries"] + level] = side
    split["node"] = cursor["node"]
    split["variable"] = variable
    split["role"] = role
    split["start"] = cursor["n_level_entries"]
    cursor["n_level_entries"] += n_levels[variable]
    cursor["n_splits"] += 1


@subroutine
def _summing_order(work: Workspace) -> int:
    """R parity: below the root, a node's sums run in the order of the first predictor."""
    return len(work.orders) - 1 if len(work.orders) > len(work.candidates) else 0


@subroutine
def _make_children(
    method: Method,
    limits: Limits,
    work: Workspace,
    scratch: Scratch,
    batch: Batch,
    all_placed: bool,
) -> None:
    cursor, summing = batch.cursor[0], _summing_order(work)
    node = batch.nodes[cursor["node"]]
    alpha = batch.jobs[cursor["job"]]["alpha"]
    start, stop, held_start = node["start"], node["stop"], node["held_start"]
    stops = divide(work.orders[summing, start:stop], work.sides, all_placed, work.spare)
    held = work.held[held_start : node["held_stop"]]
    held_stops = divide(held, work.sides, all_placed, work.spare)

    node["first_child"] = cursor["n_nodes"]
    cursor["n_nodes"] += 2
    any_may_split = False
    for side in range(2):
        at = node["first_child"] + side
        child = batch.nodes[at]
        child["parent"], child["depth"] = cursor["node"], node["depth"] + 1
        child["start"], child["stop"] = start + side * stops[0], start + stops[side]
        child["held_start"] = held_start + side * held_stops[0]
        child["held_stop"] = held_start + held_stops[side]
        # The right child's is replaced once the left subtree is known.
        child["max_complexity"] = min(node["risk"], node["max_complexity"]) - alpha
        rows = work.orders[summing, child["start"] : child["stop"]]
        describe_node(method, scratch, rows, child, batch.totals[at])
        any_may_split |= _may_split(child, limits, alpha)

    if any_may_split:
        divide_others(work, summing, start, start + stops[0], stop, all_placed)


@subroutine
def _finish_tree(work: Workspace, batch: Batch, job: Record) -> None:
    """Lower each complexity to its parent's, and note where the rows ended."""
    is_fold = len(work.held) > 0
    rows = work.held if is_fold else work.orders[_summing_order(work)]
    for at in range(job["root"], batch.cursor[0]["n_nodes"]):
        node = batch.nodes[at]
        if node["parent"] != NO_NODE:
            node["complexity"] = min(node["complexity"], batch.nodes[node["parent"]]["complexity"])
        start = node["held_start"] if is_fold else node["start"]
        if node["first_child"] != NO_NODE:  # Rows that it could not place follow its children's.
            right = batch.nodes[node["first_child"] + 1]
            start = right["held_stop"] if is_fold else right["stop"]
        for entry in rows[start : node["held_stop"] if is_fold else node["stop"]]:
            batch.where[row_of(entry)] = at
