"""Tables as pandas objects that print as R's do, and their conversion to and from arrays."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from rtree.base.errors import DataError
from rtree.printing.tables import format_named_texts, format_text_matrix
from rtree.rcompat.labels import typed_label
from rtree.rcompat.number_format import format_number, format_numbers, r_round


class TableSummary(NamedTuple):
    """The result of `summary` for a table. A one-way table has no test."""

    n_cases: float
    n_vars: int
    statistic: float = np.nan
    parameter: int = 0  # degrees of freedom
    p_value: float = np.nan
    approx_ok: bool = True

    def __repr__(self) -> str:
        cases = format_number(self.n_cases)
        lines = [f"Number of cases in table: {cases} ", f"Number of factors: {self.n_vars} "]
        if self.n_vars > 1:
            chisq, p_value = (
                format_number(own, 4, missing="NaN") for own in (self.statistic, self.p_value)
            )
            lines.append("Test for independence of all factors:")
            lines.append(f"\tChisq = {chisq}, df = {self.parameter}, p-value = {p_value}")
        return "\n".join(
            lines + ["\tChi-squared approximation may be incorrect"] * (not self.approx_ok)
        )


def _keeping_type(name: str) -> Callable[..., Any]:
    """Return pandas' method of this name, made to give a table like the one it is called on."""

    def method(self: Any, *args: Any, **kwargs: Any) -> Any:
        result = getattr(super(_PrintsAsTable, self), name)(*args, **kwargs)
        return type(self)(result) if getattr(result, "ndim", 0) == self.ndim else result

    return method


class _PrintsAsTable:
    """Arithmetic, rounding, sorting and transposing give a table. The rest gives plain pandas."""

    __add__, __radd__ = _keeping_type("__add__"), _keeping_type("__radd__")
    __sub__, __rsub__ = _keeping_type("__sub__"), _keeping_type("__rsub__")
    __mul__, __rmul__ = _keeping_type("__mul__"), _keeping_type("__rmul__")
    __truediv__, __rtruediv__ = _keeping_type("__truediv__"), _keeping_type("__rtruediv__")
    __pow__, __neg__ = _keeping_type("__pow__"), _keeping_type("__neg__")
    sort_values, transpose = _keeping_type("sort_values"), _keeping_type("transpose")

    def round(self: Any, decimals: Any = 0, *args: Any, **kwargs: Any) -> Any:
        """Round as R does, which differs from pandas on near-ties such as 0.15."""
        rounded = _keeping_type("round")(self, decimals, *args, **kwargs)
        if isinstance(decimals, int | np.integer) and np.all(self.dtypes == np.float64):
            rounded.iloc[:] = r_round(self.to_numpy(), int(decimals))
        return rounded

    def summary(self) -> "TableSummary":
        """Count the cases, and test whether all the ways of the table are independent."""
        counts, _ = read_table(self)
        n, ways = counts.sum(), range(counts.ndim)
        if counts.ndim == 1:
            return TableSummary(n, 1)
        with np.errstate(invalid="ignore", divide="ignore"):
            shares = [np.moveaxis(counts, way, 0).reshape(counts.shape[way], -1) for way in ways]
            expected = n * reduce(np.multiply.outer, [own.sum(axis=1) / n for own in shares])
            statistic = float(((counts - expected) ** 2 / expected).sum())
        df = counts.size - 1 - sum(size - 1 for size in counts.shape)
        p_value = float(special.chdtrc(df, statistic))
        return TableSummary(n, counts.ndim, statistic, df, p_value, bool((expected >= 5).all()))

    def __repr__(self: Any) -> str:
        try:
            values, axes = read_table(self)
        except DataError:  # It has been given text, or labels that no table has.
            return super().__repr__()
        if not values.size:
            return f"< table of extent {' x '.join(map(str, values.shape))} >"
        return _format_table(self._cells(values), axes)

    def _cells(self, values: np.ndarray) -> np.ndarray:
        if values.dtype.kind == "f":
            texts = np.array(format_numbers(values, missing="NaN")).reshape(values.shape)
            return np.where(np.isnan(values), "", texts)
        texts = values.astype(str)
        return np.char.rjust(texts, np.char.str_len(texts).max())


class Counts(_PrintsAsTable, pd.Series):
    """A one-way table: a Series that prints as R's table.

    Arithmetic, rounding and sorting give a table again. Other methods give plain pandas objects.
    """


class CrossTable(_PrintsAsTable, pd.DataFrame):
    """A table of two or more ways: a data frame that prints as R's table.

    The third and later ways are outer levels of the columns. Arithmetic, rounding and transposing
    give a table again. Other methods give plain pandas objects.
    """


class MatrixTable(CrossTable):
    """A two-way table that prints as R's matrices do, each column with its own decimals."""

    def _cells(self, values: np.ndarray) -> np.ndarray:
        return np.array([format_numbers(column, missing="NaN") for column in values.T]).T


Table = Counts | CrossTable


def as_table(values: np.ndarray, axes: Sequence[pd.Index]) -> Table:
    """Label an array that has a dimension for each of `axes`."""
    if len(axes) == 1:
        return Counts(values, index=axes[0])
    columns = axes[1] if len(axes) == 2 else pd.MultiIndex.from_product(axes[:0:-1])
    return CrossTable(values.reshape((len(axes[0]), len(columns)), order="F"), axes[0], columns)


def read_table(table: Any) -> tuple[np.ndarray, list[pd.Index]]:
    """Undo `as_table`. Any Series, data frame, dict or array of numbers will do."""
    if isinstance(table, dict):
        table = pd.Series(table)
    if not isinstance(table, pd.Series | pd.DataFrame):
        values = _numbers(np.asarray(table, object))
        return values, [pd.RangeIndex(size) for size in values.shape]
    values, axes = _numbers(table.to_numpy()), list(table.axes)
    is_grid = axes[0].nlevels == 1
    if is_grid and (columns := axes[-1]).nlevels > 1:
        axes[1:] = [columns.unique(level) for level in reversed(range(columns.nlevels))]
        is_grid = not values.size or pd.MultiIndex.from_product(axes[:0:-1]).equals(columns)
    if not is_grid:
        raise DataError(
            "A table needs one level of row labels, and a column for each combination of the "
            "other labels. Make it with table() or xtabs()."
        )
    return values.reshape(tuple(map(len, axes)), order="F"), axes


def _numbers(values: np.ndarray) -> np.ndarray:
    if values.dtype == object and values.ndim:
        values = pd.Series(values.ravel()).infer_objects().to_numpy().reshape(values.shape)
    if values.size and values.dtype.kind not in "iuf":
        raise DataError("A table must hold numbers. To count labels, call table() on them first.")
    return values


def _format_table(cells: np.ndarray, axes: list[pd.Index]) -> str:
    titles = ["" if axis.name is None else str(axis.name) for axis in axes]
    labels = [
        [("<NA>" if way < 2 else "NA") if pd.isna(value) else typed_label(value) for value in axis]
        for way, axis in enumerate(axes)
    ]
    if cells.ndim == 1:
        return f"{titles[0]}\n{format_named_texts(cells.tolist(), labels[0])}"
    pages = []
    for backwards in np.ndindex(cells.shape[:1:-1]):
        at = backwards[::-1]
        columns = cells[:, :, *at].T.tolist()
        page = format_text_matrix(columns, labels[0], labels[1], titles=(titles[0], titles[1]))
        heading = ", ".join(f"{titles[way]} = {labels[way][i]}" for way, i in enumerate(at, 2))
        pages.append(f", , {heading}\n\n{page}\n" if at else page)
    return "\n".join(pages)
