"""The odds ratio of a 2 × 2 table given its margins, with its exact interval.

scipy's takes over 20 seconds on a table of 400,000 rows. Here only the likely counts are gone over.
"""

from collections.abc import Callable

import numpy as np
from scipy.optimize import brentq
from scipy.special import softmax

from rtree.base.arrays import Floats, Ints

LARGEST_LOG_RATIO = 100


def odds_ratio(counts: Ints, level: float, alternative: str) -> tuple[float, float, float]:
    """Return the likeliest ratio, and the lower and upper limits."""
    shifts, logs = _nearby_tables(counts)
    tail = (1 - level) / (2 if alternative == "two.sided" else 1)

    def solve(of_chances: Callable[[Floats], float]) -> float:
        """Find the ratio where `of_chances`, which rises with it, is 0."""

        def miss(log_ratio: float) -> float:
            return of_chances(softmax(logs + log_ratio * shifts))

        if miss(-LARGEST_LOG_RATIO) >= 0:
            return 0.0
        if miss(LARGEST_LOG_RATIO) <= 0:
            return np.inf
        return float(np.exp(brentq(miss, -LARGEST_LOG_RATIO, LARGEST_LOG_RATIO, xtol=1e-15)))

    low, high = 0.0, np.inf
    if alternative != "less" and shifts[0] < 0:
        low = solve(lambda chances: chances[shifts >= 0].sum() - tail)
    if alternative != "greater" and shifts[-1] > 0:
        high = solve(lambda chances: tail - chances[shifts <= 0].sum())
    return solve(lambda chances: float(chances @ shifts)), low, high


def _nearby_tables(counts: Ints) -> tuple[Floats, Floats]:
    """Return changes to the first count, and the logarithms of their relative chances.

    At the estimate and the limits, the count's variance is about the least count or under. Tables
    that lie 40 deviations away have no chance that a double could hold.
    """
    a, b, c, d = counts.ravel().tolist()
    reach = int(40 * np.sqrt(min(a, b, c, d))) + 400
    shifts = np.arange(-min(a, d, reach), min(b, c, reach) + 1.0)
    before = shifts[:-1]
    steps = np.log((b - before) * (c - before) / ((a + before + 1) * (d + before + 1)))
    return shifts, np.append(0, np.cumsum(steps))
