"""R's graphical parameters for a curve: `add`, `col`, `lty`, `lwd` and `main`."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes

from rtree.base.arguments import check_choice, check_count, check_flag, check_number
from rtree.base.errors import ArgumentError
from rtree.plots.canvas import new_axes, titled
from rtree.plots.r_colours import r_colour

LINE_TYPES = {
    "solid": "-",
    "dashed": "--",
    "dotted": ":",
    "dotdash": "-.",
    "longdash": (0, (7, 3)),
    "twodash": (0, (2, 2, 6, 2)),
}


class LineStyle(NamedTuple):
    """The parameters in matplotlib's terms."""

    add: bool = False
    col: Any = None
    lty: Any = "-"
    lwd: float = 1.8
    main: str | None = None

    def open(self, ax: Axes | None, size: tuple[float, float]) -> Axes:
        """Return the Axes to draw on, with their title."""
        return titled(current_axes(ax) if self.add else new_axes(ax, size), self.main)


def current_axes(ax: Axes | None) -> Axes:
    """Return `ax` or, without it, the Axes of the plot that is open."""
    if ax is None:
        import matplotlib.pyplot as plt

        if not plt.get_fignums():
            raise ArgumentError("There is no plot to add to. Draw one first, or pass ax=.")
        ax = plt.gca()
    return new_axes(ax)


def read_style(add: bool, col: Any, lty: int | str, lwd: float, main: str | None) -> LineStyle:
    col = None if col is None else r_colour("col", col)
    return LineStyle(check_flag("add", add), col, line_type(lty), check_number("lwd", lwd, 0), main)


def line_type(lty: int | str) -> Any:
    if not isinstance(lty, str):
        lty = list(LINE_TYPES)[(check_count("lty", lty, 1) - 1) % len(LINE_TYPES)]
    return LINE_TYPES[check_choice("lty", lty, LINE_TYPES)]


def axis_limits(name: str, given: Any, is_log: bool) -> list[float] | None:
    if given is None:
        return None
    ends = [check_number(name, end) for end in np.ravel(given).tolist()]
    if len(ends) != 2 or ends[0] == ends[1]:
        raise ArgumentError(f"{name} must be two different numbers, not {given!r}.")
    if is_log and min(ends) <= 0:
        raise ArgumentError(f"{name} must be above 0 on a logarithmic axis, not {given!r}.")
    return ends
