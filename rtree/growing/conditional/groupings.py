"""The best division of a nominal factor's levels into two groups.

The score of a division is its sum of squares between the two groups. No way to complete a partial
division can beat leaving each remaining level in a group of its own, and that bound spares an exact
search most divisions. Past R's limit on levels, or ours on work, the levels are ordered and cut.
"""

from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Flags, Floats, Ints
from rtree.base.jit import kernel, subroutine
from rtree.growing.conditional.cuts import best_cut
from rtree.growing.conditional.moments import Moments, Vectors, quadratic_form
from rtree.growing.conditional.table import CLASS, PREDICTOR, SCORE, WEIGHT
from rtree.trees.structure import UNKNOWN

MOST_EXACT_LEVELS = 30
# The bound rounds differently from R's score, so it lets through what is nearly as good.
SLACK = 1 - 1e-9
# Entries of the response that one exact search may handle, which takes about a second.
MOST_WORK = 500_000_000


class _Levels(NamedTuple):
    """The levels that the node has."""

    weights: Floats
    sums: Floats  # [level, entry of the response]
    deviations: Floats  # the sums less their expected values, standardised
    order: Ints  # in which the search places them
    unplaced: Floats  # [depth, weight and sum of squares] of the levels from that place on


class _Search(NamedTuple):
    """Where the search stands. At depth d, the first d levels are placed."""

    sides: Floats  # [depth, side, the deviations and then the weight]
    tried: Ints  # by depth, how many sides its level has been on
    members: Ints  # by depth, a bit for each level on side 1
    best: Floats  # its sum of squares, R's score of it, and its members


def best_grouping(
    rows: Floats, n_levels: int, moments: Moments, vectors: Vectors, least: float
) -> Ints | None:
    """Return each level's branch, or None if no division leaves `least` on each side.

    `rows` is a table of one predictor, without missing values. The first level goes first.
    """
    codes, length = rows[PREDICTOR].astype(np.intp), len(vectors.means)
    weights = np.bincount(codes, rows[WEIGHT]).astype(np.float64)
    present = weights.nonzero()[0]
    places = (np.cumsum(weights > 0) - 1)[codes]
    cells = places * length + rows[CLASS].astype(np.intp)
    totals = np.bincount(cells, rows[SCORE] * rows[WEIGHT], len(present) * length)
    weights = weights[present]
    sums = totals.astype(np.float64).reshape(-1, length)
    deviations = sums - weights[:, None] * vectors.means
    deviations *= np.sqrt(vectors.precisions / moments.variance)
    sides, is_best = np.zeros(len(present), bool), False
    if len(present) <= MOST_EXACT_LEVELS:
        sides, is_best = _exact_sides(weights, sums, deviations, moments, vectors, least)
    if not is_best:
        ranks = _principal_scores(weights, deviations)
        ranked = np.vstack([rows[:PREDICTOR], ranks[places]])
        by_rank = ranks > best_cut(ranked, moments, vectors, least)
        sides = max(sides, by_rank, key=lambda own: _between_squares(weights, deviations, own))
    if not sides.any():
        return None
    branches = np.full(n_levels, UNKNOWN, np.int32)
    branches[present] = sides != sides[0]
    return branches


def _between_squares(weights: Floats, deviations: Floats, sides: Flags) -> float:
    if not sides.any():
        return 0.0
    return sum(
        (deviations[own].sum(axis=0) ** 2).sum() / weights[own].sum() for own in (sides, ~sides)
    )


def _principal_scores(weights: Floats, deviations: Floats) -> Floats:
    """Place the levels along the direction in which their mean responses differ most."""
    means = deviations / weights[:, None]
    return means @ np.linalg.eigh(means.T @ deviations)[1][:, -1]


def _exact_sides(
    weights: Floats,
    sums: Floats,
    deviations: Floats,
    moments: Moments,
    vectors: Vectors,
    least: float,
) -> tuple[Flags, bool]:
    """Return the best division found, and whether the search came to its end."""
    count, length = sums.shape
    squares = (deviations * deviations).sum(axis=1) / weights
    order = np.argsort(-squares, kind="stable")
    unplaced = np.zeros((count + 1, 2))
    unplaced[:-1, 0], unplaced[:-1, 1] = weights[order], squares[order]
    levels = _Levels(weights, sums, deviations, order, unplaced[::-1].cumsum(axis=0)[::-1].copy())
    search = _Search(
        np.zeros((count + 1, 2, length + 1)),
        np.zeros(count, np.int64),
        np.zeros(count, np.int64),
        np.zeros(3),
    )
    search.tried[0] = 1  # one side is enough for the first level
    has_ended = _search(levels, search, moments, vectors, least, MOST_WORK)
    return int(search.best[2]) >> np.arange(count) & 1 == 1, has_ended


@kernel
def _search(
    levels: _Levels, search: _Search, moments: Moments, vectors: Vectors, least: float, work: int
) -> bool:
    """Search depth first, and say whether `work` was enough."""
    (count, length), sides, best = levels.sums.shape, search.sides, search.best
    depth = 0
    while work > 0:
        work -= length + 8
        while search.tried[depth] == 2:
            depth -= 1
            if depth < 0:
                return True
        level, side = levels.order[depth], search.tried[depth]
        search.tried[depth] += 1
        # The side that the level leans to comes first, so that good divisions are found early.
        leaning = 0.0
        for k in range(length):
            leaning += levels.deviations[level, k] * (sides[depth, 1, k] - sides[depth, 0, k])
        side ^= int(leaning > 0)
        for k in range(length + 1):
            added = levels.deviations[level, k] if k < length else levels.weights[level]
            sides[depth + 1, side, k] = sides[depth, side, k] + added
            sides[depth + 1, 1 - side, k] = sides[depth, 1 - side, k]
        members = search.members[depth] | side << level
        bound, lacking = levels.unplaced[depth + 1, 1], 0.0
        for side in range(2):
            weight, squares = sides[depth + 1, side, length], 0.0
            for k in range(length):
                squares += sides[depth + 1, side, k] * sides[depth + 1, side, k]
            bound += squares / weight if weight > 0 else 0
            lacking += max(least * SLACK - weight, 0.0)
        if bound < best[0] * SLACK or lacking > levels.unplaced[depth + 1, 0]:
            continue
        if depth + 1 < count:
            depth += 1
            search.tried[depth], search.members[depth] = 0, members
            continue
        if members & 1:
            members ^= (1 << count) - 1
        score = _score(levels, members, moments, vectors, least)
        work -= count * length // 4
        if score > best[1] or (score == best[1] and members < best[2]):
            best[0], best[1], best[2] = bound, score, members
    return False


@subroutine
def _score(
    levels: _Levels, members: int, moments: Moments, vectors: Vectors, least: float
) -> float:
    """R parity: the side without the first level is scored; of equals, the least `members` wins."""
    weight = 0.0
    for k in range(len(vectors.sums)):
        vectors.sums[k] = vectors.expected[k] = 0
    for level in range(len(levels.weights)):
        if members >> level & 1:
            weight += levels.weights[level]
            for k in range(len(vectors.sums)):
                vectors.sums[k] += levels.sums[level, k]
                vectors.expected[k] += levels.weights[level] * vectors.means[k]
    if members == 0 or weight < least or moments.weight - weight < least:
        return 0.0
    return quadratic_form(moments, vectors, weight, weight)
