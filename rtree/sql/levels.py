"""Matching a value to a fit's levels in SQL, by the rule of `find_level`."""

import decimal
import math
import re
import string
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import pandas as pd

from rtree.base.errors import NotExpressibleError
from rtree.columns.coercion import TRUTH, parse_number
from rtree.columns.column import HeldAs, read_values
from rtree.columns.levels import find_level, fold
from rtree.frame.withheld_levels import PLACEHOLDER
from rtree.rcompat.labels import LABEL_DIGITS, label_of
from rtree.sql.columns import Columns
from rtree.sql.dialects import SQLITE
from rtree.sql.syntax import Sql

_MOMENT = re.compile(r"\d{4}-\d\d-\d\d( \d\d:\d\d:\d\d(\.\d+)?([-+]\d\d:\d\d)?)?")
_DURATION = re.compile(r"-?\d+ days \+?\d\d:\d\d:\d\d.*")
_INTERVAL = re.compile(r"([(\[])(-?\d+(?:\.\d+)?), (-?\d+(?:\.\d+)?)([)\]])")
_SPACES = " \t\n\r\xa0"  # what the dialects with `translate` trim
_ASCII_SMALL = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


class Matching(NamedTuple):
    """A row has level `code` if `key` equals one of ``literals[code]``."""

    key: Sql
    literals: list[list[Sql]]
    is_text: bool = False


def match_column(
    columns: Columns, name: str, levels: Sequence[str], held_as: HeldAs, originals: Sequence[Any]
) -> Matching:
    """Match a column. Where its type in the fit is unknown, the levels have to tell."""
    labels = [level for level in levels if not level.startswith(PLACEHOLDER)]
    if held_as == "duration":
        return _match_durations(columns, name, levels, originals)
    if not held_as and any(map(_DURATION.fullmatch, labels)):
        raise NotExpressibleError(
            f"The levels of {name!r} may be durations or text, and this model does not record "
            "which. Fit it again."
        )
    if held_as in ("date", "naive_time", "zoned_time") or (
        not held_as and labels and all(map(_MOMENT.fullmatch, labels))
    ):
        return _match_moments(columns, name, levels, held_as)
    if held_as == "logical" or (labels and set(labels) <= {"FALSE", "TRUE"}):
        return match_number(columns, columns.logical(name), levels, are_whole=True)
    numbers = list(map(parse_number, labels))
    are_numbers = held_as in ("double", "float32", "integer") or (
        not held_as and not columns.dialect.is_number and list(map(label_of, numbers)) == labels
    )
    # Long integers are labelled by all their digits, which a double could not hold.
    if are_numbers and not any(re.fullmatch(r"-?\d{16,}", label) for label in labels):
        return match_number(columns, columns.number(name, held_as), levels, held_as == "integer")
    return match_text(columns, _as_label(columns, name, levels), levels, name)


def _match_durations(
    columns: Columns, name: str, levels: Sequence[str], originals: Sequence[Any]
) -> Matching:
    key = columns.number(name, "duration")
    days = read_values(originals or pd.to_timedelta(levels, errors="coerce").tolist(), name).values
    return Matching(key, [[] if math.isnan(own) else [columns.sql.number(own)] for own in days])


def _match_moments(columns: Columns, name: str, levels: Sequence[str], held_as: HeldAs) -> Matching:
    key = columns.moment(name, held_as, has_times=any(" " in level for level in levels))
    literals: list[list[Sql]] = [[] for _ in levels]
    for own, level in zip(literals, levels, strict=True):
        if _MOMENT.fullmatch(level):
            own.append(columns.sql.moment(int(pd.Timestamp(level).as_unit("us").asm8.view("i8"))))
            if columns.dialect.times_are_text and " " not in level:
                own.append(columns.sql.text(f"{level} 00:00:00"))
    return Matching(key, literals)


def match_number(columns: Columns, value: Sql, levels: Sequence[str], are_whole: bool) -> Matching:
    sql, numbers = columns.sql, [TRUTH.get(level, parse_number(level)) for level in levels]
    literals = [[] if math.isnan(number) else [sql.number(number)] for number in numbers]
    if are_whole:
        return Matching(value, literals)
    value = columns.define(value)
    near = [
        (_has_label(columns, value, number), sql.number(number))
        for number in numbers
        if math.isfinite(number)
    ]
    # Whole numbers need no search.
    is_whole = f"{value} = FLOOR({value}) AND ABS({value}) < {sql.number(10**LABEL_DIGITS)}"
    return Matching(columns.define(sql.case([(is_whole, value), *near], value)), literals)


def _has_label(columns: Columns, value: Sql, number: float) -> Sql:
    """Return the test that `value` agrees with `number` to the 15 digits of a label."""
    digits, label = decimal.Context(LABEL_DIGITS), label_of(number)
    rounded, ends = digits.create_decimal_from_float(number), []
    for neighbour in (digits.next_minus(rounded), digits.next_plus(rounded)):
        exact = decimal.Context(2 * LABEL_DIGITS)
        end = float(exact.divide(exact.add(rounded, neighbour), 2))
        while end != number and label_of(end) != label:
            end = math.nextafter(end, number)
        ends.append(columns.sql.operand(end))
    return f"{value} BETWEEN {ends[0]} AND {ends[1]}"


def _as_label(columns: Columns, name: str, levels: Sequence[str]) -> Sql:
    """Return a column as text. If it holds numbers, they are spelled as the levels are."""
    sql, dialect, text = columns.sql, columns.dialect, columns.text(name)
    numbers = {n: None for n in map(parse_number, levels) if abs(n) < 10**LABEL_DIGITS}
    if not numbers or not dialect.is_number:
        return text
    is_number = sql.fill(dialect.is_number, sql.column(name))
    value = columns.define(sql.case([(is_number, sql.fill(dialect.as_double, text))]), name)
    finder, spelled = _Finder(levels), [(f"{value} IS NULL", text)]
    for number in numbers:
        if (code := finder.find(label_of(number), is_value=True)) is not None:
            spelled.append((_has_label(columns, value, number), sql.text(levels[code])))
    return columns.define(sql.case(spelled, text), name)


def match_text(columns: Columns, text: Sql, levels: Sequence[str], name: str) -> Matching:
    """Compare text without its letter case and surrounding spaces, unless levels differ by those.

    Each step is done here as the database will do it, on the spellings that a level is likely to
    have. So every literal is one that `find_level` takes for that level.
    """
    sql, dialect, finder = columns.sql, columns.dialect, _Finder(levels)
    found = {own: finder.find(own) for level in levels for own in _spellings(level)}
    spaces = _SPACES if dialect.translate else " "
    trimmed = sql.fill(dialect.trim, text)
    small = _small_letters(spelling for spelling, code in found.items() if code is not None)
    lowered = columns.define(_lowered(columns, trimmed, small), name)
    # LOWER may or may not change letters outside ASCII.
    tables = [str.maketrans(small)] + ([] if dialect.translate else [_ASCII_SMALL])

    alike: dict[str, dict[str, int | None]] = defaultdict(dict)
    for spelling, code in found.items():
        for table in tables:
            alike[spelling.strip(spaces).translate(table)][spelling] = code
    literals: list[dict[Sql, None]] = [{} for _ in levels]
    as_they_are, only_trimmed = [], []
    for key, codes in alike.items():
        keys = {key: next(iter(codes.values()))}
        if len(set(codes.values())) > 1:
            keys = {spelling.strip(spaces): code for spelling, code in codes.items()}
            if all(keys[spelling.strip(spaces)] == code for spelling, code in codes.items()):
                only_trimmed.append(sql.text(key))
            else:
                keys = codes
                as_they_are.append(sql.text(key))
        for own, code in keys.items():
            if code is not None:
                literals[code][sql.text(own)] = None
    exceptions = [(as_they_are, text), (only_trimmed, trimmed)]
    key = sql.case([(sql.is_in(lowered, own), kept) for own, kept in exceptions if own], lowered)
    return Matching(columns.define(key, name), list(map(list, literals)), True)


def _spellings(level: str) -> list[str]:
    cases = [level, fold(level), level.upper(), level.lower(), level.title(), level.capitalize()]
    if (number := parse_number(level)).is_integer() and abs(number) < 10**LABEL_DIGITS:
        cases += [f"{number:.0f}", label_of(number)]
    if ends := _INTERVAL.fullmatch(level):  # pandas writes whole ends as 1 or 1.0
        low, high = (float(end) for end in ends.group(2, 3))
        cases += [f"{ends[1]}{low}, {high}{ends[4]}", level.replace(".0,", ",").replace(".0]", "]")]
    if level.isascii():
        return cases
    forms = [unicodedata.normalize(form, own) for own in cases for form in ("NFC", "NFD")]
    return [level, *forms]


def _small_letters(spellings: Iterable[str]) -> dict[str, str]:
    """Map each capital that occurs to its small letter, where the two match in any word."""
    letters = sorted(set("".join(spellings)))
    pairs = ((letter, letter.lower()) for letter in letters)
    return {a: b for a, b in pairs if a != b and len(b) == 1 and fold(a) == fold(b)}


def _lowered(columns: Columns, text: Sql, small: dict[str, str]) -> Sql:
    sql, dialect = columns.sql, columns.dialect
    if not dialect.translate:
        return f"LOWER({text})"
    if dialect is SQLITE:  # whose LOWER is quicker, and knows only ASCII
        text, small = f"LOWER({text})", {a: b for a, b in small.items() if not a.isascii()}
    if not small:
        return text
    capitals, letters = (sql.text("".join(own)) for own in (small, small.values()))
    return dialect.translate.format(x=text, capitals=capitals, small=letters)


class _Finder:
    """`find_level` among only the levels that could match, as there may be thousands."""

    def __init__(self, levels: Sequence[str]) -> None:
        self._groups: dict[str | float, dict[str, int]] = defaultdict(dict)
        for code, level in enumerate(levels):
            self._groups[self._group(level)].setdefault(level, code)

    def find(self, label: str, is_value: bool = False) -> int | None:
        group = self._groups.get(self._group(label), {})
        position = find_level(label, tuple(group), is_value)
        return None if position is None else list(group.values())[position]

    @staticmethod
    def _group(label: str) -> str | float:
        folded = fold(label)
        if ends := _INTERVAL.fullmatch(folded):
            return float(ends[2])
        number = TRUTH.get(folded.upper(), parse_number(folded))
        return number if abs(number) < 10**LABEL_DIGITS else folded
