"""Lift and cumulative gains."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from rtree.base.arguments import check_choice, check_count, checked
from rtree.base.errors import ArgumentError
from rtree.evaluation.outcomes import read_scored
from rtree.evaluation.score_charts import lift_chart
from rtree.formulas.terms import is_formula
from rtree.frame.schema import Response
from rtree.metrics.ranking import Ranking, rank_scores
from rtree.models.attribution import outcome_name

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Lift:
    """The result of `lift`.

    Attributes:
        table: A row per group, from the highest scores down. Its `gain` is the share of the events
            found so far.
        positive: The event class.

    Methods:
        plot
    """

    ranking: Ranking
    response: Response
    event: int
    groups: int

    @property
    def positive(self) -> Any:
        """The event class."""
        return self.response.value(self.event)

    @property
    def table(self) -> pd.DataFrame:
        """A row per group, from the highest scores down. `gain` is the share of events so far."""
        taken, found = self.ranking.gains()
        n_rows, n_events = taken[-1], found[-1]
        ends = np.arange(self.groups + 1) * n_rows // self.groups
        # Tied rows share their events evenly, so the order of the rows cannot matter.
        found_so_far = np.interp(ends, taken, found)
        sizes, events = np.diff(ends), np.diff(found_so_far)
        return pd.DataFrame(
            {
                "n": sizes,
                "min_score": self.ranking.scores[::-1][np.searchsorted(taken, ends[1:]) - 1],
                "events": events,
                "rate": events / sizes,
                "lift": events / sizes * n_rows / n_events,
                "gain": found_so_far[1:] / n_events,
                "cumulative_lift": found_so_far[1:] / ends[1:] * n_rows / n_events,
            },
            pd.RangeIndex(1, self.groups + 1, name="decile" if self.groups == 10 else "group"),
        )

    @checked
    def plot(
        self,
        type: Literal["gains", "lift"] = "gains",
        *,
        ax: "Axes | None" = None,
        label: str = "Model",
    ) -> "Axes":
        """Draw the cumulative gains, or each group's lift.

        Args:
            type: Which of the two to draw.
            ax: The Axes to draw on. Several curves of gains can share one.
            label: The curve's name in the legend.
        """
        from rtree.plots.performance import plot_gains, plot_lift

        event = outcome_name(self.response, self.event)
        if check_choice("type", type, ("gains", "lift")) == "lift":
            return plot_lift(self.table["lift"], label, event, ax)
        taken, found = self.ranking.gains()
        return plot_gains(taken / taken[-1], found / found[-1], label, event, ax)

    def __repr__(self) -> str:
        event, is_event = outcome_name(self.response, self.event), self.ranking.is_event
        return (
            f"Lift for {event}: {is_event.sum():,} of {len(is_event):,} rows "
            f"({is_event.mean():.1%})\n\n{self.table.round(3).to_string()}"
        )


@checked
def lift(
    response: Any,
    predictor: Any = None,
    *,
    positive: object = None,
    groups: int = 10,
    data: Any = None,
    class_: object = None,
) -> Any:
    """Show how many of the events are found by taking the rows with the highest scores first.

    The result has a `table` of deciles, and plots. With caret's formula, ``"y ~ tree + glm"``, it
    has a curve for each model instead, and their points as `data`.

    Args:
        response: The actual classes, of which there are two; or a formula.
        predictor: A score for each row, or the table from ``predict(type="prob")``. Two Series
            must have the same index.
        positive: The event, which high scores point to. By default yes, true or 1, or else the
            rarer class, unless the scores are the other's column of a table of probabilities.
        groups: How many groups of equal size to cut the rows into, at most one per row.
        data: A table that holds the formula's variables.
        class_: caret's name for `positive`. With a formula, the event defaults to the first class.

    Returns:
        The table and curve of one model, or with a formula the curves of several.

    >>> import rtree as rt
    >>> rt.lift([0, 0, 0, 1, 0, 1], [1, 2, 3, 4, 5, 6], groups=3).table["gain"].tolist()
    [0.5, 1.0, 1.0]
    """
    positive = class_ if positive is None else positive
    if is_formula(response) and (predictor is None or data is None):
        return lift_chart(response, predictor if data is None else data, positive)
    if predictor is None or data is not None:
        raise ArgumentError('lift() takes classes and scores, or a formula "y ~ score" and data.')
    scored = read_scored(response, predictor)
    if positive is not None:
        event = scored.response.code(positive)
    else:
        counts = np.bincount(scored.classes, minlength=2)
        event = scored.response.event(counts) if scored.named_class is None else scored.named_class
    scored = scored.for_class(event)
    if positive is None:
        scored.warn_unless_pointing_to(event)
    groups = min(check_count("groups", groups, 1), len(scored.scores))
    return Lift(rank_scores(scored.scores, scored.classes == event), scored.response, event, groups)
