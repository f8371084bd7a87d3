"""Matching the labels of new data to the levels of a fit."""

import numpy as np
import pandas as pd

from rtree.base.arrays import Floats
from rtree.base.errors import DataError, warn
from rtree.base.messages import counted, listing
from rtree.columns.coercion import TRUTH, as_labels, parse_number, used_codes
from rtree.columns.column import Column
from rtree.rcompat.labels import label_of


def code_levels(column: Column, levels: tuple[str, ...], name: str, novelties: list[str]) -> Floats:
    """Code a column by label. Unseen values become missing and are described in `novelties`."""
    column = as_labels(column)
    if column.levels == levels:
        return column.values
    positions: dict[str, float] = dict(zip(levels, range(len(levels)), strict=True))
    unknown = [code for code, label in enumerate(column.levels) if label not in positions]
    if not unknown:
        return column.per_level([positions[label] for label in column.levels])
    is_value = bool(column.originals)
    if present := np.intersect1d(unknown, column.values).astype(int).tolist():
        aliases = _aliases(levels, is_value)
        for label in (column.levels[code] for code in present):
            positions[label] = aliases.get(_meaning(label, is_value), np.nan)
    codes = column.per_level([positions.get(label, np.nan) for label in column.levels])
    note_unseen(column, codes, name, novelties)
    return codes


def note_unseen(column: Column, coded: Floats, name: str, novelties: list[str]) -> None:
    """Describe the values of `column` that went missing when it was coded."""
    lost = column.values[np.isnan(coded) & ~np.isnan(column.values)]
    if len(lost):
        values = listing([column.levels[code] for code in used_codes(lost)])
        novelties.append(f"{name} has {values} in {counted(len(lost), 'row')}")


def report_unseen(novelties: list[str], unseen: str) -> None:
    if not novelties:
        return
    found = f"The data have levels that the fit never saw: {'; '.join(novelties)}."
    if unseen == "error":
        raise DataError(f'{found} Recode them, or pass unseen="warn" to treat them as missing.')
    warn(f"{found} They count as missing.")


def _meaning(label: str, is_value: bool) -> str:
    """Return one spelling for a number or boolean that a file may hold as text or as a value.

    Text is respelled only from Python's spelling to R's, so "007" and "7" stay apart. A real
    number has lost its spelling, so it matches any text of the same value.
    """
    if label in TRUTH and (is_value or len(label) > 1):
        return label_of(bool(TRUTH[label]))
    number = parse_number(label)
    if np.isfinite(number) and abs(number) < 1e15 and (is_value or label == f"{number:.0f}"):
        return label_of(number)
    return label


def _aliases(levels: tuple[str, ...], is_value: bool) -> dict[str, int]:
    """Map each meaning to its level, unless several levels share it."""
    meanings = pd.Series([_meaning(level, is_value) for level in levels], dtype=object)
    return {meaning: code for code, meaning in meanings.drop_duplicates(keep=False).items()}


def match_respelled(label: str, is_value: bool, levels: tuple[str, ...]) -> int | None:
    return _aliases(levels, is_value).get(_meaning(label, is_value))
