"""A file's cells as named and typed columns, perhaps for a model."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from rtree.base.arguments import check_choice
from rtree.base.errors import ArgumentError, warn
from rtree.base.messages import suggest
from rtree.base.threads import ordered_map
from rtree.columns.column import Column as Fitted
from rtree.columns.source import FILE_FORMAT
from rtree.files.cells.column import COLUMN_CLASSES, Column
from rtree.files.cells.options import CsvOptions
from rtree.files.cells.rows import Grid, classify_rows, holds
from rtree.files.cells.table import Table
from rtree.files.expected import INHERITED, Expected
from rtree.rcompat.collation import collate

FEWEST_ROWS_FOR_THREADS = 20_000
CLASS_OF_KIND = {"numeric": "numeric", "logical": "logical", "date": "Date", "datetime": "POSIXct"}


class Typing:
    """How a file's cells become columns: their `names`, and the classes that are `stated`."""

    def __init__(
        self, headers: list[str], sep: str, options: CsvOptions, classes: object, expected: Expected
    ) -> None:
        self.sep, self.options, self.expected = sep, options, expected
        self.names, given = expected.names(headers), _classes_by_name(classes, headers)
        fitted = {name: _class_of(column) for name, column in expected.inputs.items()}
        self.stated = {
            name: given.get(header) or fitted.get(name, "")
            for header, name in zip(headers, self.names, strict=True)
        }

    def columns(
        self, cells: Mapping[str, pa.ChunkedArray], stated: Mapping[str, str] | None = None
    ) -> dict[str, Column]:
        def column(name: str) -> Column:
            missing = self.options.na_strings
            if missing is None:  # A model from a frame may know NA as North America.
                is_level = (
                    name in self.expected.inputs and "NA" in self.expected.inputs[name].levels
                )
                missing = () if is_level else ("NA",)
            return Column(name, cells[name], (stated or self.stated)[name], list(missing))

        is_long = max(map(len, cells.values()), default=0) >= FEWEST_ROWS_FOR_THREADS
        return {own.name: own for own in ordered_map(column, cells, None if is_long else 1)}

    def table(self, columns: Mapping[str, Column]) -> Table:
        expected = self.expected
        return Table(columns, self.sep, self.options, expected.file_format, expected.inputs)


def read_frame(
    grid: Grid, options: CsvOptions, classes: object, expected: Expected, all_factors: bool = False
) -> pd.DataFrame:
    """Return the data in a whole file's cells, with how they were read in `attrs`."""
    is_data, _ = classify_rows(grid, options)
    cells = named_columns(grid.header, grid.kept(is_data))
    typing = Typing(list(cells), grid.sep, options, classes, expected)
    table = typing.table(typing.columns(dict(zip(typing.names, cells.values(), strict=True))))
    columns = {name: table.typed(name) for name, kind in typing.stated.items() if kind != "NULL"}
    for name, values in columns.items():
        is_text = all_factors and not typing.stated[name] and pd.api.types.is_string_dtype(values)
        if is_text or typing.stated[name] == "factor":
            columns[name] = pd.Categorical(values, collate(values.dropna().unique()))
    frame = pd.DataFrame(columns, pd.RangeIndex(np.count_nonzero(is_data)), copy=False)
    return with_file_format(frame, table, options)


def with_file_format(frame: pd.DataFrame, table: Table, options: CsvOptions) -> pd.DataFrame:
    given = {name: getattr(options, name) for name in INHERITED}
    frame.attrs[FILE_FORMAT] = table.file_format | {"options": json.dumps(given)}
    return frame


def named_columns(header: list[str], cells: list[Any], n_above: int = 0) -> dict[str, Any]:
    """Name the columns, and drop those that have neither a name nor a value."""
    columns = {}
    for at, name in enumerate(unique_names(header)):
        is_filled = np.ones(1, bool) if header[at] else ~holds(cells[at], "")
        if is_filled.any():
            columns[name] = cells[at]
        if not any(header[at:]) and 0 < is_filled.sum() < len(is_filled) / 2:
            warn(
                f"Row {n_above + is_filled.argmax() + 1} has a value past the last named column. "
                "If a cell holds the separator, the later ones are shifted: put it in quotes."
            )
        elif header[at] and name != header[at]:
            warn(f"The header repeats {header[at]!r}; the later column is named {name!r}.")
    return columns


def unique_names(header: list[str]) -> list[str]:
    """Name unnamed columns X and repeated ones a.1, a.2, as R does."""
    taken, repeats = set(header), dict.fromkeys([*header, "X"], 0)
    names: dict[str, None] = {}
    for given in header:
        name = stem = given or "X"
        while name in names or (name != given and name in taken):
            repeats[stem] += 1
            name = f"{stem}.{repeats[stem]}"
        names[name] = None
    return list(names)


def _classes_by_name(classes: object, names: list[str]) -> dict[str, str]:
    if classes is None:
        return {}
    if isinstance(classes, str):
        classes = dict.fromkeys(names, classes)
    elif isinstance(classes, Sequence) and len(classes) == len(names):
        classes = {name: kind for name, kind in zip(names, classes, strict=True) if kind}
    elif not isinstance(classes, Mapping):
        raise ArgumentError(
            f"colClasses must be one class, one for each of the {len(names)} columns, or a dict "
            'such as {"zip": "character"}.'
        )
    for name, kind in classes.items():
        if name not in names:
            raise ArgumentError(f"The file has no column {name!r}.{suggest(str(name), names)}")
        check_choice("colClasses", kind, COLUMN_CLASSES)
    return dict(classes)


def _class_of(fitted: Fitted) -> str:
    """Return the class in which to read a column that a model was fitted on."""
    if fitted.originals and all(type(value) in (int, float) for value in fitted.originals):
        # A file may spell such levels in its own way, but as doubles long integers would merge.
        are_long = any(type(value) is int and abs(value) >= 2**53 for value in fitted.originals)
        return "character" if are_long else "numeric"
    return (
        "character" if fitted.held_as == "duration" else CLASS_OF_KIND.get(fitted.kind, "character")
    )
