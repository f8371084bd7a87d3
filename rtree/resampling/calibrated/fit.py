"""The result of `calibrate`."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import wraps
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd

from rtree.base.arguments import checked
from rtree.base.arrays import Floats, Ints
from rtree.base.errors import ArgumentError
from rtree.frame.schema import Unseen
from rtree.metrics.calibration_map import CalibrationMap
from rtree.metrics.policy import Policy
from rtree.metrics.training_summary import ScoreSummary
from rtree.models.attribution import Attribution, ShapleyRequest
from rtree.models.fit import Fit, Importance
from rtree.models.given_arguments import Arguments
from rtree.models.predictions import check_type
from rtree.models.train_method import Prediction
from rtree.models.wrapping_fit import WrappingFit
from rtree.printing.tables import Printout
from rtree.resampling.calibrated.reliability import Reliability
from rtree.resampling.calibrated.shapley import calibrated_values
from rtree.trees.combination import vote_shares

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from rtree.sql.query import Query


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CalibratedFit(WrappingFit):
    """The classifier that `calibrate` returns. It is also the `model` of a `report`.

    Attributes:
        base: The classifier whose probabilities are corrected.
        policy: For a report's model, the event, the cutoff and the costs and benefits that
            `call_list` uses. Otherwise None.

    Methods:
        table
    """

    base: Fit
    map: CalibrationMap
    source: str  # of the held-out predictions
    reliability: Reliability
    held_out_scores: ScoreSummary
    policy: Policy | None = None

    inner_field: ClassVar[str] = "base"

    @property
    def event(self) -> int:
        """The position of the class of interest."""
        if self.policy:
            return self.policy.event
        return self.response.event(self.reliability.class_counts, self.arguments.get("positive"))

    # Predicting.

    @checked
    def predict(
        self,
        newdata: Any = None,
        type: Literal["class", "prob"] = "class",
        *,
        unseen: Unseen = "warn",
    ) -> Any:
        """Predict each row's class, or its calibrated probabilities.

        Args:
            newdata: The rows to predict. By default the training rows, which a forest scores out of
                bag.
            type: "class" is the likeliest class or, if the `policy` has a cutoff, the event where
                its probability reaches that. "prob" gives a column per class.
            unseen: An unseen level counts as missing, with a warning, unless this is "error".

        Returns:
            A Series of classes, or a data frame of probabilities.
        """
        kind = check_type(type, ("class", "prob"), self.response)
        if newdata is not None or (votes := self.base.out_of_bag_votes) is None:
            return self._predicted(newdata, kind == "prob", unseen)
        index = pd.RangeIndex(len(votes)) if self.training is None else self.training.index
        return self._labelled(self._decided(vote_shares(votes)), kind == "prob", index)

    def _predict_coded(
        self, x: Floats, offset: Floats | None = None, n_jobs: int | None = None
    ) -> Prediction:
        return self._decided(self.base.class_scores(x, offset, n_jobs))

    def _decided(self, scores: Floats) -> Prediction:
        probabilities = self.map.probabilities(scores)
        standings = probabilities
        if self.policy and self.policy.cutoff is not None:
            standings, event = probabilities.copy(), self.policy.event
            standings[:, event] = np.where(self.policy.flags(standings[:, event]), 2, -1)
        classes = np.where(np.isnan(probabilities[:, 0]), np.nan, standings.argmax(axis=1))
        return Prediction(classes, probabilities)

    def class_scores(
        self, x: Floats, offset: Floats | None = None, n_jobs: int | None = None
    ) -> Floats:
        scores = self.base.class_scores(x, offset, n_jobs)
        return self.map.links(scores) if self.has_link else self.map.probabilities(scores)

    def shapley_values(self, x: Floats, request: ShapleyRequest) -> Attribution:
        return calibrated_values(self.base, self.map, x, request)

    @property
    def default_event(self) -> int:
        return self.event

    def grid_scorer(self, variable: int, grid: Floats) -> Callable[[Floats], Floats]:
        if self.has_link:
            return super().grid_scorer(variable, grid)
        of_base = self.base.grid_scorer(variable, grid)

        def score(x: Floats) -> Floats:
            outputs = of_base(x)
            mapped = self.map.probabilities(outputs.reshape(-1, outputs.shape[-1]))
            return mapped.reshape(outputs.shape)

        return score

    def _write_sql(self, query: "Query") -> str:
        query.calibrate(self.map, self.policy)
        return self.base._write_sql(query)

    # What the base knows.

    def reasons(self, newdata: Any, *, unseen: Unseen = "warn") -> pd.Series | None:
        return self.base.reasons(newdata, unseen=unseen)

    @property
    def variables_used(self) -> Ints:
        return self.base.variables_used

    @property
    def variable_importance(self) -> pd.Series:
        """That of `base`."""
        return self.base.variable_importance

    @property
    def importance_measures(self) -> Importance:
        return self.base.importance_measures

    @property
    def given_arguments(self) -> Arguments:
        return self.base.given_arguments

    @property
    def learner(self) -> Callable[..., Fit]:
        """The base's function, followed by `calibrate` with the same arguments and policy."""
        calibrate, function = super().learner, self.base.learner
        own, policy = self.given or Arguments({}, {}), self.policy
        if own.unsaved:
            raise ArgumentError(
                f"This model was loaded without the {own.unsaved[0]} that calibrate() was given. "
                f"Use calibrate(update(fit.base, data=...), {own.unsaved[0]}=...)."
            )

        @wraps(function)
        def fit_and_calibrate(*args: Any, **kwargs: Any) -> Fit:
            fit = calibrate(function(*args, **kwargs), **own.values)
            same_classes = fit.classes == self.classes
            kept: Any = policy._replace(promised=None) if policy and same_classes else None
            return replace(fit, **{"policy": kept})

        return fit_and_calibrate

    def without_rows(self) -> Self:
        bare = self.without_training()
        base = bare.base.without_rows()
        return replace(bare.with_saved_schema(base.schema), base=base)

    def score_summary(self, x: Floats | None = None) -> ScoreSummary | None:
        # Held-out scores come from the trees of the folds, whose leaves differ from a single
        # tree's. Its own scores are then the better guide to those of new rows.
        if x is None and (self.memorises_training_rows or self.training is None):
            return self.held_out_scores
        return super().score_summary(x)

    # Showing it.

    def table(self, positive: object = None) -> pd.DataFrame:
        """Return how well the probabilities match what happened, in bins of held-out rows.

        It has the mean probability `before` and `after` calibration, and the `observed` share, of
        the class `positive`, which is by default the event.
        """
        bins = self.reliability.bins[self._code(positive)]
        table = pd.DataFrame(bins[bins[:, 0] > 0], columns=["n", "before", "after", "observed"])
        return table.astype({"n": np.int64})

    @checked
    def summary(self) -> Printout:
        """Describe the calibration, with its `table`."""
        table = self.table().to_string(index=False, float_format="{:.3f}".format)
        return Printout(f"{self!r}\n\nProbability of {self._outcome(self.event)}:\n{table}")

    @checked
    def plot(
        self, positive: object = None, *, main: str | None = None, ax: "Axes | None" = None
    ) -> "Axes":
        """Draw a class's observed share against its probability, before and after calibration.

        Args:
            positive: The class. By default the event.
            main: A title.
            ax: The Axes to draw on.
        """
        from rtree.plots.canvas import titled
        from rtree.plots.performance import plot_reliability

        outcome = self._outcome(self._code(positive))
        return titled(plot_reliability(self.table(positive), outcome, ax), main)

    def __repr__(self) -> str:
        counts, log_loss, brier, _ = self.reliability
        lines = [
            f"Classifier calibrated by {self.source}, on {counts.sum():,} rows",
            f"Call: {self.base.call}",
            "",
            "             before   after",
            f"Log loss     {log_loss[0]:6.4f}  {log_loss[1]:6.4f}",
            f"Brier score  {brier[0]:6.4f}  {brier[1]:6.4f}",
        ]
        if self.policy and self.policy.cutoff is not None:
            outcome, cutoff = self._outcome(self.event), self.policy.cutoff
            lines += ["", f"Predicts {outcome} from a probability of {cutoff:.4g}."]
        return "\n".join(lines)

    def _code(self, positive: object) -> int:
        return self.event if positive is None else self.response.code(positive)

    def _outcome(self, code: int) -> str:
        return f"{self.response.name} = {self.classes[code]}"
