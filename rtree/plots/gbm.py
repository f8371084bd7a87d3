"""The errors of boosting against its iterations, and the influence of each predictor."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from rtree.base.arrays import Floats
from rtree.plots import canvas
from rtree.plots.canvas import BLUE, GREEN, GRID, INK, MUTED, ORANGE, PINK, finish, new_axes, plain

CURVE_COLOURS = {"training": INK, "validation": ORANGE, "cross-validation": GREEN}
METHOD_NAMES = {"test": "validation", "cv": "cross-validation", "OOB": "out-of-bag gain"}


def plot_errors(
    curves: Mapping[str, Floats],
    best: int,
    method: str,
    loss: str,
    total_gain: Floats | None,
    ax: Axes | None,
) -> Axes:
    """Draw the `curves`, mark the `best` iteration, and put any `total_gain` on a second axis."""
    ax = new_axes(ax)
    lines = [_curve(ax, errors, name, CURVE_COLOURS[name]) for name, errors in curves.items()]
    if total_gain is not None:
        second = ax.twinx()
        second.spines["top"].set_visible(False)
        second.set_ylabel("total out-of-bag gain")
        lines.append(_curve(second, total_gain, "total out-of-bag gain", PINK))
    place = "upper right" if total_gain is None else "center right"
    return _finished(ax, lines, best, method, loss, place)


def plot_improvements(gains: Floats, smooth: Floats, best: int, method: str, loss: str) -> Axes:
    ax = new_axes()
    ax.axhline(0, color=MUTED, linewidth=0.8)
    lines = [_curve(ax, gains, "each iteration", MUTED), _curve(ax, smooth, "smoothed", PINK)]
    lines[0].set_linewidth(0.7)
    return _finished(ax, lines, best, method, f"out-of-bag gain in {loss}", "upper right")


def _curve(ax: Axes, values: Floats, name: str, colour: str) -> Line2D:
    iterations, marker = np.arange(1, len(values) + 1), "o" * (len(values) == 1)
    return ax.plot(iterations, values, color=colour, label=name, marker=marker)[0]


def _finished(ax: Axes, lines: list[Line2D], best: int, method: str, ylab: str, place: Any) -> Axes:
    label = f"best by {METHOD_NAMES[method]}: {best:,}"
    marker = ax.axvline(best, color=BLUE, linestyle="--", linewidth=1.2, label=label)
    ax.legend(handles=[*lines, marker], loc=place, edgecolor="none", framealpha=0.9)
    ax.set(xlabel="iteration", ylabel=ylab)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    ax.grid(axis="y", color=GRID)
    return finish(ax)


def plot_influence(influence: pd.Series, is_percent: bool, ax: Axes | None) -> Axes:
    """Draw a bar for each predictor, from the top down."""
    height = float(np.clip(1.0 + 0.25 * len(influence), 2.4, canvas.TALLEST_FIGURE))
    ax = new_axes(ax, (5 + canvas.inches_for(map(plain, influence.index)), height))
    ax.barh(range(len(influence)), influence.to_numpy(), color=BLUE)
    canvas.label_rows(ax, list(influence.index))
    ax.set_xlabel("relative influence" + " (%)" * is_percent)
    ax.set_xlim(left=0)
    ax.grid(axis="x", color=GRID)
    return finish(ax)
