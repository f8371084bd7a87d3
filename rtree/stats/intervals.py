"""Confidence intervals for the coefficients of an lm or glm fit."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from rtree.base.arguments import check_choice, check_count, checked
from rtree.base.arrays import Floats
from rtree.base.errors import ArgumentError, DataError, warn
from rtree.base.messages import listing
from rtree.models.glm.linear_fit import LinearFit, check_level, check_linear
from rtree.models.glm.refitting import with_rows
from rtree.models.glm.submodels import Submodels, solve_submodel
from rtree.printing.matrix import Matrix, NamedVector
from rtree.stats.survival.cox import CoxModel

# R parity: an interval is read off a spline through a few points of the profile, and another
# grid would show in the fifth digit.
STEPS_TO_REACH = 5
MOST_STEPS = 9
SPLINE_POINTS_PER_STEP = 3
# A smaller fall in deviance, along a profile, is rounding.
DEVIANCE_SLACK = 1e-3
# Where that grid fails, this many steps lead from the estimate to 0.
SHORT_STEPS = 20


class ProfilePoint(NamedTuple):
    value: float
    root: float
    eta: Floats


@checked
def confint(
    fit: LinearFit | CoxModel, parm: Any = None, level: float = 0.95, *, data: Any = None
) -> Any:
    """Return intervals for the coefficients: by t for an lm, and by profile likelihood for a glm.

    Args:
        fit: An lm or glm fit.
        parm: The coefficients' names, or numbers from 1. By default all. As in R, one coefficient
            of a glm gives a Series.
        level: The intervals' coverage.
        data: The training rows, for a loaded glm.

    >>> import rtree as rt
    >>> rt.confint(rt.lm("Petal.Width ~ Petal.Length", rt.data("iris")))
                      2.5 %     97.5 %
    (Intercept)  -0.4416501 -0.2845010
    Petal.Length  0.3968193  0.4346915
    """
    if isinstance(fit, CoxModel):
        return _of_cox(fit, parm, _tails(level))
    chosen, tails = _chosen(check_linear("confint", fit), parm), _tails(level)
    if fit.is_lm:
        return _symmetric(fit, chosen, tails, special.stdtrit(fit.df_residual, tails))
    fit = with_rows(fit, data, "confint() of a glm, unlike confint_default(),")
    submodels = Submodels.of(fit, None, "confint()")
    limits = np.reshape([_profile_limits(fit, submodels, at, tails) for at in chosen], (-1, 2))
    table = _labelled(fit, chosen, tails, limits)
    if (is_open := np.isnan(limits).any(axis=1) & ~np.isnan(fit.estimates[chosen])).any():
        warn(
            f"The likelihood of {listing(table.index[is_open].tolist())} does not fall far enough "
            "on one side, as under separation, so that limit is NaN."
        )
    return NamedVector(table.iloc[0].rename(None)) if len(chosen) == 1 else table


@checked
def confint_default(fit: LinearFit, parm: Any = None, level: float = 0.95) -> pd.DataFrame:
    """Return Wald's intervals, from the standard errors and the normal distribution.

    This is R's ``confint.default``. The arguments are those of `confint`.

    >>> import rtree as rt
    >>> fit = rt.glm("I(Species == 'virginica') ~ Sepal.Length", "binomial", rt.data("iris"))
    >>> rt.confint_default(fit, "Sepal.Length").round(3).to_numpy().tolist()
    [[1.746, 3.438]]
    """
    chosen, tails = _chosen(check_linear("confint_default", fit), parm), _tails(level)
    return _symmetric(fit, chosen, tails, special.ndtri(tails))


def _of_cox(fit: CoxModel, parm: Any, tails: Floats) -> pd.DataFrame:
    chosen, errors = _chosen(fit, parm), np.sqrt(np.diag(fit.var))
    limits = fit.coefficients.to_numpy()[:, None] + np.outer(errors, special.ndtri(tails))
    return _labelled(fit, chosen, tails, limits[chosen])


def _chosen(fit: LinearFit | CoxModel, parm: Any) -> list[int]:
    names = list(fit.coefficients.index)
    if parm is None:
        return list(range(len(names)))
    return [
        names.index(check_choice("parm", own, names))
        if isinstance(own, str)
        else check_count("A number in parm", own, 1, len(names)) - 1
        for own in np.ravel(np.array(parm, dtype=object))
    ]


def _tails(level: float) -> Floats:
    return (1 + np.array([-1, 1]) * check_level(level)) / 2


def _symmetric(fit: LinearFit, chosen: list[int], tails: Floats, quantiles: Floats) -> Matrix:
    limits = fit.estimates[chosen, None] + fit.standard_errors[chosen, None] * quantiles
    return _labelled(fit, chosen, tails, limits)


def _labelled(
    fit: LinearFit | CoxModel, chosen: list[int], tails: Floats, limits: Floats
) -> Matrix:
    lower = np.format_float_positional(float(f"{100 * tails[0]:.3g}"))
    decimals = len(lower.partition(".")[2])
    titles = [f"{100 * tail:.{decimals}f} %" for tail in tails]
    return Matrix(limits, list(fit.coefficients.index[chosen]), titles)


class Profile:
    """The best fits with one coefficient held at other values."""

    def __init__(self, fit: LinearFit, submodels: Submodels, column: int) -> None:
        others = np.flatnonzero(~np.isnan(fit.estimates))
        self.fit, self.estimate = fit, fit.estimates[column]
        self._problem = submodels.problem(others[others != column])
        self._column = submodels.matrix[column]
        self._best = np.nan_to_num(fit.estimates) @ submodels.matrix + self._problem.offset

    def at(self, value: float, eta: Floats) -> tuple[float, Floats]:
        """Refit at `value`. Return the root of the rise in scaled deviance, and the new `eta`."""
        held = replace(self._problem, offset=self._problem.offset + value * self._column)
        solution = solve_submodel(held, self.fit.family.mean(eta))
        cost = (solution.deviance - self.fit.deviance) / self.fit.dispersion
        if cost < -DEVIANCE_SLACK:
            raise ArgumentError(
                "confint() found a better fit than the model's own, which had not converged. "
                'Fit it again with control={"maxit": 100}, or use confint_default().'
            )
        return np.sqrt(max(cost, 0)), solution.eta

    def walk(self, stride: float, n_steps: int, reach: float) -> Iterator[ProfilePoint]:
        """Step from the estimate, each fit starting at the last, until the root passes `reach`."""
        point = ProfilePoint(self.estimate, 0.0, self._best)
        yield point
        with suppress(DataError):  # The value is outside the family's range.
            for value in self.estimate + stride * np.arange(1, n_steps + 1):
                yield (point := ProfilePoint(value, *self.at(value, point.eta)))
                if point.root >= reach:
                    return

    def crossing(self, side: int, root: float) -> float:
        """Find where the profile reaches `root`, without relying on the standard error."""
        from scipy.optimize import brentq

        stride = side * abs(self.estimate) / SHORT_STEPS
        points = deque(self.walk(stride, 2 * SHORT_STEPS, root), maxlen=2)
        if points[-1].root < root:
            return np.nan
        inner, outer = points
        return brentq(
            lambda value: (self.at(value, inner.eta)[0] if value != inner.value else 0) - root,
            inner.value,
            outer.value,
            xtol=abs(stride) * 1e-8,
        )


def _profile_limits(fit: LinearFit, submodels: Submodels, column: int, tails: Floats) -> Floats:
    if not (error := fit.standard_errors[column]) > 0:
        return np.full(2, np.nan)
    profile, targets, tail = Profile(fit, submodels, column), special.ndtri(tails), tails[0] / 4
    is_t = fit.family.estimates_dispersion
    reach = -(special.stdtrit(fit.df_residual, tail) if is_t else special.ndtri(tail))
    points = {
        point.value: side * point.root
        for side in (-1, 1)
        for point in profile.walk(side * error * reach / STEPS_TO_REACH, MOST_STEPS, reach)
    }
    values, roots = np.array(sorted(points.items())).T
    # Under separation the steps are far too long, and R's limits mean nothing.
    if len(values) < 2 or np.abs(np.diff(roots)).max() > 2 * reach:
        return np.array([profile.crossing(side, targets[1]) for side in (-1, 1)])
    grid = np.linspace(values[0], values[-1], SPLINE_POINTS_PER_STEP * len(values))
    curve = _spline(values, roots, grid)
    order = np.argsort(curve, kind="stable")
    return np.interp(targets, curve[order], grid[order], np.nan, np.nan)


def _spline(x: Floats, y: Floats, grid: Floats) -> Floats:
    """Interpolate as R's ``spline``: each end has the third derivative of its last four points."""
    from scipy.interpolate import make_interp_spline

    # Equal steps of 1 keep the equations well scaled.
    x, grid = ((own - x[0]) / (x[1] - x[0]) for own in (x, grid))
    if len(x) < 4:
        return np.polyval(np.polyfit(x, y, len(x) - 1), grid)
    third = np.diff(y, 3)
    return make_interp_spline(x, y, bc_type=([(3, third[0])], [(3, third[-1])]))(grid)
