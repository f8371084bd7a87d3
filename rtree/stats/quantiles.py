"""R's `quantile`."""

from typing import Any

import numpy as np
import pandas as pd

from rtree.base.arguments import check_flag, check_number, checked
from rtree.base.errors import DataError
from rtree.columns.column import as_array, read_column
from rtree.rcompat.quantiles import r_quantile
from rtree.stats.survival.curves import SurvivalCurves


@checked
def quantile(x: Any, probs: Any = None, na_rm: bool = False) -> Any:
    """Return quantiles of numbers, or of the survival times of a `survfit`.

    Args:
        x: Numbers, or the result of `survfit`.
        probs: The shares. By default the quartiles and, of numbers, the extremes.
        na_rm: Whether to leave out missing numbers, which are otherwise an error.

    Returns:
        A Series. For curves, a dict of the tables `quantile`, `lower` and `upper`.

    >>> import rtree as rt
    >>> rt.quantile([1, 2, 3, 4], 0.5).to_dict()
    {'50%': 2.5}
    """
    if isinstance(x, SurvivalCurves):
        return x.quantile() if probs is None else x.quantile(probs)
    given = np.linspace(0, 1, 5) if probs is None else np.ravel(probs)
    shares = [check_number("probs", own, 0, 1) for own in given.tolist()]
    column = read_column(as_array(x, "x"), "x")
    if column.kind not in ("numeric", "logical"):
        raise DataError("x must be numbers, or the result of survfit().")
    known = column.values[~np.isnan(column.values)]
    if len(known) < len(column.values) and not check_flag("na_rm", na_rm):
        raise DataError("x has missing values. Pass na_rm=True to leave them out.")
    values = r_quantile(known, np.array(shares)) if len(known) else np.nan
    return pd.Series(values, [f"{100 * own:.7g}%" for own in shares])
