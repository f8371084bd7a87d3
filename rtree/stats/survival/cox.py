"""Cox's model, the usual yardstick for a survival tree."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.special import chdtrc, ndtr, ndtri

from rtree.base.arguments import check_choice, check_number, checked
from rtree.base.errors import DataError, FormulaError
from rtree.frame.model_frame import ModelFrame
from rtree.frame.schema import Unseen
from rtree.frame.unused_levels import drop_unused_levels
from rtree.models.glm.design import Design
from rtree.printing.survival import format_cox, format_cox_summary
from rtree.printing.tables import Printout
from rtree.stats.survival.pairs import Concordance, count_pairs
from rtree.stats.survival.partial_likelihood import estimate
from rtree.stats.survival.rows import timed_rows


class CoxSummary(Printout):
    """The summary of `coxph`: text, with R's tables.

    Attributes:
        coefficients: A row per coefficient, with its hazard ratio, standard error and test.
        conf_int: The hazard ratios, their reciprocals and their limits.
        concordance: Harrell's C on the training rows, and its standard error.
    """

    coefficients: pd.DataFrame
    conf_int: pd.DataFrame
    concordance: pd.Series


@dataclass(frozen=True, eq=False, repr=False)
class CoxModel:
    """The result of `coxph`. It is not a `Fit`, so `save` and `to_sql` refuse it.

    Attributes:
        coefficients: The logarithms of the hazard ratios.
        var: Their covariance.
        loglik: The partial log-likelihood, without and with the predictors.
        n_events: The number of events.
        score, wald_test: The statistics of the score test and of Wald's.
        means: Where each column is centred: at its mean, or at 0 if it holds only -1, 0 and 1.

    Methods:
        predict, summary
    """

    call: str
    rows: ModelFrame
    design: Design
    coefficients: pd.Series
    var: pd.DataFrame
    loglik: tuple[float, float]
    score: float
    wald_test: float
    means: pd.Series

    @checked
    def predict(
        self, newdata: Any = None, type: Literal["lp", "risk"] = "lp", *, unseen: Unseen = "warn"
    ) -> pd.Series:
        """Predict each row's hazard, relative to that of a row at `means`.

        Args:
            newdata: The rows. By default, the training rows.
            type: "risk" is the ratio, and "lp" its logarithm.
            unseen: An unseen level gives NaN, with a warning, unless this is "error".
        """
        check_choice("type", type, ("lp", "risk"))
        x, index = self.rows.x, self.rows.index
        if newdata is not None:
            x, index = self.rows.schema.encode(newdata, np.arange(len(x)), unseen)
        start = -self.means @ self.coefficients
        scores = self.design.times(x, np.append(start, self.coefficients))
        return pd.Series(scores if type == "lp" else np.exp(scores), index, name=type)

    @checked
    def summary(self, conf_int: float = 0.95) -> CoxSummary:
        """Return the coefficients, the hazard ratios and the tests of the whole model.

        Args:
            conf_int: The level of the ratios' limits.
        """
        tests, coefficients = self._tests, self.coefficients
        margin = ndtri((1 + check_number("conf_int", conf_int, 0, 1)) / 2) * tests["se(coef)"]
        level = f"{conf_int:g}".removeprefix("0")
        logs = {"exp(coef)": coefficients, "exp(-coef)": -coefficients}
        logs |= {f"lower {level}": coefficients - margin, f"upper {level}": coefficients + margin}
        with np.errstate(over="ignore"):
            ratios = np.exp(pd.DataFrame(logs))
        whole = [self._test(own) for own in (self._ratio, self.wald_test, self.score)]
        pairs = self.pairs()
        agreement = pd.Series([pairs.concordance, pairs.var**0.5], ["C", "se(C)"])
        text = format_cox_summary(self.call, self._sizes, tests, ratios, agreement, whole)
        result = CoxSummary(text)
        result.coefficients, result.conf_int, result.concordance = tests, ratios, agreement
        return result

    def pairs(self) -> Concordance:
        return count_pairs(self.rows, -self.predict().to_numpy())

    def __repr__(self) -> str:
        return format_cox(self.call, self._sizes, self._tests, self._test(self._ratio))

    @property
    def n_events(self) -> int:
        return int(self.rows.y[:, 1].sum())

    @property
    def _tests(self) -> pd.DataFrame:
        values, errors = self.coefficients, np.sqrt(np.diag(self.var))
        with np.errstate(over="ignore"):
            columns = {"coef": values, "exp(coef)": np.exp(values), "se(coef)": errors}
        z = values / errors
        return pd.DataFrame(columns | {"z": z, "Pr(>|z|)": 2 * ndtr(-abs(z))})

    @property
    def _ratio(self) -> float:
        return 2 * (self.loglik[1] - self.loglik[0])

    @property
    def _sizes(self) -> tuple[int, int, int]:
        return len(self.rows.y), self.n_events, self.rows.n_dropped

    def _test(self, statistic: float) -> tuple[float, int, float]:
        df = len(self.coefficients)
        return statistic, df, float(chdtrc(df, statistic))


@checked
def coxph(
    formula: str,
    data: Any = None,
    *,
    subset: Any = None,
    ties: Literal["efron", "breslow"] = "efron",
) -> CoxModel:
    """Fit Cox's proportional hazards model.

    Args:
        formula: Such as ``"Surv(time, status) ~ age + sex"``.
        data: A data frame. Rows with a missing value are dropped.
        subset: The rows to use.
        ties: How events at the same time are counted.

    Returns:
        The model, which prints, predicts and has a summary.

    >>> import rtree as rt
    >>> churn = rt.data("mlc_churn").head(500)
    >>> cox = rt.coxph("Surv(account_length, churn == 'yes') ~ international_plan", churn)
    >>> bool(cox.coefficients.iloc[0] > 0)
    True
    """
    is_efron = check_choice("ties", ties, ("efron", "breslow")) == "efron"
    parsed, rows = timed_rows(formula, data, subset)
    rows = drop_unused_levels(rows)
    if not parsed.terms or not parsed.intercept:
        raise FormulaError(f"{parsed.text!r} must name a predictor, and have no - 1 or 0.")
    if not rows.y[:, 1].any():
        raise DataError(f"{rows.response.name} has no events.")
    design = Design.plan(parsed, rows.schema.predictors)
    names = list(design.column_names[1:])
    columns = np.hstack([block[1:] for _, block in design.blocks(rows.x)])
    found = estimate(columns, rows.y, names, is_efron)
    is_dummy = ((columns == 0) | (np.abs(columns) == 1)).all(axis=1)
    return CoxModel(
        f"coxph(formula = {parsed.text})",
        rows,
        design,
        pd.Series(found.coefficients, names),
        pd.DataFrame(found.variance, names, names),
        found.logliks,
        found.score_test,
        found.wald_test,
        pd.Series(np.where(is_dummy, 0, columns.mean(axis=1)), names),
    )
