"""A node's splits on one predictor: the best, and surrogates for rows with missing values."""

import math
from collections.abc import Iterator
from itertools import islice

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.growing.oblique.scan import TIED, Target, best_cuts, first_best, place_cut
from rtree.growing.oblique.splits import Split, branches_of
from rtree.growing.sorting import argsort_rows
from rtree.trees.structure import AT_MOST, LEVELS, NOT_BELOW, UNKNOWN

# Grouping levels fits noise: each level past two adds about one row's squared error to the gain.
# A penalty for that keeps an identifier from ever being chosen.
PENALTY_PER_LEVEL = 1.1
MAX_SURROGATES = 5


class SingleSearch:
    """The search among the rows of one node. `n_levels` is 0 for predictors that have an order."""

    def __init__(self, x: Floats, n_levels: Ints) -> None:
        self.x, self.n_levels = x, n_levels
        self.is_ordered = n_levels == 0
        self.ordered = x[self.is_ordered]
        self.orders = argsort_rows(self.ordered)

    def best_first(self, target: Target, min_rows: int) -> Iterator[Split]:
        """Yield the best split of each predictor that has one worth making."""
        ordered_cuts = best_cuts(self.ordered, self.orders, target, min_rows)
        cuts = np.zeros(len(self.x), ordered_cuts.dtype)
        cuts[self.is_ordered] = ordered_cuts
        row_error = target.squared_error() / np.count_nonzero(target.weights)
        scores, rankings = cuts["gain"], {}
        for variable in np.flatnonzero(~self.is_ordered).tolist():
            levels, ranks, column = _rank_levels(self.x[variable], target)
            cuts[variable] = best_cuts(column, argsort_rows(column), target, min_rows)[0]
            scores[variable] -= PENALTY_PER_LEVEL * row_error * max(len(levels) - 2, 0)
            rankings[variable] = levels, ranks

        while scores.max(initial=0) > 0:
            variable = first_best(scores)
            split = Split(AT_MOST, variable, score=float(scores[variable]))
            if self.is_ordered[variable]:
                yield split._replace(cut=place_cut(cuts[variable]))
            else:
                levels, ranks = rankings[variable]
                table = np.full(self.n_levels[variable], UNKNOWN, np.int32)
                table[levels] = ranks > cuts[variable]["below"]
                yield split._replace(kind=LEVELS, levels=table)
            scores[variable] = 0

    def surrogates(self, split: Split, branches: Ints, weights: Floats) -> list[Split]:
        """Return the splits that best mimic `branches`, if they beat following the majority."""
        weights = weights * (branches != UNKNOWN)
        target = Target.of_classes(np.maximum(branches, 0), weights)
        others = (
            other
            for other in self.best_first(target, min_rows=2)
            if other.variable != split.variable or len(split.terms)
        )
        surrogates = []
        for other in islice(others, MAX_SURROGATES):
            guesses = branches_of(other, self.x)
            placed = weights * (guesses != UNKNOWN)
            total, agreeing = placed.sum(), placed @ (guesses == branches)
            majority = np.bincount(target.slots, placed).max()
            if max(agreeing, total - agreeing) > majority * (1 + TIED):
                surrogates.append(other if 2 * agreeing > total else _mirrored(other))
        return surrogates


def _mirrored(split: Split) -> Split:
    if split.kind == AT_MOST:
        return split._replace(kind=NOT_BELOW, cut=math.nextafter(split.cut, math.inf))
    return split._replace(levels=np.where(split.levels == UNKNOWN, UNKNOWN, 1 - split.levels))


def _rank_levels(codes: Floats, target: Target) -> tuple[Ints, Ints, Floats]:
    """Put a factor's levels in the order in which to try cutting them.

    That is the order of their means, which is exact for numbers and for two classes. With more
    classes it is along the means' first principal component (Coppersmith, Hong and Hosking, 1999).
    Return the levels present, their ranks, and a column of each row's rank.
    """
    is_known = ~np.isnan(codes) & (target.weights > 0)
    levels, groups = np.unique(codes[is_known].astype(np.int64), return_inverse=True)
    column = np.full((1, len(codes)), np.nan)
    if len(levels) < 2:
        return levels, levels, column
    means, weights = target.take(is_known).group_means(groups, len(levels))
    scores = means[:, -1]
    if target.n_slots > 2:
        spread = (means - np.average(means, axis=0, weights=weights)) * np.sqrt(weights)[:, None]
        scores = means @ np.linalg.svd(spread, full_matrices=False).Vh[0]
    ranks = np.argsort(np.argsort(scores, kind="stable"))
    column[0, is_known] = ranks[groups]
    return levels, ranks, column
