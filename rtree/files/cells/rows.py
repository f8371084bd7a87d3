"""The rows that are not data. A row is left out only if it cannot be an observation."""

import re
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rtree.base.arrays import Flags
from rtree.base.errors import FileError, warn
from rtree.files.cells.header import unique_names
from rtree.files.cells.numbers import CURRENCIES, MARKS, is_number, parse_number
from rtree.files.cells.options import CsvOptions

MOST_NOTES = 20
_UNIT_NAME = (
    rf"(?:[%#{CURRENCIES}]|°[cf]?|usd|eur|gbp|[kcmµ]?[gml]|[km]?wh?|lbs?|ft|in|s|h|count|dollars"
    r"|percent|(?:sec|second|min|minute|hr|hour|day|week|month|yr|year)s?)[²³23]?"
)
_UNIT = re.compile(rf"(?i)[(\[]?(?:per )?{_UNIT_NAME}(?:(?:/| per ){_UNIT_NAME})?[)\]]?|\[\D+\]")
_NOTE = re.compile(
    r"(?i)```|[#*©]+ |(sources?|notes?) ?:|(exported|generated|printed)\b.*\d|\(\d+ rows?"
)
_TOTAL = re.compile(
    r"(?i)((grand )?totals?|sum|summe|gesamt|totaal|totale|итого|[合总]计|合計|합계) ?:?"
)


class Grid(NamedTuple):
    """The cells below the header, as text, with a row for each row of the file, be it empty."""

    header: list[str]  # a cell per column, empty where the file gives no name
    columns: list[pa.ChunkedArray]
    first_line: int
    short: dict[int, int]  # the number of cells in each row that has too few
    sep: str
    is_last: bool = True  # A large file has a grid for each block of rows.

    def line(self, row: int) -> int:
        breaks = (pc.sum(pc.count_substring(c[:row], "\n")).as_py() or 0 for c in self.columns)
        return self.first_line + row + sum(breaks)

    def kept(self, is_kept: Flags) -> list[pa.ChunkedArray]:
        return self.columns if is_kept.all() else [own.filter(is_kept) for own in self.columns]

    def cells(self, row: int) -> list[str]:
        return [column[row].as_py().strip() for column in self.columns]


# A file's earlier blocks, each as its columns. They are read again only to check a total.
Earlier = Iterable[list[pa.ChunkedArray]]


def classify_rows(
    grid: Grid, options: CsvOptions, n_above: int = 0, earlier: Earlier = ()
) -> tuple[Flags, Flags]:
    """Return which rows are data, and which are empty. Earlier blocks had `n_above` of data."""
    header = grid.header
    is_empty, is_header = (rows_equal_to(cells, grid) for cells in ([""] * len(header), header))
    # Joining files repeats the header, but in a table of a and b, "a,b" is a row.
    if is_header.any() and all(
        is_number(name) or (holds(column, name) & ~is_header).any()
        for column, name in zip(grid.columns, header, strict=True)
    ):
        is_header[:] = False
    is_data = ~is_empty & ~(is_header & (len(header) > 1))
    rows = np.flatnonzero(is_data)

    def leave_out(chosen: np.ndarray, what: str, remedy: str) -> None:
        is_data[chosen] = False
        if grid.cells(chosen[0])[0] != "```":  # the end of a table that was pasted from Markdown
            warn(f"Left out line {grid.line(chosen[0])}: {what}. To keep it, pass {remedy}.")

    could_be_units = options.header is None and not n_above and len(rows) > 1
    if could_be_units and _is_units(*map(grid.cells, rows[:2])):
        leave_out(rows[:1], "units rather than data", "header=True")
    if grid.is_last and options.nrows is None and len(header) > 1:
        all_rows = f"nrows={n_above + len(rows)}"
        if len(notes := _notes(grid, rows, n_above)):
            leave_out(notes, "the file ends in notes from there on", all_rows)
        if len(kept := np.flatnonzero(is_data)) > 2 and _is_total(grid, kept, n_above, earlier):
            leave_out(kept[-1:], "the total of the rows above it", all_rows)
        if len(rows) and not is_data[rows[-1]]:  # The gap above a total or notes is no row.
            is_empty[np.flatnonzero(is_data).max(initial=0) :] = False
    n_named = max((at + 1 for at, name in enumerate(header) if name), default=0)
    if short := [row for row, n_cells in grid.short.items() if is_data[row] and n_cells < n_named]:
        warn(
            f"Line {grid.line(short[0])} has {grid.short[short[0]]} of {n_named} cells; the last "
            f"ones are taken to be blank. Rows as short: {len(short)}. Is the file whole?"
        )
    return is_data, is_empty


def named_columns(
    header: list[str], cells: list[pa.ChunkedArray], n_above: int = 0
) -> dict[str, pa.ChunkedArray]:
    """Name the columns, and drop those that have neither a name nor a value."""
    columns = {}
    for at, name in enumerate(unique_names(header)):
        is_filled = np.ones(1, bool) if header[at] else ~holds(cells[at], "")
        if is_filled.any():
            columns[name] = cells[at]
        if not any(header[at:]) and 0 < is_filled.sum() < len(is_filled) / 2:
            warn(
                f"Row {n_above + is_filled.argmax() + 1} has a value past the last named column. "
                "If a cell holds the separator, the later ones are shifted: put it in quotes."
            )
        elif header[at] and name != header[at]:
            warn(f"The header repeats {header[at]!r}; the later column is named {name!r}.")
    return columns


def holds(column: pa.ChunkedArray, cell: str) -> Flags:
    return pc.equal(pc.utf8_trim(column, " \t\xa0\ufeff"), cell).to_numpy()


def rows_equal_to(cells: list[str], grid: Grid) -> Flags:
    found = np.ones(len(grid.columns[0]), bool)
    for column, cell in zip(grid.columns, cells, strict=True):
        if found.any():
            found &= holds(column, cell)
    return found


def _is_units(first: list[str], second: list[str]) -> bool:
    """Tell whether a row holds nothing but units, each above a number or in brackets."""
    pairs = [pair for pair in zip(first, second, strict=True) if pair[0] not in ("", "-")]
    return any(is_number(below) for _, below in pairs) and all(
        _UNIT.fullmatch(cell) and (is_number(below) or not below or cell[0] in "([")
        for cell, below in pairs
    )


def _notes(grid: Grid, rows: np.ndarray, n_above: int) -> np.ndarray:
    """Return the last rows, from one that stands apart and says that it is a note."""
    first = len(rows)
    while first > max(len(rows) - MOST_NOTES, 1) and not any(grid.cells(rows[first - 1])[1:]):
        first -= 1
    for at, row in enumerate(rows[first:].tolist(), start=first):
        cell, is_apart = grid.cells(row)[0], row > rows[at - 1] + 1
        if _NOTE.match(cell) and (is_apart or row in grid.short):
            return rows[at:]
        if is_apart and row in grid.short:
            raise FileError(
                f"Line {grid.line(row)} ({cell[:60]!r}) could be a note or a row. "
                f"Pass nrows={n_above + at} to stop before it, "
                f"or nrows={n_above + len(rows)} to read on."
            )
    return rows[:0]


def _is_total(grid: Grid, rows: np.ndarray, n_above: int, earlier: Earlier) -> bool:
    """Tell whether the last row is called a total, and holds nothing but sums."""
    filled = {at: cell for at, cell in enumerate(grid.cells(rows[-1])) if cell not in ("", "-")}
    label = filled.pop(place := min(filled, default=0), "")
    if not _TOTAL.fullmatch(label) or all(parse_number(cell, ".") == 0 for cell in filled.values()):
        return False
    sums = np.zeros((len(filled), len(MARKS)))
    lacked = set(range(len(grid.header))) - {place, *filled}  # what every other row has
    for columns in chain(earlier, [[column.take(rows[:-1]) for column in grid.columns]]):
        if holds(columns[place], label).any():
            return False
        sums += [_sums(columns[at]) for at in filled]
        lacked = {at for at in lacked if not holds(columns[at], "").any()}
    if not (are_sums := all(map(_is_sum, filled.values(), sums))) and lacked:
        raise FileError(
            f"Line {grid.line(rows[-1])} ({label!r}) holds more than sums, so it could be a total "
            f"or a row. Pass nrows={n_above + len(rows) - 1} to stop before it, or "
            f"nrows={n_above + len(rows)} to read it."
        )
    return are_sums


def _sums(column: pa.ChunkedArray) -> list[float]:
    """Return the sum of the cells under each decimal mark."""
    cells, counts = (part.to_pylist() for part in column.value_counts().flatten())
    numbers = [[parse_number(cell.strip(), mark) for cell in cells] for mark in MARKS]
    with np.errstate(all="ignore"):
        return np.nansum(np.multiply(numbers, counts), axis=1).tolist()


def _is_sum(cell: str, sums: np.ndarray) -> bool:
    for mark, total in zip(MARKS, sums.tolist(), strict=True):
        n_decimals = len(re.sub(r"\D", "", cell.partition(mark)[2]))
        # A workbook's sum has all 17 digits, the last of which depend on the order of adding.
        if abs(parse_number(cell, mark) - total) <= max(
            0.5 * 10.0**-n_decimals, 1e-12 * abs(total)
        ):
            return True
    return False
