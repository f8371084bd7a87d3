"""What a proximity matrix shows: `MDSplot`, `outlier` and `classCenter`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rtree.base.arguments import check_count, check_flag, checked
from rtree.base.arrays import Flags, Floats, Ints
from rtree.base.errors import ArgumentError, DataError
from rtree.base.messages import counted
from rtree.base.pairing import check_same_rows, row_labels
from rtree.base.threads import spans
from rtree.columns.coercion import as_factor
from rtree.columns.column import as_array, read_column
from rtree.columns.source import as_pandas
from rtree.frame.na_actions import na_roughfix
from rtree.models.fit import Fit
from rtree.models.forest.fit import ForestFit, check_forest
from rtree.models.forest.ties import largest_in_rows
from rtree.plots.parameters import graphical

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_DIMENSIONS_DRAWN = 8
ROWS_PER_BLOCK = 256
# Scales the median absolute deviation to the standard deviation of normal data.
MAD_TO_SD = 1.4826


@graphical
def MDSplot(
    rf: ForestFit,
    fac: Any = None,
    k: int = 2,
    palette: Sequence[str] | None = None,
    pch: Any = None,
    *,
    plot: bool = True,
    ax: "Axes | None" = None,
) -> Any:
    """Draw the training rows so that those which often share a leaf lie close; return the Axes.

    The coordinates are the classical scaling of 1 - proximity. The sign of each is arbitrary.

    Args:
        rf: A forest fitted with ``proximity=True``.
        fac: The group to colour each row by; by default a classifier's own response.
        k: The number of dimensions. With more than two, each pair gets a panel.
        palette: A colour for each group.
        pch: R's symbol: one, one for each group, or one for each row that is its group's.
        plot: If False, return the coordinates instead, as a frame.
        ax: Axes to draw on.

    >>> import rtree as rt
    >>> forest = rt.randomForest("Species ~ .", data=rt.data("iris"), proximity=True, seed=1)
    >>> rt.MDSplot(forest, plot=False).columns.tolist()
    ['Dim 1', 'Dim 2']
    """
    matrix, index = _proximity_of(check_forest("MDSplot", rf))
    plot = check_flag("plot", plot)
    k = check_count("k", k, 1, min(len(matrix) - 1, MOST_DIMENSIONS_DRAWN if plot else len(matrix)))
    if fac is None and rf.type == "classification":
        fac = rf.y
    groups = None if fac is None else _groups(fac, "fac", len(matrix), rf=index)
    if palette is not None and (groups is None or len(palette) != len(groups.categories)):
        raise ArgumentError("palette must have one colour for each level of fac.")
    points = scaled_points(inner_products(1 - matrix), k)
    if not plot:
        return pd.DataFrame(points, index, [f"Dim {number}" for number in range(1, k + 1)])

    from rtree.plots.forest_rows import plot_coordinates

    return plot_coordinates(points, groups, palette, pch, ax)


@checked
def outlier(x: Any, cls: Any = None) -> pd.Series:
    """Measure how far each row lies from the others of its class. Above about 10 is far.

    The measure is n over the sum of the row's squared proximities within its class, less the
    class's median and divided by its MAD.

    Args:
        x: A forest fitted with ``proximity=True``, or a proximity matrix.
        cls: Each row's class; by default a classifier's own response, or else one class for all.

    >>> import rtree as rt
    >>> forest = rt.randomForest("Species ~ .", data=rt.data("iris"), proximity=True, seed=1)
    >>> bool(rt.outlier(forest).loc[106] > 10)
    True
    """
    if isinstance(x, Fit):
        forest = check_forest("outlier", x)
        matrix, index = _proximity_of(forest)
        cls = forest.y if cls is None and forest.type == "classification" else cls
    else:
        matrix, index = _read_proximity(x, "x")
    labels = index if isinstance(x, Fit | pd.DataFrame) else None
    codes = (
        np.zeros(len(matrix)) if cls is None else _groups(cls, "cls", len(matrix), x=labels).codes
    )
    closeness = np.empty(len(matrix))
    for rows in spans(len(matrix), ROWS_PER_BLOCK):
        block = slice(rows.start, rows.stop)
        within = matrix[block] * (codes[block, None] == codes)
        closeness[block] = np.einsum("ij,ij->i", within, within)
    measure = len(matrix) / np.where(closeness == 0, 1, closeness)
    for code in np.unique(codes):
        centred = measure[codes == code] - np.median(measure[codes == code])
        with np.errstate(divide="ignore", invalid="ignore"):
            measure[codes == code] = centred / (MAD_TO_SD * np.median(np.abs(centred)))
    return pd.Series(measure, index, name="outlier")


@checked
def classCenter(x: Any, label: Any, prox: Any, nNbr: int | None = None) -> pd.DataFrame:
    """Return a typical row of each class, in order of first appearance.

    For each class this finds the row that has most of that class among its nearest neighbours, and
    takes the medians, or the commonest levels, of those neighbours.

    Args:
        x: The predictors.
        label: Each row's class.
        prox: The rows' proximity matrix.
        nNbr: How many neighbours a row has; by default one fewer than the smallest class.

    >>> import rtree as rt
    >>> iris = rt.data("iris")
    >>> x, y = iris.drop(columns="Species"), iris["Species"]
    >>> forest = rt.randomForest(x, y, proximity=True, seed=1)
    >>> float(rt.classCenter(x, y, forest.proximity).loc["setosa", "Petal.Width"])
    0.2
    """
    frame, (matrix, _) = as_pandas(x, "x"), _read_proximity(prox, "prox")
    if len(frame) != len(matrix):
        raise ArgumentError(f"x has {counted(len(frame), 'row')}, but prox has {len(matrix)}.")
    groups = _groups(label, "label", len(matrix), x=row_labels(x), prox=row_labels(prox))
    fewest = max(np.bincount(groups.codes).min() - 1, 1)
    count = check_count("nNbr", fewest if nNbr is None else nNbr, 1, len(matrix))
    is_near = _nearest(matrix, count)
    order = pd.unique(groups.codes)
    is_member = order[:, None] == groups.codes
    neighbours = np.array([np.count_nonzero(is_near[:, flags], axis=1) for flags in is_member])
    members = [np.flatnonzero(flags) for flags in is_near[largest_in_rows(neighbours)] & is_member]
    columns = [_typical_values(column, members) for _, column in frame.items()]
    table = pd.concat(columns, axis="columns").set_axis(frame.columns, axis="columns")
    return table.set_axis(groups.categories[order])


def _proximity_of(forest: ForestFit) -> tuple[Floats, pd.Index]:
    if (table := forest.proximity) is None:
        raise ArgumentError("This forest has no proximity matrix. Refit with proximity=True.")
    return table.to_numpy(), table.index


def _read_proximity(given: Any, name: str) -> tuple[Floats, pd.Index]:
    matrix = np.asarray(given)
    is_square = matrix.ndim == 2 and 0 < len(matrix) == matrix.shape[1]
    if not is_square or matrix.dtype.kind not in "iuf" or not np.isfinite(matrix.sum()):
        raise ArgumentError(
            f"{name} must be a square matrix of proximities with none missing, "
            "such as the .proximity of a forest fitted with proximity=True."
        )
    index = given.index if isinstance(given, pd.DataFrame) else pd.RangeIndex(len(matrix))
    return matrix.astype(np.float64, copy=False), index


def _groups(given: Any, name: str, n_rows: int, **indexes: pd.Index | None) -> pd.Categorical:
    column = read_column(as_array(given, name), name)
    if len(column.values) != n_rows:
        raise ArgumentError(
            f"{name} has {counted(len(column.values), 'value')}, but the proximity matrix has "
            f"{counted(n_rows, 'row')}. Give one for each row that the forest was fitted on."
        )
    check_same_rows(indexes | {name: row_labels(given)})
    if np.isnan(column.values).any():
        raise DataError(f"{name} has missing values. Give every row a class.")
    factor = as_factor(column, name)
    return pd.Categorical.from_codes(factor.values.astype(int), factor.originals or factor.levels)


def inner_products(distances: Floats) -> Floats:
    """Turn distances, in place, into the products of centred points that lie so far apart."""
    distances *= distances
    means = distances.mean(axis=0)
    distances -= means
    distances -= (means - means.mean())[:, None]
    distances *= -0.5
    return distances


def scaled_points(inner: Floats, k: int) -> Floats:
    """Find only the `k` leading eigenvectors, which takes n² steps where all would take n³."""
    from scipy.sparse.linalg import eigsh

    if not inner.any():
        return np.zeros((len(inner), k))
    start = np.random.default_rng(0).random(len(inner))
    values, vectors = eigsh(inner, k, which="LA", v0=start)
    points = (vectors * np.sqrt(np.maximum(values, 0)))[:, ::-1]
    return points * np.sign(points[np.abs(points).argmax(axis=0), np.arange(k)])


def _nearest(proximity: Floats, count: int) -> Flags:
    """Flag each row's `count` closest rows. Of equally close ones, the earlier come first."""
    is_near = np.empty(proximity.shape, dtype=bool)
    for rows in spans(len(proximity), ROWS_PER_BLOCK):
        block = proximity[rows.start : rows.stop]
        limit = np.sort(block, axis=1)[:, [-count]]
        is_closer, is_tied = block > limit, block == limit
        places_left = count - np.count_nonzero(is_closer, axis=1, keepdims=True)
        is_early = np.cumsum(is_tied, axis=1, dtype=np.int32) <= places_left
        is_near[rows.start : rows.stop] = is_closer | (is_tied & is_early)
    return is_near


def _typical_values(column: pd.Series, groups: Sequence[Ints]) -> pd.Series:
    """Return each group's median or commonest level: what `na_roughfix` would fill in."""
    if column.dtype.kind in "iuf":
        values = column.to_numpy(np.float64, na_value=np.nan)
        known = (values[rows][~np.isnan(values[rows])] for rows in groups)
        return pd.Series([np.median(part) if len(part) else np.nan for part in known])
    parts = (column.iloc[rows].reset_index(drop=True) for rows in groups)
    padded = (part.reindex(range(len(part) + 1)) for part in parts)
    typical = [(na_roughfix(part) if part.notna().any() else part).tail(1) for part in padded]
    return pd.concat(typical, ignore_index=True).infer_objects()
