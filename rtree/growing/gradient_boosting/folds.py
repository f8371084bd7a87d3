"""Cross-validation of the number of trees, with R's folds."""

from collections.abc import Iterator
from threading import Event
from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.base.threads import ordered_map, progress, thread_count
from rtree.folds.dealing import random_folds_within
from rtree.growing.gradient_boosting.grow import Randomness, add_trees, boost
from rtree.growing.gradient_boosting.plan import Plan, Rows
from rtree.rcompat.stream import Stream
from rtree.rcompat.sums import r_sum
from rtree.trees.ensemble import Ensemble

LARGEST_SEED = 2**31 - 1


class CrossValidated(NamedTuple):
    error: Floats  # by iteration
    scores: Floats  # [column, training row], held out, at the iteration with the least error
    last_randomness: Randomness  # as the last fold left it


class _Fold(NamedTuple):
    start: float
    trees: Ensemble
    error: Floats


def cross_validate(
    rows: Rows, plan: Plan, n_folds: int, stratify: bool, randomness: Randomness, n_jobs: int | None
) -> CrossValidated:
    """Fit the training rows `n_folds` times, each time with one fold as the validation rows."""
    n = rows.n_train
    stream = randomness if isinstance(randomness, Stream) else Stream.seeded(randomness)
    labels = random_folds_within(rows.y[:n] if stratify else np.zeros(n), n_folds, stream)
    seeds = (-LARGEST_SEED + (2 * LARGEST_SEED + 1) * stream.uniforms(n_folds)).astype(int).tolist()
    sources: list[Randomness] = [
        Stream.seeded(seed) if stream is randomness else abs(seed) for seed in seeds
    ]
    folds = list(_fitted_folds(rows, plan, labels, sources, n_jobs))
    n_trees = min(len(fold.error) for fold in folds)
    sizes = np.bincount(labels)
    totals = np.array([fold.error[:n_trees] for fold in folds]).T * sizes
    # A fold without weight has no error.
    is_scored = np.bincount(labels, rows.weights[:n]) > 0
    error = np.array([r_sum(own) for own in totals[:, is_scored]]) / sizes[is_scored].sum()
    n_best = (int(np.argmin(error)) + 1) * plan.n_columns
    scores = np.empty((plan.n_columns, n))
    for label, (start, trees, _) in enumerate(folds):
        held_out = np.flatnonzero(labels == label)
        first = np.full(plan.n_columns, start)
        x = rows.x.take(held_out, axis=1)
        scores[:, held_out] = add_trees(trees.part(0, n_best), x, first, n_jobs).T
    return CrossValidated(error, scores, sources[-1])


class _Abandoned(Exception):
    pass


def _fitted_folds(
    rows: Rows, plan: Plan, labels: Ints, sources: list[Randomness], n_jobs: int | None
) -> Iterator[_Fold]:
    """On R's stream the folds run side by side. The other grower has threads of its own."""
    threads, is_over = thread_count(n_jobs), Event()
    side_by_side = min(threads, len(sources)) if isinstance(sources[0], Stream) else 1
    with progress(len(sources) * plan.n_trees, "tree") as advance:

        def after_batch(n_trees: int) -> None:
            if is_over.is_set():  # Ctrl-C reaches only the main thread.
                raise _Abandoned
            advance(n_trees)

        def fit(label: int) -> _Fold:
            is_held_out = labels == label
            own = rows.taken(np.argsort(is_held_out, kind="stable"), int((~is_held_out).sum()))
            start, boosted = boost(
                own, plan, sources[label], threads // side_by_side, after_batch=after_batch
            )
            return _Fold(start, boosted.ensemble, boosted.valid_error)

        try:
            yield from ordered_map(fit, range(len(sources)), side_by_side)
        finally:
            is_over.set()
