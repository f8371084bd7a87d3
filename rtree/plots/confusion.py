"""A confusion matrix as a shaded grid, or as four quarter circles."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Arc, Wedge
from matplotlib.ticker import PercentFormatter

from rtree.plots.canvas import BLUE, INK, ORANGE, finish, new_axes, plain, tint

MOST_CLASSES_WITH_COUNTS = 25
Z_95 = 1.959964


def plot_confusion(table: pd.DataFrame, title: str, ax: Axes | None) -> Axes:
    """Shade each cell by its share of the actual class, so that a rare class shows as well."""
    counts = table.to_numpy()
    side = min(3.6 + 0.3 * len(counts), 12)
    ax = new_axes(ax, (side + 1, side))
    shares = counts / np.maximum(counts.sum(axis=0), 1)
    image = ax.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    if len(counts) <= MOST_CLASSES_WITH_COUNTS:
        for (row, column), count in np.ndenumerate(counts):
            colour = "white" if shares[row, column] > 0.55 else INK
            ax.text(column, row, f"{count:,}", ha="center", va="center", color=colour)
    labels = [plain(label) for label in table.index]
    crowded = len(labels) * max(map(len, labels)) > 36
    ax.set_xticks(range(len(labels)), labels, rotation=90 if crowded else 0)
    ax.set_yticks(range(len(labels)), labels)
    ax.set(xlabel=plain(table.columns.name), ylabel=plain(table.index.name), title=plain(title))
    ax.spines[:].set_visible(False)
    ax.figure.colorbar(
        image, ax=ax, label="Share of the actual class", format=PercentFormatter(1), shrink=0.7
    )
    return finish(ax)


def plot_fourfold(table: pd.DataFrame, main: str | None, ax: Axes | None) -> Axes:
    """Draw the first row above and the first column on the left."""
    ax, counts = new_axes(ax, (4.8, 4.8)), table.to_numpy(np.float64)
    cells = counts + 0.5 * (counts == 0).any()  # An empty cell would make the ratio infinite.
    ratio = cells[0, 0] * cells[1, 1] / (cells[0, 1] * cells[1, 0])
    ratios = ratio * np.exp(np.array([0, -Z_95, Z_95]) * np.sqrt((1 / cells).sum()))
    on_diagonal = np.sqrt(ratios) / (1 + np.sqrt(ratios))
    for (row, column), count in np.ndenumerate(counts):
        radius, *rings = np.sqrt(on_diagonal if row == column else 1 - on_diagonal)
        start, colour = ((90, 0), (180, 270))[row][column], BLUE if row == column else ORANGE
        ax.add_patch(Wedge((0, 0), radius, start, start + 90, fc=tint(colour, 0.45), ec=INK))
        for ring in rings:
            ax.add_patch(Arc((0, 0), 2 * ring, 2 * ring, theta1=start, theta2=start + 90, ls=":"))
        corner = 0.88 * (2 * column - 1), 0.92 * (1 - 2 * row)
        ax.text(*corner, f"{count:,.7g}", ha="center", va="center", color=INK)
    ax.set_xticks([-0.5, 0.5], map(plain, table.columns))
    ax.set_yticks([0.5, -0.5], map(plain, table.index))
    title = "Odds ratio {:.3g} ({:.3g} to {:.3g})".format(*ratios)
    ax.set(xlim=(-1.05, 1.05), ylim=(-1.05, 1.05), aspect="equal", title=plain(main or title))
    ax.set(xlabel=plain(table.columns.name or ""), ylabel=plain(table.index.name or ""))
    return finish(ax)
