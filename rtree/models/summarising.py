"""The summary of a fit's training rows, which `drift` compares new rows with."""

import warnings
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from rtree.base.arrays import Floats
from rtree.base.errors import RtreeError
from rtree.frame.model_frame import ModelFrame
from rtree.metrics.training_summary import MOST_COLUMNS, TrainingSummary

if TYPE_CHECKING:
    from rtree.models.fit import Fit


def summarise_training(fit: "Fit", rows: ModelFrame) -> TrainingSummary:
    """Of a very wide table, only the most important predictors are summarised."""
    schema, (x, n_dropped) = fit.schema, _before_na_action(fit, rows)
    # A model may score the incomplete rows that it did not learn from, and new data will have some.
    has_more_rows = x.shape[1] > len(rows.y) and fit.held_out_outputs is None
    scores = fit.score_summary(x if has_more_rows else None)
    if len(x) > MOST_COLUMNS:
        importance = fit.variable_importance.reindex(schema.names, fill_value=0).to_numpy()
        chosen = np.sort(np.argsort(-importance, kind="stable")[:MOST_COLUMNS])
        schema = replace(schema, predictors=tuple(schema.predictors[at] for at in chosen))
        x = x[chosen]
    summary = TrainingSummary.of(schema, x, scores, n_dropped)
    return summary._replace(event=fit.default_event)


def _before_na_action(fit: "Fit", rows: ModelFrame) -> tuple[Floats, int]:
    """Return the predictors with the missing values that the fit dropped or filled in.

    New rows will have such values too, which must not count as drift. If the user's table has
    gone or changed, return the fitted rows instead. Also return how many rows are still left out.
    """
    n_dropped = rows.n_dropped if fit.schema.na_rule == "na_omit" else 0
    if n_dropped or fit.schema.na_rule == "na_roughfix":
        with suppress(RtreeError), warnings.catch_warnings(action="ignore"):
            whole = fit.schema.encode(fit.arguments.get("data"))[0]
            if whole.shape[1] == len(rows.y) + n_dropped > rows.rows.max():
                fitted = whole[:, rows.rows]
                if np.all((fitted == rows.x) | np.isnan(fitted)):
                    return whole, 0
    return rows.x, n_dropped
