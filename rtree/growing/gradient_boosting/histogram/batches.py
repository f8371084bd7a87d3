"""Runs the kernels a batch of iterations at a time, so that Ctrl-C is answered."""

import time
from collections.abc import Iterator
from functools import partial

import numpy as np

from rtree.base.arrays import Flags, Floats, Ints
from rtree.base.numba_internals import JIT_IS_DISABLED
from rtree.base.threads import run_all, thread_count
from rtree.growing.binning import Bins, binned, find_bins
from rtree.growing.gradient_boosting.histogram.growth import grow_batch
from rtree.growing.gradient_boosting.histogram.histograms import Groups
from rtree.growing.gradient_boosting.histogram.leaves import VALUES, Residuals
from rtree.growing.gradient_boosting.histogram.team import IS_OVER, Team
from rtree.growing.gradient_boosting.histogram.workspace import SPACING, Growth, Scoring, ridge_for
from rtree.growing.gradient_boosting.plan import Batch, Boosted, Plan, Rows

CELLS_PER_BATCH = 2**28  # rows × (variables + splits) × trees
ENTRIES_PER_BATCH = 2**20  # of nodes and of level tables
FEWEST_CELLS_PER_THREAD = 10_000


def batches_by_histogram(
    rows: Rows,
    plan: Plan,
    scores: Floats,
    seed: int,
    n_jobs: int | None = None,
    first_iteration: int = 0,
    patience: int | None = None,
) -> Iterator[Boosted]:
    """Add `plan.n_trees` iterations to ``scores[column, row]``.

    Stop sooner once `patience` iterations in a row have not lowered the validation error.
    """
    team = _team(rows, plan, scores, seed, n_jobs)
    weights = np.array([own.sum() for own in np.split(rows.weights, [rows.n_train])])
    room = Residuals.empty(plan, rows.n_train), np.zeros(2 * plan.n_splits + 1, VALUES)
    n_cells = (len(rows.y) + int(team.bins.counts.max()) * plan.n_splits) * (len(rows.x) + 32)
    n_entries = plan.n_splits * (4 + int(rows.n_levels.max()))
    size = max(min(CELLS_PER_BATCH // n_cells, ENTRIES_PER_BATCH // n_entries) // plan.n_columns, 1)
    n_shares = len(team.signals) // SPACING
    n_done = 0
    n_wanted = plan.n_trees
    least = np.inf

    def work(first: int, batch: Batch, share: int) -> None:
        grow = partial(grow_batch, team, share, first, weights, *room, batch)
        try:
            grow()
            while share > 0 and not team.signals[IS_OVER]:
                time.sleep(0)  # The leader may be waiting for this core.
                grow()
        finally:
            team.signals[IS_OVER] = 1

    while n_done < n_wanted:
        batch = Batch.empty(rows, plan, min(size, n_wanted - n_done, patience or size))
        team.signals[IS_OVER] = 0
        run_all(partial(work, first_iteration + n_done, batch), range(n_shares), n_shares)
        part = batch.finished(scores)
        if patience and part.valid_error.min() < least:
            least = part.valid_error.min()
            n_best = n_done + int(part.valid_error.argmin()) + 1
            n_wanted = min(n_best + patience, plan.n_trees)
        n_done += len(part.valid_error)
        yield part


def _team(rows: Rows, plan: Plan, scores: Floats, seed: int, n_jobs: int | None) -> Team:
    # More threads than cores would only wait for each other.
    most = min(thread_count(None), len(rows.x), rows.x.size // FEWEST_CELLS_PER_THREAD)
    threads = 1 if JIT_IS_DISABLED else max(min(thread_count(n_jobs), most), 1)
    is_fitted = rows.weights > 0
    is_fitted[rows.n_train :] = False
    bins = find_bins(rows.x, rows.n_levels, np.flatnonzero(is_fitted), threads)
    columns = binned(rows.x, bins, threads)
    team = assemble_team(rows, plan, bins, columns, scores, is_fitted, seed, threads)
    return team._replace(growth=team.growth._replace(ridge=ridge_for(rows, plan)))


def assemble_team(
    rows: Rows,
    plan: Plan,
    bins: Bins,
    columns: Ints,
    scores: Floats,
    is_fitted: Flags,
    seed: int,
    threads: int,
) -> Team:
    groups = Groups.of(columns, bins.counts, threads)
    scoring = Scoring.of(rows, scores, is_fitted, seed, threads)
    growth = Growth.empty(rows, plan, groups, threads)
    growth.job["iteration"] = -1
    return Team(plan, bins, columns, groups, scoring, growth, np.zeros(threads * SPACING, np.int64))
