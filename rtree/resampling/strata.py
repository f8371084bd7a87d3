"""The groups of rows that a split draws from, in the order in which R visits them."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from rtree.base.arrays import Flags, Floats, Ints
from rtree.base.errors import ArgumentError, DataError, warn
from rtree.base.messages import counted
from rtree.columns.coercion import as_factor, used_codes, without_blanks
from rtree.columns.column import Column, as_array, read_column
from rtree.rcompat.collation import collate
from rtree.rcompat.quantiles import r_quantile
from rtree.rcompat.random import uses_r_stream

MOST_DIGITS_IN_A_LABEL = 12


def read_labels(vector: Any, name: str = "y") -> Column:
    """Read the vector that a split is based on."""
    if len(getattr(vector, "columns", ())) > 1:
        raise ArgumentError(
            f"{name} is a data frame, but a split needs one value for each row. "
            'Pass the response column, as in df["churn"].'
        )
    if np.ndim(vector) == 0:
        raise ArgumentError(
            f"{name} must have a value for each row, not be {vector!r}. Pass the column itself."
        )
    column = without_blanks(read_column(as_array(vector, name), name))
    if len(column.values) < 2:
        raise DataError(f"{name} has {counted(len(column.values), 'value')}. A split needs two.")
    return column


def require_complete(column: Column, name: str = "y") -> Column:
    if count := np.count_nonzero(np.isnan(column.values)):
        raise DataError(f"{name} is missing in {counted(count, 'row')}. Leave those rows out.")
    return column


def rows_by_code(codes: Floats | Ints | Flags) -> list[Ints]:
    """Return the rows of each code that occurs, in ascending order of code, missing ones last."""
    order = np.argsort(codes, kind="stable")
    return np.split(order, np.unique(codes[order], return_index=True)[1][1:])


def in_text_order(codes: Floats, labels: Iterable[str]) -> Floats:
    labels = list(labels)
    ranks = {label: rank for rank, label in enumerate(collate(labels))}
    return Column(codes).per_level([ranks[label] for label in labels])


def caret_strata(column: Column, n_breaks: int, by_label: bool) -> list[Ints]:
    """Group rows by class or by bin: in text order if `by_label`, else in their own."""
    if column.kind != "logical" and not column.has_levels:
        codes, breaks = cut_at_quantiles(column.values, n_breaks)
        if len(used_codes(codes)) == 1 < n_breaks - 1 and len(_distinct(column.values)) > 1:
            if not uses_r_stream():
                return rows_by_code(column.values > np.nanmin(column.values))
            warn(
                "y is numeric with so few values that they share one bin, so this split is not "
                'stratified, as in R. To stratify by class, pass y.astype("category").'
            )
        return rows_by_code(in_text_order(codes, _bin_labels(breaks)) if by_label else codes)
    factor = as_factor(column, "y")
    # R parity: an unused level changes the order in which the strata draw.
    if by_label or len(factor.levels) < len(column.levels):
        return rows_by_code(in_text_order(factor.values, factor.levels))
    return rows_by_code(factor.values)


def cut_at_quantiles(values: Floats, n_breaks: int) -> tuple[Floats, Floats]:
    """Cut at the distinct quantiles. Return each row's bin, which is closed on the right, and
    the breaks.
    """
    known = values[~np.isnan(values)]
    if not len(known) or np.isinf(known).any():
        raise DataError("The values to stratify by are infinite or all missing. Correct them.")
    shares = np.append(np.arange(n_breaks - 1) * (1 / (n_breaks - 1)), 1)
    breaks = np.unique(r_quantile(known, shares))
    return np.where(np.isnan(values), np.nan, np.searchsorted(breaks[1:-1], values)), breaks


def _distinct(values: Floats) -> Floats:
    return pd.unique(values[~np.isnan(values)])


def _bin_labels(breaks: Floats) -> list[str]:
    for digits in range(3, MOST_DIGITS_IN_A_LABEL + 1):
        texts = [f"{value + 0.0:.{digits}g}" for value in breaks]
        if len(set(texts)) == len(texts) > 1:
            pairs = enumerate(pairwise(texts))
            return [f"{'(' if at else '['}{low},{high}]" for at, (low, high) in pairs]
    return [str(at) for at in range(len(breaks))]
