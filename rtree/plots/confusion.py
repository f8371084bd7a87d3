"""A confusion matrix as a shaded grid."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from rtree.plots.canvas import INK, finish, new_axes, plain

MOST_CLASSES_WITH_COUNTS = 25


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
