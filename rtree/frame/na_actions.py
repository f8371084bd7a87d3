"""R's treatments of missing values. Each works on a frame, and as the `na_action` of a fit."""

from typing import Any, cast

import numpy as np
import pandas as pd

from rtree.base.arguments import checked
from rtree.base.arrays import Floats
from rtree.base.errors import ArgumentError, DataError
from rtree.base.messages import listing, suggest
from rtree.columns.coercion import as_factor
from rtree.columns.column import read_column
from rtree.columns.source import as_pandas
from rtree.frame.schema import NaRule

RULES = ("na_rpart", "na_omit", "na_fail", "na_roughfix", "na_pass")


@checked
def na_omit(object: Any) -> Any:
    """Drop every row that has a missing value.

    Args:
        object: A table or a Series.

    Returns:
        The complete rows, with their own index.

    >>> import rtree as rt
    >>> rt.na_omit({"x": [1, None, 3], "g": ["a", "b", None]}).index.tolist()
    [0]
    """
    return _as_pandas(object).dropna()


@checked
def na_fail(object: Any) -> Any:
    """Return the data if they are complete, and raise a `DataError` if not.

    Args:
        object: A table or a Series.

    >>> import rtree as rt
    >>> rt.na_fail(rt.data("iris")).shape
    (150, 5)
    """
    data = _as_pandas(object)
    missing = pd.DataFrame(data).isna().any()
    refuse_missing([str(name) for name in missing.index[missing]])
    return data


@checked
def na_rpart(x: Any) -> pd.DataFrame:
    """Drop the rows that lack the response or all of the predictors: rpart's default.

    Args:
        x: A table whose first column is the response.

    >>> import rtree as rt
    >>> rt.na_rpart({"y": [1, None, 3, 4], "a": [1, 2, None, None], "b": [1, 2, 3, None]}).shape
    (2, 3)
    """
    data = as_pandas(x, "x")
    present = data.notna().to_numpy()
    return data[present[:, :1].all(axis=1) & present[:, 1:].any(axis=1)]


@checked
def na_roughfix(object: Any) -> Any:
    """Fill missing values with the median, or the most frequent level (the first, in a tie).

    As an `na_action` it fills the predictors only. Rows that lack the response are dropped,
    where R would make one up.

    Args:
        object: A table, a Series or a numeric matrix. It is not changed.

    Returns:
        A filled copy.

    >>> import rtree as rt
    >>> rt.na_roughfix({"x": [1, None, 4], "g": ["a", "a", None]}).values.tolist()
    [[1.0, 'a'], [2.5, 'a'], [4.0, 'a']]
    """
    data = _as_pandas(object)
    if isinstance(data, pd.Series):
        return _filled(data)
    filled = data.copy()
    for position in np.flatnonzero(data.isna().any()):
        filled.isetitem(position, _filled(data.iloc[:, position]).array)
    return filled.to_numpy() if isinstance(object, np.ndarray) else filled


def _filled(series: pd.Series) -> pd.Series:
    name, missing = str(series.name), series.isna().to_numpy()
    if not missing.any():
        return series.copy()
    column = read_column(series.array, name)
    if column.kind == "numeric" and series.dtype.kind != "m":
        values = np.where(missing, rough_value(column.values, False, name), column.values)
        return pd.Series(values, index=series.index, name=series.name)
    if column.kind in ("numeric", "date", "datetime"):
        return series.fillna(series.dropna().infer_objects().median())
    codes = as_factor(column, name).values
    return series.mask(missing, series.iloc[np.argmax(codes == rough_value(codes, True, name))])


def rough_value(values: Floats, is_categorical: bool, name: str) -> float:
    """Return the median of numbers, or the first of the most frequent codes."""
    known = values[~np.isnan(values)]
    if not len(known):
        raise DataError(
            f"{name!r} has only missing values, so none can be filled in. Leave it out."
        )
    return float(
        np.bincount(known.astype(np.intp)).argmax() if is_categorical else np.median(known)
    )


def refuse_missing(names: list[str]) -> None:
    if names:
        raise DataError(
            f"There are missing values in {listing(names)}. Drop those rows with na_omit, "
            "or fill them with na_roughfix."
        )


def rule_of(na_action: object) -> NaRule:
    """Name an `na_action`. None keeps every row that has a response."""
    if na_action is None:
        return "na_pass"
    if any(na_action is action for action in (na_rpart, na_omit, na_fail, na_roughfix)):
        na_action = cast(Any, na_action).__name__
    if isinstance(na_action, str) and na_action.replace(".", "_") in RULES:
        return cast(NaRule, na_action.replace(".", "_"))
    raise ArgumentError(
        f"na_action must be one of {', '.join(RULES[:-1])} or None, not {na_action!r}."
        f"{suggest(str(na_action), RULES)} Apply any other treatment to the data before fitting."
    )


def _as_pandas(data: Any) -> Any:
    return data if isinstance(data, pd.Series) else as_pandas(data, "object")
