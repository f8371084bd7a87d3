"""An ensemble's error against its number of trees, and against `mtry`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, MaxNLocator

from rtree.base.arguments import check_choice
from rtree.base.arrays import Floats, Ints
from rtree.plots.canvas import BLUE, GRID, INK, ORANGE, colours, finish, inches_for, new_axes, plain
from rtree.plots.line_style import axis_limits

LEGEND_ROWS = 16
MOST_CLASSES_IN_LEGEND = 3 * LEGEND_ROWS - 2


def plot_error_curves(
    errors: Floats,
    test_errors: Floats | None,
    classes: Sequence[str],
    ax: Axes | None = None,
    main: str | None = None,
    log: str = "",
    label: str = "out-of-bag",
    *,
    type: str = "l",
    xlim: Any = None,
    ylim: Any = None,
) -> Axes:
    """Draw ``errors[tree, overall and then each class]``, called `label`, and any test errors."""
    check_choice("log", log, ("", "y"))
    check_choice("type", type, ("l", "p", "b", "o"))
    xlim, ylim = axis_limits("xlim", xlim, False), axis_limits("ylim", ylim, bool(log))
    names = [label, *(classes if len(classes) <= MOST_CLASSES_IN_LEGEND else ())]
    columns = -(-(len(names) + (test_errors is not None)) // LEGEND_ROWS)
    legend_width = columns * (0.6 + inches_for(names))
    ax, trees = new_axes(ax, (5.8 + legend_width, 4.2)), np.arange(1, len(errors) + 1)
    palette = [INK, *colours(len(classes))]

    def draw(curves: Floats, linestyle: str) -> list[Line2D]:
        # A curve of one tree, or of joined forests that could not be recounted, ends in a dot.
        ends_alone = len(curves) == 1 or np.isnan(curves[-2, 0])
        lines = ax.plot(
            trees, curves, linestyle, lw=1, marker="o" * int(ends_alone), markevery=[-1]
        )
        for line, colour in zip(lines, palette, strict=True):
            line.set_color(colour)
            if type != "l":
                line.set(marker="o" if linestyle == "-" else "x", markersize=3, markevery=None)
                line.set_linestyle("none" if type == "p" else line.get_linestyle())
        lines[0].set(linewidth=1.8, zorder=3)
        return lines

    entries = list(zip(draw(errors, "-"), map(plain, names), strict=False))
    if test_errors is not None:
        entries.insert(1, (draw(test_errors, "--")[0], "test"))
    lines, labels = zip(*entries, strict=True)
    ax.legend(lines, labels, loc="upper left", bbox_to_anchor=(1, 1), frameon=False, ncols=columns)
    ax.set(xlabel="trees", title=plain(main or ""))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    if log:
        ax.set_yscale("log", nonpositive="mask")
        ax.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        ax.minorticks_off()
    elif classes:
        ax.set_ylim(bottom=0)
    if xlim:
        ax.set_xlim(xlim)
    if ylim:
        ax.set_ylim(ylim)
    _label_errors(ax, "", bool(classes))
    return finish(ax)


def plot_mtry_errors(mtry: Ints, errors: Floats, is_rate: bool, ax: Axes | None = None) -> Axes:
    ax, best = new_axes(ax), int(np.argmin(errors))
    ax.plot(mtry, errors, "o-", color=BLUE, label="tried")
    ax.plot(mtry[best], errors[best], "o", color=ORANGE, markersize=10, label="best")
    ax.set(xscale="log", xlabel="mtry (variables tried at each split)")
    ax.set_xticks(mtry, list(map(str, mtry)))
    ax.minorticks_off()
    ax.legend(frameon=False)
    _label_errors(ax, "out-of-bag ", is_rate)
    return finish(ax)


def _label_errors(ax: Axes, prefix: str, is_rate: bool) -> None:
    ax.set_ylabel(prefix + ("error rate" if is_rate else "mean squared error"))
    ax.grid(axis="y", color=GRID)
    ax.yaxis.set_major_formatter(lambda error, _: f"{100 * error:g}%" if is_rate else f"{error:g}")
