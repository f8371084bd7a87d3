"""The table's cells, split by pandas and checked for rows of the wrong width."""

import csv
import io
import re
from collections.abc import Collection
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd

from rtree.arrays import Floats, Ints
from rtree.errors import FileError, LimitError, warn
from rtree.files.csv.labels import tidy
from rtree.files.csv.layout import Layout, line_number, split_rows
from rtree.files.csv.options import CsvOptions

# Short rows are filled up, so a small file with a long header could ask for any amount of memory.
MOST_CELLS_PER_CHARACTER = 10


class TextColumn(NamedTuple):
    """Row i holds ``distinct[codes[i]]``, so that each spelling is examined once."""

    distinct: list[str]
    codes: Ints

    @property
    def counts(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self.distinct))

    def first_row(self, value: int) -> int:
        """Return the first row, counted from 1, that holds ``distinct[value]``."""
        return int(np.argmax(self.codes == value)) + 1


Column = TextColumn | Floats


def read_cells(
    text: str, layout: Layout, options: CsvOptions, plain: Collection[int] = (), mark: str = "."
) -> dict[int, Column]:
    """Return the columns by position: as typed, but for the `plain` ones, which are numbers.

    If one of those turns out to hold anything else, every column comes back as typed.
    """
    body = text[layout.start : layout.stop]
    width = len(layout.header)
    if body.count("\n") * width > MOST_CELLS_PER_CHARACTER * len(body) + 10**7:
        raise LimitError(f"The header has {width:,} columns, but most rows are nearly empty.")
    try:
        frame = _split(body, layout, options, set(plain), mark)
    except pd.errors.ParserError as error:
        if not _check_widths(text, layout, options, warn_of_short=False):
            raise FileError(
                'A quote opens a cell and is never closed. Mend it, or pass quote="" if quotes are '
                f"ordinary signs in this file. ({str(error).strip()})"
            ) from None
        return read_cells(text, _widened(text, layout, options), options)
    except ValueError:
        if not plain:
            raise
        return read_cells(text, layout, options)

    columns: dict[int, Column] = {
        at: cells.to_numpy() if at in plain else _as_text(cells.to_numpy())
        for at, cells in frame.items()
    }
    # pandas fills short rows, and cuts some long ones, without a word. Counting finds both.
    quoted = sum(_separators_inside(column, layout) for column in columns.values())
    if body.count(layout.sep) != len(frame) * (width - 1) + quoted:
        _check_widths(text, layout, options, warn_of_short=True)
    columns = _without_filler_rows(columns, layout, body)
    return {at: column for at, column in columns.items() if layout.header[at] or _is_used(column)}


def _split(
    body: str, layout: Layout, options: CsvOptions, plain: set[int], mark: str
) -> pd.DataFrame:
    width = len(layout.header)
    # pandas takes its width from the first row, so it is given a full one.
    first_row = layout.sep.join("0" * width) + "\n"
    frame = pd.read_csv(
        io.BytesIO((first_row + body).encode(errors="replace")),
        sep=layout.sep,
        header=None,
        dtype={at: np.float64 if at in plain else object for at in range(width)},
        na_values={at: ["", *options.na_strings] for at in plain},
        keep_default_na=False,
        decimal=mark,
        quotechar=options.quote or '"',
        quoting=csv.QUOTE_MINIMAL if options.quote else csv.QUOTE_NONE,
        skipinitialspace=True,
        nrows=None if options.nrows is None else options.nrows + 1,
    )
    return frame.iloc[1:]


def _as_text(cells: np.ndarray) -> TextColumn:
    codes, distinct = pd.factorize(cells)
    return TextColumn(distinct.tolist(), codes)


def _separators_inside(column: Column, layout: Layout) -> int:
    if not isinstance(column, TextColumn) or layout.sep not in "".join(column.distinct):
        return 0
    counts = np.array([cell.count(layout.sep) for cell in column.distinct])
    for at in np.flatnonzero(counts >= len(layout.header) - 1).tolist():
        lines = column.distinct[at].split("\n")
        if len(lines) > 1 and counts[at] >= (len(lines) - 1) * (len(layout.header) - 1):
            warn(
                f"A cell in row {column.first_row(at)} runs over {len(lines)} lines that look like "
                'rows of their own. If a stray quote is the cause, mend it or pass quote="".'
            )
            break
    return int(counts @ column.counts)


def _check_widths(text: str, layout: Layout, options: CsvOptions, warn_of_short: bool) -> bool:
    """Refuse a row with too many values. Tell whether any row ends in spare separators."""
    width, short, has_spare = len(layout.header), [], False
    n_named = max((at + 1 for at, name in enumerate(layout.header) if name), default=0)
    rows = split_rows(text[: layout.stop], layout.start, layout.sep, options.quote)
    for row in islice((row for row in rows if row.cells), options.nrows):
        if len(row.cells) > width:
            if any(tidy(row.cells[width:])):
                raise FileError(
                    f"Line {line_number(text, row)} has {len(row.cells)} cells, but the header has "
                    f"{width}. Put quotes around a cell that holds {layout.sep!r}, or say what "
                    "the file is like with sep= or skip=."
                )
            has_spare = True
        elif len(row.cells) < n_named and any(tidy(row.cells)):
            short.append(row)
    if short and warn_of_short:
        warn(
            f"Line {line_number(text, short[0])} has {len(short[0].cells)} of {n_named} cells; the "
            f"last ones are taken to be blank. Rows as short: {len(short)}. Is the file whole?"
        )
    return has_spare


def _widened(text: str, layout: Layout, options: CsvOptions) -> Layout:
    rows = split_rows(text[: layout.stop], layout.start, layout.sep, options.quote)
    spare = max(len(row.cells) for row in rows) - len(layout.header)
    return layout._replace(header=layout.header + [""] * spare)


def _without_filler_rows(
    columns: dict[int, Column], layout: Layout, body: str
) -> dict[int, Column]:
    """Drop rows of bare separators, and the header where joining files has repeated it."""
    filler = _rows_equal_to(columns, [""] * len(columns))
    # Among plain numbers a row of NA looks the same, and is an observation.
    if filler.any() and not re.search(rf"(?m)^(?:[^\S\n]|[\"'{re.escape(layout.sep)}])+$", body):
        filler[:] = False
    if len(columns) > 1:
        filler |= _rows_equal_to(columns, layout.header)
    if not filler.any():
        return columns
    return {
        at: _as_text(np.array(column.distinct, dtype=object)[column.codes[~filler]])
        if isinstance(column, TextColumn)
        else column[~filler]
        for at, column in columns.items()
    }


def _rows_equal_to(columns: dict[int, Column], cells: list[str]) -> np.ndarray:
    # Numbers go first: they are quick to compare, and usually leave no row in question.
    order = sorted(columns, key=lambda at: len(getattr(columns[at], "distinct", ())))
    equal = np.True_
    for at in order:
        column = columns[at]
        if isinstance(column, TextColumn):
            matches = np.array([cell == cells[at] for cell in tidy(column.distinct)], dtype=bool)
            equal = equal & matches[column.codes]
        else:
            equal = equal & np.isnan(column) & (cells[at] == "")
        if not equal.any():
            break
    return np.asarray(equal)


def _is_used(column: Column) -> bool:
    if isinstance(column, TextColumn):
        return any(tidy(column.distinct))
    return not np.isnan(column).all()
