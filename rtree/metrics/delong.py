"""DeLong's variance of the area under a ROC curve, and the interval and tests built on it.

Each row's placement comes from its rank, so no pair of rows is ever compared. Where rows come in
groups, the placements are summed by group, as in Obuchowski's estimator.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from rtree.base.arrays import Floats
from rtree.metrics.clusters import group_deviations
from rtree.metrics.ranking import Ranking


class Comparison(NamedTuple):
    statistic: float
    p_value: float
    degrees_of_freedom: float | None = None  # of the unpaired test
    interval: tuple[float, float] | None = None  # of the paired test


def auc_variance(ranking: Ranking) -> float:
    return _variance(ranking, *ranking.placements())


def auc_interval(ranking: Ranking, level: float = 0.95) -> tuple[float, float]:
    low, high = np.clip(_interval(ranking.auc(), auc_variance(ranking), level), 0, 1)
    return float(low), float(high)


def paired_test(
    first: Ranking, second: Ranking, alternative: str = "two.sided", level: float = 0.95
) -> Comparison:
    """Compare two scorings of the same rows."""
    changes = (a - b for a, b in zip(first.placements(), second.placements(), strict=True))
    variance = _variance(first, *changes)
    difference = first.auc() - second.auc()
    z = _standardised(difference, variance)
    p_value = _p_value(special.ndtr(z), special.ndtr(-z), alternative)
    return Comparison(z, p_value, interval=_interval(difference, variance, level))


def unpaired_test(first: Ranking, second: Ranking, alternative: str = "two.sided") -> Comparison:
    """Compare scorings of separate samples, with Welch's degrees of freedom."""
    variances = np.array([auc_variance(first), auc_variance(second)])
    sizes = np.array([len(first.rank), len(second.rank)])
    t = _standardised(first.auc() - second.auc(), variances.sum())
    with np.errstate(invalid="ignore"):
        df = float(variances.sum() ** 2 / (variances**2 / (sizes - 1)).sum())
    return Comparison(t, _p_value(special.stdtr(df, t), special.stdtr(df, -t), alternative), df)


def _variance(ranking: Ranking, of_events: Floats, of_others: Floats) -> float:
    if (groups := ranking.groups) is not None:
        own, other = groups[ranking.is_event], groups[~ranking.is_event]
        size = int(groups.max()) + 1
        totals = group_deviations(of_events, own, size) + group_deviations(of_others, other, size)
        return float(totals @ totals)
    if min(len(of_events), len(of_others)) < 2:
        return math.nan
    return float(of_events.var(ddof=1) / len(of_events) + of_others.var(ddof=1) / len(of_others))


def _interval(estimate: float, variance: float, level: float) -> tuple[float, float]:
    margin = float(special.ndtri((1 + level) / 2)) * math.sqrt(variance)
    return estimate - margin, estimate + margin


def _standardised(difference: float, variance: float) -> float:
    if variance == 0:
        return math.copysign(math.inf, difference) if difference else 0.0
    return difference / math.sqrt(variance)


def _p_value(below: float, above: float, alternative: str) -> float:
    return float({"less": below, "greater": above, "two.sided": 2 * min(below, above)}[alternative])
