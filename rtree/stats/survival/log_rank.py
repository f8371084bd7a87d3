"""The log-rank test: R's `survdiff`."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from rtree.base.arguments import check_number, checked
from rtree.base.errors import DataError
from rtree.printing.p_values import format_p_values
from rtree.printing.tables import format_dropped, format_matrix
from rtree.rcompat.number_format import format_number, r_round
from rtree.stats.survival.rows import grouped, timed_rows


@dataclass(frozen=True, eq=False, repr=False)
class LogRankTest:
    """The result of `survdiff`.

    Attributes:
        n: Each group's rows.
        obs: Its events.
        exp: Those expected if all groups were alike.
        var: The covariance of their differences.
        chisq: The statistic.
        df: Its degrees of freedom.
        pvalue: Its p-value.
    """

    call: str
    n_dropped: int
    n: pd.Series
    obs: pd.Series
    exp: pd.Series
    var: pd.DataFrame
    chisq: float
    df: int
    pvalue: float

    def __repr__(self) -> str:
        squares = (self.obs - self.exp) ** 2
        columns = self.n, self.obs, self.exp, squares / self.exp, squares / np.diag(self.var)
        titles = ["N", "Observed", "Expected", "(O-E)^2/E", "(O-E)^2/V"]
        parts = [f"Call:\n{self.call}"]
        if self.n_dropped:
            parts.append(f"n={self.n.sum()}, {format_dropped(self.n_dropped)[1:-1]}.")
        parts.append(
            format_matrix(np.transpose(columns), list(self.n.index), titles, 3, missing="NaN")
        )
        parts.append(
            f" Chisq= {format_number(r_round(self.chisq, 1), 3)}  on {self.df} degrees of freedom, "
            f"p= {format_p_values(self.pvalue, 1)[0]} "
        )
        return "\n\n".join(parts)


@checked
def survdiff(formula: str, data: Any = None, subset: Any = None, *, rho: float = 0) -> LogRankTest:
    """Test whether groups have the same survival curve.

    Args:
        formula: Such as ``"Surv(time, status) ~ group"``.
        data: A data frame. Rows with a missing value are dropped.
        subset: The rows to use.
        rho: Each event is weighted by the survival before it, to this power. 0 is the log-rank
            test, and 1 is Peto and Peto's.

    Returns:
        The test, which prints as in R.

    >>> import rtree as rt
    >>> rows = {"time": [1, 2, 3, 4, 5, 6], "status": [1] * 6, "arm": list("aaabbb")}
    >>> round(rt.survdiff("Surv(time, status) ~ arm", rows).chisq, 2)
    5.05
    """
    parsed, rows = timed_rows(formula, data, subset)
    labels, codes, _, events, at_risk = grouped(rows)
    all_events, all_at_risk = events.sum(axis=0), at_risk.sum(axis=0)
    before = np.cumprod(np.append(1, 1 - all_events / all_at_risk))[:-1]
    weights, shares = before ** check_number("rho", rho), at_risk / all_at_risk
    observed, expected = events @ weights, shares @ (weights * all_events)
    if (df := int(np.count_nonzero(expected)) - 1) < 1:
        raise DataError("survdiff needs at least two groups that are at risk of an event.")
    spread = weights**2 * all_events * (all_at_risk - all_events) / np.maximum(all_at_risk - 1, 1)
    variance = np.diag(shares @ spread) - (shares * spread) @ shares.T
    free = np.flatnonzero(expected)[1:]
    excess = (observed - expected)[free]
    chisq = float(excess @ np.linalg.pinv(variance[np.ix_(free, free)]) @ excess)
    return LogRankTest(
        f"survdiff(formula = {parsed.text})",
        rows.n_dropped,
        pd.Series(np.bincount(codes), labels),
        pd.Series(observed, labels),
        pd.Series(expected, labels),
        pd.DataFrame(variance, labels, labels),
        chisq,
        df,
        float(chdtrc(df, chisq)),
    )
