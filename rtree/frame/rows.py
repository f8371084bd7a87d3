"""The arguments that have a value per row: `subset`, `weights` and their like."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from rtree.base.arrays import Floats, Ints
from rtree.base.errors import ArgumentError
from rtree.base.limits import MAX_WEIGHT
from rtree.base.messages import counted, listing
from rtree.columns.column import Column, as_array, read_column
from rtree.columns.source import Source
from rtree.formulas.scope import Scope
from rtree.formulas.syntax import Name, Node, names_in, parse


def node_for(text: str, source: Source) -> Node:
    """Read text as the name of a column if there is one, and otherwise as an expression."""
    return Name(text) if text in source.positions else parse(text)


def read_vector(value: Any, argument: str, source: Source) -> Column:
    """Read a column's name, an R expression, or a vector, with one value for each row."""
    column = _read(value, argument, source)
    _check_rows(column, value, argument, source)
    return column


def _read(value: Any, argument: str, source: Source) -> Column:
    if isinstance(value, str):
        return Scope(source).variable(node_for(value, source))
    return read_column(as_array(value, argument), argument)


def columns_used_by(arguments: Iterable[Any], source: Source) -> set[str]:
    """Return the columns that arguments such as `weights` come from, as far as can be told."""
    names: list[str | None] = []
    for value in arguments:
        if isinstance(value, str):
            read = map(source.positions.find, names_in(node_for(value, source)))
            names += [source.names[position] for position in read if position is not None]
        else:
            names.append(source.column_behind(value))
    return {name for name in names if name is not None}


def read_numbers(value: Any, argument: str, source: Source) -> Floats:
    """Read one number for each row."""
    column = read_vector(value, argument, source)
    if column.kind not in ("numeric", "logical") or column.values.ndim != 1:
        raise ArgumentError(f"{argument} must be numbers, one for each row.")
    return column.values


def _check_rows(column: Column, given: Any, argument: str, source: Source) -> None:
    values = column.values
    if values.shape[-1] != len(source.index):
        raise ArgumentError(
            f"{argument} has {counted(values.shape[-1], 'value')}, but {source.argument} has "
            f"{counted(len(source.index), 'row')}. Give one for each row."
        )
    source.pair(given, argument)


def check_weights(weights: Floats) -> None:
    bad = np.count_nonzero(~np.isfinite(weights) | (weights < 0))
    if bad:
        raise ArgumentError(
            f"weights are negative, infinite or missing in {counted(bad, 'row')}. "
            "Correct them, or leave those rows out."
        )
    if not weights.any():
        raise ArgumentError("weights are all zero. At least one row needs a positive weight.")
    if not 1 / MAX_WEIGHT <= weights.max() <= MAX_WEIGHT:
        raise ArgumentError(
            f"weights of up to {weights.max():.3g} are too large or too small to square. "
            "Divide them by the largest."
        )


def read_subset(subset: Any, source: Source) -> Ints:
    """Return the positions of the chosen rows.

    Booleans choose where they are true, and a pandas Index or text chooses by label. Other
    integers are R's row numbers: they count from 1, and negative ones leave rows out.
    """
    if isinstance(subset, pd.Index) and subset.dtype != bool:
        return _labelled_rows(subset, source.index)
    column = _read(subset, "subset", source)
    if column.kind == "logical" and column.values.ndim == 1:
        _check_rows(column, subset, "subset", source)
        return np.flatnonzero(column.values == 1)
    if isinstance(subset, str):
        raise ArgumentError(f'subset must be a condition, such as "age > 30", not {subset!r}.')
    if column.kind != "numeric":
        return _labelled_rows(pd.Index(as_array(subset, "subset")), source.index)
    numbers, n_rows = column.values, len(source.index)
    if np.all((numbers == np.floor(numbers)) & (np.abs(numbers) <= n_rows)):
        if np.all(numbers > 0):
            return numbers.astype(np.intp) - 1
        if np.all(numbers < 0):
            return np.delete(np.arange(n_rows), -numbers.astype(np.intp) - 1)
    raise ArgumentError(
        f"Numbers in subset are row numbers from 1 to {n_rows}, as in R, or all negative to leave "
        "rows out. For positions from 0, pass data.index[positions]; for 0/1 flags, booleans."
    )


def _labelled_rows(labels: pd.Index, index: pd.Index) -> Ints:
    if not index.is_unique:
        raise ArgumentError(
            "subset gives index labels, but the data's index repeats some. Pass booleans instead."
        )
    positions = index.get_indexer(labels)
    if np.any(positions < 0):
        absent = listing(labels[positions < 0].tolist())
        raise ArgumentError(f"subset has labels that are not in the data's index: {absent}.")
    return positions
