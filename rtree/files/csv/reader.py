"""`read_csv`."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal

import pandas as pd

from rtree.base.arguments import check_choice, check_count, check_flag, checked
from rtree.files.cells.options import CsvOptions
from rtree.files.cells.rows import Grid
from rtree.files.cells.table import read_frame
from rtree.files.csv.decoding import CsvFile, utf8_pieces
from rtree.files.csv.splitting import read_grids
from rtree.files.expected import Expected, expected_by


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
        na_strings=na_strings,
        nrows=nrows,
        skip=skip,
        dayfirst=dayfirst,
        earliest_year=earliest_year,
        encoding=encoding,
    )
    all_factors = check_flag("stringsAsFactors", stringsAsFactors)
    expected = expected_by(like)
    [grid] = csv_grids(file, options, expected)
    frame = read_frame(grid, expected.inherit(options), colClasses, expected, all_factors)
    if isinstance(row_names, str):
        return frame.set_index(check_choice("row_names", row_names, list(frame)))
    if row_names is not None:
        at = check_count("row_names", row_names, 1, frame.shape[1]) - 1
        return frame.set_index(frame.columns[at])
    return frame


def csv_grids(
    file: CsvFile, options: CsvOptions, expected: Expected, block_bytes: int | None = None
) -> Iterator[Grid]:
    """Yield a file's cells in blocks of about `block_bytes`, or else in one."""
    settled = expected.inherit(options)
    pieces = utf8_pieces(file, options.encoding, settled.encoding, block_bytes)
    whole = pieces if block_bytes else [b"".join(pieces)]
    return read_grids(whole, settled, expected.file_format.get("sep"))
