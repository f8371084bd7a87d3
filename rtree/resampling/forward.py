"""Splits that train on earlier rows and test on later ones, without sharing a group."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from rtree.base.arrays import Flags, Ints
from rtree.base.errors import ArgumentError, DataError
from rtree.base.messages import suggest
from rtree.columns.coercion import without_blanks
from rtree.columns.column import as_array, read_column
from rtree.columns.levels import fold
from rtree.columns.source import Source
from rtree.frame.rows import read_vector
from rtree.resampling.folds import check_times

# If the groups that recur later hold no more of the earlier rows than this, those rows are dropped.
FEW_SHARED = 0.1
# Otherwise one group in this many is tested, and the others are trained on.
ONE_IN = 3


def check_names_column(given: Any, argument: str, source: Source) -> None:
    """Refuse text that is neither a column's name nor a call."""
    if isinstance(given, str) and given not in source.positions and "(" not in given:
        raise ArgumentError(
            f"{argument} names {given!r}, which is not a column.{suggest(given, source.names)}"
        )


def read_groups(group: Any, source: Source) -> Ints:
    """Number each row's group from 0, or -1 if it is missing. Case and spaces do not count."""
    is_name = isinstance(group, str)
    if is_name and group in source.positions:
        column = source.read(group, as_levels=True)
    else:
        column = read_vector(group, "group", source)
    if column.has_lost_digits and (not is_name or group in source.positions):
        array = source.array(source.positions[group]) if is_name else as_array(group, "group")
        column = read_column(pd.Categorical(array), "group")
    if column.values.ndim > 1:
        raise DataError("group must be one column.")
    column = without_blanks(column)
    if column.has_levels:
        folded = np.array([fold(label) for label in column.levels], object)
        return pd.factorize(column.per_level(pd.factorize(folded)[0]))[0]
    return pd.factorize(column.values)[0]


def latest_start(periods: Ints, share: float) -> int:
    """Return the first of the latest periods that hold about `share` of the rows.

    There must be two periods. The earliest is never among them.
    """
    return _latest_starts(periods, [share])[0]


def _latest_starts(periods: Ints, shares: Iterable[float]) -> list[int]:
    codes, counts = np.unique(periods, return_counts=True)
    later = 1 - np.cumsum(counts)[:-1] / len(periods)
    return sorted({int(codes[1 + np.abs(later - share).argmin()]) for share in shares})


def later_blocks(
    periods: Ints, rows: Flags, n_blocks: int, share: float
) -> list[tuple[Flags, Flags]]:
    """Cut the latest `share` of some rows into blocks of whole periods, if there are enough.

    Return, for each in order of time, the rows before it and its own.
    """
    n_blocks = min(n_blocks, len(periods))
    check_times("The number of folds", min(n_blocks, len(np.unique(periods))), 2 * len(periods))
    starts = _latest_starts(periods[rows], share * np.arange(n_blocks, 0, -1) / n_blocks)
    return [
        (rows & (periods < start), rows & (periods >= start) & (periods < stop))
        for start, stop in zip(starts, [*starts[1:], periods.max() + 1], strict=True)
    ]


def shares_many(earlier: Flags, later: Flags, groups: Ints) -> bool:
    return bool(np.isin(groups[earlier], groups[later]).mean() > FEW_SHARED)


def kept_apart(earlier: Flags, later: Flags, groups: Ints, may_test: Flags) -> tuple[Flags, Flags]:
    """Return the rows to train on and to test, with no group in both.

    If few groups have rows on both sides, their earlier rows are dropped. If many have, that would
    leave mostly customers who left to train on. The groups are then divided at random instead:
    `may_test` flags the rows of those that go to the test.
    """
    if shares_many(earlier, later, groups):
        return earlier & ~may_test, later & may_test
    return earlier & ~np.isin(groups, groups[later]), later
