"""Find one node's split among randomly drawn variables, and divide its rows."""

from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints, Records
from rtree.base.jit import inlined
from rtree.growing.cuts import cut_between
from rtree.growing.forest.parallel.criteria import (
    ClassTotals,
    NodeSummary,
    scan_gini,
    scan_squared_error,
)
from rtree.growing.forest.parallel.draws import draw_below
from rtree.growing.forest.parallel.grouping import Groups, add_up_by_key, code_of
from rtree.growing.forest.parallel.level_order import (
    LevelScratch,
    is_sorted_per_node,
    levels_on_left,
    rank_levels,
    sort_by_mean,
)
from rtree.growing.forest.parallel.missing import NONE_MISSING, Scan, scan_with_missing
from rtree.growing.forest.parallel.screening import FEWEST_ROWS_TO_SCREEN, Screen, screen_rows
from rtree.growing.forest.ranks import Ranks
from rtree.trees.structure import AT_MOST, LEVELS, RANKED_LEVELS

# One distinct row of a tree's sample.
ITEM = np.dtype([("row", np.uint32), ("count", np.uint32), ("y", np.float64)], align=True)
# A split on a number, with a row on either side of its cut, which is computed later.
PENDING_CUT = np.dtype(
    [("node", np.uint32), ("below", np.uint32), ("above", np.uint32)], align=True
)
NOT_RANKED_YET = -1


class Columns(NamedTuple):
    x: Floats
    ranks: Ranks
    n_levels: Ints
    typical_codes: Ints


class Rules(NamedTuple):
    mtry: int
    nodesize: int
    max_leaves: int  # 0 for no limit
    n_classes: int
    class_bits: int  # that hold any class; 0 for regression and for two unweighted classes
    weighs_classes: bool


class Workspace(NamedTuple):
    sample: Records  # the tree's items, which no split moves
    pool: Ints  # the variables, in the order that earlier draws left them
    amounts: Ints  # int64 by item of the node
    classes: Ints  # uint32 by item of the node; set only for the general Gini
    keys: Ints  # uint32 [2, item]: of the variable being tried, and of the best one
    screen: Screen
    groups: Groups
    class_totals: ClassTotals
    level_scratch: LevelScratch
    level_starts: Ints  # by variable: where its ranking is in the tree's level table
    level_table_size: Ints  # one entry
    pending_cuts: Records
    n_pending: Ints  # one entry


class BestSplit(NamedTuple):
    score: float
    variable: int  # -1: no drawn variable divides the node
    lower: int  # the codes on either side of the cut
    upper: int
    missing_left: bool
    left_levels: int  # as bits, for a factor that is sorted per node; else 0
    keys_line: int  # the half of `Workspace.keys` that holds this variable's keys


@inlined
def choose_split(
    columns: Columns,
    rules: Rules,
    items: Records,
    node: NodeSummary,
    must_split: bool,
    level_table: Ints,
    work: Workspace,
    stream: Ints,
) -> BestSplit:
    """Try `mtry` variables, or with `must_split` as many more as it takes to find a split."""
    best = BestSplit(-1.0, -1, 0, 0, False, 0, 0)
    groups, pool, bits = work.groups, work.pool, node.class_bits
    for n_tried in range(len(pool)):
        if n_tried >= rules.mtry and (best.variable >= 0 or not must_split):
            break
        pick = np.uint64(n_tried + draw_below(stream, len(pool) - n_tried))
        variable = pool[pick]
        pool[pick], pool[n_tried] = pool[n_tried], variable

        line, missing = 1 - best.keys_line, columns.ranks.n_codes[variable]
        keys, amounts, n_rows = work.keys[line], work.amounts, len(items)
        if not _gather_codes(columns, variable, items, bits, level_table, work, stream, keys):
            continue
        n_keys = (missing + 1) << bits
        if bits > 0:
            for i in range(n_rows):
                keys[i] = np.int64(keys[i]) << bits | work.classes[i]
        if _is_worth_screening(columns, rules, node, variable, n_rows):
            n_rows = screen_rows(keys, amounts, n_rows, n_keys, node, best.score, work.screen)
            keys, amounts = work.screen.keys, work.screen.amounts
            if n_rows == 0:
                continue
        n_groups = add_up_by_key(keys, amounts, n_rows, n_keys, groups)
        n_known = n_groups
        sorted_here = is_sorted_per_node(columns.n_levels[variable], bits)
        if sorted_here:
            sort_by_mean(groups, n_groups, node.count_bits, work.level_scratch.effects)
        else:
            while n_known > 0 and code_of(groups.keys[n_known - 1], bits) == missing:
                n_known -= 1

        # Missing values sort last, so the first scan sends them right and a second sends them left.
        has_missing = 0 < n_known < n_groups
        for side in range(1 + has_missing):
            scan = Scan(n_groups, n_groups, 0, n_groups, 1.0)
            if has_missing:
                typical, mask = columns.typical_codes[variable], (1 << node.count_bits) - 1
                if columns.n_levels[variable] > 2:
                    typical = level_table[work.level_starts[variable] + typical]
                scan = scan_with_missing(groups, n_known, n_groups, side == 1, typical, bits, mask)
            if bits == 0:
                cut = scan_squared_error(groups, scan, node, best.score, stream)
            else:
                cut = scan_gini(groups, scan, node, best.score, stream, work.class_totals, bits)
            if cut.last_left >= 0:
                lower = code_of(groups.keys[cut.last_left], bits)
                upper = code_of(groups.keys[cut.last_left + 1], bits)
                left_is_heavier = 2 * cut.left_weight >= node.weight
                missing_left = side == 1 if has_missing else left_is_heavier
                left_levels = 0
                if sorted_here:
                    left_levels = levels_on_left(groups, n_groups, cut.last_left, left_is_heavier)
                best = BestSplit(cut.score, variable, lower, upper, missing_left, left_levels, line)
    return best


@inlined
def _is_worth_screening(
    columns: Columns, rules: Rules, node: NodeSummary, variable: int, n_rows: int
) -> bool:
    """Screening needs two plain classes and no missing values, and helps if ties are few."""
    return (
        n_rows >= FEWEST_ROWS_TO_SCREEN
        and rules.n_classes > 0
        and node.class_bits == 0
        and columns.typical_codes[variable] == NONE_MISSING
        and columns.ranks.n_codes[variable] >= max(n_rows // 4, FEWEST_ROWS_TO_SCREEN)
    )


@inlined
def _gather_codes(
    columns: Columns,
    variable: int,
    items: Records,
    class_bits: int,
    level_table: Ints,
    work: Workspace,
    stream: Ints,
    keys: Ints,
) -> bool:
    """Put the items' codes in `keys`, and return whether any two differ."""
    codes, n_levels = columns.ranks.codes[variable], columns.n_levels[variable]
    first, differences = codes[items[0]["row"]], np.uint32(0)
    if n_levels <= 2 or is_sorted_per_node(n_levels, class_bits):
        for i in range(len(items)):
            keys[i] = code = codes[items[i]["row"]]
            differences |= code ^ first
        return bool(differences)
    is_new = work.level_starts[variable] == NOT_RANKED_YET
    if is_new:
        work.level_starts[variable] = work.level_table_size[0]
        work.level_table_size[0] += n_levels + 1
    start = work.level_starts[variable]
    level_ranks = level_table[start : start + n_levels + 1]
    if is_new:
        rank_levels(codes, work.sample, stream, work.level_scratch, level_ranks)
    for i in range(len(items)):
        code = codes[items[i]["row"]]
        keys[i] = level_ranks[code]
        differences |= code ^ first
    return bool(differences)


@inlined
def record_split(
    columns: Columns,
    choice: BestSplit,
    items: Records,
    class_bits: int,
    level_table: Ints,
    work: Workspace,
    nodes: Records,
    node: int,
) -> None:
    variable, n_levels = choice.variable, columns.n_levels[choice.variable]
    split = nodes[node]
    split["variable"], split["n_children"] = variable, 2
    if choice.left_levels != 0:
        start = work.level_table_size[0]
        work.level_table_size[0] += n_levels
        for level in range(n_levels):
            level_table[start + level] = ~choice.left_levels >> level & 1
        split["kind"], split["start"], split["cut"] = LEVELS, start, 0.0
        split["fallback"] = ~choice.left_levels >> n_levels & 1
        return
    split["fallback"] = 0 if choice.missing_left else 1
    split["kind"] = RANKED_LEVELS if n_levels > 2 else AT_MOST
    split["start"] = work.level_starts[variable] if n_levels > 2 else 0
    if choice.upper == columns.ranks.n_codes[variable]:
        split["cut"] = np.inf  # present against missing
    elif n_levels > 0:
        split["cut"] = (choice.lower + choice.upper) / 2
    else:
        keys = work.keys[choice.keys_line][: len(items)]
        pending = work.pending_cuts[work.n_pending[0]]
        pending["node"] = node
        pending["below"] = items[_position_of(choice.lower, keys, class_bits)]["row"]
        pending["above"] = items[_position_of(choice.upper, keys, class_bits)]["row"]
        work.n_pending[0] += 1


@inlined
def place_cuts(x: Floats, work: Workspace, nodes: Records) -> None:
    """Give a finished tree's splits their cuts. In one pass, the reads of `x` overlap."""
    for pending in work.pending_cuts[: work.n_pending[0]]:
        split = nodes[pending["node"]]
        values = x[np.uint32(split["variable"])]
        split["cut"] = cut_between(values[pending["below"]], values[pending["above"]])
    work.n_pending[0] = 0


@inlined
def _position_of(code: int, keys: Ints, class_bits: int) -> np.uint32:
    """Find a key with this code. A vectorized pass over all beats stopping at the first match."""
    found = np.uint32(0)
    for i in range(len(keys)):
        found = max(found, np.uint32(i if code_of(keys[i], class_bits) == code else 0))
    return found


@inlined
def divide(
    items: Records, keys: Ints, choice: BestSplit, missing: int, class_bits: int, target: Records
) -> int:
    """Copy the left items to the front of `target`, the others to its back; count the left ones."""
    also_left = missing if choice.missing_left else -1
    front, back = 0, len(items) - 1
    for i in range(len(items)):
        code = code_of(keys[i], class_bits)
        if choice.left_levels != 0:
            goes_left = choice.left_levels >> code & 1
        else:
            goes_left = int((code <= choice.lower) | (code == also_left))
        target[np.uint64(back + ((front - back) & -goes_left))] = items[i]
        front += goes_left
        back -= 1 - goes_left
    return front
