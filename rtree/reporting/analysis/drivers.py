"""Which predictors the chosen model relies on, and which way each one moves its probability."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from rtree.base.arrays import Flags, Floats, Ints
from rtree.frame.decoding import decoded
from rtree.frame.schema import Predictor
from rtree.inspection.partial_dependence import partial_dependence
from rtree.metrics.delong import paired_test
from rtree.metrics.ranking import rank_scores
from rtree.printing.sentences import Wording
from rtree.reporting.analysis.bands import COLUMNS, MISSING, observed_rates
from rtree.reporting.contenders.contender import Contender
from rtree.reporting.study import Study
from rtree.reporting.validation import TEST, TRAINING

# Every row is scored once for each predictor and shuffle, so wide data get fewer of both.
SCORINGS = 200_000
FEWEST_ROWS_OF_A_CLASS, MOST_ROWS_OF_A_CLASS = 250, 5000
MOST_SHUFFLES = 3

# The first drivers get a curve and a direction in any case, and these many if beyond chance.
MOST_CURVES, MOST_CLEAR_CURVES = 6, 12
# A curve goes one way if its ends lie this share of its range apart.
ONE_WAY = 0.4
DEPENDENCE_ROWS = 300
GRID_POINTS, MOST_LEVELS = 21, 10
# A curve spans the middle of the data, where the model has rows to go by.
GRID_RANGE = (0.01, 0.99)
LARGEST_DRAWN = 1e300


class Driver(NamedTuple):
    wording: Wording
    # The coded values at which `curve`, the partial dependence, is taken.
    grid: Floats
    curve: pd.Series
    observed: pd.DataFrame

    def direction(self) -> str:
        """Finish the sentence "The event is likelier when it is …"."""
        means = self.curve.to_numpy()
        if not np.ptp(means):  # All that counts is whether there is a value.
            rates = self.observed["predicted"]
            if MISSING not in rates.index or len(rates) < 2:
                return ""
            return "missing" if rates.idxmax() == MISSING else "present"
        if self.wording.has_levels:
            return self.wording.value(self.grid[means.argmax()])
        low, high = ("earlier", "later") if self.wording.is_time else ("lower", "higher")
        if abs(means[-1] - means[0]) >= ONE_WAY * np.ptp(means):
            return high if means[-1] > means[0] else low
        least, most = sorted(means[[0, -1]])
        if means.max() - most > least - means.min():
            return "in the middle"
        return "at either end"


def permutation_importance(
    study: Study, model: Contender, rng: np.random.Generator
) -> pd.DataFrame:
    """Return the fall in test AUC when each predictor is shuffled, with DeLong's interval."""
    all_rows = model.code(study.x(TEST))
    names, positions = study.rows.schema.names, model.positions()
    most = SCORINGS // (2 * max(len(positions), 1))
    most = min(max(most, FEWEST_ROWS_OF_A_CLASS), MOST_ROWS_OF_A_CLASS)
    chosen = _some_of_each_class(study.is_event(TEST), most, rng)
    x, is_event = all_rows.take(chosen, axis=1), study.is_event(TEST)[chosen]
    n_shuffles = int(np.clip(SCORINGS // x.size, 1, MOST_SHUFFLES))
    intact = rank_scores(model.probabilities(x), is_event, study.clusters(chosen))
    shuffled, falls = np.tile(x, n_shuffles), np.zeros((len(names), 3))
    for variable, own in positions.items():
        draws = [
            rng.choice(all_rows.shape[1], len(chosen), replace=False) for _ in range(n_shuffles)
        ]
        shuffled[own] = all_rows[own][:, np.concatenate(draws)]
        scores = model.probabilities(shuffled).reshape(n_shuffles, -1)
        shuffled[own] = np.tile(x[own], n_shuffles)
        rankings = [rank_scores(each, is_event) for each in scores]
        estimates = [
            [intact.auc() - each.auc(), *(paired_test(intact, each).interval or ())]
            for each in rankings
        ]
        falls[variable] = np.mean(estimates, axis=0)
    table = pd.DataFrame(falls, pd.Index(names, name="predictor"), ["auc_drop", "low", "high"])
    return table.sort_values("auc_drop", ascending=False, kind="stable")


def describe_drivers(
    study: Study,
    model: Contender,
    chances: Floats,
    importance: pd.DataFrame,
    rng: np.random.Generator,
) -> dict[str, Driver]:
    """Return how the leading predictors move the model, whose test `chances` these are."""
    schema, x, positions = study.rows.schema, study.x(TEST), model.positions()
    x = x.take(rng.permutation(x.shape[1])[:DEPENDENCE_ROWS], axis=1)
    leading = [
        name for name in importance.index[importance["auc_drop"] > 0] if name not in study.private
    ]
    clear = importance.index[:MOST_CLEAR_CURVES][importance["low"][:MOST_CLEAR_CURVES] > 0]
    drivers = {}
    for name in dict.fromkeys([*leading[:MOST_CURVES], *filter(clear.__contains__, leading)]):
        variable = schema.names.index(name)
        values = study.rows.x[variable, study.within(TRAINING)]
        grid, labels = _grid(schema.predictors[variable], values)
        # Every row gets a value, so none is flagged as missing.
        given = x.copy()
        given[variable] = grid[0]
        position = positions[variable][0]
        codes, places = np.unique(model.inputs[position].code(grid), return_inverse=True)
        means = partial_dependence(
            model.fit, model.code(given), position, codes, study.event, n_jobs=model.n_jobs
        )
        curve = pd.Series(means[places], labels.rename(name), name="probability")
        wording = Wording(schema.predictors[variable], study.rows.x[variable])
        observed = observed_rates(study, variable, wording, grid, chances)
        drivers[name] = Driver(wording, grid, curve, observed)
    return drivers


def with_directions(importance: pd.DataFrame, drivers: dict[str, Driver]) -> pd.DataFrame:
    """Add the `direction` of each driver that is beyond chance."""
    directions = [
        drivers[name].direction() if low > 0 and name in drivers else ""
        for name, low in importance["low"].items()
    ]
    return importance.assign(direction=directions)


def rate_table(drivers: dict[str, Driver]) -> pd.DataFrame:
    """Return the observed and the predicted rate of each driver's bands."""
    levels = ["predictor", "band"]
    if not drivers:
        return pd.DataFrame(index=pd.MultiIndex.from_tuples([], names=levels), columns=COLUMNS[1:])
    tables = {name: each.observed[COLUMNS[1:]] for name, each in drivers.items()}
    return pd.concat(tables, names=levels)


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
    return grid, pd.Index(decoded(predictor, grid))
