"""A linear model as R prints and summarises it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from rtree.base.arrays import Floats
from rtree.printing.coefficients import DIGITS, deleted, format_estimates, format_tests, zap_small
from rtree.printing.matrix import Matrix, NamedVector
from rtree.printing.p_values import format_p_values
from rtree.printing.tables import Printout, format_named_vector
from rtree.rcompat.number_format import format_number, signif

QUARTILES = ("Min", "1Q", "Median", "3Q", "Max")
# With no more residual degrees of freedom than this, R lists every residual.
MOST_DF_TO_LIST = 5


class LmOverview(NamedTuple):
    call: str
    residual_quartiles: Floats
    has_unequal_weights: bool
    sigma: float
    deviance: float
    null_deviance: float
    df_residual: int
    df_null: int
    n_dropped: int


class LmSummary(Printout):
    """The text of a summary, with the numbers that R's has."""

    coefficients: pd.DataFrame
    aliased: pd.Series
    cov_unscaled: pd.DataFrame
    sigma: float
    df: tuple[int, int, int]
    r_squared: float
    adj_r_squared: float
    # None for a model without predictors.
    fstatistic: pd.Series | None
    # Weighted. None for a loaded model.
    residuals: pd.Series | None


def format_fit(call: str, estimates: Floats, names: Sequence[str]) -> str:
    return (
        f"\nCall:\n{call}\n\n{format_estimates(estimates, names) if names else 'No coefficients'}\n"
    )


def format_summary(
    fit: LmOverview, tests: pd.DataFrame, unscaled: Floats, residuals: pd.Series | None
) -> LmSummary:
    from scipy import special

    rank, df_model = len(unscaled), fit.df_null - fit.df_residual
    sigma = format_number(signif(fit.sigma, DIGITS), missing="NaN")
    lines = [
        *("", "Call:", fit.call, ""),
        "Weighted " * fit.has_unequal_weights + "Residuals:",
        _format_residuals(fit, rank, residuals),
        *("", format_tests(tests), ""),
        f"Residual standard error: {sigma} on {fit.df_residual} degrees of freedom",
        *deleted(fit.n_dropped),
    ]
    r_squared, adjusted, fstatistic = 0.0, 0.0, None
    if df_model:
        explained = np.float64(fit.null_deviance - fit.deviance)
        with np.errstate(all="ignore"):
            r_squared = float(explained / fit.null_deviance)
            adjusted = float(1 - np.float64(1 - r_squared) * fit.df_null / fit.df_residual)
            f = explained / df_model / np.square(fit.sigma)
        fstatistic = NamedVector([f, df_model, fit.df_residual], ["value", "numdf", "dendf"])
        (p,) = format_p_values(special.fdtrc(df_model, fit.df_residual, f), DIGITS)
        lines += [
            f"Multiple R-squared:  {_short(r_squared)},\tAdjusted R-squared:  {_short(adjusted)} ",
            f"F-statistic: {_short(f)} on {df_model} and {fit.df_residual} DF,  p-value: {p}",
        ]
    summary = LmSummary("\n".join([*lines, ""]))
    aliased = np.isnan(tests.to_numpy()[:, 0])
    summary.aliased = pd.Series(aliased, tests.index)
    summary.coefficients = kept = Matrix(tests[~aliased] if aliased.any() else tests)
    summary.cov_unscaled = Matrix(unscaled, kept.index, kept.index)
    summary.sigma, summary.df = fit.sigma, (rank, fit.df_residual, len(tests))
    summary.r_squared, summary.adj_r_squared = r_squared, adjusted
    summary.fstatistic, summary.residuals = fstatistic, residuals
    return summary


def _format_residuals(fit: LmOverview, rank: int, residuals: pd.Series | None) -> str:
    if not fit.df_residual:
        return f"ALL {rank} residuals are 0: no residual degrees of freedom!"
    if fit.df_residual <= MOST_DF_TO_LIST and residuals is not None:
        return format_named_vector(residuals, list(map(str, residuals.index)), DIGITS)
    return format_named_vector(zap_small(fit.residual_quartiles, DIGITS + 1), QUARTILES, DIGITS)


def _short(value: float) -> str:
    return f"{value:{DIGITS + 1}.{DIGITS}g}".replace("nan", "NaN").replace("inf", "Inf")
