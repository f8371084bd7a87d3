"""The chosen kind of model, fitted again: to be kept, and to see what its AUC rests on."""

from dataclasses import replace

import numpy as np
import pandas as pd

from rtree.metrics.cutoffs import Stakes
from rtree.metrics.policy import Policy, Promised
from rtree.metrics.ranking import rank_scores
from rtree.metrics.training_summary import TrainingSummary
from rtree.reporting.analysis.comparison import Comparison
from rtree.reporting.contenders.contender import Options, Tuned
from rtree.reporting.contenders.learners import LEARNERS, calibrated
from rtree.reporting.study import Study
from rtree.reporting.validation import TEST, TRAINING
from rtree.resampling.calibrated.fit import CalibratedFit


def model_to_keep(
    study: Study,
    comparison: Comparison,
    tuned: Tuned,
    stakes: Stakes | None,
    call: str,
    options: Options,
) -> CalibratedFit:
    """Fit the winner to every row but those of a second table, and give it its policy."""
    best, rows = comparison.best, study.is_own
    fit = LEARNERS[best].fit(study, rows, tuned.settings, options).standalone(study)
    # The learner's own call would not repeat the screening, the tuning or the filling of columns.
    fit = replace(fit, call=call, given=None)
    cutoff = float(comparison.table.loc[best, "cutoff"])
    model = calibrated(
        fit, study, tuned, Policy(study.event, cutoff, stakes, _promised(comparison))
    )
    summary = TrainingSummary.of(study.rows.schema, study.rows.x[:, rows], model.score_summary())
    return replace(model, kept_summary=summary)


def _promised(comparison: Comparison) -> Promised:
    row, n_rows = comparison.table.loc[comparison.best], len(comparison.probabilities)
    share, profit = (row["found"] + row["false_alarms"]) / n_rows, np.nan
    if comparison.profit is not None:
        share, profit = comparison.profit.loc[comparison.best, ["share", "profit"]]
    measures = row[["auc", "auc_low", "auc_high", "log_loss", "brier"]]
    rate = (row["found"] + row["missed"]) / n_rows
    return Promised(n_rows, *map(float, (*measures, rate, share, profit)))


def auc_with_leaks(study: Study, best: str, options: Options) -> float | None:
    if study.rows_with_leaks is None:
        return None
    leaky = replace(study, rows=study.rows_with_leaks, private=frozenset())
    return _test_auc(leaky, best, LEARNERS[best].tune(leaky, options), options)


def top_driver(importance: pd.DataFrame) -> str | None:
    return importance.index[0] if importance["auc_drop"].iloc[0] > 0 else None


def auc_without(name: str, study: Study, best: str, tuned: Tuned, options: Options) -> float:
    """Return the test AUC of a model with the same settings, to which one predictor is constant."""
    predictors = study.rows.schema.predictors
    expression = predictors[study.rows.schema.names.index(name)].expression or name
    # The columns of a term such as poly(x, 2) go together.
    is_dropped = np.array([(own.expression or own.name) == expression for own in predictors])
    x = np.where(is_dropped[:, None], 0.0, study.rows.x)
    rest = replace(study, rows=replace(study.rows, x=x))
    return _test_auc(rest, best, tuned, options) if rest.varies(rest.within(TRAINING)) else 0.5


def _test_auc(study: Study, key: str, tuned: Tuned, options: Options) -> float:
    model = LEARNERS[key].fit(study, study.within(TRAINING), tuned.settings, options)
    return rank_scores(model.probabilities(model.code(study.x(TEST))), study.is_event(TEST)).auc()
