"""`train`'s method "lm"."""

from typing import Any, ClassVar

from rtree.base.arguments import check_flag
from rtree.frame.model_frame import ModelFrame
from rtree.models.fit import Fit
from rtree.models.glm.train_methods import Linear
from rtree.models.lm.entry import lm
from rtree.models.train_method import Grid, Setting


class LeastSquares(Linear):
    label = "Linear Regression"
    function = staticmethod(lm)
    parameters: ClassVar = {"intercept": "Intercept"}

    def default_grid(self, rows: ModelFrame, length: int) -> Grid:
        return [{"intercept": True}]

    def random_grid(self, rows: ModelFrame, length: int) -> Grid:
        return self.default_grid(rows, length)

    def fit(self, rows: ModelFrame, setting: Setting, arguments: dict[str, Any]) -> Fit:
        has_intercept = check_flag("intercept", setting["intercept"])
        return self.call(rows, arguments, "." if has_intercept else ". - 1")


METHODS = {"lm": LeastSquares()}
