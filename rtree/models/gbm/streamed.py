"""`gbm` on a table that is larger than memory."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from rtree.frame.batched_frame import BatchedFrame
from rtree.growing.gradient_boosting.early_stopping import ONE_IN
from rtree.growing.gradient_boosting.plan import Plan
from rtree.growing.gradient_boosting.streamed.boost import boost_table, cross_validated_error
from rtree.growing.gradient_boosting.streamed.passes import Division, store_bins
from rtree.growing.streaming.coded_table import coded_table
from rtree.models.gbm import options
from rtree.models.gbm.fit import GbmFit, fields_of
from rtree.sources.table import LazyTable


class Validation(NamedTuple):
    train_fraction: float
    n_folds: int
    patience: int | None


def fit_table(
    formula: str,
    source: LazyTable,
    choice: dict[str, Any],
    plan: Plan,
    distribution: int | None,
    var_monotone: Any,
    positive: object,
    validation: Validation,
    seed: int,
    n_jobs: int | None,
) -> GbmFit:
    """`choice` holds the arguments that choose the rows and code the response."""
    settle = partial(
        options.settle,
        plan=plan,
        distribution=distribution,
        var_monotone=var_monotone,
        positive=positive,
    )
    frame = BatchedFrame(formula, source, recode=lambda rows: settle(rows)[0], **choice)
    train_fraction, n_folds, patience = validation
    n_folds *= n_folds > 1
    with coded_table(frame, store_bins, n_jobs) as table:
        table.drop("x")
        _, plan, event = settle(table.frame.examples)
        n_train = int(train_fraction * table.frame.n_rows)
        if patience and (n_folds or n_train == table.frame.n_rows):
            trial = Division(n_train, ONE_IN * (n_train == table.frame.n_rows), 0, seed)
            errors = boost_table(table, plan, event, trial, seed, patience).boosted.valid_error
            n_trees = len(errors) if n_folds else int(np.argmin(errors)) + 1
            plan, patience = plan._replace(n_trees=n_trees), None
        cv_errors = None
        if n_folds:
            cv_errors = cross_validated_error(table, plan, event, n_train, n_folds, seed)
        start, boosted, _ = boost_table(table, plan, event, Division(n_train), seed, patience)
    results = fields_of(boosted)
    results["scores"] = None
    return GbmFit(
        schema=table.frame.sample.schema,
        training=table.frame.sample,
        plan=plan,
        initF=start,
        event=event,
        train_fraction=train_fraction,
        nTrain=n_train,
        cv_folds=n_folds,
        cv_errors=cv_errors,
        cv_scores=None,
        seed=seed,
        **results,
    ).without_training()
