"""An ensemble's error against its number of trees, and against `mtry`."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from rtree.arguments import check_choice
from rtree.arrays import Floats, Ints
from rtree.plots.canvas import BLUE, GRID, INK, ORANGE, colours, finish, new_axes, plain

LEGEND_ROWS = 16
MOST_CLASSES_IN_LEGEND = 3 * LEGEND_ROWS - 2


def plot_error_curves(
    errors: Floats,
    test_errors: Floats | None,
    classes: Sequence[str],
    ax: Axes | None = None,
    main: str | None = None,
    log: str = "",
) -> Axes:
    """Draw ``errors[tree, overall and then each class]``, out of bag and on any test rows."""
    check_choice("log", log, ("", "y"))
    ax, trees = new_axes(ax, (7.2, 4.2)), np.arange(1, len(errors) + 1)
    names = ["out-of-bag", *map(plain, classes)]
    palette = [INK, *colours(len(classes))]

    def draw(curves: Floats, linestyle: str) -> list[Line2D]:
        # A curve of one tree, or of joined forests that could not be recounted, ends in a dot.
        ends_alone = len(curves) == 1 or np.isnan(curves[-2, 0])
        lines = ax.plot(
            trees, curves, linestyle, lw=1, marker="o" * int(ends_alone), markevery=[-1]
        )
        for line, colour in zip(lines, palette, strict=True):
            line.set_color(colour)
        lines[0].set(linewidth=1.8, zorder=3)
        return lines

    entries = list(zip(draw(errors, "-"), names, strict=True))
    if len(classes) > MOST_CLASSES_IN_LEGEND:
        del entries[1:]
    if test_errors is not None:
        entries.insert(1, (draw(test_errors, "--")[0], "test"))
    lines, labels = zip(*entries, strict=True)
    columns = -(-len(entries) // LEGEND_ROWS)
    ax.legend(lines, labels, loc="upper left", bbox_to_anchor=(1, 1), frameon=False, ncols=columns)
    ax.set(xlabel="trees", title=plain(main or ""))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    _label_errors(ax, "", bool(classes))
    if log:
        ax.set_yscale("log", nonpositive="mask")
    elif classes:
        ax.set_ylim(bottom=0)
    return finish(ax)


def plot_tuning(mtry: Ints, errors: Floats, is_rate: bool, ax: Axes | None = None) -> Axes:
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
    if is_rate:
        ax.yaxis.set_major_formatter(PercentFormatter(1))
