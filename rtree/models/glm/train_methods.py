"""`train`'s method "glm"."""

from typing import Any

import numpy as np
import pandas as pd

from rtree.base.arrays import Floats
from rtree.base.errors import ArgumentError
from rtree.frame.model_frame import ModelFrame
from rtree.models.fit import Fit
from rtree.models.glm.design import INTERCEPT
from rtree.models.glm.entry import glm
from rtree.models.train_method import Method, Prediction, Setting


class Linear(Method):
    needs_dummies = True

    def importance(self, fit: Any) -> pd.DataFrame:
        tests = fit.summary().coefficients.drop(INTERCEPT, errors="ignore")
        return tests.iloc[:, 2].dropna().abs().to_frame("Overall")


class Generalised(Linear):
    label = "Generalized Linear Model"
    function = staticmethod(glm)

    def fit(self, rows: ModelFrame, setting: Setting, arguments: dict[str, Any]) -> Fit:
        has_classes = bool(rows.schema.response and rows.schema.response.levels)
        fit = self.call(rows, {"family": "binomial" if has_classes else "gaussian"} | arguments)
        if bool(fit.classes) != has_classes:
            raise ArgumentError(
                "family does not suit the response. Classes need a binomial family, which needs "
                "classes: write factor(y) on the left of the formula."
            )
        return fit

    def predict(self, fit: Any, x: Floats, setting: Setting | None = None) -> Prediction:
        prediction = super().predict(fit, x)
        if prediction.probabilities is not None:
            # R parity: the second class wins a tie.
            np.putmask(prediction.values, prediction.probabilities[:, 1] == 0.5, 1)
        return prediction


METHODS = {"glm": Generalised()}
