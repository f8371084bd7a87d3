"""The format that a file's suffix names."""

from dataclasses import fields
from pathlib import Path

from rtree.files.atomic import PathLike, as_path
from rtree.files.cells.options import CsvOptions

WORKBOOKS, PARQUET = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), (".parquet", ".parq", ".pq")


def suffix_of(path: PathLike) -> str:
    return as_path(path).suffix.lower()


def unused_options(path: PathLike) -> set[str]:
    """Return the options of `read_data` that a file's format has no use for."""
    every = {"sheet", *(field.name for field in fields(CsvOptions))}
    by_format = {"csv": {"sheet"}, "workbook": {"sep", "quote", "encoding"}, "parquet": every}
    return by_format[format_of(as_path(path))]


def format_of(file: Path) -> str:
    if suffix_of(file) in PARQUET or file.is_dir():
        return "parquet"
    return "workbook" if suffix_of(file) in WORKBOOKS else "csv"
