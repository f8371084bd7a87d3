"""A small panel of partial dependence, on a scale that it can share with others."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.ticker import MaxNLocator, PercentFormatter

from rtree.plots.canvas import BLUE, GRID, finish, plain
from rtree.rcompat.number_format import display_width

LONGEST_LEVEL, LONGEST_NAME = 17, 40


def plot_dependence(curve: pd.Series, event: str, top: float, ax: Axes) -> Axes:
    """Draw probabilities from 0 to `top`: as bars by level, or as a line over numbers or dates."""
    scale = f"Probability of {plain(_shorten(event, LONGEST_LEVEL))}"
    if isinstance(curve.index, pd.CategoricalIndex):
        ax.barh(range(len(curve)), curve, height=0.62, color=BLUE)
        ax.set_yticks(range(len(curve)), [plain(_shorten(x, LONGEST_LEVEL)) for x in curve.index])
        ax.set(xlim=(0, top), ylim=(len(curve) - 0.3, -0.7), xlabel=scale)
        probability_axis: Axis = ax.xaxis
    else:
        ax.plot(curve.index, curve, color=BLUE, linewidth=1.8, marker="o", markersize=3)
        ax.set(ylim=(0, top), xlabel=plain(_shorten(curve.index.name, LONGEST_NAME)), ylabel=scale)
        if isinstance(curve.index, pd.DatetimeIndex):
            ax.xaxis.set_major_locator(dates := AutoDateLocator(minticks=2, maxticks=6))
            ax.xaxis.set_major_formatter(ConciseDateFormatter(dates))
        probability_axis = ax.yaxis
    probability_axis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    probability_axis.set_major_formatter(PercentFormatter(1, decimals=None if top < 0.05 else 0))
    probability_axis.grid(color=GRID)
    return finish(ax)


def _shorten(text: object, width: int) -> str:
    whole = " ".join(str(text).split())
    kept = whole[:width]
    while display_width(kept) > width:
        kept = kept[:-1]
    return whole if kept == whole else kept[:-1] + "…"
