"""Shapley values: one row's as a waterfall, and many rows' as a beeswarm."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, to_rgba
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from rtree.base.arrays import Floats, Ints
from rtree.base.messages import counted
from rtree.plots.canvas import (
    BLUE,
    GRID,
    INK,
    MUTED,
    ORANGE,
    TALLEST_FIGURE,
    finish,
    label_rows,
    new_axes,
    plain,
)
from rtree.printing.phrases import ShownColumn, truth_of

# More dots would only hide each other.
MOST_DOTS = 2000
BINS = 80
HALF_HEIGHT = 0.38
SHADES = LinearSegmentedColormap.from_list("low to high", [BLUE, "#c9b6d6", ORANGE])


def plot_waterfall(
    values: Floats,
    labels: Sequence[str],
    baseline: float,
    scale: str,
    n_var: int,
    main: str | None,
    ax: Axes | None,
) -> Axes:
    """Draw the steps from the baseline, at the top, to the prediction."""
    shown, others = _largest(np.abs(values), n_var)
    steps, names = values[shown].tolist(), [labels[at] for at in shown]
    if len(others):
        steps.append(values[others].sum())
        names.append(counted(len(others), "other variable"))
    ends, places = baseline + np.cumsum([0.0, *steps]), np.arange(len(steps) + 2)
    ax = new_axes(ax, (7.2, min(1.7 + 0.32 * len(places), TALLEST_FIGURE)))
    width = float(np.ptp(ends)) or max(abs(baseline), 1.0)
    decimals = int(np.clip(2 - np.floor(np.log10(width)), 0, 12))
    fills = [ORANGE if step > 0 else BLUE for step in steps]
    ax.barh(places[1:-1], steps, 0.62, left=ends[:-1], color=fills, zorder=2)
    ax.vlines(ends, places[:-1], places[1:], color=MUTED, linewidth=0.8, zorder=1)
    ax.plot(ends[[0, -1]], places[[0, -1]], "o", color=INK)
    texts = [f"{ends[0]:,.{decimals}f}", *(f"{step:+,.{decimals}f}" for step in steps)]
    texts.append(f"{ends[-1]:,.{decimals}f}")
    rights = [ends[0], *np.maximum(ends[:-1], ends[1:]), ends[-1]]
    for text, right, place in zip(texts, rights, places, strict=True):
        ax.annotate(
            text.replace("-", "\N{MINUS SIGN}"),
            (right, place),
            (6, 0),
            textcoords="offset points",
            va="center",
            fontsize="small",
        )
    ax.set(xlabel=plain(scale), xlim=(ends.min() - 0.05 * width, ends.max() + 0.18 * width))
    _legend(ax, [Patch(color=ORANGE, label="raises"), Patch(color=BLUE, label="lowers")])
    return _labelled(ax, ["baseline", *names, "prediction"], main)


def plot_beeswarm(
    values: Floats,
    labels: Sequence[str],
    columns: Sequence[ShownColumn | None],
    scale: str,
    n_var: int,
    main: str | None,
    ax: Axes | None,
) -> Axes:
    """Draw a dot for each of ``values[row, variable]``, coloured by the row's own value."""
    rows = np.flatnonzero(np.isfinite(values).all(axis=1))
    shown, others = _largest(np.abs(values[rows]).mean(axis=0), n_var)
    if len(rows) > MOST_DOTS:
        rows = np.random.default_rng(0).choice(rows, MOST_DOTS, replace=False)
    lines = [(labels[at], values[rows, at], _heights(columns[at], rows)) for at in shown]
    if len(others):
        rest = values[rows][:, others].sum(axis=1)
        lines.append((counted(len(others), "other variable"), rest, _heights(None, rows)))
    ax = new_axes(ax, (7.6, min(1.8 + 0.4 * len(lines), TALLEST_FIGURE)))
    ax.axvline(0, color=MUTED, linewidth=0.8)
    width = max((np.abs(effects).max() for _, effects, _ in lines), default=1.0)
    for place, (_, effects, heights) in enumerate(lines):
        fills = np.where(np.isnan(heights)[:, None], to_rgba(MUTED), SHADES(heights))
        ax.scatter(effects, place + _spread(effects / width), 9, fills, linewidths=0, zorder=2)
    bar = ax.figure.colorbar(ScalarMappable(cmap=SHADES), ax=ax, ticks=[0, 1], aspect=40, pad=0.02)
    bar.set_ticklabels(["low, no", "high, yes"])
    bar.set_label("the row's value", labelpad=-30)
    if any(np.isnan(heights).any() for _, _, heights in lines):
        _legend(ax, [Line2D([], [], color=MUTED, marker=".", ls="", label="missing or unordered")])
    ax.set_xlabel(plain(f"effect on {scale}"))
    ax.grid(axis="y", color=GRID)
    return _labelled(ax, [name for name, _, _ in lines], main)


def _largest(sizes: Floats, count: int) -> tuple[Ints, Ints]:
    """Return the `count` largest variables, and the other nonzero ones if there are several."""
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    count += len(order) == count + 1
    return order[:count], order[count:]


def _heights(shown: ShownColumn | None, rows: Ints) -> Floats:
    """Rank the rows' values from 0 to 1. Missing values and unordered levels get NaN."""
    if shown is None:
        return np.full(len(rows), np.nan)
    column = shown.column._replace(values=shown.column.values[rows])
    values = column.values
    if column.has_levels and not column.ordered:
        return column.per_level([truth_of(own, shown.known_levels) for own in column.levels])
    if shown.is_yes_or_no:
        return values.clip(0, 1)
    ranks = pd.Series(values).rank().to_numpy()
    low, high = np.fmin.reduce(ranks), np.fmax.reduce(ranks)
    return (ranks - low) / (high - low) if high > low else 0 * ranks + 0.5


def _spread(places: Floats) -> Floats:
    """Stack dots that would overlap, in turn above and below their line."""
    turns = pd.Series(places).groupby(np.round(places * BINS)).cumcount().to_numpy()
    offsets = (turns + 1) // 2 * np.where(turns % 2, 1, -1)
    return HALF_HEIGHT * offsets / max(offsets.max(), 6)


def _legend(ax: Axes, handles: list[Patch] | list[Line2D]) -> None:
    ax.legend(
        handles=handles,
        loc="lower right",
        bbox_to_anchor=(1, 1),
        borderaxespad=0,
        ncols=2,
        frameon=False,
        fontsize="small",
    )


def _labelled(ax: Axes, names: list[str], main: str | None) -> Axes:
    label_rows(ax, names)
    if main is not None:
        ax.set_title(plain(main), pad=22)
    return finish(ax)
