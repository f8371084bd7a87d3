"""A classifier's probabilities against what was observed, before and after calibration."""

import pandas as pd
from matplotlib.axes import Axes

from rtree.metrics.confusion import exact_interval
from rtree.plots.canvas import new_axes
from rtree.plots.performance import plot_calibration

SIZE = (5.2, 5.2)


def plot_reliability(bins: pd.DataFrame, outcome: str, ax: Axes | None) -> Axes:
    ax, sizes = new_axes(ax, SIZE), bins["n"].to_numpy(float)
    low, high = exact_interval(bins["observed"].to_numpy() * sizes, sizes)
    for column, label in (("after", "Calibrated"), ("before", "Before")):
        plot_calibration(
            bins.assign(predicted=bins[column], low=low, high=high), label, outcome, ax
        )
    return ax
