"""The `lm` function."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from rtree.base.arrays import Floats
from rtree.base.errors import DataError
from rtree.frame.na_actions import na_omit
from rtree.models.entry_point import entry_point
from rtree.models.glm.columns import column_summaries, held_if_small
from rtree.models.glm.design import Design
from rtree.models.glm.irls import LM_TOLERANCE, decompose, solve_triangle, too_large, uncertainty
from rtree.models.glm.outcome import read_outcome, read_rows, settle_response
from rtree.models.lm.fit import GAUSSIAN, LmFit


@entry_point
def lm(
    formula: str,
    data: Any = None,
    subset: Any = None,
    weights: Any = None,
    na_action: Any = na_omit,
    *,
    offset: Any = None,
    contrasts: Mapping[str, str] | None = None,
    memory: int | str | None = None,
) -> LmFit:
    """Fit a linear model by least squares.

    Args:
        formula: R's formula, such as ``"price ~ size * district + log(age)"``.
        data: The table that holds the formula's columns.
        subset: The rows to use: booleans, a condition in text, an Index or row numbers from 1.
        weights: Inverse variances: a vector, a column's name or an R expression.
        na_action: `na_omit`, `na_fail` or `na_roughfix`.
        offset: A term whose coefficient is 1. Given as text, it is computed for new data too.
        contrasts: How to code factors, such as ``{"plan": "contr.sum"}``.
        memory: The most to load of a file or query: bytes, or text such as "500MB". By default 1GB.

    >>> import rtree as rt
    >>> fit = rt.lm("Petal.Width ~ Petal.Length", data=rt.data("iris"))
    >>> fit.coefficients.round(3).to_dict()
    {'(Intercept)': -0.363, 'Petal.Length': 0.416}
    >>> round(rt.summary(fit).r_squared, 4)
    0.9271
    """
    parsed, frame = read_rows(formula, data, weights, subset, na_action, offset)
    response = frame.response
    if response.kind != "numeric" and response.levels != ("FALSE", "TRUE"):
        raise DataError(
            f"lm needs one number for each row, but the response {response.name} holds "
            + (
                'classes. For logistic regression, use glm(formula, "binomial", data).'
                if response.levels
                else "two. Fit each on its own."
            )
        )
    frame, _ = settle_response(frame, GAUSSIAN, None)
    y, row_weights, _ = read_outcome(frame, GAUSSIAN, ())
    design = Design.plan(parsed, frame.schema.predictors, contrasts)
    n_rows = int(np.count_nonzero(row_weights))

    with np.errstate(all="ignore"):  # Overflow is found by its results.
        y = y if frame.offset is None else y - frame.offset
        columns = held_if_small(design, frame.x)
        triangle = decompose(columns, frame.x, y, row_weights)
        step = solve_triangle(triangle, row_weights, LM_TOLERANCE)
        inverse_triangle, aliases = uncertainty(step)
        rank = len(aliases)
        residuals = np.sqrt(row_weights) * (y - columns.times(frame.x, step.coefficients))
        deviance = float(residuals @ residuals) if n_rows > rank else 0.0
        null_deviance = float(np.square(triangle[design.intercept :, -1]).sum())
        if not np.isfinite(deviance + null_deviance):
            raise too_large()
        means, spreads = column_summaries(columns, frame.x)
        return LmFit(
            schema=frame.schema,
            training=frame,
            family=GAUSSIAN,
            design=design,
            class_codes=(),
            estimates=step.coefficients,
            inverse_triangle=inverse_triangle,
            aliases=aliases,
            column_means=means,
            column_spreads=spreads,
            dispersion=deviance / (n_rows - rank) if n_rows > rank else np.nan,
            deviance=deviance,
            null_deviance=max(null_deviance, deviance),
            aic=least_squares_aic(deviance, row_weights[row_weights > 0], rank),
            df_residual=n_rows - rank,
            df_null=n_rows - design.intercept,
            n_dropped=frame.n_dropped,
            has_weights=weights is not None,
            has_offset_vector=not (offset is None or isinstance(offset, str)),
            has_unequal_weights=bool(np.ptp(row_weights)),
            residual_quartiles=np.quantile(residuals, np.linspace(0, 1, 5)),
        )


def least_squares_aic(deviance: float, weights: Floats, rank: int) -> float:
    fit = len(weights) * (np.log(2 * np.pi * deviance / len(weights)) + 1) - np.log(weights).sum()
    return float(fit + 2 * (rank + 1))
