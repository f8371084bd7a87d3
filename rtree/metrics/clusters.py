"""Uncertainty where rows come in groups, such as the months of one customer."""

import numpy as np

from rtree.base.arrays import Flags, Floats, Ints
from rtree.metrics.confusion import exact_interval


def group_deviations(values: Floats, groups: Ints, size: int = 0) -> Floats:
    """Return each group's part in the error of a mean. Their squares add up to its variance."""
    n_groups = len(np.unique(groups))
    correction = np.sqrt(n_groups / (n_groups - 1)) if n_groups > 1 else np.nan
    return np.bincount(groups, values - values.mean(), size) * correction / len(values)


def rate_intervals(bins: Ints, is_event: Flags, groups: Ints, n_bins: int) -> tuple[Floats, Floats]:
    """Return a 95% interval for each bin's rate. A group's rows in a bin count as one trial.

    Groups of unequal size count for less, by Kish's effective sample size.
    """
    cells, sizes = np.unique(groups * np.int64(n_bins) + bins, return_counts=True)
    rows, squares = (np.bincount(cells % n_bins, sizes**power, n_bins) for power in (1, 2))
    weight = rows / np.maximum(squares, 1)
    return exact_interval(np.bincount(bins, is_event, n_bins) * weight, rows * weight)
