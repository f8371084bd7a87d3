"""Where the table begins in a text: its separator and its header, from the first rows."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from rtree.base.errors import FileError, LimitError, warn
from rtree.columns.levels import tidy
from rtree.files.csv.numbers import is_number
from rtree.files.csv.options import CsvOptions, is_separator

# On a tie the earlier wins: commas are the likeliest to be inside cells.
SEPARATORS = ("\t", ";", "|", ",")
NO_SEPARATOR = "\x1f"  # for a file of one column
SAMPLE_ROWS, SAMPLE_BYTES, FEWEST_SAMPLE_ROWS = 200, 2**18, 20
MAX_COLUMNS = 100_000

LINE = re.compile(rb"[^\r\n]*(?:\r?\n|\r)|[^\r\n]+")
_SEPARATOR_LINE = re.compile(rb'"?sep=([\t -~])"?[,;\t]*[\r\n]', re.IGNORECASE)


class Row(NamedTuple):
    cells: list[str]
    start: int  # positions in the text
    stop: int

    @property
    def filled(self) -> set[int]:
        return {at for at, cell in enumerate(self.cells) if cell}


class Layout(NamedTuple):
    sep: str
    header: list[str]  # a cell per column, empty where the file gives no name
    start: int  # where the rows of data begin


def find_layout(text: bytes, options: CsvOptions, usual_sep: str | None = None) -> Layout:
    """`usual_sep` applies if the text shows none of the common separators."""
    start = max((line.end() for line in islice(LINE.finditer(text), options.skip or 0)), default=0)
    sep, quote = options.sep, options.quote_sign
    if (stated := _SEPARATOR_LINE.match(text, start)) and is_separator(stated[1].decode()):
        start, sep = stated.end(), sep or stated[1].decode()
    sep = sep or _choose_separator(text, start, quote, usual_sep)
    rows = _sample(text, start, sep, quote)
    if not rows:
        raise FileError("The file holds no table: it is empty, or its first cell never ends.")
    if (width := max(len(row.cells) for row in rows)) > MAX_COLUMNS:
        raise LimitError(f"The file has more than {MAX_COLUMNS:,} columns.")
    if options.header is False:
        return Layout(sep, [f"V{at + 1}" for at in range(width)], rows[0].start)

    first, *rows = rows[_count_title_rows(text, rows) if options.skip is None else 0 :]
    header = list(map(tidy, first.cells))
    if _has_row_names(text, header, rows):
        warn(
            "The header has one cell fewer than the rows. As in R, the first column is taken to "
            "be row names; it is called 'X'. If another column lacks its name, mend the header."
        )
        header = ["", *header]
    years = [name for name in header if re.fullmatch(r"(19|20)\d\d", name)]
    are_years = len(years) > 1 and years == sorted(set(filter(is_number, header)))
    is_in_doubt = options.header is None and not are_years and any(map(is_number, header))
    numeric = _numeric_columns(rows) if is_in_doubt else set()
    above_numbers = [name for at, name in enumerate(header) if name and at in numeric]
    if above_numbers and all(map(is_number, above_numbers)):
        raise FileError(
            f"Line {line_number(text, first.start)} has numbers above the columns of numbers, so "
            "it could be names or data. Pass header=False if it is data, or header=True."
        )
    return Layout(sep, header, first.stop)


def split_rows(text: bytes, start: int, sep: str, quote: str) -> Iterator[Row]:
    """Yield the rows from `start` on, as far as a quote that is never closed (`csv.Error`)."""
    stop, has_ended = start, False

    def lines() -> Iterator[str]:
        nonlocal stop, has_ended
        for line in LINE.finditer(text, start):
            stop = line.end()
            yield line[0].decode().strip(" \r\n") + "\n" if sep == " " else line[0].decode()
        has_ended = True

    quoting: Any = csv.QUOTE_MINIMAL if quote else csv.QUOTE_NONE
    for cells in csv.reader(
        lines(), delimiter=sep, quotechar=quote or None, quoting=quoting, skipinitialspace=True
    ):
        if has_ended:
            raise csv.Error
        yield Row(cells, start, stop)
        start = stop


def line_number(text: bytes, position: int) -> int:
    return len(text[:position].splitlines()) + 1


def _sample(text: bytes, start: int, sep: str, quote: str) -> list[Row]:
    rows: list[Row] = []
    with suppress(csv.Error):
        for row in split_rows(text, start, sep, quote):
            if any(map(str.strip, row.cells)):
                rows.append(row._replace(cells=list(map(str.strip, row.cells))))
            is_enough = row.stop - start > SAMPLE_BYTES and len(rows) >= FEWEST_SAMPLE_ROWS
            if is_enough or len(rows) > SAMPLE_ROWS:
                break
    return rows


def _choose_separator(text: bytes, start: int, quote: str, usual: str | None) -> str:
    """Return the separator that gives the steadiest width."""
    best, best_share, is_named = NO_SEPARATOR, 0.0, False
    for sep in dict.fromkeys([*SEPARATORS, usual or " "]):
        rows = _sample(text, start, sep, quote)
        rows = [row for row in rows if len(row.cells) > 1 or not row.cells[0].startswith("#")]
        if not (widths := Counter(len(row.cells) for row in rows if len(row.cells) > 1)):
            continue
        [(width, count)] = widths.most_common(1)
        share, splits_first = count / len(rows), len(rows[0].cells) > 1
        if sep not in SEPARATORS:
            if is_named or not splits_first or share < max(best_share, 0.5):
                continue
            if not usual and (width > 2 or _numeric_columns(rows)):
                raise FileError(
                    'The values seem to be set apart by spaces. If so, pass sep=" "; if the file '
                    'has one column, sep=",".'
                )
            return usual or best
        below = (text[row.start : row.stop].decode().strip() for row in rows[1:])
        if not splits_first and (share < 0.3 or all(is_number(x) or x == "NA" for x in below)):
            continue  # one column, with a comma in some cells
        if share > best_share:
            best, best_share, is_named = sep, share, splits_first
    return best


def _numeric_columns(rows: list[Row]) -> set[int]:
    """Return the columns that hold mostly numbers, judging by a few rows."""
    votes: Counter[int] = Counter()
    for row in rows[:FEWEST_SAMPLE_ROWS]:
        for at, cell in enumerate(row.cells):
            votes[at] += 1 if is_number(cell) else -(cell not in ("", "NA"))
    return {at for at, lead in votes.items() if lead > 0}


def _count_title_rows(text: bytes, rows: list[Row]) -> int:
    """Return the header's place. Above it are only comments, and lines that fill few columns."""
    width = Counter(len(row.filled) for row in reversed(rows)).most_common(1)[0][0]
    is_title = [
        len(row.filled) < max(min(width, 2), 0.6 * width)
        or len(row.cells) == 1 < len(rows[-1].cells)
        or _is_comment(row, rows[-1])
        for row in rows
    ]
    at = is_title.index(False) if not all(is_title) else 0
    if at == 0:
        return 0
    above, skip = rows[at - 1], line_number(text, rows[at].start) - 1
    numeric, is_wide = _numeric_columns(rows[at + 1 :]), len(above.cells) >= len(rows[at].cells) - 1
    if (
        is_wide
        and len(above.cells) > 1
        and any(is_number(rows[at].cells[n]) for n in numeric & rows[at].filled)
    ):
        return at - 1  # It leaves some columns unnamed.
    # Without numbers, nothing but its shape tells a title from a header.
    is_close = not numeric and above.stop == rows[at].start and not _is_comment(above, rows[-1])
    if is_close and len(above.cells) >= width and (width == 2 or len(above.filled) > 1):
        raise FileError(
            f"Line {skip} or {skip + 1} could be the header. Pass skip={skip - 1} or skip={skip}."
        )
    if is_close or any(len(row.filled) > 1 and not _is_comment(row, rows[-1]) for row in rows[:at]):
        warn(
            f"Took line {skip + 1} as the header, and left out the lines above it. "
            f"To confirm that, pass skip={skip}."
        )
    return at


def _is_comment(row: Row, last: Row) -> bool:
    return row.cells[0].startswith("#") and len(row.cells) != len(last.cells)


def _has_row_names(text: bytes, header: list[str], rows: list[Row]) -> bool:
    """Tell whether each row has a name before its cells, as R's write.table leaves it."""
    return (
        all(len(row.cells) == len(header) + 1 for row in rows)
        and any(row.cells[-1] for row in rows)
        and len({row.cells[0] for row in rows}) == len(rows)
        and all(
            text[row.start] == ord('"')
            or (len(rows) > 2 and row.cells[0] == str(n))
            or (len(rows) > 1 and not is_number(row.cells[0]))
            for n, row in enumerate(rows, start=1)
        )
    )
