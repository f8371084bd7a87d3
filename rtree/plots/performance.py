"""Curves that judge a two-class score. Each call adds one curve, so models can share an Axes."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter
from numpy.typing import ArrayLike

from rtree.plots.canvas import BLUE, GRID, MUTED, PALETTE, finish, new_axes, plain

SQUARE = (5.0, 4.6)
_CURVE = "curve"
_REFERENCE: dict[str, Any] = {"color": MUTED, "linewidth": 0.9, "linestyle": "--", "zorder": 1}


def plot_roc(
    specificities: ArrayLike, sensitivities: ArrayLike, label: str, event: str, ax: Axes | None
) -> Axes:
    ax = new_axes(ax, SQUARE)
    _add_curve(ax, 1 - pd.Series(specificities), sensitivities, label, "Chance")
    ax.set_xlabel("False alarms (1 − specificity)")
    ax.set_ylabel(f"{plain(event)} found (sensitivity)")
    return _finish_shares(ax, "lower right")


def plot_gains(taken: ArrayLike, found: ArrayLike, label: str, event: str, ax: Axes | None) -> Axes:
    ax = new_axes(ax, SQUARE)
    _add_curve(ax, taken, found, label, "Chance")
    ax.set_xlabel("Rows taken, highest scores first")
    ax.set_ylabel(f"{plain(event)} found")
    return _finish_shares(ax, "lower right")


def plot_calibration(bins: pd.DataFrame, label: str, event: str, ax: Axes | None) -> Axes:
    ax = new_axes(ax, SQUARE)
    colour = _add_curve(ax, bins["predicted"], bins["observed"], label, "Perfect", marker="o")
    ax.vlines(bins["predicted"], bins["low"], bins["high"], colour, linewidth=1, alpha=0.45)
    ax.set_xlabel("Predicted probability")
    ax.set_ylabel(f"Observed rate of {plain(event)}")
    return _finish_shares(ax, "upper left")


def plot_lift(lifts: pd.Series, label: str, event: str, ax: Axes | None) -> Axes:
    ax = new_axes(ax)
    bars = ax.bar(lifts.index, lifts, color=BLUE, label=plain(label))
    ax.axhline(1, label="Chance", **_REFERENCE | {"zorder": 2})
    if len(lifts) <= 20:
        ax.bar_label(bars, fmt="%.1f", padding=2)
        ax.set_xticks(lifts.index)
    ax.set_xlabel("Group of rows, highest scores first")
    ax.set_ylabel(f"Rate of {plain(event)} ÷ overall rate")
    ax.legend(frameon=False)
    return finish(ax)


def plot_profit(
    taken: ArrayLike, profit: ArrayLike, chosen: tuple[float, float], ax: Axes | None
) -> Axes:
    """Draw the profit per 1,000 rows, and mark the share of rows and profit at the `chosen` cut."""
    ax = new_axes(ax)
    ax.axhline(0, **_REFERENCE)
    ax.plot(taken, profit, color=BLUE, linewidth=1.8, label="Every possible cutoff")
    ax.plot(*chosen, "o", color=PALETTE[1], markersize=8, label="The cutoff chosen")
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.set_xlabel("Rows acted on, highest scores first")
    ax.set_ylabel("Profit per 1,000 rows")
    ax.grid(color=GRID)
    ax.legend(frameon=False)
    return finish(ax)


def _add_curve(
    ax: Axes, x: ArrayLike, y: ArrayLike, label: str, diagonal: str, marker: str = ""
) -> str:
    """Draw a curve in the next free colour, over a diagonal if it is the first."""
    drawn = sum(line.get_gid() == _CURVE for line in ax.lines)
    colour = PALETTE[drawn % len(PALETTE)]
    (line,) = ax.plot(x, y, color=colour, linewidth=1.8, marker=marker, markersize=4, gid=_CURVE)
    line.set_label(plain(label))
    if not drawn:
        ax.plot([0, 1], [0, 1], label=diagonal, **_REFERENCE)
    return colour


def _finish_shares(ax: Axes, corner: Any) -> Axes:
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.grid(color=GRID)
    ax.legend(handles=sorted(ax.lines, key=lambda line: line.get_gid() != _CURVE), loc=corner)
    return finish(ax)
