"""A table from a file in any format: whole, or in batches."""

import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from rtree.base.arguments import checked
from rtree.base.errors import ArgumentError
from rtree.files.atomic import PathLike, as_path
from rtree.files.cells.batches import CellFile
from rtree.files.cells.options import CsvOptions
from rtree.files.csv.reader import csv_grids, read_csv
from rtree.files.excel.reading import WorkbookFile, read_workbook
from rtree.files.expected import Expected, expected_by
from rtree.files.formats import format_of, unused_options
from rtree.files.parquet import ParquetFile
from rtree.files.table_file import TableFile, Version

BLOCK_BYTES = 2**23


@checked
def read_data(
    path: PathLike,
    sheet: str | int | None = None,
    *,
    like: Any = None,
    colClasses: Mapping[str, str] | None = None,
    header: bool | None = None,
    sep: str | None = None,
    quote: str | None = None,
    dec: str | None = None,
    na_strings: str | Sequence[str] | None = None,
    nrows: int | None = None,
    skip: int | None = None,
    dayfirst: bool | None = None,
    earliest_year: int | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read a table from a CSV file, a workbook, or a Parquet file or folder, as the commands do.

    The suffix names the format. A sheet is read by the rules of `read_csv`: a title, empty rows,
    a total and notes are left out, and numbers that are stored as text become numbers.

    Args:
        path: The file. Workbooks need the `excel` extra.
        sheet: A sheet's name, or its number from 1. It is needed only if several hold something.
        like: A model, to read new data for. Its columns get the names and types of the fit.
        colClasses: The classes of some columns, as in ``{"zip": "character"}``.
        header, sep, quote, dec, na_strings, nrows, skip, dayfirst, earliest_year, encoding:
            As for `read_csv`.

    >>> import rtree as rt, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     rt.write_data(rt.data("iris"), f"{folder}/iris.parquet")
    ...     rt.read_data(f"{folder}/iris.parquet").shape
    (150, 5)
    """
    options: dict[str, Any] = {"header": header, "sep": sep, "quote": quote, "dec": dec}
    options |= {"na_strings": na_strings, "nrows": nrows, "skip": skip, "dayfirst": dayfirst}
    options |= {"earliest_year": earliest_year, "encoding": encoding}
    file, given, expected = as_path(path), CsvOptions(**options), expected_by(like)
    _check_options(file, sheet, given)
    match format_of(file):
        case "workbook":
            return read_workbook(file, sheet, given, colClasses, expected)
        case "parquet":
            return ParquetFile(file, colClasses, expected).whole()
    return read_csv(path, colClasses=colClasses, like=like, **options)


@contextmanager
def open_table(
    path: PathLike,
    expected: Expected,
    options: CsvOptions | None = None,
    classes: Mapping[str, str] | None = None,
    sheet: str | int | None = None,
) -> Iterator[TableFile]:
    """Give a file that can be read in batches, as often as is needed."""
    file, options, classes = as_path(path), options or CsvOptions(), classes or {}
    _check_options(file, sheet, options)
    if format_of(file) == "workbook":
        yield WorkbookFile(file, sheet, options, classes, expected)
        return
    version = Version.of(file)
    with _rereadable(file) as copy:
        if format_of(file) == "parquet":
            table: TableFile = ParquetFile(copy, classes, expected)
        else:
            grids = partial(csv_grids, copy, options, expected, BLOCK_BYTES)
            table = CellFile(grids, expected.inherit(options), classes, expected)
        table.version = version
        yield table


def _check_options(file: Path, sheet: object, options: CsvOptions) -> None:
    for name, value in (asdict(options) | {"sheet": sheet}).items():
        if value is not None and name in unused_options(file):
            raise ArgumentError(f"{name}= does not apply to {file}. Leave it out.")


@contextmanager
def _rereadable(file: Path) -> Iterator[Path]:
    """Give the file or, if it is a pipe, a copy that only its owner can read."""
    if file.is_file() or file.is_dir() or not file.exists():
        yield file
        return
    with tempfile.TemporaryDirectory(prefix="rtree-") as folder:
        with open(file, "rb") as pipe, open(copy := Path(folder, "input"), "wb") as held:
            shutil.copyfileobj(pipe, held)
        yield copy
