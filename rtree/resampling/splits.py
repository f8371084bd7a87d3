"""One split into training and test rows, as caTools and rsample draw it."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rtree.base.arguments import check_count, check_number, checked
from rtree.base.arrays import Flags, Floats, Ints
from rtree.base.errors import ArgumentError, DataError, UnknownArgumentError, warn
from rtree.columns.coercion import as_labels, used_codes, without_blanks
from rtree.columns.column import Column
from rtree.columns.source import Source, as_pandas
from rtree.frame.rows import read_vector
from rtree.rcompat.random import draw_positions, runif, uses_r_stream
from rtree.resampling.strata import cut_at_quantiles, in_text_order, read_labels, rows_by_code

LARGEST_DISTORTION = 0.05
MOST_VALUES_AS_CLASSES = 5
ROWS_PER_BIN = 20


@checked
def sample_split(Y: Any, SplitRatio: float = 2 / 3, group: Any = None) -> Flags:
    """Return a mask of training rows with the same share of each value, as caTools does.

    Args:
        Y: The response of each row. Rows where it is missing are not taken.
        SplitRatio: The share of rows to take or, from 1 on, their number.
        group: A label for each row. Rows with the same label stay together.

    Returns:
        A boolean mask, true for the training rows.

    >>> import rtree as rt
    >>> iris = rt.data("iris")
    >>> mask = rt.sample_split(iris["Species"], SplitRatio=0.7)
    >>> len(iris[mask]), len(iris[~mask])
    (105, 45)
    """
    values = read_labels(Y, "Y").values
    n_rows, ratio = len(values), check_number("SplitRatio", SplitRatio)
    if not 0 < ratio < n_rows:
        raise ArgumentError(
            f"SplitRatio must be a share between 0 and 1, or a number of rows below {n_rows}."
        )
    share = ratio if ratio < 1 else ratio / n_rows
    groups = np.arange(n_rows) if group is None else read_labels(group, "group").values
    if len(groups) != n_rows:
        raise DataError(f"Y has {n_rows:,} values and group has {len(groups):,}.")
    _, first, groups = np.unique(groups, return_index=True, return_inverse=True)
    mask = _stratified_mask(values, share, groups)[first[groups]]
    if ratio >= 1 and group is None and (excess := int(mask.sum() - int(ratio))):
        rows = np.flatnonzero(mask == (excess > 0))
        mask[rows[draw_positions(len(rows), abs(excess))]] = excess < 0
    known = mask[~np.isnan(values)]
    if group is None and abs(known.sum() - share * len(known)) > max(
        LARGEST_DISTORTION * len(known), 2
    ):
        warn(
            f"The split takes {known.mean():.0%} of the rows, not {share:.0%}, because each value "
            "of Y is split by itself and many are rare. For numbers, use createDataPartition()."
        )
    return mask


def _stratified_mask(values: Floats, share: float, groups: Ints) -> Flags:
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    strata: list[tuple[Ints, int]]
    if len(distinct) == 1 or 2 * len(distinct) > len(values):
        strata = [(np.arange(len(values)), math.floor(len(values) * share + 2**-23))]
    else:
        known = (rows for rows in rows_by_code(codes) if not np.isnan(values[rows[0]]))
        strata = [(rows, round(len(rows) * share)) for rows in known]
    mask = np.zeros(len(values), bool)
    for rows, size in strata:
        draws = runif(len(rows))
        group = pd.factorize(groups[rows])[0]
        draws = (np.bincount(group, draws) / np.bincount(group))[group]
        mask[rows[np.argsort(draws, kind="stable")[: max(size, 1)]]] = True
    return mask


@dataclass(frozen=True, eq=False, repr=False)
class Split:
    """The result of `initial_split`. Pass it to `rtree.training` and `rtree.testing`."""

    data: pd.DataFrame
    training_rows: Ints  # positions, in the order drawn

    def __repr__(self) -> str:
        n_training, n_rows = len(self.training_rows), len(self.data)
        return f"<Training/Testing/Total>\n<{n_training}/{n_rows - n_training}/{n_rows}>"


@checked
def initial_split(
    data: Any, prop: float = 3 / 4, strata: Any = None, breaks: int = 4, pool: float = 0.1
) -> Split:
    """Split a table as rsample does. `training` and `testing` return the two parts.

    Args:
        data: The table.
        prop: The share of rows to train on, rounded down.
        strata: A column's name, or a vector, whose classes or ranges each give that share.
        breaks: The number of ranges of numeric `strata`.
        pool: After `set_seed`, as in R, a class below this share is scattered over the others.

    >>> import rtree as rt
    >>> rt.initial_split(rt.data("iris"), prop=0.8, strata="Species")
    <Training/Testing/Total>
    <120/30/150>
    """
    frame, prop = as_pandas(data), check_number("prop", prop, 0, 1)
    breaks, pool = check_count("breaks", breaks, 1), check_number("pool", pool, 0, 1)
    if not 1 <= len(frame) * prop < len(frame):
        raise ArgumentError(f"prop={prop:g} of {len(frame)} rows leaves one part with none.")
    if strata is None:
        return Split(frame.copy(), draw_positions(len(frame), int(len(frame) * prop)))
    column = without_blanks(read_vector(strata, "strata", Source(frame)))
    parts = [
        np.sort(rows[draw_positions(len(rows), int(len(rows) * prop))])
        for rows in rows_by_code(_pooled_strata(column, breaks, pool))
    ]
    return Split(frame.copy(), np.concatenate(parts))


@checked
def training(x: Split) -> pd.DataFrame:
    """Return the training rows of an `initial_split`, in R's order.

    Args:
        x: A result of `initial_split`.

    >>> import rtree as rt
    >>> len(rt.training(rt.initial_split(rt.data("iris"))))
    112
    """
    return _check_split(x).data.take(x.training_rows)


@checked
def testing(x: Split) -> pd.DataFrame:
    """Return the test rows of an `initial_split`.

    Args:
        x: A result of `initial_split`.

    >>> import rtree as rt
    >>> len(rt.testing(rt.initial_split(rt.data("iris"))))
    38
    """
    return _check_split(x).data.take(np.delete(np.arange(len(x.data)), x.training_rows))


testing.__test__ = False  # type: ignore[attr-defined]  # or pytest collects it from any importer


def _check_split(x: object) -> Split:
    if not isinstance(x, Split):
        raise UnknownArgumentError(
            f"x must come from initial_split(), not be a {type(x).__name__}."
        )
    return x


def _pooled_strata(column: Column, breaks: int, pool: float) -> Floats:
    values = column.values
    known = ~np.isnan(values)
    if column.has_levels or len(np.unique(values[known])) <= MOST_VALUES_AS_CLASSES:
        factor = as_labels(column)
        codes = in_text_order(factor.values, factor.levels)
        shares = np.bincount(codes[known].astype(np.intp)) / len(codes)
        is_rare = (shares > 0) & (shares < pool)
        pooled = np.where(np.isin(codes, np.flatnonzero(is_rare)), np.nan, codes)
        if is_rare.any() and len(used_codes(pooled)) < 2:
            if not uses_r_stream():
                return codes
            warn(
                f"Classes with under {pool:.0%} of the rows are pooled, as in R, so this split is "
                "not stratified. Lower pool= to keep them apart."
            )
        codes = pooled
    elif (n_bins := min(breaks, len(values) // ROWS_PER_BIN)) > 1:
        codes = cut_at_quantiles(values, n_bins + 1)[0]
    else:
        codes = np.zeros(len(values))
    strata, left_over = np.array(used_codes(codes)), np.isnan(codes)
    if not len(strata):
        return np.zeros(len(values))
    codes[left_over] = strata[draw_positions(len(strata), int(left_over.sum()), replace=True)]
    return codes
