"""The report's boosted trees, with their size and number chosen by held-out log loss."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from rtree.base.arrays import Flags, Floats
from rtree.base.threads import ordered_map
from rtree.folds.engine import Resample
from rtree.growing.gradient_boosting.grow import Earlier, add_trees, boost
from rtree.growing.gradient_boosting.losses import BERNOULLI
from rtree.growing.gradient_boosting.plan import Boosted, Plan, Rows
from rtree.models.gbm.entry import gbm
from rtree.models.gbm.options import rows_to_boost
from rtree.reporting.contenders.contender import Contender, Options, Tuned
from rtree.reporting.study import Study

# The numbers of splits in a tree that are tried. The last needs more than `FEW_ROWS`.
DEPTHS = (1, 2, 6, 18, 54)
FEWEST_IN_LEAF, BAG_FRACTION = 10, 0.5
# The shrinkage for few rows. Beyond them it grows, since steps are surer and cost more.
SHRINKAGE, FEW_ROWS, LARGEST_SHRINKAGE = 0.03, 10_000, 0.2
# The share by which the loss must fall for larger trees to be worth their time.
LEAST_GAIN = 0.002
FIRST_TREES = 100
# The limit falls as the shrinkage grows, which bounds the time that many rows take.
MOST_TREES, MOST_TREES_OF_MANY_ROWS = 2000, 400


class Settings(NamedTuple):
    depth: int
    shrinkage: float
    n_trees: int
    # The mean number of rows that those trees were fitted to.
    n_rows: float


class _Trial(NamedTuple):
    loss: float
    tuned: Tuned


def tune(study: Study, options: Options) -> Tuned:
    """Start from a depth that suits so many rows, and move while a neighbour does better."""
    folds = [_fold(study, resample) for resample in study.resamples]
    n_rows = float(np.mean([fold.n_train for fold in folds]))
    start = 2 if n_rows < 10 * FEW_ROWS else 3
    trials = {start: _trial(folds, DEPTHS[start], n_rows, options)}
    best, n_depths = start, len(DEPTHS) - (n_rows < FEW_ROWS)
    for step in (-1, 1):
        while 0 <= (at := best + step) < n_depths and at not in trials:
            trials[at] = _trial(folds, DEPTHS[at], n_rows, options)
            if trials[at].loss < trials[best].loss * (1 - LEAST_GAIN * (step > 0)):
                best = at
    return trials[best].tuned


def fit(study: Study, rows: Flags, settings: Settings, options: Options) -> Contender:
    n_rows = int(rows.sum())
    fewest, bag_fraction = _leaf_and_bag(n_rows)
    boosted = gbm(
        study.formula,
        "bernoulli",
        study.labelled(rows),
        # More rows bear more trees.
        n_trees=round(settings.n_trees * min(n_rows / settings.n_rows, 4) ** 0.5),
        interaction_depth=settings.depth,
        n_minobsinnode=fewest,
        shrinkage=settings.shrinkage,
        bag_fraction=bag_fraction,
        positive=study.response.levels[study.event],
        seed=options.seed,
        n_jobs=options.n_jobs,
    )
    return Contender.of_plain_columns(study, boosted, n_rows, options.n_jobs)


def _leaf_and_bag(n_rows: int) -> tuple[int, float]:
    return int(np.clip(n_rows // 20, 1, FEWEST_IN_LEAF)), BAG_FRACTION if n_rows >= 20 else 1.0


def _plan(rows: Rows, depth: int, shrinkage: float, n_trees: int) -> Plan:
    free = np.zeros(len(rows.x), np.int64)
    fewest, bag_fraction = _leaf_and_bag(rows.n_train)
    return Plan(BERNOULLI, 0.5, 1, n_trees, depth, fewest, shrinkage, bag_fraction, free)


def _fold(study: Study, resample: Resample) -> Rows:
    training, held_out = np.flatnonzero(resample.training), np.flatnonzero(resample.held_out)
    frame = study.rows.take(np.concatenate([training, held_out]))
    plan = Plan(BERNOULLI, 0.5, 1, 1, 1, 1, 1, 1, np.zeros(0, np.int64))
    return rows_to_boost(frame, plan, study.event, 1)._replace(n_train=len(training))


def _trial(folds: list[Rows], depth: int, n_rows: float, options: Options) -> _Trial:
    """Add trees to all the folds in step, until their joint loss has passed its least."""
    shrinkage = round(min(SHRINKAGE * max(n_rows / FEW_ROWS, 1) ** 0.5, LARGEST_SHRINKAGE), 3)
    most = max(round(MOST_TREES * SHRINKAGE / shrinkage), MOST_TREES_OF_MANY_ROWS)
    shrinkage *= 2 if depth == 1 else 1
    weights = np.array([len(fold.y) - fold.n_train for fold in folds])
    grown: list[tuple[float, Boosted] | None] = [None] * len(folds)
    n_trees, n_more = 0, FIRST_TREES
    # Several folds are grown side by side, and a single one has the threads to itself.
    outer, inner = (options.n_jobs, 1) if len(folds) > 1 else (1, options.n_jobs)

    def extend(at: int) -> tuple[float, Boosted]:
        plan, before = _plan(folds[at], depth, shrinkage, n_more), grown[at]
        earlier = before and Earlier(before[0], before[1].scores, n_trees)
        start, added = boost(folds[at], plan, options.seed, inner, earlier, lambda _: None)
        return start, Boosted.joined([before[1], added]) if before else added

    while True:
        fits = list(ordered_map(extend, range(len(folds)), outer))
        grown[:], n_trees = fits, n_trees + n_more
        losses = np.average([own.valid_error for _, own in fits], axis=0, weights=weights)
        best = int(losses.argmin()) + 1
        if best < 0.85 * n_trees or n_trees >= most:
            break
        n_more = min(n_trees // 2, most - n_trees)
    pairs = zip(folds, fits, strict=True)
    chances = np.concatenate([_held_out(fold, *own, best, options) for fold, own in pairs])
    return _Trial(losses.min(), Tuned(Settings(depth, shrinkage, best, n_rows), chances))


def _held_out(rows: Rows, start: float, boosted: Boosted, n_trees: int, options: Options) -> Floats:
    x, trees = np.ascontiguousarray(rows.x[:, rows.n_train :]), boosted.ensemble.part(0, n_trees)
    return expit(add_trees(trees, x, np.array([start]), options.n_jobs)[:, 0])
