"""Many fits of the same rows, each on some of the columns of one design matrix."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.linalg import lapack

from rtree.base.arrays import Flags, Floats, Ints
from rtree.models.glm.design import Coding, Design
from rtree.models.glm.irls import (
    LM_TOLERANCE,
    Control,
    Problem,
    Solution,
    Step,
    decompose,
    drop_aliased,
    solve,
    solve_without_columns,
    triangle_of,
)
from rtree.models.glm.linear_fit import LinearFit
from rtree.models.glm.outcome import read_outcome
from rtree.models.glm.refitting import with_rows

# The normal equations lose twice the digits that the factor's diagonal spans.
SMALLEST_PIVOT = 1e-3


class Submodel(NamedTuple):
    rank: int
    deviance: float


class OrthonormalProblem(Problem):
    """A problem whose `x` is its design matrix, with orthonormal columns.

    The normal equations are then as exact as a QR decomposition, and several times quicker,
    unless the working weights all but remove a direction.
    """

    def linear_predictor(self, coefficients: Floats) -> Floats:
        return np.nan_to_num(coefficients) @ self.x + self.offset

    def least_squares(self, response: Floats, weights: Floats) -> Step:
        roots = np.sqrt(weights)
        scaled = self.x * roots
        factor, coefficients, failed = lapack.dposv(scaled @ scaled.T, scaled @ (roots * response))
        if failed or not factor.diagonal().min() > SMALLEST_PIVOT * factor.diagonal().max():
            return super().least_squares(response, weights)
        return Step(coefficients, factor, weights)


class Submodels:
    """Fits of the same rows on any subset of a design's columns, for `anova` and `step`.

    Least squares needs only the design's QR decomposition. Any other family iterates as `glm` does.
    """

    def __init__(
        self, design: Design, triangle: Floats, n_rows: int, tolerance: float, whole: Problem | None
    ) -> None:
        self.design, self._triangle, self._whole = design, triangle, whole
        self._n_rows, self._tolerance = n_rows, tolerance

    @classmethod
    def of(cls, fit: LinearFit, data: object, purpose: str) -> Self:
        """Prepare for the fit's own columns. An lm needs no rows for that."""
        if not fit.is_lm:
            fit = with_rows(fit, data, purpose)
            return cls.on(fit, fit.design, fit.training_rows(None, purpose).x)
        own, kept = np.linalg.inv(fit.inverse_triangle), ~np.isnan(fit.estimates)
        triangle = np.zeros((len(kept) + 1, len(kept) + 1))
        columns = triangle[: fit.rank, :-1]
        columns[:, kept], columns[:, ~kept] = own, own @ fit.aliases
        triangle[: fit.rank + 1, -1] = [*own @ fit.estimates[kept], np.sqrt(fit.deviance)]
        return cls(fit.design, triangle, fit.nobs, LM_TOLERANCE, None)

    @classmethod
    def on(cls, fit: LinearFit, design: Design, x: Floats) -> Self:
        """Prepare for another design on the rows of a fit."""
        rows = fit.training_rows(None, "Fitting other terms")
        y, weights, _ = read_outcome(rows, fit.family, fit.class_codes)
        offset = np.zeros(len(y)) if rows.offset is None else rows.offset
        control = Control(**fit.arguments.get("control") or {})
        return cls(
            design,
            decompose(design, x, y - offset, weights),
            fit.nobs,
            LM_TOLERANCE if fit.is_lm else control.tolerance,
            None if fit.is_lm else Problem(fit.family, design, x, y, weights, offset, control),
        )

    def columns_of(self, terms: Iterable[int]) -> Ints:
        """Return the positions of the intercept's column and those of some terms."""
        is_chosen = np.arange(len(self.design.column_names)) < self.design.intercept
        for term in terms:
            is_chosen[self.design.term_columns[term]] = True
        return np.flatnonzero(is_chosen)

    def fit(self, columns: Ints) -> Submodel:
        if self._whole is None or self._whole.family.is_least_squares:
            kept, reduced = self._decomposed(columns)
            rank = int(kept.sum())
            return Submodel(rank, float(np.square(reduced[rank:, -1]).sum()))
        problem = self.problem(columns)
        return Submodel(len(problem.x), solve_submodel(problem).deviance)

    def problem(self, columns: Ints) -> Problem:
        """Return the problem of fitting these columns, in a basis of their span."""
        assert self._whole is not None
        kept, reduced = self._decomposed(columns)
        rank = int(kept.sum())
        basis = np.linalg.inv(reduced[:rank, :rank]).T @ self.matrix[columns[kept]]
        design = Design(False, ((Coding(0, "numbers", rank),),), ("",), ("",) * rank)
        return OrthonormalProblem(**vars(replace(self._whole, design=design, x=basis)))

    @cached_property
    def matrix(self) -> Floats:
        """The design as ``[column, row]``."""
        assert self._whole is not None
        return np.hstack([block for _, block in self.design.blocks(self._whole.x)])

    def _decomposed(self, columns: Ints) -> tuple[Flags, Floats]:
        triangle = triangle_of(self._triangle[:, np.append(columns, -1)])
        return drop_aliased(triangle, self._tolerance, self._n_rows)


def solve_submodel(problem: Problem, mu: Floats | None = None) -> Solution:
    """Solve one of the problems of `Submodels`, from the means `mu` or the family's start."""
    with np.errstate(all="ignore"):
        return solve(problem, mu=mu) if len(problem.x) else solve_without_columns(problem)
