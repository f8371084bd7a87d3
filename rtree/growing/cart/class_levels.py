"""The best way to divide a factor's levels in a classification tree.

Two classes need only the prefixes of one order. More need every subset, which R tries however long
it takes. Past `MOST_LEVELS_IN_FULL` levels in a node, a bounded search is used instead.
"""

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.base.jit import deferred, inlined, subroutine
from rtree.base.processor import trailing_zeros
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
from rtree.growing.cart.levels import clear_levels, list_present, send_prefix, sort_levels
from rtree.growing.cart.records import LEFT, RIGHT, Scratch, SplitContext

MOST_LEVELS_IN_FULL = 20
MOST_ORDERS = 32
MOST_SWEEPS = 8

# A division is the rows in MOVED, the weight in MOVED and the weight in REST. The weights by class
# are in `Scratch.groups`, and each level's group in the second row of `Scratch.counts`.
Division = tuple[int, float, float]
IN_REST, IN_MOVED = 0, 1


@deferred
def group_classes(
    method: Classes, scratch: Scratch, entries: Ints, sides: Ints, context: SplitContext
) -> float:
    n_classes, weight = len(method.loss), 0.0
    clear_levels(scratch, len(sides), n_classes + 1)
    _weigh_by_level(method, scratch, entries, len(sides))
    if context.min_improve > 0 and _gain_bound(method, scratch, len(sides)) < context.min_improve:
        return 0.0
    for k in range(n_classes):
        scratch.groups[REST, k] = 0.0
    for entry in entries:
        level, actual = key_of(entry), method.y[row_of(entry)]
        w = weight_of(method.weights, entry)
        weight += method.split_scale[actual] * w
        scratch.groups[REST, actual] += w
        scratch.sums[level, n_classes] += method.split_scale[actual] * w
        scratch.counts[0, level] += 1
    return divide_classes(method, scratch, sides, weight, len(entries), context.minbucket)


@subroutine
def divide_classes(
    method: Classes, scratch: Scratch, sides: Ints, weight: float, n_rows: int, minbucket: int
) -> float:
    """Search the levels' totals, which are in `scratch`, and return the improvement."""
    n_classes = len(method.loss)
    levels = scratch.present[: list_present(scratch, sides)]
    n_occurring, unsplit = start_groups(method, scratch, weight)
    classes = scratch.classes[:n_occurring]
    sizes = (minbucket, n_rows - minbucket)

    if n_classes > 2 and len(levels) <= MOST_LEVELS_IN_FULL:
        return unsplit - _try_subsets(
            method, scratch, classes, levels, sides, sizes, weight, unsplit
        )
    best = unsplit
    for i in range(1 if n_classes == 2 else min(n_occurring, MOST_ORDERS)):
        k = 0 if n_classes == 2 else classes[i]
        for level in levels:
            scratch.keys[level] = scratch.sums[level, k] / scratch.sums[level, n_classes]
        sort_levels(levels, scratch.keys)
        best = _try_prefixes(method, scratch, classes, levels, sides, sizes, weight, best)
    if n_classes > 2 and best < unsplit:
        best = _try_single_moves(method, scratch, classes, levels, sides, sizes, weight, best)
    return unsplit - best


@subroutine
def _weigh_by_level(method: Classes, scratch: Scratch, entries: Ints, n_levels: int) -> None:
    if len(method.weights) > 0:
        for entry in entries:
            scratch.sums[key_of(entry), method.y[row_of(entry)]] += method.weights[row_of(entry)]
        return
    # Without weights the rows are counted in integers, which takes half the time.
    for level in range(n_levels):
        for k in range(len(method.loss)):
            scratch.by_class[level, k] = 0
    for entry in entries:
        scratch.by_class[key_of(entry), method.y[row_of(entry)]] += 1
    for level in range(n_levels):
        for k in range(len(method.loss)):
            scratch.sums[level, k] = scratch.by_class[level, k]


@subroutine
def _gain_bound(method: Classes, scratch: Scratch, n_levels: int) -> float:
    """Return the gain of giving each level its own child, which no division in two can beat."""
    n_classes, whole = len(method.loss), scratch.groups[REST]
    for k in range(n_classes):
        whole[k] = 0.0
    apart = 0.0
    for level in range(n_levels):
        apart += _weight_and_impurity(method, scratch.sums[level])[1]
        for k in range(n_classes):
            whole[k] += scratch.sums[level, k]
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
def _switch(scratch: Scratch, classes: Ints, level: int, division: Division) -> Division:
    """Move a level to the other group."""
    return _moved(scratch, level, _switch_classes(scratch, classes, level), division)


@inlined
def _switch_classes(scratch: Scratch, classes: Ints, level: int) -> int:
    """Return 1 if the level joins MOVED, and -1 if it leaves."""
    sign = 1 if scratch.counts[1, level] == IN_REST else -1
    scratch.counts[1, level] ^= IN_MOVED
    for k in classes:
        scratch.groups[MOVED, k] += sign * scratch.sums[level, k]
        scratch.groups[REST, k] -= sign * scratch.sums[level, k]
    return sign


@inlined
def _moved(scratch: Scratch, level: int, sign: int, division: Division) -> Division:
    weight = sign * scratch.sums[np.uint64(level), np.uint64(scratch.sums.shape[1] - 1)]
    n_rows = sign * scratch.counts[0, np.uint64(level)]
    return division[0] + n_rows, division[1] + weight, division[2] - weight


@subroutine
def _multiply_excesses(
    method: Classes, scratch: Scratch, classes: Ints, levels: Ints, weight: float
) -> None:
    """Fill `scratch.products` with the inner products of the levels' excesses.

    A level's excess holds each class's weight, less what the node's shares would give it. If the
    excesses in MOVED add up to v, Gini gains |v|² × weight / (moved × rest). Information gains at
    most the chi-squared statistic, which is the same with each class divided by its share.
    """
    excesses, products = scratch.keys, scratch.products
    for i in range(len(levels)):
        for j in range(i + 1):
            products[i, j] = 0.0
    for k in classes:
        scale = method.split_scale[k]
        share = scale * scratch.groups[REST, k] / weight
        importance = 1 / share if method.information and share > 0 else 1.0
        for i in range(len(levels)):
            sums = scratch.sums[levels[i]]
            excesses[i] = scale * sums[k] - share * sums[len(sums) - 1]
            for j in range(i + 1):
                products[i, j] += importance * excesses[i] * excesses[j]


@subroutine
def _try_subsets(
    method: Classes,
    scratch: Scratch,
    classes: Ints,
    levels: Ints,
    sides: Ints,
    sizes: tuple[int, int],
    weight: float,
    unsplit: float,
) -> float:
    """Walk the reflected Gray code, in which each step moves one level.

    Only a division whose bound could win is scored. The bound costs the same for any number of
    classes, and on average for any number of levels.
    """
    _multiply_excesses(method, scratch, classes, levels, weight)
    products, with_later = scratch.products, scratch.keys  # a level's product with later moved ones
    for bit in range(len(levels)):
        with_later[bit] = 0.0
    # R parity: only the last declared level stays put. If it is absent every division comes up
    # twice, and rounding may prefer the second.
    n_free = len(levels) - (levels[len(levels) - 1] == len(sides) - 1)
    division = (0, 0.0, weight)
    best = unsplit
    best_moved = 0
    moved_go_left = False
    square, needed = ROUNDING * weight * weight, 0.0
    tallied = 0  # the levels whose classes are in MOVED
    for step in range(1, 1 << n_free):
        bit, moved = trailing_zeros(step), step ^ (step >> 1)
        at, sign = np.uint64(bit), 2 * ((moved >> bit) & 1) - 1
        division = _moved(scratch, levels[at], sign, division)
        # Of the earlier levels, only the one just before is in MOVED.
        with_earlier = products[at, np.uint64(bit - 1)] if bit > 0 else 0.0
        square += sign * (2 * (with_later[at] + with_earlier) + products[at, at])
        for earlier in range(bit):
            with_later[earlier] += sign * products[at, earlier]
        may_win = square >= needed * division[1] * division[2]
        may_win &= sizes[0] <= division[0] <= sizes[1]
        # R parity: with weights, every step leaves its rounding in the sums of the classes.
        while (may_win or len(method.weights) > 0) and tallied != moved:
            behind = trailing_zeros(tallied ^ moved)
            _switch_classes(scratch, classes, levels[behind])
            tallied ^= 1 << behind
        if may_win:
            score, go_left = score_groups(method, scratch.groups, classes, division[1], division[2])
            if score < best:
                best, best_moved, moved_go_left = score, moved, go_left
                needed = (unsplit - best) / weight
    for bit in range(len(levels)):
        sides[levels[bit]] = LEFT if ((best_moved >> bit) & 1) == moved_go_left else RIGHT
    return best


@subroutine
def _try_prefixes(
    method: Classes,
    scratch: Scratch,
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
        division = _switch(scratch, classes, levels[i], division)
        if sizes[0] <= division[0] <= sizes[1]:
            score, go_left = score_groups(method, scratch.groups, classes, division[1], division[2])
            if score < best:
                best, n_first, first_go_left = score, i + 1, go_left
    for i in range(len(levels)):
        scratch.counts[1, levels[i]] = IN_REST
    if n_first > 0:
        send_prefix(levels, n_first, first_go_left, sides)
    for k in classes:
        scratch.groups[REST, k] = scratch.groups[MOVED, k]
        scratch.groups[MOVED, k] = 0.0
    return best


@subroutine
def _try_single_moves(
    method: Classes,
    scratch: Scratch,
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
            division = _switch(scratch, classes, level, division)
    for _ in range(MOST_SWEEPS):
        before = best
        for level in levels:
            division = _switch(scratch, classes, level, division)
            score, go_left = score_groups(method, scratch.groups, classes, division[1], division[2])
            if sizes[0] <= division[0] <= sizes[1] and score < best:
                best, moved_go_left = score, go_left
            else:
                division = _switch(scratch, classes, level, division)
        if best == before:
            break
    for level in levels:
        sides[level] = LEFT if (scratch.counts[1, level] == IN_MOVED) == moved_go_left else RIGHT
    return best
