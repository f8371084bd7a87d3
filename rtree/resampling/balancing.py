"""Samples in which every class has the same number of rows."""

from typing import Any

import numpy as np
import pandas as pd

from rtree.base.arguments import check_flag, checked
from rtree.base.arrays import Floats, Ints
from rtree.base.errors import ArgumentError, DataError
from rtree.base.pairing import check_same_rows, row_labels
from rtree.columns.coercion import as_factor
from rtree.columns.source import as_pandas
from rtree.frame.schema import Response
from rtree.models.predictions import as_classes
from rtree.rcompat.random import draw_positions
from rtree.resampling.strata import read_labels, require_complete, rows_by_code

# The key in `DataFrame.attrs` that tells `calibrate` that the classes were evened out.
BALANCED = "rtree_balanced"


@checked
def downSample(x: Any, y: Any, list: bool = False, yname: str = "Class") -> Any:
    """Draw as many rows of each class as the rarest has, as caret does.

    Args:
        x: The table of predictors.
        y: The class of each row.
        list: Whether to return ``{"x": ..., "y": ...}`` instead of one data frame.
        yname: The name of the column of classes that is added.

    >>> import rtree as rt
    >>> churn = rt.data("mlc_churn")
    >>> rt.downSample(churn.drop(columns="churn"), churn["churn"])["Class"].value_counts().tolist()
    [707, 707]
    """
    return _balance(x, y, "down", check_flag("list", list), yname)


@checked
def upSample(x: Any, y: Any, list: bool = False, yname: str = "Class") -> Any:
    """Repeat rows of the rarer classes until all are as common, as caret does.

    Copies of a row must not be split between training and testing. To resample, use
    ``trainControl(sampling="up")`` instead.

    Args:
        x: The table of predictors.
        y: The class of each row.
        list: Whether to return ``{"x": ..., "y": ...}`` instead of one data frame.
        yname: The name of the column of classes that is added.

    >>> import rtree as rt
    >>> churn = rt.data("mlc_churn")
    >>> rt.upSample(churn.drop(columns="churn"), churn["churn"])["Class"].value_counts().tolist()
    [4293, 4293]
    """
    return _balance(x, y, "up", check_flag("list", list), yname)


def balanced_rows(codes: Floats, direction: str) -> Ints:
    """Return the positions of the rows of an "up" or a "down" sample."""
    classes = rows_by_code(codes)
    sizes = [len(rows) for rows in classes]
    if direction == "down":
        return np.concatenate([rows[draw_positions(len(rows), min(sizes))] for rows in classes])
    extras = [rows[draw_positions(len(rows), max(sizes) - len(rows), True)] for rows in classes]
    return np.concatenate([part for pair in zip(classes, extras, strict=True) for part in pair])


def _balance(x: Any, y: Any, direction: str, as_dict: bool, yname: str) -> Any:
    frame = x.to_frame() if isinstance(x, pd.Series) else as_pandas(x, "x")
    column = require_complete(read_labels(y))
    if not column.has_levels and (column.values % 1).any():
        raise DataError("y must hold classes, but it has fractions.")
    if len(frame) != len(column.values):
        raise DataError(f"x has {len(frame):,} rows and y has {len(column.values):,} values.")
    check_same_rows({"x": row_labels(x), "y": row_labels(y)})
    factor = as_factor(column, "y")
    if yname in frame.columns and not as_dict:
        raise ArgumentError(f"x already has a column {yname!r}. Drop it, or choose another yname.")
    rows = balanced_rows(factor.values, direction)
    sample = frame.take(rows).reset_index(drop=True)
    response = Response(yname, factor.levels, "class", factor.originals, factor.ordered)
    classes = as_classes(factor.values[rows].astype(np.intp), response, sample.index)
    table = sample if as_dict else pd.concat([sample, classes], axis="columns")
    table.attrs[BALANCED] = True
    return {"x": table, "y": classes} if as_dict else table
