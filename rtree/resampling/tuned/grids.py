"""The settings to try."""

import itertools
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from rtree.base.errors import ArgumentError, LimitError
from rtree.base.messages import listing
from rtree.models.train_method import Grid, Method
from rtree.resampling.candidates import MAX_CANDIDATES

MAX_COMBINATIONS = 10**7


def expand_grid(columns: Mapping[str, Any] | None = None, /, **values: Any) -> pd.DataFrame:
    """Return a row for every combination of the values. As in R, the first varies fastest.

    Args:
        columns: A dict of the values by name, for names that cannot be keywords.
        values: A value, or a list of them, for each column.

    >>> import rtree as rt
    >>> rt.expand_grid(mtry=[2, 4], nodesize=5)
       mtry  nodesize
    0     2         5
    1     4         5
    """
    if not isinstance(columns, Mapping | None) or not (columns or values):
        raise ArgumentError("Name the values, as in expand_grid(cp=[0.01, 0.1]).")
    named = {**(columns or {}), **values}.items()
    series = {name: pd.Series(own).reset_index(drop=True) for name, own in named}
    sizes = [len(own) for own in series.values()]
    if (count := math.prod(sizes)) > MAX_COMBINATIONS:
        raise LimitError(f"There are {count:,} combinations; the limit is {MAX_COMBINATIONS:,}.")
    positions = np.indices(sizes[::-1]).reshape(len(sizes), count)[::-1]
    pairs = zip(series.items(), positions, strict=True)
    return pd.DataFrame({name: own.array.take(at) for (name, own), at in pairs})


def read_grid(given: Any, method: Method) -> Grid:
    """Read a table of settings, or a dict of its columns."""
    if not hasattr(given, "keys"):
        raise ArgumentError("tuneGrid must be a data frame of settings, as from expand_grid().")
    # R scripts write .mtry and n.trees.
    columns = {
        str(name).lstrip("._").replace(".", "_"): np.ravel(np.array(own, object)).tolist()
        for name, own in given.items()
    }
    if not method.parameters and list(columns) == ["parameter"]:
        return [{}]
    if columns.keys() != method.parameters.keys():
        raise ArgumentError(
            f"tuneGrid has the columns {listing(list(columns))}, but {method.label} is tuned by "
            f"{listing(list(method.parameters)) or 'nothing'}. Give other arguments to train() "
            "itself, or compare them with cross_validate()."
        )
    sizes = {len(own) for own in columns.values()}
    if not sizes or min(sizes) == 0 or len(sizes - {1}) > 1:
        raise ArgumentError("tuneGrid needs columns of one length. Make it with expand_grid().")
    if max(sizes) > MAX_CANDIDATES:
        raise LimitError(f"tuneGrid has {max(sizes):,} rows; the limit is {MAX_CANDIDATES:,}.")
    cycles = zip(*(itertools.cycle(columns[name]) for name in method.parameters), strict=True)
    return [
        dict(zip(method.parameters, map(_plain, row), strict=True))
        for row in itertools.islice(cycles, max(sizes))
    ]


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value
