"""`read_csv`."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from rtree.base.arguments import check_choice, check_count, check_flag, checked
from rtree.base.errors import ArgumentError, warn
from rtree.base.messages import suggest
from rtree.files.csv import numbers
from rtree.files.csv.cells import CellColumn, TextColumn, read_cells
from rtree.files.csv.columns import COLUMN_CLASSES, ColumnTyper, usual_mark
from rtree.files.csv.decoding import Content, CsvFile, read_content
from rtree.files.csv.layout import Layout, find_layout
from rtree.files.csv.options import CsvOptions
from rtree.rcompat.collation import collate


class Table(NamedTuple):
    """A file's columns, ready to be typed."""

    columns: dict[str, CellColumn]
    typer: ColumnTyper


@checked
def read_csv(
    file: CsvFile,
    header: bool | None = None,
    sep: str | None = None,
    quote: Literal['"', "'", ""] = '"',
    dec: Literal[".", ","] | None = None,
    *,
    row_names: str | int | None = None,
    na_strings: str | Sequence[str] = "NA",
    colClasses: str | Sequence[str | None] | Mapping[str, str] | None = None,
    nrows: int | None = None,
    skip: int | None = None,
    stringsAsFactors: bool = False,
    dayfirst: bool | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read a table from a text file, as people and spreadsheets save it.

    The separator, decimal mark, encoding, date spelling and the header's place are worked out from
    the file. Where it could be read in two ways, a message names the argument that settles it.
    Missing values follow R: ``NA`` is missing, and so is a blank among numbers, dates or logical
    values; among words, ``None``, ``null`` and a blank are levels.

    Args:
        file: A path, or an open file.
        header: Whether the first row holds names. Without them, columns are V1, V2, ...
        sep: The separator. By default a comma, semicolon, tab or bar.
        quote: The sign around cells that hold the separator; "" for none.
        dec: The decimal mark.
        row_names: The column to use as the index, by name or by position from 1.
        na_strings: The cells that mean a missing value.
        colClasses: The class of every column, of each in turn, or of some by name: "numeric",
            "integer", "logical", "character", "factor", "Date", "POSIXct", or "NULL" to drop it.
        nrows: How many rows to read. By default all but a total or notes at the end.
        skip: How many lines come before the header.
        stringsAsFactors: Whether text becomes categorical.
        dayfirst: Whether 01/02/2024 is in February.
        encoding: The file's encoding, such as "cp1252" or "gbk".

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
        na_strings=tuple(np.atleast_1d(np.array(na_strings, dtype=object))),
        nrows=nrows,
        skip=skip,
        dayfirst=dayfirst,
        encoding=encoding,
    )
    all_factors = check_flag("stringsAsFactors", stringsAsFactors)
    content = read_content(file, options.encoding)
    layout = find_layout(content.text, options)
    names = _column_names(layout.header)
    classes = _classes_by_name(colClasses, names)
    typer = _split_table(content, layout, options, names, as_typed=set(classes)).typer
    frame = pd.DataFrame(
        {
            name: typer.typed(name, classes.get(name))
            for name in typer.columns
            if classes.get(name) != "NULL"
        },
        copy=False,
    )
    if row_names is not None:
        frame = frame.set_index(_index_column(row_names, list(frame)))
    for name in frame:
        is_text = pd.api.types.is_string_dtype(frame[name].dtype)
        if classes.get(name) == "factor" or (all_factors and is_text and name not in classes):
            frame[name] = pd.Categorical(frame[name], collate(frame[name].dropna().unique()))
    return frame


def read_as_typed(file: CsvFile, options: CsvOptions) -> Table:
    """Return a file's cells as they were typed, for a caller who knows what the columns hold."""
    content = read_content(file, options.encoding)
    layout = find_layout(content.text, options)
    names = _column_names(layout.header)
    return _split_table(content, layout, options, names, as_typed=set(names))


def _split_table(
    content: Content, layout: Layout, options: CsvOptions, names: list[str], as_typed: set[str]
) -> Table:
    """Split the table, letting pandas parse the columns that begin with plain numbers."""
    gaps = {"", *options.na_strings}
    sample = [set(cells) - gaps for cells in layout.sample]
    marks = set().union(*map(numbers.marks_shown, sample))
    mark = options.dec or usual_mark(layout.sep, marks)
    plain = {
        at
        for at, cells in enumerate(sample)
        if cells
        and names[at] not in as_typed
        and all(numbers.is_plain_number(c, mark) and not numbers.is_code(c) for c in cells)
    }

    def split(plain: set[int]) -> Table:
        cells = read_cells(content, layout, options, plain, mark)
        columns = {names[at]: column for at, column in cells.items()}
        return Table(columns, ColumnTyper(columns, layout.sep, options, marks))

    table = split(plain)
    if plain and not _plain_reading_holds(table, options.dec, mark):
        return split(set())
    return table


def _plain_reading_holds(table: Table, dec: str | None, mark: str) -> bool:
    """Tell whether the rest of the file bears out what its first rows showed."""
    if not dec and usual_mark(table.typer.sep, table.typer.marks_shown) != mark:
        return False
    plain = (column for column in table.columns.values() if not isinstance(column, TextColumn))
    return not any(map(_may_have_lost_digits, plain))


def _may_have_lost_digits(values: np.ndarray) -> bool:
    if np.fmax.reduce(values, initial=0) < 10**numbers.EXACT_DIGITS:
        return False
    return not (values > np.floor(values)).any()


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


def _column_names(header: list[str]) -> list[str]:
    names = unique_names(header)
    for given, name in zip(header, names, strict=True):
        if given and name != given:
            warn(f"The header repeats {given!r}; the later column is named {name!r}.")
            break
    return names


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
