"""Which predictors the forest relies on, and which way each one moves its probability."""

import numpy as np
import pandas as pd

from rtree.base.arrays import Flags, Floats, Ints
from rtree.frame.schema import Predictor
from rtree.inspection.partial_dependence import partial_dependence
from rtree.metrics.delong import paired_test
from rtree.metrics.ranking import rank_scores
from rtree.reporting.contenders import Contenders
from rtree.reporting.study import TEST, Study, as_column

# Every row is scored once for each predictor and shuffle, so wide data get fewer of both.
SCORINGS = 200_000
FEWEST_ROWS_OF_A_CLASS, MOST_ROWS_OF_A_CLASS = 250, 5000
MOST_SHUFFLES = 3

MOST_CURVES = 6
DEPENDENCE_ROWS = 300
GRID_POINTS, MOST_LEVELS = 21, 10
# A curve spans the middle of the data, where the forest has rows to go by.
GRID_RANGE = (0.01, 0.99)
LARGEST_DRAWN = 1e300


def permutation_importance(
    study: Study, models: Contenders, rng: np.random.Generator
) -> pd.DataFrame:
    """Return the fall in test AUC when each predictor is shuffled, with DeLong's interval."""

    def votes(x: Floats) -> Floats:
        return models.forest.outputs(np.ascontiguousarray(x), models.n_jobs)[:, study.event]

    all_rows, names = _test_rows(study, models), models.forest.schema.names
    most = np.clip(SCORINGS // (2 * len(names)), FEWEST_ROWS_OF_A_CLASS, MOST_ROWS_OF_A_CLASS)
    chosen = _some_of_each_class(study.is_event(TEST), int(most), rng)
    x, is_event = all_rows[:, chosen], study.is_event(TEST)[chosen]
    n_shuffles = int(np.clip(SCORINGS // x.size, 1, MOST_SHUFFLES))
    intact, shuffled = rank_scores(votes(x), is_event), np.tile(x, n_shuffles)
    falls = []
    for variable, values in enumerate(all_rows):
        draws = [rng.choice(values, len(chosen), replace=False) for _ in range(n_shuffles)]
        shuffled[variable] = np.concatenate(draws)
        scores = votes(shuffled).reshape(n_shuffles, -1)
        shuffled[variable] = np.tile(x[variable], n_shuffles)
        rankings = [rank_scores(each, is_event) for each in scores]
        estimates = [
            [intact.auc() - each.auc(), *(paired_test(intact, each).interval or ())]
            for each in rankings
        ]
        falls.append(np.mean(estimates, axis=0))
    table = pd.DataFrame(falls, pd.Index(names, name="predictor"), ["auc_drop", "low", "high"])
    return table.sort_values("auc_drop", ascending=False, kind="stable")


def dependence_curves(
    study: Study, models: Contenders, importance: pd.DataFrame, rng: np.random.Generator
) -> dict[str, pd.Series]:
    """Return the mean probability of the event at each value of the leading predictors."""
    forest, x = models.forest, _test_rows(study, models)
    x = x.take(rng.permutation(x.shape[1])[:DEPENDENCE_ROWS], axis=1)
    curves = {}
    for name in importance.index[importance["auc_drop"] > 0][:MOST_CURVES]:
        variable = forest.schema.names.index(name)
        grid, labels = _grid(forest.schema.predictors[variable], forest.training.x[variable])
        means = partial_dependence(forest, x, variable, grid, study.event, n_jobs=models.n_jobs)
        curves[name] = pd.Series(means, labels.rename(name), name="probability")
    return curves


def _test_rows(study: Study, models: Contenders) -> Floats:
    return models.forest.schema.encode(study.labelled(TEST))[0]


def _some_of_each_class(is_event: Flags, most: int, rng: np.random.Generator) -> Ints:
    """AUC does not depend on the classes' shares, so a rare class can keep all its rows."""
    return np.concatenate(
        [rng.permutation(np.flatnonzero(c))[:most] for c in (is_event, ~is_event)]
    )


def _grid(predictor: Predictor, values: Floats) -> tuple[Floats, pd.Index]:
    known = values[~np.isnan(values)]
    if labels := predictor.labels:
        codes, counts = np.unique(known, return_counts=True)
        grid = np.sort(codes[np.argsort(-counts, kind="stable")[:MOST_LEVELS]])
        return grid, pd.CategoricalIndex([labels[int(code)] for code in grid])
    grid = np.unique(known.clip(-LARGEST_DRAWN, LARGEST_DRAWN))
    if len(grid) > GRID_POINTS:
        ends = np.quantile(known, GRID_RANGE, method="nearest").clip(-LARGEST_DRAWN, LARGEST_DRAWN)
        low, high = ends if ends[0] < ends[1] else grid[[0, -1]]
        grid = np.linspace(low, high, GRID_POINTS)
    return grid, pd.Index(as_column(predictor, grid))
