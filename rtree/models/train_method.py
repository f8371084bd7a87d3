"""What `train` needs to know of a learner.

A learner's folder has a `train_methods.py` whose `METHODS` holds a `Method` by caret's name for it,
and its registry entry lists those names.
"""

import inspect
from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd

from rtree.base.arrays import Floats
from rtree.base.errors import ArgumentError
from rtree.frame.decoding import decoded
from rtree.frame.model_frame import ModelFrame
from rtree.models.fit import Fit
from rtree.rcompat.labels import quote_name

Setting = dict[str, Any]  # a value for each tuning parameter
Grid = list[Setting]


class Prediction(NamedTuple):
    values: Floats  # numbers or class codes; NaN where there is no prediction
    probabilities: Floats | None = None  # [row, class]


class Method:
    """A learner with its tuning parameters. A subclass overrides only what differs.

    `arguments` are the extra ones given to `train`, with ``seed`` and ``n_jobs`` if the learner has
    them. The learner must code factors with all their levels, unless it `needs_dummies`.
    """

    label: ClassVar[str]  # caret's title
    function: Callable[..., Fit]  # a staticmethod
    # The label of each tuning parameter, in caret's order.
    parameters: ClassVar[dict[str, str]] = {}
    needs_dummies: ClassVar[bool] = False
    last_wins_ties: ClassVar[bool] = False

    @property
    def argument_names(self) -> list[str]:
        return list(inspect.signature(self.function).parameters)

    @property
    def printed_parameters(self) -> list[str]:
        """The tuning parameters in the order of the printed results, which are sorted by them."""
        return list(self.parameters)

    def default_grid(self, rows: ModelFrame, length: int) -> Grid:
        return [{}]

    def random_grid(self, rows: ModelFrame, length: int) -> Grid:
        if self.parameters:
            raise ArgumentError(f'{self.label} has no search="random". Give a tuneGrid instead.')
        return [{}]

    def complexity(self, setting: Setting) -> tuple[float, ...]:
        """Return a key that sorts the simplest setting first."""
        return tuple(setting.values())

    def shared_fits(self, grid: Grid) -> list[list[int]]:
        """Group the positions of the settings that one fit serves, with the one to fit first.

        R parity: each group gets a seed, in this order.
        """
        return [[position] for position in range(len(grid))]

    def fit(self, rows: ModelFrame, setting: Setting, arguments: dict[str, Any]) -> Fit:
        return self.call(rows, arguments | setting)

    def as_tuned(self, fit: Any) -> Fit:
        """Return the final fit, changed so that its own predictions use the tuned setting."""
        return fit

    def predict(self, fit: Any, x: Floats, setting: Setting | None = None) -> Prediction:
        """Predict coded rows, with no random draws. `setting` is any that shares this fit."""
        outputs = fit.outputs(x)
        if not fit.classes:
            return Prediction(outputs[:, 0])
        best = outputs.argmax(axis=1)
        if self.last_wins_ties:
            best = len(fit.classes) - 1 - outputs[:, ::-1].argmax(axis=1)
        return Prediction(np.where(np.isnan(outputs[:, 0]), np.nan, best), outputs)

    def predict_held_out(
        self, rows: ModelFrame, x: Floats, group: Grid, arguments: dict[str, Any]
    ) -> list[Prediction]:
        """Fit a resample's `rows`, and predict `x` for each setting of a group."""
        fit = self.fit(rows, group[0], arguments)
        return [self.predict(fit, x, setting) for setting in group]

    def score_out_of_bag(
        self, rows: ModelFrame, setting: Setting, arguments: dict[str, Any]
    ) -> dict[str, float]:
        raise ArgumentError(f'{self.label} has no out-of-bag score. Use trainControl("cv").')

    def importance(self, fit: Any) -> pd.DataFrame:
        """Return what `varImp` gives for a bare fit."""
        return fit.variable_importance.reindex(fit.schema.names, fill_value=0).to_frame("Overall")

    def call(self, rows: ModelFrame, arguments: dict[str, Any], terms: str = ".") -> Fit:
        """Call the learner's public function on coded rows."""
        response, predictors = rows.response, rows.schema.predictors
        columns = {own.name: decoded(own, x) for own, x in zip(predictors, rows.x, strict=True)}
        name = ".outcome" if response.name in columns else response.name
        columns[name] = rows.y.astype(np.int64) if response.is_integer else rows.y
        if response.levels:
            columns[name] = pd.Categorical.from_codes(rows.y.astype(int), dtype=response.dtype)
        weights = {} if rows.weights is None else {"weights": rows.weights}
        data = pd.DataFrame(columns, rows.index)
        return self.function(f"{quote_name(name)} ~ {terms}", data=data, **weights, **arguments)
