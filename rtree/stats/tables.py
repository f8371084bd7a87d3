"""R's `table`, `xtabs`, `prop_table`, `margin_table` and `addmargins`."""

import math
from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd

from rtree.base.arguments import check_choice, check_flag, checked
from rtree.base.arrays import Floats, Ints
from rtree.base.errors import ArgumentError, DataError, LimitError, UnknownArgumentError
from rtree.base.limits import MAX_CELLS
from rtree.base.messages import counted, suggest
from rtree.base.pairing import check_same_rows, row_labels
from rtree.columns.coercion import as_factor
from rtree.columns.column import Column, Scalar, as_array, read_column
from rtree.columns.source import as_pandas
from rtree.formulas.terms import FormulaLike
from rtree.stats.table_types import Table, as_table, read_table
from rtree.stats.variables import read_variables

Margin = int | str | Sequence[int | str] | None
MAX_DIMENSIONS = 32  # numpy's limit


def table(
    *vectors: Any,
    useNA: Literal["no", "ifany", "always"] = "no",
    dnn: Sequence[str] | None = None,
    **named: Any,
) -> Table:
    """Count each level of a vector, or each combination of the levels of several.

    Args:
        vectors: Vectors of one length, or one data frame or dict of them. Series must have the same
            index. The first gives the rows and the second the columns; further ones are outer
            levels of the columns.
        useNA: Whether missing values get a row or column of their own.
        dnn: A title for each vector. By default, the names of Series are used if they differ.
        named: More vectors, each with its title.

    >>> import rtree as rt
    >>> iris = rt.data("iris")
    >>> rt.table(species=iris["Species"], wide=iris["Petal.Width"] > 1.6)
                wide
    species      FALSE TRUE
      setosa        50    0
      versicolor    48    2
      virginica      4   46
    """
    check_choice("useNA", useNA, ("no", "ifany", "always"))
    for name, vector in named.items():
        if name == "exclude" or pd.api.types.is_scalar(vector):
            hint = suggest(name, ["useNA", "dnn"]) or " It takes vectors, useNA and dnn."
            raise UnknownArgumentError(f"table() has no argument {name!r}.{hint}")
    titles = [getattr(vector, "name", None) for vector in vectors]
    if len(vectors) == 1 and (isinstance(vectors[0], dict) or hasattr(vectors[0], "columns")):
        (given,) = vectors
        frame = given if isinstance(given, dict) else as_pandas(given)
        titles, vectors = list(frame), tuple(vector for _, vector in frame.items())
    if len(set(titles)) < len(titles):
        titles = [None] * len(titles)
    titles, vectors = [*titles, *named], (*vectors, *named.values())
    if dnn is not None:
        titles = [dnn] if isinstance(dnn, str) else list(dnn)
    if not vectors or len(titles) != len(vectors):
        raise ArgumentError("table() needs at least one vector, and one title in dnn for each.")

    names = [str(title or "a vector of table()") for title in titles]
    columns = list(map(read_column, map(as_array, vectors, names), names))
    if len(set(lengths := [len(column.values) for column in columns])) > 1:
        raise ArgumentError(
            f"table() needs vectors of one length, but got {lengths}. "
            "Check that the predictions and the labels are for the same rows."
        )
    names = [*(f"vector{at + 1}" for at in range(len(vectors) - len(named))), *named]
    check_same_rows(dict(zip(names, map(row_labels, vectors), strict=True)))
    return as_table(*tabulate(columns, titles, useNA))


@checked
def xtabs(
    formula: FormulaLike,
    data: Any = None,
    subset: Any = None,
    *,
    na_rm: bool = False,
    addNA: bool = False,
    drop_unused_levels: bool = False,
) -> Table:
    """Count rows, or add up the left side of a formula, by the variables on its right.

    Args:
        formula: Such as ``"~ a + b"`` or ``"amount ~ a + b"``.
        data: A table that holds the variables.
        subset: The rows to use, as for `rpart`.
        na_rm: Whether missing amounts are skipped. Otherwise they make their cell missing.
        addNA: Whether missing values on the right get a row or column of their own.
        drop_unused_levels: Whether categories that no row has are left out.

    >>> import rtree as rt
    >>> rt.xtabs("~ Species", rt.data("iris"), subset="Petal.Width > 1.6").tolist()
    [0, 2, 46]
    """
    left, right, _ = read_variables(formula, data, subset)
    if not right:
        raise ArgumentError('xtabs() needs variables on the right of the formula, as in "~ a + b".')
    if check_flag("drop_unused_levels", drop_unused_levels):
        right = {name: as_factor(column, name) for name, column in right.items()}
    amounts, are_whole = None, True
    for name, column in left.items():
        if column.kind not in ("numeric", "logical"):
            raise DataError(f"xtabs() adds up {name}, which is not numbers. Move it to the right.")
        amounts, are_whole = column.values, column.is_integer or column.kind == "logical"
        if check_flag("na_rm", na_rm):
            amounts = np.where(np.isnan(amounts), 0, amounts)
    use_na = "ifany" if check_flag("addNA", addNA) else "no"
    sums, axes = tabulate(list(right.values()), list(right), use_na, amounts)
    return as_table(
        sums.astype(np.int64) if are_whole and (abs(sums) < 2**53).all() else sums, axes
    )


@checked
def prop_table(x: Any, margin: Margin = None) -> Any:
    """Divide a table by its total, or each row or column by its own.

    Args:
        x: A table, or any Series, data frame or array of numbers. An array gives an array.
        margin: 1 makes each row add up to 1, and 2 each column, as in R. A dimension may also be
            given by its title, and several as a list.

    Returns:
        A table of shares, of the same shape as `x`.

    >>> import rtree as rt
    >>> round(100 * rt.prop_table(rt.table(a=["x", "x", "x", "y"], b=[0, 1, 1, 1]), 1), 1)
       b
    a       0     1
      x  33.3  66.7
      y   0.0 100.0
    """
    values, axes = read_table(x)
    kept = [] if margin is None else _dimensions(margin, axes)
    summed = tuple(way for way in range(len(axes)) if way not in kept)
    with np.errstate(invalid="ignore", divide="ignore"):
        shares = values / values.sum(axis=summed, keepdims=True)
    return shares if row_labels(x) is None else as_table(shares, axes)


@checked
def margin_table(x: Any, margin: Margin = None) -> Any:
    """Return a table's totals by row or by column, or its grand total.

    Args:
        x: A table, or any Series, data frame or array of numbers.
        margin: 1 for the totals of the rows, 2 for those of the columns, or None for the grand
            total. A dimension may also be given by its title, and several as a list.

    >>> import rtree as rt
    >>> rt.margin_table(rt.table(a=["x", "x", "x", "y"], b=[0, 1, 1, 1]), 1).tolist()
    [3, 1]
    """
    values, axes = read_table(x)
    kept = [] if margin is None else list(dict.fromkeys(_dimensions(margin, axes)))
    if not kept:
        return values.sum().item()
    totals = np.einsum(values, list(range(len(axes))), kept).copy()
    return as_table(totals, [axes[way] for way in kept])


@checked
def addmargins(A: Any, margin: Margin = None, FUN: Callable[[Any], Any] | None = None) -> Table:
    """Add totals to a table.

    Args:
        A: A table, or any Series, data frame or array of numbers.
        margin: The dimensions that get one more level: 1 adds a row and 2 a column. By default all.
        FUN: A function of a vector, such as ``numpy.mean``, to use in place of the sum.

    >>> import rtree as rt
    >>> rt.addmargins(rt.table(a=["x", "x", "x", "y"], b=[0, 1, 1, 1]))
         b
    a     0 1 Sum
      x   1 2   3
      y   0 1   1
      Sum 1 3   4
    """
    if FUN is not None and not callable(FUN):
        raise ArgumentError(f"FUN must be one function, such as numpy.mean, not {FUN!r}.")
    values, axes = read_table(A)
    label = "Sum" if FUN is None else getattr(FUN, "__name__", "FUN")
    for way in range(len(axes)) if margin is None else _dimensions(margin, axes):
        totals = values.sum(axis=way) if FUN is None else np.apply_along_axis(FUN, way, values)
        if totals.ndim == values.ndim:
            raise ArgumentError("FUN must return one number for each row or column.")
        values = np.concatenate([values, np.expand_dims(totals, way)], axis=way)
        axes[way] = pd.Index([*axes[way], label], name=axes[way].name)
    return as_table(values, axes)


def tabulate(
    columns: Sequence[Column], titles: Sequence[Any], use_na: str, amounts: Floats | None = None
) -> tuple[np.ndarray, list[pd.Index]]:
    """Count the rows, or add up their `amounts`, in an array with a dimension for each column."""
    codes, axes = zip(*map(_coded, columns, titles, [use_na] * len(columns)), strict=True)
    shape = tuple(map(len, axes))
    if math.prod(shape) > MAX_CELLS:
        raise LimitError(
            f"The table would have {math.prod(shape):,} cells; the limit is {MAX_CELLS:,}. "
            "Group numbers into classes first."
        )
    if len(shape) > MAX_DIMENSIONS:
        raise LimitError(f"A table has at most {MAX_DIMENSIONS} dimensions, not {len(shape):,}.")
    complete = np.all([own >= 0 for own in codes], axis=0)
    cells = np.zeros(len(complete), dtype=np.intp)
    for own, size in zip(codes, shape, strict=True):
        cells = cells * size + own
    weights = None if amounts is None else amounts[complete]
    return np.bincount(cells[complete], weights, math.prod(shape)).reshape(shape), list(axes)


def _coded(column: Column, title: Any, use_na: str) -> tuple[Ints, pd.Index]:
    if column.kind != "factor":
        column = as_factor(column, str(title or "a vector of table()"))
    labels: list[Any] = list(column.originals or column.levels)
    if not all(isinstance(label, Scalar) for label in labels):
        labels = list(column.levels)
    missing, missing_code = np.isnan(column.values), -1
    if use_na == "always" or (use_na == "ifany" and missing.any()):
        missing_code = len(labels)
        labels.append(None)
    codes = np.where(missing, missing_code, column.values).astype(np.intp)
    return codes, pd.Index(labels, name=title)


def _dimensions(margin: Any, axes: list[pd.Index]) -> list[int]:
    """Return the positions, from 0, of dimensions given by title or by R's number."""
    known: dict[Any, int] = {axis.name: way for way, axis in enumerate(axes) if axis.name}
    known |= {way + 1: way for way in range(len(axes))}
    given = list(margin) if np.ndim(margin) == 1 else [margin]
    if not all(np.isscalar(each) and each in known for each in given):
        raise ArgumentError(
            f"margin counts from 1, as in R: 1 is the rows and 2 the columns. The table has "
            f"{counted(len(axes), 'dimension')}, so it takes {list(known)}, not {margin!r}."
        )
    return [known[each] for each in given]
