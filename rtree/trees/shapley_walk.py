"""One tree's Shapley values for a block of rows, by quadrature.

If each player is known with probability t, a Shapley value is the integral over t of the player's
effect on the expected prediction. That effect is a polynomial, so Gauss-Legendre quadrature is
exact. At each point t, with a split's player known with probability u given the path to it:

- a row goes to a child with probability z + u (s - z), where z is the child's share of the weight
  and s is 1 if the row takes it;
- the split's effect is P(reach the split) × du/dt × the sum over children of (s - z) × their mean.

The first is carried down the tree and the means back up. Every inner loop is over the rows of a
block, and runs in vector registers.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from rtree.base.arrays import Floats, Record, Records
from rtree.base.jit import inlined, subroutine
from rtree.trees.structure import LEAF, SPREAD, STOP

BLOCK = 128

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
# What a split does with each row of a block, and the result.
DECISION = np.dtype(
    [
        ("credit", np.float64, BLOCK),  # which belongs to the row's player
        ("branch", np.int32, BLOCK),  # or STOP or SPREAD
        ("player", np.int32, BLOCK),  # whose value chose it
        ("sole_player", np.int64),  # that of every row, or MIXED
    ]
)
MIXED = -1
# A split on the path that is being walked.
_STEP = np.dtype(
    [
        ("excess", np.float64, BLOCK),  # s - z of the branch that leads here
        ("odds", np.float64, BLOCK),  # the product of z / s over the player's earlier splits
        ("next_odds", np.float64, BLOCK),  # the same with the branch that is being walked
        ("leaf_lift", np.float64, BLOCK),  # `lift` and `mean` of the children that are leaves
        ("leaf_mean", np.float64),
        ("node", np.int64),
        ("split", np.int64),
        ("next_branch", np.int64),
    ]
)


class Walk(NamedTuple):
    """Scratch space, which each thread has for itself."""

    decisions: Records  # by split
    path: Records  # by level. Level 0 stands above the root.
    # These four are [level, point, row]. As fields of `path` the compiler would not vectorize them.
    reach: Floats
    known: Floats  # u
    mean: Floats  # the sum over children of z × their mean
    lift: Floats  # and of (s - z) × their mean

    @classmethod
    def of_size(cls, n_splits: int, depth: int, n_points: int) -> Self:
        size = 4 * (depth + 1) * n_points * BLOCK
        room = np.zeros(size + 8)
        start = -room.ctypes.data % 64 // 8  # so that no vector straddles two cache lines
        by_point = room[start : start + size].reshape(4, depth + 1, n_points, BLOCK)
        by_point[0, 0] = 1
        return cls(np.zeros(n_splits, DECISION), np.zeros(depth + 1, _STEP), *by_point)


@subroutine
def credit_splits(walk: Walk, nodes: Records, game: Records, rule: Floats, n: int) -> None:
    """Fill in the credits of the block's first `n` rows.

    `rule` has a row for each point: t, and its weight over t (1 - t).
    """
    level, node, is_new = 1, 0, True
    while level > 0:
        step = walk.path[level]
        if is_new:
            step["node"], step["split"], step["next_branch"] = node, game[node]["split"], 0
            _add_leaves(step, walk.decisions[step["split"]], nodes, game, n)
            _recall_odds(walk, level, n)
            _enter(walk, game[node]["share"], rule, level, n)
        split, branch = nodes[step["node"]], step["next_branch"]
        node, step["next_branch"] = split["first_child"] + branch, branch + 1
        is_new = branch < split["n_children"] and nodes[node]["kind"] != LEAF
        if is_new:
            level += 1
            _take_branch(
                step, walk.path[level], walk.decisions[step["split"]], branch, game[node], n
            )
        elif branch == split["n_children"]:
            _leave(walk, game[step["node"]]["share"], rule, level, n)
            level -= 1


@inlined
def _taken(chosen: int, branch: int, spread_share: float) -> float:
    """Return s."""
    code = np.float64(chosen)  # Numbers of one width share a vector.
    return (1.0 if code == branch else 0.0) + (spread_share if code == SPREAD else 0.0)


@inlined
def _add_leaves(step: Record, decision: Record, nodes: Records, game: Records, n: int) -> None:
    """Start a split's sums with the rows that stop at it, and the children that are leaves."""
    split, own = nodes[step["node"]], game[step["node"]]
    share, value = own["stop_share"], own["value"]
    step["leaf_mean"] = share * value
    for row in range(n):
        step["leaf_lift"][row] = -share * value
    if split["fallback"] == STOP:
        for row in range(n):
            step["leaf_lift"][row] += _taken(decision["branch"][row], STOP, 0.0) * value
    for branch in range(split["n_children"]):
        child = split["first_child"] + branch
        if nodes[child]["kind"] == LEAF and game[child]["value"] != 0:
            leaf = game[child]
            share, spread_share, value = leaf["share"], leaf["spread_share"], leaf["value"]
            step["leaf_mean"] += share * value
            for row in range(n):
                taken = _taken(decision["branch"][row], branch, spread_share)
                step["leaf_lift"][row] += (taken - share) * value


@inlined
def _recall_odds(walk: Walk, level: int, n: int) -> None:
    """Find each row's odds at its player's last split on the path, or 1 if there is none."""
    step = walk.path[level]
    own, first = walk.decisions[step["split"]], level - 1
    player = own["sole_player"]
    while first > 1 and (
        player == MIXED or walk.decisions[walk.path[first]["split"]]["sole_player"] != player
    ):
        first -= 1
    for row in range(n):
        step["odds"][row] = 1.0
    for at in range(max(first, 1), level):
        earlier = walk.path[at]
        other = walk.decisions[earlier["split"]]
        if player == MIXED or other["sole_player"] in (MIXED, player):
            for row in range(n):
                theirs, ours = earlier["next_odds"][row], step["odds"][row]
                step["odds"][row] = theirs if other["player"][row] == own["player"][row] else ours


@inlined
def _enter(walk: Walk, share: float, rule: Floats, level: int, n: int) -> None:
    step = walk.path[level]
    leaf_mean = step["leaf_mean"]
    for point in range(len(rule)):
        t, above, here = rule[point, 0], (level - 1, point), (level, point)
        reach_above, known_above = walk.reach[above], walk.known[above]
        reach = walk.reach[here]
        known = walk.known[here]
        mean = walk.mean[here]
        lift = walk.lift[here]
        for row in range(n):
            reach[row] = reach_above[row] * (share + known_above[row] * step["excess"][row])
            known[row] = t / (t + (1 - t) * step["odds"][row])
            mean[row], lift[row] = leaf_mean, step["leaf_lift"][row]


@inlined
def _take_branch(
    step: Record, below: Record, decision: Record, branch: int, child: Record, n: int
) -> None:
    share, spread_share = child["share"], child["spread_share"]
    for row in range(n):
        below["excess"][row] = _taken(decision["branch"][row], branch, spread_share) - share
    for row in range(n):
        odds = step["odds"][row] * share / _taken(decision["branch"][row], branch, spread_share)
        # NaN comes only where the child cannot be reached.
        step["next_odds"][row] = odds if odds < math.inf else math.inf


@inlined
def _leave(walk: Walk, share: float, rule: Floats, level: int, n: int) -> None:
    step = walk.path[level]
    decision = walk.decisions[step["split"]]
    for row in range(n):
        decision["credit"][row] = 0.0
    for point in range(len(rule)):
        weight, above, here = rule[point, 1], (level - 1, point), (level, point)
        mean_above, lift_above = walk.mean[above], walk.lift[above]
        reach = walk.reach[here]
        known = walk.known[here]
        mean = walk.mean[here]
        lift = walk.lift[here]
        for row in range(n):
            moved = known[row] * lift[row]
            expected = mean[row] + moved
            decision["credit"][row] += weight * reach[row] * (1 - known[row]) * moved
            mean_above[row] += share * expected
            lift_above[row] += step["excess"][row] * expected
