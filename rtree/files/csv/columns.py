"""What each column holds: logical values, numbers, dates or text."""

from collections.abc import Callable, Mapping
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from rtree.base.arrays import Flags, Floats
from rtree.base.errors import FileError, warn
from rtree.files.csv import dates, numbers
from rtree.files.csv.cells import CellColumn, TextColumn
from rtree.files.csv.labels import GAP_MARKERS, MOST_LABELS_COMPARED, tidy, unify_spellings
from rtree.files.csv.options import CsvOptions

COLUMN_CLASSES = ("numeric", "integer", "logical", "character", "factor", "Date", "POSIXct", "NULL")
LOGICALS = {"true": True, "false": False}
FIRST_LOOK = 100  # distinct values, which are enough to rule a type out
MOST_STRAY_CELLS = 0.05  # a column with a larger share of words is text without comment


def usual_mark(sep: str, shown: set[str]) -> str:
    """Return the decimal mark that the file shows, or else the one that goes with its separator."""
    return next(iter(shown)) if len(shown) == 1 else "," if sep == ";" else "."


class Cells:
    """A column's distinct cells, tidied, with the gaps among them marked."""

    def __init__(self, name: str, column: TextColumn, na_strings: tuple[str, ...]) -> None:
        self.name, self.column, self.na_strings = name, column, na_strings
        head = tidy(column.cells.iloc[: 2 * MOST_LABELS_COMPARED].unique().tolist())
        # A column of keys or names is judged by its first rows, and never listed in Python.
        self.is_varied = len(head) > MOST_LABELS_COMPARED
        self.first = (
            [c for c in head if c and c not in na_strings] if self.is_varied else self.filled
        )

    @cached_property
    def tidied(self) -> list[str]:
        return tidy(self.column.distinct)

    @cached_property
    def is_na(self) -> Flags:
        return np.asarray(pd.Index(self.tidied, dtype=object).isin(self.na_strings))

    @cached_property
    def is_gap(self) -> Flags:
        return self.is_na | (np.array(self.tidied, dtype=object) == "")

    @cached_property
    def filled(self) -> list[str]:
        return list(compress(self.tidied, (~self.is_gap).tolist()))

    def mostly(self, test: Callable[[str], bool]) -> bool:
        first = [cell for cell in self.first[:FIRST_LOOK] if cell.lower() not in GAP_MARKERS]
        return bool(first) and 2 * sum(map(test, first)) >= len(first)

    def as_text(self, unify: bool) -> Any:
        cells = self.column.cells
        if self.is_varied:
            untidy = cells[cells.str.contains("[^ -~]|^ | $")]
            if len(untidy):
                cells = cells.copy()
                cells[untidy.index] = tidy(untidy.tolist())
            return cells.mask(cells.isin(self.na_strings)).array
        labels = (
            unify_spellings(self.name, self.tidied, self.column.counts) if unify else self.tidied
        )
        if labels == self.column.distinct and not self.is_na.any():
            return cells.array
        positions = np.where(self.is_na, -1, np.arange(len(labels)))[self.column.codes]
        return pd.Series(labels, dtype=str).array.take(positions, allow_fill=True)

    def locate(self, cell: str) -> str:
        row = self.column.first_row(self.tidied.index(cell))
        return f"Column {self.name!r} has {cell[:60]!r} in row {row}"

    def spread(self, values: Any) -> Any:
        """Turn a value per filled cell into a value per row."""
        positions = np.where(self.is_gap, -1, np.cumsum(~self.is_gap) - 1)
        return pd.api.extensions.take(values, positions[self.column.codes], allow_fill=True)

    def accepts(self, unread: Any, kind: str, stated: bool) -> bool:
        """Tell whether the column is of a kind, given which filled cells are not."""
        strays = [self.filled[at] for at in np.flatnonzero(unread).tolist()]
        words = [cell for cell in strays if cell.lower() not in GAP_MARKERS]
        if words:
            problem = f"{self.locate(words[0])}, which is not {kind}"
            remedy = f"Mend the cell or, if it means a gap, pass na_strings={['NA', words[0][:60]]}"
            if kind == "a date" and numbers.is_number(words[0]):
                remedy = "If it is a spreadsheet's count of days, format the column as dates there"
            if stated:
                raise FileError(f"{problem}. {remedy}.")
            counts = self.column.counts[~self.is_gap]
            n_unread, n_filled = counts[unread].sum(), counts.sum()
            if n_unread <= max(1, MOST_STRAY_CELLS * n_filled) and 2 * n_unread < n_filled:
                warn(f"{problem}, so the whole column is text. {remedy}.")
            return False
        if strays:
            warn(
                f"{self.locate(strays[0])}, which is not {kind} and is read as missing. "
                f"To confirm that, pass na_strings={['NA', *strays]}."
            )
        return True


class ColumnTyper:
    """Types a table's columns. What one column shows of the file's habits settles the others."""

    def __init__(
        self, columns: Mapping[str, CellColumn], sep: str, options: CsvOptions, marks: set[str]
    ) -> None:
        self.sep, self.options, self.sample_marks = sep, options, marks
        self.columns = {
            name: Cells(name, column, options.na_strings)
            if isinstance(column, TextColumn)
            else column
            for name, column in columns.items()
        }

    @cached_property
    def marks_shown(self) -> set[str]:
        columns = self._columns_of(numbers.is_number)
        return self.sample_marks.union(
            *(numbers.marks_shown(cells.first[: 10 * FIRST_LOOK]) for cells in columns)
        )

    @cached_property
    def orders_shown(self) -> set[bool]:
        columns = self._columns_of(dates.is_date)
        return set().union(*(dates.orders_shown(cells.filled) for cells in columns))

    def typed(self, name: str, stated: str | None = None) -> Any:
        """Return a column as the class that is stated, or else as what its cells look like."""
        cells = self.columns[name]
        if not isinstance(cells, Cells):
            return _whole_if_possible(cells)
        if stated in ("character", "factor"):
            return cells.as_text(unify=False)
        values = None
        if stated in ("numeric", "integer") or (not stated and _looks_numeric(cells)):
            values = self._as_numbers(cells, bool(stated))
            if stated == "integer" and len(rows := np.flatnonzero(values > np.floor(values))):
                cell = cells.tidied[cells.column.codes[rows[0]]]
                raise FileError(f'{cells.locate(cell)}, which is not whole. Read it as "numeric".')
        elif stated == "logical" or (not stated and _looks_logical(cells)):
            values = _as_logicals(cells, bool(stated))
        elif stated or cells.mostly(dates.is_date):
            values = self._as_dates(cells, bool(stated))
        return cells.as_text(unify=True) if values is None else values

    def _columns_of(self, test: Callable[[str], bool]) -> list[Cells]:
        return [c for c in self.columns.values() if isinstance(c, Cells) and c.mostly(test)]

    def _as_numbers(self, cells: Cells, stated: bool) -> Any:
        mark = self.options.dec or self._decimal_mark(cells)
        parsed = [numbers.parse_number(cell, mark) for cell in cells.filled]
        if not cells.accepts(np.array([n is None for n in parsed], bool), "a number", stated):
            return None
        joined = "".join(cells.filled)
        if len(signs := [sign for sign in numbers.CURRENCIES if sign in joined]) > 1:
            raise FileError(
                f"Column {cells.name!r} has amounts in both {signs[0]} and {signs[1]}. Convert "
                f'them, or pass colClasses={{{cells.name!r}: "character"}}.'
            )
        return _whole_if_possible(cells.spread(np.array(parsed, dtype=float)))

    def _decimal_mark(self, cells: Cells) -> str:
        if self.sep == "," and "." in self.marks_shown:
            return "."  # here "1,2" is a list
        doubtful = None
        for cell in cells.filled:
            if "." in cell or "," in cell:
                by_point, by_comma = (numbers.parse_number(cell, mark) for mark in numbers.MARKS)
                if (by_point is None) != (by_comma is None):
                    return "." if by_comma is None else ","
                doubtful = doubtful or (cell if by_point is not None else None)
        mark = usual_mark(self.sep, self.marks_shown)
        if doubtful and len(self.marks_shown) != 1 and self.sep != "," and mark not in doubtful:
            raise FileError(
                f"{cells.locate(doubtful)}, where the mark may set off decimals or thousands. "
                'Name the decimal mark: dec="." or dec=",".'
            )
        return mark

    def _as_dates(self, cells: Cells, stated: bool) -> Any:
        if dates.are_iso_dates(cells.filled):
            parsed = dates.parse_iso_dates(cells.filled)
        else:
            dayfirst = self._day_comes_first(cells)
            parsed = dates.parse_iso_dates([dates.as_iso_date(c, dayfirst) for c in cells.filled])
        if not cells.accepts(parsed.isna(), "a date", stated):
            return None
        return cells.spread(parsed.array)

    def _day_comes_first(self, cells: Cells) -> bool:
        if self.options.dayfirst is not None:
            return self.options.dayfirst
        doubtful = next(filter(dates.depends_on_order, cells.filled), None)
        if doubtful is None:
            return True
        shown = dates.orders_shown(cells.filled) or self.orders_shown
        if len(shown) != 1:
            cause = "other dates have them both ways" if shown else "no other date settles it"
            raise FileError(
                f"{cells.locate(doubtful)}. The day or the month may come first, and {cause}. "
                "Pass dayfirst=True or dayfirst=False."
            )
        return next(iter(shown))


def _looks_numeric(cells: Cells) -> bool:
    if not cells.first:
        return True
    if not cells.mostly(numbers.is_number) or any(map(numbers.is_code, cells.first)):
        return False
    return not any(map(numbers.is_code, cells.filled))


def _looks_logical(cells: Cells) -> bool:
    # A column of nothing but F is more likely a sex than a logical value.
    return cells.mostly(lambda cell: cell.lower() in LOGICALS) or (set(cells.first) == {"T", "F"})


def _as_logicals(cells: Cells, stated: bool) -> Any:
    known = {**LOGICALS, "t": True, "f": False} | ({"1": True, "0": False} if stated else {})
    parsed = pd.array([known.get(cell.lower()) for cell in cells.filled], dtype="boolean")
    if not cells.accepts(parsed.isna(), "TRUE or FALSE", stated):
        return None
    values = cells.spread(parsed)
    return values if values.isna().any() else values.to_numpy(dtype=bool)


def _whole_if_possible(values: Floats) -> Any:
    """Return whole numbers as integers, so that 12 and 12.0 are read alike."""
    if values.dtype.kind == "i":
        return values
    for part in (values[:FIRST_LOOK], values):
        with np.errstate(invalid="ignore"):
            whole = part.astype(np.int64)
        if not (whole == part).all():
            return values
    return whole
