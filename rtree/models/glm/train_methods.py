"""`train`'s method "glm"."""

from dataclasses import replace
from typing import Any

import pandas as pd

from rtree.base.errors import ArgumentError
from rtree.frame.model_frame import ModelFrame
from rtree.models.fit import Fit
from rtree.models.glm.design import INTERCEPT
from rtree.models.glm.entry import glm
from rtree.models.train_method import Method, Setting


class Linear(Method):
    needs_dummies = True

    def importance(self, fit: Any) -> pd.DataFrame:
        tests = fit.summary().coefficients.drop(INTERCEPT, errors="ignore")
        return tests.iloc[:, 2].dropna().abs().to_frame("Overall")


class Generalised(Linear):
    label = "Generalized Linear Model"
    function = staticmethod(glm)
    last_wins_ties = True  # R parity: a probability of 0.5 gives the second class.

    def fit(self, rows: ModelFrame, setting: Setting, arguments: dict[str, Any]) -> Fit:
        response = rows.response
        family = "binomial" if response.levels else "gaussian"
        fit: Any = self.call(rows, {"family": family} | arguments)
        if response.levels and not fit.classes:
            raise ArgumentError(f"{response.name} holds classes, so family must be binomial.")
        if fit.classes and not response.levels:
            # R parity: the numbers 0 and 1 are scored as numbers, whatever the family.
            schema = replace(fit.schema, response=response)
            training = replace(fit.training, schema=schema)
            return replace(fit, schema=schema, training=training, class_codes=())
        return fit


METHODS = {"glm": Generalised()}
