"""A sheet as cells of text, so that a CSV file's rules find its header, totals and types."""

import datetime as dt
import warnings
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rtree.base.arrays import Flags
from rtree.base.errors import FileError, RtreeWarning, warn
from rtree.base.messages import counted
from rtree.columns.source import BLANK_OF, FILE_FORMAT
from rtree.files.cells.batches import CellFile
from rtree.files.cells.column import TEXT
from rtree.files.cells.conversion import refuse_marks
from rtree.files.cells.header import Row, find_header, unique_names
from rtree.files.cells.options import CsvOptions
from rtree.files.cells.rows import MOST_NOTES, Grid, classify_rows
from rtree.files.cells.table import TableReader, read_frame
from rtree.files.csv.separator import SAMPLE_ROWS
from rtree.files.excel import library
from rtree.files.excel.sheets import Sheet, address, check_text, read_sheet
from rtree.files.expected import Expected

_SPELLINGS: dict[type, Callable[[Any], str]] = {
    float: lambda number: repr(number).removesuffix(".0") if abs(number) < 1e15 else _long(number),
    bool: lambda truth: "TRUE" if truth else "FALSE",
    dt.timedelta: lambda duration: str(pd.Timedelta(duration)),
}


class _Cells(NamedTuple):
    grid: Grid
    options: CsvOptions  # with the decimal mark, and the errors that mean missing
    all_text: set[str]  # the columns that hold nothing else
    shows_mark: bool


def read_workbook(
    path: Path, sheet: str | int | None, options: CsvOptions, classes: object, expected: Expected
) -> pd.DataFrame:
    cells = _read_cells(path, sheet, options, classes, expected)
    frame = read_frame(cells.grid, cells.options, classes, expected)
    return _as_from_a_sheet(frame, cells.shows_mark, expected)


class WorkbookFile(CellFile):
    def __init__(
        self,
        path: Path,
        sheet: str | int | None,
        options: CsvOptions,
        classes: Mapping[str, str],
        expected: Expected,
    ) -> None:
        cells = _read_cells(path, sheet, options, classes, expected)
        super().__init__(lambda: [cells.grid], cells.options, classes, expected)
        pairs = zip(self.headers, self.names, strict=True)
        self._all_text = {name for header, name in pairs if header in cells.all_text}
        self._expected, self._shows_mark = expected, cells.shows_mark
        self.sep = ";" if self.dec == "," else ","

    def frame(self, batch: pa.Table, names: Collection[str]) -> pd.DataFrame:
        return _as_from_a_sheet(super().frame(batch, names), self._shows_mark, self._expected)

    def stays_text(self, name: str) -> bool:
        stated = self._reader.stated[name]
        return name in self._all_text and stated in ("", "character")


def _as_from_a_sheet(frame: pd.DataFrame, shows_mark: bool, expected: Expected) -> pd.DataFrame:
    """Undo what holds only for text files: a sheet has no blank level, and may show no mark."""
    untrue = (BLANK_OF,) if shows_mark else (BLANK_OF, "dec")
    shown = frame.attrs[FILE_FORMAT].items()
    frame.attrs[FILE_FORMAT] = {key: own for key, own in shown if not key.startswith(untrue)}
    for name, values in frame.items():
        if pd.api.types.is_string_dtype(values.dtype) and not expected.has_level(name, ""):
            frame[name] = values.mask(values == "")
    return frame


def _read_cells(
    path: Path, wanted: str | int | None, options: CsvOptions, classes: object, expected: Expected
) -> _Cells:
    sheet, options = read_sheet(path, wanted), expected.inherit(options)
    header, skip = _header(sheet, options)
    rows = sheet.rows[skip:]
    if options.nrows is not None:
        filled = [at + 1 for at, row in enumerate(rows) if any(cell != "" for cell in row)]
        rows = rows[: [0, *filled][: options.nrows + 1][-1]]
    values = np.array(rows, object).reshape(len(rows), len(header))
    kinds: Any = np.frompyfunc(type, 1, 1)(values)
    is_blank = values == ""
    options = _errors_as_missing(values, kinds, skip, options)
    # The table need not begin in column A.
    start = next((at for at, name in enumerate(header) if name or not is_blank[:, at].all()), 0)
    header = header[start:]
    values, kinds, is_blank = (cells[:, start:] for cells in (values, kinds, is_blank))

    is_text = _are(kinds, str)
    check_text(path, sum(map(len, values[is_text])))  # Merged cells repeat text too.
    texts = [pa.chunked_array([own], TEXT) for own in np.where(is_text, values, "").T]
    # A note under the table fills one cell, as it would without separators.
    last = range(len(rows))[-MOST_NOTES:] if len(header) > 2 else ()
    short = {at: 1 for at in last if is_blank[at, 1:].all() and is_text[at, 0]}
    grid = Grid(header, texts, skip + 1, short, "\t")
    mark = _decimal_mark(grid, options, classes, expected)
    for at in np.flatnonzero(~is_text.all(axis=0)).tolist():
        spelled = pa.chunked_array([list(map(_spelled, values[:, at]))], TEXT)
        if mark == ",":
            spelled = pc.if_else(
                _are(kinds[:, at], float), pc.replace_substring(spelled, ".", ","), spelled
            )
        grid.columns[at] = spelled
    _refuse_merged_columns(sheet, grid, options)
    all_text = {n for n, own in zip(unique_names(header), is_text.T, strict=True) if own.all()}
    return _Cells(grid, replace(options, dec=mark or "."), all_text, mark is not None)


def _header(sheet: Sheet, options: CsvOptions) -> tuple[list[str], int]:
    """Return the names and the rows above the data, having filled cells that are merged down."""
    for (top, left), (bottom, _) in sheet.merged:
        for row in sheet.rows[top + 1 : bottom + 1]:
            row[left : left + 1] = sheet.rows[top][left : left + 1]
    lines = islice(enumerate(sheet.rows, start=1), options.skip or 0, None)
    spelled = (Row([_spelled(cell).strip() for cell in row], line, line) for line, row in lines)
    if not (first := list(islice((row for row in spelled if row.n_filled), SAMPLE_ROWS))):
        raise FileError("The sheet holds no table: it is empty.")
    header, skip = find_header(first, options)
    # A header of several rows has its own names in the lowest, and its groups merged above.
    lowest = max((end[0] for top, end in sheet.merged if top[0] < skip <= end[0]), default=-1)
    if options.header is not False and lowest >= 0:
        return find_header([row for row in first if row.line > lowest], replace(options, skip=0))
    return header, skip


def _errors_as_missing(values: Any, kinds: Any, skip: int, options: CsvOptions) -> CsvOptions:
    is_error = _are(kinds, library("python_calamine").CellError)
    if not is_error.any():
        return options
    errors, (row, column) = list(map(_spelled, values[is_error])), np.argwhere(is_error)[0].tolist()
    warn(
        f"Cell {address(skip + row, column)} holds the error {errors[0]}. "
        f"Errors count as missing, in {counted(len(errors), 'cell')}."
    )
    missing = ["NA"] if options.na_strings is None else options.na_strings
    return replace(options, na_strings=list(dict.fromkeys([*missing, *errors])))


def _decimal_mark(
    texts: Grid, options: CsvOptions, classes: object, expected: Expected
) -> str | None:
    """Return the mark of the numbers that are stored as text. Real numbers say nothing of it."""
    headers = unique_names(texts.header)
    reader = TableReader(headers, texts.sep, options, classes, expected)
    columns = reader.columns(dict(zip(reader.names, texts.columns, strict=True)))
    if (mark := reader.converter(columns).file_format.get("dec")) is None:
        for name, column in columns.items():
            if column.kind == "numeric" and (name in expected.inputs or not expected.inputs):
                refuse_marks(column)
    return mark


def _refuse_merged_columns(sheet: Sheet, grid: Grid, options: CsvOptions) -> None:
    skip = grid.first_line - 1
    if wide := [(a, b) for a, b in sheet.merged if a[1] < b[1] and a[0] >= skip]:
        with warnings.catch_warnings(action="ignore", category=RtreeWarning):
            is_data, _ = classify_rows(grid, options)
        for first, last in wide:
            if is_data[first[0] - skip : last[0] - skip + 1].any():
                raise FileError(
                    f"Cells {address(*first)}:{address(*last)} are merged across the table's "
                    "columns, so they could be a heading or data. Unmerge them, or delete the row."
                )


def _are(kinds: Any, kind: Any) -> Flags:
    return np.equal(kinds, kind)


def _spelled(value: Any) -> str:
    spell = _SPELLINGS.get(type(value))
    return spell(value) if spell else str(getattr(value, "value", value))


def _long(number: float) -> str:
    """Spell a number so that it is not taken for a code of 16 digits."""
    return np.format_float_scientific(number, trim="-")
