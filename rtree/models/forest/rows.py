"""The training and test rows of a forest, from a formula or from x and y."""

from typing import Any

import numpy as np

from rtree.base.errors import ArgumentError, DataError, warn
from rtree.base.messages import counted, listing
from rtree.columns.coercion import conform
from rtree.columns.column import Column
from rtree.columns.levels import code_levels
from rtree.columns.source import Source
from rtree.formulas.terms import is_formula
from rtree.frame.model_frame import ModelFrame, model_frame, model_frame_xy, open_data
from rtree.frame.rows import read_vector
from rtree.frame.schema import Response, Schema

# A numeric response with no more values than this is probably meant as classes.
FEW_VALUES = 5


def read_training(
    first: Any,
    second: Any,
    *,
    weights: Any = None,
    strata: Any = None,
    subset: Any = None,
    na_action: Any = None,
) -> tuple[ModelFrame, Column | None]:
    """Read a formula and its data, or predictors and a response. Also return the strata."""
    shared: dict[str, Any] = {
        "weights": weights,
        "subset": subset,
        "na_action": na_action,
        "response": "as_is",
        "infinite": "error",
        "per_row": {"strata": strata},
    }
    if is_formula(first):
        rows = model_frame(
            first, second, interactions=True, needs_response=False, removed_count=False, **shared
        )
    else:
        rows = model_frame_xy(first, second, **shared)
    response = rows.schema.response
    if response is not None and not response.levels:
        _check_numbers(rows, response)
    if strata is None:
        return rows, None
    source = open_data(first, second) if is_formula(first) else Source(first, "x")
    return rows, read_vector(strata, "strata", source)


def read_test(schema: Schema, xtest: Any, ytest: Any) -> ModelFrame | None:
    """Code the test rows. Without `ytest`, their responses are NaN."""
    if xtest is None:
        if ytest is not None:
            raise ArgumentError("ytest needs the predictors of its rows. Pass them as xtest.")
        return None
    response = schema.response
    if response is None:
        raise ArgumentError("xtest needs a response to predict; this forest is unsupervised.")
    scope = schema.open(xtest, "xtest")
    if not scope.n_rows:
        raise DataError("xtest has no rows. Leave it out.")
    x, y = schema.encode_predictors(scope, None, "warn"), np.full(scope.n_rows, np.nan)
    if ytest is not None:
        column = read_vector(ytest, "ytest", scope.source)
        if response.levels:
            y = code_levels(column, response.levels, "ytest", [], response.originals).copy()
        else:
            y = conform(column, "numeric", "ytest").values.copy()
        if n_bad := int(np.count_nonzero(~np.isfinite(y))):
            wanted = f"one of {listing(response.levels)}" if response.levels else "a finite number"
            raise DataError(
                f"ytest is not {wanted} in {counted(n_bad, 'row')}. Leave those rows out."
            )
    return ModelFrame(schema, x, y, None, None, scope.source.index, np.arange(len(y)), 0)


def check_learnable(rows: ModelFrame) -> None:
    """Refuse rows that a classifier cannot be grown on."""
    response = rows.schema.response
    if response is not None:
        if not response.levels:
            return
        sizes = np.bincount(rows.y.astype(np.intp), minlength=len(response.levels))
        if not sizes.all():
            empty = listing([response.levels[code] for code in np.flatnonzero(sizes == 0)])
            raise DataError(
                f"The response {response.name} has no rows of {empty}. Drop unused classes with "
                f".cat.remove_unused_categories(), or write factor({response.name}) in the formula."
            )
    if all(np.array_equal(values[1:], values[:-1], equal_nan=True) for values in rows.x):
        raise DataError(
            f"Every predictor ({listing(rows.schema.names)}) is the same in all rows, so no tree "
            "can be split. Add a predictor that varies."
        )


def _check_numbers(rows: ModelFrame, response: Response) -> None:
    name, y = response.name, rows.y
    if y.ndim != 1:
        raise DataError(f"A forest needs a response of one column, but {name} has two.")
    if len(np.unique(y[:100])) <= FEW_VALUES and (count := len(np.unique(y))) <= FEW_VALUES:
        warn(
            f"The response {name} is numeric, so this is a regression, as in R, although it has "
            f"only {counted(count, 'distinct value')}. To classify, write factor({name}) on the "
            "left of the formula, or convert it to a Categorical."
        )
