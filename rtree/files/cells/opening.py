"""A file as named columns that are ready to be typed, perhaps for a model."""

import json
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rtree.base.arguments import check_choice
from rtree.base.arrays import Flags
from rtree.base.errors import ArgumentError, FileError, warn
from rtree.base.messages import suggest
from rtree.base.threads import ordered_map
from rtree.columns.column import Column as Fitted
from rtree.columns.levels import fold
from rtree.columns.source import FILE_FORMAT
from rtree.files.cells.column import COLUMN_CLASSES, Column
from rtree.files.cells.options import CsvOptions
from rtree.files.cells.rows import Grid, classify_rows, holds
from rtree.files.cells.table import Table
from rtree.frame.schema import Schema

FEWEST_ROWS_FOR_THREADS = 20_000
# The options that no file shows by itself. A model keeps them as JSON.
INHERITED = ("encoding", "earliest_year", "quote", "header", "na_strings")
CLASS_OF_KIND = {"numeric": "numeric", "logical": "logical", "date": "Date", "datetime": "POSIXct"}


class OpenFile(NamedTuple):
    headers: list[str]  # as the file spells them; `table` has a model's spelling
    table: Table
    is_empty: Flags  # for each row that is data or empty

    def frame(self, names: Iterable[str]) -> pd.DataFrame:
        columns = {name: self.table.typed(name) for name in names}
        frame = pd.DataFrame(columns, pd.RangeIndex(np.count_nonzero(~self.is_empty)), copy=False)
        given = {name: getattr(self.table.options, name) for name in INHERITED}
        frame.attrs[FILE_FORMAT] = self.table.file_format | {"options": json.dumps(given)}
        return frame


def with_inherited(options: CsvOptions, schema: Schema | None) -> CsvOptions:
    """Fill the options that are left open with those of a model's training file."""
    inherited = json.loads(schema.file_format.get("options", "{}")) if schema else {}
    return replace(
        options, **{n: inherited.get(n) for n in INHERITED if getattr(options, n) is None}
    )


def open_grid(grid: Grid, options: CsvOptions, classes: object, schema: Schema | None) -> OpenFile:
    trained, fitted = (schema.file_format, schema.inputs) if schema else ({}, {})
    is_data, is_empty = classify_rows(grid, options)
    kept = grid.columns if is_data.all() else [column.filter(is_data) for column in grid.columns]
    cells = _named_columns(kept, grid.header)
    stated, renamed = _classes_by_name(classes, list(cells)), _match_headers(fitted, cells)
    missing = ["NA"] if options.na_strings is None else list(options.na_strings)

    def column(header: str) -> Column:
        name = renamed.get(header, header)
        kind = stated.get(header) or (_class_of(fitted[name]) if name in fitted else "")
        return Column(name, cells[header], kind, missing)

    columns = ordered_map(column, cells, None if len(is_data) >= FEWEST_ROWS_FOR_THREADS else 1)
    table = Table({own.name: own for own in columns}, grid.sep, options, trained, fitted)
    return OpenFile(list(cells), table, is_empty[is_data | is_empty])


def _named_columns(cells: list[Any], header: list[str]) -> dict[str, Any]:
    """Name the columns, and drop those that have neither a name nor a value."""
    columns = {}
    for at, name in enumerate(unique_names(header)):
        is_filled = np.ones(1, bool) if header[at] else ~holds(cells[at], "")
        if is_filled.any():
            columns[name] = cells[at]
        if not any(header[at:]) and 0 < is_filled.sum() < len(is_filled) / 2:
            warn(
                f"Row {is_filled.argmax() + 1} has a value past the last named column. "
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


def _match_headers(names: Collection[str], headers: Collection[str]) -> dict[str, str]:
    """Return the name that each header spells, perhaps in capitals or with spaces for R's dots."""

    def letters(text: str) -> str:
        return re.sub(r"[ ._-]+", ".", fold(text))

    absent = {letters(name): name for name in names if name not in headers}
    found: dict[str, str] = {}
    for header in headers:
        name = header if header in names else absent.get(letters(header))
        if name is not None and found.setdefault(name, header) != header:
            raise FileError(f"Both {found[name]!r} and {header!r} could be {name!r}. Rename one.")
    return {header: name for name, header in found.items()}


def _class_of(fitted: Fitted) -> str:
    """Return the class in which to read a column that a model was fitted on."""
    if fitted.originals and all(type(value) in (int, float) for value in fitted.originals):
        # A file may spell such levels in its own way, but as doubles long integers would merge.
        are_long = any(type(value) is int and abs(value) >= 2**53 for value in fitted.originals)
        return "character" if are_long else "numeric"
    return (
        "character" if fitted.held_as == "duration" else CLASS_OF_KIND.get(fitted.kind, "character")
    )
