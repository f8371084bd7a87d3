"""A small panel of partial dependence and observed rates, on a scale that others can share."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.ticker import MaxNLocator, PercentFormatter

from rtree.plots.canvas import BLUE, GRID, ORANGE, finish, plain
from rtree.rcompat.number_format import display_width

LONGEST_LEVEL, LONGEST_NAME = 17, 40


def plot_dependence(curve: pd.Series, observed: pd.DataFrame, top: float, ax: Axes) -> Axes:
    """Draw probabilities from 0 to `top`: as bars by level, or as a line over numbers or dates.

    `observed` has a rate, with its `low` and `high`, at some levels or values.
    """
    scale = "Rate of cases"
    rates, low, high = (observed[name] for name in ("observed", "low", "high"))
    dots: dict[str, Any] = {"color": ORANGE, "markersize": 4.5, "clip_on": False, "zorder": 3}
    whiskers: dict[str, Any] = {"color": ORANGE, "linewidth": 1, "alpha": 0.55}
    if isinstance(curve.index, pd.CategoricalIndex):
        places = curve.index.get_indexer(observed.index) + 0.2
        ax.barh(np.arange(len(curve)) - 0.12, curve, height=0.36, color=BLUE)
        ax.hlines(places, low, high, **whiskers)
        ax.plot(rates, places, "o", **dots)
        ax.set_yticks(range(len(curve)), [plain(_shorten(x, LONGEST_LEVEL)) for x in curve.index])
        ax.set(xlim=(0, top), ylim=(len(curve) - 0.3, -0.7), xlabel=scale)
        probability_axis: Axis = ax.xaxis
    else:
        ax.plot(curve.index, curve, color=BLUE, linewidth=2)
        ax.vlines(observed.index, low, high, **whiskers)
        ax.plot(observed.index, rates, "o", **dots)
        ax.set(ylim=(0, top), xlabel=plain(_shorten(curve.index.name, LONGEST_NAME)), ylabel=scale)
        if isinstance(curve.index, pd.DatetimeIndex):
            ax.xaxis.set_major_locator(dates := AutoDateLocator(minticks=2, maxticks=6))
            ax.xaxis.set_major_formatter(ConciseDateFormatter(dates))
        else:
            is_whole = not np.any(curve.index.to_numpy() % 1)
            ax.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=is_whole))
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
