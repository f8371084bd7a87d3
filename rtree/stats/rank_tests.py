"""R's tests on ranks: `wilcox.test`, `kruskal.test` and `ks.test`."""

import math
from typing import Any

import numpy as np
from scipy import special

from rtree.base.arguments import check_choice, check_flag, check_number, checked
from rtree.base.arrays import Floats
from rtree.base.errors import ArgumentError, DataError, warn
from rtree.formulas.terms import is_formula
from rtree.printing.htest import RELATIONS
from rtree.stats.htest import Alternative, HypothesisTest
from rtree.stats.samples import read_groups, read_samples, read_two_samples

# R's p-values are exact below these sizes.
WILCOXON_EXACT_ROWS = 50
SMIRNOV_EXACT_PAIRS = 10_000
SMIRNOV_WORDS = {
    "two.sided": ("D", "two-sided"),
    "less": ("D^-", "the CDF of x lies below that of y"),
    "greater": ("D^+", "the CDF of x lies above that of y"),
}


@checked
def wilcox_test(
    x: Any,
    y: Any = None,
    alternative: Alternative = "two.sided",
    mu: float = 0,
    paired: bool = False,
    exact: bool | None = None,
    correct: bool = True,
    *,
    data: Any = None,
    subset: Any = None,
) -> HypothesisTest:
    """Compare two samples by Wilcoxon's rank sum, or test one sample or pairs by signed ranks.

    The result has `statistic` and `p_value`. Missing values are left out.

    Args:
        x: Numbers, or a formula: ``"amount ~ group"`` with two groups, or ``"amount ~ 1"``.
        y: A second sample. After a formula, the data.
        alternative: What the location, or the first less the second, is if it is not `mu`.
        mu: Its value under the null hypothesis.
        paired: Whether `x` and `y` measure the same rows. Two Series must have the same index.
        exact: Whether the p-value is exact, which needs data without ties. By default it is for
            samples of under 50.
        correct: Whether the normal approximation has a continuity correction.
        data: A table that holds the formula's variables.
        subset: The rows of `data` to use, as for `rpart`.

    >>> import rtree as rt
    >>> test = rt.wilcox_test([1, 2, 5, 7], [3, 4, 8, 9])
    >>> test.statistic, round(test.p_value, 4)
    (4.0, 0.3429)
    """
    from scipy import stats

    side = check_choice("alternative", alternative, RELATIONS).replace(".", "-")
    mu, correct = check_number("mu", mu), check_flag("correct", correct)
    samples, _, name = read_samples(x, y, paired, data, subset)
    first, *second = (_known(own, name) for own in samples.values())
    first = first - mu
    has_zeros = not second and not first.all()
    first = first if second else first[first != 0]
    ranked = np.concatenate([first, *second]) if second else np.abs(first)
    n_distinct = len(np.unique(ranked))
    if n_distinct < 1 + len(second):
        raise DataError(f"The values of {name} are all alike, so they cannot be ranked.")
    is_small = max(map(len, [first, *second])) < WILCOXON_EXACT_ROWS
    exact = is_small if exact is None else check_flag("exact", exact)
    if exact and (has_zeros or n_distinct < len(ranked)):
        exact = False
        warn("The data have ties or zeros, so the p-value is approximate. Pass exact=False.")
    method = "exact" if exact else "asymptotic"
    if second:
        statistic, p_value = stats.mannwhitneyu(first, second[0], correct, side, method=method)
    else:
        statistic = stats.rankdata(ranked)[first > 0].sum()
        p_value = stats.wilcoxon(first, correction=correct, alternative=side, method=method).pvalue
    kind = "exact test" if exact else "test" + " with continuity correction" * correct
    return HypothesisTest(
        method=f"Wilcoxon {'rank sum' if second else 'signed rank'} {kind}",
        data_name=name,
        p_value=float(p_value),
        symbol="W" if second else "V",
        statistic=float(statistic),
        null_value=mu,
        quantity="location shift" if second or paired else "location",
        alternative=alternative,
    )


@checked
def kruskal_test(formula: Any, data: Any = None, *, subset: Any = None) -> HypothesisTest:
    """Test whether groups differ in location, by Kruskal and Wallis's sum of ranks.

    `formula` is ``"amount ~ group"``. The result has `statistic`, `parameter` and `p_value`.

    Args:
        data: A table that holds the formula's variables.
        subset: The rows to use, as for `rpart`.

    >>> import rtree as rt
    >>> round(rt.kruskal_test("Sepal.Width ~ Species", rt.data("iris")).statistic, 3)
    63.571
    """
    from scipy import stats

    if not is_formula(formula):
        raise ArgumentError('kruskal_test() takes a formula such as "amount ~ group", and data.')
    groups, name, by = read_groups(formula, data, subset)
    if len(groups) < 2 or not np.ptp(np.concatenate(list(groups.values()))):
        raise DataError(f"kruskal_test() needs two or more groups, and {name} must vary.")
    statistic, p_value = stats.kruskal(*groups.values())
    return HypothesisTest(
        method="Kruskal-Wallis rank sum test",
        data_name=f"{name} by {by}",
        p_value=float(p_value),
        symbol="Kruskal-Wallis chi-squared",
        statistic=float(statistic),
        parameter=len(groups) - 1,
    )


@checked
def ks_test(
    x: Any, y: Any, *, alternative: Alternative = "two.sided", exact: bool | None = None
) -> HypothesisTest:
    """Test whether two samples have one distribution, by Kolmogorov and Smirnov's largest gap.

    Of the scores of good and bad loans, the `statistic` is a scorecard's KS. Missing values are
    left out. For one sample against a distribution, use ``scipy.stats.kstest``.

    Args:
        x: Numbers.
        y: A second sample.
        alternative: Whether the distribution function of `x` lies below that of `y`, or above.
        exact: Whether the p-value is exact. By default it is for under 10,000 pairs.

    >>> import rtree as rt
    >>> test = rt.ks_test([1, 2, 2, 4, 7], [3, 4, 8, 9])
    >>> test.statistic, round(test.p_value, 4)
    (0.6, 0.2857)
    """
    check_choice("alternative", alternative, RELATIONS)
    if isinstance(y, str) or callable(y):
        raise ArgumentError("ks_test() compares two samples. For one, use scipy.stats.kstest.")
    *samples, name = read_two_samples(x, y, paired=False)
    first, second = (np.sort(_known(own, name)) for own in samples)
    m, n, values = len(first), len(second), np.union1d(first, second)
    below = np.array([np.searchsorted(own, values, "right") for own in (first, second)])
    gap = int(_gaps(below[0] * n - below[1] * m, alternative).max())  # in units of 1 / (m n)
    exact = m * n < SMIRNOV_EXACT_PAIRS if exact is None else check_flag("exact", exact)
    scaled = gap / math.sqrt(m * n * (m + n))
    if exact:
        p_value = _exact_tail(m, n, gap, set(below.sum(axis=0).tolist()), alternative)
    else:
        is_two_sided = alternative == "two.sided"
        p_value = special.kolmogorov(scaled) if is_two_sided else math.exp(-2 * scaled**2)
    symbol, hypothesis = SMIRNOV_WORDS[alternative]
    return HypothesisTest(
        method=f"{'Exact' if exact else 'Asymptotic'} two-sample Kolmogorov-Smirnov test",
        data_name=name,
        p_value=float(p_value),
        symbol=symbol,
        statistic=gap / (m * n),
        alternative=alternative,
        hypothesis=hypothesis,
    )


def _known(sample: Floats, name: str) -> Floats:
    if np.isnan(sample).all():
        raise DataError(f"A sample of {name} has no known value.")
    return sample[~np.isnan(sample)]


def _gaps(leads: Any, alternative: str) -> Any:
    return {"two.sided": np.abs(leads), "greater": leads, "less": -leads}[alternative]


def _exact_tail(m: int, n: int, gap: int, ends_of_ties: set[int], alternative: str) -> float:
    """Deal the sorted values to the two samples at random, and return the chance of such a gap."""
    taken, chances, tail = np.arange(m + 1), np.eye(1, m + 1)[0], 0.0
    for dealt in range(1, m + n + 1):
        to_first = chances * (m - taken) / (m + n - dealt + 1)
        chances = chances * (n - (dealt - 1 - taken)) / (m + n - dealt + 1) + np.roll(to_first, 1)
        if dealt in ends_of_ties:
            reached = _gaps(taken * n - (dealt - taken) * m, alternative) >= gap
            tail += chances[reached].sum()
            chances[reached] = 0
    return min(tail, 1.0)
