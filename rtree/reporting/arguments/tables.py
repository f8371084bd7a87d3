"""The user's table as a report reads it, with any second table below it."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rtree.base.arrays import Flags, Floats, Ints
from rtree.base.errors import ArgumentError, DataError
from rtree.base.messages import listing
from rtree.columns.levels import level_finder
from rtree.columns.source import Source, as_pandas
from rtree.formulas.syntax import names_in
from rtree.formulas.terms import Formula, read_formula
from rtree.frame.model_frame import open_data
from rtree.frame.rows import columns_used_by
from rtree.reporting.arguments.sampling import rows_to_study
from rtree.reporting.arguments.stakes import read_values
from rtree.reporting.validation import Validation
from rtree.resampling.forward import check_names_column, read_groups
from rtree.resampling.periods import Periods, read_periods
from rtree.sources.sizes import Memory


class Tables(NamedTuple):
    source: Source
    formula: Formula
    validation: Validation
    # By row, or None if it was not asked for.
    groups: Ints | None
    periods: Periods | None
    is_second: Flags | None
    values: Floats | None


def read_tables(
    formula: str, data: Any, group: Any, time: Any, test: Any, value: str | None, memory: Memory
) -> Tables:
    data, sampled = rows_to_study(data, group, time, memory)
    source, by_row = open_data(formula, data), {"group": group, "time": time}
    given = {argument: own for argument, own in by_row.items() if own is not None}
    for argument, own in given.items():
        check_names_column(own, argument, source)
    used = columns_used_by(given.values(), source)
    parsed = read_formula(formula, [name for name in source.names if name not in used])
    names = {
        argument: own if isinstance(own, str) else source.column_behind(own) or argument
        for argument, own in given.items()
    }
    is_second, n_rows = None, len(source.index)
    if test is not None:
        for argument, own in given.items():
            if not isinstance(own, str) and source.column_behind(own) is None:
                raise ArgumentError(f"With test=, {argument} must name a column of both tables.")
        nodes = filter(None, (*parsed.variables, parsed.response))
        needed = {name for node in nodes for name in names_in(node)} | used | {value}
        source = open_data(formula, _stacked(as_pandas(data), as_pandas(test, "test"), needed))
        given, is_second = names, np.arange(len(source.index)) >= n_rows
    kind: Any = "table" if test is not None else "random" if time is None else "time"
    return Tables(
        source,
        parsed,
        Validation(kind, names.get("group"), names.get("time"), sampled=sampled),
        None if group is None else read_groups(given["group"], source),
        None if time is None else read_periods(given["time"], source),
        is_second,
        None if value is None else read_values(source, value),
    )


def _stacked(data: pd.DataFrame, test: pd.DataFrame, needed: set[str | None]) -> pd.DataFrame:
    """Put `test` below `data`, in the columns, types and spellings of `data`."""
    for argument, table in ("data", data), ("test", test):
        if duplicates := Source(table, argument).duplicates:
            raise DataError(f"{argument} has several columns named {listing(duplicates)}.")
    data, test = data.rename(columns=str), test.rename(columns=str)
    if absent := [name for name in data if name in needed and name not in test]:
        raise DataError(f"test lacks {listing(absent)}. It needs the columns that data has.")
    if test.empty:
        raise DataError("test has no rows.")
    shared = [name for name in data if name in test]
    columns = {name: _joined(data[name], test[name], name in needed) for name in shared}
    stacked = pd.DataFrame(columns).set_axis(data.index.append(test.index))
    stacked.attrs = data.attrs
    return stacked


def _joined(first: pd.Series, second: pd.Series, is_needed: bool) -> pd.Series:
    kinds = [_kind(own) for own in (first, second)]
    if second.isna().all():
        second = first.iloc[:0].reset_index(drop=True).reindex(range(len(second)))
    elif kinds[0] != kinds[1] and is_needed and first.notna().any():
        raise DataError(f"{first.name!r} holds {kinds[0]} in data, but {kinds[1]} in test.")
    elif kinds == ["text", "text"]:
        levels = tuple(map(str, first.dropna().unique()))
        new = set(map(str, second.dropna().unique())).difference(levels)
        found = dict(zip(new, map(level_finder(levels), new), strict=True))
        spellings = {label: levels[at] for label, at in found.items() if at is not None}
        second = second.astype(object).map(lambda label: spellings.get(label, label))
    if isinstance(first.dtype, pd.CategoricalDtype):
        others = pd.Index(second.dropna().unique().tolist()).difference(first.cat.categories)
        if len(others) and first.cat.ordered:
            # Only the second table can say where its new levels belong.
            own = second.cat.categories if isinstance(second.dtype, pd.CategoricalDtype) else others
            others = own[own.isin(others)]
        first = first.cat.add_categories(others)
        second = second.astype(object).astype(first.dtype)
    elif isinstance(second.dtype, pd.CategoricalDtype):
        second = second.astype(object).infer_objects()
    return pd.concat([first, second], ignore_index=True)


def _kind(values: pd.Series) -> str:
    is_factor = isinstance(values.dtype, pd.CategoricalDtype)
    kind = pd.api.types.infer_dtype(values.cat.categories if is_factor else values)
    if kind in ("integer", "floating", "mixed-integer-float", "decimal"):
        return "numbers"
    if kind.startswith(("date", "period")):
        return "dates"
    return {"string": "text", "boolean": "true and false"}.get(kind, "other values")
