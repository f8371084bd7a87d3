"""The rows of a data set as an ensemble sees them, coloured by class."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from rtree.base.arrays import Floats, Ints
from rtree.base.errors import ArgumentError
from rtree.plots.canvas import BLUE, MUTED, colours, finish, new_axes, plain
from rtree.plots.r_colours import r_colours
from rtree.plots.restyling import symbol

MOST_CLASSES_IN_LEGEND = 16


def plot_margins(margins: Floats, classes: pd.Categorical, ax: Axes | None, sort: bool) -> Axes:
    ax = new_axes(ax, (7.2, 4.2))
    order = np.argsort(margins, kind="stable") if sort else np.arange(len(margins))
    ax.axhline(0, color=MUTED, linewidth=0.8)
    _scatter(ax, np.arange(1, len(order) + 1), margins[order], classes[order], None, has_key=True)
    ax.set_xlabel("rows, by margin" if sort else "row")
    ax.set_ylabel("margin (own class's share of votes less the next)")
    return finish(ax)


def plot_coordinates(
    points: Floats,
    classes: pd.Categorical | None,
    palette: Sequence[str] | None,
    pch: Any,
    ax: Axes | None,
) -> Axes:
    """Draw ``points[row, dimension]``: each pair of dimensions, or the only one against the row."""
    n_rows, k = points.shape
    palette, symbols = (
        None if palette is None else r_colours("palette", palette),
        _symbols(pch, classes),
    )
    if k == 1:
        ax = new_axes(ax)
        _scatter(ax, np.arange(1, n_rows + 1), points[:, 0], classes, palette, True, symbols)
        ax.set(xlabel="row", ylabel="Dim 1")
        return finish(ax)
    panels = {(0, 1): new_axes(ax, (6.4, 4.8))} if k == 2 else _pair_panels(k, ax)
    for (across, up), panel in panels.items():
        is_last = across == k - 2
        _scatter(panel, points[:, across], points[:, up], classes, palette, is_last, symbols)
        panel.set(xlabel=f"Dim {across + 1}", ylabel=f"Dim {up + 1}")
        finish(panel)
    return panels[0, 1]


def _symbols(pch: Any, classes: pd.Categorical | None) -> list[dict[str, Any]]:
    """Return the symbols that the groups take in turn."""
    if pch is None:
        return [{}]
    given = np.ravel(pch)
    if classes is not None and len(given) == len(classes) > len(classes.categories):
        by_group = pd.Series(given).groupby(classes, observed=False)
        if by_group.nunique().max() > 1:
            raise ArgumentError("pch must give all the rows of a group the same symbol.")
        given = by_group.first().fillna(given[0]).to_numpy()
    return list(map(symbol, given.tolist())) or [{}]


def _pair_panels(k: int, ax: Axes | None) -> dict[tuple[int, int], Axes]:
    import matplotlib.pyplot as plt

    if ax is not None:
        raise ArgumentError(f"k={k} needs a panel for each pair of dimensions, so leave out ax.")
    figure = plt.figure(figsize=(3 * k - 1.5, 3 * k - 3), layout="constrained")
    grid = figure.add_gridspec(k - 1, k - 1)
    return {(i, j): figure.add_subplot(grid[j - 1, i]) for i, j in combinations(range(k), 2)}


def _scatter(
    ax: Axes,
    across: Floats | Ints,
    up: Floats,
    classes: pd.Categorical | None,
    palette: Sequence[str] | None,
    has_key: bool,
    symbols: Sequence[dict[str, Any]] = ({},),
) -> None:
    size = 4.5 if len(up) <= 1000 else 2.5
    style = {"linestyle": "", "marker": "o", "markersize": size, "alpha": 0.75, "mew": 0}
    if classes is None:
        ax.plot(across, up, color=BLUE)[0].update(style | symbols[0])
        return
    shades = colours(len(classes.categories)) if palette is None else palette
    sizes = np.bincount(classes.codes + 1, minlength=len(shades) + 1)[1:]
    dots = []
    for code, shade in enumerate(shades):
        chosen = classes.codes == code
        # Rare classes go on top, where the common ones cannot hide them.
        (line,) = ax.plot(across[chosen], up[chosen], color=shade, zorder=3 - sizes[code] / len(up))
        line.update(style | symbols[code % len(symbols)])
        dots.append(line)
    if has_key and len(dots) <= 3 * MOST_CLASSES_IN_LEGEND:
        ax.legend(
            dots,
            [plain(level) for level in classes.categories],
            loc="upper left",
            bbox_to_anchor=(1, 1),
            frameon=False,
            markerscale=6 / size,
            ncols=-(-len(dots) // MOST_CLASSES_IN_LEGEND),
        )
