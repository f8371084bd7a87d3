"""A glm as R prints and summarises it, followed by a line that names the event."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from rtree.base.arrays import Floats
from rtree.printing.p_values import format_p_values
from rtree.printing.tables import Printout, format_dropped, format_named_texts, format_text_matrix
from rtree.rcompat.number_format import format_number, format_numbers, r_round, signif

DIGITS = 4
MOST_DECIMALS = 300
STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, "."))
STAR_LEGEND = "---\nSignif. codes:  0 ‘***’ 0.001 ‘**’ 0.01 ‘*’ 0.05 ‘.’ 0.1 ‘ ’ 1"


class Overview(NamedTuple):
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


def format_fit(fit: Overview, estimates: Floats, names: Sequence[str]) -> str:
    lines = ["", f"Call:  {fit.call}", ""]
    if names:
        # The added space makes R's gap of two.
        texts = [f"{text} " for text in format_numbers(estimates, DIGITS)]
        lines += ["Coefficients:", format_named_texts(texts, [f"{name} " for name in names])]
    else:
        lines += ["No coefficients", ""]
    null, residual, aic = (
        format_number(signif(value, DIGITS)) for value in (fit.null_deviance, fit.deviance, fit.aic)
    )
    lines += [
        "",
        f"Degrees of Freedom: {fit.df_null} Total (i.e. Null);  {fit.df_residual} Residual",
        *_deleted(fit),
        f"Null Deviance:\t    {null} ",
        f"Residual Deviance: {residual} \tAIC: {aic}",
    ]
    return "\n".join([*lines, *_event(fit)])


def format_summary(fit: Overview, tests: pd.DataFrame) -> GlmSummary:
    """`tests` has a row for each coefficient, all NaN if it is aliased."""
    lines = ["", "Call:", fit.call, ""]
    aliased = tests["Estimate"].isna().to_numpy()
    if len(tests):
        n_aliased = aliased.sum()
        note = f" ({n_aliased} not defined because of singularities)" if n_aliased else ""
        lines += [f"Coefficients:{note}", _format_tests(tests)]
    else:
        lines.append("No Coefficients")
    deviances = format_numbers([fit.null_deviance, fit.deviance], DIGITS + 1)
    width = len(str(max(fit.df_null, fit.df_residual)))
    dispersion = format_number(fit.dispersion, missing="NaN")
    lines += [
        "",
        f"(Dispersion parameter for {fit.family} family taken to be {dispersion})",
        "",
        f"    Null deviance: {deviances[0]}  on {fit.df_null:{width}}  degrees of freedom",
        f"Residual deviance: {deviances[1]}  on {fit.df_residual:{width}}  degrees of freedom",
        *_deleted(fit),
        f"AIC: {format_number(fit.aic, DIGITS + 1)}",
        "",
        f"Number of Fisher Scoring iterations: {fit.iter}",
        "",
    ]
    summary = GlmSummary("\n".join([*lines, *_event(fit)]))
    summary.coefficients = tests[~aliased]
    summary.dispersion, summary.aic = fit.dispersion, fit.aic
    summary.deviance, summary.null_deviance = fit.deviance, fit.null_deviance
    return summary


def _format_tests(tests: pd.DataFrame) -> str:
    table, names = tests.to_numpy(), tests.index
    # Estimates and errors share a layout, in which the smallest keeps its digits.
    sizes = np.abs(table[:, :2])
    sizes = sizes[np.isfinite(sizes) & (sizes > 0)]
    decimals = max(1, DIGITS - 1 - int(np.floor(np.log10(sizes.min())))) if len(sizes) else DIGITS
    cells = np.empty(table.shape, dtype=object)
    rounded = r_round(table[:, :2], min(decimals, MOST_DECIMALS))
    cells[:, :2] = np.reshape(format_numbers(rounded, DIGITS), (-1, 2))
    cells[:, 2] = format_numbers(r_round(table[:, 2], DIGITS - 1), DIGITS)
    p_values = table[:, 3]
    cells[:, 3] = format_p_values(p_values, DIGITS - 1)
    cells[np.isnan(table) & ~np.isnan(table[:, :1])] = "NaN"
    columns, titles = cells.T.tolist(), list(tests.columns)
    if not np.any(p_values < STARS[-1][0]):
        return format_text_matrix(columns, list(names), titles)
    stars = [next((mark for level, mark in STARS if p <= level), "") for p in p_values]
    width = max(map(len, stars))
    columns.append([mark.ljust(width) for mark in stars])
    return f"{format_text_matrix(columns, list(names), [*titles, ''])}\n{STAR_LEGEND}"


def _deleted(fit: Overview) -> list[str]:
    return [f"  {format_dropped(fit.n_dropped)}"] if fit.n_dropped else []


def _event(fit: Overview) -> list[str]:
    return [f"The model of {fit.response} gives P({fit.event})."] if fit.event is not None else []
