"""Cox's partial likelihood, and its maximum by Newton's method.

statsmodels' PHReg loops over the times in Python, which takes fifteen times as long as R. It also
stops at another step, so its later digits differ.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpotrf

from rtree.base.arrays import Floats
from rtree.base.errors import DataError, warn
from rtree.base.limits import check_squarable
from rtree.base.messages import listing

# The defaults of R's coxph.control.
MOST_STEPS = 20
TOLERANCE = 1e-9
# Per event, in a standardised column. A column with less information of its own repeats others.
LEAST_INFORMATION = 1e-12
# In standard deviations of its column. A coefficient this uncertain is running off to infinity.
LARGEST_ERROR = 100


class Estimate(NamedTuple):
    coefficients: Floats
    variance: Floats
    logliks: tuple[float, float]  # without and with the predictors
    score_test: float
    wald_test: float


class Point(NamedTuple):
    """The log-likelihood at some coefficients, with its slope and curvature."""

    coefficients: Floats
    loglik: float
    gradient: Floats
    information: Floats

    @property
    def step(self) -> Floats:
        return np.linalg.solve(self.information, self.gradient).astype(np.float64)


class Likelihood:
    """Rows lie from the latest time to the earliest, so those at risk at any time are a prefix."""

    def __init__(self, x: Floats, y: Floats, is_efron: bool) -> None:
        # Of one time, the censored rows come first. A row before the first event is never at risk.
        order = np.lexsort((y[:, 1], -y[:, 0]))
        self.events = np.flatnonzero(y[order, 1])
        order = order[: self.events[-1] + 1]
        self.x, (times, self.status) = x.take(order, axis=1), y[order].T
        _, self.firsts, self.ties, counts = np.unique(
            -times[self.events], return_index=True, return_inverse=True, return_counts=True
        )
        self.x_of_events = self.x.take(self.events, axis=1)
        # The rows that come to be at risk at each time of an event.
        ends = self.events[self.firsts + counts - 1] + 1
        self.starts, self.sizes = np.append(0, ends[:-1]), np.diff(ends, prepend=0)
        # Efron takes tied events to happen in turn, each with this share of them already gone.
        turns = np.arange(len(self.events)) - self.firsts[self.ties]
        self.gone = turns / counts[self.ties] * is_efron

    def at(self, coefficients: Floats) -> Point:
        scores = coefficients @ self.x
        scores -= scores.max()
        risks, events = np.exp(scores), self.events
        totals = self._at_risk(risks, risks[events])
        means = self._at_risk(self.x * risks, self.x_of_events * risks[events]) / totals
        # The number of events that each row would be expected to have had.
        hazards = np.add.reduceat(1 / totals, self.firsts)[::-1].cumsum()[::-1]
        expected = np.repeat(hazards, self.sizes)
        expected[events] -= np.add.reduceat(self.gone / totals, self.firsts)[self.ties]
        expected *= risks
        return Point(
            coefficients,
            float(np.sum(scores[events] - np.log(totals))),
            self.x @ (self.status - expected),
            (self.x * expected) @ self.x.T - means @ means.T,
        )

    def _at_risk(self, values: Floats, of_events: Floats) -> Floats:
        """Add up `values` over the rows at risk of each event."""
        totals = np.add.reduceat(values, self.starts, axis=-1).cumsum(axis=-1)
        if len(self.firsts) == len(self.events):
            return totals
        tied = np.add.reduceat(of_events, self.firsts, axis=-1)
        return totals.take(self.ties, axis=-1) - self.gone * tied.take(self.ties, axis=-1)


@np.errstate(all="ignore")  # A step that is too long overflows, and is then halved.
def estimate(columns: Floats, y: Floats, names: list[str], is_efron: bool) -> Estimate:
    """Fit ``columns[column, row]`` to a `y` of times and statuses."""
    check_squarable(columns, names)
    scaled = columns - columns.mean(axis=1, keepdims=True)
    spreads = np.sqrt(np.einsum("ij,ij->i", scaled, scaled) / len(y))
    scaled /= np.where(spreads, spreads, 1)[:, None]
    likelihood = Likelihood(scaled, y, is_efron)
    null = likelihood.at(np.zeros(len(names)))
    if (first := _first_aliased(null, LEAST_INFORMATION * len(likelihood.events))) is not None:
        raise DataError(
            f"{names[first]!r} is constant or repeats other terms in the rows at risk. Drop it."
        )
    best, has_converged = _maximum(likelihood, null)
    variance = np.linalg.inv(best.information)
    errors = np.sqrt(np.diag(variance))
    if runaway := [names[at] for at in np.flatnonzero(~(errors < LARGEST_ERROR))]:
        warn(f"The coefficient of {listing(runaway)} may be infinite, as if a level has no events.")
    elif not has_converged:
        warn(f"The coefficients did not settle in {MOST_STEPS} steps. Use fewer terms.")
    return Estimate(
        best.coefficients / spreads,
        variance / np.outer(spreads, spreads),
        (null.loglik, best.loglik),
        float(null.gradient @ null.step),
        float(best.coefficients @ best.information @ best.coefficients),
    )


def _maximum(likelihood: Likelihood, best: Point) -> tuple[Point, bool]:
    """Return the best point found, and whether it is the maximum."""
    step = best.step
    for _ in range(MOST_STEPS):
        tried = likelihood.at(best.coefficients + step)
        is_sound = np.isfinite(tried.loglik) and _first_aliased(tried, 0) is None
        if is_sound and abs(tried.loglik - best.loglik) <= TOLERANCE * abs(tried.loglik):
            return tried, True
        if is_sound and tried.loglik > best.loglik:
            best, step = tried, tried.step
        else:
            step = step / 2
    return best, False


def _first_aliased(point: Point, least: float) -> int | None:
    """Return the first column that adds no more than `least` to the information of those before."""
    factor, failed_at = dpotrf(point.information)
    is_aliased = ~(np.diag(factor) ** 2 > least)
    is_aliased[failed_at - 1] |= failed_at > 0
    return int(is_aliased.argmax()) if is_aliased.any() else None
