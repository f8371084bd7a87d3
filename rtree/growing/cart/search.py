"""Choose a node's split, and its competitors, among the variables."""

from rtree.base.arrays import Floats, Ints, Record, Records
from rtree.base.jit import subroutine
from rtree.growing.cart.columns import Columns
from rtree.growing.cart.dispatch import Method, best_cut, best_grouping
from rtree.growing.cart.entries import count_present, cut_after, key_of, prefetch_order, row_of
from rtree.growing.cart.records import Scratch, SplitContext, Workspace
from rtree.trees.structure import BELOW, LEVELS, NOT_BELOW

# An improvement below this share of the largest one met so far is taken for rounding.
NEGLIGIBLE = 1e-10


@subroutine
def rank_splits(
    columns: Columns,
    method: Method,
    work: Workspace,
    scratch: Scratch,
    job: Record,
    node: Record,
    totals: Floats,
    minbucket: int,
    n_wanted: int,
) -> int:
    """Put the variables with the best splits in `work.ranking`, and return how many there are."""
    ranking, n_ranked, winning_improve = work.ranking[:n_wanted], 0, 0.0
    for variable in range(len(columns.x)):
        prefetch_order(work.orders, variable + 1, node["start"], node["stop"])
        entries = work.orders[variable, node["start"] : node["stop"]]
        entries = entries[: count_present(entries)]
        if work.has_weightless_rows:
            entries = work.spare[: _copy_weighted(entries, method.weights, work.spare)]
        if len(entries) < 2 * minbucket:
            continue

        min_improve, cost = 0.0, columns.costs[variable]
        if n_ranked == n_wanted:
            last_ranked = work.candidates[ranking[n_wanted - 1]]["improve"]
            min_improve = min(last_ranked * cost, job["largest_improve"])
        n_rows = node["stop"] - node["start"]
        context = SplitContext(n_rows, node["value"], node["risk"], minbucket, min_improve)
        split, n_levels = work.candidates[variable], columns.n_levels[variable]
        improve = 0.0
        if n_levels > 0:
            sides = work.level_sides[split["start"] : split["start"] + n_levels]
            improve = best_grouping(method, scratch, entries, sides, context)
            split["kind"], split["cut"] = LEVELS, 0.0
        elif key_of(entries[0]) != key_of(entries[len(entries) - 1]):
            improve, position, below_goes_left = best_cut(method, scratch, entries, totals, context)
            if position >= 0:
                split["kind"] = BELOW if below_goes_left else NOT_BELOW
                split["cut"] = cut_after(entries, position, columns.x[variable])

        if improve > job["largest_improve"]:
            job["largest_improve"] = improve
        if improve > job["largest_improve"] * NEGLIGIBLE:
            split["improve"], split["adj"], split["count"] = improve / cost, 0.0, len(entries)
            n_ranked = insert_ranked(ranking, n_ranked, work.candidates, variable)
            if ranking[0] == variable:
                winning_improve = improve
    if n_ranked > 0:
        job["weakest_improve"] = min(job["weakest_improve"], winning_improve)
    return n_ranked


@subroutine
def _copy_weighted(entries: Ints, weights: Floats, target: Ints) -> int:
    count = 0
    for entry in entries:
        target[count] = entry
        count += weights[row_of(entry)] > 0
    return count


@subroutine
def insert_ranked(ranking: Ints, n_ranked: int, candidates: Records, variable: int) -> int:
    """Rank a variable behind those that are at least as good. Return the ranking's new length."""
    at = n_ranked
    while at > 0 and candidates[ranking[at - 1]]["improve"] < candidates[variable]["improve"]:
        if at < len(ranking):
            ranking[at] = ranking[at - 1]
        at -= 1
    if at < len(ranking):
        ranking[at] = variable
    return min(n_ranked + 1, len(ranking))
