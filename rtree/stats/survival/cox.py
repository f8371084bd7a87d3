"""Cox's model, the usual yardstick for a survival tree, and `concordance`."""

import warnings
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.special import chdtrc, ndtr, ndtri

from rtree.base.arguments import check_choice, check_flag, check_number, checked
from rtree.base.arrays import Floats
from rtree.base.errors import DataError, FormulaError, warn
from rtree.base.messages import listing
from rtree.frame.model_frame import ModelFrame
from rtree.frame.schema import Unseen
from rtree.frame.unused_levels import drop_unused_levels
from rtree.models.glm.design import Design
from rtree.printing.survival import format_cox, format_cox_summary
from rtree.printing.tables import Printout
from rtree.stats.survival.pairs import Concordance, count_pairs
from rtree.stats.survival.rows import timed_rows

# In standard deviations of its column. A coefficient this uncertain is running off to infinity.
LARGEST_ERROR = 100


class CoxSummary(Printout):
    """The summary of `coxph`: text, with R's tables."""

    coefficients: pd.DataFrame
    conf_int: pd.DataFrame
    concordance: pd.Series


@dataclass(frozen=True, eq=False, repr=False)
class CoxModel:
    """The result of `coxph`. It is not a `Fit`, so it cannot be saved or written as SQL.

    Attributes:
        coefficients: The logarithms of the hazard ratios.
        var: Their covariance.
        loglik: The partial log-likelihood, without and with the predictors.
        n_events: The number of events.
        score: The statistic of the score test.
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
        wald = float(coefficients @ np.linalg.solve(self.var, coefficients))
        whole = [self._test(own) for own in (self._ratio, wald, self.score)]
        pairs = concordance(self)
        agreement = pd.Series([pairs.concordance, pairs.var**0.5], ["C", "se(C)"])
        text = format_cox_summary(self.call, self._sizes, tests, ratios, agreement, whole)
        result = CoxSummary(text)
        result.coefficients, result.conf_int, result.concordance = tests, ratios, agreement
        return result

    def __repr__(self) -> str:
        return format_cox(self.call, self._sizes, self._tests, self._test(self._ratio))

    @property
    def n_events(self) -> int:
        return int(self.rows.y[:, 1].sum())

    @property
    def _tests(self) -> pd.DataFrame:
        values, errors = self.coefficients, np.sqrt(np.diag(self.var))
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
    from statsmodels.duration.hazard_regression import PHReg

    parsed, rows = timed_rows(formula, data, subset)
    rows = drop_unused_levels(rows)
    if not parsed.terms or not parsed.intercept:
        raise FormulaError(f"{parsed.text!r} must name a predictor, and have no - 1 or 0.")
    if not rows.y[:, 1].any():
        raise DataError(f"{rows.response.name} has no events.")
    design = Design.plan(parsed, rows.schema.predictors)
    names = list(design.column_names[1:])
    columns = np.hstack([block[1:] for _, block in design.blocks(rows.x)])
    scaled, spreads = _standardised(columns, names)
    time, status = rows.y.T
    times = np.unique(time, return_inverse=True)[1] + 1  # PHReg refuses negative times.
    model = PHReg(times, scaled.T, status, ties=check_choice("ties", ties, ("efron", "breslow")))
    null = np.zeros(len(names))
    try:
        with warnings.catch_warnings(action="ignore"):
            found = model.fit(maxiter=20).params
            variance = np.linalg.inv(-model.hessian(found))
    except np.linalg.LinAlgError:
        found = variance = np.full(len(names), np.nan)
    if not np.isfinite(variance).all():
        raise DataError("The coefficients cannot be estimated from so few events. Use fewer terms.")
    errors = np.sqrt(np.abs(np.diag(variance)))
    if runaway := [name for name, own in zip(names, errors, strict=True) if own > LARGEST_ERROR]:
        warn(f"The coefficient of {listing(runaway)} may be infinite, as if a level has no events.")
    slope = model.score(null)
    is_dummy = np.isin(columns, (-1, 0, 1)).all(axis=1)
    return CoxModel(
        f"coxph(formula = {parsed.text})",
        rows,
        design,
        pd.Series(found / spreads, names),
        pd.DataFrame(variance / np.outer(spreads, spreads), names, names),
        (model.loglike(null), model.loglike(found)),
        float(slope @ np.linalg.solve(-model.hessian(null), slope)),
        pd.Series(np.where(is_dummy, 0, columns.mean(axis=1)), names),
    )


def _standardised(columns: Floats, names: list[str]) -> tuple[Floats, Floats]:
    spreads = columns.std(axis=1)
    scaled = (columns - columns.mean(axis=1)[:, None]) / np.where(spreads, spreads, 1)[:, None]
    own_parts = np.abs(np.diag(np.linalg.qr(scaled.T, mode="r")))
    own_parts = np.pad(own_parts, (0, len(names) - len(own_parts)))
    if aliased := [name for name, own in zip(names, own_parts, strict=True) if own < 1e-6]:
        raise DataError(f"{listing(aliased)} is constant or repeats other terms. Leave it out.")
    return scaled, spreads


@checked
def concordance(
    object: str | CoxModel, data: Any = None, *, subset: Any = None, reverse: bool = False
) -> Concordance:
    """Measure how well a score orders survival times: Harrell's C.

    Args:
        object: A formula such as ``"Surv(time, status) ~ score"``, or a result of `coxph`.
        data: The formula's data frame. Rows with a missing value are dropped.
        subset: The rows to use.
        reverse: Whether a high score means a short time, as with a hazard.

    Returns:
        The concordance, with its variance and the counts of pairs.

    >>> import rtree as rt
    >>> rows = {"time": [1, 2, 3, 4], "status": [1, 1, 0, 1], "risk": [9, 2, 5, 1]}
    >>> rt.concordance("Surv(time, status) ~ risk", rows, reverse=True).concordance
    0.8
    """
    if isinstance(object, CoxModel):
        if data is not None or subset is not None or reverse:
            raise FormulaError("To score other rows, write a formula with the model's predictions.")
        return count_pairs(object.rows, -object.predict().to_numpy())
    parsed, rows = timed_rows(object, data, subset)
    if len(rows.x) != 1 or (rows.schema.predictors[0].levels[2:] and not rows.schema.is_ordered[0]):
        raise FormulaError(f"{parsed.text!r} must have one score on its right.")
    return count_pairs(rows, -rows.x[0] if check_flag("reverse", reverse) else rows.x[0])
