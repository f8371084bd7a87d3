"""R's functions that read a result off an lm or glm fit."""

from typing import Any

import numpy as np
import pandas as pd

from rtree.base.arguments import check_flag, check_number, checked
from rtree.base.errors import ArgumentError, warn
from rtree.base.messages import listing
from rtree.models.deviance_tree.fit import DevianceTreeFit
from rtree.models.fit import Fit, check_fit
from rtree.models.generics import residuals
from rtree.models.given_arguments import callers_name
from rtree.models.glm.linear_fit import LinearFit, check_linear
from rtree.models.glm.refitting import with_rows
from rtree.printing.glm import GlmSummary
from rtree.printing.lm import LmSummary
from rtree.printing.matrix import Matrix, NamedVector
from rtree.rcompat.number_format import format_number
from rtree.stats.single_terms import criterion
from rtree.stats.survival.cox import CoxModel, CoxSummary


class LogLik(float):
    """The result of `logLik`: a float that also says what it was computed from.

    Attributes:
        df: The number of parameters.
        nobs: The number of rows.
    """

    df: int
    nobs: int

    def __repr__(self) -> str:
        return f"'log Lik.' {format_number(self)} (df={self.df})"


@checked
def coef(
    fit: LinearFit | LmSummary | GlmSummary | CoxModel | CoxSummary, complete: bool = True
) -> Any:
    """Return the coefficients of an lm or glm fit.

    Args:
        fit: The fit, or its `rtree.summary`.
        complete: Whether aliased coefficients, whose columns repeat others, are kept as NaN.

    Returns:
        A Series or, for a summary, the table of estimates and tests.

    >>> import rtree as rt
    >>> fit = rt.lm("Petal.Width ~ Petal.Length", rt.data("iris"))
    >>> rt.coef(fit).round(3).tolist(), rt.coef(rt.summary(fit)).shape
    ([-0.363, 0.416], (2, 4))
    """
    if isinstance(fit, LmSummary | GlmSummary):
        return Matrix(fit.coefficients, copy=True)
    if isinstance(fit, CoxModel):
        return NamedVector(fit.coefficients, copy=True)
    if isinstance(fit, CoxSummary):
        return Matrix(fit.coefficients, copy=True)
    estimates = check_linear("coef", fit).coefficients
    return estimates if check_flag("complete", complete) else NamedVector(estimates.dropna())


coefficients = coef


@checked
def vcov(fit: LinearFit | CoxModel, complete: bool = True) -> pd.DataFrame:
    """Return the covariance matrix of the coefficients.

    Args:
        fit: A fit of `lm` or `glm`.
        complete: Whether aliased coefficients, whose columns repeat others, are kept as NaN.

    >>> import rtree as rt
    >>> rt.vcov(rt.lm("Petal.Width ~ Petal.Length", rt.data("iris")))
                   (Intercept)  Petal.Length
    (Intercept)   0.0015810158 -3.450711e-04
    Petal.Length -0.0003450711  9.182308e-05
    """
    if isinstance(fit, CoxModel):
        return Matrix(fit.var, copy=True)
    covariance, kept = check_linear("vcov", fit).vcov, ~np.isnan(fit.estimates)
    return covariance if check_flag("complete", complete) else Matrix(covariance.loc[kept, kept])


@checked
def fitted(fit: LinearFit, *, data: Any = None) -> pd.Series:
    """Return the fitted mean of each training row.

    Args:
        fit: A fit of `lm` or `glm`.
        data: The training rows, for a loaded model.

    >>> import rtree as rt
    >>> rt.fitted(rt.lm("Petal.Width ~ Species", rt.data("iris"))).round(3).unique().tolist()
    [0.246, 1.326, 2.026]
    """
    return with_rows(check_linear("fitted", fit), data, "fitted()").fitted_values


@checked
def resid(fit: Any, type: str | None = None, *, data: Any = None) -> pd.Series:
    """Return the residuals of the training rows, as `residuals` does.

    Args:
        fit: A fit of `rpart`, `lm` or `glm`.
        type: The kind of residual. By default the learner's own.
        data: The training rows, for a loaded model.

    >>> import rtree as rt
    >>> rt.resid(rt.lm("Petal.Width ~ Species", rt.data("iris"))).head(1).round(3).tolist()
    [-0.046]
    """
    given = {name: own for name, own in (("type", type), ("data", data)) if own is not None}
    return residuals(fit, **given)


@checked
def formula(fit: Fit) -> str:
    """Return a fit's formula as text. For an lm or glm, ``.`` is spelled out.

    Args:
        fit: The model.

    >>> import rtree as rt
    >>> rt.formula(rt.lm("Petal.Width ~ .", rt.data("iris").iloc[:, 2:]))
    'Petal.Width ~ Petal.Length + Species'
    """
    if isinstance(fit, LinearFit):
        return fit.formula
    if not (text := check_fit("formula", fit).schema.formula):
        raise ArgumentError("This model was fitted on x and y, so it has no formula.")
    return text


@checked
def deviance(fit: LinearFit | DevianceTreeFit) -> float:
    """Return a glm's residual deviance, or an lm's weighted sum of squared residuals.

    Args:
        fit: A fit of `lm` or `glm`.

    >>> import rtree as rt
    >>> round(rt.deviance(rt.lm("Petal.Width ~ Species", rt.data("iris"))), 4)
    6.1566
    """
    if isinstance(fit, DevianceTreeFit):
        return fit.deviance
    return check_linear("deviance", fit).deviance


@checked
def df_residual(fit: LinearFit) -> int:
    """Return the residual degrees of freedom of an lm or glm fit.

    Args:
        fit: The model.

    >>> import rtree as rt
    >>> rt.df_residual(rt.lm("Petal.Width ~ Species", rt.data("iris")))
    147
    """
    return int(check_linear("df_residual", fit).df_residual)


@checked
def nobs(fit: LinearFit) -> int:
    """Count the rows that an lm or glm was fitted on, less those of weight 0.

    Args:
        fit: A fit of `lm` or `glm`.

    >>> import rtree as rt
    >>> rt.nobs(rt.lm("Petal.Width ~ Species", rt.data("iris"), subset="Sepal.Width > 3"))
    67
    """
    return check_linear("nobs", fit).nobs


@checked
def sigma(fit: LinearFit) -> float:
    """Return an lm's residual standard error, or the root of a glm's dispersion.

    Args:
        fit: A fit of `lm` or `glm`.

    >>> import rtree as rt
    >>> round(rt.sigma(rt.lm("Petal.Width ~ Species", rt.data("iris"))), 3)
    0.205
    """
    return float(np.sqrt(check_linear("sigma", fit).dispersion))


@checked
def logLik(fit: LinearFit | CoxModel) -> LogLik:
    """Return the log-likelihood of an lm or glm fit: a float that has ``df`` and ``nobs``.

    Args:
        fit: A fit of `lm` or `glm`.

    >>> import rtree as rt
    >>> rt.logLik(rt.lm("Petal.Width ~ Species", rt.data("iris")))
    'log Lik.' 26.64252 (df=4)
    """
    if isinstance(fit, CoxModel):
        value = LogLik(fit.loglik[1])
        value.df, value.nobs = len(fit.coefficients), fit.n_events
        return value
    n_parameters = check_linear("logLik", fit).rank + fit.family.estimates_dispersion
    value = LogLik(n_parameters - fit.aic / 2)
    value.df, value.nobs = n_parameters, fit.nobs
    return value


@checked
def AIC(*fits: LinearFit, k: float = 2) -> Any:
    """Return Akaike's information criterion. Smaller is better.

    Args:
        fits: One or more fits of `lm` or `glm`.
        k: The penalty for each parameter.

    Returns:
        A number for one fit, or a table with a row for each of several.

    >>> import rtree as rt
    >>> small = rt.lm("Petal.Width ~ Species", rt.data("iris"))
    >>> large = rt.update(small, ". ~ . + Petal.Length")
    >>> rt.AIC(small, large)["AIC"].round(2).tolist()
    [-45.29, -83.41]
    """
    return _criterion("AIC", fits, check_number("k", k))


@checked
def BIC(*fits: LinearFit) -> Any:
    """Return the Bayesian information criterion. Smaller is better.

    It is `AIC` with the log of the number of rows as the penalty for each parameter.

    Args:
        fits: One or more fits of `lm` or `glm`.

    Returns:
        A number for one fit, or a table with a row for each of several.

    >>> import rtree as rt
    >>> round(rt.BIC(rt.lm("Petal.Width ~ Species", rt.data("iris"))), 3)
    -33.242
    """
    return _criterion("BIC", fits, None)


@checked
def extractAIC(fit: LinearFit, *, k: float = 2) -> tuple[int, float]:
    """Return the number of coefficients, and the AIC that `rtree.step` compares.

    For an lm, that differs from `AIC` by a constant.

    Args:
        fit: A fit of `lm` or `glm`.
        k: The penalty for each coefficient.

    >>> import rtree as rt
    >>> rt.extractAIC(rt.lm("Petal.Width ~ Species", rt.data("iris")))[0]
    3
    """
    return int(check_linear("extractAIC", fit).rank), float(criterion(fit, check_number("k", k)))


def _criterion(name: str, fits: tuple[LinearFit, ...], k: float | None) -> Any:
    if not fits:
        raise ArgumentError(f"{name}() needs at least one fit.")
    each = [logLik(fit if isinstance(fit, CoxModel) else check_linear(name, fit)) for fit in fits]
    values = [float(-2 * own + own.df * (np.log(own.nobs) if k is None else k)) for own in each]
    if len(fits) == 1:
        return values[0]
    if len({own.nobs for own in each}) > 1:
        sizes = listing([str(own.nobs) for own in each]).replace("'", "")
        warn(f"The fits have {sizes} rows, so their {name}s cannot be compared.")
    names = [callers_name(fit) or f"Model {number}" for number, fit in enumerate(fits, 1)]
    return Matrix({"df": [own.df for own in each], name: values}, index=names)
