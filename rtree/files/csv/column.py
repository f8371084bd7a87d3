"""One column's cells, and what they show by themselves."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rtree.base.errors import FileError, warn
from rtree.columns.levels import tidy
from rtree.files.csv import numbers
from rtree.files.csv.cells import TEXT, is_within
from rtree.files.csv.dates import Date, parse_date

MOST_LEVELS = 1000  # a column with more among its first rows holds keys, names or measurements
FIRST_LOOK = 20  # distinct cells, which are enough to rule a type out
MOST_STRAY_CELLS = 0.05  # a column with a larger share of words is text without comment
# What `tidy` may change: outer spaces, marks, invisible signs, and letters that have two codes.
_UNTIDY = r"^ | $|[^\pL\pN\pP\pS ]|[\x{1100}-\x{11ff}\x{2126}-\x{212b}\x{f900}-\x{faff}]"


class Column:
    def __init__(self, name: str, typed: pa.ChunkedArray, na_strings: tuple[str, ...]) -> None:
        self.name, self.typed, self.na_strings = name, typed, na_strings
        self.is_varied = len(typed[: 2 * MOST_LEVELS].unique()) > MOST_LEVELS
        # The work on a clean column is done here, where several threads share it.
        self.plain_mark: str | None = None
        self.plain = self.plain_dates = None
        self.is_zoned = False
        if self.mostly(numbers.is_number):
            shown: list[str | None] = [
                mark for mark in numbers.MARKS if mark in "".join(self.first)
            ]
            for self.plain_mark in shown[:1] or [None, "."]:
                self.plain = self._convert(partial(numbers.parse_plain, mark=self.plain_mark))
                if self.plain is not None:
                    break
        elif self.mostly(parse_date):
            self.is_zoned = any(date and date.zone for date in map(parse_date, self.first))
            kind = pa.timestamp("us", "UTC" if self.is_zoned else None)
            self.plain_dates = self._convert(lambda cells: cells.cast(kind).to_numpy())
        else:
            self._levels = self._distinct()  # Python 3.11 runs one cached_property at a time
            _ = self.text

    def _convert(self, convert: Callable[[pa.ChunkedArray], Any]) -> Any:
        """Convert the column at once, or return None. Blanks are looked for only if need be."""
        if not any(numbers.is_number(cell) or parse_date(cell) for cell in self.na_strings):
            with suppress(pa.ArrowInvalid):
                return convert(self.typed)
        with suppress(pa.ArrowInvalid):
            return convert(_without(self.typed, ("", *self.na_strings)))

    def _distinct(self) -> pa.ChunkedArray:
        return self.typed if self.is_varied else pa.chunked_array([self.typed.unique()])

    _levels = cached_property(_distinct)

    @cached_property
    def text(self) -> pa.ChunkedArray:
        """The cells without what a reader cannot see, and null where they are `na_strings`."""
        # Latin letters end at the byte CB, and the no-break space is the only odd sign among them.
        is_latin = self.is_varied and is_within(self.typed, " ", "\xcb")
        if is_latin and (
            is_within(self.typed, " ", "\xc1") or not numbers.matches(self.typed, "\xa0")
        ):
            is_bare = is_within(self.typed, "!", "\xcb")
            bare = self.typed if is_bare else pc.ascii_trim_whitespace(self.typed)
            return _without(bare, self.na_strings)
        is_odd = pc.match_substring_regex(self._levels, _UNTIDY)
        is_odd = pc.or_(is_odd, pc.is_in(self._levels, pa.array(self.na_strings, TEXT)))
        tidied = {cell: tidy(cell) for cell in self._levels.filter(is_odd).unique().to_pylist()}
        return _without(respell(self.typed, tidied), self.na_strings) if tidied else self.typed

    @cached_property
    def filled(self) -> list[str]:
        """The distinct cells that hold something, in the order of the file."""
        return self._filled(self._levels)

    @cached_property
    def first(self) -> list[str]:
        """Some of the first distinct cells that hold a value."""
        cells = self._values(self.typed[: 2 * MOST_LEVELS]) or self._values(self._levels)
        return cells[:FIRST_LOOK]

    def _values(self, cells: pa.ChunkedArray) -> list[str]:
        filled = self._filled(cells, 2 * FIRST_LOOK)
        return [cell for cell in filled if cell.lower() not in numbers.MISSING_MARKERS]

    def _filled(self, cells: pa.ChunkedArray, limit: int | None = None) -> list[str]:
        distinct = dict.fromkeys(map(tidy, cells.unique()[:limit].to_pylist()))
        return [cell for cell in distinct if cell and cell not in self.na_strings]

    def mostly(self, test: Callable[[str], object]) -> bool:
        return bool(self.first) and 2 * sum(bool(test(c)) for c in self.first) >= len(self.first)

    @cached_property
    def looks_numeric(self) -> bool:
        if self.plain is not None or not (self.first or self.filled):
            return True
        return self.mostly(numbers.is_number) and not numbers.matches(self.text, numbers.CODE)

    @cached_property
    def numbers_by_mark(self) -> dict[str, list[float | None]]:
        return {m: [numbers.parse_number(cell, m) for cell in self.filled] for m in numbers.MARKS}

    @cached_property
    def mark(self) -> str | None:
        """The decimal mark that the cells prove: 1,5 proves one, and 1,500 none."""
        if self.plain is not None:
            mark = self.plain_mark
            proof = rf"^[-+]?(?:0\d*|\d{{4,}})?[{mark}]|[{mark}](?:\d{{0,2}}$|\d{{4}}|\d*[eE])"
            return mark if mark and numbers.matches(self.typed, proof) else None
        if not self.mostly(numbers.is_number):
            return None
        by_point, by_comma = (values.count(None) for values in self.numbers_by_mark.values())
        return None if by_point == by_comma else "." if by_point < by_comma else ","

    @cached_property
    def could_be_lists(self) -> bool:
        """Whether its decimal commas could as well join the answers to a question, as in 1,3."""
        return self.mark == "," and not numbers.matches(self.typed, r"(?:^|,)0\d|\d.*[^\d, ]|^-\d")

    @cached_property
    def dates(self) -> list[Date | None]:
        return list(map(parse_date, self.filled))

    @cached_property
    def dayfirst(self) -> bool | None:
        """The order that the cells prove. If they prove both, they prove neither."""
        if self.plain is not None or self.plain_dates is not None or not self.mostly(parse_date):
            return None
        shown = {date.shows_dayfirst for date in self.dates if date} - {None}
        return shown.pop() if len(shown) == 1 else None

    def locate(self, cell: str) -> str:
        row = pc.index(self.text, cell).as_py() + 1
        return f"Column {self.name!r} has {cell[:60]!r} in row {row}"

    def spread(self, values: Any) -> Any:
        """Turn a value for each of `filled` into a value for each row."""
        positions = pc.index_in(self.text, pa.array(self.filled, TEXT)).fill_null(-1).to_numpy()
        return pd.api.extensions.take(values, positions, allow_fill=True)

    def doubt(self, cell: str, problem: str, remedy: str, is_stated: bool) -> None:
        """Say why the column stays text or, if it must not, refuse it."""
        if is_stated:
            raise FileError(f"{self.locate(cell)}, {problem}. {remedy}.")
        warn(f"{self.locate(cell)}, {problem}, so the whole column is text. {remedy}.")

    def accepts(self, is_unread: Any, kind: str, is_stated: bool) -> bool:
        """Tell whether the column is of a kind, given which of `filled` are not."""
        strays = [self.filled[at] for at in np.flatnonzero(is_unread).tolist()]
        if words := [cell for cell in strays if cell.lower() not in numbers.MISSING_MARKERS]:
            remedy = f"Mend it or, if it means missing, pass na_strings={['NA', words[0][:60]]}"
            if kind == "a date" and numbers.is_number(words[0]):
                remedy = "If it is a spreadsheet's count of days, format the column as dates there"
            rows = self.spread(np.asarray(is_unread, float))
            n_stray, n_filled = np.nansum(rows), np.count_nonzero(~np.isnan(rows))
            is_rare = n_stray <= max(1, MOST_STRAY_CELLS * n_filled) and 2 * n_stray < n_filled
            if is_stated or is_rare:
                self.doubt(words[0], f"which is not {kind}", remedy, is_stated)
        elif strays:
            warn(
                f"{self.locate(strays[0])}, which is not {kind} and is read as missing. "
                f"To confirm that, pass na_strings={['NA', *strays]}."
            )
        return not words


def respell(cells: pa.ChunkedArray, spellings: Mapping[str, str]) -> pa.ChunkedArray:
    if not spellings:
        return cells
    old, new = (pa.array(list(side), TEXT) for side in (spellings, spellings.values()))
    return pc.coalesce(new.take(pc.index_in(cells, old)), cells)


def _without(cells: pa.ChunkedArray, missing: tuple[str, ...]) -> pa.ChunkedArray:
    is_missing = pc.is_in(cells, pa.array(missing, TEXT))
    return pc.if_else(is_missing, None, cells) if pc.any(is_missing).as_py() else cells
