"""A glm as R prints and summarises it, followed by a line that names the event."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from rtree.base.arrays import Floats
from rtree.printing.coefficients import DIGITS, deleted, format_estimates, format_tests
from rtree.printing.matrix import Matrix
from rtree.printing.tables import Printout
from rtree.rcompat.number_format import format_number, format_numbers, signif


class GlmOverview(NamedTuple):
    family: str
    response: str
    # The label of the class that is modelled, if there are two.
    event: str | None
    call: str
    dispersion: float
    deviance: float
    null_deviance: float
    aic: float
    df_residual: int
    df_null: int
    iter: int
    n_dropped: int


class GlmSummary(Printout):
    """The text of a summary, with the numbers that R's has."""

    coefficients: pd.DataFrame
    dispersion: float
    deviance: float
    null_deviance: float
    aic: float


def format_fit(fit: GlmOverview, estimates: Floats, names: Sequence[str]) -> str:
    lines = ["", f"Call:  {fit.call}", ""]
    lines += [format_estimates(estimates, names)] if names else ["No coefficients", ""]
    null, residual, aic = (
        format_number(signif(value, DIGITS)) for value in (fit.null_deviance, fit.deviance, fit.aic)
    )
    lines += [
        "",
        f"Degrees of Freedom: {fit.df_null} Total (i.e. Null);  {fit.df_residual} Residual",
        *deleted(fit.n_dropped),
        f"Null Deviance:\t    {null} ",
        f"Residual Deviance: {residual} \tAIC: {aic}",
    ]
    return "\n".join([*lines, *_event(fit)])


def format_summary(fit: GlmOverview, tests: pd.DataFrame) -> GlmSummary:
    """`tests` has a row for each coefficient, all NaN if it is aliased."""
    lines = ["", "Call:", fit.call, "", format_tests(tests)]
    deviances = format_numbers([fit.null_deviance, fit.deviance], DIGITS + 1)
    width = len(str(max(fit.df_null, fit.df_residual)))
    dispersion = format_number(fit.dispersion, missing="NaN")
    lines += [
        "",
        f"(Dispersion parameter for {fit.family} family taken to be {dispersion})",
        "",
        f"    Null deviance: {deviances[0]}  on {fit.df_null:{width}}  degrees of freedom",
        f"Residual deviance: {deviances[1]}  on {fit.df_residual:{width}}  degrees of freedom",
        *deleted(fit.n_dropped),
        f"AIC: {format_number(fit.aic, DIGITS + 1)}",
        "",
        f"Number of Fisher Scoring iterations: {fit.iter}",
        "",
    ]
    summary = GlmSummary("\n".join([*lines, *_event(fit)]))
    summary.coefficients = Matrix(tests.dropna(subset="Estimate"))
    summary.dispersion, summary.aic = fit.dispersion, fit.aic
    summary.deviance, summary.null_deviance = fit.deviance, fit.null_deviance
    return summary


def _event(fit: GlmOverview) -> list[str]:
    return [f"The model of {fit.response} gives P({fit.event})."] if fit.event is not None else []
