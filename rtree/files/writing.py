"""A table to a file in any format."""

import bz2
import gzip
import lzma
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

import pandas as pd
import pyarrow as pa

from rtree.base.arguments import checked
from rtree.base.errors import DataError, FileError
from rtree.columns.source import as_pandas
from rtree.files.atomic import PathLike, atomic_write, check_writable
from rtree.files.csv.writing import add_byte_order_mark, write_csv
from rtree.files.excel.writing import check_size, write_workbook
from rtree.files.formats import PARQUET, WORKBOOKS, suffix_of
from rtree.files.parquet import write_parquet

# The key in `DataFrame.attrs` under which a call list says how a workbook should show its numbers.
NUMBER_FORMATS = "rtree_number_formats"
_PACKERS: dict[str, Any] = {".gz": partial(gzip.open, compresslevel=4), ".bz2": bz2.open}
_PACKERS[".xz"] = lzma.open
_UNWRITTEN = (*WORKBOOKS[1:], ".zip", ".zst", ".rds", ".feather", ".arrow", ".json")


@checked
def write_data(data: Any, path: PathLike) -> None:
    """Write a table as CSV, as a workbook (.xlsx) or as Parquet.

    Text stays text: nothing becomes a formula or a link, and in a workbook 007 keeps its zeros.
    The index comes first, unless it only numbers the rows. An earlier file is replaced only once
    the new one is whole.

    Args:
        data: The table.
        path: The file to write. Its suffix names the format.

    >>> import pathlib, rtree as rt, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     rt.write_data({"plan": ["basic"], "fee": [9.5]}, path := f"{folder}/plans.csv")
    ...     pathlib.Path(path).read_text().split()
    ['plan,fee', 'basic,9.5']
    """
    frame = _with_labels(as_pandas(data))
    check_output(path, len(frame))
    columns = []
    for name, values in frame.items():
        try:
            columns.append(pa.array(_storable(values), from_pandas=True))
        except (pa.ArrowException, OverflowError):
            raise DataError(f"{name!r} holds values of several types. Convert it.") from None
    table = pa.table(columns, list(map(str, frame.columns)))
    write_batches(path, [table], number_formats=frame.attrs.get(NUMBER_FORMATS, {}))


def _with_labels(frame: pd.DataFrame) -> pd.DataFrame:
    """Make columns of the index's levels, such as customers' ids or variables' names."""
    levels = [
        at
        for at, name in enumerate(frame.index.names)
        if name not in frame.columns
        and not (name is None and pd.api.types.is_integer_dtype(frame.index.get_level_values(at)))
    ]
    return frame.reset_index(levels) if levels else frame


def _storable(values: pd.Series) -> pd.Series:
    """Spell intervals and periods, which Arrow would hold as pandas' own private numbers."""
    kind = values.cat.categories.dtype if values.dtype == "category" else values.dtype
    if not isinstance(kind, pd.IntervalDtype | pd.PeriodDtype):
        return values
    return values.astype("category").cat.rename_categories(str)


def check_output(path: PathLike, n_rows: int = 0) -> None:
    """Refuse, before the work, a file that cannot take a table of so many rows."""
    check_writable(path)
    if (suffix := suffix_of(path)) in _UNWRITTEN:
        raise FileError(f"Cannot write {path}: name a .csv, .xlsx or .parquet file.")
    if suffix == ".xlsx":
        check_size(n_rows)


def holds_types(path: PathLike | None) -> bool:
    return path is not None and suffix_of(path) in (*WORKBOOKS, *PARQUET)


def write_batches(
    path: PathLike,
    batches: Iterable[pa.Table],
    sep: str = ",",
    dec: str = ".",
    number_formats: Mapping[str, str] | None = None,
) -> None:
    """Write a file, which is there only if `batches` ends without an error."""
    with atomic_write(path) as file:
        if (suffix := suffix_of(path)) == ".xlsx":
            write_workbook(file, batches, {} if number_formats is None else number_formats)
        elif suffix in PARQUET:
            write_parquet(file, batches)
        elif suffix in _PACKERS:
            with _PACKERS[suffix](file, "wb") as packed:
                write_csv(packed, batches, sep, dec)
        elif not write_csv(file, batches, "\t" if suffix == ".tsv" else sep, dec):
            add_byte_order_mark(file)
