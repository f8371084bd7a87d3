"""A classification tree, pruned for the sake of its rates, not of its classes.

Pruning by errors would merge segments that churn at 40% and at 2%, since "no" is the best guess in
both. A regression on 0 and 1 makes the same splits, and is judged by the Brier score, so it picks
the size.
"""

from typing import Any, NamedTuple

import numpy as np

from rtree.base.arrays import Flags, Floats
from rtree.folds.engine import Resample, run_trials
from rtree.frame.model_frame import ModelFrame
from rtree.models.cart.entry import rpart
from rtree.models.registry import train_method
from rtree.models.tree_tools import cost_complexity_path
from rtree.reporting.contenders.contender import Contender, Options, Tuned
from rtree.reporting.study import Study

# A tree that people are to read: few segments, none of them tiny.
MOST_LEAVES = 14
DEPTH = 6
SMALLEST_LEAF_SHARE = 0.005
FEW_LEVELS = 12


class Settings(NamedTuple):
    names: list[str]
    n_leaves: int


def tune(study: Study, options: Options) -> Tuned:
    # The tree's rules are printed, so it takes no column whose levels could be people.
    shown = [p for p in study.rows.schema.predictors if p.name not in study.private]
    every = [p.name for p in shown]
    # A factor of many levels can win every split by chance, so a tree without them is tried too.
    plain = [p.name for p in shown if p.ordered or len(p.levels) <= FEW_LEVELS]
    rates = [
        np.full(held_out.sum(), study.events[training].mean())
        for _, training, held_out in study.resamples
    ]
    sizes = [Tuned(Settings(every or list(study.rows.schema.names), 1), np.concatenate(rates))]
    for names in filter(None, [plain, every] if plain != every else [every]):
        sizes += _sizes(study, names, options.n_jobs)
    is_event = study.events[study.held_out]
    return min(sizes, key=lambda size: np.sum((size.held_out - is_event) ** 2))


def fit(study: Study, rows: Flags, settings: Settings, options: Options) -> Contender:
    table = study.labelled(rows)[[*settings.names, study.response.name]]
    tree = rpart(study.formula, data=table, cp=-1, xval=0, **_shape(len(table)))
    path = cost_complexity_path(tree)
    alpha = float(path.loc[path["n_leaves"] <= settings.n_leaves, "alpha"].iloc[0])
    return Contender.of_plain_columns(study, tree.prune(alpha=alpha), len(table), options.n_jobs)


def _shape(n_rows: int) -> dict[str, Any]:
    smallest = max(round(SMALLEST_LEAF_SHARE * n_rows), min(7, n_rows // 6), 1)
    # rpart's own na_action would drop the rows that lack every predictor, and so shift the rates.
    return {"maxdepth": DEPTH, "minbucket": smallest, "na_action": None}


def _sizes(study: Study, names: list[str], n_jobs: int | None) -> list[Tuned]:
    """Return the held-out predictions of each size of tree that splits, from the smallest up."""
    used = np.any([own.training | own.held_out for own in study.resamples], axis=0)
    table = study.labelled(used)[names]
    table[study.response.name] = study.events[used] * 1
    shape = _shape(len(table))
    whole = rpart(study.formula, data=table, method="anova", cp=0, xval=0, **shape)
    # Each size is tried in the middle of its range of cp, as rpart's own folds do.
    sizes = whole.cptable.assign(cp=lambda own: np.sqrt(own["CP"] * own["CP"].shift()))
    sizes = sizes[sizes["nsplit"].between(1, MOST_LEAVES - 1)]
    if sizes.empty:
        return []
    folds = [Resample(name, a[used], b[used]) for name, a, b in study.resamples]
    rows = whole.training_rows(None, "This")
    chances = _held_out(rows, folds, sizes["cp"].tolist(), shape, n_jobs)
    pairs = zip(sizes["nsplit"], chances, strict=True)
    return [Tuned(Settings(names, int(n_splits) + 1), own) for n_splits, own in pairs]


def _held_out(
    rows: ModelFrame,
    folds: list[Resample],
    cps: list[float],
    shape: dict[str, Any],
    n_jobs: int | None,
) -> Floats:
    """Return ``predictions[cp, held-out row]`` of regression trees, for descending `cps`."""
    grid = [{"cp": cp} for cp in reversed(cps)]

    def evaluate(fold: Resample, _: int) -> Floats:
        fitted, test = rows.take(fold.training), rows.take(fold.held_out)
        trees = train_method("rpart").predict_held_out(fitted, test.x, grid, shape | {"n_jobs": 1})
        return np.array([own.values for own in reversed(trees)])

    return np.hstack([own for [own] in run_trials(evaluate, folds, 1, n_jobs=n_jobs)])
