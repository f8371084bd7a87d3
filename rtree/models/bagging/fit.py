"""Trees from `bagging`."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from rtree.base.arguments import checked
from rtree.base.arrays import Floats, Ints
from rtree.base.errors import ArgumentError
from rtree.frame.model_frame import ModelFrame
from rtree.growing.ensembles.bagging import draw_sample
from rtree.growing.forest.tally import HeldOutResults
from rtree.models.cart_ensemble import CartEnsembleFit
from rtree.models.fit import Fit
from rtree.rcompat.number_format import format_number, r_round
from rtree.trees.combination import Mean, Vote

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PRUNED_NOTE = "Each tree was pruned on its out-of-bag rows, so they cannot estimate the error."


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BaggingFit(CartEnsembleFit):
    """The trees that `bagging` returns.

    Attributes:
        err: The out-of-bag error rate or root mean squared error. It is None without `coob`, or if
            the trees were pruned.
        err_rate: A classifier's out-of-bag error rate after each tree, overall and in each class.
        variable_importance: Each predictor's percentage of the impurity that the trees remove.
    """

    sample_size: int
    is_bootstrap: bool
    pruned: bool
    # The errors after each tree, if there are honest ones, and the results by row.
    oob_errors: Floats | None
    oob: HeldOutResults | None

    @cached_property
    def combination(self) -> Vote | Mean:
        weights = np.ones(self.ntree)
        return Vote(weights, len(self.classes)) if self.classes else Mean(weights)

    @property
    def err(self) -> float | None:
        """The out-of-bag error rate or root mean squared error, if there is an honest one."""
        if self.oob_errors is None:
            return None
        error = float(self.oob_errors[-1, 0])
        return error if self.response.levels else math.sqrt(error)

    @property
    def err_rate(self) -> pd.DataFrame | None:
        """A classifier's out-of-bag error rate after each tree, overall and in each class."""
        if self.oob_errors is None or not self.response.levels:
            return None
        return self._error_table(self.oob_errors, "OOB")

    @property
    def out_of_bag_votes(self) -> Floats | None:
        return None if self.oob is None or not self.classes else self._own_scores()[0]

    @checked
    def plot(self, *, ax: "Axes | None" = None) -> "Axes":
        """Draw the out-of-bag error against the number of trees, on `ax` or a new figure.

        A fit without that error draws its predictors' importance.
        """
        from rtree.plots.forest_errors import plot_error_curves
        from rtree.plots.forest_variables import ImportancePanel, plot_importance

        if self.oob_errors is None:
            largest = self.variable_importance.head(30)
            return plot_importance([ImportancePanel("importance", largest, None)], ax, None)
        return plot_error_curves(self.oob_errors, None, self.response.levels, ax)

    def __repr__(self) -> str:
        kind, measure = "regression", "root mean squared error"
        if self.response.levels:
            kind, measure = "classification", "misclassification error"
        samples = (
            "bootstrap replications" if self.is_bootstrap else f"samples of {self.sample_size}"
        )
        lines = ["", f"Bagging {kind} trees with {self.ntree} {samples} ", "", f"Call: {self.call}"]
        if self.err is not None:
            lines += [
                "",
                f"Out-of-bag estimate of {measure}:  {format_number(r_round(self.err, 4))} ",
            ]
        return "\n".join([*lines, *(["", PRUNED_NOTE] if self.pruned else []), ""])

    def fitted_to_part(self, row_numbers: Ints, changes: dict[str, Any]) -> Fit:
        return super().fitted_to_part(row_numbers, changes | {"coob": False})

    def without_rows(self) -> Self:
        return replace(super().without_rows(), oob=None)

    def _own_scores(self) -> tuple[Floats, pd.Index]:
        if self.oob is None:
            reason = PRUNED_NOTE if self.pruned else "This fit has coob=False."
            reason = reason if self.oob_errors is None else "save() keeps them only with rows=True."
            raise ArgumentError(
                f"Without newdata, predictions are out of bag. {reason} Pass rows as newdata."
            )
        scores = self.oob.votes if self.response.levels else self.oob.predicted[:, None]
        index = pd.RangeIndex(len(scores)) if self.training is None else self.training.index
        return scores.astype(np.float64), index

    def _member_rows(self, k: int, training: ModelFrame) -> ModelFrame:
        if self.seed is None:  # drawn from R's stream, which cannot be replayed
            return training
        n_rows = len(training.y)
        copies = draw_sample(self.seed, k, n_rows, self.sample_size)
        return training.take(np.repeat(np.arange(n_rows), copies))
