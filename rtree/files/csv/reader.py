"""`read_csv`."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd

from rtree.base.arguments import check_choice, check_count, check_flag, checked
from rtree.base.errors import ArgumentError
from rtree.files.cells.opening import OpenFile, open_grid, with_inherited
from rtree.files.cells.options import CsvOptions
from rtree.files.csv.decoding import CsvFile, read_utf8
from rtree.files.csv.splitting import read_grid
from rtree.frame.schema import Schema
from rtree.rcompat.collation import collate


@checked
def read_csv(
    file: CsvFile,
    header: bool | None = None,
    sep: str | None = None,
    quote: Literal['"', "'", ""] | None = None,
    dec: Literal[".", ","] | None = None,
    *,
    row_names: str | int | None = None,
    na_strings: str | Sequence[str] | None = None,
    colClasses: str | Sequence[str | None] | Mapping[str, str] | None = None,
    nrows: int | None = None,
    skip: int | None = None,
    stringsAsFactors: bool = False,
    dayfirst: bool | None = None,
    earliest_year: int | None = None,
    encoding: str | None = None,
    like: Any = None,
) -> pd.DataFrame:
    """Read a table from a text file, as people and spreadsheets save it.

    The separator, decimal mark, date spelling and the header's place are worked out from
    the file. Where it could be read in two ways, a message names the argument that settles it.
    Missing values follow R: ``NA`` is missing, and so is a blank among numbers, dates or logical
    values; among words, ``None``, ``null`` and a blank are levels.

    Args:
        file: A path, or an open file. It may be compressed with gzip, bzip2 or xz.
        header: Whether the first row holds names. Without them, columns are V1, V2, ...
        sep: The separator. By default a comma, semicolon, tab or bar.
        quote: The sign around cells that hold the separator: by default '"', and "" for none.
        dec: The decimal mark.
        row_names: The column to use as the index, by name or by position from 1.
        na_strings: The cells that mean a missing value. By default "NA".
        colClasses: The class of every column, of each in turn, or of some by name: "numeric",
            "integer", "logical", "character", "factor", "Date", "POSIXct", or "NULL" to drop it.
        nrows: How many rows to read. By default all but a total or notes at the end.
        skip: How many lines come before the header.
        stringsAsFactors: Whether text becomes categorical.
        dayfirst: Whether 01/02/2024 is in February.
        earliest_year: The first of the 100 years that a two-digit year can mean.
        encoding: The file's encoding, such as "cp1252" or "gbk". By default UTF-8, or UTF-16
            after a byte-order mark.
        like: A model, to read new data for. Its columns get the names and types that they had in
            the fit, and what the file leaves open is read as in the model's training file.

    >>> import io, rtree as rt
    >>> rt.read_csv(io.StringIO("Spring sales\\n\\nplan;charge\\nNone;1.204,5\\nbasic; \\n"))
        plan  charge
    0   None  1204.5
    1  basic     NaN
    """
    options = CsvOptions(
        header=header,
        sep=sep,
        quote=quote,
        dec=dec,
        na_strings=None if na_strings is None else tuple(np.array(na_strings, object).flat),
        nrows=nrows,
        skip=skip,
        dayfirst=dayfirst,
        earliest_year=earliest_year,
        encoding=encoding,
    )
    all_factors = check_flag("stringsAsFactors", stringsAsFactors)
    if like is not None and not isinstance(getattr(like, "schema", None), Schema):
        raise ArgumentError(f"like must be a fitted model, not a {type(like).__name__}.")
    opened = open_file(file, options, colClasses, None if like is None else like.schema)
    classes = {name: column.stated for name, column in opened.table.columns.items()}
    frame = opened.frame(name for name in classes if classes[name] != "NULL")
    if isinstance(row_names, str):
        frame = frame.set_index(check_choice("row_names", row_names, list(frame)))
    elif row_names is not None:
        frame = frame.set_index(
            frame.columns[check_count("row_names", row_names, 1, frame.shape[1]) - 1]
        )
    for name, dtype in frame.dtypes.items():
        if classes[name] == "factor" or (
            all_factors and pd.api.types.is_string_dtype(dtype) and not classes[name]
        ):
            frame[name] = pd.Categorical(frame[name], collate(frame[name].dropna().unique()))
    return frame


def open_file(
    file: CsvFile, options: CsvOptions, classes: object, schema: Schema | None
) -> OpenFile:
    settled = with_inherited(options, schema)
    text = read_utf8(file, options.encoding, settled.encoding)
    grid = read_grid(text, settled, schema.file_format.get("sep") if schema else None)
    opened = open_grid(grid, settled, classes, schema)
    # Blank lines at the end of a file are not rows.
    tail = text[len(text.rstrip()) :] if opened.is_empty[-1:].any() else b""
    n_rows = len(opened.is_empty) - max(len(tail.splitlines()) - 1, 0)
    return opened._replace(is_empty=opened.is_empty[:n_rows])
