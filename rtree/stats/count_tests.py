"""R's tests on counts: `chisq.test` and `fisher.test`."""

import math
import sys
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from rtree.base.arguments import check_choice, check_flag, check_number, checked
from rtree.base.arrays import Floats
from rtree.base.errors import ArgumentError, DataError, LimitError, warn
from rtree.base.messages import listing
from rtree.base.pairing import name_of
from rtree.printing.htest import RELATIONS
from rtree.rcompat.labels import label_of
from rtree.rcompat.sums import r_sum
from rtree.stats.exact_tables import exact_p_value
from rtree.stats.htest import Alternative, HypothesisTest
from rtree.stats.odds_ratio import odds_ratio
from rtree.stats.samples import read_sample
from rtree.stats.table_types import MatrixTable, Table, as_table, read_table
from rtree.stats.tables import table

FEWEST_EXPECTED = 5
MOST_EXACT_ROWS = 10**9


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
    if counts.sum() > MOST_EXACT_ROWS:
        raise LimitError(f"An exact test takes up to {MOST_EXACT_ROWS:,} rows. Use chisq_test.")
    counts = counts.astype(np.int64)
    method, name = "Fisher's Exact Test for Count Data", _name_of_table(x, axes)
    if counts.shape != (2, 2):
        if alternative != "two.sided":
            raise ArgumentError("Only a 2 × 2 table has a one-sided test.")
        p_value = exact_p_value(counts)
        return HypothesisTest(
            method=method, data_name=name, p_value=p_value, hypothesis="two.sided"
        )
    ratio, low, high = odds_ratio(counts, level, alternative)
    return HypothesisTest(
        method=method,
        data_name=name,
        p_value=float(stats.fisher_exact(counts, side).pvalue),
        conf_int=(low, high),
        conf_level=level,
        estimate=pd.Series({"odds ratio": ratio}),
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
    if not rescale and abs(shares.sum() - 1) > math.sqrt(sys.float_info.epsilon):
        raise ArgumentError(f"p adds up to {shares.sum():.9g}, not 1. Pass rescale_p=True.")
    return shares / shares.sum() if rescale else shares
