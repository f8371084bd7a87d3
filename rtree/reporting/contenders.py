"""The three models of a report. They see the training rows and no others."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from rtree.base.arrays import Floats
from rtree.frame.model_frame import ModelFrame
from rtree.metrics.folds import grouped_folds
from rtree.models.cart.entry import rpart
from rtree.models.forest.entry import randomForest
from rtree.models.registry import train_method
from rtree.models.tree_tools import cost_complexity_path
from rtree.reporting.contender import Contender
from rtree.reporting.logistic import fit_logistic
from rtree.reporting.study import TRAINING, Study
from rtree.resampling.engine import Resample, run_trials
from rtree.resampling.folds import fold_masks

# From the simplest up, which is how ties between them are settled.
TITLES = {"tree": "Pruned tree", "glm": "Logistic regression", "forest": "Random forest"}

# A tree that people are to read: few segments, none of them tiny.
MOST_LEAVES = 14
TREE_DEPTH = 6
SMALLEST_LEAF_SHARE = 0.005
TREE_FOLDS = 10
FEW_LEVELS = 12
# Each tree of the forest draws at most this many of the training rows, which bounds its memory.
MOST_ROWS_PER_TREE = 30_000


def probabilities(models: Mapping[str, Contender], x: Floats) -> pd.DataFrame:
    """Return each model's probability of the event, for the study's coded rows."""
    return pd.DataFrame({key: each.probabilities(each.code(x)) for key, each in models.items()})


def _fit_forest(
    study: Study, ntree: int, n_jobs: int | None, rng: np.random.Generator
) -> Contender:
    training = study.labelled(TRAINING)
    rows_per_tree = min(len(training), MOST_ROWS_PER_TREE)
    forest = randomForest(
        study.formula,
        data=training,
        ntree=ntree,
        sampsize=rows_per_tree,
        seed=int(rng.integers(2**31)),
        n_jobs=n_jobs,
    )
    return Contender.of_plain_columns(study, forest, rows_per_tree, n_jobs)


def _fit_tree(study: Study, ntree: int, n_jobs: int | None, rng: np.random.Generator) -> Contender:
    """Grow a classification tree, and prune it for the sake of its rates, not of its classes.

    Pruning by errors would merge segments that churn at 40% and at 2%, since "no" is the best guess
    in both. A regression on 0 and 1 makes the same splits, and its cross-validation is by Brier
    score, so it picks the size.
    """
    training = study.labelled(TRAINING)
    events, groups = study.is_event(TRAINING).astype(int), study.groups_in(TRAINING)
    smallest = max(round(SMALLEST_LEAF_SHARE * len(training)), min(7, len(training) // 6), 1)
    # rpart's own na_action would drop the rows that lack every predictor, and so shift the rates.
    shape: dict[str, Any] = {"maxdepth": TREE_DEPTH, "minbucket": smallest, "na_action": None}
    masks = fold_masks(grouped_folds(groups, events, TREE_FOLDS, rng), of_training=True)
    folds = [Resample(name, mask, ~mask) for name, mask in masks.items()]

    def best_size(names: list[str]) -> tuple[float, int, list[str]]:
        rows = pd.concat([training[names], pd.Series(events, name=outcome)], axis="columns")
        whole = rpart(study.formula, data=rows, method="anova", cp=0, xval=0, **shape)
        sizes = whole.cptable
        if len(sizes) == 1 or len(folds) == 1:
            return np.inf, 1, names
        # Each size is tried in the middle of its range of cp, as rpart's own folds do.
        middles = np.sqrt(sizes["CP"] * sizes["CP"].shift(fill_value=np.inf)).clip(upper=1)
        cps = middles[sizes["nsplit"] < MOST_LEAVES].tolist()
        errors = _squared_errors(whole.training_rows(None, "This"), folds, cps, shape, n_jobs)
        return errors.min(), int(sizes["nsplit"].iloc[errors.argmin()]) + 1, names

    # A factor of many levels can win every split by chance, so a tree without them is tried too.
    schema, outcome = study.rows.schema, study.response.name
    # The tree's rules are printed, so it takes no column whose levels could be people.
    shown = [p for p in schema.predictors if p.name not in study.private]
    every = [p.name for p in shown]
    plain = [p.name for p in shown if p.ordered or len(p.levels) <= FEW_LEVELS]
    choices = [plain, every] if plain and plain != every else [every]
    _, n_leaves, names = min(map(best_size, choices)) if shown else (0, 1, list(schema.names))
    tree = rpart(study.formula, data=training[[*names, outcome]], cp=-1, xval=0, **shape)
    path = cost_complexity_path(tree)
    tree = tree.prune(alpha=float(path.loc[path["n_leaves"] <= n_leaves, "alpha"].iloc[0]))
    return Contender.of_plain_columns(study, tree, len(training), n_jobs)


def _squared_errors(
    rows: ModelFrame,
    folds: list[Resample],
    cps: list[float],
    shape: dict[str, Any],
    n_jobs: int | None,
) -> Floats:
    """Return the held-out error of a regression tree at each of the descending `cps`."""
    grid = [{"cp": cp} for cp in reversed(cps)]

    def evaluate(fold: Resample, _: int) -> list[float]:
        fitted, test = rows.take(fold.training), rows.take(fold.held_out)
        trees = train_method("rpart").predict_held_out(fitted, test.x, grid, shape | {"n_jobs": 1})
        return [np.sum((own.values - test.y) ** 2) for own in reversed(trees)]

    return np.sum(list(run_trials(evaluate, folds, 1, n_jobs=n_jobs)), axis=(0, 1))


FITTERS: dict[str, Callable[[Study, int, int | None, np.random.Generator], Contender]] = {
    "tree": _fit_tree,
    "glm": fit_logistic,
    "forest": _fit_forest,
}
