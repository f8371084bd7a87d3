"""R's `cor.test` and `shapiro.test`."""

import math
from typing import Any, Literal

import numpy as np
import pandas as pd

from rtree.base.arguments import check_choice, check_number, checked
from rtree.base.errors import ArgumentError, DataError
from rtree.base.pairing import name_of
from rtree.printing.htest import RELATIONS
from rtree.stats.hypothesis_tests import Alternative, HypothesisTest, read_sample, read_two_samples

MOST_FOR_SHAPIRO = 5000  # The approximation of the p-value holds no further.


@checked
def cor_test(
    x: Any,
    y: Any,
    alternative: Alternative = "two.sided",
    method: Literal["pearson"] = "pearson",
    *,
    conf_level: float = 0.95,
) -> HypothesisTest:
    """Test whether two variables are correlated. Rows with a missing value are left out.

    The result has `statistic`, `parameter`, `p_value`, `estimate` and, from four rows, `conf_int`.

    Args:
        x: Numbers.
        y: As many numbers. Two Series must have the same index.
        alternative: What the correlation is if it is not 0.
        method: Only Pearson's is offered.
        conf_level: The level of the interval.

    >>> import rtree as rt
    >>> iris = rt.data("iris")
    >>> round(rt.cor_test(iris["Sepal.Length"], iris["Sepal.Width"]).p_value, 4)
    0.1519
    """
    from scipy import stats

    side = check_choice("alternative", alternative, RELATIONS).replace(".", "-")
    level = check_number("conf_level", conf_level, 0, 1)
    if method != "pearson":
        raise ArgumentError(
            f"method must be 'pearson', not {method!r}. "
            "For ranks, use scipy.stats.spearmanr or kendalltau."
        )
    first, second, name = read_two_samples(x, y, paired=True)
    pairs = np.array([first, second])[:, ~(np.isnan(first) | np.isnan(second))]
    if (n := pairs.shape[1]) < 3:
        raise DataError(f"cor_test() needs at least 3 rows with both x and y, not {n}.")
    if not np.ptp(pairs, axis=1).all():
        raise DataError(f"One of {name} is constant, so they have no correlation.")
    test = stats.pearsonr(*pairs, alternative=side)
    r = float(test.statistic)
    low, high = test.confidence_interval(level)
    return HypothesisTest(
        method="Pearson's product-moment correlation",
        data_name=name,
        p_value=float(test.pvalue),
        symbol="t",
        statistic=r * (math.sqrt((n - 2) / (1 - r * r)) if abs(r) < 1 else math.inf),
        parameter=n - 2,
        conf_int=(float(low), float(high)) if n > 3 else None,
        conf_level=level,
        estimate=pd.Series({"cor": r}),
        null_value=0,
        quantity="correlation",
        alternative=alternative,
    )


@checked
def shapiro_test(x: Any) -> HypothesisTest:
    """Test whether numbers come from a normal distribution, by Shapiro and Wilk's W.

    Args:
        x: From 3 to 5,000 numbers. Missing values are left out.

    >>> import rtree as rt
    >>> round(rt.shapiro_test(rt.data("iris")["Sepal.Width"]).p_value, 4)
    0.1012
    """
    from scipy import stats

    values = read_sample(x, "x")
    values = values[~np.isnan(values)]
    if not 3 <= len(values) <= MOST_FOR_SHAPIRO:
        raise DataError(f"x must have 3 to {MOST_FOR_SHAPIRO:,} known values, not {len(values):,}.")
    if not np.ptp(values):
        raise DataError("x is constant, so it cannot be tested.")
    # scipy takes a tiny range for none.
    w, p_value = stats.shapiro(values / np.ptp(values))
    return HypothesisTest(
        method="Shapiro-Wilk normality test",
        data_name=name_of(x, "x"),
        p_value=float(p_value),
        symbol="W",
        statistic=float(w),
    )
