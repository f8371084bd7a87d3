"""`read_data` and `write_data`: a table in whichever format its file's suffix names."""

import bz2
import gzip
import lzma
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, fields
from functools import partial
from pathlib import Path
from typing import IO, Any

import pandas as pd
import pyarrow as pa

from rtree.base.arguments import checked
from rtree.base.errors import ArgumentError, DataError, FileError
from rtree.columns.source import as_pandas
from rtree.files.atomic import PathLike, as_path, atomic_write, check_writable
from rtree.files.cells.batches import CellFile
from rtree.files.cells.options import CsvOptions
from rtree.files.csv.reader import csv_grids, read_csv
from rtree.files.csv.writing import add_byte_order_mark, write_csv
from rtree.files.excel.reading import WorkbookFile, read_workbook
from rtree.files.excel.writing import check_size, write_workbook
from rtree.files.expected import expected_by
from rtree.files.parquet import ParquetFile, write_parquet
from rtree.files.table_file import TableFile, Version
from rtree.models.fit import Fit

# The key in `DataFrame.attrs` under which a call list says how a workbook should show its numbers.
NUMBER_FORMATS = "rtree_number_formats"
BLOCK_BYTES = 2**23
WORKBOOKS, PARQUET = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), (".parquet", ".parq", ".pq")
_PACKERS: dict[str, Any] = {".gz": partial(gzip.open, compresslevel=4), ".bz2": bz2.open}
_PACKERS[".xz"] = lzma.open
_UNWRITTEN = (*WORKBOOKS[1:], ".zip", ".zst", ".rds", ".feather", ".arrow", ".json")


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
    match _format(file):
        case "workbook":
            return read_workbook(file, sheet, given, colClasses, expected)
        case "parquet":
            return ParquetFile(file, colClasses, expected).whole()
    return read_csv(path, colClasses=colClasses, like=like, **options)


@checked
def write_data(data: Any, path: PathLike) -> None:
    """Write a table, without its index, as CSV, as a workbook (.xlsx) or as Parquet.

    Text stays text: nothing becomes a formula or a link, and in a workbook 007 keeps its zeros.
    An earlier file is replaced only once the new one is whole.

    Args:
        data: The table.
        path: The file to write. Its suffix names the format.

    >>> import pathlib, rtree as rt, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     rt.write_data({"plan": ["basic"], "fee": [9.5]}, path := f"{folder}/plans.csv")
    ...     pathlib.Path(path).read_text().split()
    ['plan,fee', 'basic,9.5']
    """
    frame = as_pandas(data)
    check_output(path, len(frame))
    columns = []
    for name, values in frame.items():
        try:
            columns.append(pa.array(values, from_pandas=True))
        except (pa.ArrowException, OverflowError):
            raise DataError(f"{name!r} holds values of several types. Convert it.") from None
    table = pa.table(columns, list(map(str, frame.columns)))
    write_batches(path, [table], number_formats=frame.attrs.get(NUMBER_FORMATS, {}))


@contextmanager
def open_table(
    path: PathLike,
    fit: Fit | None,
    options: CsvOptions | None = None,
    classes: Mapping[str, str] | None = None,
    sheet: str | int | None = None,
) -> Iterator[TableFile]:
    """Give a file that can be read in batches, as often as is needed."""
    file, options, classes = as_path(path), options or CsvOptions(), classes or {}
    expected = expected_by(fit)
    _check_options(file, sheet, options)
    if _format(file) == "workbook":
        yield WorkbookFile(file, sheet, options, classes, expected)
        return
    version = Version.of(file)
    with _rereadable(file) as copy:
        if _format(file) == "parquet":
            table: TableFile = ParquetFile(copy, classes, expected)
        else:
            grids = partial(csv_grids, copy, options, expected, BLOCK_BYTES)
            table = CellFile(grids, expected.inherit(options), classes, expected)
        table.version = version
        yield table


def check_output(path: PathLike, n_rows: int = 0) -> None:
    """Refuse, before the work, a file that cannot take a table of so many rows."""
    check_writable(path)
    if (suffix := _suffix(path)) in _UNWRITTEN:
        raise FileError(f"Cannot write {path}: name a .csv, .xlsx or .parquet file.")
    if suffix == ".xlsx":
        check_size(n_rows)


def holds_types(path: PathLike | None) -> bool:
    return path is not None and _suffix(path) in (*WORKBOOKS, *PARQUET)


def write_batches(
    path: PathLike,
    batches: Iterable[pa.Table],
    sep: str = ",",
    dec: str = ".",
    number_formats: Mapping[str, str] | None = None,
) -> None:
    """Write a file, which is there only if `batches` ends without an error."""
    with atomic_write(path) as file:
        if (suffix := _suffix(path)) == ".xlsx":
            write_workbook(file, batches, {} if number_formats is None else number_formats)
        elif suffix in PARQUET:
            write_parquet(file, batches)
        elif suffix in _PACKERS:
            with _PACKERS[suffix](file, "wb") as packed:
                write_csv(packed, batches, sep, dec)
        elif not write_csv(file, batches, "\t" if suffix == ".tsv" else sep, dec):
            add_byte_order_mark(file)


def print_batches(stream: IO[bytes], batches: Iterable[pa.Table], sep: str, dec: str) -> None:
    """Print CSV, but only once `batches` has ended without an error."""
    with tempfile.SpooledTemporaryFile(BLOCK_BYTES) as held:
        try:
            write_csv(held, batches, sep, dec)
            held.seek(0)
        except OSError as error:
            where = tempfile.gettempdir()
            raise FileError(f"Cannot hold the output in {where}: {error.strerror}.") from error
        while text := memoryview(held.read(BLOCK_BYTES)):
            while text:  # An unbuffered stream may take only a part.
                text = text[stream.write(text) :]


def _suffix(path: PathLike) -> str:
    return as_path(path).suffix.lower()


def unused_options(path: PathLike) -> set[str]:
    """Return the options of `read_data` that a file's format has no use for."""
    every = {"sheet", *(field.name for field in fields(CsvOptions))}
    by_format = {"csv": {"sheet"}, "workbook": {"sep", "quote", "encoding"}, "parquet": every}
    return by_format[_format(as_path(path))]


def _format(file: Path) -> str:
    if _suffix(file) in PARQUET or file.is_dir():
        return "parquet"
    return "workbook" if _suffix(file) in WORKBOOKS else "csv"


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
