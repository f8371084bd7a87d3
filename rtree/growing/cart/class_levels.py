"""The best way to divide a factor's levels in a classification tree.

Two classes need only the prefixes of one order. More need every subset, which R tries however long
it takes. Past `MOST_LEVELS_IN_FULL` levels in a node, a bounded search stands in for that.
"""

from rtree.base.arrays import Floats, Ints
from rtree.base.jit import subroutine
from rtree.growing.cart.classes import (
    MOVED,
    REST,
    ROUNDING,
    Classes,
    impurity_term,
    score_groups,
    start_groups,
)
from rtree.growing.cart.entries import key_of, row_of, weight_of
from rtree.growing.cart.levels import clear_levels, list_present, sort_levels
from rtree.growing.cart.records import LEFT, RIGHT, Goal, Tally

MOST_LEVELS_IN_FULL = 20
MOST_ORDERS = 32
MOST_SWEEPS = 8

# A division is the rows in MOVED, the weight in MOVED and the weight in REST. The weights by class
# are in `Tally.groups`, and each level's group in the second row of `Tally.counts`.
Division = tuple[int, float, float]
IN_REST, IN_MOVED = 0, 1


@subroutine
def group_classes(method: Classes, tally: Tally, entries: Ints, sides: Ints, goal: Goal) -> float:
    n_classes, weight = len(method.loss), 0.0
    clear_levels(tally, len(sides), n_classes + 1)
    _weigh_by_level(method, tally, entries, len(sides))
    if goal.floor > 0 and _most_gained(method, tally, len(sides)) < goal.floor:
        return 0.0
    for k in range(n_classes):
        tally.groups[REST, k] = 0.0
    for entry in entries:
        level, actual = key_of(entry), method.y[row_of(entry)]
        w = weight_of(method.weights, entry)
        weight += method.split_scale[actual] * w
        tally.groups[REST, actual] += w
        tally.sums[level, n_classes] += method.split_scale[actual] * w
        tally.counts[0, level] += 1
    levels = tally.present[: list_present(tally, sides)]
    n_occurring, unsplit = start_groups(method, tally, weight)
    classes, sizes = tally.classes[:n_occurring], (goal.minbucket, len(entries) - goal.minbucket)

    if n_classes > 2 and len(levels) <= MOST_LEVELS_IN_FULL:
        return unsplit - _try_subsets(method, tally, classes, levels, sides, sizes, weight, unsplit)
    best = unsplit
    for i in range(1 if n_classes == 2 else min(n_occurring, MOST_ORDERS)):
        k = 0 if n_classes == 2 else classes[i]
        for level in levels:
            tally.keys[level] = tally.sums[level, k] / tally.sums[level, n_classes]
        sort_levels(levels, tally.keys)
        best = _try_prefixes(method, tally, classes, levels, sides, sizes, weight, best)
    if n_classes > 2 and best < unsplit:
        best = _try_single_moves(method, tally, classes, levels, sides, sizes, weight, best)
    return unsplit - best


@subroutine
def _weigh_by_level(method: Classes, tally: Tally, entries: Ints, n_levels: int) -> None:
    if len(method.weights) > 0:
        for entry in entries:
            tally.sums[key_of(entry), method.y[row_of(entry)]] += method.weights[row_of(entry)]
        return
    # Whole numbers add up in memory in half the time.
    for level in range(n_levels):
        for k in range(len(method.loss)):
            tally.by_class[level, k] = 0
    for entry in entries:
        tally.by_class[key_of(entry), method.y[row_of(entry)]] += 1
    for level in range(n_levels):
        for k in range(len(method.loss)):
            tally.sums[level, k] = tally.by_class[level, k]


@subroutine
def _most_gained(method: Classes, tally: Tally, n_levels: int) -> float:
    """Return the gain of giving each level its own child, which no division in two can beat."""
    n_classes, whole = len(method.loss), tally.groups[REST]
    for k in range(n_classes):
        whole[k] = 0.0
    apart = 0.0
    for level in range(n_levels):
        apart += _weight_and_impurity(method, tally.sums[level])[1]
        for k in range(n_classes):
            whole[k] += tally.sums[level, k]
    weight, together = _weight_and_impurity(method, whole)
    return together - apart + ROUNDING * weight


@subroutine
def _weight_and_impurity(method: Classes, by_class: Floats) -> tuple[float, float]:
    weight = per_weight = 0.0
    for k in range(len(method.loss)):
        weight += method.split_scale[k] * by_class[k]
    scale = 1 / weight if weight > 0 else 0.0
    for k in range(len(method.loss)):
        per_weight += impurity_term(method.split_scale[k] * by_class[k] * scale, method.information)
    return weight, weight * per_weight


@subroutine
def _switch(tally: Tally, classes: Ints, level: int, division: Division) -> Division:
    """Move a level to the other group."""
    sign = 1 if tally.counts[1, level] == IN_REST else -1
    tally.counts[1, level] ^= IN_MOVED
    for k in classes:
        tally.groups[MOVED, k] += sign * tally.sums[level, k]
        tally.groups[REST, k] -= sign * tally.sums[level, k]
    weight = sign * tally.sums[level, tally.sums.shape[1] - 1]
    return division[0] + sign * tally.counts[0, level], division[1] + weight, division[2] - weight


@subroutine
def _try_subsets(
    method: Classes,
    tally: Tally,
    classes: Ints,
    levels: Ints,
    sides: Ints,
    sizes: tuple[int, int],
    weight: float,
    best: float,
) -> float:
    """Walk the reflected Gray code, in which each step moves one level."""
    # R parity: only the last declared level stays put. If it is absent every division comes up
    # twice, and rounding may prefer the second.
    n_free = len(levels) - (levels[len(levels) - 1] == len(sides) - 1)
    division, best_step, moved_go_left = (0, 0.0, weight), 0, False
    for step in range(1, 1 << n_free):
        bit = 0
        while not (step >> bit) & 1:
            bit += 1
        division = _switch(tally, classes, levels[bit], division)
        if sizes[0] <= division[0] <= sizes[1]:
            score, go_left = score_groups(method, tally.groups, classes, division[1], division[2])
            if score < best:
                best, best_step, moved_go_left = score, step, go_left
    moved = best_step ^ (best_step >> 1)
    for bit in range(len(levels)):
        sides[levels[bit]] = LEFT if ((moved >> bit) & 1) == moved_go_left else RIGHT
    return best


@subroutine
def _try_prefixes(
    method: Classes,
    tally: Tally,
    classes: Ints,
    levels: Ints,
    sides: Ints,
    sizes: tuple[int, int],
    weight: float,
    best: float,
) -> float:
    """Set `sides` if a prefix of `levels` beats `best`. All levels start and end in REST."""
    division, n_first, first_go_left = (0, 0.0, weight), 0, False
    for i in range(len(levels)):
        division = _switch(tally, classes, levels[i], division)
        if sizes[0] <= division[0] <= sizes[1]:
            score, go_left = score_groups(method, tally.groups, classes, division[1], division[2])
            if score < best:
                best, n_first, first_go_left = score, i + 1, go_left
    for i in range(len(levels)):
        tally.counts[1, levels[i]] = IN_REST
        if n_first > 0:
            sides[levels[i]] = LEFT if (i < n_first) == first_go_left else RIGHT
    for k in classes:
        tally.groups[REST, k], tally.groups[MOVED, k] = tally.groups[MOVED, k], 0.0
    return best


@subroutine
def _try_single_moves(
    method: Classes,
    tally: Tally,
    classes: Ints,
    levels: Ints,
    sides: Ints,
    sizes: tuple[int, int],
    weight: float,
    best: float,
) -> float:
    """Starting from `sides`, move any one level that lowers the impurity, until none does."""
    division, moved_go_left = (0, 0.0, weight), True
    for level in levels:
        if sides[level] == LEFT:
            division = _switch(tally, classes, level, division)
    for _ in range(MOST_SWEEPS):
        before = best
        for level in levels:
            division = _switch(tally, classes, level, division)
            score, go_left = score_groups(method, tally.groups, classes, division[1], division[2])
            if sizes[0] <= division[0] <= sizes[1] and score < best:
                best, moved_go_left = score, go_left
            else:
                division = _switch(tally, classes, level, division)
        if best == before:
            break
    for level in levels:
        sides[level] = LEFT if (tally.counts[1, level] == IN_MOVED) == moved_go_left else RIGHT
    return best
