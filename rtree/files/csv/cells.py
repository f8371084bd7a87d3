"""The table's cells, split by pandas and checked for rows of the wrong width."""

import csv
import io
import re
import warnings
from collections.abc import Collection
from functools import cached_property
from itertools import islice, takewhile
from typing import Any

import numpy as np
import pandas as pd

from rtree.base.arrays import Floats, Ints
from rtree.base.errors import FileError, LimitError, warn
from rtree.files.csv.decoding import Content
from rtree.files.csv.labels import tidy
from rtree.files.csv.layout import Layout, line_number, split_rows
from rtree.files.csv.options import CsvOptions

# Short rows are filled up, so a small file with a long header could ask for any amount of memory.
MOST_CELLS_PER_BYTE = 50
FIRST_ROWS = 100
BYTES_PER_COUNT = 2**18  # compared at a time, within the processor's cache


class TextColumn:
    """Row i holds ``distinct[codes[i]]``, so that each spelling is examined once."""

    def __init__(self, cells: Any) -> None:
        self.cells = pd.Series(cells, dtype=str, copy=False)

    @cached_property
    def _factorized(self) -> tuple[Ints, list[str]]:
        codes, distinct = self.cells.factorize()
        return codes, distinct.tolist()

    @property
    def codes(self) -> Ints:
        return self._factorized[0]

    @property
    def distinct(self) -> list[str]:
        return self._factorized[1]

    @property
    def counts(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self.distinct))

    def first_row(self, value: int) -> int:
        """Return the first row, counted from 1, that holds ``distinct[value]``."""
        return int(np.argmax(self.codes == value)) + 1


CellColumn = TextColumn | Floats


def read_cells(
    content: Content,
    layout: Layout,
    options: CsvOptions,
    plain: Collection[int] = (),
    mark: str = ".",
) -> dict[int, CellColumn]:
    """Return the columns by position: as typed, but for the `plain` ones, which are numbers.

    If one of those turns out to hold anything else, every column comes back as typed.
    """
    text, width = content.text, len(layout.header)
    if width > MOST_CELLS_PER_BYTE:
        n_cells = _count("\n", text, layout) * width
        if n_cells > MOST_CELLS_PER_BYTE * (layout.stop - layout.start) + 10**7:
            raise LimitError(f"The header has {width:,} columns, but most rows are nearly empty.")
    # pandas would cut the first row if it were too long.
    if _check_widths(text, layout, options, n_rows=1):
        return _read_wider(content, layout, options, "")
    try:
        frame = _split(content, layout, options, set(plain), mark)
    except pd.errors.ParserError as error:
        return _read_wider(content, layout, options, str(error).strip())
    except ValueError:
        if not plain:
            raise
        return read_cells(content, layout, options)

    columns: dict[int, CellColumn] = {
        at: cells.to_numpy() if at in plain else TextColumn(cells.fillna(""))
        for at, cells in frame.items()
    }
    # pandas fills short rows, and cuts some long ones, without a word. Counting finds both.
    n_extra = _count(layout.sep, text, layout) - len(frame) * (width - 1)
    if n_extra and n_extra != sum(_separators_in(column, layout) for column in columns.values()):
        _check_widths(text, layout, options, options.nrows, warn_of_short=True)
    if len(filler := _filler_rows(columns, len(frame), text, layout)):
        kept = np.delete(np.arange(len(frame)), filler)
        columns = {
            at: TextColumn(held.cells.array[kept]) if isinstance(held, TextColumn) else held[kept]
            for at, held in columns.items()
        }
    return _without_spare_columns(columns, layout)


def _read_wider(
    content: Content, layout: Layout, options: CsvOptions, complaint: str
) -> dict[int, CellColumn]:
    """Read rows that end in spare separators, or else say what is wrong with them."""
    n_rows = None if options.nrows is None else options.nrows + 1
    n_spare = _check_widths(content.text, layout, options, n_rows)
    wider = layout._replace(header=layout.header + [""] * n_spare)
    columns = read_cells(content, wider, options) if n_spare else {}
    if not columns or max(columns) >= len(layout.header):
        raise FileError(
            'A quote opens a cell and is never closed. Mend it, or pass quote="" if quotes are '
            f"ordinary signs in this file. {complaint}"
        ) from None
    return columns


def _split(
    content: Content, layout: Layout, options: CsvOptions, plain: set[int], mark: str
) -> pd.DataFrame:
    text, positions = content.text, range(len(layout.header))
    # Given the file itself, pandas reads it on several cores.
    is_whole_file = text.count(b"\n", 0, layout.start) == 1 and not text[layout.stop :].strip()
    from_disk = is_whole_file and content.path is not None and options.header is not False

    def read(as_text: Collection[int], n_rows: int | None) -> pd.DataFrame:
        return pd.read_csv(
            content.path if from_disk else io.BytesIO(text[layout.start : layout.stop]),
            skiprows=int(from_disk),
            compression=None,
            sep=layout.sep,
            header=None,
            names=positions,
            index_col=False,
            dtype=dict.fromkeys(as_text, str) or None,
            na_values={at: ["", *options.na_strings] for at in plain},
            keep_default_na=False,
            decimal=mark,
            quotechar=options.quote or '"',
            quoting=csv.QUOTE_MINIMAL if options.quote else csv.QUOTE_NONE,
            skipinitialspace=True,
            nrows=n_rows,
        )

    if not plain:
        return read(positions, options.nrows)
    # pandas is twice as quick when it is not told a column's type, so it is told only where it
    # would not see text by itself. What it then decides is checked.
    others = set(positions) - plain
    with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        wordy = others & _text_columns(read((), min(options.nrows or FIRST_ROWS, FIRST_ROWS)))
        frame = read(others - wordy, options.nrows)
    if wordy - _text_columns(frame) or any(frame[at].dtype.kind not in "if" for at in plain):
        raise ValueError("A column is not of the type that its first rows showed.")
    return frame


def _text_columns(frame: pd.DataFrame) -> set[int]:
    return {at for at, dtype in frame.dtypes.items() if isinstance(dtype, pd.StringDtype)}


def _count(sign: str, text: bytes, layout: Layout) -> int:
    """Count a sign in the rows of data, several times faster than `bytes.count` does."""
    body = np.frombuffer(text, np.uint8)[layout.start : layout.stop]
    starts = range(0, len(body), BYTES_PER_COUNT)
    parts = (body[at : at + BYTES_PER_COUNT] for at in starts)
    return sum(int(np.count_nonzero(part == ord(sign))) for part in parts)


def _separators_in(column: CellColumn, layout: Layout) -> int:
    if not isinstance(column, TextColumn):
        return 0
    holders = column.cells[column.cells.str.contains(layout.sep, regex=False)]
    for row, cell in holders[holders.str.contains("\n", regex=False)].items():
        if cell.count(layout.sep) >= cell.count("\n") * (len(layout.header) - 1):
            warn(
                f"A cell in row {row + 1} runs over lines that look like rows of their own. "
                'If a stray quote is the cause, mend it or pass quote="".'
            )
            break
    return int(holders.str.count(re.escape(layout.sep)).sum())


def _check_widths(
    text: bytes,
    layout: Layout,
    options: CsvOptions,
    n_rows: int | None,
    warn_of_short: bool = False,
) -> int:
    """Refuse a row with too many values. Return the most spare separators that end a row."""
    width, short, n_spare = len(layout.header), [], 0
    n_named = max((at + 1 for at, name in enumerate(layout.header) if name), default=0)
    rows = split_rows(text, layout.start, layout.sep, options.quote)
    rows = takewhile(lambda row: row.start < layout.stop, rows)
    for row in islice((row for row in rows if len(row.cells) > 1 or any(tidy(row.cells))), n_rows):
        if len(row.cells) > width:
            if any(tidy(row.cells[width:])):
                raise FileError(
                    f"Line {line_number(text, row)} has {len(row.cells)} cells, but the header has "
                    f"{width}. Put quotes around a cell that holds {layout.sep!r}, or say what "
                    "the file is like with sep= or skip=."
                )
            n_spare = max(n_spare, len(row.cells) - width)
        elif len(row.cells) < n_named and any(tidy(row.cells)):
            short.append(row)
    if short and warn_of_short:
        warn(
            f"Line {line_number(text, short[0])} has {len(short[0].cells)} of {n_named} cells; the "
            f"last ones are taken to be blank. Rows as short: {len(short)}. Is the file whole?"
        )
    return n_spare


def _filler_rows(columns: dict[int, CellColumn], n_rows: int, text: bytes, layout: Layout) -> Ints:
    """Return the rows of bare separators, and the header where joining files has repeated it."""
    empty = _rows_equal_to([""] * len(columns), columns, n_rows)
    if len(empty) and not any(isinstance(column, TextColumn) for column in columns.values()):
        # Among plain numbers a row of NA looks the same, and is an observation.
        bare = re.compile(rf"(?m)^[ \t\"'{re.escape(layout.sep)}]+\r?$".encode())
        empty = empty if bare.search(text, layout.start, layout.stop) else empty[:0]
    if len(columns) == 1:
        return empty
    return np.concatenate([empty, _rows_equal_to(layout.header, columns, n_rows)])


def _rows_equal_to(cells: list[str], columns: dict[int, CellColumn], n_rows: int) -> Ints:
    rows = np.arange(n_rows)
    # Numbers go first: they are quick to compare, and usually leave no row in question.
    for at in sorted(columns, key=lambda at: isinstance(columns[at], TextColumn)):
        column = columns[at]
        if isinstance(column, TextColumn):
            rows = rows[(column.cells.iloc[rows].str.strip() == cells[at]).to_numpy()]
        else:
            rows = rows[:0] if cells[at] else rows[np.isnan(column[rows])]
        if not len(rows):
            break
    return rows


def _without_spare_columns(columns: dict[int, CellColumn], layout: Layout) -> dict[int, CellColumn]:
    """Drop the columns that have neither a name nor a value."""
    kept = {}
    for at, column in columns.items():
        if not layout.header[at]:
            if isinstance(column, TextColumn):
                filled = (column.cells.str.strip() != "").to_numpy()
            else:
                filled = ~np.isnan(column)
            if not filled.any():
                continue
            if not any(layout.header[at:]) and filled.mean() < 0.5:
                warn(
                    f"Row {np.argmax(filled) + 1} has a value past the last named column. If a "
                    f"cell holds {layout.sep!r}, the later ones are shifted: put it in quotes."
                )
        kept[at] = column
    return kept
