"""`train`'s method "rf"."""

from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from rtree.base.arguments import check_number
from rtree.base.arrays import Floats
from rtree.frame.model_frame import ModelFrame
from rtree.growing.forest.r_stream.new_rows import draw_classes
from rtree.metrics.confusion import kappa
from rtree.models.entry_point import with_arguments
from rtree.models.forest.entry import randomForest
from rtree.models.forest.fit import ForestFit
from rtree.models.forest.fitting import fit_forest
from rtree.models.forest.options import ForestOptions, count_classes, read_mtry
from rtree.models.train_method import Grid, Method, Prediction, Setting
from rtree.rcompat.random import borrow_stream, draw_positions
from rtree.trees.combination import winners

FEWEST_VARIABLES_FOR_POWERS = 500


class RandomForest(Method):
    label = "Random Forest"
    function = staticmethod(randomForest)
    parameters: ClassVar = {"mtry": "Randomly Selected Predictors"}

    @property
    def argument_names(self) -> list[str]:
        return list(ForestOptions.__dataclass_fields__)

    def default_grid(self, rows: ModelFrame, length: int) -> Grid:
        p = len(rows.x)
        if length == 1 or p == 1:
            return [{"mtry": read_mtry(None, p, count_classes(rows.schema.response))}]
        if p < FEWEST_VARIABLES_FOR_POWERS:
            return [{"mtry": int(mtry)} for mtry in np.linspace(2, p, min(length, p))]
        return [{"mtry": int(2**power)} for power in np.linspace(1, np.log2(p), length)]

    def random_grid(self, rows: ModelFrame, length: int) -> Grid:
        return [{"mtry": int(at) + 1} for at in draw_positions(len(rows.x), length, True)]

    def complexity(self, setting: Setting) -> tuple[float, ...]:
        return (check_number("mtry", setting["mtry"]),)

    def fit(self, rows: ModelFrame, setting: Setting, arguments: dict[str, Any]) -> ForestFit:
        fit = fit_forest(rows, replace(ForestOptions(**arguments | setting), keep_forest=True))
        return with_arguments(fit, randomForest, arguments | setting)

    def predict(self, fit: ForestFit, x: Floats, setting: Setting | None = None) -> Prediction:
        return _predicted(fit, fit.outputs(x))

    def predict_held_out(
        self, rows: ModelFrame, x: Floats, group: Grid, arguments: dict[str, Any]
    ) -> list[Prediction]:
        fit = _grow(rows, group[0], arguments)
        prediction = _predicted(fit, outputs := fit.outputs(x, arguments["n_jobs"]))
        if fit.classes and fit.seed is None:
            with borrow_stream() as stream:
                draw_classes(stream, outputs / fit.plan.cutoff, prediction.values)
        return [prediction]

    def score_out_of_bag(
        self, rows: ModelFrame, setting: Setting, arguments: dict[str, Any]
    ) -> dict[str, float]:
        fit: Any = _grow(rows, setting, arguments)
        if not fit.classes:
            return {"RMSE": fit.mse.iloc[-1] ** 0.5, "Rsquared": fit.rsq.iloc[-1]}
        counts = fit.confusion.iloc[:, :-1].to_numpy()
        return {"Accuracy": 1 - fit.err_rate.iloc[-1, 0], "Kappa": kappa(counts)}

    def importance(self, fit: ForestFit) -> pd.DataFrame:
        table = fit.importance_measures.scaled()
        if fit.permutation_mean is None or not fit.classes:
            return table.iloc[:, 0].to_frame("Overall")
        table = table.iloc[:, :-2].copy()
        if len(fit.classes) == 2:
            table.iloc[:, 0] = table.iloc[:, 1] = table.mean(axis="columns")
        return table


def _grow(rows: ModelFrame, setting: Setting, arguments: dict[str, Any]) -> ForestFit:
    options = ForestOptions(**arguments | setting)
    lean = replace(options, proximity=False, oob_prox=None, keep_inbag=False, keep_forest=True)
    return fit_forest(rows, lean)


def _predicted(fit: ForestFit, outputs: Floats) -> Prediction:
    if not fit.classes:
        return Prediction(outputs[:, 0])
    return Prediction(winners(outputs, fit.cutoff).astype(np.float64), outputs)


METHODS = {"rf": RandomForest()}
