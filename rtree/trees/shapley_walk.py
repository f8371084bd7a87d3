"""One tree's Shapley values for a block of rows, by quadrature.

If each player is known with probability t, a Shapley value is the integral over t of the player's
effect on the expected prediction. That effect is a polynomial, so Gauss-Legendre quadrature is
exact. At each point t, with a split's player known with probability u given the path to it:

- a row goes to a child with probability z + u (s - z), where z is the child's share of the weight
  and s is 1 if the row takes it;
- the split's effect is P(reach the split) × du/dt × the sum over children of (s - z) × their mean.

The first is carried down the tree and the means back up. A loop over the rows of a block has a
fixed length, and runs in vector registers.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from rtree.base.arrays import Floats, Ints, Record, Records
from rtree.base.jit import inlined, subroutine
from rtree.trees.structure import LEAF, SPREAD, STOP

BLOCK = 32

# What the game adds to a node's record.
GAME_NODE = np.dtype(
    [
        ("value", np.float64),
        ("share", np.float64),  # z
        ("spread_share", np.float64),  # s, for a row that the parent spreads
        ("stop_share", np.float64),  # of the node's weight, what goes to no child
        ("player", np.int32),
        ("split", np.int32),  # its position among the tree's splits
    ],
    align=True,
)
# A split on the path that is being walked.
_STEP = np.dtype(
    [
        ("node", np.int64),
        ("next_branch", np.int64),
        ("leaf_mean", np.float64),  # `mean` and `lift` of the children that are leaves
        ("leaf_lift", np.float64, BLOCK),
        ("excess", np.float64, BLOCK),  # s - z of the branch that leads here
        ("odds", np.float64, BLOCK),  # the product of z / s over the player's earlier splits
        ("credit", np.float64, BLOCK),
    ]
)
# The same at one point of the quadrature.
_POINT = np.dtype(
    [
        ("reach", np.float64, BLOCK),
        ("known", np.float64, BLOCK),  # u
        ("mean", np.float64, BLOCK),  # the sum over children of z × their mean
        ("lift", np.float64, BLOCK),  # and of (s - z) × their mean
    ]
)


class Walk(NamedTuple):
    """Scratch space, which each thread has for itself."""

    branches: Ints  # [split, row]: a branch, STOP or SPREAD
    players: Ints  # [split, row]: whose value chose it
    credits: Floats  # [split, row]: the result, which belongs to that player
    odds: Floats  # [player, row]
    path: Records  # by level. Level 0 stands above the root.
    points: Records  # [point, level]

    @classmethod
    def of_size(cls, n_splits: int, n_players: int, depth: int, n_points: int) -> Self:
        points = np.zeros((n_points, depth + 1), _POINT)
        points["reach"][:, 0] = 1
        return cls(
            np.zeros((n_splits, BLOCK), np.int32),
            np.zeros((n_splits, BLOCK), np.uint32),
            np.zeros((n_splits, BLOCK)),
            np.ones((n_players, BLOCK)),
            np.zeros(depth + 1, _STEP),
            points,
        )


@subroutine
def credit_splits(walk: Walk, nodes: Records, game: Records, rule: Floats) -> None:
    """Fill in `walk.credits`. `rule` has a row for each point: t, and its weight over t (1 - t)."""
    level = 1
    for row in range(BLOCK):
        walk.path[level]["excess"][row] = 0.0
    _enter(walk, nodes, game, rule, level, np.int64(0))
    while level > 0:
        step = walk.path[level]
        split, branch = nodes[step["node"]], step["next_branch"]
        if branch == split["n_children"]:
            _leave(walk, game[step["node"]], rule, level)
            level -= 1
            continue
        step["next_branch"] = branch + 1
        child = split["first_child"] + branch
        if nodes[child]["kind"] != LEAF:
            _take_branch(walk, game[step["node"]]["split"], branch, game[child], level)
            level += 1
            _enter(walk, nodes, game, rule, level, child)


@inlined
def _taken(chosen: int, branch: int, spread_share: float) -> float:
    return 1.0 if chosen == branch else spread_share if chosen == SPREAD else 0.0


@inlined
def _take_branch(walk: Walk, split: int, branch: int, child: Record, level: int) -> None:
    step, below, chosen = walk.path[level], walk.path[level + 1], walk.branches[split]
    share, spread_share, players = child["share"], child["spread_share"], walk.players[split]
    for row in range(BLOCK):
        taken = _taken(chosen[row], branch, spread_share)
        odds = step["odds"][row] * share / taken
        below["excess"][row] = taken - share
        # NaN comes only where the child cannot be reached.
        below["odds"][row] = odds if odds < math.inf else math.inf
    for row in range(BLOCK):
        walk.odds[players[row], row] = below["odds"][row]


@inlined
def _enter(walk: Walk, nodes: Records, game: Records, rule: Floats, level: int, node: int) -> None:
    step, own = walk.path[level], game[node]
    step["node"], step["next_branch"] = node, 0
    _add_leaves(step, walk.branches[own["split"]], nodes, game)
    players, share, leaf_mean = walk.players[own["split"]], own["share"], step["leaf_mean"]
    for row in range(BLOCK):
        step["odds"][row] = walk.odds[players[row], row]
    for point in range(len(rule)):
        above, here, t = walk.points[point, level - 1], walk.points[point, level], rule[point, 0]
        for row in range(BLOCK):
            chance = share + above["known"][row] * step["excess"][row]
            here["reach"][row] = above["reach"][row] * chance
            here["known"][row] = t / (t + (1 - t) * step["odds"][row])
        for row in range(BLOCK):
            here["mean"][row], here["lift"][row] = leaf_mean, step["leaf_lift"][row]


@inlined
def _add_leaves(step: Record, chosen: Ints, nodes: Records, game: Records) -> None:
    """Start a split's sums with the rows that stop at it, and the children that are leaves."""
    split, own = nodes[step["node"]], game[step["node"]]
    share, value = own["stop_share"], own["value"]
    step["leaf_mean"] = share * value
    for row in range(BLOCK):
        step["leaf_lift"][row] = ((1.0 if chosen[row] == STOP else 0.0) - share) * value
    for branch in range(split["n_children"]):
        child = split["first_child"] + branch
        if nodes[child]["kind"] == LEAF and game[child]["value"] != 0:
            leaf = game[child]
            share, spread_share, value = leaf["share"], leaf["spread_share"], leaf["value"]
            step["leaf_mean"] += share * value
            for row in range(BLOCK):
                taken = _taken(chosen[row], branch, spread_share)
                step["leaf_lift"][row] += (taken - share) * value


@inlined
def _leave(walk: Walk, own: Record, rule: Floats, level: int) -> None:
    step, share = walk.path[level], own["share"]
    for row in range(BLOCK):
        step["credit"][row] = 0.0
    for point in range(len(rule)):
        above, here = walk.points[point, level - 1], walk.points[point, level]
        weight = rule[point, 1]
        for row in range(BLOCK):
            known = here["known"][row]
            lift = known * here["lift"][row]
            mean = here["mean"][row] + lift
            step["credit"][row] += weight * here["reach"][row] * (1 - known) * lift
            above["mean"][row] += share * mean
            above["lift"][row] += step["excess"][row] * mean
    players, credits = walk.players[own["split"]], walk.credits[own["split"]]
    for row in range(BLOCK):
        credits[row] = step["credit"][row]
        walk.odds[players[row], row] = step["odds"][row]
