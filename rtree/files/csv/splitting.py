"""A text as a grid of cells, each as it was typed."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from rtree.base.errors import FileError, LimitError
from rtree.files.cells.column import TEXT
from rtree.files.cells.header import find_header
from rtree.files.cells.options import CsvOptions
from rtree.files.cells.rows import Grid, rows_equal_to
from rtree.files.csv.separator import first_rows, lines_of, split_rows

MAX_COLUMNS = 100_000
MAX_ROW_BYTES = 2**27
BYTES_TO_JUDGE_BY = 2**22
# Short rows are filled up, so a small file with a long header could ask for any amount of memory.
MOST_CELLS_PER_BYTE = 50


def read_grids(
    pieces: Iterable[bytes], options: CsvOptions, usual_sep: str | None = None
) -> Iterator[Grid]:
    """Yield the cells, a block of whole rows for about each piece of the text."""
    pieces = filter(None, pieces)
    text = next(pieces, b"")
    while len(text) < BYTES_TO_JUDGE_BY and (more := next(pieces, b"")):
        text += more
    sep, rows = first_rows(text, options, usual_sep)
    if not rows:
        raise FileError("The file holds no table: it is empty, or its first cell never ends.")
    if max(len(row.cells) for row in rows) > MAX_COLUMNS:
        raise LimitError(f"The file has more than {MAX_COLUMNS:,} columns.")
    header, skip = find_header(rows, options)
    line, nrows = skip + 1, options.nrows
    text = text[len("".join(lines_of(text, 0, skip)).encode()) :]
    for block, is_last in _blocks(text, pieces, sep, options.quote_sign):
        grid = _split_block(block, Grid(header, [], line, {}, sep), options, nrows)
        if nrows is not None:
            nrows -= int(np.count_nonzero(~rows_equal_to([""] * len(header), grid)))
        yield grid._replace(is_last=is_last or nrows == 0)
        if nrows == 0:
            return
        line += block.count(b"\n") or block.count(b"\r")


def _blocks(
    text: bytes, pieces: Iterator[bytes], sep: str, quote: str
) -> Iterator[tuple[bytes, bool]]:
    """Yield whole rows, and whether they are the last.

    The last block takes two pieces that hold something, so a total or notes are never cut off
    from the rows above them.
    """
    for piece, following in pairwise(chain(pieces, [b""])):
        is_followed = re.search(rb"[^\s,;|]", following) is not None
        if is_followed and (end := _end_of_rows(text, sep, quote)):
            yield text[:end], False
            text = text[end:]
        elif is_followed and len(text) > MAX_ROW_BYTES:
            raise LimitError(f"A row has over {MAX_ROW_BYTES:,} bytes. Is a quote never closed?")
        text += piece
    yield _without_blank_end(text), True


def _without_blank_end(text: bytes) -> bytes:
    """Blank lines at the end of a file are not rows."""
    if not text[-2:].isspace():
        return text
    end = len(text.rstrip())
    return text[: end and end + len(text[end:].splitlines(keepends=True)[0])]


def _end_of_rows(text: bytes, sep: str, quote: str) -> int:
    """Return where the last whole row ends. A line may end inside a quoted cell."""
    end = (text.rfind(b"\n") + 1) or (text.rfind(b"\r", 0, -1) + 1)
    if not quote or quote.encode() not in text:
        return end
    # If every other quote opens a cell, an even number of them shows that all are closed.
    signs = np.frombuffer(text, np.uint8, end)
    opening = (quotes := np.flatnonzero(signs == ord(quote)))[::2]
    before = list(f"{sep}{quote}\r\n".encode())
    if len(quotes) % 2 == 0 and np.isin(signs[opening[opening > 0] - 1], before).all():
        return end
    n_bytes = 0
    with suppress(csv.Error):
        for row in split_rows(text[:end], 0, sep, quote):
            n_bytes += len(row.typed.encode())
    return n_bytes


def _split_block(text: bytes, grid: Grid, options: CsvOptions, nrows: int | None) -> Grid:
    """Fill the columns of `grid`: by Arrow alone if the rows are regular."""
    quote = options.quote_sign if options.quote_sign.encode() in text else ""
    body, width = pa.py_buffer(text), len(grid.header)
    if nrows is None and grid.sep != " " and not (quote and _has_loose_quote(body, quote)):
        with suppress(pa.ArrowInvalid):  # the rows differ in width
            grid = grid._replace(columns=_split_by_arrow(body, width, grid.sep, quote, 2**20))
    grid = grid if grid.columns else _split_irregular(text, grid, quote, nrows)
    could_span = quote and text.count(b"\n") > len(grid.columns[0])
    if could_span and options.quote is None and width > 1:
        _refuse_stray_quotes(grid)
    return grid


def _has_loose_quote(text: pa.Buffer, quote: str) -> bool:
    """Arrow overlooks a quote that follows a space, or that is never closed."""
    signs = np.frombuffer(text, np.uint8)
    quotes = np.flatnonzero(signs == ord(quote))
    return len(quotes) % 2 == 1 or bool(np.any(signs[quotes[::2] - 1] == ord(" ")))


def _split_by_arrow(
    text: pa.Buffer, width: int, sep: str, quote: str, block: int
) -> list[pa.ChunkedArray]:
    names = list(map(str, range(width)))
    block = min(max(block, 2**12 * width), 2**30)  # A row must fit in one of Arrow's blocks.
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
    width, regular, n_filled, line = len(grid.header), io.StringIO(), 0, 0
    write = csv.writer(regular).writerow
    write([""] * width)  # Arrow refuses an empty text.
    try:
        for at, row in enumerate(split_rows(text, 0, grid.sep, quote)):
            if n_filled == nrows:
                break
            if any(map(str.strip, row.cells[width:])):
                raise FileError(
                    f"Line {grid.first_line + line} has {len(row.cells)} cells, but the header has "
                    f"{width}. Put quotes around a cell that holds {grid.sep!r}, or say what the "
                    "file is like with sep= or skip=."
                )
            if at * width > MOST_CELLS_PER_BYTE * len(text) + 10**7:
                raise LimitError(f"The header has {width:,} columns, but rows are nearly empty.")
            if len(row.cells) < width:
                grid.short[at] = len(row.cells)
            write(row.cells[:width] + [""] * (width - len(row.cells)))
            n_filled, line = n_filled + any(map(str.strip, row.cells)), row.last_line
    except csv.Error:
        raise FileError(
            f"A quote opens a cell in line {grid.first_line + line} and is never closed, or the "
            f'cell has over {csv.field_size_limit():,} signs. Mend it, or pass quote="" if quotes '
            "are ordinary signs in this file."
        ) from None
    body = pa.py_buffer(regular.getvalue().encode())
    return grid._replace(columns=[c[1:] for c in _split_by_arrow(body, width, ",", '"', len(body))])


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
