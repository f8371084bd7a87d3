"""Curves that judge a two-class score. Each call adds one curve, so models can share an Axes."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import PercentFormatter
from numpy.typing import ArrayLike

from rtree.base.arrays import Floats
from rtree.metrics.confusion import exact_interval
from rtree.plots.canvas import BLUE, GRID, INK, MUTED, PALETTE, finish, new_axes, plain
from rtree.plots.line_style import LineStyle
from rtree.plots.parameters import REFERENCE

SQUARE = (5.0, 4.6)
_CURVE, _AREA = "curve", "area"
_SPECIFICITY = "Specificity"
_BANDS = 256
_REFERENCE: dict[str, Any] = {"color": MUTED, "linewidth": 0.9, "linestyle": "--", "zorder": 1}
_REFERENCE["gid"] = REFERENCE


class RocNotes(NamedTuple):
    """What pROC can write beside a curve, and its choice of axes."""

    auc: float | None = None
    auc_height: float | None = None
    thresholds: Floats | None = None
    legacy_axes: bool = True
    xlab: str | None = None
    ylab: str | None = None
    is_shaded: bool = False
    has_grid: bool = True


_PLAIN, _NO_NOTES = LineStyle(), RocNotes()


def plot_roc(
    specificities: ArrayLike,
    sensitivities: ArrayLike,
    label: str,
    event: str,
    ax: Axes | None,
    style: LineStyle = _PLAIN,
    notes: RocNotes = _NO_NOTES,
) -> Axes:
    ax = style.open(ax, SQUARE)
    x, y = 1 - np.asarray(specificities), np.asarray(sensitivities)
    colour = _add_curve(ax, x, y, label, "Chance", style=style)
    if notes.is_shaded:
        ax.fill_between(x, y, color=colour, alpha=0.12, linewidth=0)
    if notes.auc is not None:
        below_others = 0.45 - 0.06 * sum(text.get_gid() == _AREA for text in ax.texts)
        height = below_others if notes.auc_height is None else notes.auc_height
        ax.text(0.55, height, f"AUC: {notes.auc:.3f}", color=colour, gid=_AREA)
    if notes.thresholds is not None:
        best = np.argmax(y - x)
        text = f"{notes.thresholds[best]:.3f} ({1 - x[best]:.3f}, {y[best]:.3f})"
        _mark(ax, x[best], y[best], text, colour)
    if not (style.add and ax.get_xlabel()):
        ax.set_xlabel("False alarms (1 − specificity)" if notes.legacy_axes else _SPECIFICITY)
        ax.set_ylabel(f"{plain(event)} found (sensitivity)")
        ax.xaxis.set_gid(None if notes.legacy_axes else _SPECIFICITY)
    titles = {"xlabel": notes.xlab, "ylabel": notes.ylab}
    ax.set(**{axis: plain(title) for axis, title in titles.items() if title is not None})
    _finish_shares(ax, "lower right")
    ax.grid(notes.has_grid)
    if ax.xaxis.get_gid() == _SPECIFICITY:  # Only the ticks change, so any curve can be added.
        ax.xaxis.set_major_formatter(lambda share, _: f"{1 - share:z.0%}")
    return ax


def plot_measures(
    runs: Sequence[tuple[Floats, Floats, Floats]],
    titles: tuple[str, str],
    label: str,
    ax: Axes | None,
    style: LineStyle,
    colorize: bool,
    marked_cutoffs: Sequence[float],
    text_adj: Sequence[float],
) -> Axes:
    """Draw ROCR's curves. Each run has its x, its y and its descending cutoffs."""
    ax = style.open(ax, (SQUARE[0] + colorize, SQUARE[1]))
    # A break between runs lets one line draw them all.
    x, y, cutoffs = np.hstack([np.c_[np.array(run), np.full(3, np.nan)] for run in runs])
    x, y = np.where(np.isfinite(x) & np.isfinite(y), [x, y], np.nan)
    colour = _add_curve(ax, x, y, label, None, style=style)
    if colorize:
        _colour_by_cutoff(ax, x, y, cutoffs, style.lwd + 1)
    for run_x, run_y, run_cutoffs in runs:
        for cutoff in marked_cutoffs:
            at = np.count_nonzero(run_cutoffs >= cutoff) - 1
            _mark(ax, run_x[at], run_y[at], f"{cutoff:.3g}", INK if colorize else colour, text_adj)
    if not (style.add and ax.get_xlabel()):
        ax.set(xlabel=plain(titles[0]), ylabel=plain(titles[1]))
    ax.grid(color=GRID)
    ax.legend(loc="best")
    return finish(ax)


def plot_gains(
    taken: ArrayLike, found: ArrayLike, label: str, event: str, ax: Axes | None, unit: str = "Rows"
) -> Axes:
    ax = new_axes(ax, SQUARE)
    _add_curve(ax, taken, found, label, "Chance")
    ax.set_xlabel(f"{plain(unit)} taken, highest scores first")
    ax.set_ylabel(f"{plain(event)} found")
    return _finish_shares(ax, "lower right")


def plot_calibration(bins: pd.DataFrame, label: str, event: str, ax: Axes | None) -> Axes:
    ax = new_axes(ax, SQUARE)
    colour = _add_curve(ax, bins["predicted"], bins["observed"], label, "Perfect", marker="o")
    ax.vlines(bins["predicted"], bins["low"], bins["high"], colour, linewidth=1, alpha=0.45)
    ax.set_xlabel("Predicted probability")
    ax.set_ylabel(f"Observed rate of {plain(event)}")
    return _finish_shares(ax, "upper left")


def plot_reliability(bins: pd.DataFrame, event: str, ax: Axes | None) -> Axes:
    """Draw the probabilities against the observed rates, after and before calibration."""
    ax, sizes = new_axes(ax, (5.2, 5.2)), bins["n"].to_numpy(float)
    low, high = exact_interval(bins["observed"].to_numpy() * sizes, sizes)
    for column, label in (("after", "Calibrated"), ("before", "Before")):
        plot_calibration(bins.assign(predicted=bins[column], low=low, high=high), label, event, ax)
    return ax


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
    taken: ArrayLike, profit: ArrayLike, chosen: tuple[float, float], capacity: float, ax: Axes
) -> Axes:
    """Draw the profit by the share of rows taken. Mark the `chosen` point, and the `capacity`."""
    ax.axhline(0, **_REFERENCE)
    ax.plot(taken, profit, color=BLUE, linewidth=1.8, label="Every length of list")
    ax.plot(*chosen, "o", color=PALETTE[1], markersize=8, label="The list chosen")
    if capacity < 1:
        ax.axvline(capacity, color=INK, linewidth=1, linestyle=":", label="Capacity")
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.grid(color=GRID)
    ax.legend(frameon=False)
    return finish(ax)


def _add_curve(
    ax: Axes,
    x: ArrayLike,
    y: ArrayLike,
    label: str,
    diagonal: str | None,
    marker: str = "",
    style: LineStyle = _PLAIN,
) -> Any:
    """Draw a curve and return its colour. The first one also gets a line labelled `diagonal`."""
    drawn = sum(line.get_gid() == _CURVE for line in ax.lines)
    colour = PALETTE[drawn % len(PALETTE)] if style.col is None else style.col
    (line,) = ax.plot(x, y, color=colour, marker=marker, markersize=4, gid=_CURVE)
    line.set(label=plain(label), linewidth=style.lwd, linestyle=style.lty)
    if diagonal and not drawn:
        ax.plot([0, 1], [0, 1], label=diagonal, **_REFERENCE)
    return colour


def _colour_by_cutoff(ax: Axes, x: Floats, y: Floats, cutoffs: Floats, width: float) -> None:
    """Cover the last curve with bands of colour. A line per band is quicker than one per point."""
    ax.lines[-1].set(color=MUTED, linewidth=0.5)
    finite = cutoffs[np.isfinite(cutoffs)]
    low, high = (finite.min(), finite.max()) if len(finite) else (0, 1)
    points, ends = np.c_[x, y], np.nan_to_num(np.clip(cutoffs[1:], low, high), nan=low)
    bands = np.digitize(ends, np.linspace(low, high, _BANDS))
    starts = np.flatnonzero(np.diff(bands, prepend=-1))
    pieces = [points[start : stop + 1] for start, stop in pairwise([*starts, len(ends)])]
    lines = LineCollection(pieces, array=ends[starts], linewidths=width, capstyle="round", zorder=3)
    earlier = [each for each in ax.collections if each.colorbar]
    if earlier:  # One scale serves every curve.
        lines.set_norm(earlier[0].norm)
        low, high = min(low, earlier[0].get_clim()[0]), max(high, earlier[0].get_clim()[1])
    lines.set_clim(low, high)
    ax.add_collection(lines)
    if not earlier:
        ax.figure.colorbar(lines, ax=ax, label="Cutoff")


def _mark(
    ax: Axes, x: float, y: float, text: str, colour: Any, adj: Sequence[float] = (-0.1, 1.3)
) -> None:
    """Label a point. As in R, `adj` is where the point lies in the text's box, from 0 to 1."""
    ax.scatter(x, y, 16, color=colour, zorder=4)
    shift = (-0.6 * min(len(text), 6) * adj[0], -adj[1])
    ax.annotate(text, (x, y), shift, textcoords="offset fontsize", color=colour, fontsize=9)


def _finish_shares(ax: Axes, corner: Any) -> Axes:
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.grid(color=GRID)
    ax.legend(handles=sorted(ax.lines, key=lambda line: line.get_gid() != _CURVE), loc=corner)
    return finish(ax)
