"""Fisher scoring, with R's start, stopping rule and treatment of aliased columns.

statsmodels supplies each family's arithmetic. Its own loop is not used: it shares an effect among
aliased columns, and holds several copies of the design matrix.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack, qr_delete

from rtree.base.arrays import Flags, Floats
from rtree.base.errors import DataError
from rtree.models.glm.design import Design
from rtree.models.glm.families import Family

PANEL_WIDTH = 8
LM_TOLERANCE = 1e-7
# A separated row's mean is this near its bound, and its linear predictor still moves this far.
NEAR_BOUND = 0.01
STILL_MOVING = 0.05
# The share by which a diverging coefficient grows in a step, at least.
STILL_GROWING = 0.005


class Control(NamedTuple):
    epsilon: float = 1e-8
    maxit: int = 25

    @property
    def tolerance(self) -> float:
        """A column is aliased if the earlier ones explain all but this share of its length."""
        return min(LM_TOLERANCE, self.epsilon / 1000)


@dataclass(frozen=True, eq=False)
class Problem:
    family: Family
    design: Design
    x: Floats
    y: Floats
    weights: Floats
    offset: Floats
    control: Control

    def linear_predictor(self, coefficients: Floats) -> Floats:
        return self.design.times(self.x, coefficients) + self.offset

    def least_squares(self, response: Floats, weights: Floats) -> "Step":
        triangle = decompose(self.design, self.x, response, weights)
        return solve_triangle(triangle, weights, self.control.tolerance)


class Step(NamedTuple):
    """One weighted least-squares fit."""

    # NaN for an aliased column.
    coefficients: Floats
    # The R of a QR decomposition of the weighted columns and working response.
    triangle: Floats
    working_weights: Floats


class Solution(NamedTuple):
    step: Step
    eta: Floats
    previous_eta: Floats
    deviance: float
    iterations: int
    converged: bool


def solve(problem: Problem, start: Floats | None = None, mu: Floats | None = None) -> Solution:
    """Iterate from the coefficients `start`, the means `mu`, or the family's own start."""
    family, y, weights = problem.family, problem.y, problem.weights
    if start is not None:
        eta = problem.linear_predictor(start)
    else:
        eta = family.model.link(family.starting_mean(y, weights) if mu is None else mu)
    deviance = _deviance(problem, eta)
    if not np.isfinite(deviance):
        raise _no_valid_start(family)
    iterations, converged = 0, False
    while iterations < problem.control.maxit and not converged:
        iterations += 1
        previous_eta, previous_deviance = eta, deviance
        step, eta, deviance = _advance(
            problem, problem.least_squares(*_working(problem, eta)), start
        )
        start = step.coefficients
        converged = abs(deviance - previous_deviance) < problem.control.epsilon * (deviance + 0.1)
    return Solution(step, eta, previous_eta, deviance, iterations, converged)


def solve_without_columns(problem: Problem) -> Solution:
    """Evaluate a model that is all offset."""
    eta = problem.offset
    if not np.isfinite(deviance := _deviance(problem, eta)):
        raise _no_valid_start(problem.family)
    step = Step(np.empty(0), np.zeros((1, 1)), _working(problem, eta)[1])
    return Solution(step, eta, eta, deviance, 0, True)


def _advance(problem: Problem, step: Step, last: Floats | None) -> tuple[Step, Floats, float]:
    """Take a step, halved as often as it leaves the family's range."""
    for _ in range(problem.control.maxit + 1):
        eta = problem.linear_predictor(step.coefficients)
        if np.isfinite(deviance := _deviance(problem, eta)):
            return step, eta, deviance
        if last is None:
            break
        step = step._replace(coefficients=(step.coefficients + np.nan_to_num(last)) / 2)
    raise _no_valid_start(problem.family)


def _deviance(problem: Problem, eta: Floats) -> float:
    mu = problem.family.mean(eta)
    is_valid = problem.family.allows(eta, mu)
    return problem.family.deviance(problem.y, mu, problem.weights) if is_valid else np.nan


def _working(problem: Problem, eta: Floats) -> tuple[Floats, Floats]:
    """Return the working response and weights."""
    mu, slope = problem.family.mean(eta), problem.family.slope(eta)
    response = eta - problem.offset + (problem.y - mu) / slope
    return response, problem.weights * slope**2 / problem.family.model.variance(mu)


def decompose(design: Design, x: Floats, response: Floats, weights: Floats) -> Floats:
    """Return the R of a QR decomposition of the weighted columns, followed by the response."""
    roots, width = np.sqrt(weights), len(design.column_names)
    triangle = np.zeros((width + 1, width + 1), order="F")
    for rows, matrix in design.blocks(x):
        block = np.vstack([matrix, response[rows]])
        block *= roots[rows]
        panel = min(PANEL_WIDTH, width + 1)
        triangle = lapack.dtpqrt(0, panel, triangle, block.T, overwrite_a=1, overwrite_b=1)[0]
    if not np.isfinite(triangle).all():
        raise too_large()
    return triangle


def triangle_of(matrix: Floats) -> Floats:
    """Return the square R of the QR decomposition of a small matrix that is not wide."""
    return np.triu(lapack.dgeqrf(matrix)[0][: matrix.shape[1]])


def too_large() -> DataError:
    return DataError("The numbers are too large for a linear model. Rescale the largest columns.")


def solve_triangle(triangle: Floats, weights: Floats, tolerance: float) -> Step:
    kept, reduced = drop_aliased(triangle, tolerance, int(np.count_nonzero(weights)))
    rank = np.count_nonzero(kept)
    coefficients = np.full(len(kept), np.nan)
    if rank:
        coefficients[kept] = lapack.dtrtrs(reduced[:rank, :rank], reduced[:rank, -1])[0]
    return Step(coefficients, triangle, weights)


def drop_aliased(triangle: Floats, tolerance: float, n_rows: int) -> tuple[Flags, Floats]:
    """Drop, from left to right, each column that is nearly a combination of those kept."""
    lengths = np.hypot.reduce(triangle[:, :-1], axis=0, initial=0)
    if len(lengths) <= n_rows and np.all(np.abs(triangle.diagonal()[:-1]) > tolerance * lengths):
        return np.ones(len(lengths), dtype=bool), triangle
    kept, rank = np.zeros(len(lengths), dtype=bool), 0
    rotation, reduced = np.eye(len(triangle), order="F"), triangle.copy(order="F")
    for column, length in enumerate(lengths):
        if rank == n_rows:
            break
        if abs(reduced[rank, rank]) > tolerance * length:
            kept[column], rank = True, rank + 1
        else:
            rotation, reduced = qr_delete(
                rotation, reduced, rank, which="col", overwrite_qr=True, check_finite=False
            )
    return kept, reduced


def uncertainty(step: Step) -> tuple[Floats, Floats]:
    """Return the inverse of the kept columns' triangle, whose square is their covariance per
    unit of dispersion, and ``aliases[kept, aliased]``, which builds the others from them.
    """
    aliased = np.isnan(step.coefficients)
    rank = int(np.count_nonzero(~aliased))
    if not rank:
        return np.empty((0, 0)), np.empty((0, len(aliased)))
    triangle = triangle_of(step.triangle[:, np.argsort(aliased, kind="stable")])[:rank]
    inverse = lapack.dtrtri(triangle[:, :rank])[0]
    return np.ascontiguousarray(inverse), inverse @ triangle[:, rank:]


def separation(problem: Problem, solution: Solution) -> tuple[int, Flags]:
    """Count the rows whose means are running off to 0 or 1, and flag the coefficients to blame.

    R looks for means within rounding of the bound, which misses a level that has one outcome
    only and accuses a harmless outlier. A further step tells them apart: at a true maximum
    nothing moves.
    """
    family, coefficients = problem.family, solution.step.coefficients
    upward = (problem.y == 1) & family.is_binomial
    downward = (problem.y == 0) & (family.is_binomial or family.is_poisson)
    near = (np.abs(problem.y - family.mean(solution.eta)) < NEAR_BOUND) & (problem.weights > 0)
    direction = near * (upward * 1.0 - downward)
    if not np.any(direction * (solution.eta - solution.previous_eta) > STILL_MOVING):
        return 0, np.zeros(len(coefficients), dtype=bool)
    further = problem.least_squares(*_working(problem, solution.eta)).coefficients
    moves = direction * (problem.linear_predictor(further) - solution.eta)
    growth = np.abs(further) - np.abs(coefficients)
    return int(np.sum(moves > STILL_MOVING)), growth > STILL_GROWING * np.abs(coefficients)


def _no_valid_start(family: Family) -> DataError:
    return DataError(
        f"No valid coefficients were found for the {family.name} family with the {family.link} "
        "link. Pass start=, use the family's default link, or rescale very large numbers."
    )
