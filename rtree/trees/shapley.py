"""Exact Shapley values of a sum of trees.

A split belongs to a player. A coalition's worth is the prediction when a row follows the splits of
its players, and is shared among the children of any other split by their weight. Where a surrogate
places a row, the split belongs to the surrogate's player.
"""

import math
from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np

from rtree.base.arrays import Floats, Ints, Record, Records
from rtree.base.errors import LimitError
from rtree.base.jit import inlined, kernel, subroutine
from rtree.base.threads import ordered_map, progress, spans, thread_count
from rtree.trees.ensemble import Ensemble, member
from rtree.trees.routing import apply_split, branch_for_value, first_to_place, tested_value
from rtree.trees.shapley_walk import BLOCK, GAME_NODE, MIXED, Walk, credit_splits
from rtree.trees.structure import AT_MOST, BELOW, LEAF, LINEAR, STOP, UNKNOWN, Tree

# A task's rows should stay in the second-level cache.
MOST_ROWS_PER_TASK = 4096
# Of rows × splits × points. A call must stay short for Ctrl-C.
MOST_STEPS_PER_CALL = 2**27
FEWEST_STEPS_FOR_THREADS = 2**20
MOST_SPLITS_TABULATED = 11
# Of a tree's depth × points. A thread takes 4 KB for each.
MOST_WALK_CELLS = 2**18
SPLITS, DEPTH, POINTS = range(3)


class TreeGame(NamedTuple):
    """Trees, with what each node is worth and whose split it is."""

    packed: Tree
    bounds: Ints
    nodes: Records  # of GAME_NODE
    sizes: Ints  # [tree, SPLITS or DEPTH or POINTS]
    players: Ints  # by variable
    n_players: int
    baseline: float  # the worth of the empty coalition

    @classmethod
    def of(cls, trees: Ensemble, values: Floats, weights: Floats, players: Ints) -> Self:
        """`values` and `weights` are by node, and `players` by variable, counted from 0.

        Each linear split is a further player, after those. A row is spread by the trees' own
        `node_weights`.
        """
        packed, players = trees.expanded().packed, players.astype(np.int64)
        kinds, n_named = packed.nodes["kind"], int(players.max(initial=0)) + 1
        is_linear, is_single = kinds == LINEAR, (kinds != LINEAR) & (kinds != LEAF)
        nodes = np.zeros(len(kinds), GAME_NODE)
        n_players = n_named + int(is_linear.sum())
        nodes["value"] = values
        nodes["player"][is_single] = players[packed.nodes["variable"][is_single]]
        nodes["player"][is_linear] = np.arange(n_named, n_players)
        own_weights = weights if trees.node_weights is None else trees.node_weights
        both = np.array([weights, own_weights], np.float64)
        sizes = np.zeros((len(trees), 3), np.int64)
        baseline = _describe(packed, trees.bounds, both, n_players, nodes, sizes)
        return cls(packed, trees.bounds, nodes, sizes, players, n_players, float(baseline))

    def shapley_values(self, x: Floats, n_jobs: int | None = None) -> Floats:
        """Return ``values[player, row]``."""
        n_rows, threads = x.shape[1], thread_count(n_jobs)
        values = np.zeros((self.n_players, n_rows))
        steps = np.cumsum(self.sizes[:, SPLITS] * self.sizes[:, POINTS])
        if not n_rows or not steps.any():
            return values
        threads = threads if n_rows * steps[-1] >= FEWEST_STEPS_FOR_THREADS else 1
        is_small = self.sizes[:, SPLITS].max() <= MOST_SPLITS_TABULATED
        most = MOST_ROWS_PER_TASK if is_small else MOST_STEPS_PER_CALL // steps[-1]
        size = min(BLOCK * (most // BLOCK or 1), MOST_ROWS_PER_TASK, math.ceil(n_rows / threads))
        calls = np.flatnonzero(np.diff(steps * size // MOST_STEPS_PER_CALL, prepend=-1)).tolist()
        n_splits, depth, n_points = self.sizes.max(axis=0).tolist()
        if depth * n_points > MOST_WALK_CELLS:
            raise LimitError(
                f"A tree is {depth:,} splits deep, on about {2 * n_points:,} variables along one "
                f"path. To be explained, the product may be at most {2 * MOST_WALK_CELLS:,}. "
                "Grow smaller trees, or ask for no reasons."
            )
        rules = _quadrature_rules(n_points)

        def add(task: tuple[range, int, int]) -> int:
            rows, first, stop = task
            own = slice(rows.start, rows.stop)
            block, totals = x[:, own].copy(), values[:, own].copy()
            _add_trees(
                self, first, stop, rules, Walk.of_size(n_splits, depth, n_points), block, totals
            )
            values[:, own] = totals
            return len(rows) * (stop - first)

        with progress(n_rows * len(steps), "row × tree") as advance:
            for first, stop in zip(calls, [*calls[1:], len(steps)], strict=True):
                tasks = ((rows, first, stop) for rows in spans(n_rows, size))
                for done in ordered_map(add, tasks, threads):
                    advance(done)
        return values


@cache
def _quadrature_rules(most_points: int) -> Floats:
    """Return the `rule` of n points on (0, 1) as ``rules[n, :n]``."""
    rules = np.zeros((most_points + 1, most_points, 2))
    for n in range(1, most_points + 1):
        places, weights = np.polynomial.legendre.leggauss(n)
        t = (places + 1) / 2
        rules[n, :n] = np.column_stack([t, weights / 2 / (t * (1 - t))])
    return rules


@kernel
def _describe(
    packed: Tree, bounds: Ints, weights: Floats, n_players: int, game: Records, sizes: Ints
) -> float:
    """Fill in the shares and `sizes`, and return the sum of the trees' means."""
    parents = np.empty(len(game), np.int32)
    counts = np.empty((len(game), 2), np.int32)
    reach, baseline = np.empty(len(game)), 0.0
    for k in range(len(sizes)):
        root, has_surrogates = bounds[k, 0], bounds[k + 1, 3] > bounds[k, 3]
        parents[root], reach[root], game[root]["share"] = -1, 1.0, 1.0
        counts[root, 0] = counts[root, 1] = 0  # of the splits above a node, and of their players
        is_idle = True  # A tree whose values are all 0, such as one for another class, is skipped.
        for node in range(root, bounds[k + 1, 0]):
            is_idle &= game[node]["value"] == 0
        if is_idle:
            continue
        for node in range(root, bounds[k + 1, 0]):
            split, own = packed.nodes[node], game[node]
            if split["kind"] == LEAF:
                baseline += reach[node] * own["value"]
                continue
            above = parents[node]
            while above >= 0 and game[above]["player"] != own["player"]:
                above = parents[above]
            depth = counts[node, 0] + 1
            n_met = min(counts[node, 1] + (above < 0 or has_surrogates), n_players)
            own["split"] = sizes[k, SPLITS]
            sizes[k, SPLITS] += 1
            sizes[k, DEPTH] = max(sizes[k, DEPTH], depth)
            sizes[k, POINTS] = max(sizes[k, POINTS], (n_met + 1) // 2)
            first = root + split["first_child"]
            _set_shares(split, node, first, weights, game)
            baseline += reach[node] * own["stop_share"] * own["value"]
            for child in range(first, first + split["n_children"]):
                parents[child], counts[child, 0], counts[child, 1] = node, depth, n_met
                reach[child] = reach[node] * game[child]["share"]
    return baseline


@inlined
def _set_shares(split: Record, node: int, first: int, weights: Floats, game: Records) -> None:
    n_children = int(split["n_children"])
    passed = spread = 0.0
    for child in range(first, first + n_children):
        passed += weights[0, child]
        spread += weights[1, child]
    total = max(passed, weights[0, node]) if split["fallback"] == STOP else passed
    game[node]["stop_share"] = (total - passed) / total if total > 0 else 0.0
    for child in range(first, first + n_children):
        game[child]["share"] = weights[0, child] / total if total > 0 else 1 / n_children
        game[child]["spread_share"] = weights[1, child] / spread if spread > 0 else 0.0


@kernel
def _add_trees(
    game: TreeGame, first: int, stop: int, rules: Floats, walk: Walk, x: Floats, totals: Floats
) -> None:
    """Add each split's credit to its player.

    A small tree has fewer patterns of branches than there are rows. Then each pattern is walked
    once, and rows look their credits up in a table. The sums run in the same order either way.
    """
    n_rows = x.shape[1]
    branches, patterns = np.empty(n_rows, np.int32), np.empty(n_rows, np.uint32)
    strides = np.empty(MOST_SPLITS_TABULATED + 1, np.int64)
    table = np.empty((MOST_SPLITS_TABULATED, n_rows))
    for k in range(first, stop):
        tree = member(game.packed, game.bounds, k)
        own = game.nodes[game.bounds[k, 0] :]
        n_splits, n_points = game.sizes[k, SPLITS], game.sizes[k, POINTS]
        if n_splits == 0:
            continue
        is_tabulated = n_splits <= MOST_SPLITS_TABULATED and _find_patterns(
            tree, own, x, branches, patterns, strides
        )
        n_walked = strides[n_splits] if is_tabulated else n_rows
        for start in range(0, n_walked, BLOCK):
            n = min(BLOCK, n_walked - start)
            if is_tabulated:
                _decode_patterns(walk, tree, own, strides, start, n)
            else:
                _route_block(walk, tree, own, game.players, x, start, n)
            credit_splits(walk, tree.nodes, own, rules[n_points][:n_points], n)
            for split in range(n_splits):
                decision = walk.decisions[split]
                if is_tabulated:
                    for row in range(n):
                        table[split, np.uint64(start + row)] = decision["credit"][row]
                else:
                    _add_credits(decision, totals, start, n)
        if is_tabulated:
            for split in range(n_splits):
                credits, sums = table[split], totals[walk.decisions[split]["sole_player"]]
                for row in range(n_rows):
                    sums[row] += credits[patterns[row]]


@inlined
def _add_credits(decision: Record, totals: Floats, start: int, n: int) -> None:
    if decision["sole_player"] == MIXED:
        for row in range(n):
            totals[decision["player"][row], start + row] += decision["credit"][row]
        return
    sums = totals[decision["sole_player"]][start : start + n]
    for row in range(len(sums)):
        sums[row] += decision["credit"][row]


@subroutine
def _branches(tree: Tree, split: Record, x: Floats, start: Any, otherwise: Any, out: Ints) -> None:
    """Apply a split to the rows from `start` on. Both numbers are int64, so it compiles once."""
    # As constants, the two commonest kinds get loops of their own, which are vectorized.
    if split["kind"] == AT_MOST:
        _branches_as(AT_MOST, tree, split, x, start, otherwise, out)
    elif split["kind"] == BELOW:
        _branches_as(BELOW, tree, split, x, start, otherwise, out)
    else:
        for row in range(len(out)):
            value = tested_value(tree, split, x, start + row)
            branch = branch_for_value(split, tree.level_table, value)
            out[row] = otherwise if branch == UNKNOWN else branch


@inlined
def _branches_as(
    kind: int, tree: Tree, split: Record, x: Floats, start: int, otherwise: int, out: Ints
) -> None:
    values, cut = x[split["variable"]][start:], split["cut"]
    for row in range(len(out)):
        out[row] = apply_split(kind, cut, tree.level_table, 0, values[row], otherwise)


@subroutine
def _route_block(
    walk: Walk, tree: Tree, game: Records, players: Ints, x: Floats, start: int, n: int
) -> None:
    """Note where every split sends each row of a block, and whose value decides that."""
    has_surrogates, levels = len(tree.surrogate_bounds) > 0, tree.level_table
    for node in range(len(tree.nodes)):
        split = tree.nodes[node]
        if split["kind"] == LEAF:
            continue
        decision = walk.decisions[game[node]["split"]]
        fallback = np.int64(split["fallback"])
        chosen = decision["branch"][:n]
        _branches(tree, split, x, start, UNKNOWN if has_surrogates else fallback, chosen)
        _belongs_to(decision, game[node]["player"], n)
        if not has_surrogates:
            continue
        first, stop = tree.surrogate_bounds[node], tree.surrogate_bounds[node + 1]
        for row in range(n):
            if chosen[row] != UNKNOWN:
                continue
            at, branch = first_to_place(tree.surrogates, first, stop, levels, x, start + row)
            if branch == UNKNOWN:
                chosen[row] = fallback
            else:
                chosen[row] = branch
                decision["player"][row] = players[tree.surrogates[at]["variable"]]
                decision["sole_player"] = MIXED


@inlined
def _belongs_to(decision: Record, player: int, n: int) -> None:
    decision["sole_player"] = player
    for row in range(n):
        decision["player"][row] = player


@subroutine
def _find_patterns(
    tree: Tree, game: Records, x: Floats, branches: Ints, patterns: Ints, strides: Ints
) -> bool:
    """Give each row the number of its pattern, which has a digit for its branch at each split.

    Return False if the patterns are too many for a table to pay, or cannot describe a row.
    """
    if len(tree.surrogates) > 0:
        return False
    strides[0] = 1
    for row in range(len(patterns)):
        patterns[row] = 0
    for node in range(len(tree.nodes)):
        split, at = tree.nodes[node], game[node]["split"]
        if split["kind"] == LEAF:
            continue
        _branches(tree, split, x, np.int64(0), np.int64(split["fallback"]), branches)
        lowest, highest, stride = np.int32(0), np.int32(0), np.int32(strides[at])
        for row in range(len(patterns)):
            lowest, highest = min(lowest, branches[row]), max(highest, branches[row])
            patterns[row] = np.uint32(patterns[row] + stride * branches[row])
        strides[at + 1] = strides[at] * (int(highest) + 1)
        if lowest < 0 or 2 * strides[at + 1] > len(patterns):
            return False
    return True


@subroutine
def _decode_patterns(
    walk: Walk, tree: Tree, game: Records, strides: Ints, start: int, n: int
) -> None:
    """Like `_route_block`, for a block of patterns."""
    for node in range(len(tree.nodes)):
        if tree.nodes[node]["kind"] != LEAF:
            at = game[node]["split"]
            decision = walk.decisions[at]
            low = np.uint32(strides[at])
            high = np.uint32(strides[at + 1])
            _belongs_to(decision, game[node]["player"], n)
            for row in range(n):
                decision["branch"][row] = np.uint32(start + row) % high // low
