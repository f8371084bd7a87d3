"""A file's cells as named and typed columns, perhaps for a model."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
import pyarrow as pa

from rtree.base.arguments import check_choice
from rtree.base.errors import ArgumentError
from rtree.base.messages import suggest
from rtree.base.threads import ordered_map
from rtree.columns.column import Column as Fitted
from rtree.columns.source import FILE_FORMAT
from rtree.files.cells.column import COLUMN_CLASSES, Column
from rtree.files.cells.conversion import Converter
from rtree.files.cells.options import CsvOptions
from rtree.files.cells.rows import Grid, classify_rows, named_columns
from rtree.files.expected import INHERITED, Expected
from rtree.rcompat.collation import collate

FEWEST_ROWS_FOR_THREADS = 20_000
CLASS_OF_KIND = {"numeric": "numeric", "logical": "logical", "date": "Date", "datetime": "POSIXct"}


class TableReader:
    """The columns' `names`, and the classes that are `stated` by the user or by a model."""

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
                missing = () if self.expected.has_level(name, "NA") else ("NA",)
            return Column(name, cells[name], (stated or self.stated)[name], list(missing))

        is_long = max(map(len, cells.values()), default=0) >= FEWEST_ROWS_FOR_THREADS
        return {own.name: own for own in ordered_map(column, cells, None if is_long else 1)}

    def converter(self, columns: Mapping[str, Column]) -> Converter:
        return Converter(columns, self.sep, self.options, self.expected)

    def frame(self, values: dict[str, Any], n_rows: int, converter: Converter) -> pd.DataFrame:
        """Join converted columns, and note in `attrs` how they were read."""
        frame = self.expected.adapted(pd.DataFrame(values, pd.RangeIndex(n_rows), copy=False))
        given = {name: getattr(self.options, name) for name in INHERITED}
        frame.attrs[FILE_FORMAT] = converter.file_format | {"options": json.dumps(given)}
        return frame


def read_frame(
    grid: Grid, options: CsvOptions, classes: object, expected: Expected, all_factors: bool = False
) -> pd.DataFrame:
    """Return the data in a whole file's cells, with how they were read in `attrs`."""
    is_data, _ = classify_rows(grid, options)
    cells = named_columns(grid.header, grid.kept(is_data))
    reader = TableReader(list(cells), grid.sep, options, classes, expected)
    converter = reader.converter(
        reader.columns(dict(zip(reader.names, cells.values(), strict=True)))
    )
    values = {name: converter.values(name) for name, own in reader.stated.items() if own != "NULL"}
    frame = reader.frame(values, int(is_data.sum()), converter)
    for name in values:
        is_text = all_factors and pd.api.types.infer_dtype(frame[name]) == "string"
        if reader.stated[name] == "factor" or (is_text and not reader.stated[name]):
            frame[name] = pd.Categorical(frame[name], collate(frame[name].dropna().unique()))
    return frame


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
    if fitted.held_as == "duration":
        return "character"
    return CLASS_OF_KIND.get(fitted.kind, "character")
