"""R's `abline` and `legend`, which add to a plot that is already drawn."""

from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import same_color
from matplotlib.lines import Line2D

from rtree.base.arguments import check_choice, check_count, check_flag, check_number, checked
from rtree.base.errors import ArgumentError
from rtree.plots.canvas import finish, plain
from rtree.plots.line_style import current_axes
from rtree.plots.parameters import COMPANION, REFERENCE
from rtree.plots.restyling import mark_styles

PLACES: dict[str, Any] = {
    "topleft": "upper left",
    "top": "upper center",
    "topright": "upper right",
    "left": "center left",
    "center": "center",
    "right": "center right",
    "bottomleft": "lower left",
    "bottom": "lower center",
    "bottomright": "lower right",
}


@checked
def abline(
    a: Any = None,
    b: float | None = None,
    h: Any = None,
    v: Any = None,
    *,
    col: Any = "black",
    lty: Any = 1,
    lwd: Any = 1,
    ax: Axes | None = None,
) -> Axes:
    """Add straight lines to the current plot, and return its Axes. Its limits stay as they are.

    Args:
        a, b: A line's intercept and slope. Or `a` is a linear model with those two coefficients.
        h, v: The heights of horizontal lines, and the places of vertical ones.
        col, lty, lwd: R's colour, line type and width. Lines take several in turn.
        ax: The Axes to draw on.

    >>> import rtree as rt
    >>> iris = rt.data("iris")
    >>> ax = rt.plot(iris["Petal.Length"], iris["Petal.Width"])
    >>> line = rt.abline(rt.lm("Petal.Width ~ Petal.Length", iris), col="red").lines[-1]
    >>> round(line.get_slope(), 3)
    0.416
    """
    styles = mark_styles({"col": col, "lty": lty, "lwd": lwd})
    ax = current_axes(ax)
    limits = {"xlim": ax.get_xlim(), "ylim": ax.get_ylim()}
    drawn: list[Line2D] = []
    if a is not None or b is not None:
        numbers = np.ravel(getattr(a, "coefficients", a) if b is None else [a, b]).tolist()
        if len(numbers) != 2:
            raise ArgumentError("abline() needs a and b, or a model of just those coefficients.")
        if {ax.get_xscale(), ax.get_yscale()} != {"linear"}:
            raise ArgumentError("On a logarithmic axis, abline() draws only h and v.")
        intercept, slope = map(check_number, "ab", numbers)
        drawn.append(ax.axline((0, intercept), slope=slope))
    for name, places, draw in (("h", h, ax.axhline), ("v", v, ax.axvline)):
        if places is not None:
            drawn += [draw(check_number(name, place)) for place in np.ravel(places).tolist()]
    _apply(styles, drawn)
    ax.set(**limits)
    return ax


@checked
def legend(
    x: str,
    legend: Any,
    *,
    fill: Any = None,
    col: Any = None,
    lty: Any = None,
    lwd: Any = None,
    pch: Any = None,
    bty: str = "o",
    cex: float = 1,
    ncol: int = 1,
    horiz: bool = False,
    title: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Give the current plot a legend, in place of any that it has, and return its Axes.

    Plots have other default colours than R's. So if there is a label for each curve, and a colour
    is named that no curve has, the keys are those of the curves, in the order of drawing.

    Args:
        x: The place: "topleft", "top", "topright", "left" and so on.
        legend: The labels.
        fill: The colours of boxes beside the labels.
        col, lty, lwd, pch: R's colours, line types, widths and symbols, taken in turn.
        bty: "n" for no frame.
        cex: The size of the text.
        ncol, horiz: The number of columns, or whether all labels are in one row.
        title: A title.
        ax: The Axes to draw on.

    >>> import rtree as rt
    >>> ax = rt.lines([2, 1, 3], col="red", ax=rt.plot([1, 2, 3], type="l", col="blue"))
    >>> len(rt.legend("top", ["old", "new"], col=["blue", "red"], lty=1).get_legend().texts)
    2
    """
    place, labels = PLACES[check_choice("x", x, PLACES)], list(map(plain, np.ravel(legend)))
    given = {"col": col, "lty": lty, "lwd": lwd, "pch": pch}
    given |= {} if fill is None else {"col": fill, "pch": 15}
    styles = mark_styles({name: value for name, value in given.items() if value is not None})
    has_line = "pch" not in styles or lty is not None or lwd is not None
    keys = [Line2D([], [], color="black", ls="-" if has_line else "None") for _ in labels]
    _apply(styles, keys)
    ax = current_axes(ax)
    curves = [own for own in ax.lines if own.get_gid() not in (COMPANION, REFERENCE)]
    curves = [own for own in curves if own.get_transform() == ax.transData]
    if len(curves) == len(labels) and not all(_is_among(key, curves) for key in keys):
        keys = curves
    ax.legend(
        keys,
        labels,
        loc=place,
        title=title and plain(title),
        frameon=check_choice("bty", bty, ("o", "n")) == "o",
        fontsize=10 * check_number("cex", cex, 0.1, 10),
        ncols=len(labels) if check_flag("horiz", horiz) else check_count("ncol", ncol, 1),
    )
    return finish(ax)


def _apply(styles: dict[str, list[dict[str, Any]]], lines: list[Line2D]) -> None:
    for values in styles.values():
        for line, style in zip(lines, cycle(values)):
            line.set(**style)


def _is_among(key: Line2D, curves: list[Line2D]) -> bool:
    return any(same_color(key.get_color(), line.get_color()) for line in curves)
