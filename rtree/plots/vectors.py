"""R's `plot` of plain numbers, such as outlier scores or errors by size."""

from itertools import cycle, islice
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from rtree.base.arguments import check_choice
from rtree.base.errors import ArgumentError
from rtree.base.pairing import check_same_rows, row_labels
from rtree.plots import canvas
from rtree.plots.parameters import graphical
from rtree.plots.r_colours import is_several
from rtree.plots.restyling import mark_styles

# R's types, as a line style, a marker and a draw style.
TYPES = {
    "p": ("None", "o", "default"),
    "l": ("-", "", "default"),
    "b": ("-", "o", "default"),
    "o": ("-", "o", "default"),
    "s": ("-", "", "steps-post"),
    "S": ("-", "", "steps-pre"),
    "h": ("-", "", "default"),
}


@graphical
def plot(
    x: Any,
    y: Any = None,
    type: str = "p",
    *,
    log: str = "",
    col: Any = None,
    pch: Any = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw `y` against `x`, or `x` against 1, 2, ..., or the first two columns of `x`."""
    line, marker, steps = TYPES[check_choice("type", type, TYPES)]
    check_choice("log", log, ("", "x", "y", "xy"))
    if y is None and np.ndim(x) == 2 and np.shape(x)[1] > 1:
        x, y = (x.iloc[:, at] if hasattr(x, "iloc") else np.asarray(x)[:, at] for at in (0, 1))
    names = ["row", _name(x)] if y is None else [_name(x), _name(y)]
    if y is not None:
        check_same_rows({"x": row_labels(x), "y": row_labels(y)})
    check_same_rows({"x": row_labels(x), "col": row_labels(col), "pch": row_labels(pch)})
    try:
        up = np.asarray(x if y is None else y, np.float64).ravel()
        across = np.arange(1.0, len(up) + 1) if y is None else np.asarray(x, np.float64).ravel()
    except (TypeError, ValueError):
        raise ArgumentError("plot() draws a fit, a result or numbers. These are not.") from None
    if len(across) != len(up):
        raise ArgumentError(f"x has {len(across):,} values, and y has {len(up):,}.")
    if type == "h":
        across, up = np.repeat(across, 3), np.outer(up, [0, 1, np.nan]).ravel()
    groups = _point_styles({"col": col, "pch": pch if marker else None}, len(up), type == "p")
    ax = canvas.new_axes(ax)
    colour = canvas.colours(len(ax.lines) + 1)[-1]
    plain: dict[str, Any] = {"ls": line, "marker": marker, "drawstyle": steps, "color": colour}
    plain["markersize"] = 4.5
    for rows, style in groups:
        ax.plot(across[rows], up[rows], **plain | style)
    ax.set(xlabel=ax.get_xlabel() or names[0], ylabel=ax.get_ylabel() or names[1])
    ax.set(**{f"{axis}scale": "log" for axis in log})
    return canvas.finish(ax)


def _point_styles(
    given: dict[str, Any], count: int, is_each: bool
) -> list[tuple[Any, dict[str, Any]]]:
    """Group the points by colour and symbol, which they take in turn. A curve takes the first."""
    values = {name: _recycled(own, count) for name, own in given.items() if own is not None}
    if not values or not count:
        return [(slice(None), {})]
    groups = []
    for kind, rows in pd.DataFrame(values).groupby(list(values), dropna=False, sort=False):
        styles = mark_styles({name: [own] for name, own in zip(values, kind, strict=True)})
        style = {key: value for (own,) in styles.values() for key, value in own.items()}
        groups.append((rows.index.to_numpy() if is_each else slice(None), style))
    return groups if is_each else groups[:1]


def _recycled(value: Any, count: int) -> list[Any]:
    """As in R, a factor stands for the numbers of its levels, and a missing one for no colour."""
    if isinstance(getattr(value, "dtype", None), pd.CategoricalDtype):
        value = pd.Categorical(value).codes + 1
    if not (values := list(value) if is_several(value) else [value]):
        raise ArgumentError("col and pch need at least one value.")
    return list(islice(cycle(values), count))


def _name(values: Any) -> str:
    name = getattr(values, "name", None)
    return "" if name is None else canvas.plain(name)
