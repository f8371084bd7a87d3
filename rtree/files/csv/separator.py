"""A text's first rows, and the separator that they show."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from rtree.base.errors import FileError
from rtree.files.cells.header import ROWS_TO_JUDGE_BY, Row, numeric_columns
from rtree.files.cells.numbers import is_number
from rtree.files.cells.options import CsvOptions, is_separator

# On a tie the earlier wins: commas are the likeliest to be inside cells.
SEPARATORS = ("\t", ";", "|", ",")
NO_SEPARATOR = "\x1f"  # for a file of one column
SAMPLE_ROWS, SAMPLE_SIGNS = 200, 2**18
_SEPARATOR_LINE = re.compile(r'"?sep=([\t -~])"?[,;\t]*[\r\n]', re.IGNORECASE)


def first_rows(text: bytes, options: CsvOptions, usual_sep: str | None) -> tuple[str, list[Row]]:
    """Return the separator, and some rows that hold something. `usual_sep` is a model's."""
    sep, skip, quote = options.sep, options.skip or 0, options.quote_sign
    stated = _SEPARATOR_LINE.match(next(lines_of(text, skip), ""))
    if stated and is_separator(stated[1]):
        sep, skip = sep or stated[1], skip + 1
    unusual = None if usual_sep in (*SEPARATORS, NO_SEPARATOR) else usual_sep
    sep = sep or _steadiest_separator(text, skip, quote, unusual)
    return sep, _sample(text, skip, sep, quote)


def split_rows(text: bytes, skip: int, sep: str, quote: str) -> Iterator[Row]:
    """Yield the rows below `skip` lines, as far as a quote that is never closed (`csv.Error`)."""
    typed: list[str] = []

    def lines() -> Iterator[str]:
        for line in lines_of(text, skip):
            typed.append(line)
            yield line.strip(" \r\n") + "\n" if sep == " " else line
        if typed:
            raise csv.Error

    quoting: Any = {"quotechar": quote} if quote else {"quoting": csv.QUOTE_NONE}
    last_line = skip
    for cells in csv.reader(lines(), delimiter=sep, skipinitialspace=True, **quoting):
        yield Row(cells, last_line + 1, last_line := last_line + len(typed), "".join(typed))
        typed.clear()


def lines_of(text: bytes, start: int, stop: int | None = None) -> Iterator[str]:
    return islice(io.TextIOWrapper(io.BytesIO(text), "utf-8", newline=""), start, stop)


def _sample(text: bytes, skip: int, sep: str, quote: str) -> list[Row]:
    rows, n_signs = [], 0
    with suppress(csv.Error):
        for row in split_rows(text, skip, sep, quote):
            if any(cells := list(map(str.strip, row.cells))):
                rows.append(row._replace(cells=cells))
            n_signs += len(row.typed)
            if len(rows) > (SAMPLE_ROWS if n_signs < SAMPLE_SIGNS else ROWS_TO_JUDGE_BY):
                break
    return rows


def _steadiest_separator(text: bytes, skip: int, quote: str, unusual: str | None) -> str:
    """Take the sign that gives the largest share of the rows one width."""
    best, best_share, best_splits_first = NO_SEPARATOR, 0.0, False
    for sep in (*SEPARATORS, unusual or " "):
        rows = _sample(text, skip, sep, quote)
        rows = [row for row in rows if len(row.cells) > 1 or not row.cells[0].startswith("#")]
        if not (widths := Counter(len(row.cells) for row in rows if len(row.cells) > 1)):
            continue
        [(width, count)] = widths.most_common(1)
        share, splits_first = count / len(rows), len(rows[0].cells) > 1
        if sep in SEPARATORS:
            # One column may have a comma in some cells.
            below = (row.typed.strip() for row in rows[1:])
            is_table = splits_first or (
                share >= 0.3 and not all(is_number(cell) or cell == "NA" for cell in below)
            )
            if is_table and share > best_share:
                best, best_share, best_splits_first = sep, share, splits_first
        elif splits_first and not best_splits_first and share >= max(best_share, 0.5):
            if not unusual and (width > 2 or numeric_columns(rows)):
                raise FileError(
                    'The values seem to be set apart by spaces. If so, pass sep=" "; if the file '
                    'has one column, sep=",".'
                )
            best = unusual or best
    return best
