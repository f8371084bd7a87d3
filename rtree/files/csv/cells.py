"""The cells below the header, as they were typed."""

import csv
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from rtree.base.errors import FileError, LimitError
from rtree.files.csv.column import TEXT
from rtree.files.csv.layout import Layout, line_number, split_rows
from rtree.files.csv.options import CsvOptions

# Short rows are filled up, so a small file with a long header could ask for any amount of memory.
MOST_CELLS_PER_BYTE = 50
CELLS_PER_BATCH = 2**18


class Grid(NamedTuple):
    """A row for each row of the file, be it empty."""

    columns: list[pa.ChunkedArray]
    first_line: int
    short: dict[int, int]  # the number of cells in each row that has too few

    def line(self, row: int) -> int:
        breaks = (pc.sum(pc.count_substring(c[:row], "\n")).as_py() or 0 for c in self.columns)
        return self.first_line + row + sum(breaks)

    def cells(self, row: int) -> list[str]:
        return [column[row].as_py().strip() for column in self.columns]


def read_grid(text: bytes, layout: Layout, options: CsvOptions) -> Grid:
    quote, width = options.quote_sign.encode(), len(layout.header)
    has_quotes = bool(quote) and text.find(quote, layout.start) >= 0
    is_regular = options.nrows is None and layout.sep != " "
    if has_quotes and is_regular:
        # Arrow overlooks a quote that follows a space, or that is never closed.
        signs = np.frombuffer(text, np.uint8)
        quotes = np.flatnonzero(signs[layout.start :] == ord(quote)) + layout.start
        is_regular = len(quotes) % 2 == 0 and not np.any(signs[quotes[::2] - 1] == ord(" "))
    columns = None
    short: dict[int, int] = {}
    if is_regular:
        with suppress(pa.ArrowInvalid):  # the rows differ in width
            columns = _split_regular(text, layout, options.quote_sign if has_quotes else "")
    if columns is None:
        columns, short = _split_by_row(text, layout, options)
    grid = Grid(columns, line_number(text, layout.start), short)
    could_span = has_quotes and text.count(b"\n", layout.start) > len(columns[0])
    if could_span and options.quote is None and width > 1:
        _refuse_stray_quotes(grid, layout.sep)
    return grid


def _split_regular(text: bytes, layout: Layout, quote: str) -> list[pa.ChunkedArray]:
    names = list(map(str, range(len(layout.header))))
    table = pyarrow.csv.read_csv(
        pa.py_buffer(text)[layout.start :],
        pyarrow.csv.ReadOptions(column_names=names, block_size=max(2**20, 2**12 * len(names))),
        pyarrow.csv.ParseOptions(
            delimiter=layout.sep,
            quote_char=quote or False,
            newlines_in_values=bool(quote),
            ignore_empty_lines=False,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, TEXT), check_utf8=False),
    )
    return table.columns


def _split_by_row(
    text: bytes, layout: Layout, options: CsvOptions
) -> tuple[list[pa.ChunkedArray], dict[int, int]]:
    """Fill up short rows and cut off spare separators, at a tenth of Arrow's speed."""
    width, n_rows, n_filled, stop = len(layout.header), 0, 0, layout.start
    rows = split_rows(text, layout.start, layout.sep, options.quote_sign)
    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    short = {}
    while True:
        batch = []
        try:
            for row in islice(rows, CELLS_PER_BATCH // width + 1):
                if n_filled == options.nrows:
                    break
                cells, stop = row.cells, row.stop
                if any(map(str.strip, cells[width:])):
                    raise FileError(
                        f"Line {line_number(text, row.start)} has {len(cells)} cells, but the "
                        f"header has {width}. Put quotes around a cell that holds {layout.sep!r}, "
                        "or say what the file is like with sep= or skip=."
                    )
                if len(cells) < width:
                    short[n_rows] = len(cells)
                batch.append(cells[:width] + [""] * (width - len(cells)))
                n_rows, n_filled = n_rows + 1, n_filled + any(map(str.strip, cells))
        except csv.Error:
            raise FileError(
                f"A quote opens a cell in line {line_number(text, stop)} and is never closed, or "
                f"the cell has over {csv.field_size_limit():,} signs. Mend it, or pass "
                'quote="" if quotes are ordinary signs in this file.'
            ) from None
        if n_rows * width > MOST_CELLS_PER_BYTE * stop + 10**7:
            raise LimitError(f"The header has {width:,} columns, but most rows are nearly empty.")
        for at, own in enumerate(chunks):
            own.append(pa.array([cells[at] for cells in batch], TEXT))
        if not batch or n_filled == options.nrows:
            return [pa.chunked_array(own) for own in chunks], short


def _refuse_stray_quotes(grid: Grid, sep: str) -> None:
    """Refuse a file in which every cell of several lines could as well be whole rows."""
    width, suspects = len(grid.columns), []
    for at, column in enumerate(grid.columns):
        has_lines = pc.match_substring(column, "\n")
        for cell in column.filter(has_lines).to_pylist():
            lines = (sep * at + cell + sep * (width - 1 - at)).split("\n")
            if any(line.strip() and line.count(sep) != width - 1 for line in lines):
                return
        suspects += np.flatnonzero(has_lines)[:1].tolist()
    if suspects:
        raise FileError(
            f"A quoted cell in line {grid.line(min(suspects))} spans lines that look like rows. "
            'If a stray quote is the cause, mend it or pass quote=""; if not, pass quote=\'"\'.'
        )
