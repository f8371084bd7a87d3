"""`train`'s method "ctree": caret's grid, with partykit's trees where caret has party's."""

from typing import Any, ClassVar

import numpy as np

from rtree.base.arguments import check_number
from rtree.base.arrays import Floats
from rtree.base.errors import ArgumentError
from rtree.frame.model_frame import ModelFrame
from rtree.growing.conditional.grow import CtreeControl
from rtree.models.conditional.control import choose_control
from rtree.models.conditional.entry import ctree
from rtree.models.conditional.fit import fit_ctree
from rtree.models.fit import Fit
from rtree.models.train_method import Grid, Method, Prediction, Setting
from rtree.rcompat.random import runif


class Conditional(Method):
    label = "Conditional Inference Tree"
    function = staticmethod(ctree)
    parameters: ClassVar = {"mincriterion": "1 - P-Value Threshold"}

    def default_grid(self, rows: ModelFrame, length: int) -> Grid:
        return [{"mincriterion": value} for value in np.linspace(0.99, 0.01, length).tolist()]

    def random_grid(self, rows: ModelFrame, length: int) -> Grid:
        return [{"mincriterion": float(value)} for value in runif(length)]

    def complexity(self, setting: Setting) -> tuple[float, ...]:
        return (-check_number("mincriterion", setting["mincriterion"], 0, 1),)

    def fit(self, rows: ModelFrame, setting: Setting, arguments: dict[str, Any]) -> Fit:
        return self.call(rows, {"control": _control(setting, arguments)})

    def predict_held_out(
        self, rows: ModelFrame, x: Floats, group: Grid, arguments: dict[str, Any]
    ) -> list[Prediction]:
        return [self.predict(fit_ctree(rows, _control(own, arguments)), x) for own in group]


def _control(setting: Setting, arguments: dict[str, Any]) -> CtreeControl:
    """As in caret, the tuned value replaces that of a `control`."""
    if "alpha" in arguments:
        raise ArgumentError("train tunes mincriterion, which is 1 - alpha. Give it in tuneGrid.")
    direct = dict(arguments)
    return choose_control(direct.pop("control", None), direct)._replace(**setting)


METHODS = {"ctree": Conditional()}
