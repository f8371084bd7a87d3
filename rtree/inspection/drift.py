"""Whether new rows are like those that a model was fitted on."""

import warnings
from collections import Counter
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from rtree.base.arguments import checked
from rtree.base.arrays import Floats
from rtree.base.errors import ArgumentError, DataError, RtreeError, RtreeWarning
from rtree.columns.coercion import as_labels, is_blank
from rtree.formulas.scope import Scope
from rtree.frame.schema import Predictor, encode_predictor, node_of
from rtree.metrics.drift import NewColumn, has_drifted, psi
from rtree.metrics.training_summary import TrainingSummary, one_score
from rtree.models.fit import Fit, check_fit

SCORE = "(score)"
# A predictor matters if it has this share of the importance of the first.
LEAST_IMPORTANCE = 0.05
# Only so many drifted columns, the most important, are tested for having been swapped.
MOST_SWAPPED = 50
COLUMNS = {
    "psi": np.nan,
    "missing_training": np.nan,
    "missing_new": np.nan,
    "unseen": np.nan,
    "unseen_levels": (),
    "drifted": False,
    "broken": "",
}


@checked
def drift(fit: Fit, newdata: Any, *, data: Any = None) -> pd.DataFrame:
    """Compare each predictor of new rows, and their scores, with the training rows.

    Args:
        fit: Any fit. A saved one keeps a summary of its rows, as counts in bins.
        newdata: The new rows. They need no response.
        data: Rows to compare with instead. A model from R or a format-1 file needs them.

    Returns:
        A row per predictor, and a last one "(score)", with the population stability index `psi`,
        the shares `missing_training` and `missing_new`, the share `unseen` of the
        `unseen_levels`, and `drifted`: a PSI of 0.1 or more, beyond what sampling explains.
        `broken` is empty, or says what is plainly wrong with a predictor that matters.

    >>> import rtree as rt
    >>> churn = rt.data("mlc_churn")
    >>> fit = rt.rpart("churn ~ .", data=churn.iloc[:3333])
    >>> cents = churn.iloc[3333:].eval("total_day_charge = 100 * total_day_charge")
    >>> rt.drift(fit, cents).query("drifted")["broken"].to_dict()
    {'total_day_charge': 'is about 100 times as large as in training'}
    """
    counts = DriftCounts(check_fit("drift", fit), data)
    counts.add(fit.schema.in_memory(newdata, with_response=False))
    return counts.table()


class DriftCounts:
    """Adds up batches of new rows. The table is that of `drift` for all of them together."""

    def __init__(self, fit: Fit, data: Any = None) -> None:
        summary = fit.training_summary if data is None else summary_of(fit, data)
        if summary is None:
            raise ArgumentError(
                "This model holds no summary of its training rows, as one from R or from a "
                "format-1 file does not. Pass those rows, as drift(fit, newdata, data=...), or "
                "fit it again."
            )
        self.fit, self.scores, self.n_rows = fit, summary.scores, 0
        bases = {own.expression for own in fit.schema.predictors if own.part}
        self.columns = {
            own.predictor.name: NewColumn(
                own, summary.share_dropped, own.predictor.expression in bases
            )
            for own in summary.columns
        }
        self.score_counts = np.zeros_like(self.scores.histogram.counts if self.scores else [0, 0])

    def add(self, newdata: Any, outputs: Floats | None = None) -> None:
        """Count a batch. A caller that has its ``outputs[row, class]`` saves scoring it again."""
        fit = self.fit
        scope, used = fit.schema.open(newdata), set(fit.variables)
        # Unseen levels go into the table, and `predict` gives the other warnings.
        with warnings.catch_warnings(action="ignore", category=RtreeWarning):
            for name, column in self.columns.items():
                try:
                    column.add(*_read(column.summary.predictor, scope))
                except RtreeError:
                    if name in used:
                        raise
            if self.scores:
                if outputs is None:
                    outputs = fit.outputs(fit.schema.encode(newdata, fit.variables_used)[0])
                self.score_counts += self.scores.histogram.tally(one_score(outputs))
        self.n_rows += scope.n_rows

    def table(self) -> pd.DataFrame:
        if not self.n_rows:
            raise DataError("newdata has no rows, so there is nothing to compare.")
        importance = self.fit.variable_importance.reindex(self.fit.variables, fill_value=0)
        importance = importance.sort_values(ascending=False, kind="stable")
        matter = set(importance.index[~(importance < LEAST_IMPORTANCE * importance.max())])
        faults, rows = self._faults(list(importance.index)), {}
        for name, own in self.columns.items():
            trained = own.summary.histogram.counts
            rows[name] = COLUMNS | {"missing_training": trained[-1] / trained.sum()}
            if own.n_rows:
                rows[name] |= {
                    "psi": psi(own.expected, own.counts),
                    "missing_new": own.counts[-1] / own.n_rows,
                    "unseen": own.n_unseen / own.n_rows,
                    "unseen_levels": own.unseen_levels,
                    "drifted": own.is_drifted or bool(faults[name]),
                    "broken": faults[name] if name in matter else "",
                }
        labels, values = list(rows), list(rows.values())
        if self.scores:
            expected, actual = self.scores.histogram.counts[:-1], self.score_counts[:-1]
            has_cause = any(rows[name]["drifted"] for name in self.fit.variables if name in rows)
            is_drifted = has_drifted(expected, actual)
            # If no predictor has moved, the gap is the error of the training scores.
            is_spurious = is_drifted and self.scores.is_approximate and not has_cause
            found = {
                "psi": np.nan if is_spurious else psi(expected, actual),
                "missing_new": self.score_counts[-1] / self.n_rows,
            }
            labels.append(SCORE)
            values.append(COLUMNS | found | {"drifted": is_drifted and not is_spurious})
        return pd.DataFrame(values, labels)

    def _faults(self, ranked: list[str]) -> dict[str, str]:
        columns = self.columns
        in_segment = any(own.marks_a_segment for own in columns.values())
        faults = {name: own.fault(in_segment) for name, own in columns.items()}
        names = dict.fromkeys([*ranked, *columns])
        drifted = [name for name in names if name in columns and columns[name].is_drifted]
        suspected = {name: columns[name].reversal() for name in drifted}
        for one, other in combinations(drifted[:MOST_SWAPPED], 2):
            if columns[one].belongs_in(columns[other]) and columns[other].belongs_in(columns[one]):
                found = suspected if columns[one].has_two_values else faults
                found[one] = f"seems to be swapped with {other}"
                found[other] = f"seems to be swapped with {one}"
        # A column of two values can look reversed or swapped by chance, if the population has
        # changed. So that is reported only if every drifted column is explained in some way.
        if all(faults[name] or suspected[name] for name in drifted):
            faults |= {name: faults[name] or suspected[name] for name in drifted}
        return faults


def summary_of(fit: Fit, data: Any) -> TrainingSummary:
    """Summarise a table in place of the training rows."""
    data = fit.schema.in_memory(data)
    scope, columns, used = fit.schema.open(data, "data"), {}, fit.variables_used
    if not scope.n_rows:
        raise DataError("data has no rows.")
    scores = fit.score_summary(fit.schema.encode_predictors(scope, used, "warn"))
    for own in fit.schema.predictors:
        try:
            columns[own] = _read(own, scope)[0]
        except RtreeError:  # one that the model does not use
            continue
    schema = replace(fit.schema, predictors=tuple(columns))
    x = np.array(list(columns.values())).reshape(len(columns), scope.n_rows)
    return TrainingSummary.of(schema, x, scores)


def _read(predictor: Predictor, scope: Scope) -> tuple[Floats, Counter[str]]:
    """Return a predictor's values, with -1 for a label of no level, and those labels' counts."""
    values = np.full(scope.n_rows, encode_predictor(predictor, scope), np.float64)
    if not predictor.levels or not np.isnan(values).any():
        return values, Counter()
    column = as_labels(
        scope.variable(node_of(predictor))
        if predictor.expression
        else scope.source.read(predictor.name, as_levels=True)
    )
    is_label = column.per_level(np.array([not is_blank(own) for own in column.levels], float)) == 1
    is_unknown = np.isnan(values) & is_label
    values[is_unknown] = -1
    codes, counts = np.unique(column.values[is_unknown].astype(np.intp), return_counts=True)
    return values, Counter({column.levels[c]: int(n) for c, n in zip(codes, counts, strict=True)})
