"""Matching the labels of new data to the levels of a fit."""

import datetime as dt
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rtree.base.arrays import Floats
from rtree.base.errors import DataError, warn
from rtree.base.messages import counted, listing
from rtree.columns.coercion import (
    NUMBER,
    TRUTH,
    as_labels,
    conform,
    match_labels,
    parse_number,
    used_codes,
)
from rtree.columns.column import Column, HeldAs, read_values
from rtree.rcompat.labels import label_of, typed_label

_INVISIBLE = str.maketrans({"\xa0": " ", "\u202f": " ", "\u200b": None, "\ufeff": None})
# The types in the fit and in new data between which a number changes its label.
_RECAST = {
    ("double", "float32"),
    ("logical", "integer"),
    ("logical", "double"),
    ("integer", "logical"),
}
_INTERVAL = re.compile(r"([(\[])([^,]+),([^,]+)([)\]])")
_TIMES = (dt.date, dt.timedelta, pd.Period)
UNSEEN_LEVELS = "The data have levels that the fit never saw"


class Novelty(NamedTuple):
    """The levels of a column that a fit never saw."""

    name: str
    values: list[str]
    n_rows: int
    is_pooled: bool = False  # with the levels that the model does not use, rather than missing

    def __str__(self) -> str:
        return f"{self.name} has {listing(self.values)} in {counted(self.n_rows, 'row')}"


def tidy(label: str) -> str:
    """Return a label in composed Unicode form, without surrounding spaces."""
    label = unicodedata.normalize("NFC", label).translate(_INVISIBLE)
    return label.replace("\r\n", "\n").strip()


def fold(label: str) -> str:
    """Like `tidy`, and without letter case or character width."""
    return tidy(unicodedata.normalize("NFKC", label).casefold())


def find_level(label: str, levels: tuple[str, ...], is_value: bool = False) -> int | None:
    """Return the position of the level that a label of new data stands for.

    The label is compared exactly, then by `tidy`, then as a number or boolean (see `_meaning`),
    then by `fold`. A spelling that several levels share matches none of them.
    """
    return level_finder(levels, is_value)(label)


def level_finder(levels: tuple[str, ...], is_value: bool = False) -> Callable[[str], int | None]:
    """Return `find_level` for many labels, without hashing all the levels again for each."""
    codes_by = cache(partial(_unambiguous, levels))

    def find(label: str) -> int | None:
        for key in (str, tidy, _value_meaning if is_value else _meaning, fold):
            if (code := codes_by(key).get(key(label))) is not None:
                return code
        return None

    return find


def match_respelled(label: str, is_value: bool, levels: tuple[str, ...]) -> int | None:
    """Like `find_level` for an argument, whose letters must be right."""
    key: Callable[[str], str] = _value_meaning if is_value else _meaning
    return levels.index(label) if label in levels else _unambiguous(levels, key).get(key(label))


@lru_cache(maxsize=64)
def _unambiguous(levels: tuple[str, ...], key: Callable[[str], str]) -> dict[str, int]:
    keys = list(map(key, levels))
    counts = Counter(keys)
    return {own: code for code, own in enumerate(keys) if counts[own] == 1}


def respell_levels(column: Column, levels: tuple[str, ...], held_as: HeldAs) -> Column:
    """Spell each label as the level that it stands for. Other labels stay as they are."""
    known = set(levels)
    is_value = bool(column.originals) or held_as in ("double", "integer", "logical")
    labels, find = list(column.levels), level_finder(levels, is_value)
    for code in used_codes(column.values):
        if labels[code] not in known:
            found = find(labels[code])
            labels[code] = labels[code] if found is None else levels[found]
    return column if tuple(labels) == column.levels else relabel(column, labels)


def relabel(column: Column, labels: Sequence[str]) -> Column:
    """Give each level a new label. Levels that get the same one are merged."""
    levels = tuple(dict.fromkeys(labels))
    values = column.per_level(match_labels(labels, levels))
    return column._replace(values=values, levels=levels, originals=(), held_as="")


def shown_levels(column: Column) -> tuple[str, ...]:
    """Return the levels as a fit holds them, with integers in full. Either spelling matches."""
    if column.held_as != "integer" or not column.originals:
        return column.levels
    return tuple(map(typed_label, column.originals))


def spelled_like(labels: Column, other: Column) -> Column:
    """Spell text such as "100000" as the level of `other` that is the same number."""
    if labels.kind != "text" or other.held_as != "integer":
        return labels
    return relabel(labels, list(map(_meaning, labels.levels)))


def labelled_as_numbers(column: Column, held_as: HeldAs) -> Column:
    """Spell levels that were numbers in the fit as they were then, though they now are text."""
    labels = tuple(map(_value_meaning, column.levels))
    respelled = column if labels == column.levels else relabel(column, labels)
    return respelled._replace(held_as=held_as)


def code_levels(
    column: Column,
    levels: tuple[str, ...],
    name: str,
    novelties: list[Novelty],
    originals: tuple[Any, ...] = (),
    held_as: HeldAs = "",
) -> Floats:
    """Code a column by label. Unseen values become missing and are described in `novelties`.

    `originals` and `held_as` describe the values behind the fit's `levels`.
    """
    if column.levels == levels:
        return column.values
    example = next((value for value in originals if value is not None), None)
    is_recast = (held_as, column.held_as) in _RECAST or held_as == "float32"
    if originals and held_as != "object" and (is_recast or isinstance(example, _TIMES)):
        column = _label_by_value(column, levels, name, originals, held_as)
    column = as_labels(column)
    codes = match_labels(column.levels, levels)
    if not np.isnan(codes).any():
        return column.per_level(codes)
    column = respell_levels(column, levels, held_as)
    coded = column.per_level(match_labels(column.levels, levels))
    note_unseen(column, coded, name, novelties)
    return coded


def _label_by_value(
    column: Column, levels: tuple[str, ...], name: str, originals: tuple[Any, ...], held_as: HeldAs
) -> Column:
    """Convert a column to the type behind `levels`, and label it as they are."""
    if column.has_levels and set(column.levels) <= set(levels):
        return column
    fitted = read_values(originals, name)
    column = as_labels(conform(column, fitted.kind, name, held_as or fitted.held_as))
    fitted = as_labels(fitted)
    pairs = zip(fitted.values.tolist(), levels, strict=True)
    spelled = {fitted.levels[int(code)]: level for code, level in pairs if not np.isnan(code)}
    return relabel(column, [spelled.get(label, label) for label in column.levels])


def note_unseen(column: Column, coded: Floats, name: str, novelties: list[Novelty]) -> None:
    """Describe the values of `column`, other than blanks, that went missing when it was coded."""
    lost = column.values[np.isnan(coded) & ~np.isnan(column.values)]
    if codes := [code for code in used_codes(lost) if tidy(column.levels[code])]:
        values = [column.levels[code] for code in codes]
        novelties.append(Novelty(name, values, int(np.isin(lost, codes).sum())))


def report_unseen(novelties: list[Novelty], unseen: str) -> None:
    if not novelties:
        return
    found = f"{UNSEEN_LEVELS}: {'; '.join(map(str, novelties))}."
    fates = {"a level that the model does not use" if n.is_pooled else "missing" for n in novelties}
    fate = " or ".join(sorted(fates))
    if unseen == "error":
        raise DataError(f'{found} Recode them, or pass unseen="warn" to treat them as {fate}.')
    warn(f"{found} They count as {fate}.")


def _meaning(label: str, is_value: bool = False) -> str:
    """Return one spelling for a number, boolean or interval, whether held as text or as a value.

    Text is respelled only from Python's spelling to R's, so "007" and "7" stay apart. A real
    number has lost its spelling, so it matches any text of the same value.
    """
    label = tidy(label)
    # pandas spells whole ends as 1.0 once an interval is missing.
    interval = _INTERVAL.fullmatch(label)
    if interval and all(map(NUMBER.fullmatch, interval.group(2, 3))):
        return f"{interval[1]}{float(interval[2])}, {float(interval[3])}{interval[4]}"
    if label in TRUTH and (is_value or len(label) > 1):
        return label_of(bool(TRUTH[label]))
    number = parse_number(label)
    if np.isfinite(number) and abs(number) < 1e15 and (is_value or label == f"{number:.0f}"):
        return label_of(number)
    return label


def _value_meaning(label: str) -> str:
    return _meaning(label, True)
