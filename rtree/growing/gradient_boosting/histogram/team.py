"""The steps that a team of threads take together, without leaving their kernels.

A step is cut into shares: a span of rows, or of variables, for each thread. It can be over in
microseconds, far sooner than a sleeping thread wakes. So the leader announces a step by a counter,
on which the others spin. A share belongs to whoever claims it first, and the leader claims any that
are left, so it never waits for a thread that the system is not running.
"""

from typing import NamedTuple

from rtree.base.arrays import Ints
from rtree.base.atomics import advance_to, publish, read
from rtree.base.jit import inlined, subroutine
from rtree.growing.binning import Bins
from rtree.growing.gradient_boosting.histogram.gradients import update_rows
from rtree.growing.gradient_boosting.histogram.histograms import Groups, add_rows, clear, subtract
from rtree.growing.gradient_boosting.histogram.partition import N_LISTED, list_root, split_rows
from rtree.growing.gradient_boosting.histogram.search import (
    Node,
    count_of,
    search_factor,
    search_number,
)
from rtree.growing.gradient_boosting.histogram.workspace import SPACING, Growth, Scoring
from rtree.growing.gradient_boosting.plan import Plan

# SEARCH fills the histograms and compares their cuts. A streamed fit does the two apart: each
# partition takes FILL, and the leader takes COMPARE on the sum of their histograms.
UPDATE_ROWS, LIST_ROOT, SPLIT_ROWS, SEARCH, FILL, COMPARE = range(6)
# In `Team.signals`. Share k has its two counters at k * SPACING, and the leader's share needs none.
ANNOUNCED, IS_OVER = range(2)
CLAIMED, FINISHED = range(2)
MOST_IDLE_CHECKS = 3_000_000  # about a millisecond


class Team(NamedTuple):
    plan: Plan
    bins: Bins
    columns: Ints  # [variable, row]
    groups: Groups
    scoring: Scoring
    growth: Growth
    signals: Ints


@subroutine
def take_step(team: Team, step: int) -> None:
    """As the leader, see that every share of a step is done."""
    signals, n_shares = team.signals, len(team.signals) // SPACING
    team.growth.job[0]["step"] = step
    turn = signals[ANNOUNCED] + 1
    publish(signals, ANNOUNCED, turn)
    for share in range(n_shares):
        if share == 0 or advance_to(signals, share * SPACING + CLAIMED, turn):
            _do_share(team, share)
            if share > 0:
                publish(signals, share * SPACING + FINISHED, turn)
    for share in range(1, n_shares):
        while read(signals, share * SPACING + FINISHED) != turn:
            pass


@subroutine
def follow(team: Team, share: int) -> None:
    """Do one share of each step, until the work is over or none has come for a while."""
    signals, seen, idle = team.signals, 0, 0
    while idle < MOST_IDLE_CHECKS and not read(signals, IS_OVER):
        turn, idle = read(signals, ANNOUNCED), idle + 1
        if turn != seen and advance_to(signals, share * SPACING + CLAIMED, turn):
            _do_share(team, share)
            publish(signals, share * SPACING + FINISHED, turn)
            idle = 0
        seen = turn


@subroutine
def _do_share(team: Team, share: int) -> None:
    step = team.growth.job[0]["step"]
    if step == UPDATE_ROWS:
        update_rows(team.scoring, team.plan, team.growth, share)
    elif step == LIST_ROOT:
        list_root(team.scoring, team.growth, share)
    elif step == SPLIT_ROWS:
        split_rows(team.scoring.bag, team.columns, team.bins, team.growth, share)
    else:
        _search_children(team.plan, team.bins, team.groups, team.scoring.pairs, team.growth, share)


@inlined
def node_of(plan: Plan, growth: Growth, leaf: int) -> Node:
    sums, job = growth.leaves[leaf], growth.job[0]
    ridge, bits = growth.ridge * job["hessian_scale"], growth.count_bits
    return Node(sums["gradient"], sums["hessian"], bits, plan.fewest_in_leaf, ridge, job["noise"])


@subroutine
def _search_children(
    plan: Plan, bins: Bins, groups: Groups, pairs: Ints, growth: Growth, share: int
) -> None:
    """For a share of the variables, make the histograms of the new leaves and search them."""
    job, n_shares = growth.job[0], len(growth.candidates)
    n_groups = len(groups.codes) // n_shares
    n_children = 2 if job["right_leaf"] else 1
    smaller = growth.leaves[job["smaller"]]["histogram"]
    larger = growth.leaves[job["left_leaf"] + job["right_leaf"] - job["smaller"]]["histogram"]
    order, keys = growth.level_order[share], growth.level_keys[share]
    growth.candidates[share, 0]["gain"] = growth.candidates[share, 1]["gain"] = 0.0
    for group in range(share * n_groups, (share + 1) * n_groups):
        if job["step"] != COMPARE:
            clear(groups, group, growth.entries[smaller])
            for part in range(n_shares):
                rows = growth.listed[growth.first_row[part] :][: growth.listed_sums[part, N_LISTED]]
                add_rows(groups, group, rows, pairs[job["column"]], growth.histograms[smaller])
        if job["step"] == FILL:
            continue
        if n_children == 2:
            subtract(groups, group, growth.entries[larger], growth.entries[smaller])
        for child in range(n_children):
            leaf = job["right_leaf"] if child else job["left_leaf"]
            best = growth.candidates[share, child]
            node = node_of(plan, growth, leaf)
            histogram = growth.histograms[growth.leaves[leaf]["histogram"]]
            count = count_of(node.hessian, node.count_bits)
            if count < 2 * node.fewest or node.hessian == count:
                continue
            for variable in range(groups.first_variable[group], groups.first_variable[group + 1]):
                cells = histogram[groups.first_cell[variable] :][: bins.counts[variable]]
                if bins.level_starts[variable + 1] > bins.level_starts[variable]:
                    search_factor(node, cells, variable, order, keys, best)
                else:
                    search_number(node, cells, variable, plan.monotone[variable], order, best)
