"""The order in which a search sees the levels of an unordered factor.

Under squared error, each node sorts a few levels by their means, which finds the best subset. With
many levels, that would let a factor fit noise and crowd out better variables. Then, and under the
general Gini, each tree draws every level's effect from its posterior under a one-way random-effects
model, and splits along that order. Real effects keep their order; a factor of pure noise gets a
random one. Only the tree's in-bag rows are read.
"""

import math
from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints, Records
from rtree.base.jit import inlined, subroutine
from rtree.growing.forest.parallel.draws import normal
from rtree.growing.forest.parallel.grouping import Groups
from rtree.growing.shell_sort import sort_by_gonnet_gaps
from rtree.trees.structure import UNKNOWN

FEW_LEVELS = 6


class LevelScratch(NamedTuple):
    sizes: Floats
    effects: Floats
    order: Ints
    class_scores: Floats  # no entries unless there are more than two classes


def make_level_scratch(most_levels: int, n_classes: int) -> LevelScratch:
    room = most_levels + 1
    class_scores = np.empty(n_classes if n_classes > 2 else 0)
    return LevelScratch(np.empty(room), np.empty(room), np.empty(room, np.int64), class_scores)


@inlined
def is_sorted_per_node(n_levels: int, class_bits: int) -> bool:
    return 2 < n_levels <= FEW_LEVELS and class_bits == 0


@inlined
def sort_by_mean(groups: Groups, n_groups: int, count_bits: int, means: Floats) -> None:
    for stop in range(n_groups):
        key, total = groups.keys[stop], groups.sums[stop]
        mean = (total >> count_bits) / (total & ((1 << count_bits) - 1))
        at = np.uint64(stop)
        while at > 0 and means[at - np.uint64(1)] > mean:
            before = at - np.uint64(1)
            groups.keys[at], groups.sums[at] = groups.keys[before], groups.sums[before]
            means[at], at = means[before], before
        groups.keys[at], groups.sums[at], means[at] = key, total, mean


@inlined
def levels_on_left(groups: Groups, n_groups: int, last_left: int, absent_left: bool) -> int:
    """Return a bit for each level, and one more for "missing", that is set if it goes left."""
    left = present = 0
    for group in range(n_groups):
        present |= 1 << int(groups.keys[group])
        left = present if group == last_left else left
    return left | ~present if absent_left else left


@subroutine
def rank_levels(
    codes: Ints, items: Records, stream: Ints, scratch: LevelScratch, ranks: Ints
) -> None:
    """Fill `ranks` for each level and then for "missing". Levels out of the bag are UNKNOWN."""
    n_levels = len(ranks) - 1
    squares = _sum_by_level(codes, items, n_levels, stream, scratch)
    n_present = 0
    for level in range(n_levels):
        ranks[level] = UNKNOWN
        scratch.order[n_present] = level
        n_present += scratch.sizes[level] > 0
    present = scratch.order[:n_present]
    _draw_effects(present, squares, stream, scratch.sizes, scratch.effects)
    sort_by_gonnet_gaps(present, scratch.effects)
    for rank in range(n_present):
        ranks[present[rank]] = rank
    ranks[n_levels] = n_levels


@subroutine
def _sum_by_level(
    codes: Ints, items: Records, n_levels: int, stream: Ints, scratch: LevelScratch
) -> float:
    """Count and sum the response by level, and return its sum of squares.

    A row counts once however often it was drawn: copies are no new evidence. Several classes
    become one number through random scores, so each tree contrasts them in its own way.
    """
    for actual in range(len(scratch.class_scores)):
        scratch.class_scores[actual] = normal(stream)
    for level in range(n_levels + 1):
        scratch.sizes[level] = scratch.effects[level] = 0
    squares = 0.0
    for i in range(len(items)):
        code, y = codes[items[i]["row"]], items[i]["y"]
        if len(scratch.class_scores) > 0:
            y = scratch.class_scores[np.uint32(y)]
        scratch.sizes[code] += 1
        scratch.effects[code] += y
        squares += y * y if code < n_levels else 0.0
    return squares


@subroutine
def _draw_effects(
    present: Ints, squares: float, stream: Ints, sizes: Floats, effects: Floats
) -> None:
    """Replace each level's sum by a posterior draw, with variances from a one-way ANOVA."""
    n = total = explained = squared_sizes = np.float64(0)  # a Python float raises on 0 / 0
    for at in range(len(present)):
        size, level_sum = sizes[present[at]], effects[present[at]]
        n += size
        total += level_sum
        explained += level_sum * level_sum / size
        squared_sizes += size * size
    n_levels = len(present)
    within = max(squares - explained, 0.0) / (n - n_levels)
    between = (explained - total * total / n - (n_levels - 1) * within) / (n - squared_sizes / n)
    for at in range(n_levels):
        level = present[at]
        effect = normal(stream)
        if n > n_levels and between > 0:
            reliability = between / (between + within / sizes[level])
            effect *= math.sqrt(between * (1 - reliability))
            effect += reliability * (effects[level] / sizes[level] - total / n)
        effects[level] = effect
