"""`read_csv`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from rtree.base.arguments import check_choice, check_count, check_flag, checked
from rtree.base.arrays import Flags
from rtree.base.errors import ArgumentError, warn
from rtree.base.messages import suggest
from rtree.base.threads import ordered_map
from rtree.columns.source import FILE_FORMAT
from rtree.files.csv.cells import Grid, read_grid
from rtree.files.csv.column import Column
from rtree.files.csv.decoding import CsvFile, as_utf8, read_content
from rtree.files.csv.layout import NO_SEPARATOR, SEPARATORS, find_layout
from rtree.files.csv.options import CsvOptions
from rtree.files.csv.rows import classify_rows, holds
from rtree.files.csv.table import COLUMN_CLASSES, Table
from rtree.files.csv.training import class_of, inherit_options, match_headers, recorded_options
from rtree.frame.schema import Schema
from rtree.rcompat.collation import collate

FEWEST_ROWS_FOR_THREADS = 20_000


class OpenFile(NamedTuple):
    headers: list[str]  # as the file spells them; `table` has a model's spelling
    table: Table
    is_empty: Flags  # for each row that is data or empty
    schema: Schema | None

    def frame(self, names: Iterable[str]) -> pd.DataFrame:
        fitted = self.schema.inputs if self.schema else {}
        columns = {n: self.table.typed(n, fitted[n].levels if n in fitted else ()) for n in names}
        frame = pd.DataFrame(columns, pd.RangeIndex(np.count_nonzero(~self.is_empty)), copy=False)
        found = self.table.file_format | recorded_options(self.table.options)
        for name in frame.columns.intersection(list(fitted)):
            # The zone stays unless the training file lost its own, so that a mismatch is refused.
            if f"zone of {name}" in found.keys() - self.table.trained.keys():
                frame[name] = frame[name].dt.tz_localize("UTC")
        frame.attrs[FILE_FORMAT] = found
        return frame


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
    classes = opened.table.classes
    frame = opened.frame(name for name in opened.table.columns if classes.get(name) != "NULL")
    if row_names is not None:
        frame = frame.set_index(_index_column(row_names, list(frame)))
    for name, dtype in frame.dtypes.items():
        is_text = pd.api.types.is_string_dtype(dtype)
        if classes.get(name) == "factor" or (all_factors and is_text and name not in classes):
            frame[name] = pd.Categorical(frame[name], collate(frame[name].dropna().unique()))
    return frame


def open_file(
    file: CsvFile, options: CsvOptions, classes: object, schema: Schema | None = None
) -> OpenFile:
    """Split a file into columns that are ready to be typed, perhaps for a model's `schema`."""
    content = read_content(file)
    trained: dict[str, Any] = schema.file_format if schema else {}
    options = inherit_options(options, schema, content) if schema else options
    text = as_utf8(content, options.encoding)
    is_common = trained.get("sep") in (*SEPARATORS, NO_SEPARATOR)
    layout = find_layout(text, options, None if is_common else trained.get("sep"))
    grid = read_grid(text, layout, options)
    is_data, is_empty = classify_rows(grid, layout.header, options)
    if not is_data.all():
        grid = grid._replace(columns=[column.filter(is_data) for column in grid.columns])
    cells = _named_columns(grid, layout.header, layout.sep)

    stated, fitted = _classes_by_name(classes, list(cells)), schema.inputs if schema else {}
    renamed = match_headers(fitted, cells)
    for header, name in renamed.items():
        stated[name] = stated.pop(header, "") or class_of(fitted[name])
    columns = ordered_map(
        lambda header: Column(renamed.get(header, header), cells[header], options.missing),
        cells,
        n_jobs=None if len(is_data) >= FEWEST_ROWS_FOR_THREADS else 1,
    )
    table = Table({column.name: column for column in columns}, stated, layout.sep, options, trained)
    # Blank lines at the end of a file are not rows.
    tail = text[len(text.rstrip()) :] if len(is_empty) and is_empty[-1] else b""
    n_rows = len(is_empty) - max(len(tail.splitlines()) - 1, 0)
    return OpenFile(list(cells), table, is_empty[:n_rows][(is_data | is_empty)[:n_rows]], schema)


def _named_columns(grid: Grid, header: list[str], sep: str) -> dict[str, Any]:
    """Name the columns, and drop those that have neither a name nor a value."""
    columns = {}
    for at, name in enumerate(unique_names(header)):
        if not header[at]:
            is_filled = ~holds(grid.columns[at], "")
            if not is_filled.any():
                continue
            if not any(header[at:]) and is_filled.mean() < 0.5:
                warn(
                    f"Row {np.argmax(is_filled) + 1} has a value past the last named column. If a "
                    f"cell holds {sep!r}, the later ones are shifted: put it in quotes."
                )
        elif name == f"{header[at]}.1" or (name != header[at] and f"{header[at]}.1" in header):
            warn(f"The header repeats {header[at]!r}; the later column is named {name!r}.")
        columns[name] = grid.columns[at]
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


def _index_column(row_names: str | int, names: list[str]) -> str:
    if isinstance(row_names, str):
        return check_choice("row_names", row_names, names)
    return names[check_count("row_names", row_names, 1, len(names)) - 1]
