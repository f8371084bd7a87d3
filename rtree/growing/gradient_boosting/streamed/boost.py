"""Boosting on a coded table."""

import uuid
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rtree.base.arrays import Floats
from rtree.base.errors import DataError
from rtree.growing.binning import binned
from rtree.growing.gradient_boosting.grow import check_bag, check_converged, collected
from rtree.growing.gradient_boosting.histogram.workspace import ridge_for
from rtree.growing.gradient_boosting.losses import ADABOOST, BERNOULLI, POISSON
from rtree.growing.gradient_boosting.plan import Boosted, Plan
from rtree.growing.gradient_boosting.streamed.follower import SPILLED, Follower, Step
from rtree.growing.gradient_boosting.streamed.leader import Leader
from rtree.growing.gradient_boosting.streamed.passes import (
    Counting,
    Division,
    Setup,
    Summing,
)
from rtree.growing.streaming.coded_table import CodedTable


class Streamed(NamedTuple):
    start: float
    boosted: Boosted
    n_valid: int


def boost_table(
    table: CodedTable,
    plan: Plan,
    event: int,
    division: Division,
    seed: int,
    patience: int | None = None,
) -> Streamed:
    by_partition = dict(sorted(table.run(Counting(division)).items()))
    tallies = pd.DataFrame(list(by_partition.values()))
    n_train, n_valid = int(tallies.n_train.sum()), int(tallies.n_valid.sum())
    weights = np.array([tallies.train_weight.sum(), tallies.valid_weight.sum()])
    check_bag(n_train, plan)
    _check_responses(plan, tallies.lowest.min(), tallies.highest.max())
    n_before = dict(
        zip(by_partition, accumulate(tallies.n_train.tolist(), initial=0), strict=False)
    )
    scale = (n_train + n_valid) / weights.sum()
    setup = Setup(
        uuid.uuid4().hex,
        plan,
        table.bins,
        event,
        division,
        seed,
        n_before,
        n_train,
        scale,
        table.memory,
    )
    try:
        leader = _leader(table, setup, weights * scale)
        start = leader.starting_score()
        boosted = collected(leader.iterations(start, patience), plan.n_trees)
    finally:
        table.drop(*SPILLED)
    check_converged(boosted.train_error, plan)
    return Streamed(start, boosted, n_valid)


def cross_validated_error(
    table: CodedTable, plan: Plan, event: int, n_train: int, n_folds: int, seed: int
) -> Floats:
    divisions = (Division(n_train, n_folds, fold, seed) for fold in range(n_folds))
    fits = (boost_table(table, plan, event, own, seed + 1 + own.fold) for own in divisions)
    # A fold without weight has no error.
    scored = [fit for fit in fits if not np.isnan(fit.boosted.valid_error).all()]
    errors = [fit.boosted.valid_error for fit in scored]
    sizes = [fit.n_valid for fit in scored]
    return np.average(errors, axis=0, weights=sizes)


def _check_responses(plan: Plan, lowest: float, highest: float) -> None:
    if lowest > highest:
        raise DataError("The weights are all 0 in the rows that are fitted.")
    if plan.distribution in (BERNOULLI, ADABOOST) and lowest == highest:
        raise DataError("There is nothing to learn: only one class has weight in the fitted rows.")
    if plan.distribution == POISSON and highest == 0:
        raise DataError("There is nothing to learn: no count is above 0 in the fitted rows.")


def _leader(table: CodedTable, setup: Setup, total_weights: Floats) -> Leader:
    frame, n_sent = table.frame.examples, 0
    n = len(frame.y)
    weights = np.ones(n) if frame.weights is None else frame.weights
    sample = setup.rows(
        binned(frame.x[:, :1], table.bins, 1)[:, :1], frame.y, weights, np.zeros(n), n
    )
    first = sample.taken(np.zeros(1, np.intp), 1)
    team = Follower.of(first, setup.plan, table.bins, setup.seed, 0, setup.n_train).team
    team = team._replace(
        scoring=team.scoring._replace(weights=np.zeros(0), n_train=setup.n_train),
        growth=team.growth._replace(ridge=ridge_for(sample, setup.plan)),
    )

    def add_up(
        steps: Sequence[Step], method: Callable[..., Any], arguments: tuple[Any, ...]
    ) -> Any:
        nonlocal n_sent
        sums = table.run(Summing(setup, n_sent, steps[n_sent:], method, arguments))
        if sums.needs_all_steps:
            sums = table.run(Summing(setup, 0, steps, method, arguments))
        n_sent = len(steps)
        return sums.total

    return Leader(team, first, total_weights, frame.weights is not None, add_up)
