"""The result of any test: R's class "htest"."""

from dataclasses import dataclass
from typing import Literal

import pandas as pd

from rtree.printing.htest import format_htest, format_hypothesis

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
