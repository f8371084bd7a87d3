"""The rows that an lm or glm fit is applied to, with their offsets and weights."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rtree.base.arrays import Floats
from rtree.base.errors import ArgumentError, warn
from rtree.base.messages import counted, listing
from rtree.columns.source import Source
from rtree.frame.model_frame import ModelFrame
from rtree.frame.rows import read_numbers, read_subset

if TYPE_CHECKING:
    from rtree.models.glm.linear_fit import LinearFit

ALIAS_TOLERANCE = 1e-6


def rows_to_predict(
    fit: "LinearFit", newdata: Any, offset: Any, unseen: str
) -> tuple[Floats, Floats | float, pd.Index]:
    """Return the predictors, the whole offset and the index of `newdata` or the training rows."""
    if newdata is None:
        if fit.training is None:
            raise ArgumentError("A loaded model holds no training rows. Pass newdata=.")
        rows = fit.training
        return rows.x, 0.0 if rows.offset is None else rows.offset, rows.index
    scope = fit.schema.open(newdata)
    x = fit.schema.encode_predictors(scope, None, unseen)
    warn_if_not_estimable(fit, x)
    own = fit.schema.encode_offset(scope)
    offsets = _given_offset(fit, offset, scope.source) + (0.0 if own is None else own)
    return x, offsets, scope.source.index


def labelled_rows(fit: "LinearFit", data: Any, weights: Any, offset: Any) -> ModelFrame:
    """Return the training rows, or those of `data` with the fit's subset, weights and offset."""
    rows = fit.training_rows(data, "Computing residuals")
    if data is None:
        return rows
    # Arguments given as text apply to any rows.
    texts = {name: own for name, own in fit.arguments.items() if isinstance(own, str)}
    source, weights = Source(data), texts.get("weights") if weights is None else weights
    if fit.has_weights and weights is None:
        raise ArgumentError("The fit has weights. Call residuals(data=..., weights=...).")
    if "subset" in texts:
        rows = rows.take(np.isin(rows.rows, read_subset(texts["subset"], source)))
    if isinstance(weights, str):
        rows = rows.take(~np.isnan(read_numbers(weights, "weights", source)[rows.rows]))
    own = 0.0 if rows.offset is None else rows.offset
    given = None if weights is None else read_numbers(weights, "weights", source)[rows.rows]
    offsets = _given_offset(fit, offset, source)[rows.rows] + own
    return replace(rows, weights=given, offset=offsets)


def _given_offset(fit: "LinearFit", offset: Any, source: Source) -> Floats:
    if fit.has_offset_vector == (offset is None):
        raise ArgumentError(
            "The fit's offset was a vector, which other rows cannot supply. Pass theirs as "
            "offset=, or fit with offset(...) in the formula."
            if fit.has_offset_vector
            else "offset= is only for a fit whose own offset was given as a vector."
        )
    if offset is None:
        return np.zeros(len(source.index))
    return read_numbers(offset, "offset", source)


def warn_if_not_estimable(fit: "LinearFit", x: Floats) -> None:
    aliased, count = np.isnan(fit.estimates), 0
    if not aliased.any():
        return
    for _, matrix in fit.design.blocks(x):
        with np.errstate(all="ignore"):
            misses = np.abs(matrix[aliased] - fit.aliases.T @ matrix[~aliased])
            sizes = np.abs(fit.aliases.T) @ np.abs(matrix[~aliased])
        sizes += (np.abs(fit.column_means) + fit.column_spreads)[aliased, None]
        count += int(np.any(misses > ALIAS_TOLERANCE * sizes, axis=0).sum())
    if count:
        names = listing(fit.coefficients.index[aliased].tolist())
        warn(
            f"The predictions for {counted(count, 'row')} are doubtful: they depend on "
            f"coefficients that the training rows could not determine, among {names}."
        )
