"""What a survival tree's curves say about rows."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from rtree.base.arrays import Floats, Ints
from rtree.base.errors import ArgumentError, LimitError
from rtree.formulas.spelling import variable_name
from rtree.formulas.syntax import Call, parse
from rtree.frame.schema import Response
from rtree.trees.structure import Tree
from rtree.trees.survival import Curve, RiskTable

SURVIVAL_TYPES = ("survival", "median")
# Without times=, rows × event times grows with the square of the data.
MOST_UNASKED_CELLS = 100_000_000


def curves_of(tree: Tree, risks: RiskTable | None, response: Response) -> Callable[[int], Curve]:
    """Return a function from a node to its curve, or say why the tree has none."""
    if response.kind != "surv":
        raise ArgumentError(
            f"Survival curves need a Surv(time, status) response, not {response.name}."
        )
    if risks is None:
        raise ArgumentError(
            "This tree has no survival curves, because its file does not hold the times. "
            "Fit it again with update(fit, data=...) or, in R, with model = TRUE."
        )
    return risks.curves(tree)


def survival_at(
    curve_of: Callable[[int], Curve], nodes: Ints, index: pd.Index, times: Any
) -> pd.DataFrame:
    """Return a row for each of `nodes`, and a column for each time, by default those of events."""
    columns = pd.Index(curve_of(0).times if times is None else checked_times(times), name="time")
    if times is None and len(nodes) * len(columns) > MOST_UNASKED_CELLS:
        raise LimitError(
            f"{len(nodes):,} rows at each of {len(columns):,} event times are more than "
            f"{MOST_UNASKED_CELLS:,} numbers. Name the times that you need, as in times=[12, 24]."
        )
    distinct, positions = np.unique(nodes, return_inverse=True)
    wanted = columns.to_numpy(np.float64)
    by_node = np.array([curve_of(node).at(wanted) for node in distinct.tolist()])
    table = by_node.reshape(len(distinct), len(wanted))[positions]
    return pd.DataFrame(table, index, columns, copy=False)


def median_times(curve_of: Callable[[int], Curve], nodes: Ints, index: pd.Index) -> pd.Series:
    distinct, positions = np.unique(nodes, return_inverse=True)
    medians = np.array([curve_of(node).median for node in distinct.tolist()])
    return pd.Series(medians[positions], index, name="median")


def time_name(response: Response) -> str:
    """Return the name of the time, or of the stop, in ``Surv(...)``."""
    node = parse(response.expression or response.name)
    if not isinstance(node, Call) or not node.arguments:
        return "time"
    named = dict(zip(node.keywords, node.arguments, strict=False))
    key, position = ("time2", 1) if len(node.arguments) > 2 else ("time", 0)
    return variable_name(named.get(key, node.arguments[position]))


def checked_times(times: Any) -> Floats | Ints:
    advice = "times must be numbers in the unit of the response's time, as in times=[12, 24]"
    try:
        values = np.atleast_1d(np.asarray(times))
    except ValueError:
        raise ArgumentError(f"{advice}.") from None
    if values.dtype.kind not in "iuf" or values.ndim > 1 or not len(values):
        raise ArgumentError(f"{advice}.")
    if np.isnan(values).any():
        raise ArgumentError("times has a missing value. Leave it out.")
    return values
