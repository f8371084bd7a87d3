"""`rfImpute`: filling missing values from the rows that a forest finds similar."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rtree.base.arguments import check_count
from rtree.base.arrays import Flags, Floats
from rtree.base.errors import ArgumentError, DataError
from rtree.base.messages import counted, listing
from rtree.columns.source import Source
from rtree.formulas.terms import is_formula
from rtree.frame.decoding import decoded
from rtree.frame.incomplete_rows import fill_missing
from rtree.frame.model_frame import ModelFrame, open_data
from rtree.frame.schema import Predictor
from rtree.models.forest.fitting import fit_forest
from rtree.models.forest.forwarding import read_forwarded
from rtree.models.limits import check_proximity_size, check_tree_count
from rtree.models.predictions import labelled_responses


def rfImpute(
    x: Any, y: Any = None, iter: int = 5, ntree: int = 300, *, data: Any = None, **options: Any
) -> pd.DataFrame:
    """Fill missing predictors from similar rows, and return the response and the predictors.

    They start at medians and commonest levels. Each round grows a forest, then sets a number to
    the mean of the known values, weighted by proximity, and a level to the one whose rows are
    closest on average. The response shapes the values, so a model's error on the result is too
    hopeful; `randomForest` needs no filling.

    Args:
        x: The predictors, or a formula of plain columns.
        y: The response, which must not be missing.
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
    if data is not None and (y is not None or not is_formula(x)):
        raise ArgumentError("Give either a formula and data, or the predictors x and response y.")
    second = y if data is None else data
    rounds, ntree = check_count("iter", iter, 1), check_tree_count("ntree", ntree)
    fixed = ["ntree", "proximity", "keep_forest", "na_action"]
    rows, shared = read_forwarded(rfImpute, x, second, {"do_trace": ntree} | options, fixed)
    _check_imputable(rows)
    settings = replace(shared, ntree=ntree, proximity=True, keep_forest=False)
    missing, predictors = np.isnan(rows.x), rows.schema.predictors
    fill_missing(rows.x, predictors)
    for _ in range(rounds if missing.any() else 0):
        proximity = fit_forest(rows, settings).proximities
        assert proximity is not None
        for variable in np.flatnonzero(missing.any(axis=1)):
            _refill(rows.x[variable], missing[variable], predictors[variable], proximity)
        del proximity  # so that the next round's matrix does not have to fit beside it
    source = open_data(x, second) if is_formula(x) else Source(x, "x")
    return _completed(source, rows, missing)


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
    remedy = "randomForest needs no filling, and na_roughfix fills any number of rows."
    check_proximity_size(len(rows.y), len(rows.y), remedy)


def _refill(values: Floats, is_missing: Flags, predictor: Predictor, proximity: Floats) -> None:
    """Update one variable's missing values. A row close to no known value keeps what it has."""
    closeness, known = proximity[np.ix_(is_missing, ~is_missing)], values[~is_missing]
    totals = closeness.sum(axis=1)
    if predictor.kind in ("factor", "logical"):
        order = np.argsort(known, kind="stable")
        levels, starts, sizes = np.unique(known[order], return_index=True, return_counts=True)
        means = np.add.reduceat(closeness[:, order], starts, axis=1) / sizes
        estimates = levels[means.argmax(axis=1)]
    else:
        # R parity: the small addend shrinks each value a little, which decides later splits.
        estimates = closeness @ known / (totals + 1e-8)
    values[is_missing] = np.where(totals > 0, estimates, values[is_missing])


def _completed(source: Source, rows: ModelFrame, missing: Flags) -> pd.DataFrame:
    """Put the values into the caller's own columns, which keep their types where they can."""
    response = rows.response
    if rows.schema.formula and not response.expression:
        outcome = source.array(source.positions[response.name])[rows.rows]
    else:
        outcome = labelled_responses(rows.y, response, rows.index).array
    columns = [pd.Series(outcome, name=response.name)]
    for predictor, values, is_missing in zip(rows.schema.predictors, rows.x, missing, strict=True):
        column = pd.Series(source.array(source.positions[predictor.name])[rows.rows])
        filled = _filled(column, values, is_missing, predictor) if is_missing.any() else column
        columns.append(filled.rename(predictor.name))
    return pd.concat(columns, axis="columns").set_axis(rows.index)


def _filled(
    column: pd.Series, values: Floats, is_missing: Flags, predictor: Predictor
) -> pd.Series:
    if predictor.kind in ("factor", "logical"):
        # Each missing value copies a row that has its level, whatever type the level has.
        levels, examples = np.unique(values[~is_missing], return_index=True)
        donors = np.flatnonzero(~is_missing)[examples[np.searchsorted(levels, values)]]
        return column.take(donors).reset_index(drop=True).infer_objects()
    if predictor.kind == "numeric":
        return pd.Series(pd.to_timedelta(values, "D") if column.dtype.kind == "m" else values)
    times = pd.Series(decoded(predictor, np.round(values) if predictor.kind == "date" else values))
    return times.dt.tz_localize("UTC").dt.tz_convert(getattr(column.dtype, "tz", None))
