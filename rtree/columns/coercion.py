"""Conversions between kinds of column, and matching levels by label."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from rtree.base.arrays import Floats
from rtree.base.errors import DataError, LimitError, warn
from rtree.base.limits import MAX_LEVELS
from rtree.base.messages import listing
from rtree.columns.column import (
    SECONDS_PER_DAY,
    Column,
    ColumnKind,
    HeldAs,
    read_column,
    read_values,
)
from rtree.rcompat.collation import collate
from rtree.rcompat.labels import label_of

NUMBER = re.compile(r"\s*[-+]?(?:(?:[0-9]++\.?[0-9]*+|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|[Ii]nf)\s*")
TRUTH = {
    **dict.fromkeys(["TRUE", "True", "true", "T"], 1.0),
    **dict.fromkeys(["FALSE", "False", "false", "F"], 0.0),
}
DESCRIPTIONS = {"numeric": "numbers", "logical": "booleans", "date": "dates", "datetime": "times"}
# The years 1 to 9999, which Python's dates can hold, in seconds since 1970.
FIRST_SECOND, END_SECOND = -62_135_596_800, 253_402_300_800


def is_blank(label: str) -> bool:
    return label.strip() in ("", "NA")


def parse_number(label: str) -> float:
    return float(label) if NUMBER.fullmatch(label) else np.nan


def numbers_if_meant(column: Column, name: str) -> Column:
    """Read text as numbers if it has both numbers and blanks, and nothing else."""
    if column.kind != "text":
        return column
    if not all(is_blank(label) or NUMBER.fullmatch(label) for label in column.levels):
        return column
    if not 0 < sum(map(is_blank, column.levels)) < len(column.levels):
        return column
    return conform(column, "numeric", name)


def without_blanks(column: Column) -> Column:
    """Make empty and blank labels missing, as they are in an outcome."""
    if all(map(str.strip, column.levels)):
        return column
    filled = [label for label in column.levels if label.strip()]
    return with_levels(column, filled)._replace(kind=column.kind)


def missing_as_blank(column: Column) -> Column:
    is_missing = np.isnan(column.values)
    if not is_missing.any():
        return column
    labels = as_labels(column)
    levels = labels.levels if "" in labels.levels else (*labels.levels, "")
    codes = np.where(is_missing, levels.index(""), labels.values)
    return Column(codes, "text", levels)


def conform(column: Column, kind: ColumnKind, name: str, held_as: HeldAs = "") -> Column:
    """Read a column of new data as the `kind` that it had in the fit, where it was `held_as`.

    A change of type is converted if it has only one reading, and refused if not.
    """
    if column.kind == kind and column.held_as == held_as:
        return column
    if kind in ("factor", "text"):
        return as_labels(column)._replace(kind=kind)
    if np.isnan(column.values).all():
        return Column(column.values, kind, held_as=held_as)
    if column.has_levels:
        return _from_labels(column, kind, name, held_as)
    values = column.values
    match column.kind, kind:
        case "date", "datetime":
            values = values * SECONDS_PER_DAY
        case "datetime", "date":
            values = values / SECONDS_PER_DAY
        case "numeric", "logical" if not np.any((values != 0) & (values != 1) & ~np.isnan(values)):
            pass
        case "logical", "numeric":
            pass
        case _ if column.kind != kind:
            raise _changed_type(name, _describe(kind, held_as), column)
    if held_as and column.held_as and held_as != column.held_as:
        values = _change_storage(column._replace(values=values), kind, name, held_as)
    return Column(values, kind, is_integer=column.is_integer, held_as=held_as or column.held_as)


def _change_storage(column: Column, kind: ColumnKind, name: str, held_as: HeldAs) -> Floats:
    types = (held_as, column.held_as)
    if "duration" in types:
        raise _changed_type(name, _describe(kind, held_as), column)
    if "zoned_time" in types:
        then, now = ("a", "none") if held_as == "zoned_time" else ("no", "one")
        raise DataError(
            f"{name!r} had {then} time zone in the fit, but has {now} here, so its times could "
            "mean different moments. Add or remove the zone with .dt.tz_localize()."
        )
    if held_as == "float32":
        with np.errstate(over="ignore"):
            rounded = column.values.astype(np.float32)
        return np.where(np.isinf(rounded), column.values, rounded)
    return _as_written(column.values) if column.held_as == "float32" else column.values


def _as_written(singles: Floats) -> Floats:
    """Return the doubles that 4-byte floats were rounded from: 4.9 for 4.900000095."""
    values = singles
    with np.errstate(all="ignore"):
        magnitudes = np.floor(np.log10(np.abs(singles)))
        for digits in (7, 6):  # the shorter spelling wins
            places = digits - 1 - magnitudes
            scale = 10.0 ** np.abs(places)
            short = np.where(
                places > 0, np.rint(singles * scale) / scale, np.rint(singles / scale) * scale
            )
            values = np.where(short.astype(np.float32) == singles, short, values)
    return values


def _describe(kind: ColumnKind, held_as: HeldAs) -> str:
    return "durations" if held_as == "duration" else DESCRIPTIONS[kind]


def _changed_type(name: str, fitted: str, column: Column) -> DataError:
    held = _describe(column.kind, column.held_as)
    return DataError(f"{name!r} held {fitted} in the fit, but holds {held} here. Convert it.")


def _from_labels(column: Column, kind: ColumnKind, name: str, held_as: HeldAs) -> Column:
    """Convert the levels that occur, each by itself."""
    codes = used_codes(column.values)
    labels = [column.levels[code] for code in codes]
    if column.originals and column.held_as not in ("interval", "object"):
        read = read_values([column.originals[code] for code in codes], name)
        read = read._replace(held_as=column.held_as)
    elif kind in ("date", "datetime"):
        read = _parse_times(labels, name)
    elif held_as == "duration":
        # A bare number has no unit.
        texts = ["" if NUMBER.fullmatch(label) else label for label in labels]
        read = read_values(pd.to_timedelta(texts, errors="coerce").tolist(), name)
    elif kind == "logical":
        truths = [TRUTH.get(label.strip(), parse_number(label)) for label in labels]
        read = Column(np.array(truths), held_as="text")
    else:
        read = Column(np.array(list(map(parse_number, labels))), held_as="text")
    pairs = zip(labels, np.isnan(read.values).tolist(), strict=True)
    if unread := [label for label, is_missing in pairs if is_missing and not is_blank(label)]:
        raise DataError(
            f"{name!r} should hold {_describe(kind, held_as)}, but has the text {listing(unread)}. "
            "Correct those cells, or make them missing."
        )
    if kind == "numeric" and read.held_as == "text":
        warn(
            f"{name!r} is text that holds numbers, so it is read as numbers, with blanks as "
            "missing. Convert it with pd.to_numeric, or make it a Categorical to fit it as levels."
        )
    read = conform(read, kind, name, held_as)
    numbers = np.full(len(column.levels), np.nan)
    numbers[codes] = read.values
    return read._replace(values=column.per_level(numbers))


def _parse_times(labels: Sequence[str], name: str) -> Column:
    texts = pd.Index([label.strip() for label in labels])
    times = pd.to_datetime(texts, format="ISO8601", errors="coerce", utc=True)
    # pandas would also read "now", and a bare year.
    times = times.where(texts.str.match(r"\d{4}-?\d"))
    are_zoned = set(texts[times.notna()].str.contains(r"\d[T ]\d.*[-+Z]"))
    if len(are_zoned) > 1:
        raise DataError(f"{name!r} has times with and without a time zone. Give all of them one.")
    return read_column((times if True in are_zoned else times.tz_convert(None)).array, name)


def used_codes(codes: Floats) -> list[int]:
    """Return the codes that occur, in order."""
    return np.flatnonzero(np.bincount(codes[~np.isnan(codes)].astype(np.intp))).tolist()


def as_labels(column: Column) -> Column:
    """Convert a column of any kind to a factor. Levels of numbers and dates are ascending."""
    if column.has_levels:
        return column
    if column.values.ndim > 1:
        raise DataError("A matrix cannot be read as levels. Give one column.")
    if column.has_lost_digits:
        raise DataError(
            "Whole numbers past 2^53 lose their last digits as numbers, so different ones would "
            "be one level. Make the column a Categorical or text."
        )
    codes, distinct = pd.factorize(column.values, sort=True)
    values: list[Any]
    if column.kind == "logical":
        values = distinct.astype(bool).tolist()
    elif column.kind == "numeric" and column.held_as != "duration":
        values = [int(n) if n.is_integer() and abs(n) < 2.0**63 else n for n in distinct.tolist()]
    else:
        values = _as_times(distinct, column)
    # R parity: numbers that agree to 15 digits are one level.
    labels = list(map(label_of, values))
    originals = dict(zip(labels, values, strict=True))
    coded = np.append(match_labels(labels, tuple(originals)), np.nan)[codes]
    levels, kept = tuple(originals), tuple(originals.values())
    return Column(coded, "factor", levels, False, kept, held_as=column.held_as)


def _as_times(numbers: Floats, column: Column) -> list[Any]:
    """Turn days or seconds back into the column's dates, times or durations."""
    seconds = numbers * (1 if column.kind == "datetime" else SECONDS_PER_DAY)
    if not np.all((seconds >= FIRST_SECOND) & (seconds < END_SECOND)):
        raise DataError("A date is too far off to be a level. Leave its rows out.")
    whole = np.floor(seconds)
    microseconds = whole.astype(np.int64) * 10**6
    microseconds += np.rint((seconds - whole) * 1e6).astype(np.int64)
    if column.held_as == "duration":
        return pd.TimedeltaIndex(microseconds.astype("timedelta64[us]")).tolist()
    zone = "UTC" if column.held_as == "zoned_time" else None
    times = pd.DatetimeIndex(microseconds.astype("datetime64[us]"), tz=zone)
    is_date = column.held_as == "date"
    return [time.date() if is_date and time == time.normalize() else time for time in times]


def as_factor(column: Column, name: str) -> Column:
    """Return R's ``factor(column)``: the levels that occur, with text in dictionary order."""
    column = as_labels(column)
    labels = [column.levels[code] for code in used_codes(column.values)]
    check_level_count(len(labels), name)
    return with_levels(column, collate(labels) if column.kind == "text" else labels)


def with_levels(column: Column, levels: Sequence[str]) -> Column:
    """Recode to `levels`. Other labels become missing."""
    own = dict(zip(column.levels, column.originals, strict=False))
    originals = tuple(own[label] for label in levels) if own.keys() >= set(levels) else ()
    codes = column.per_level(match_labels(column.levels, levels))
    return Column(codes, "factor", tuple(levels), column.ordered, originals, held_as=column.held_as)


def match_labels(labels: Sequence[str], levels: Sequence[str]) -> Floats:
    """Return each label's position among `levels`, or NaN."""
    positions = {level: position for position, level in enumerate(levels)}
    return np.array([positions.get(label, np.nan) for label in labels], dtype=np.float64)


def check_level_count(count: int, name: str) -> None:
    if count > MAX_LEVELS:
        raise LimitError(
            f"{name!r} has {count:,} levels; the limit is {MAX_LEVELS:,}. If it identifies rows, "
            "leave it out; otherwise convert it to numbers or group its values."
        )
