"""What each column holds: logical values, numbers, dates or text."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from rtree.base.errors import FileError, warn
from rtree.columns.levels import fold
from rtree.files.csv import numbers
from rtree.files.csv.column import Column, respell
from rtree.files.csv.dates import parse_date
from rtree.files.csv.options import CsvOptions

COLUMN_CLASSES = ("numeric", "integer", "logical", "character", "factor", "Date", "POSIXct", "NULL")
ANSWERS = ("yes", "no")


class Table:
    """A file's columns. What one leaves open is settled by the others, and then by `trained`, the
    format of a model's training file.

    A format has the keys "dec" and "dayfirst" for the file, and such as "dec of price" for a column
    that differs from it.
    """

    def __init__(
        self,
        columns: Mapping[str, Column],
        classes: Mapping[str, str],
        sep: str,
        options: CsvOptions,
        trained: Mapping[str, Any],
    ) -> None:
        self.columns, self.classes, self.sep = columns, classes, sep
        self.options, self.trained = options, dict(trained)
        self._found: dict[str, Any] = {}
        self._marks_used: dict[str, str] = {}
        if sep == ";" != trained.get("sep") and trained.get("dec") == ".":
            del self.trained["dec"]  # semicolons suggest that it was saved in another locale

    def typed(self, name: str, levels: Collection[str] = ()) -> Any:
        """Return a column as its stated class, or else as what its cells look like.

        `levels` are those that a model has for it.
        """
        column, stated, values = self.columns[name], self.classes.get(name), None
        if stated in ("character", "factor"):
            cells = column.filled if levels else ()
            stops = [c for c in cells if fold(c) in ("yes.", "no.") and c not in levels]
            return _as_text(column, {cell: cell[:-1] for cell in stops})
        if stated in ("numeric", "integer") or (not stated and column.looks_numeric):
            values = self._as_numbers(column, bool(stated))
            if stated == "integer" and len(rows := np.flatnonzero(values > np.floor(values))):
                cell = column.text[rows[0]].as_py()
                column.doubt(cell, "which is not whole", 'Read it as "numeric"', True)
        elif stated == "logical" or (not stated and _looks_logical(column)):
            values = _as_logicals(column, bool(stated))
        elif stated or column.mostly(parse_date):
            values = self._as_dates(column, bool(stated))
        return _as_text(column, _one_spelling_of_answers(column)) if values is None else values

    @property
    def file_format(self) -> dict[str, Any]:
        """How the file was read, once its columns have been typed."""
        found = {"sep": self.sep, **self._found}
        for habit, shown in self._shown.items():
            shown = shown | self._marks_used if habit == "dec" else shown
            commonest = [value for value, _ in Counter(shown.values()).most_common(1)]
            known = (getattr(self.options, habit), *commonest, self.trained.get(habit))
            if (usual := next((value for value in known if value is not None), None)) is not None:
                found[habit] = usual
            found |= {f"{habit} of {n}": own for n, own in shown.items() if n and own != usual}
        return found

    @cached_property
    def _shown(self) -> dict[str, dict[str, Any]]:
        """The decimal mark and the order of dates that each column proves."""
        marks, orders = {}, {}
        for name, column in self.columns.items():
            stated = self.classes.get(name)
            if stated in ("character", "factor", "NULL"):
                continue
            if column.mark and (stated or self.sep == ";" or not column.could_be_lists):
                marks[name] = column.mark
            if column.dayfirst is not None:
                orders[name] = column.dayfirst
        if self.sep == "," != self.trained.get("sep") and not marks:
            marks[""] = "."  # between commas, a decimal comma has to prove itself
        return {"dec": marks, "dayfirst": orders}

    @cached_property
    def _shown_by_file(self) -> dict[str, set[Any]]:
        """What the columns prove, but for those that were known to differ from their file."""
        return {
            habit: {own for n, own in shown.items() if own != self.trained.get(f"{habit} of {n}")}
            for habit, shown in self._shown.items()
        }

    def _settle(self, habit: str, name: str, own: Any) -> Any:
        """Return a column's decimal mark or order of dates, or None if it could be either."""
        for known in (getattr(self.options, habit), own):
            if known is not None:
                return known
        usual, others = self.trained.get(habit), self._shown_by_file[habit]
        if others <= {usual}:
            return self.trained.get(f"{habit} of {name}", usual)
        return min(others) if len(others) == 1 else None

    def _as_numbers(self, column: Column, is_stated: bool) -> Any:
        mark = self._settle("dec", column.name, column.mark)
        if not (is_stated or self.options.dec) and column.could_be_lists:
            around = self._settle("dec", column.name, None)
            if around == "." or (self.sep == "," and around is None):
                cell = next(cell for cell in column.filled if "," in cell)
                column.doubt(cell, "which could be a list", 'For numbers, pass dec=","', False)
                return None
        if column.plain is not None and column.plain_mark in (None, mark):
            values = column.plain
        else:
            parsed = column.numbers_by_mark
            pairs = zip(column.filled, *parsed.values(), strict=True)
            differing = [cell for cell, a, b in pairs if a != b and re.search("[.,]", cell)]
            if mark is None and differing:
                raise FileError(
                    f"{column.locate(differing[0])}, where the mark may set off decimals or "
                    'thousands. Name the decimal mark: dec="." or dec=",".'
                )
            read = parsed[mark or "."]
            if not column.accepts([n is None for n in read], "a number", is_stated):
                return None
            amounts = [c for c, number in zip(column.filled, read, strict=True) if number]
            if not _have_one_meaning(column, amounts, is_stated):
                return None
            values = numbers.whole_if_possible(column.spread(np.array(read, float)))
            if amounts and "%" in amounts[0]:
                self._found[f"percent of {column.name}"] = True
        key = f"percent of {column.name}"
        if key in self.trained and key not in self._found and np.any(np.abs(values) > 1):
            cell = column.text[np.argmax(np.abs(values) > 1)].as_py()
            column.doubt(cell, "but the model was fitted on percentages", "Add the % sign", True)
        if column.mark:
            self._marks_used[column.name] = mark
        return values

    def _as_dates(self, column: Column, is_stated: bool) -> Any:
        if column.plain_dates is not None:
            self._found |= {f"zone of {column.name}": True} if column.is_zoned else {}
            return np.require(column.plain_dates, requirements="W")
        dated = [(c, date) for c, date in zip(column.filled, column.dates, strict=True) if date]
        earliest_year = self.options.earliest_year
        if earliest_year is None and (short := [c for c, date in dated if len(date.year) == 2]):
            remedy = "Pass the earliest year that it could hold, as in earliest_year=1930"
            return column.doubt(short[0], "whose century is not given", remedy, is_stated)
        zoned = [cell for cell, date in dated if date.zone]
        if 0 < len(zoned) < len(dated):
            problem, remedy = "though other times have no zone", "Give all of them one"
            return column.doubt(zoned[0], problem, remedy, is_stated)
        dayfirst = self._settle("dayfirst", column.name, column.dayfirst)
        if dayfirst is None and (open_cells := [c for c, date in dated if date.is_ambiguous]):
            raise FileError(
                f"{column.locate(open_cells[0])}. The day or the month may come first, and the "
                "other dates do not settle it. Pass dayfirst=True or dayfirst=False."
            )
        iso = [date and date.as_iso(dayfirst, earliest_year or 0) for date in column.dates]
        times = pd.to_datetime(pd.Index(iso, object), format="ISO8601", errors="coerce", utc=True)
        if not column.accepts(times.isna(), "a date", is_stated):
            return None
        if zoned:
            self._found[f"zone of {column.name}"] = True
        return column.spread(times.tz_localize(None).as_unit("us").array)


def _have_one_meaning(column: Column, amounts: list[str], is_stated: bool) -> bool:
    """Tell whether the signs around a column's numbers, other than zero, agree on what they are."""
    joined, as_text = "".join(amounts), f'colClasses={{{column.name!r}: "character"}}'
    if len(signs := [sign for sign in numbers.CURRENCIES if sign in joined]) > 1:
        raise FileError(
            f"Column {column.name!r} has amounts in both {signs[0]} and {signs[1]}. Convert "
            f"them, or pass {as_text}."
        )
    if "%" in joined and (bare := [cell for cell in amounts if "%" not in cell]):
        column.doubt(bare[0], "among percentages", "Give all of them the % sign", is_stated)
        return False
    if "(" in joined and not is_stated and re.fullmatch(r"[\d()]+", joined):
        bracketed = [cell for cell in amounts if "(" in cell]
        if bracketed == amounts or len({len(cell.strip("()")) for cell in amounts}) == 1:
            remedy = f"For negative numbers, pass {as_text.replace('character', 'numeric')}"
            column.doubt(bracketed[0], "which could be a code", remedy, False)
            return False
    return True


def _looks_logical(column: Column) -> bool:
    # A column of nothing but F is more likely a sex than a logical value.
    return column.mostly(lambda c: c.lower() in ("true", "false")) or (
        set(column.first) <= {*"TF"} and {*"TF"} <= set(column.filled)
    )


def _as_logicals(column: Column, is_stated: bool) -> Any:
    known = {"true": True, "false": False, "t": True, "f": False}
    known |= {"1": True, "0": False} if is_stated else {}
    parsed = pd.array([known.get(cell.lower()) for cell in column.filled], dtype="boolean")
    if not column.accepts(parsed.isna(), "TRUE or FALSE", is_stated):
        return None
    values = column.spread(parsed)
    return values if values.isna().any() else values.to_numpy(dtype=bool)


def _as_text(column: Column, spellings: Mapping[str, str]) -> Any:
    return respell(column.text, spellings).to_pandas().array


def _one_spelling_of_answers(column: Column) -> dict[str, str]:
    """Merge Yes, yes and YES. Other spellings stay apart, as Polish and polish have to."""
    groups = defaultdict(list)
    for cell in () if column.is_varied else column.filled:
        groups[fold(cell).removesuffix(".")].append(cell)
    if not (alike := [cells for cells in groups.values() if len(cells) > 1]):
        return {}
    remedy = f'colClasses={{{column.name!r}: "character"}}'
    if not groups.keys() <= set(ANSWERS):
        warn(
            f"Column {column.name!r} has both {alike[0][0]!r} and {alike[0][1]!r}, which stay "
            f"apart. If they mean the same, mend the file; if not, pass {remedy}."
        )
        return {}
    counts = Counter(column.text.to_pylist())
    usual = {cell: max(cells, key=counts.__getitem__) for cells in alike for cell in cells}
    changes = ", ".join(f"{old!r} as {new!r}" for old, new in usual.items() if old != new)
    warn(f"In column {column.name!r}, read {changes}. To keep them apart, pass {remedy}.")
    return usual
