"""The rows that sway an lm or glm fit, and the terms that blur each other."""

from typing import Any, Literal

import numpy as np
import pandas as pd

from rtree.base.arguments import check_choice, checked
from rtree.base.errors import ArgumentError, warn
from rtree.base.messages import listing
from rtree.models.glm.influence import Influence
from rtree.models.glm.linear_fit import LinearFit, check_linear
from rtree.printing.matrix import Matrix, NamedVector


@checked
def hatvalues(fit: LinearFit, *, data: Any = None) -> pd.Series:
    """Return each training row's leverage.

    Args:
        fit: A fit of `lm` or `glm`.
        data: The training rows, for a loaded model.

    >>> import rtree as rt
    >>> rt.hatvalues(rt.lm("Petal.Width ~ Species", rt.data("iris"))).round(9).unique().tolist()
    [0.02]
    """
    rows = _influence("hatvalues", fit, data)
    return pd.Series(rows.leverage, rows.index)


@checked
def rstandard(
    fit: LinearFit, type: Literal["deviance", "pearson"] = "deviance", *, data: Any = None
) -> pd.Series:
    """Return the residuals divided by their standard errors.

    Args:
        fit: A fit of `lm` or `glm`.
        type: The kind of a glm's residuals. For an lm the kinds are the same.
        data: The training rows, for a loaded model.

    >>> import rtree as rt
    >>> int(rt.rstandard(rt.lm("Petal.Width ~ Species", rt.data("iris"))).abs().gt(2).sum())
    8
    """
    rows = _influence("rstandard", fit, data)
    residuals = getattr(rows, check_choice("type", type, ("deviance", "pearson")))
    return pd.Series(rows.standardized(residuals), rows.index)


@checked
def rstudent(fit: LinearFit, *, data: Any = None) -> pd.Series:
    """Return the residuals, each standardized by a fit that leaves its row out.

    Args:
        fit: A fit of `lm` or `glm`.
        data: The training rows, for a loaded model.

    >>> import rtree as rt
    >>> int(rt.rstudent(rt.lm("Petal.Width ~ Species", rt.data("iris"))).abs().idxmax())
    134
    """
    rows = _influence("rstudent", fit, data)
    return pd.Series(rows.studentized, rows.index)


@checked
def cooks_distance(fit: LinearFit, *, data: Any = None) -> pd.Series:
    """Return how far leaving out each training row would move the coefficients.

    Args:
        fit: A fit of `lm` or `glm`.
        data: The training rows, for a loaded model.

    >>> import rtree as rt
    >>> int(rt.cooks_distance(rt.lm("Petal.Width ~ Species", rt.data("iris"))).idxmax())
    134
    """
    rows = _influence("cooks_distance", fit, data)
    return pd.Series(rows.cooks_distance, rows.index)


def _influence(function: str, fit: LinearFit, data: Any) -> Influence:
    return Influence.of(check_linear(function, fit), data, f"{function}()")


@checked
def vif(fit: LinearFit) -> pd.Series | pd.DataFrame:
    """Return each term's variance inflation factor, as car does.

    If a term has several columns, the result is a table of Fox and Monette's generalised factors.

    Args:
        fit: A fit of `lm` or `glm`.

    >>> import rtree as rt
    >>> rt.vif(rt.lm("Petal.Width ~ Sepal.Width + Species", rt.data("iris")))
                    GVIF Df GVIF^(1/(2*Df))
    Sepal.Width 1.668844  1        1.291837
    Species     1.668844  2        1.136590
    """
    design, aliased = check_linear("vif", fit).design, np.isnan(fit.estimates)
    if aliased.any():
        raise ArgumentError(
            f"vif() is infinite, because {listing(fit.coefficients.index[aliased].tolist())} can "
            "be computed from the other columns. Leave out the terms that repeat others."
        )
    if len(design.terms) < 2:
        raise ArgumentError(
            f"vif() needs two terms or more, but the model has {len(design.terms)}."
        )
    if not design.intercept:
        warn("The model has no intercept, so its variance inflation factors may mean little.")
    # The rows' inner products are the correlations of the coefficients.
    roots = fit.inverse_triangle[design.intercept :, design.intercept :]
    roots = roots / np.hypot.reduce(roots, axis=1, keepdims=True)
    inverse = np.linalg.inv(roots).T
    spans = [
        slice(own.start - design.intercept, own.stop - design.intercept)
        for own in design.term_columns
    ]
    factors = np.exp(
        [sum(np.linalg.slogdet(m[own] @ m[own].T)[1] for m in (roots, inverse)) for own in spans]
    )
    widths, names = np.array([own.stop - own.start for own in spans]), list(design.term_labels)
    if widths.max() == 1:
        return NamedVector(factors, names)
    return Matrix(
        {"GVIF": factors, "Df": widths, "GVIF^(1/(2*Df))": factors ** (0.5 / widths)}, names
    )
