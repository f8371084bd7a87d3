"""R's `chisq.test`, `fisher.test` and `t.test`, and the result of any test."""

import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import special

from rtree.base.arguments import check_choice, check_flag, check_number, checked
from rtree.base.arrays import Floats
from rtree.base.errors import ArgumentError, DataError, warn
from rtree.base.messages import counted, listing
from rtree.base.pairing import check_same_rows, name_of, row_labels
from rtree.columns.coercion import as_factor
from rtree.columns.column import Column, as_array, read_column
from rtree.formulas.terms import is_formula
from rtree.printing.htest import RELATIONS, format_htest, format_hypothesis
from rtree.rcompat.labels import label_of
from rtree.rcompat.sums import r_mean, r_sum, r_var
from rtree.stats.exact_tables import exact_p_value
from rtree.stats.table_types import MatrixTable, Table, as_table, read_table
from rtree.stats.tables import table
from rtree.stats.variables import read_variables

EPSILON = float(np.finfo(np.float64).eps)
FEWEST_EXPECTED = 5


Alternative = Literal["two.sided", "less", "greater"]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class HypothesisTest:
    """The result of a test. It prints as in R, and what the test does not have is None.

    Attributes:
        statistic: The test statistic.
        parameter: Its degrees of freedom.
        p_value: The p-value.
        estimate: What was estimated, such as the means, as a Series.
        conf_int, conf_level: The two ends of the confidence interval, and its level.
        null_value, alternative: The value under the null hypothesis, and the side that is tested.
        method: The test's name.
    """

    method: str
    data_name: str
    p_value: float
    symbol: str = ""  # of the statistic
    statistic: float | None = None
    parameter: float | None = None  # degrees of freedom
    conf_int: tuple[float, float] | None = None
    conf_level: float = 0.95
    estimate: pd.Series | None = None
    null_value: float | None = None
    quantity: str = ""  # what `null_value` is a value of
    alternative: str = "two.sided"
    hypothesis: str | None = None  # the alternative in words, if there is no `null_value`

    def __repr__(self) -> str:
        statistics = {self.symbol: self.statistic, "df": self.parameter}
        hypothesis = self.hypothesis
        if self.null_value is not None:
            hypothesis = format_hypothesis(self.quantity, self.alternative, self.null_value)
        return format_htest(
            self.method,
            self.data_name,
            {name: x for name, x in statistics.items() if x is not None},
            self.p_value,
            hypothesis,
            self.conf_int,
            self.conf_level,
            None if self.estimate is None else {str(k): x for k, x in self.estimate.items()},
        )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ChisqTest(HypothesisTest):
    """The result of `chisq_test`.

    Attributes:
        observed, expected: The counts, and those expected under the null hypothesis.
        residuals, stdres: Pearson's residuals, and the standardized ones.
    """

    observed: Table
    expected: Table
    residuals: Table
    stdres: Table


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TTest(HypothesisTest):
    """The result of `t_test`.

    Attributes:
        stderr: The standard error of the mean, or of the difference.
    """

    stderr: float


@checked
def chisq_test(
    x: Any, y: Any = None, correct: bool = True, p: Any = None, rescale_p: bool = False
) -> ChisqTest:
    """Test whether two variables are independent, or whether counts fit given probabilities.

    The result has `statistic`, `parameter`, `p_value`, `observed`, `expected`, `residuals` and
    `stdres`.

    Args:
        x: A table of counts, of one or two ways; or with `y`, a vector of labels.
        y: A second vector of labels. Two Series must have the same index.
        correct: Whether a 2 × 2 table gets Yates' continuity correction.
        p: The probability of each count of a one-way table; equal by default. A dict or Series is
            matched by label.
        rescale_p: Whether `p` is divided by its sum.

    >>> import rtree as rt
    >>> test = rt.chisq_test([[12, 5], [7, 9]])
    >>> round(test.statistic, 4), test.parameter, round(test.p_value, 4)
    (1.456, 1, 0.2276)
    """
    counts, axes = _read_counts(x, y)
    n, method = counts.sum(), "Pearson's Chi-squared test"
    if counts.ndim == 1:
        method = "Chi-squared test for given probabilities"
        shares = _probabilities(p, axes[0], check_flag("rescale_p", rescale_p))
        expected, spread = n * shares, 1 - shares
    elif p is None:
        rows, columns = counts.sum(axis=1, dtype=float), counts.sum(axis=0, dtype=float)
        expected, spread = np.outer(rows, columns) / n, np.outer(1 - rows / n, 1 - columns / n)
    else:
        raise ArgumentError("p is for a one-way table of counts, but this table has two ways.")
    distances = np.abs(counts - expected)
    if check_flag("correct", correct) and counts.shape == (2, 2) and distances.min() > 0:
        distances -= min(0.5, distances.min())
        method += " with Yates' continuity correction"
    if expected.min() < FEWEST_EXPECTED:
        cause = "an expected count is below 5" if expected.min() else "an expected count is 0"
        remedy = "" if expected.min() else " Leave out the empty levels."
        warn(f"Chi-squared approximation may be incorrect: {cause}.{remedy}")
    with np.errstate(invalid="ignore", divide="ignore"):
        statistic, df = r_sum(distances**2 / expected), math.prod(k - 1 for k in counts.shape)
        residuals = (counts - expected) / np.sqrt(expected)
        stdres = residuals / np.sqrt(spread)
    return ChisqTest(
        symbol="X-squared",
        statistic=statistic,
        parameter=df,
        p_value=float(special.chdtrc(df, statistic)),
        method=method,
        data_name=_name_of_table(x, axes),
        observed=as_table(counts, axes),
        expected=MatrixTable(expected, *axes) if counts.ndim == 2 else as_table(expected, axes),
        residuals=as_table(residuals, axes),
        stdres=as_table(stdres, axes),
    )


@checked
def fisher_test(
    x: Any, y: Any = None, *, alternative: Alternative = "two.sided", conf_level: float = 0.95
) -> HypothesisTest:
    """Test exactly whether the two variables of a table are independent.

    The result has `p_value` and, for a 2 × 2 table, the conditional odds ratio as `estimate` and
    its `conf_int`. R stops its search for those two early, so their later digits differ.

    Args:
        x: A two-way table of counts; or with `y`, a vector of labels.
        y: A second vector of labels. Two Series must have the same index.
        alternative: What the odds ratio is if it is not 1.
        conf_level: The level of the interval.

    >>> import rtree as rt
    >>> round(rt.fisher_test([[12, 7], [6, 7]]).p_value, 4)
    0.4727
    """
    from scipy import stats

    side = check_choice("alternative", alternative, RELATIONS).replace(".", "-")
    level = check_number("conf_level", conf_level, 0, 1)
    counts, axes = _read_counts(x, y)
    if counts.ndim != 2:
        raise DataError("fisher_test() takes a table of two or more rows and columns.")
    if (counts % 1).any():
        raise DataError("x must hold counts, but has fractions.")
    counts = counts.astype(np.int64)
    method, name = "Fisher's Exact Test for Count Data", _name_of_table(x, axes)
    if counts.shape != (2, 2):
        if alternative != "two.sided":
            raise ArgumentError("Only a 2 × 2 table has a one-sided test.")
        p_value = exact_p_value(counts)
        return HypothesisTest(
            method=method, data_name=name, p_value=p_value, hypothesis="two.sided"
        )
    ratio = stats.contingency.odds_ratio(counts)
    low, high = ratio.confidence_interval(level, side)
    return HypothesisTest(
        method=method,
        data_name=name,
        p_value=float(stats.fisher_exact(counts, side).pvalue),
        conf_int=(float(low), float(high)),
        conf_level=level,
        estimate=pd.Series({"odds ratio": float(ratio.statistic)}),
        null_value=1,
        quantity="odds ratio",
        alternative=alternative,
    )


def _name_of_table(x: Any, axes: list[pd.Index]) -> str:
    titles = [str(axis.name) for axis in axes if axis.name]
    return " and ".join(titles) if len(titles) == len(axes) else name_of(x, "x")


def _read_counts(x: Any, y: Any) -> tuple[np.ndarray, list[pd.Index]]:
    if y is not None:
        counts, axes = read_table(table(x=x, y=y, dnn=[name_of(x, "x"), name_of(y, "y")]))
        rows, columns = counts.any(axis=1), counts.any(axis=0)
        if min(rows.sum(), columns.sum()) < 2:
            raise DataError("x and y must each have at least two levels in the rows with both.")
        return counts[rows][:, columns], [axes[0][rows], axes[1][columns]]
    counts, axes = read_table(x)
    if counts.ndim > 2:
        raise DataError(f"A test takes a table of one or two ways, not {counts.ndim}.")
    if counts.size < 2 or not (np.isfinite(counts) & (counts >= 0)).all() or not counts.any():
        raise DataError("x must hold two or more counts: none negative or missing, not all zero.")
    if 1 in counts.shape:
        return counts.ravel(), [max(axes, key=len)]
    return counts, axes


def _probabilities(p: Any, labels: pd.Index, rescale: bool) -> Floats:
    if p is None:
        return np.full(len(labels), 1 / len(labels))
    if isinstance(p, dict | pd.Series):
        given, wanted = {label_of(key): x for key, x in p.items()}, list(map(label_of, labels))
        if len(given) < len(p) or sorted(given) != sorted(wanted):
            raise ArgumentError(
                f"p has the labels {listing(list(given))}, but x has {listing(wanted)}. "
                "To match by position, give p as a list."
            )
        p = [given[label] for label in wanted]
    shares = read_sample(p, "p")
    if len(shares) != len(labels) or not (shares >= 0).all() or not shares.any():
        raise ArgumentError(f"p must be {len(labels)} numbers from 0 up, one for each count.")
    if not rescale and abs(shares.sum() - 1) > math.sqrt(EPSILON):
        raise ArgumentError(f"p adds up to {shares.sum():.9g}, not 1. Pass rescale_p=True.")
    return shares / shares.sum() if rescale else shares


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
    if stderr <= 10 * EPSILON * np.abs(means).max():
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


# The samples by the titles of their means; the quantity tested; and the name of the data.
Samples = tuple[dict[str, Floats], str, str]


def read_sample(x: Any, name: str) -> Floats:
    return _numbers(read_column(as_array(x, name), name), name)


def read_two_samples(x: Any, y: Any, paired: bool) -> tuple[Floats, Floats, str]:
    """Return both samples, and their name for the printout."""
    first, second = read_sample(x, "x"), read_sample(y, "y")
    if paired:
        if len(first) != len(second):
            lengths = f"{len(first):,} and {len(second):,}"
            raise DataError(f"Paired samples need one length, not {lengths}.")
        check_same_rows({"x": row_labels(x), "y": row_labels(y)})
    names = name_of(x, "x"), name_of(y, "y")
    return first, second, "x and y" if names[0] == names[1] else " and ".join(names)


def read_samples(x: Any, y: Any, paired: bool, data: Any, subset: Any) -> Samples:
    """Read one sample, two, the differences of pairs, or a formula's two groups."""
    if check_flag("paired", paired) and (y is None or is_formula(x)):
        raise ArgumentError("A paired test needs two vectors, x and y, that pair row by row.")
    if is_formula(x) and (y is None or data is None):
        return _grouped_samples(x, y if data is None else data, subset)
    if data is None and subset is None:
        return _given_samples(x, y, paired)
    raise ArgumentError('data and subset go with a formula, such as "y ~ group", and no y.')


def _given_samples(x: Any, y: Any, paired: bool) -> Samples:
    if y is None:
        return {"mean of x": read_sample(x, "x")}, "mean", name_of(x, "x")
    first, second, name = read_two_samples(x, y, paired)
    if not paired:
        return {"mean of x": first, "mean of y": second}, "difference in means", name
    return {"mean difference": first - second}, "mean difference", name


def read_groups(formula: Any, data: Any, subset: Any) -> tuple[dict[str, Floats], str, str | None]:
    """Return the left side's values for each level of the right, and the names of both sides."""
    left, right, _ = read_variables(formula, data, subset)
    if not left or len(right) > 1:
        raise ArgumentError('A test takes a formula such as "amount ~ group" or "amount ~ 1".')
    name, column = left.popitem()
    values = _numbers(column, name)
    if not right:
        return {"": values}, name, None
    by, groups = right.popitem()
    groups = as_factor(
        groups._replace(values=np.where(np.isnan(values), np.nan, groups.values)), by
    )
    return {label: values[groups.values == at] for at, label in enumerate(groups.levels)}, name, by


def _grouped_samples(formula: Any, data: Any, subset: Any) -> Samples:
    groups, name, by = read_groups(formula, data, subset)
    if by is None:
        return {"mean of x": groups[""]}, "mean", name
    if len(groups) != 2:
        raise DataError(
            f"{by} must have two levels, but has {len(groups):,}. Choose two with subset=."
        )
    samples = {f"mean in group {label}": values for label, values in groups.items()}
    titles = " and ".join(f"group {label}" for label in groups)
    return samples, f"difference in means between {titles}", f"{name} by {by}"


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


def _numbers(column: Column, name: str) -> Floats:
    if column.kind not in ("numeric", "logical"):
        raise DataError(f"{name} must hold numbers, not labels or dates.")
    if infinite := np.count_nonzero(np.isinf(column.values)):
        raise DataError(f"{name} has {counted(infinite, 'infinite value')}. Leave those rows out.")
    return column.values
