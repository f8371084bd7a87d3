"""How much each variable matters to an ensemble, and how."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from rtree.base.errors import ArgumentError
from rtree.plots import canvas
from rtree.plots.canvas import BLUE, GRID, MUTED, PALETTE, colours, finish, new_axes, plain

MOST_LEVEL_TICKS = 60
MOST_LEVEL_ROWS = 26


class ImportancePanel(NamedTuple):
    """One measure of importance, for the variables to show from the top down."""

    label: str
    values: pd.Series
    margins: pd.Series | None  # half the width of each 95% interval


def plot_importance(
    rankings: Sequence[ImportancePanel], ax: Axes | Sequence[Axes] | None, main: str | None
) -> Axes:
    """Draw a dot chart of each ranking, and return the first. With too few Axes, skip the rest."""
    if ax is None:
        width = sum(4.0 + canvas.inches_for(map(plain, own.values.index)) for own in rankings)
        height = min(1.3 + 0.25 * len(rankings[0].values), canvas.TALLEST_FIGURE)
        panels = canvas.new_panels(len(rankings), (width, max(height, 2.4)))
    else:
        panels = [new_axes(panel) for panel in np.ravel(np.array(ax, dtype=object))]
    if not panels:
        raise ArgumentError("ax must be one matplotlib Axes, or one for each measure.")
    for panel, (label, values, margins) in zip(panels, rankings, strict=False):
        places = np.arange(len(values))
        panel.axvline(0, color=MUTED, linewidth=0.8)
        panel.plot(values.to_numpy(), places, "o", color=BLUE, zorder=3)
        if margins is not None:
            bars = panel.hlines(places, values - margins, values + margins, color=BLUE)
            panel.legend([bars], ["95% interval"], loc="lower right", frameon=False)
        canvas.label_rows(panel, list(values.index))
        panel.set_xlabel(plain(label))
        panel.grid(axis="y", color=GRID)
        if main and panel is panels[0]:
            panel.set_title(plain(main), loc="left")
        finish(panel)
    return panels[0]


def plot_partial(
    curve: pd.DataFrame,
    rug: pd.Series | None,
    ax: Axes | None,
    *,
    name: str,
    xlab: str,
    main: str,
) -> Axes:
    """Draw `curve`'s y, called `name`, against its x. Several curves on one Axes get a legend."""
    is_factor = _is_factor(curve["x"])
    width = np.clip(0.17 * len(curve), 6.4, 11) if is_factor else 6.4
    ax = new_axes(ax, (width, 4.2))
    earlier = [line for line in ax.lines if line.get_gid() == "partial dependence"]
    colour = colours(len(earlier) + 1)[-1]
    if is_factor:
        # Dots, because a bar would measure from zero, which means nothing on these scales.
        (line,) = ax.plot(np.arange(len(curve)), curve["y"], "o", color=colour)
        _label_levels(ax, [plain(level) for level in curve["x"]])
    else:
        (line,) = ax.plot(curve["x"], curve["y"], color=colour, marker="o" * (len(curve) <= 12))
        ax.grid(axis="y", color=GRID)
    line.set(gid="partial dependence", label=plain(name))
    if rug is not None:
        ax.vlines(rug, 0, 0.03, color=MUTED, linewidth=1, transform=ax.get_xaxis_transform())
    lines = [*earlier, line]
    if earlier:
        ax.legend(lines, [str(each.get_label()) for each in lines], frameon=False)
    differs = any(each.get_label() != plain(name) for each in earlier)
    ax.set(xlabel=plain(xlab), ylabel="partial dependence" if differs else plain(name))
    ax.set_title(plain(main))
    return finish(ax)


def plot_partial_pair(
    table: pd.DataFrame, ax: Axes | None, *, name: str, xlab: str, second: str, main: str
) -> Axes:
    """Draw y against x and x2: a curve for each of a few levels, or else a map in colour."""
    for along, by, labels in (("x", "x2", (xlab, second)), ("x2", "x", (second, xlab))):
        if _is_factor(table[by]) and table[by].nunique() <= len(PALETTE):
            for level, rows in table.groupby(by, observed=True):
                curve = pd.DataFrame({"x": rows[along], "y": rows["y"]})
                ax = plot_partial(
                    curve, None, ax, name=f"{labels[1]} = {level}", xlab=labels[0], main=main
                )
            assert ax is not None
            ax.set_ylabel(plain(name))
            return finish(ax)
    ax, n_columns = new_axes(ax, (6.8, 4.8)), int((table["x2"] == table["x2"].iloc[0]).sum())
    first, other = table["x"].iloc[:n_columns], table["x2"].iloc[::n_columns]
    places = [np.arange(len(own)) if _is_factor(own) else own.to_numpy() for own in (first, other)]
    mesh = ax.pcolormesh(*places, table["y"].to_numpy().reshape(-1, n_columns), shading="nearest")
    bar = ax.figure.colorbar(mesh, ax=ax, label=plain(name))
    if _is_factor(first):
        _label_levels(ax, [plain(level) for level in first])
    if _is_factor(other):
        step = -(-len(other) // MOST_LEVEL_ROWS)
        ax.set_yticks(places[1][::step], [plain(level) for level in other.iloc[::step]])
    ax.grid(visible=False)
    ax.set(xlabel=plain(xlab), ylabel=plain(second), title=plain(main))
    finish(bar.ax)
    return finish(ax)


def _is_factor(values: pd.Series) -> bool:
    return isinstance(values.dtype, pd.CategoricalDtype)


def _label_levels(ax: Axes, labels: list[str]) -> None:
    places = np.arange(len(labels))
    if len(labels) > MOST_LEVEL_TICKS:
        ticks = MaxNLocator(MOST_LEVEL_TICKS, integer=True).tick_values(0, len(labels) - 1)
        places = np.intersect1d(places, np.asarray(ticks, np.int64))
    shown = [labels[place] for place in places]
    is_crowded = len(shown) * max(map(len, shown)) > 60
    ax.set_xticks(places, shown, rotation=90 * is_crowded)
    ax.set_xlim(-0.6, len(labels) - 0.4)
    ax.grid(color=GRID)
