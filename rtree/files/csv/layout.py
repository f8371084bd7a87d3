"""Where the table is in a text: its separator, its header, and the lines around it."""

import csv
import math
import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from rtree.base.errors import FileError, LimitError, warn
from rtree.files.csv.labels import GAP_MARKERS, tidy
from rtree.files.csv.numbers import MARKS, is_number, parse_number
from rtree.files.csv.options import CsvOptions, is_separator

# On a tie the earlier wins: commas are the likeliest to be inside cells.
SEPARATORS = ("\t", ";", "|", ",")
NO_SEPARATOR = "\x1f"  # for a file of one column
SAMPLE_ROWS = 1000
SAMPLE_BYTES = 2**18
FEWEST_SAMPLE_ROWS = 20
MAX_COLUMNS = 100_000
MOST_FOOTER_LINES = 20

_LINE = re.compile(rb"[^\n]*\n|[^\n]+")
_SEPARATOR_LINE = re.compile(rb'"?sep=([\t -~])"?[,;\t]*\r?\n', re.IGNORECASE)
_TOTAL = re.compile(
    r"((grand )?totals?|sum|summe|gesamt|totaal|totale|итого|合计|总计|合計|합계) ?:?",
    re.IGNORECASE,
)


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
    sample: list[list[str]]  # the first rows' cells, by column
    start: int  # the rows of data are text[start:stop]
    stop: int


def find_layout(text: bytes, options: CsvOptions) -> Layout:
    start, sep = len(BOM_UTF8) * text.startswith(BOM_UTF8), options.sep
    if options.skip:
        start = max((line.end() for line in islice(_LINE.finditer(text), options.skip)), default=0)
    if (stated := _SEPARATOR_LINE.match(text, start)) and is_separator(stated[1].decode()):
        start, sep = stated.end(), sep or stated[1].decode()
    sep = sep or _choose_separator(text, start, options.quote)
    rows = [row._replace(cells=tidy(row.cells)) for row in _sample(text, start, sep, options.quote)]
    rows = [row for row in rows if any(row.cells)]
    if not rows:
        raise FileError("The file holds no table: it is empty, or its first cell never ends.")
    if max(len(row.cells) for row in rows) > MAX_COLUMNS:
        raise LimitError(f"The file has more than {MAX_COLUMNS:,} columns.")

    if options.skip is None and options.header is not False:
        rows = rows[_count_title_rows(text, rows) :]
    stop = len(text) if options.nrows is not None else _end_of_data(text, rows, sep, options.quote)
    rows = [row for row in rows if row.start < stop]
    if options.header is False:
        header = [f"V{at + 1}" for at in range(max(len(row.cells) for row in rows))]
        start = rows[0].start
    else:
        header, start, rows = rows[0].cells, rows[0].stop, rows[1:]
        header = _with_row_names(header, rows)
        if options.header is None:
            _doubt_header(header, rows)
            if _is_units_row(rows, options.na_strings):
                warn(
                    f"Left out {_quote_line(text, rows[0])}, which looks like units rather than "
                    "data. To keep it, pass header=True."
                )
                start, rows = rows[0].stop, rows[1:]
    rows = rows[: options.nrows]
    # Separators at the end of a line make empty columns that have no name.
    spare = max((len(row.cells) for row in rows if not any(row.cells[len(header) :])), default=0)
    header = header + [""] * (spare - len(header))
    return Layout(sep, header, [_column(rows, at) for at in range(len(header))], start, stop)


def split_rows(text: bytes, start: int, sep: str, quote: str) -> Iterator[Row]:
    """Yield the rows from `start` on. The csv module stops at a cell of over 131,072 signs."""
    stop = start

    def lines() -> Iterator[str]:
        nonlocal stop
        for line in _LINE.finditer(text, start):
            stop = line.end()
            yield line[0].decode()

    reader = csv.reader(
        lines(),
        delimiter=sep,
        quotechar=quote or None,
        quoting=csv.QUOTE_MINIMAL if quote else csv.QUOTE_NONE,
        skipinitialspace=True,
    )
    with suppress(csv.Error):
        for cells in reader:
            yield Row(cells, start, stop)
            start = stop


def line_number(text: bytes, row: Row) -> int:
    return text.count(b"\n", 0, row.start) + 1


def _quote_line(text: bytes, row: Row) -> str:
    return f"line {line_number(text, row)} ({text[row.start : row.stop].decode().strip()[:60]!r})"


def _sample(text: bytes, start: int, sep: str, quote: str) -> list[Row]:
    rows: list[Row] = []
    for row in split_rows(text, start, sep, quote):
        if any(map(str.strip, row.cells)):
            rows.append(row)
        long_enough = row.stop - start > SAMPLE_BYTES and len(rows) >= FEWEST_SAMPLE_ROWS
        if long_enough or len(rows) > SAMPLE_ROWS:
            break
    return rows


def _choose_separator(text: bytes, start: int, quote: str) -> str:
    """Return the separator that gives the steadiest width."""
    best, best_share = NO_SEPARATOR, 0.0
    for sep in SEPARATORS:
        rows = _sample(text, start, sep, quote)
        rows = [row for row in rows if len(row.cells) > 1 or not row.cells[0].startswith("#")]
        widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
        if not widths:
            continue
        share = max(widths.values()) / len(rows)
        if len(rows[0].cells) == 1:
            below = [text[row.start : row.stop].decode().strip() for row in rows[1:]]
            if share < 0.3 or all(is_number(line) or line == "NA" for line in below):
                continue  # one column, with a comma in some cells
        if share > best_share:
            best, best_share = sep, share
    return best


def _column(rows: list[Row], at: int) -> list[str]:
    return [row.cells[at] if at < len(row.cells) else "" for row in rows]


def _numeric_columns(rows: list[Row]) -> set[int]:
    """Return the columns that hold mostly numbers, judging by a few rows."""
    votes: Counter[int] = Counter()
    for row in rows[:FEWEST_SAMPLE_ROWS]:
        for at in row.filled:
            votes[at] += 1 if is_number(row.cells[at]) else -(row.cells[at] != "NA")
    return {at for at, lead in votes.items() if lead > 0}


def _count_title_rows(text: bytes, rows: list[Row]) -> int:
    """Return the header's place: it is the first row that has a name for the table's columns."""
    # Of equally common widths, take the one that comes last.
    width = Counter(len(row.cells) for row in reversed(rows)).most_common(1)[0][0]
    table = [row for row in rows if len(row.cells) == width]
    counts = Counter(at for row in table for at in row.filled)
    needed = {at for at, count in counts.items() if count > len(table) / 2}
    numeric = _numeric_columns(table[len(table) // 2 :])

    def could_be_header(row: Row) -> bool:
        if len(row.cells) != width and row.cells[0].startswith("#"):
            return False
        named = row.filled
        return len(named) >= min(len(needed), 2) and (
            needed - {0} <= named or len(named) > 0.7 * len(needed)
        )

    def holds_data(row: Row) -> bool:
        return any(is_number(row.cells[at]) for at in numeric & row.filled)

    at = next((at for at, row in enumerate(rows) if could_be_header(row)), 0)
    if at > 0 and holds_data(rows[at]):
        above = rows[at - 1]
        if len(above.cells) >= max(width - 1, 2) or (width == 2 and _are_row_names(rows[at:], 1)):
            at -= 1  # a header that leaves some columns unnamed
    titles = [row for row in rows[:at] if not row.cells[0].startswith(("#", "```"))]
    if titles and (
        any(len(row.filled) > 1 for row in titles)
        or (not numeric and titles[-1].stop == rows[at].start)
    ):
        warn(
            f"Took {_quote_line(text, rows[at])} as the header, and left out the lines above it. "
            f"Pass skip={line_number(text, rows[at]) - 1} to confirm that, or another number."
        )
    return at


def _are_row_names(rows: list[Row], n_names: int) -> bool:
    """Tell whether each row has one cell more than the header, as R's write.table leaves it."""
    return (
        all(len(row.cells) == n_names + 1 for row in rows)
        and any(row.cells[-1] for row in rows)
        and len({row.cells[0] for row in rows}) == len(rows)
    )


def _with_row_names(header: list[str], rows: list[Row]) -> list[str]:
    if not _are_row_names(rows, len(header)):
        return header
    warn(
        "The header has one cell fewer than the rows. As in R, the first column is taken to be row "
        "names; it is called 'X'. If another column lacks its name, mend the header."
    )
    return ["", *header]


def _doubt_header(header: list[str], rows: list[Row]) -> None:
    names = [header[at] for at in sorted(_numeric_columns(rows)) if at < len(header)]
    if names and all(map(is_number, names)):
        warn(
            f"The first row, taken as the header, holds numbers such as {names[0]!r}. If the file "
            "has no header, pass header=False; otherwise header=True."
        )


def _is_units_row(rows: list[Row], na_strings: tuple[str, ...]) -> bool:
    """Tell whether the first row has words above columns of numbers, and nothing else."""
    if len(rows) < 3:
        return False
    numeric, first = _numeric_columns(rows[1:]), rows[0]
    units = [first.cells[at] for at in first.filled & numeric]
    others = [first.cells[at] for at in first.filled - numeric]
    return (
        2 * len(units) > len(numeric)
        and (len(units) > 1 or units[0][0] in "([")
        and not any(_could_be_a_value(cell) or cell in na_strings for cell in units)
        and all(cell[0] in "([" for cell in others)
    )


def _could_be_a_value(cell: str) -> bool:
    return is_number(cell) or cell.lower() in GAP_MARKERS or cell[0] in "<>≤≥~"


def _end_of_data(text: bytes, rows: list[Row], sep: str, quote: str) -> int:
    """Return where the data end, leaving out empty rows, notes and totals below them."""
    padding = f" \t\r\n{sep}".encode()
    numeric = _numeric_columns(rows[1:])
    stop, left_out = len(text), []
    for _ in range(MOST_FOOTER_LINES):
        last_sign = _last_sign(text, stop, padding)
        start = text.rfind(b"\n", 0, last_sign) + 1
        stop = text.find(b"\n", last_sign) + 1 or len(text)
        # An odd quote closes a cell that began on an earlier line.
        if start <= rows[0].start or (quote and text.count(quote.encode(), start, stop) % 2):
            break
        row = next(split_rows(text, start, sep, quote), Row([], start, stop))
        row = row._replace(cells=tidy(row.cells))
        after_gap = text.count(b"\n", _last_sign(text, start, padding), start) > 1
        if not (_is_note(row, rows[0], numeric, after_gap) or _is_total(row, rows, numeric)):
            break
        if row.cells[0] != "```":
            left_out.append(row)
        stop = start
    if left_out:
        more = " and the lines below it" if len(left_out) > 1 else ""
        warn(
            f"Left out {_quote_line(text, left_out[-1])}{more}: a total or a note rather than "
            "data. To choose the rows yourself, pass nrows=."
        )
    return max(stop, rows[0].stop)


def _last_sign(text: bytes, stop: int, padding: bytes) -> int:
    """Return the position of the last character before `stop` that is not padding."""
    while stop > 0:
        start = max(stop - 4096, 0)
        if kept := text[start:stop].rstrip(padding):
            return start + len(kept) - 1
        stop = start
    return 0


def _is_note(row: Row, header: Row, numeric: set[int], after_gap: bool) -> bool:
    """Tell whether a row is a sentence that stands apart from the table, and so not a key."""
    if row.filled != {0} or len(header.filled) < 2 or _could_be_a_value(row.cells[0]):
        return False
    stands_apart = len(row.cells) == 1 or after_gap or 0 in numeric
    return row.cells[0] == "```" or (" " in row.cells[0] and stands_apart)


def _is_total(row: Row, rows: list[Row], numeric: set[int]) -> bool:
    words = [at for at in row.filled if not is_number(row.cells[at])]
    if words != [min(row.filled, default=0)] or not _TOTAL.fullmatch(label := row.cells[words[0]]):
        return False
    above = [other for other in rows[1:] if other.start < row.start]
    if label in _column(above, words[0]):
        return False  # it is a level
    if rows[-1].start < row.start:  # too many rows to add up here, and none has that label
        return bool(numeric & row.filled)
    return any(_adds_up(_column(above, at), row.cells[at]) for at in numeric & row.filled)


def _adds_up(cells: list[str], total: str) -> bool:
    for mark in MARKS:
        stated = parse_number(total, mark)
        found = sum(parse_number(cell, mark) or 0 for cell in cells)
        # A spreadsheet adds up more digits than it shows.
        if stated and math.isclose(stated, found, rel_tol=1e-3):
            return True
    return False
