"""Putting times in order, however they are spelled. An order that is not certain is refused."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rtree.base.arrays import Floats, Ints
from rtree.base.errors import DataError
from rtree.base.messages import listing
from rtree.columns.coercion import without_blanks
from rtree.columns.column import SECONDS_PER_DAY, Column
from rtree.columns.source import Source
from rtree.frame.rows import read_vector
from rtree.rcompat.labels import label_of

_MONTH_NAMES = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_MONTHS = {name[:size]: at + 1 for at, name in enumerate(_MONTH_NAMES) for size in (3, 4, 9)}
_TOKEN = re.compile(r"[0-9]+|[^\W0-9_]+")
_NUMBER = re.compile(r"[-+]?[0-9]+(\.[0-9]+)?")
_YEAR_AND_MONTH = re.compile(r"[0-9]{4}\.[0-9]{1,2}|[0-9]{1,2}\.[0-9]{4}")
# Counts that start again every year.
_PARTS_OF_A_YEAR = {"q", "qtr", "quarter", "h", "half"}
FIRST_YEAR, LAST_YEAR = 1800, 2200
# What stands for a field in the shape of a label. Words stand for themselves.
NUMBER, MONTH = "#", "@"


class Periods(NamedTuple):
    # Each row's period, from 0 for the earliest, or -1 if it is missing.
    codes: Ints
    column: Column

    def take(self, rows: Ints) -> "Periods":
        return Periods(self.codes[rows], self.column.take(rows))

    def label(self, code: int) -> str:
        value, kind = self.column.values[np.argmax(self.codes == code)], self.column.kind
        if self.column.has_levels:
            return self.column.levels[int(value)]
        if kind not in ("date", "datetime"):
            return label_of(value)
        seconds = int(value * SECONDS_PER_DAY if kind == "date" else value)
        return str(np.datetime64(seconds, "s")).removesuffix("T00:00:00").replace("T", " ")


def read_periods(time: Any, source: Source) -> Periods:
    """Read `time`: a column's name, an R expression, or a value for each row."""
    column = without_blanks(read_vector(time, "time", source))
    name = repr(time) if isinstance(time, str) else "time"
    if column.values.ndim > 1:
        raise DataError(f"time must be one column, which {name} is not.")
    values = _ranks_of_rows(column, name) if column.has_levels else column.values
    codes, distinct = pd.factorize(np.where(np.isfinite(values), values, np.nan), sort=True)
    if len(distinct) < 2:
        raise DataError(f"Testing on later periods needs two or more, but {name} has no second.")
    return Periods(codes, column)


def _ranks_of_rows(column: Column, name: str) -> Floats:
    used = np.unique(column.values[~np.isnan(column.values)]).astype(np.intp)
    labels = [column.levels[code] for code in used]
    # pandas puts ordered categories in alphabetical order unless it is told another.
    if len(labels) < 2 or (column.ordered and labels != sorted(labels)):
        return column.values
    keys = _sort_keys(labels)
    if keys is None and column.ordered and not any(map(_is_month, labels)):
        return column.values
    if keys is None:
        raise DataError(
            f"The order in time of {name} is not certain: {listing(labels)}. Give dates, numbers, "
            'text with the year such as "2024-03", or an ordered Categorical.'
        )
    ranks = np.full(len(column.levels), np.nan)
    ranks[used] = _ranks(keys)
    return column.per_level(ranks)


def _is_month(label: str) -> bool:
    return label.strip().casefold() in _MONTHS


def _ranks(keys: Floats) -> Ints:
    return np.unique(keys, axis=0, return_inverse=True)[1].ravel()


def _sort_keys(labels: Sequence[str]) -> Floats | None:
    """Return ``keys[label, field]`` with the weightiest field first, or None if in doubt."""
    labels = [label.strip().casefold() for label in labels]
    if all(map(_NUMBER.fullmatch, labels)) and not all(map(_YEAR_AND_MONTH.fullmatch, labels)):
        return np.array(labels, float)[:, None]
    tokens = [_TOKEN.findall(label) for label in labels]
    shapes = {
        tuple(
            NUMBER if each[0] in "0123456789" else MONTH if each in _MONTHS else each
            for each in own
        )
        for own in tokens
    }
    if len(shapes) > 1:
        return None
    shape = shapes.pop()
    places = [at for at, kind in enumerate(shape) if kind in (NUMBER, MONTH)]
    kinds = [shape[at] for at in places]
    fields = np.array([[_MONTHS.get(own[at], own[at]) for at in places] for own in tokens], float)
    is_year = (fields.min(axis=0) >= FIRST_YEAR) & (fields.max(axis=0) <= LAST_YEAR)
    if is_year[:3].any():
        is_on_12_hour_clock = bool({"am", "pm"} & set(shape))
        return None if is_on_12_hour_clock else _dated(fields, kinds, int(is_year.argmax()))
    if kinds == [NUMBER] and not _PARTS_OF_A_YEAR & set(shape):
        # A jump, as from week 2 to week 51, may be the turn of a year.
        return fields if len(np.unique(np.diff(np.unique(fields)))) <= 1 else None
    if kinds == [MONTH, NUMBER]:
        # "Mar-24" as spreadsheets show it. Days taken for years would lie far apart.
        months = fields @ [1.0, 12.0]
        return months[:, None] if np.diff(np.sort(months)).max() < 12 else None
    return None


def _dated(fields: Floats, kinds: list[str], year: int) -> Floats | None:
    """Order by the year, the month or another part of it, the day, and then the time of day."""
    rest = [at for at in range(len(kinds)) if at != year]
    if MONTH in kinds:
        rest.sort(key=lambda at: kinds[at] != MONTH)
    elif year == 2:
        both = fields[:, [2, 0, 1, *rest[2:]]], fields[:, [2, 1, 0, *rest[2:]]]
        readings = [keys for keys in both if keys[:, 1].max() <= 12]
        agree = readings and np.array_equal(_ranks(readings[0]), _ranks(readings[-1]))
        return readings[0] if agree else None
    return fields[:, [year, *rest]]
