"""Sums of many small trees over many rows, a split at a time instead of a row at a time.

This repeats `Ensemble.totals`, bit for bit, because it is several times as fast on gbm's trees.
Each value is first replaced by its bin among the trees' cuts, in a byte. A row's place in a tree is
a byte too, so one instruction serves 32 rows, and every split is simply applied to every row.
"""

import math
from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints, Record, Records
from rtree.base.jit import inlined, kernel
from rtree.base.threads import run_all, spans, thread_count
from rtree.trees.bins import CUTS_ROOM, MOST_CUTS, bin_values, move_rows
from rtree.trees.ensemble import Ensemble
from rtree.trees.structure import AT_MOST, BELOW, LEAF, LEAF_VALUE, LEVELS, UNKNOWN

MISSING = MOST_CUTS + 1  # as a bin
MOST_NODES = 256
FEWEST_ROWS = 256
BLOCK = 1024
TREES_AT_ONCE = 4  # added to a row's sum between its load and its store
MOST_CELLS_PER_TASK = 2**30  # rows × nodes
FEWEST_CELLS_FOR_THREADS = 2**22

# The rows at `parent` go to `child` if their bin is from `low` to `high`, or for a factor if the
# level table gives them `branch`. A first child keeps its parent's place, and so needs no move.
MOVE = np.dtype(
    [
        ("table", np.int64),  # where a factor's entries start; -1 for a number
        ("column", np.int32),  # of bins, or of levels
        ("branch", np.int32),
        ("takes_unknown", np.bool_),
        ("low", np.uint8),
        ("high", np.uint8),
        ("parent", np.uint8),
        ("child", np.uint8),
    ],
    align=True,
)


class _Columns(NamedTuple):
    variables: Ints  # by column of bins; one with very many cuts has several
    cuts: Floats  # [column, rank]
    n_cuts: Ints
    factors: Ints  # the variable of each column of levels


class _Program(NamedTuple):
    moves: Records
    first_move: Ints  # by tree, and one more
    values: Floats  # from each tree's first node: the value of the leaf at each place
    bounds: Ints
    level_table: Ints


def can_add_small_trees(trees: Ensemble, n_rows: int) -> bool:
    """Say whether `add_small_trees` can take these trees, and has rows enough to gain."""
    if n_rows < FEWEST_ROWS or not len(trees) or np.diff(trees.bounds[:, 0]).max() > MOST_NODES:
        return False
    kinds = trees.packed.nodes["kind"]
    is_plain = (kinds == LEAF) | (kinds == AT_MOST) | (kinds == BELOW) | (kinds == LEVELS)
    return bool(is_plain.all()) and not len(trees.packed.surrogates)


def add_small_trees(trees: Ensemble, x: Floats, totals: Floats, n_jobs: int | None) -> None:
    """Add tree k to ``totals[k % len(totals), row]``, for each tree in order."""
    columns, program = _translated(trees.expanded())
    n_rows, n_nodes = x.shape[1], trees.packed.n_nodes
    threads = thread_count(n_jobs) if n_rows * n_nodes >= FEWEST_CELLS_FOR_THREADS else 1
    n_tasks = threads * math.ceil(n_rows * n_nodes / MOST_CELLS_PER_TASK / threads)
    x = np.require(x, np.float64, ["C", "W"])

    def add(span: range) -> None:
        _add_span(columns, program, x, span.start, span.stop, totals)

    run_all(add, spans(n_rows, math.ceil(n_rows / n_tasks)), threads)


def _translated(trees: Ensemble) -> tuple[_Columns, _Program]:
    nodes = trees.packed.nodes
    kinds, variables = nodes["kind"], nodes["variable"].astype(np.int64)
    numeric = np.flatnonzero((kinds == AT_MOST) | (kinds == BELOW))
    cuts = nodes["cut"][numeric]
    is_strict = kinds[numeric] == BELOW
    cuts[is_strict] = np.nextafter(cuts[is_strict], -np.inf)
    order = np.argsort(cuts)
    order = order[np.argsort(variables[numeric[order]], kind="stable")]
    factors = np.flatnonzero(np.bincount(variables[kinds == LEVELS]))
    column_of = np.searchsorted(factors, variables)
    rank_of = np.zeros(len(nodes), np.int64)
    columns = _Columns(
        *_rank_cuts(numeric[order], variables, cuts[order], column_of, rank_of), factors
    )
    moves = np.zeros(len(nodes), MOVE)
    first_move = np.zeros(len(trees) + 1, np.int64)
    table = trees.packed.level_table
    program = _Program(moves, first_move, np.zeros(len(nodes)), trees.bounds, table)
    _write_moves(nodes, column_of, rank_of, program)
    return columns, program


@kernel
def _rank_cuts(
    splits: Ints, variables: Ints, cuts: Floats, column_of: Ints, rank_of: Ints
) -> tuple[Ints, Floats, Ints]:
    """Give a column and a rank to splits that come in order of variable and then of cut."""
    n_columns = rank = 0
    for i in range(len(splits)):
        if i == 0 or variables[splits[i]] != variables[splits[i - 1]]:
            n_columns, rank = n_columns + 1, 0
        elif cuts[i] != cuts[i - 1]:
            rank = (rank + 1) % MOST_CUTS
            n_columns += rank == 0
        column_of[splits[i]], rank_of[splits[i]] = n_columns - 1, rank
    owners, n_cuts = np.empty(n_columns, np.int64), np.empty(n_columns, np.int64)
    table = np.full((n_columns, CUTS_ROOM), math.inf)
    for i in range(len(splits)):
        column, rank = column_of[splits[i]], rank_of[splits[i]]
        owners[column], n_cuts[column] = variables[splits[i]], rank + 1
        table[column, rank] = cuts[i]
    return owners, table, n_cuts


@kernel
def _write_moves(nodes: Records, column_of: Ints, rank_of: Ints, program: _Program) -> None:
    places, n_moves = np.zeros(MOST_NODES, np.uint8), 0
    for tree in range(len(program.bounds) - 1):
        root, n_places = program.bounds[tree, 0], 1
        for at in range(root, program.bounds[tree + 1, 0]):
            node, place = nodes[at], places[at - root]
            if node["kind"] == LEAF:
                program.values[root + place] = node[LEAF_VALUE]
                continue
            places[node["first_child"]] = place
            for branch in range(1, node["n_children"]):
                move, takes_unknown = program.moves[n_moves], node["fallback"] == branch
                places[node["first_child"] + branch] = move["child"] = n_places
                move["parent"], move["column"] = place, column_of[at]
                move["branch"], move["takes_unknown"] = branch, takes_unknown
                is_factor = node["kind"] == LEVELS
                move["table"] = program.bounds[tree, 1] + node["start"] if is_factor else -1
                is_always = node["kind"] == BELOW and node["cut"] == -math.inf
                move["low"] = MISSING if branch > 1 else 0 if is_always else rank_of[at] + 1
                move["high"] = MISSING if takes_unknown else MISSING - 1
                n_moves, n_places = n_moves + 1, n_places + 1
        program.first_move[tree + 1] = n_moves


@kernel
def _add_span(
    columns: _Columns, program: _Program, x: Floats, first: int, stop: int, totals: Floats
) -> None:
    bins = np.zeros((len(columns.variables), BLOCK), np.uint8)
    levels = np.zeros((len(columns.factors), BLOCK), np.uint32)
    places = np.empty((TREES_AT_ONCE, BLOCK), np.uint8)
    roots = np.empty(TREES_AT_ONCE, np.int64)
    marks, found = np.zeros(BLOCK, np.uint8), np.empty(BLOCK, np.uint64)
    n_trees = len(program.bounds) - 1
    for start in range(first, stop, BLOCK):
        end = min(start + BLOCK, stop)
        for column in range(len(bins)):
            values = x[columns.variables[column]][start:end]
            bin_values(
                values, columns.cuts[column], columns.n_cuts[column], MISSING, found, bins[column]
            )
        for column in range(len(levels)):
            values, own = x[columns.factors[column]][start:end], levels[column]
            for i in range(BLOCK):
                own[i] = 0 if i >= len(values) or math.isnan(values[i]) else int(values[i]) + 1
        for column in range(len(totals)):
            sums, n_waiting = totals[column][start:end], 0
            for tree in range(column, n_trees, len(totals)):
                _place_rows(program, tree, bins, levels, len(sums), marks, places[n_waiting])
                roots[n_waiting], n_waiting = program.bounds[tree, 0], n_waiting + 1
                if n_waiting == TREES_AT_ONCE or tree + len(totals) >= n_trees:
                    _add_values(program.values, roots[:n_waiting], places, sums)
                    n_waiting = 0


@inlined
def _place_rows(
    program: _Program, tree: int, bins: Ints, levels: Ints, n_rows: int, marks: Ints, places: Ints
) -> None:
    for i in range(BLOCK):
        places[i] = 0
    for move in program.moves[program.first_move[tree] : program.first_move[tree + 1]]:
        column, parent, child = move["column"], move["parent"], move["child"]
        if move["table"] < 0:
            move_rows(bins[column], move["low"], move["high"], parent, child, places, BLOCK)
        else:
            _mark_levels(move, program.level_table[move["table"] :], levels[column][:n_rows], marks)
            move_rows(marks, 1, 1, parent, child, places, BLOCK)


@inlined
def _add_values(values: Floats, roots: Ints, places: Ints, sums: Floats) -> None:
    if len(roots) < TREES_AT_ONCE:
        for k in range(len(roots)):
            own = values[roots[k] :]
            for i in range(len(sums)):
                sums[i] += own[places[k, i]]
        return
    a, b, c, d = values[roots[0] :], values[roots[1] :], values[roots[2] :], values[roots[3] :]
    for i in range(len(sums)):
        sums[i] = sums[i] + a[places[0, i]] + b[places[1, i]] + c[places[2, i]] + d[places[3, i]]


@inlined
def _mark_levels(move: Record, table: Ints, levels: Ints, marks: Ints) -> None:
    """`levels` count from 1, with 0 for a missing value."""
    branch = move["branch"]
    also = UNKNOWN if move["takes_unknown"] else branch
    for i in range(len(levels)):
        entry = table[np.uint64(int(levels[i]) - 1)] if levels[i] else UNKNOWN
        marks[i] = (entry == branch) | (entry == also)
