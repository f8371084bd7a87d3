"""A node's best split on a weighted sum of predictors.

For each of a few contrasts in the response, forward stepwise least squares picks the terms and a
first direction. A logistic regression of the side on which each row has less error then turns it
to follow the boundary. All this is done on standardised columns, so their units do not matter.
"""

import math
from collections.abc import Iterator

import numpy as np

from rtree.base.arrays import Flags, Floats, Ints
from rtree.growing.oblique.scan import TIED, Target, best_cuts, first_best, place_cut
from rtree.growing.oblique.splits import Split, branches_of
from rtree.growing.sorting import argsort_rows
from rtree.trees.structure import LINEAR, TERM, UNKNOWN, Tree

PENALTY_PER_TERM = 2.0  # in squared errors of a row, for each term after the first
MOST_CLASSES_CONTRASTED = 3
# A column with no more of its variance left, once the chosen terms are taken out, repeats them.
COLLINEAR = 1e-6
RIDGE = 0.1  # keeps the logistic regression finite where the sides can be separated
NEWTON_STEPS = 8


class LinearSearch:
    """The search among the rows of one node, over the predictors `numeric`."""

    def __init__(self, x: Floats, numeric: Ints, target: Target, min_rows: int) -> None:
        self.x, self.target, self.min_rows = x, target, min_rows
        self.shares = target.weights / target.weights.sum()
        self.variables, self.scales, self.standard = _standardise(x, numeric, self.shares)
        self.row_error = target.squared_error() / len(self.shares)

    def improve(self, single: Split, max_terms: int) -> Split:
        """Return the best linear split if it beats `single`, and otherwise `single`."""
        best = single
        for chosen, direction in self._directions(single, max_terms):
            if len(chosen) < 2 or (first := self._split_along(chosen, direction)) is None:
                continue
            for split in (first, self._split_along(chosen, self._turned(first, chosen))):
                if split is not None and split.score > best.score * (1 + TIED):
                    best = split
        return best

    def _directions(self, single: Split, max_terms: int) -> Iterator[tuple[Ints, Floats]]:
        """Yield terms and their slopes.

        A sum cannot place a row that lacks any term, so the shorter sums that stop just before a
        term with missing values are tried too.
        """
        for contrast in self._contrasts(single):
            chosen, factor, projections = _stepwise(self.standard, contrast, self.shares, max_terms)
            has_missing = np.isnan(self.x[self.variables[chosen]]).any(axis=1)
            for size in [*np.flatnonzero(has_missing), len(chosen)]:
                slopes = np.linalg.solve(factor[:size, :size], projections[:size])
                yield chosen[:size], slopes.astype(np.float64)

    def _contrasts(self, single: Split) -> Iterator[Floats]:
        """Yield numbers to regress on: what `single` tells apart, then the largest classes."""
        target = self.target
        yield self._preferences(single)
        if target.n_slots > 2:
            for slot in np.argsort(-target.totals(), kind="stable")[:MOST_CLASSES_CONTRASTED]:
                yield (target.slots == slot).astype(np.float64)

    def _preferences(self, split: Split) -> Floats:
        """Return how much less squared error each row has in branch 1 than in branch 0."""
        groups = branches_of(split, self.x) - UNKNOWN
        (_, left, right), _ = self.target.group_means(groups, 3)
        along = (right - left)[self.target.slots] * self.target.values
        return 2 * along - (right @ right - left @ left)

    def _turned(self, split: Split, chosen: Ints) -> Floats:
        preferences = self._preferences(split)
        weights = self.shares * np.abs(preferences)
        return _logistic(self.standard[chosen], preferences > 0, weights / weights.mean())

    def _split_along(self, chosen: Ints, direction: Floats) -> Split | None:
        """Return the best cut of a sum, written in the columns' own units and led by a 1."""
        terms, total = np.zeros(len(chosen), TERM), np.zeros((1, len(self.shares)))
        with np.errstate(all="ignore"):
            scales = self.scales[chosen]
            terms["coefficient"] = direction / direction[0] * (scales[0] / scales)
            terms["variable"] = self.variables[chosen]
            # Added in the order that routing adds them, so that both get the very same sums.
            for coefficient, variable in terms.tolist():
                total += coefficient * self.x[variable]
        if np.isinf(total).any() or not np.isfinite(terms["coefficient"]).all():
            return None
        # Sums that differ by rounding alone are one value, and are not cut apart.
        min_gap = float(TIED * scales[0] * np.abs(direction / direction[0]).sum())
        cut = best_cuts(total, argsort_rows(total), self.target, self.min_rows, min_gap)[0]
        score = cut["gain"] - PENALTY_PER_TERM * self.row_error * (len(terms) - 1)
        return Split(LINEAR, cut=place_cut(cut), terms=terms, score=score) if score > 0 else None


def term_deviations(tree: Tree, x: Floats) -> Floats:
    """Return the standard deviation of each predictor that is in a sum, and 0 for the others."""
    used, deviations = np.unique(tree.terms["variable"]), np.zeros(len(x))
    variables, scales, _ = _standardise(x, used, np.full(x.shape[1], 1 / x.shape[1]))
    deviations[variables] = scales
    return deviations


def _standardise(x: Floats, numeric: Ints, shares: Floats) -> tuple[Ints, Floats, Floats]:
    """Return the columns that vary, their standard deviations, and their z-scores, 0 if missing."""
    highest, lowest = np.fmax.reduce(x, axis=1)[numeric], np.fmin.reduce(x, axis=1)[numeric]
    varies = highest > lowest
    sizes = np.maximum(highest, -lowest)[varies]  # dividing by these keeps the squares finite
    columns = x[numeric[varies]] / sizes[:, np.newaxis]
    is_missing = np.isnan(columns)
    columns[is_missing] = 0
    columns -= (columns @ shares / (~is_missing @ shares))[:, np.newaxis]
    columns[is_missing] = 0
    deviations = np.sqrt(np.einsum("ij,ij,j->i", columns, columns, shares))
    columns /= np.where(deviations > 0, deviations, 1)[:, np.newaxis]
    return numeric[varies], sizes * deviations, columns


def _stepwise(
    columns: Floats, y: Floats, shares: Floats, max_terms: int
) -> tuple[Ints, Floats, Floats]:
    """Add columns to a least-squares fit while that lowers its BIC.

    This is a Cholesky factorisation of the columns' correlations, with the pivots chosen by fit.
    Return the columns chosen, and the triangular system that gives their slopes.
    """
    n_rows, y = len(y), y - shares @ y
    covariances, variances = columns @ (shares * y), np.ones(len(columns))
    unexplained = whole = shares @ y**2
    # The second part is the extended BIC's: the more columns there are, the more fit by chance.
    penalty = math.log(n_rows) + math.log(max(len(columns), 1))
    chosen: list[int] = []
    factor = np.zeros((min(max_terms, len(columns)), len(columns)))
    projections = []
    while len(chosen) < len(factor) and unexplained > TIED * whole:
        explained = np.where(variances > COLLINEAR, covariances**2, 0) / np.fmax(
            variances, COLLINEAR
        )
        best = first_best(explained)
        if explained[best] <= -unexplained * math.expm1(-penalty / n_rows):
            break
        deviation = math.sqrt(variances[best])
        loadings = (columns @ (shares * columns[best]) - factor[:, best] @ factor) / deviation
        factor[len(chosen)] = loadings
        projections.append(covariances[best] / deviation)
        covariances = covariances - projections[-1] * loadings
        variances = variances - loadings**2
        unexplained -= explained[best]
        chosen.append(best)
    return np.array(chosen, np.int64), factor[: len(chosen), chosen], np.array(projections)


def _logistic(columns: Floats, is_right: Flags, weights: Floats) -> Floats:
    """Return the slopes of a ridge logistic regression, after a fixed number of Newton steps."""
    design = np.vstack([np.ones(columns.shape[1]), columns])
    ridge, slopes = RIDGE * np.eye(len(design)), np.zeros(len(design))
    for _ in range(NEWTON_STEPS):
        chances = (1 + np.tanh(slopes @ design / 2)) / 2
        gradient = design @ (weights * (is_right - chances)) - RIDGE * slopes
        curvature = (design * (weights * chances * (1 - chances))) @ design.T + ridge
        slopes += np.linalg.solve(curvature, gradient)
    return slopes[1:]
