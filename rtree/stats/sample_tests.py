"""R's `t.test`, `cor.test` and `shapiro.test`."""

import math
import sys
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import special

from rtree.base.arguments import check_choice, check_flag, check_number, checked
from rtree.base.arrays import Floats
from rtree.base.errors import ArgumentError, DataError
from rtree.base.messages import counted
from rtree.base.pairing import name_of
from rtree.printing.htest import RELATIONS
from rtree.rcompat.sums import r_mean, r_var
from rtree.stats.htest import Alternative, HypothesisTest
from rtree.stats.samples import read_sample, read_samples, read_two_samples

MOST_FOR_SHAPIRO = 5000  # The approximation of the p-value holds no further.


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TTest(HypothesisTest):
    """The result of `t_test`.

    Attributes:
        stderr: The standard error of the mean, or of the difference.
    """

    stderr: float


@checked
def t_test(
    x: Any,
    y: Any = None,
    alternative: Alternative = "two.sided",
    mu: float = 0,
    paired: bool = False,
    var_equal: bool = False,
    conf_level: float = 0.95,
    *,
    data: Any = None,
    subset: Any = None,
) -> TTest:
    """Test a mean, or the difference between two, by Student's or Welch's t.

    The result has `statistic`, `parameter`, `p_value`, `conf_int`, `estimate` and `stderr`.
    Missing values are left out.

    Args:
        x: Numbers, or a formula: ``"amount ~ group"`` with two groups, or ``"amount ~ 1"``.
        y: A second sample. After a formula, the data.
        alternative: What the mean, or the first less the second, is if it is not `mu`.
        mu: Its value under the null hypothesis.
        paired: Whether `x` and `y` measure the same rows. Two Series must have the same index.
        var_equal: Whether the two variances are pooled.
        conf_level: The level of the interval.
        data: A table that holds the formula's variables.
        subset: The rows of `data` to use, as for `rpart`.

    >>> import rtree as rt
    >>> test = rt.t_test("Sepal.Width ~ Species", data=rt.data("iris").tail(100))
    >>> round(test.statistic, 4), round(test.parameter, 3)
    (-3.2058, 97.927)
    """
    check_choice("alternative", alternative, RELATIONS)
    mu, level = check_number("mu", mu), check_number("conf_level", conf_level, 0, 1)
    var_equal = check_flag("var_equal", var_equal)
    samples, quantity, name = read_samples(x, y, paired, data, subset)
    known = [sample[~np.isnan(sample)] for sample in samples.values()]
    means = np.array(list(map(r_mean, known)))
    stderr, df, method = _standard_error(known, var_equal)
    if not math.isfinite(stderr):
        raise DataError(f"{name} is too large to square. Divide it by a power of ten.")
    if stderr <= 10 * sys.float_info.epsilon * np.abs(means).max():
        raise DataError(f"The data are essentially constant, so {name} cannot be tested.")
    t = float(means[0] - means[1:].sum() - mu) / stderr
    tail = {"less": t, "greater": -t, "two.sided": -abs(t)}[alternative]
    sides = 2 if alternative == "two.sided" else 1
    reach = math.inf if level == 1 else -float(special.stdtrit(df, (1 - level) / sides))
    low = -math.inf if alternative == "less" else t - reach
    high = math.inf if alternative == "greater" else t + reach
    return TTest(
        symbol="t",
        statistic=t,
        parameter=df,
        p_value=sides * float(special.stdtr(df, tail)),
        conf_int=(mu + low * stderr, mu + high * stderr),
        estimate=pd.Series(means, list(samples)),
        stderr=stderr,
        null_value=mu,
        quantity=quantity,
        alternative=alternative,
        conf_level=level,
        method="Paired t-test" if paired else method,
        data_name=name,
    )


def _standard_error(samples: list[Floats], var_equal: bool) -> tuple[float, float, str]:
    """Return the standard error, its degrees of freedom, and the name of the test."""
    sizes = np.array(list(map(len, samples)))
    is_pooled = var_equal or len(samples) == 1
    if sizes.min() < (1 if is_pooled else 2) or sizes.sum() <= len(samples):
        found = " and ".join(counted(size, "known value") for size in sizes)
        raise DataError(f"There are not enough observations for a t test: {found}.")
    variances = np.array([r_var(sample) if len(sample) > 1 else 0 for sample in samples])
    if is_pooled:
        df = float((sizes - 1).sum())
        stderr = math.sqrt((sizes - 1) @ variances / df * (1 / sizes).sum())
        return stderr, df, f"{'One' if len(samples) == 1 else 'Two'} Sample t-test"
    parts = variances / sizes
    with np.errstate(invalid="ignore"):
        df = float(1 / ((parts / parts.sum()) ** 2 / (sizes - 1)).sum())
    return math.sqrt(parts.sum()), df, "Welch Two Sample t-test"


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
