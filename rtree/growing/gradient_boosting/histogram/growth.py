"""The leading thread's loop: iterations, their trees, and the splits of each, best first."""

import math

from rtree.base.arrays import Floats, Ints, Record, Records
from rtree.base.jit import deferred, kernel, subroutine
from rtree.growing.binning import Bins
from rtree.growing.fixed_point import fixed_point_scale
from rtree.growing.gradient_boosting.histogram.leaves import (
    Residuals,
    set_central_values,
    set_newton_values,
    settle_leaves,
    weigh_leaves,
)
from rtree.growing.gradient_boosting.histogram.search import (
    NO_MISSING,
    Node,
    count_of,
    order_levels,
    weigh_levels,
)
from rtree.growing.gradient_boosting.histogram.team import (
    LIST_ROOT,
    SEARCH,
    SPLIT_ROWS,
    UPDATE_ROWS,
    Team,
    follow,
    node_of,
    take_step,
)
from rtree.growing.gradient_boosting.histogram.workspace import (
    FALL_OUTSIDE_BAG,
    HESSIANS,
    LOSS,
    SQUARED_GRADIENTS,
    VALIDATION_LOSS,
    WEIGHT_OUTSIDE_BAG,
    Growth,
    Scoring,
)
from rtree.growing.gradient_boosting.losses import mean_error
from rtree.growing.gradient_boosting.plan import Batch, Plan
from rtree.trees.structure import AT_MOST, LEVELS, UNKNOWN

SUM_BITS = 61  # of 63, which leaves room for rounding


@kernel
def grow_batch(
    team: Team,
    share: int,
    first_iteration: int,
    total_weights: Floats,
    residuals: Residuals,
    values: Records,
    batch: Batch,
) -> None:
    """Share 0 leads, and fills `batch`. The others follow. One kernel for both compiles faster."""
    if share > 0:
        follow(team, share)
        return
    plan, scoring, growth = team.plan, team.scoring, team.growth
    job, n_columns = growth.job[0], plan.n_columns
    # A batch ends with the rows ready for the next, so only the first has to prepare them.
    if job["iteration"] != first_iteration:
        job["iteration"] = first_iteration
        take_step(team, UPDATE_ROWS)
    for done in range(len(batch.errors)):
        for column in range(n_columns):
            job["column"], tree = column, done * n_columns + column
            _grow_tree(team, batch, tree)
            start, stop = batch.starts[tree, 0], batch.starts[tree + 1, 0]
            nodes, weights = batch.nodes[start:stop], batch.node_weights[start:stop]
            weigh_leaves(scoring, growth, nodes, weights)
            if len(residuals.values):
                set_central_values(plan, scoring, growth, residuals, nodes)
            else:
                set_newton_values(plan, growth, nodes)
            settle_leaves(plan, growth, nodes, weights, values)
        job["iteration"] = first_iteration + done + 1
        take_step(team, UPDATE_ROWS)
        record_errors(plan, scoring.loss_sums, total_weights, batch.errors[done])


@subroutine
def record_errors(plan: Plan, sums: Floats, total_weights: Floats, errors: Floats) -> None:
    fitted = held_out = fall = outside = 0.0
    for block in range(len(sums)):
        fitted, held_out = fitted + sums[block, LOSS], held_out + sums[block, VALIDATION_LOSS]
        fall += sums[block, FALL_OUTSIDE_BAG]
        outside += sums[block, WEIGHT_OUTSIDE_BAG]
    errors[0] = mean_error(plan.distribution, fitted, total_weights[0])
    errors[1] = mean_error(plan.distribution, held_out, total_weights[1])
    errors[2] = fall / outside if outside > 0 else math.nan


@subroutine
def _grow_tree(team: Team, batch: Batch, tree: int) -> None:
    start_tree(team, batch, tree)
    take_step(team, LIST_ROOT)
    _sum_root(team.growth)
    for n_leaves in range(1, team.plan.n_splits + 1):
        take_step(team, SEARCH)
        if not split_best_leaf(team, batch, tree, n_leaves):
            break
        take_step(team, SPLIT_ROWS)


@subroutine
def start_tree(team: Team, batch: Batch, tree: int) -> None:
    job, root, starts = team.growth.job[0], team.growth.leaves[0], batch.starts
    _choose_scales(team.scoring, team.growth)
    job["left_leaf"] = job["right_leaf"] = job["smaller"] = root["node"] = root["histogram"] = 0
    starts[tree + 1, 0], starts[tree + 1, 1] = starts[tree, 0] + 1, starts[tree, 1]


@subroutine
def _sum_root(growth: Growth) -> None:
    root = growth.leaves[0]
    root["gradient"] = root["hessian"] = 0
    for share in range(len(growth.listed_sums)):
        root["gradient"] += growth.listed_sums[share, 0]
        root["hessian"] += growth.listed_sums[share, 1]


@subroutine
def split_best_leaf(team: Team, batch: Batch, tree: int, n_leaves: int) -> bool:
    """After a search, write the best split into the tree and the job. Say whether there is one."""
    plan, growth, ends = team.plan, team.growth, batch.starts[tree + 1]
    job, left_leaf = growth.job[0], _choose_leaf(growth, n_leaves)
    leaf, split = growth.leaves[left_leaf], growth.splits[left_leaf]
    if not split["gain"] > 0:
        return False
    scale, variable = job["gradient_scale"], split["variable"]
    at = batch.starts[tree, 0] + leaf["node"]
    batch.improvements[at] = split["gain"] / scale * job["hessian_scale"] / scale
    node, histogram = batch.nodes[at], growth.histograms[leaf["histogram"]]
    cells = histogram[team.groups.first_cell[variable] :][: team.bins.counts[variable]]
    sums, table = node_of(plan, growth, left_leaf), batch.level_table[ends[1] :]
    node["first_child"], node["n_children"] = 2 * n_leaves - 1, 2
    n_written = _write_split(team.bins, growth, split, sums, cells, node, table)
    node["start"] = ends[1] - batch.starts[tree, 1] if n_written else 0
    ends[0], ends[1] = ends[0] + 2, ends[1] + n_written
    _add_children(growth, left_leaf, n_leaves)
    job["is_last"] = n_leaves == plan.n_splits
    return True


@subroutine
def _choose_scales(scoring: Scoring, growth: Growth) -> None:
    """Take the largest powers of two at which no sum of rows can overflow."""
    job, squares, hessians = growth.job[0], 0.0, 0.0
    for block in range(len(scoring.derivative_sums)):
        squares += scoring.derivative_sums[block, job["column"], SQUARED_GRADIENTS]
        hessians += scoring.derivative_sums[block, job["column"], HESSIANS]
    largest_sum = math.sqrt(max(squares, 1e-300)) * math.sqrt(scoring.n_train)
    job["gradient_scale"] = scale = fixed_point_scale(largest_sum, SUM_BITS)
    job["hessian_scale"] = fixed_point_scale(hessians + growth.ridge, SUM_BITS - growth.count_bits)
    job["noise"] = squares * scale * scale / max(hessians * job["hessian_scale"], 1.0)


@subroutine
def _choose_leaf(growth: Growth, n_leaves: int) -> int:
    """Give the new leaves the best splits that any thread found, and return the best leaf."""
    job, splits, candidates = growth.job[0], growth.splits, growth.candidates
    for child in range(min(n_leaves, 2)):
        best = 0
        for share in range(len(candidates)):
            if candidates[share, child]["gain"] > candidates[best, child]["gain"]:
                best = share
        splits[job["right_leaf"] if child else job["left_leaf"]] = candidates[best, child]
    best = 0
    for leaf in range(n_leaves):
        if splits[leaf]["gain"] > splits[best]["gain"]:
            best = leaf
    return best


@deferred
def _write_split(
    bins: Bins, growth: Growth, split: Record, sums: Node, cells: Ints, node: Record, table: Ints
) -> int:
    """Fill in a node and `growth.goes_right`. Return the number of entries written to `table`.

    Missing values and levels that the node's bag lacks follow the side with more of its rows.
    """
    variable = split["variable"]
    missing = len(cells) - 1
    goes_right = growth.goes_right
    of_level = bins.of_level[bins.level_starts[variable] : bins.level_starts[variable + 1]]
    n_left = count_of(split["left_hessian"], sums.count_bits)
    larger = int(2 * n_left < count_of(sums.hessian, sums.count_bits))
    node["variable"], node["kind"] = variable, LEVELS if len(of_level) else AT_MOST
    if len(of_level) == 0:
        side = larger if split["missing_left"] == NO_MISSING else 1 - split["missing_left"]
        node["fallback"] = goes_right[missing] = side
        # Within a run of empty bins any cut divides the bag alike, and the middle one is safest.
        last = following = split["last_left"]
        while following + 1 < missing and cells[following + 1, 1] == 0:
            following += 1
        split["last_left"] = following if following + 1 == missing else (last + following) // 2
        node["cut"] = bins.cuts[variable, split["last_left"]]
        return 0
    n_present, _, reliability = weigh_levels(sums, cells)
    order = growth.level_order[0]
    order_levels(sums, cells, n_present, reliability, order, growth.level_keys[0])
    for position in range(n_present):
        goes_right[order[position]] = position > split["last_left"]
    node["fallback"] = goes_right[missing] if cells[missing, 1] else larger
    for cell in range(len(cells)):
        if cells[cell, 1] == 0:
            goes_right[cell] = node["fallback"]
    for level in range(len(of_level)):
        cell = of_level[level]
        table[level] = int(goes_right[cell]) if cell != missing and cells[cell, 1] else UNKNOWN
    return len(of_level)


@subroutine
def _add_children(growth: Growth, left_leaf: int, right_leaf: int) -> None:
    """The larger child takes over its parent's histogram, from which the smaller is subtracted."""
    job, split = growth.job[0], growth.splits[left_leaf]
    left, right = growth.leaves[left_leaf], growth.leaves[right_leaf]
    right["gradient"] = left["gradient"] - split["left_gradient"]
    right["hessian"] = left["hessian"] - split["left_hessian"]
    left["gradient"], left["hessian"] = split["left_gradient"], split["left_hessian"]
    left["node"], right["node"] = 2 * right_leaf - 1, 2 * right_leaf
    job["left_leaf"], job["right_leaf"] = left_leaf, right_leaf
    if count_of(left["hessian"], growth.count_bits) < count_of(right["hessian"], growth.count_bits):
        job["smaller"] = left_leaf
        left["histogram"], right["histogram"] = right_leaf, left["histogram"]
    else:
        job["smaller"] = right["histogram"] = right_leaf
