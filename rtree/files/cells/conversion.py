"""Cells as logical values, numbers, dates or text.

A column whose cells could mean two things stays text, with a warning, or is refused.
"""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from rtree.base.errors import FileError, warn
from rtree.columns.levels import fold
from rtree.columns.source import BLANK_OF
from rtree.files.cells.column import FIRST_CELLS, Column
from rtree.files.cells.conventions import Conventions
from rtree.files.cells.dates import as_iso, date_parts
from rtree.files.cells.numbers import CURRENCIES, MARKS, MISSING_MARKERS, is_number, parse_number
from rtree.files.cells.options import CsvOptions
from rtree.files.expected import Expected

MOST_STRAY_CELLS = 0.05  # a column with a larger share of words is text without comment


class _Doubt(Exception):
    """A cell, what is wrong with it, and the remedy. Without them, the column is plainly text."""


class Converter:
    """Converts a file's columns, and notes how in `file_format`, which a model keeps."""

    def __init__(
        self, columns: Mapping[str, Column], sep: str, options: CsvOptions, expected: Expected
    ) -> None:
        self.columns, self.options = columns, options
        self.fitted, self.trained = expected.inputs, expected.file_format
        conventions = Conventions(columns, sep, options, self.trained)
        self._settle = conventions.settle
        self.file_format: dict[str, Any] = {"sep": sep, **conventions.found}

    def values(self, name: str) -> Any:
        """Return a column as its kind, or else as text."""
        column = self.columns[name]
        parse = {"numeric": self._numbers, "date": self._dates, "logical": _logicals}
        try:
            if column.kind in parse:
                return parse[column.kind](column)
        except _Doubt as doubt:
            if doubt.args:
                cell, problem, remedy = doubt.args
                if column.stated:
                    raise FileError(f"{column.locate(cell)}, {problem}. {remedy}.") from None
                warn(f"{column.locate(cell)}, {problem}, so the whole column is text. {remedy}.")
        levels = self.fitted[name].levels if name in self.fitted else ()
        spellings = _spellings_of_answers(column, levels)
        if not column.text.null_count and pc.index(column.text, "").as_py() >= 0:
            self.file_format[BLANK_OF + name] = True  # which other formats hold as missing
        return column.as_text(spellings).to_pandas().array

    def _numbers(self, column: Column) -> np.ndarray:
        mark, values = self._settle("dec", column.name, column.shown), column.plain
        if column.could_be_lists() and self._settle("dec", column.name) == ".":
            cell = next(cell for cell in column.distinct() if "," in cell)
            raise _Doubt(cell, "which could be a list", 'For numbers, pass dec=","')
        if values is None or (values.dtype.kind == "f" and mark != "."):
            cells = column.distinct()
            if mark is None:
                refuse_marks(column)
            parsed = np.array([parse_number(cell, mark or MARKS[0]) for cell in cells])
            _check_all_read(column, cells, np.isnan(parsed), "a number")
            amounts = [cell for cell, size in zip(cells, np.abs(parsed), strict=True) if size > 0]
            _check_one_meaning(column, amounts)
            values = column.spread(cells, parsed)
            if amounts and "%" in amounts[0]:
                self.file_format[f"percent of {column.name}"] = True
        if f"percent of {column.name}" in self.trained.keys() - self.file_format.keys():
            problem = "but the model was fitted on percentages"
            _doubt_any(column, np.abs(values) > 1, problem, "Add the % sign")
        if column.stated == "integer":
            is_fraction = values > np.floor(values)
            _doubt_any(column, is_fraction, "which is not whole", 'Read it as "numeric"')
        return _as_integers_if_whole(values)

    def _dates(self, column: Column) -> Any:
        if column.plain is not None:
            return column.plain
        cells, earliest_year = column.distinct(), self.options.earliest_year
        dated = {cell: parts for cell in cells if (parts := date_parts(cell))}
        if earliest_year is None and (short := [c for c in dated if len(dated[c]["year"]) == 2]):
            remedy = "Pass the earliest year that it could hold, as in earliest_year=1930"
            raise _Doubt(short[0], "whose century is not given", remedy)
        if 0 < len(zoned := [cell for cell in dated if dated[cell]["zone"]]) < len(dated):
            raise _Doubt(zoned[0], "though other times have no zone", "Give all of them one")
        dayfirst = self._settle("dayfirst", column.name, column.shown)
        unordered = [
            c for c, p in dated.items() if "first" in p and int(p["first"]) != int(p["second"])
        ]
        if dayfirst is None and unordered:
            raise FileError(
                f"{column.locate(unordered[0])}. The day or the month may come first, and the "
                "other dates do not settle it. Pass dayfirst=True or dayfirst=False."
            )
        iso = [
            as_iso(dated[c], dayfirst, earliest_year or 0) if c in dated else None for c in cells
        ]
        times = pd.to_datetime(pd.Index(iso, object), format="ISO8601", errors="coerce", utc=True)
        _check_all_read(column, cells, times.isna(), "a date")
        if zoned:
            self.file_format[f"zone of {column.name}"] = True
        # For a model the zone stays, unless its training file lost one too, so a mismatch is seen.
        if not zoned or column.name not in self.fitted or f"zone of {column.name}" in self.trained:
            times = times.tz_localize(None)
        return column.spread(cells, times.as_unit("us").array)


def refuse_marks(column: Column) -> None:
    """Refuse numbers that have a point or a comma, in a file that shows no decimal mark."""
    if marked := [c for c in column.distinct() if re.search(r"\d[.,]\d", c) and is_number(c)]:
        raise FileError(
            f"{column.locate(marked[0])}, where the mark may set off decimals or "
            'thousands. Name the decimal mark: dec="." or dec=",".'
        )


def _as_integers_if_whole(values: np.ndarray) -> np.ndarray:
    """12 and 12.0 are read alike. The first values usually show a fraction, if there is any."""
    with np.errstate(invalid="ignore"):
        parts = (values[:FIRST_CELLS], values) if values.dtype.kind == "f" else ()
        is_whole = all(((p.astype(np.int64) == p) & (np.abs(p) <= 2**53)).all() for p in parts)
    return values.astype(np.int64, copy=False) if is_whole else values


def _doubt_any(column: Column, is_wrong: np.ndarray, problem: str, remedy: str) -> None:
    if is_wrong.any():
        raise _Doubt(column.as_text({})[is_wrong.argmax()].as_py(), problem, remedy)


def _check_all_read(column: Column, cells: list[str], is_unread: Any, kind: str) -> None:
    """Take n/a and its like as missing. Any other cell that was not read makes the column text."""
    strays = [cells[at] for at in np.flatnonzero(is_unread).tolist()]
    if words := [cell for cell in strays if cell.lower() not in MISSING_MARKERS]:
        rows = column.spread(cells, np.asarray(is_unread, float))
        n_stray, n_filled = np.nansum(rows), np.count_nonzero(~np.isnan(rows))
        most_stray = min(max(1, MOST_STRAY_CELLS * n_filled), (n_filled - 1) / 2)
        if not column.stated and n_stray > most_stray:
            raise _Doubt
        remedy = f"Mend it or, if it means missing, pass na_strings={['NA', words[0][:60]]}"
        if kind == "a date" and is_number(words[0]):
            remedy = "If it is a spreadsheet's count of days, format the column as dates there"
        raise _Doubt(words[0], f"which is not {kind}", remedy)
    if strays:
        warn(
            f"{column.locate(strays[0])}, which is not {kind} and is read as missing. "
            f"To confirm that, pass na_strings={['NA', *strays]}."
        )


def _check_one_meaning(column: Column, amounts: list[str]) -> None:
    """The signs around a column's numbers, other than zero, must agree on what they are."""
    joined, as_class = "".join(amounts), f"colClasses={{{column.name!r}: "
    if len(signs := [sign for sign in CURRENCIES if sign in joined]) > 1:
        raise FileError(
            f"Column {column.name!r} has amounts in both {signs[0]} and {signs[1]}. "
            f'Convert them, or pass {as_class}"character"}}.'
        )
    if "%" in joined and (bare := [cell for cell in amounts if "%" not in cell]):
        raise _Doubt(bare[0], "among percentages", "Give all of them the % sign")
    if "(" in joined and not column.stated and re.fullmatch(r"[\d()]+", joined):
        bracketed = [cell for cell in amounts if "(" in cell]
        if bracketed == amounts or len({len(cell.strip("()")) for cell in amounts}) == 1:
            remedy = f'For negative numbers, pass {as_class}"numeric"}}'
            raise _Doubt(bracketed[0], "which could be a code", remedy)


def _logicals(column: Column) -> Any:
    known = {"true": True, "false": False, "t": True, "f": False}
    known |= {"1": True, "0": False} if column.stated else {}
    cells = column.distinct()
    parsed = pd.array([known.get(cell.lower()) for cell in cells], dtype="boolean")
    _check_all_read(column, cells, parsed.isna(), "TRUE or FALSE")
    values = column.spread(cells, parsed)
    return values if values.isna().any() else values.to_numpy(dtype=bool)


def _spellings_of_answers(column: Column, levels: Collection[str]) -> dict[str, str]:
    """Give Yes, yes and YES. one spelling. Other words stay apart, as Polish and polish must."""
    cells = [] if column.is_varied else column.distinct()
    answers = {cell: fold(cell).removesuffix(".") for cell in cells}
    if column.stated:
        new = [cell for cell in cells if levels and cell not in levels]
        return {cell: answers[cell] for cell in new if answers[cell] in ("yes", "no")}
    if len(set(answers.values())) == len(cells):
        return {}
    remedy = f'pass colClasses={{{column.name!r}: "character"}}'
    if not set(answers.values()) <= {"yes", "no"}:
        alike = [cell for cell, count in Counter(answers.values()).items() if count > 1]
        both = [repr(cell) for cell in cells if answers[cell] == alike[0]]
        warn(
            f"Column {column.name!r} has {' and '.join(both)}, which stay apart. "
            f"If they mean the same, mend the file; if not, {remedy}."
        )
        return {}
    counts = Counter(filter(None, column.as_text({}).to_pylist()))
    usual = {answers[cell]: cell for cell, _ in reversed(counts.most_common())}
    changes = {cell: usual[answer] for cell, answer in answers.items() if cell != usual[answer]}
    listed = ", ".join(f"{old!r} as {new!r}" for old, new in changes.items())
    warn(f"In column {column.name!r}, read {listed}. To keep them apart, {remedy}.")
    return changes
