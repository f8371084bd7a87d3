"""The rows that are not data. A row is left out only if it cannot be an observation."""

import math
import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rtree.base.arrays import Flags
from rtree.base.errors import FileError, warn
from rtree.files.csv.cells import Grid, is_within
from rtree.files.csv.numbers import CURRENCIES, MARKS, MISSING_MARKERS, is_number, parse_number
from rtree.files.csv.options import CsvOptions

MOST_NOTES = 20
_UNIT_NAME = (
    rf"(?:[%#{CURRENCIES}]|°[cf]?|usd|eur|gbp|[kcmµ]?[gml]|[km]?wh?|lbs?|ft|in|s|h|count|dollars"
    r"|percent|(?:sec|second|min|minute|hr|hour|day|week|month|yr|year)s?)[²³23]?"
)
_UNIT = re.compile(rf"(?i)[(\[]?(?:per )?{_UNIT_NAME}(?:(?:/| per ){_UNIT_NAME})?[)\]]?|\[\D+\]")
_TOTAL = re.compile(
    r"(?i)((grand )?totals?|sum|summe|gesamt|totaal|totale|итого|[合总]计|合計|합계) ?:?"
)
_NOTE = re.compile(
    r"(?i)```|[#*©]+ |(sources?|notes?|quelle) ?:|(exported|generated|printed|copyright)\b.*\d"
    r"|\(\d+ rows?\b"
)


def classify_rows(grid: Grid, header: list[str], options: CsvOptions) -> tuple[Flags, Flags]:
    """Return which rows are data, and which are empty."""
    is_empty = _rows_equal_to([""] * len(header), grid)
    is_data = ~is_empty & ~_repeated_headers(header, grid)

    def leave_out(rows: np.ndarray, what: str, remedy: str) -> None:
        is_data[rows] = False
        if (cell := next(filter(None, grid.cells(rows[0])))) != "```":
            warn(f"Left out line {grid.line(rows[0])} ({cell[:60]!r}): {what}. {remedy}.")

    rows = np.flatnonzero(is_data)
    if options.header is None and len(rows) > 1 and _is_units(*map(grid.cells, rows[:2])):
        leave_out(rows[:1], "units rather than data", "To keep it, pass header=True")
        rows = rows[1:]
    if options.nrows is None and (len(header) > 1 or grid.first_line > 2):
        remedy = "To choose the rows yourself, pass nrows="
        if n_notes := _count_notes(grid, rows):
            leave_out(rows[-n_notes:], "the file ends in notes from there on", remedy)
            rows = rows[:-n_notes]
        if len(rows) > 2 and _is_total(grid, rows):
            leave_out(rows[-1:], "the total of the rows above it", remedy)
    n_named = max((at + 1 for at, name in enumerate(header) if name), default=0)
    if short := [row for row, n_cells in grid.short.items() if is_data[row] and n_cells < n_named]:
        warn(
            f"Line {grid.line(short[0])} has {grid.short[short[0]]} of {n_named} cells; the last "
            f"ones are taken to be blank. Rows as short: {len(short)}. Is the file whole?"
        )
    return is_data, is_empty


def holds(column: pa.ChunkedArray, cell: str) -> Flags:
    bare = column if is_within(column, "!", "~") else pc.utf8_trim(column, " \t\xa0\ufeff")
    return pc.equal(bare, cell).to_numpy()


def _rows_equal_to(cells: list[str], grid: Grid) -> Flags:
    found = np.ones(len(grid.columns[0]), bool)
    for column, cell in zip(grid.columns, cells, strict=True):
        if found.any():
            found &= holds(column, cell)
    return found


def _repeated_headers(header: list[str], grid: Grid) -> Flags:
    """Find the header where joining files has repeated it, unless its names are also values."""
    found = _rows_equal_to(header, grid)
    named = [(column, name) for column, name in zip(grid.columns, header, strict=True) if name]
    if found.any() and len(header) > 1:
        are_values = (is_number(name) or (holds(c, name) & ~found).any() for c, name in named)
        if not all(are_values):
            return found
    return np.zeros_like(found)


def _is_units(first: list[str], second: list[str]) -> bool:
    """Tell whether a row holds nothing but units, one of them above a number."""
    pairs = [pair for pair in zip(first, second, strict=True) if pair[0] not in ("", "-")]
    return any(is_number(below) for _, below in pairs) and all(
        _UNIT.fullmatch(cell) and (is_number(below) or not below or cell[0] in "([")
        for cell, below in pairs
    )


def _count_notes(grid: Grid, rows: np.ndarray) -> int:
    """Count the last rows that stand apart from the table, and could not be keys in it."""
    n_lone = 0
    while n_lone < min(len(rows) - 1, MOST_NOTES) and not any(grid.cells(rows[-n_lone - 1])[1:]):
        n_lone += 1
    for count in range(n_lone, 0, -1):
        row, above = rows[-count], rows[-count - 1]
        cell, is_short, is_apart = grid.cells(row)[0], row in grid.short, row > above + 1
        if cell == "```":
            return count
        if len(grid.columns) == 1 or not (is_short or is_apart):
            continue
        is_phrase = re.search(r"[^\W\d] +\S", cell) and cell.lower() not in MISSING_MARKERS
        keys = grid.columns[0][: above + 1]
        has_words = pc.any(pc.match_substring_regex(keys, r"\pL")).as_py()
        if _NOTE.match(cell) or (is_phrase and not has_words):
            return count
        if is_short and is_apart:
            raise FileError(
                f"Line {grid.line(row)} ({cell[:60]!r}) could be a note or a row. Pass "
                f"nrows={len(rows) - count} to leave it out, or nrows={len(rows)} to read it."
            )
    return 0


def _is_total(grid: Grid, rows: np.ndarray) -> bool:
    """Tell whether the last row is called a total, and holds only sums and perhaps means."""
    last = zip(grid.columns, grid.cells(rows[-1]), strict=True)
    (labels, label), *rest = [pair for pair in last if pair[1]] or [(grid.columns[0], "")]
    if not _TOTAL.fullmatch(label) or holds(labels, label).sum() > 1:
        return False
    kinds = [_summary(cell, column.take(rows[:-1])) for column, cell in rest if cell != "-"]
    return "sum" in kinds and None not in kinds


def _summary(cell: str, above: pa.ChunkedArray) -> str | None:
    counts = [(own["values"].strip(), own["counts"]) for own in above.value_counts().to_pylist()]
    for mark in MARKS:
        values = [(parse_number(text, mark), count) for text, count in counts]
        total = math.fsum(value * n for value, n in values if value and abs(value) < 1e200)
        n_values = sum(n for value, n in values if value is not None)
        if (stated := parse_number(cell, mark)) is None or not n_values:
            continue
        decimals = re.search(rf"[{mark}](\d+)", cell)
        rounding = 0.5 * 10.0 ** -len(decimals[1] if decimals else "") / (100 if "%" in cell else 1)
        # A spreadsheet adds up more digits than it shows.
        slack = min(rounding * math.sqrt(n_values) * 2, 1e-3 * abs(total)) if decimals else 0
        if abs(stated - total) <= max(slack, rounding):
            return "sum" if stated else "zero"
        if abs(stated - total / n_values) <= rounding:
            return "mean"
    return None
