"""The `tree` function and its controls."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from rtree.base.arguments import check_number, checked
from rtree.base.errors import ArgumentError, DataError
from rtree.frame.model_frame import model_frame
from rtree.frame.na_actions import na_omit
from rtree.growing.deviance.grow import TreeControl
from rtree.models.deviance_tree.fit import DevianceTreeFit, fit_deviance_tree
from rtree.models.entry_point import entry_point
from rtree.models.given_arguments import control_arguments


@entry_point
def tree(
    formula: str,
    data: Any = None,
    weights: Any = None,
    subset: Any = None,
    na_action: Any = None,
    control: TreeControl | Mapping[str, Any] | None = None,
    *,
    mincut: float | None = None,
    minsize: float | None = None,
    mindev: float | None = None,
    memory: int | str | None = None,
) -> DevianceTreeFit:
    """Grow a classification or regression tree by deviance, as R's tree package does.

    Args:
        formula: Such as ``"y ~ ."``.
        data: A data frame.
        weights: The number of cases that each row stands for: a vector or a column's name.
        subset: The rows to use: booleans, an R condition, index labels, or row numbers from 1.
        na_action: By default, rows with any missing value are dropped, as in R.
        control: From `tree_control`.
        mincut: See `tree_control`, whose arguments may be given directly.
        minsize: Likewise.
        mindev: Likewise.
        memory: The most to load of a file or query: bytes, or text such as "500MB". By default 1GB.

    >>> import rtree as rt
    >>> rt.tree("Species ~ .", data=rt.data("iris")).n_leaves
    6
    """
    direct = {"mincut": mincut, "minsize": minsize, "mindev": mindev}
    chosen = tree_control(**control_arguments(control, direct, TreeControl, "tree_control"))
    rows = model_frame(
        formula, data, weights=weights, subset=subset, na_action=na_action or na_omit
    )
    if rows.y.ndim != 1:
        raise DataError("The response has two columns. For rates and survival times, use rpart.")
    if np.isnan(rows.x).any():
        raise DataError("tree cannot learn from missing values. Leave out na_action, or use rpart.")
    return fit_deviance_tree(rows if rows.weights is None else rows.take(rows.weights > 0), chosen)


@checked
def tree_control(
    nobs: int | None = None,
    mincut: float | None = None,
    minsize: float | None = None,
    mindev: float = 0.01,
) -> TreeControl:
    """Gather the controls of `tree`, which also takes each of them directly.

    Args:
        nobs: Has no effect. R needs it to set memory aside.
        mincut: The least weight on either side of a split: 5, or half of `minsize` if that is less.
        minsize: The least weight of a node that is split: 10, or twice `mincut` if that is more.
        mindev: A split must lower the deviance by more than this share of the root's.

    >>> import rtree as rt
    >>> rt.tree_control(150, minsize=2, mindev=0)
    tree_control(mincut=1, minsize=2, mindev=0)
    """
    size = None if minsize is None else max(check_number("minsize", minsize, 0), 2)
    cut = min(5, math.floor((size or 10) / 2))
    least = cut if mincut is None else max(check_number("mincut", mincut, 0), 1)
    if size is not None and least > size / 2:
        raise ArgumentError(f"mincut={mincut} is more than half of minsize={minsize}.")
    return TreeControl(least, size or max(10, 2 * least), check_number("mindev", mindev, 0))
