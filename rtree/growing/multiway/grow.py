"""Grow a multiway tree."""

import numpy as np

from rtree.base.arrays import Floats, Records
from rtree.base.errors import LimitError
from rtree.base.jit import kernel, subroutine
from rtree.growing.multiway.choice import (
    NO_SPLIT,
    Rules,
    Search,
    best_candidate,
    prepare_search,
    score_candidate,
    threshold,
)
from rtree.growing.multiway.walk import (
    FINISHED,
    READS_PER_CALL,
    TINY,
    Rows,
    Walk,
    start_walk,
    step,
    weigh,
)
from rtree.trees.structure import AT_MOST, LEVELS, MAX_BRANCHES, SPREAD, Tree, blank_nodes

MAX_NODES = 10_000_000
FIRST_CAPACITY = 1024
# ID3 grows until leaves are as light as a row. If every fraction of a row reached them, its time
# would be nearly quadratic. So crowded nodes go without those below this share of the least leaf.
LIGHTEST_FRACTION = 0.1


def grow(rows: Rows, rules: Rules) -> tuple[Tree, Floats]:
    """Return the full tree, and the weight that each node would get wrong as a leaf."""
    widest = int(np.clip(rows.n_levels.max(), 2, MAX_BRANCHES))
    # Level i always takes branch i, so all the splits share one table.
    tree = Tree(blank_nodes(FIRST_CAPACITY), np.arange(widest, dtype=np.int32))
    walk, search = start_walk(tree, rows), prepare_search(rows, rules)
    if not rules.is_c45:
        walk = walk._replace(lightest_fraction=LIGHTEST_FRACTION * rules.min_cases)
    cursor, n_nodes = 0, 1
    while cursor != FINISHED:
        if n_nodes + widest > walk.tree.n_nodes:
            walk = _with_capacity(walk, min(2 * n_nodes, MAX_NODES) + widest)
        cursor, n_nodes = _grow_some(walk, search, cursor, n_nodes)
        if n_nodes > MAX_NODES:
            raise LimitError(
                f"The tree has passed {MAX_NODES:,} nodes. A factor makes a branch for each of its "
                "levels wherever it is used: merge rare levels, or grow a smaller tree."
            )
    return tree._replace(nodes=walk.tree.nodes[:n_nodes].copy()), walk.visits["errors"][:n_nodes]


def _with_capacity(walk: Walk, capacity: int) -> Walk:
    def extended(records: Records) -> Records:
        longer = np.zeros(capacity, records.dtype)
        longer[: len(records)] = records
        return longer

    tree = walk.tree._replace(nodes=extended(walk.tree.nodes))
    return walk._replace(tree=tree, visits=extended(walk.visits))


@kernel
def _grow_some(walk: Walk, search: Search, cursor: int, n_nodes: int) -> tuple[int, int]:
    """Grow until the tree is done, the next split may not fit, or READS_PER_CALL is reached."""
    most_nodes, reads = len(walk.tree.nodes) - len(walk.tree.level_table), 0
    while cursor != FINISHED and n_nodes <= most_nodes and reads < READS_PER_CALL:
        if cursor >= 0:
            weigh(walk, cursor)
            n_nodes += _split_node(walk, search, cursor, n_nodes)
            visit = walk.visits[cursor]
            reads += (visit["stop"] - visit["start"]) * len(search.candidates)
        cursor = step(walk, cursor)
    return cursor, n_nodes


@subroutine
def _split_node(walk: Walk, search: Search, node: int, first_child: int) -> int:
    """Give the node a split if one is worth making, and return its number of children."""
    visit, rules = walk.visits[node], search.rules
    is_too_light = visit["weight"] < 2 * rules.min_cases - TINY
    is_pure = visit["errors"] < (TINY if rules.is_c45 else max(rules.min_cases - TINY, TINY))
    if is_pure or is_too_light or visit["depth"] >= rules.maxdepth:
        return 0
    cases = walk.cases[visit["start"] : visit["stop"]]
    for variable in range(len(search.candidates)):
        score_candidate(search, variable, cases, visit["weight"])
    variable = best_candidate(search)
    if variable == NO_SPLIT:
        return 0

    split = walk.tree.nodes[node]
    split["variable"], split["first_child"], split["fallback"] = variable, first_child, SPREAD
    if search.n_levels[variable] > 0:
        split["kind"], split["n_children"] = LEVELS, search.n_levels[variable]
    else:
        split["kind"], split["n_children"], split["cut"] = AT_MOST, 2, threshold(search, variable)
    return int(split["n_children"])
