"""What `report` returns."""

import warnings
from dataclasses import dataclass
from html import escape
from typing import Any

import pandas as pd

from rtree.base.arguments import checked
from rtree.base.errors import RtreeWarning
from rtree.frame.schema import Schema
from rtree.models.attribution import outcome_name
from rtree.models.fit import Fit
from rtree.reporting.contenders.contender import Contender
from rtree.reporting.contenders.learners import TITLES, probabilities
from rtree.reporting.screening.findings import (
    LEAK,
    REPEATS,
)
from rtree.reporting.validation import Validation
from rtree.resampling.calibrated.fit import CalibratedFit


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Report:
    """The result of `report`. Models are keyed "tree", "glm", "gbm" and "forest" throughout.

    Attributes:
        html: The page.
        best: The key of the model that was chosen.
        model: That model, fitted again to all rows and calibrated, with its cutoff, costs and
            benefits. This is the one to `save`.
        positive: The event class.
        cutoff: The probability at or above which the best model flags a row.
        models: A dict of the fits that were tested.
        split: The part that each row is in: "training", "tuning", "test" or "unused".
        checks: What was found in the data, and what was done about it.
        comparison: Each model's scores.
        predictions: Each model's probability of the event for the test rows.
        calibration: Predicted beside observed rates.
        importance: How much each predictor matters.
        partial_dependence: A dict of how the prediction changes with each leading predictor.
        driver_rates: The observed and the predicted rate of the test rows, in bands of each leading
            predictor.
        segments: The groups of rows that the tree finds, with their rules and rates.
        profit: The profit per 1,000 test rows. None without a cost and a benefit.
        top_driver, auc_without_top_driver: The leading predictor, if any helps, and the test AUC of
            the chosen kind of model without it.
        auc_with_leaks: That AUC with the likely leaks put back. None if there are none.
        seed: The seed that repeats the report.

    Methods:
        predict
    """

    html: str
    # The event class, and the model that was chosen.
    positive: Any
    best: str
    # That model, fitted again to all rows and calibrated, with its cutoff and stakes.
    model: CalibratedFit
    validation: Validation
    # The part that each row is in: "training", "tuning", "test" or "unused".
    split: pd.Series
    checks: pd.DataFrame
    comparison: pd.DataFrame
    # Each model's probability of the event for the test rows.
    predictions: pd.DataFrame
    calibration: pd.DataFrame
    importance: pd.DataFrame
    partial_dependence: dict[str, pd.Series]
    # The observed and the predicted rate of the test rows, in bands of each leading predictor.
    driver_rates: pd.DataFrame
    segments: pd.DataFrame
    # Per 1,000 test rows. None without a cost and a benefit.
    profit: pd.DataFrame | None
    seed: int
    # The fits that were tested, which score and save like any other.
    models: dict[str, Fit]
    # The test AUC of the chosen kind of model with the likely leaks put back. None without any.
    auc_with_leaks: float | None
    # The leading predictor, if any helps, and the test AUC of the chosen kind of model without it.
    top_driver: str | None
    auc_without_top_driver: float | None
    _schema: Schema
    _contenders: dict[str, Contender]

    @property
    def cutoff(self) -> float:
        """The probability at or above which the best model flags a row."""
        return float(self.comparison.loc[self.best, "cutoff"])

    @checked
    def predict(self, newdata: Any) -> pd.DataFrame:
        """Return each tested model's probability of the event, for each row of `newdata`."""
        x, index = self._schema.encode(newdata)
        with warnings.catch_warnings(action="ignore", category=RtreeWarning):
            return probabilities(self._contenders, x).set_axis(index)

    def __repr__(self) -> str:
        response = self._schema.response
        assert response is not None
        lines = [
            f"Report on {outcome_name(response, self._contenders[self.best].event)}: "
            f"{len(self.split):,} rows, {len(self.predictions):,} held out for testing"
        ]
        for model, row in self.comparison.iterrows():
            interval = f" ({row['auc_low']:.3f} to {row['auc_high']:.3f})"
            lines.append(
                f"  {TITLES[model]:<20} AUC {row['auc']:.3f}"
                + interval * pd.notna(row["auc_low"])
                + "  <- chosen" * (model == self.best)
            )
        if drivers := self.importance.index[self.importance["low"] > 0].tolist():
            lines.append(f"Main drivers: {', '.join(drivers[:3])}")
        if self.top_driver is not None:
            lines.append(
                f"  Without {self.top_driver}, the AUC would be {self.auc_without_top_driver:.3f}"
            )
        if leaks := self.checks.loc[self.checks["check"] == LEAK, "column"].tolist():
            lines.append(f"Likely leaks: {', '.join(leaks)}")
        if self.auc_with_leaks is not None:
            lines.append(
                f"  With those that were left out, the AUC would be {self.auc_with_leaks:.3f}"
            )
        if self.validation.sampled:
            lines.append(self.validation.sampled.sentence())
        if self.validation.kind != "random":
            lines += list(self.validation.sentences(self.split.value_counts().to_dict()))[:-1]
        lines += self.checks.loc[self.checks["check"] == REPEATS, "detail"].tolist()
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and the notebook's apart.
        style = "width: 100%; height: 720px; border: 0"
        return (
            f'<iframe sandbox title="Report" style="{style}" srcdoc="{escape(self.html)}"></iframe>'
        )
