"""Shapley values from their definition: the worth of every subset of the players."""

from functools import cache
from itertools import combinations
from math import factorial

import numpy as np

from rtree.trees.routing import branch_for_value, tested_value
from rtree.trees.structure import LINEAR, SPREAD, STOP, UNKNOWN


def shapley(players, worth):
    """Return each player's value, and the worth of none."""
    worth, n, values = cache(worth), len(players), {}
    for player in players:
        others = [other for other in players if other != player]
        values[player] = sum(
            factorial(size) * factorial(n - size - 1) / factorial(n)
            * (worth(frozenset([*known, player])) - worth(frozenset(known)))
            for size in range(n)
            for known in combinations(others, size)
        )  # fmt: skip
    return values, worth(frozenset())


def decision(tree, node, row, players):
    """Return whose value places a row at a split, and where."""
    split = tree.nodes[node]
    own = ("sum", node) if split["kind"] == LINEAR else players[split["variable"]]
    for at, test in enumerate([split, *tree.surrogates_of(node)]):
        branch = branch_for_value(test, tree.level_table, tested_value(tree, test, row[:, None], 0))
        if branch != UNKNOWN:
            return players[test["variable"]] if at else own, int(branch)
    return own, int(split["fallback"])


def tree_shapley(tree, values, weights, row, players):
    """`players` names the player of each variable. A linear split is ("sum", node)."""
    decisions = {
        node: decision(tree, node, row, players) for node in np.flatnonzero(~tree.is_leaf).tolist()
    }

    def worth(known, node=0):
        if node not in decisions:
            return values[node]
        (player, branch), children = decisions[node], tree.children(node)
        if player in known and branch != SPREAD:
            return values[node] if branch == STOP else worth(known, children[branch])
        parts = [worth(known, child) for child in children]
        shares = [float(weights[child]) for child in children]
        if tree.nodes[node]["fallback"] == STOP:
            parts.append(values[node])
            shares.append(max(weights[node] - sum(shares), 0))
        return np.average(parts, weights=shares) if sum(shares) else np.mean(parts[: len(children)])

    return shapley({player for player, _ in decisions.values()}, worth)
