"""Conversions between kinds of column, and matching levels by label."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from rtree.base.arrays import Floats
from rtree.base.errors import DataError, LimitError, warn
from rtree.base.limits import MAX_LEVELS
from rtree.base.messages import listing
from rtree.columns.column import SECONDS_PER_DAY, Column, ColumnKind, Scalar, read_column
from rtree.rcompat.collation import collate
from rtree.rcompat.labels import label_of

NUMBER = re.compile(r"\s*[-+]?(?:(?:[0-9]++\.?[0-9]*+|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|[Ii]nf)\s*")
TRUTH = {
    **dict.fromkeys(["TRUE", "True", "true", "T"], 1.0),
    **dict.fromkeys(["FALSE", "False", "false", "F"], 0.0),
}
DESCRIPTIONS = {"numeric": "numbers", "logical": "booleans", "date": "dates", "datetime": "times"}


def is_blank(label: str) -> bool:
    return label.strip() in ("", "NA")


def parse_number(label: str) -> float:
    return float(label) if NUMBER.fullmatch(label) else np.nan


def numbers_if_meant(column: Column, name: str) -> Column:
    """Read text as numbers if blanks are all that kept it from being numeric."""
    if column.kind != "text":
        return column
    if not all(is_blank(label) or NUMBER.fullmatch(label) for label in column.levels):
        return column
    if not 0 < sum(map(is_blank, column.levels)) < len(column.levels):
        return column
    return conform(column, "numeric", name)


def conform(column: Column, kind: ColumnKind, name: str) -> Column:
    """Read a column of new data as the `kind` that it had in the fit."""
    if column.kind == kind:
        return column
    if kind in ("factor", "text"):
        return as_labels(column)._replace(kind=kind)
    if np.isnan(column.values).all():
        return Column(column.values, kind)
    if column.has_levels:
        return _from_labels(column, kind, name)
    match column.kind, kind:
        case "date", "datetime":
            return Column(column.values * SECONDS_PER_DAY, kind)
        case "datetime", "date":
            return Column(column.values / SECONDS_PER_DAY, kind)
        case (("numeric" | "logical"), ("numeric" | "logical")):
            return Column(column.values, kind)
    raise DataError(
        f"{name!r} held {DESCRIPTIONS[kind]} in the fit, but holds {DESCRIPTIONS[column.kind]} "
        "here. Convert it."
    )


def _from_labels(column: Column, kind: ColumnKind, name: str) -> Column:
    if kind in ("date", "datetime"):
        dates = pd.to_datetime(list(column.levels), format="ISO8601", errors="coerce", utc=True)
        numbers = conform(read_column(dates.array, name), kind, name).values.tolist()
    else:
        truth = TRUTH if kind == "logical" else {}
        numbers = [truth.get(label.strip(), parse_number(label)) for label in column.levels]
    unread = [
        column.levels[code]
        for code in used_codes(column.values)
        if np.isnan(numbers[code]) and not is_blank(column.levels[code])
    ]
    if unread:
        raise DataError(
            f"{name!r} should hold {DESCRIPTIONS[kind]}, but has the text {listing(unread)}. "
            "Correct those cells, or make them missing."
        )
    if kind == "numeric" and not column.originals:
        warn(
            f"{name!r} is text that holds numbers, so it is read as numbers, with blanks as "
            "missing. Convert it with pd.to_numeric, or make it a Categorical to fit it as levels."
        )
    return Column(column.per_level(numbers), kind)


def used_codes(codes: Floats) -> list[int]:
    """Return the codes that occur, in order."""
    return np.flatnonzero(np.bincount(codes[~np.isnan(codes)].astype(np.intp))).tolist()


def as_labels(column: Column) -> Column:
    """Give a column of any kind levels. Those of numbers and dates ascend."""
    if column.has_levels:
        return column
    if column.values.ndim > 1:
        raise DataError("A matrix cannot be read as levels. Give one column.")
    codes, distinct = pd.factorize(column.values, sort=True)
    values: list[Scalar]
    if column.kind == "logical":
        values = distinct.astype(bool).tolist()
    elif column.kind == "numeric":
        are_whole = np.all((distinct == np.floor(distinct)) & (np.abs(distinct) < 2.0**63))
        values = (distinct.astype(np.int64) if are_whole else distinct).tolist()
    else:
        unit = "D" if column.kind == "date" else "s"
        try:
            values = [label_of(date) for date in pd.to_datetime(distinct, unit=unit)]
        except (pd.errors.OutOfBoundsDatetime, OverflowError):  # by the version of pandas
            raise DataError("A date is too far off to be a level. Leave its rows out.") from None
    # R parity: numbers that agree to 15 digits are one level.
    labels = [label_of(value) for value in values]
    originals = dict(zip(labels, values, strict=True))
    merged = match_labels(labels, tuple(originals))
    coded = np.append(merged, np.nan)[codes]
    return Column(coded, "factor", tuple(originals), False, tuple(originals.values()))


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
    return Column(codes, "factor", tuple(levels), column.ordered, originals)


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
