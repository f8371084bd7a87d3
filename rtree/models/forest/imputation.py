"""`rfImpute`: filling gaps from the rows that a forest finds similar."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rtree.base.arguments import check_count
from rtree.base.arrays import Flags, Floats
from rtree.base.errors import ArgumentError, DataError
from rtree.base.messages import counted, listing
from rtree.columns.column import SECONDS_PER_DAY
from rtree.columns.source import Source
from rtree.frame.incomplete_rows import fill_missing
from rtree.frame.model_frame import ModelFrame, open_data
from rtree.frame.schema import Predictor
from rtree.models.forest.fitting import fit_forest
from rtree.models.forest.forwarding import read_forwarded
from rtree.models.forest.results import labelled_responses
from rtree.models.limits import check_proximity_size, check_tree_count


def rfImpute(
    x: Any, y: Any = None, iter: int = 5, ntree: int = 300, *, data: Any = None, **options: Any
) -> pd.DataFrame:
    """Fill the predictors' gaps from similar rows, and return the response and the predictors.

    Gaps start at medians and commonest levels. Each round grows a forest, then sets a number to
    the mean of the known values, weighted by proximity, and a level to the one whose rows are
    closest on average. The response shapes the values, so a model's error on the result is too
    hopeful; `randomForest` takes gaps as they are.

    Args:
        x: The predictors, or a formula of plain columns.
        y: The response, which must have no gaps.
        iter: The number of rounds.
        ntree: The number of trees in each round.
        data: The formula's data.
        options: Passed on to `randomForest`. ``do_trace=False`` prints nothing.

    >>> import rtree as rt
    >>> iris = rt.data("iris")
    >>> iris.loc[0, "Sepal.Width"] = None
    >>> filled = rt.rfImpute("Species ~ .", iris, iter=1, seed=1, do_trace=False)
    >>> round(float(filled.loc[0, "Sepal.Width"]), 1)
    3.4
    """
    if data is not None and (y is not None or not isinstance(x, str)):
        raise ArgumentError("Give either a formula and data, or the predictors x and response y.")
    second = y if data is None else data
    rounds, ntree = check_count("iter", iter, 1), check_tree_count("ntree", ntree)
    fixed = ["ntree", "proximity", "keep_forest", "na_action"]
    rows, shared = read_forwarded(rfImpute, x, second, {"do_trace": ntree} | options, fixed)
    _check_imputable(rows)
    settings = replace(shared, ntree=ntree, proximity=True, keep_forest=False)
    gaps, predictors = np.isnan(rows.x), rows.schema.predictors
    fill_missing(rows.x, predictors)
    for _ in range(rounds if gaps.any() else 0):
        proximity = fit_forest(rows, settings).proximities
        assert proximity is not None
        for variable in np.flatnonzero(gaps.any(axis=1)):
            _refill(rows.x[variable], gaps[variable], predictors[variable], proximity)
        del proximity  # so that the next round's matrix does not have to fit beside it
    source = open_data(x, second) if isinstance(x, str) else Source(x, "x")
    return _completed(source, rows, gaps)


def _check_imputable(rows: ModelFrame) -> None:
    if rows.n_dropped:
        raise DataError(
            f"The response is missing in {counted(rows.n_dropped, 'row')}. Leave those rows out."
        )
    if computed := [predictor.name for predictor in rows.schema.predictors if predictor.expression]:
        raise ArgumentError(
            f"rfImpute fills columns, not computed terms such as {listing(computed)}. "
            "Add them to the data first."
        )
    remedy = "randomForest takes gaps as they are, and na_roughfix fills any number of rows."
    check_proximity_size(len(rows.y), len(rows.y), remedy)


def _refill(values: Floats, is_gap: Flags, predictor: Predictor, proximity: Floats) -> None:
    """Update one variable's gaps. A row that is close to no known value keeps what it has."""
    closeness, known = proximity[np.ix_(is_gap, ~is_gap)], values[~is_gap]
    totals = closeness.sum(axis=1)
    if predictor.kind in ("factor", "logical"):
        order = np.argsort(known, kind="stable")
        levels, starts, sizes = np.unique(known[order], return_index=True, return_counts=True)
        means = np.add.reduceat(closeness[:, order], starts, axis=1) / sizes
        estimates = levels[means.argmax(axis=1)]
    else:
        # R parity: the small addend shrinks each value a little, which decides later splits.
        estimates = closeness @ known / (totals + 1e-8)
    values[is_gap] = np.where(totals > 0, estimates, values[is_gap])


def _completed(source: Source, rows: ModelFrame, gaps: Flags) -> pd.DataFrame:
    """Put the values into the caller's own columns, which keep their types where they can."""
    response = rows.schema.response
    assert response is not None
    if rows.schema.formula and not response.expression:
        outcome = source.array(source.positions[response.name])[rows.rows]
    else:
        outcome = labelled_responses(rows.y, response, rows.index).array
    columns = [pd.Series(outcome, name=response.name)]
    for predictor, values, is_gap in zip(rows.schema.predictors, rows.x, gaps, strict=True):
        column = pd.Series(source.array(source.positions[predictor.name])[rows.rows])
        filled = _filled(column, values, is_gap, predictor) if is_gap.any() else column
        columns.append(filled.rename(predictor.name))
    return pd.concat(columns, axis="columns").set_axis(rows.index)


def _filled(column: pd.Series, values: Floats, is_gap: Flags, predictor: Predictor) -> pd.Series:
    if predictor.kind in ("factor", "logical"):
        # Each gap copies a row that has its level, whatever type the level has.
        levels, examples = np.unique(values[~is_gap], return_index=True)
        donors = np.flatnonzero(~is_gap)[examples[np.searchsorted(levels, values)]]
        return column.take(donors).reset_index(drop=True).infer_objects()
    if predictor.kind == "numeric":
        return pd.Series(pd.to_timedelta(values, "D") if column.dtype.kind == "m" else values)
    seconds = np.round(values) * SECONDS_PER_DAY if predictor.kind == "date" else values
    times = pd.Series(pd.to_datetime(seconds, unit="s", utc=True))
    return times.dt.tz_convert(getattr(column.dtype, "tz", None))
