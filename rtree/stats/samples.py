"""The samples of a test, from vectors or from a formula."""

from typing import Any

import numpy as np

from rtree.base.arguments import check_flag
from rtree.base.arrays import Floats
from rtree.base.errors import ArgumentError, DataError
from rtree.base.messages import counted
from rtree.base.pairing import check_same_rows, name_of, row_labels
from rtree.columns.coercion import as_factor
from rtree.columns.column import Column, as_array, read_column
from rtree.formulas.terms import is_formula
from rtree.stats.variables import read_variables

# The samples by the titles of their means; the quantity tested; and the name of the data.
Samples = tuple[dict[str, Floats], str, str]


def read_sample(x: Any, name: str) -> Floats:
    return _numbers(read_column(as_array(x, name), name), name)


def read_two_samples(x: Any, y: Any, paired: bool) -> tuple[Floats, Floats, str]:
    """Return both samples, and their name for the printout."""
    first, second = read_sample(x, "x"), read_sample(y, "y")
    if paired:
        if len(first) != len(second):
            lengths = f"{len(first):,} and {len(second):,}"
            raise DataError(f"Paired samples need one length, not {lengths}.")
        check_same_rows({"x": row_labels(x), "y": row_labels(y)})
    names = name_of(x, "x"), name_of(y, "y")
    return first, second, "x and y" if names[0] == names[1] else " and ".join(names)


def read_samples(x: Any, y: Any, paired: bool, data: Any, subset: Any) -> Samples:
    """Read one sample, two, the differences of pairs, or a formula's two groups."""
    if check_flag("paired", paired) and (y is None or is_formula(x)):
        raise ArgumentError("A paired test needs two vectors, x and y, that pair row by row.")
    if is_formula(x) and (y is None or data is None):
        return _grouped_samples(x, y if data is None else data, subset)
    if data is None and subset is None:
        return _given_samples(x, y, paired)
    raise ArgumentError('data and subset go with a formula, such as "y ~ group", and no y.')


def _given_samples(x: Any, y: Any, paired: bool) -> Samples:
    if y is None:
        return {"mean of x": read_sample(x, "x")}, "mean", name_of(x, "x")
    first, second, name = read_two_samples(x, y, paired)
    if not paired:
        return {"mean of x": first, "mean of y": second}, "difference in means", name
    return {"mean difference": first - second}, "mean difference", name


def read_groups(formula: Any, data: Any, subset: Any) -> tuple[dict[str, Floats], str, str | None]:
    """Return the left side's values for each level of the right, and the names of both sides."""
    left, right, _ = read_variables(formula, data, subset)
    if not left or len(right) > 1:
        raise ArgumentError('A test takes a formula such as "amount ~ group" or "amount ~ 1".')
    name, column = left.popitem()
    values = _numbers(column, name)
    if not right:
        return {"": values}, name, None
    by, groups = right.popitem()
    groups = as_factor(
        groups._replace(values=np.where(np.isnan(values), np.nan, groups.values)), by
    )
    return {label: values[groups.values == at] for at, label in enumerate(groups.levels)}, name, by


def _grouped_samples(formula: Any, data: Any, subset: Any) -> Samples:
    groups, name, by = read_groups(formula, data, subset)
    if by is None:
        return {"mean of x": groups[""]}, "mean", name
    if len(groups) != 2:
        raise DataError(
            f"{by} must have two levels, but has {len(groups):,}. Choose two with subset=."
        )
    samples = {f"mean in group {label}": values for label, values in groups.items()}
    titles = " and ".join(f"group {label}" for label in groups)
    return samples, f"difference in means between {titles}", f"{name} by {by}"


def _numbers(column: Column, name: str) -> Floats:
    if column.kind not in ("numeric", "logical"):
        raise DataError(f"{name} must hold numbers, not labels or dates.")
    if infinite := np.count_nonzero(np.isinf(column.values)):
        raise DataError(f"{name} has {counted(infinite, 'infinite value')}. Leave those rows out.")
    return column.values
