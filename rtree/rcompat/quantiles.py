"""R's default quantiles, type 7."""

import numpy as np

from rtree.base.arrays import Floats


def r_quantile(values: Floats, shares: Floats) -> Floats:
    """Return the quantiles of values of which none is missing."""
    # R parity: numpy rounds otherwise, which can move a row that lies on a break to another bin.
    ordered, places = np.sort(values), 1 + (len(values) - 1) * shares
    low, high = ordered[places.astype(int) - 1], ordered[np.ceil(places).astype(int) - 1]
    part = places % 1
    return np.where(low == high, low, (1 - part) * low + part * high)
