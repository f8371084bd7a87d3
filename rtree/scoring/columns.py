"""The columns that a model adds to its rows, and the score by which it ranks them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rtree.base.arrays import Floats
from rtree.base.errors import ArgumentError, warn
from rtree.inspection.shapley import explain
from rtree.metrics.policy import Policy
from rtree.scoring.inputs import Inputs

FLAG, GAIN = "flag", "expected_gain"


@dataclass(frozen=True)
class AddedColumns:
    """A model without a policy adds its predictions. A call list adds what a caller needs."""

    inputs: Inputs
    event: int | None = None  # the class by which rows are ranked
    is_call_list: bool = False
    n_reasons: int = 0

    def priorities(self, frame: pd.DataFrame, outputs: Floats) -> Floats:
        return priority(self.inputs.fit.policy, outputs[:, self.event], self.inputs.values(frame))

    def columns(self, frame: pd.DataFrame, outputs: Floats) -> pd.DataFrame:
        fit = self.inputs.fit
        if fit.policy and self.event is not None:
            chances, values = outputs[:, self.event], self.inputs.values(frame)
            added: dict[str, Any] = {f"prob_{fit.classes[self.event]}": chances}
            flags = fit.policy.flags(chances, values)
            added[FLAG] = pd.arrays.BooleanArray(flags, np.isnan(chances))
            if stakes := fit.policy.stakes:
                added[GAIN] = stakes.expected_gain(chances, values)
        else:
            added = self._predictions(frame, outputs)
            if self.is_call_list:
                codes = added["prediction"].cat.codes.to_numpy()
                added[FLAG] = pd.arrays.BooleanArray(codes == self.event, codes < 0)
        if self.n_reasons:
            added |= self._reasons(frame)
        return pd.DataFrame(added, frame.index, copy=False)

    def _predictions(self, frame: pd.DataFrame, outputs: Floats) -> dict[str, Any]:
        fit = self.inputs.fit
        added = {"prediction": fit.predict_classes(frame) if fit.classes else outputs[:, 0]}
        added |= {f"prob_{level}": outputs[:, at] for at, level in enumerate(fit.classes)}
        if fit.has_survival_curves:
            added["median"] = fit.predict(frame, "median")
        if (rule := fit.reasons(frame)) is not None:
            added["reason"] = rule
        return added

    def _reasons(self, frame: pd.DataFrame) -> dict[str, Any]:
        fit, names = self.inputs.fit, [f"reason_{n + 1}" for n in range(self.n_reasons)]
        if len(frame):
            try:
                found = explain(fit, frame, None if self.event is None else fit.classes[self.event])
            except ArgumentError:  # Such a model needs its training rows.
                warn("There are no reasons: this model does not hold the sizes of its nodes.")
            else:
                return dict(found.reasons(self.n_reasons).items())
        return dict.fromkeys(names, pd.Series("", frame.index, str))


def priority(policy: Policy | None, chances: Floats, values: Floats | None) -> Floats:
    """Return what ranks the rows: the expected gain, or else the event's probability."""
    return policy.stakes.expected_gain(chances, values) if policy and policy.stakes else chances


def number_formats(names: list[str]) -> dict[str, str]:
    """Say how a workbook should show the added columns."""
    shown = {"prob_": "0.0%", GAIN: "#,##0.00"}
    return {name: own for name in names for start, own in shown.items() if name.startswith(start)}
