"""A few rows of a large table that settle its types and levels as all its rows would."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from rtree.base.arrays import Flags, Floats, Ints
from rtree.base.limits import MAX_LEVELS


class Examples:
    """Gathers, from batch after batch, the first row that shows each fact."""

    def __init__(self) -> None:
        self._seen: dict[Hashable, set[Any]] = {}
        self._extremes: dict[Hashable, float] = {}
        self._chosen: list[int] = []
        self.parts: list[pd.DataFrame] = []

    def note_first(self, key: Hashable, flags: Flags) -> None:
        if key not in self._seen and flags.any():
            self._seen[key] = set()
            self._chosen.append(int(flags.argmax()))

    def note_distinct(
        self, key: Hashable, values: Floats, labels: Sequence[str] = (), most: int = MAX_LEVELS
    ) -> None:
        """Note a row of each value, or of the label that it codes, until there are too many."""
        seen = self._seen.setdefault(key, set())
        if len(seen) > most or (labels and seen.issuperset(labels)):
            return
        rows = np.flatnonzero(~pd.Series(values).duplicated().to_numpy() & ~np.isnan(values))
        for row, value in zip(rows.tolist(), values[rows].tolist(), strict=True):
            if len(seen) <= most and (own := labels[int(value)] if labels else value) not in seen:
                seen.add(own)
                self._chosen.append(row)

    def note_extremes(self, key: Hashable, values: Floats) -> None:
        is_missing = np.isnan(values)
        self.note_first((key, "missing"), is_missing)
        for sign in () if is_missing.all() else (1, -1):
            row = int(np.nanargmax(sign * values))
            if not sign * values[row] <= self._extremes.get((key, sign), np.nan):
                self._extremes[key, sign] = sign * values[row]
                self._chosen.append(row)

    def keep(self, batch: pd.DataFrame, rows: Ints | None = None) -> None:
        """Take the rows noted since the last batch. The notes were on its `rows`, or on all."""
        if self._chosen:
            chosen, self._chosen = np.unique(self._chosen), []
            self.parts.append(batch.take(chosen if rows is None else rows[chosen]))


class Sample:
    """An even sample that does not depend on the batches: the rows whose numbers hash lowest."""

    def __init__(self, size: int, share: float = 1) -> None:
        """Only about that `share` of the rows is considered."""
        self._size, self._limit = size, np.uint64(min(int(share * 2**64), 2**64 - 1))
        self.parts: list[pd.DataFrame] = []

    def add(self, batch: pd.DataFrame, rows: Ints) -> None:
        """The batch's index must number its rows within the table."""
        self.parts.append(batch.take(rows[_hashes(batch.index[rows]) <= self._limit]))
        if sum(map(len, self.parts)) > 3 * self._size // 2:
            self.parts = [self.rows()]

    def rows(self) -> pd.DataFrame:
        held = stacked(self.parts)
        if len(held) <= self._size:
            return held
        hashes = _hashes(held.index)
        self._limit = np.partition(hashes, self._size - 1)[self._size - 1]
        return held[hashes <= self._limit]


def _hashes(numbers: pd.Index) -> Ints:
    return pd.util.hash_array(numbers.to_numpy(np.int64))


def stacked(parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """Join batches in the order of their index, without repeats. Categories are united."""
    parts = list(parts)
    united = {}
    for name in parts[0].select_dtypes("category"):
        dtypes = [part[name].dtype for part in parts if part[name].dtype == "category"]
        categories = dtypes[0].categories.append([own.categories for own in dtypes[1:]]).unique()
        united[name] = pd.CategoricalDtype(categories, dtypes[0].ordered)
    whole = pd.concat([_with_categories(part, united) for part in parts])
    whole = whole[~whole.index.duplicated()].sort_index()
    whole.attrs = {}
    for part in parts:
        for key, facts in part.attrs.items():
            if isinstance(facts, dict):
                whole.attrs[key] = whole.attrs.get(key, {}) | facts
    return whole


def _with_categories(part: pd.DataFrame, dtypes: dict[Any, pd.CategoricalDtype]) -> pd.DataFrame:
    part = part.copy(deep=False)
    for name, dtype in dtypes.items():
        # `astype` would do nothing where only the order of the categories differs.
        values = part[name].astype("category").cat
        part[name] = values.set_categories(dtype.categories, ordered=dtype.ordered)
    return part
