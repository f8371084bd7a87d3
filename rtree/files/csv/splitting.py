"""A text as a grid of cells, each as it was typed."""

import csv
import io
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from rtree.base.errors import FileError, LimitError
from rtree.files.cells.column import TEXT
from rtree.files.cells.header import find_header
from rtree.files.cells.options import CsvOptions
from rtree.files.cells.rows import Grid
from rtree.files.csv.separator import first_rows, lines_of, split_rows

MAX_COLUMNS = 100_000
# Short rows are filled up, so a small file with a long header could ask for any amount of memory.
MOST_CELLS_PER_BYTE = 50


def read_grid(text: bytes, options: CsvOptions, usual_sep: str | None = None) -> Grid:
    sep, rows = first_rows(text, options, usual_sep)
    if not rows:
        raise FileError("The file holds no table: it is empty, or its first cell never ends.")
    if max(len(row.cells) for row in rows) > MAX_COLUMNS:
        raise LimitError(f"The file has more than {MAX_COLUMNS:,} columns.")
    header, skip = find_header(rows, options)
    start, width = len("".join(lines_of(text, 0, skip)).encode()), len(header)
    quote = options.quote_sign * (text.find(options.quote_sign.encode(), start) >= 0)
    grid, body = Grid(header, [], skip + 1, {}, sep), pa.py_buffer(text)[start:]
    if options.nrows is None and sep != " " and not (quote and _has_loose_quote(body, quote)):
        with suppress(pa.ArrowInvalid):  # the rows differ in width
            grid = grid._replace(columns=_split(body, width, sep, quote, 2**20))
    grid = grid if grid.columns else _split_irregular(text, grid, quote, options.nrows)
    could_span = quote and text.count(b"\n", start) > len(grid.columns[0])
    if could_span and options.quote is None and width > 1:
        _refuse_stray_quotes(grid)
    return grid


def _has_loose_quote(text: pa.Buffer, quote: str) -> bool:
    """Arrow overlooks a quote that follows a space, or that is never closed."""
    signs = np.frombuffer(text, np.uint8)
    quotes = np.flatnonzero(signs == ord(quote))
    return len(quotes) % 2 == 1 or bool(np.any(signs[quotes[::2] - 1] == ord(" ")))


def _split(text: pa.Buffer, width: int, sep: str, quote: str, block: int) -> list[pa.ChunkedArray]:
    names, block = list(map(str, range(width))), min(max(block, 2**12 * width), 2**30)
    return pyarrow.csv.read_csv(
        text,
        pyarrow.csv.ReadOptions(column_names=names, block_size=block),
        pyarrow.csv.ParseOptions(
            delimiter=sep,
            quote_char=quote or False,
            newlines_in_values=bool(quote),
            ignore_empty_lines=False,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, TEXT), check_utf8=False),
    ).columns


def _split_irregular(text: bytes, grid: Grid, quote: str, nrows: int | None) -> Grid:
    """Write the rows again with equal widths, for Arrow. That takes ten times as long."""
    width, regular, n_filled, line = len(grid.header), io.StringIO(), 0, grid.first_line - 1
    write = csv.writer(regular).writerow
    write([""] * width)  # Arrow refuses an empty text.
    try:
        for at, row in enumerate(split_rows(text, line, grid.sep, quote)):
            if n_filled == nrows:
                break
            if any(map(str.strip, row.cells[width:])):
                raise FileError(
                    f"Line {row.line} has {len(row.cells)} cells, but the header has {width}. Put "
                    f"quotes around a cell that holds {grid.sep!r}, or say what the file is like "
                    "with sep= or skip=."
                )
            if at * width > MOST_CELLS_PER_BYTE * len(text) + 10**7:
                raise LimitError(f"The header has {width:,} columns, but rows are nearly empty.")
            if len(row.cells) < width:
                grid.short[at] = len(row.cells)
            write(row.cells[:width] + [""] * (width - len(row.cells)))
            n_filled, line = n_filled + any(map(str.strip, row.cells)), row.last_line
    except csv.Error:
        raise FileError(
            f"A quote opens a cell in line {line + 1} and is never closed, or the cell has over "
            f'{csv.field_size_limit():,} signs. Mend it, or pass quote="" if quotes are ordinary '
            "signs in this file."
        ) from None
    body = pa.py_buffer(regular.getvalue().encode())
    return grid._replace(columns=[c[1:] for c in _split(body, width, ",", '"', len(body))])


def _refuse_stray_quotes(grid: Grid) -> None:
    """Refuse a file in which every cell of several lines could as well be whole rows."""
    width, sep, suspects = len(grid.columns), grid.sep, []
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
