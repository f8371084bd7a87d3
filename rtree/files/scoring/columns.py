"""The columns that a model adds to its rows, and the score by which it ranks them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rtree.base.arrays import Floats
from rtree.files.scoring.inputs import Inputs

FLAG, GAIN = "flag", "expected_gain"


@dataclass(frozen=True)
class Added:
    """A model without a policy adds its predictions. A call list adds what a caller needs."""

    inputs: Inputs
    event: int | None = None  # the class by which rows are ranked
    is_call_list: bool = False
    n_reasons: int = 0

    def scores(self, frame: pd.DataFrame) -> tuple[Floats, Floats]:
        """Return the event's probability, and what ranks the rows: that, or the expected gain."""
        fit = self.inputs.fit
        chances = fit.predict_probabilities(frame).to_numpy()[:, self.event]
        if not (fit.policy and fit.policy.stakes):
            return chances, chances
        return chances, fit.policy.stakes.expected_gain(chances, self.inputs.values(frame))

    def columns(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The first column is missing where a row has no score."""
        fit = self.inputs.fit
        if fit.policy and self.event is not None:
            chances, gains = self.scores(frame)
            added: dict[str, Any] = {f"prob_{fit.classes[self.event]}": chances}
            flags = fit.policy.flags(chances, self.inputs.values(frame))
            added[FLAG] = pd.arrays.BooleanArray(flags, np.isnan(chances))
            added |= {GAIN: gains} if fit.policy.stakes else {}
        else:
            added = self._predictions(frame)
            if self.is_call_list:
                codes = added["prediction"].cat.codes.to_numpy()
                added[FLAG] = pd.arrays.BooleanArray(codes == self.event, codes < 0)
        if self.n_reasons:
            added |= self._reasons(frame)
        return pd.DataFrame(added, frame.index, copy=False)

    def _predictions(self, frame: pd.DataFrame) -> dict[str, Any]:
        fit = self.inputs.fit
        if fit.classes:
            added = {"prediction": fit.predict_classes(frame)}
            chances = fit.predict_probabilities(frame).to_numpy().T
            added |= {f"prob_{level}": own for level, own in zip(fit.classes, chances, strict=True)}
        else:
            added = {"prediction": fit.predict_numbers(frame)}
        if fit.has_survival_curves:
            added["median"] = fit.predict(frame, "median")
        if (rule := fit.reasons(frame)) is not None:
            added["reason"] = rule
        return added

    def _reasons(self, frame: pd.DataFrame) -> dict[str, Any]:
        return {}


def number_formats(names: list[str]) -> dict[str, str]:
    """Say how a workbook should show the added columns."""
    shown = {"prob_": "0.0%", GAIN: "#,##0.00"}
    return {name: own for name in names for start, own in shown.items() if name.startswith(start)}
