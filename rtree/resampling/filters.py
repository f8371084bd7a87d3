"""caret's ways to find predictors that add little."""

from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from rtree.base.arguments import check_flag, check_number, checked
from rtree.base.arrays import Floats
from rtree.base.errors import DataError
from rtree.columns.source import as_pandas

FEWEST_COLUMNS_FOR_ONE_PASS = 100
RANK_TOLERANCE = 1e-7


@checked
def nearZeroVar(
    x: Any,
    freqCut: float = 95 / 5,
    uniqueCut: float = 10,
    saveMetrics: bool = False,
    names: bool = False,
) -> Any:
    """Find the columns that are constant, or nearly so.

    R's ``df[, -nzv]`` is ``df.drop(columns=nzv)``.

    Args:
        x: A table.
        freqCut: How many times as common as the next a column's commonest value may be.
        uniqueCut: A column past `freqCut` is flagged if its distinct values are at most this
            percentage of the rows.
        saveMetrics: Whether to return those figures for every column instead.
        names: Accepted for R's sake. The result is always a list of column labels.

    Returns:
        A list of the flagged columns' labels, or with `saveMetrics` a data frame.

    >>> import rtree as rt
    >>> rt.nearZeroVar(rt.data("mlc_churn"))
    ['number_vmail_messages']
    """
    frame = as_frame(x)
    freqCut, uniqueCut = check_number("freqCut", freqCut), check_number("uniqueCut", uniqueCut)
    check_flag("names", names)
    tallies = [column.value_counts().to_numpy() for _, column in frame.items()]
    distinct = np.array([np.count_nonzero(own) for own in tallies])
    ratios = np.array([own[0] / own[1] if own[1:2].any() else 0.0 for own in tallies])
    percentages = 100 * distinct / len(frame)
    flagged = (distinct < 2) | ((ratios > freqCut) & (percentages <= uniqueCut))
    if not check_flag("saveMetrics", saveMetrics):
        return frame.columns[flagged].tolist()
    metrics = {"freqRatio": ratios, "percentUnique": percentages, "zeroVar": distinct < 2}
    return pd.DataFrame(metrics | {"nzv": flagged}, frame.columns)


@checked
def findCorrelation(
    x: Any,
    cutoff: float = 0.9,
    verbose: bool = False,
    names: bool = False,
    exact: bool | None = None,
) -> list[Any]:
    """Find the columns to drop, so that no two of the others are correlated above `cutoff`.

    Of such a pair, the one with the larger mean absolute correlation goes.

    Args:
        x: A correlation matrix, such as ``df.corr()``.
        cutoff: The largest absolute correlation to keep.
        verbose: Whether to print the columns that go.
        names: Accepted for R's sake. The result is always a list of column labels.
        exact: Whether to find the means anew after each drop; by default under 100 columns.

    Returns:
        A list of the labels of the columns to drop.

    >>> import rtree as rt
    >>> rt.findCorrelation(rt.data("iris").corr(numeric_only=True))
    ['Petal.Length']
    """
    frame, cutoff = as_frame(x), check_number("cutoff", cutoff, 0, 1)
    check_flag("names", names)
    is_numeric = all(dtype.kind in "fiu" for dtype in frame.dtypes)
    if (
        not is_numeric
        or len(frame) != frame.shape[1]
        or not np.allclose(frame, frame.T, equal_nan=True)
    ):
        raise DataError("x must be a correlation matrix, such as df.corr(numeric_only=True).")
    sizes = np.abs(frame.to_numpy(np.float64))
    if np.isnan(sizes).any():
        raise DataError("x has missing correlations. Drop the constant columns: see nearZeroVar().")
    if len(sizes) < FEWEST_COLUMNS_FOR_ONE_PASS if exact is None else check_flag("exact", exact):
        positions = _drop_in_turn(sizes, cutoff)
    else:
        later, earlier = np.nonzero(np.tril(sizes, -1) > cutoff)
        means = sizes.mean(axis=0)
        loses = means[later] > means[earlier]
        positions = pd.unique(np.append(later[loses], earlier[~loses])).tolist()
    dropped = frame.columns[positions].tolist()
    if check_flag("verbose", verbose):
        print(f"Correlated above {cutoff:g}: {', '.join(map(str, dropped)) or 'none'}")
    return dropped


@checked
def findLinearCombos(x: Any) -> dict[str, list[Any]]:
    """Find the columns that are weighted sums of earlier ones.

    Args:
        x: A table or matrix of numbers.

    Returns:
        A dict. "remove" lists those columns, and "linearCombos" each of them with its parts.

    >>> import rtree as rt
    >>> rt.findLinearCombos({"a": [1, 0, 2], "b": [0, 1, 1], "total": [1, 1, 3]})
    {'linearCombos': [['total', 'a', 'b']], 'remove': ['total']}
    """
    frame = as_frame(x)
    if not all(dtype.kind in "fiub" for dtype in frame.dtypes) or frame.isna().any(axis=None):
        raise DataError("x must hold numbers, with none missing. For factors, see dummyVars().")
    triangle = np.linalg.qr(frame.to_numpy(np.float64), mode="r")
    if not np.isfinite(sizes := np.linalg.norm(triangle, axis=0)).all():
        raise DataError("x has values that are infinite, or too large to square.")
    triangle /= np.where(sizes > 0, sizes, 1)
    kept, combinations, basis = list[int](), [], np.empty((len(triangle), 0))
    for at, column in enumerate(triangle.T):
        rest = column - basis @ (basis.T @ column)
        rest -= basis @ (basis.T @ rest)  # Once more, for what rounding left.
        if (size := np.linalg.norm(rest)) > RANK_TOLERANCE:
            kept.append(at)
            basis = np.column_stack([basis, rest / size])
        else:
            is_part = np.abs(np.linalg.lstsq(triangle[:, kept], column)[0]) > RANK_TOLERANCE
            combinations.append(frame.columns[[at, *compress(kept, is_part)]].tolist())
    return {"linearCombos": combinations, "remove": [own[0] for own in combinations]}


def _drop_in_turn(sizes: Floats, cutoff: float) -> list[int]:
    sizes = sizes - np.diag(sizes.diagonal())
    order = np.argsort(-sizes.sum(axis=0), kind="stable")
    sizes, kept = sizes[np.ix_(order, order)], np.ones(len(order), bool)
    for i, j in zip(*np.nonzero(np.triu(sizes) > cutoff), strict=True):
        if kept[i] and kept[j]:
            kept[i if sizes[i, kept].sum() > sizes[j, kept].sum() else j] = False
    return order[~kept].tolist()


def as_frame(x: Any, argument: str = "x") -> pd.DataFrame:
    frame = pd.DataFrame(x) if isinstance(x, pd.Series | np.ndarray) else as_pandas(x, argument)
    if frame.empty:
        raise DataError(f"{argument} has no rows or no columns.")
    return frame
