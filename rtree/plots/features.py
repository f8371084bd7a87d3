"""Predictors against an outcome, a panel each; and columns against each other."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from rtree.plots.canvas import BLUE, GRID, INK, MUTED, colours, finish, grid_panels, plain

PANEL_SIZE = (3.0, 2.6)
LONE_SIZE = (5.6, 4.0)
PAIR_SIZE = (1.9, 1.7)


def plot_features(
    x: pd.DataFrame, y: pd.Series, kind: str, adjust: float, layout: tuple[int, int] | None
) -> Axes:
    """`y` is numeric for a "scatter", and otherwise categorical."""
    panels = grid_panels(x.shape[1], PANEL_SIZE if x.shape[1] > 1 else LONE_SIZE, layout)
    for ax, (name, column) in zip(panels, x.items(), strict=True):
        if kind == "scatter":
            ax.plot(column, y, ".", color=BLUE, alpha=0.4)
            ax.set(xlabel=plain(name), ylabel=plain(y.name))
        else:
            groups = {plain(label): own.dropna() for label, own in column.groupby(y, observed=True)}
            if kind == "density":
                _densities(ax, groups, adjust)
                ax.set(xlabel=plain(name), ylabel="Density")
            else:
                _by_class(ax, groups, kind)
                ax.set(xlabel=plain(y.name), ylabel=plain(name))
        ax.grid(axis="y", color=GRID)
    if kind == "density":
        _add_key(panels[0], y)
    for ax in panels:
        finish(ax)
    return panels[0]


def plot_pairs(x: pd.DataFrame, y: pd.Series | None, measure: str | None = None) -> Axes:
    """Draw each two columns, by the classes `y`. Those of one `measure` get a diagonal."""
    side = x.shape[1] - 1
    size = PAIR_SIZE if side > 2 else PANEL_SIZE
    panels = np.reshape(np.array(grid_panels(side**2, size, (side, side)), object), (side, side))
    groups = [x] if y is None else [own for _, own in x.groupby(y, observed=True)]
    for (row, column), ax in np.ndenumerate(panels):
        if column > row:
            ax.remove()
            continue
        for own, colour in zip(groups, colours(len(groups)), strict=True):
            ax.plot(own.iloc[:, column], own.iloc[:, row + 1], ".", color=colour, alpha=0.7)
        if measure:
            low, high = x.min(axis=None), x.max(axis=None)
            ax.plot([low, high], [low, high], "--", color=MUTED, linewidth=0.8)
        ax.locator_params(nbins=4)
        ax.set_xlabel(plain(x.columns[column]) if row == side - 1 else "")
        ax.set_ylabel("" if column else plain(x.columns[row + 1]))
        finish(ax)
    if y is not None:
        _add_key(panels[0, 0], y)
    if measure:
        panels[0, 0].figure.suptitle(f"{plain(measure)} in each resample")
    return panels[0, 0]


def _densities(ax: Axes, groups: dict[str, pd.Series], adjust: float) -> None:
    from scipy.stats import gaussian_kde

    for values, colour in zip(groups.values(), colours(len(groups)), strict=True):
        if values.nunique() < 2:
            ax.axvline(values.mean(), color=colour)
            continue
        # R's default bandwidth.
        spread = min(values.std(), np.ptp(values.quantile([0.25, 0.75])) / 1.34) or values.std()
        width = adjust * 0.9 * spread * len(values) ** -0.2
        places = np.linspace(values.min() - 3 * width, values.max() + 3 * width, 200)
        ax.plot(places, gaussian_kde(values, width / values.std())(places), color=colour)


def _by_class(ax: Axes, groups: dict[str, pd.Series], kind: str) -> None:
    places = range(len(groups))
    if kind == "box":
        points = {"marker": ".", "markeredgecolor": BLUE}
        samples = list(groups.values())
        ax.boxplot(
            samples, positions=places, widths=0.5, medianprops={"color": INK}, flierprops=points
        )
    for at, values in enumerate(groups.values() if kind == "strip" else ()):
        # Multiples of the golden ratio spread the points evenly, with no random numbers.
        shifts = np.arange(len(values)) * 0.618034 % 1 - 0.5
        ax.plot(at + 0.4 * shifts, values, ".", color=BLUE, alpha=0.4)
    is_crowded = sum(map(len, groups)) > 24
    ax.set_xticks(
        places, list(groups), rotation=30 * is_crowded, ha="right" if is_crowded else "center"
    )


def _add_key(ax: Axes, y: pd.Series) -> None:
    labels = list(map(plain, y.cat.remove_unused_categories().cat.categories))
    ax.figure.legend(
        ax.lines, labels, title=plain(y.name), loc="outside right upper", frameon=False
    )
