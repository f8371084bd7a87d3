"""caret's charts of several models' probabilities, by formula: `calibration` and that of `lift`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rtree.base.arguments import check_count, checked
from rtree.base.errors import ArgumentError, DataError, warn
from rtree.evaluation.outcomes import Scored, read_scored
from rtree.evaluation.roc_curve import vectors_of
from rtree.formulas.terms import is_formula
from rtree.metrics.confusion import exact_interval
from rtree.metrics.cutoff_measures import tally
from rtree.metrics.ranking import rank_scores
from rtree.models.attribution import outcome_name

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class ScoreChart:
    """The result of `calibration`, or of `lift` with a formula.

    Attributes:
        data: The points of the plot, under caret's names: a row for each model and bin or cutoff.

    Methods:
        plot
    """

    data: pd.DataFrame
    event_name: str
    _description: str

    @checked
    def plot(
        self, *, main: str | None = None, auto_key: Any = None, ax: "Axes | None" = None
    ) -> "Axes":
        """Draw a curve for each model.

        Args:
            main: A title.
            auto_key: Changes nothing, since there is always a legend.
            ax: The Axes to draw on.
        """
        from rtree.plots.canvas import titled
        from rtree.plots.performance import plot_calibration, plot_gains

        for name, own in self.data.groupby(self.data.columns[0], sort=False):
            if "bin" in own:
                columns = ["midpoint", "Percent", "Lower", "Upper"]
                bins = (
                    own[columns].dropna().set_axis(["predicted", "observed", "low", "high"], axis=1)
                )
                ax = plot_calibration(bins / 100, str(name), self.event_name, ax)
            else:
                ax = plot_gains(
                    own["CumTestedPct"] / 100, own["Sn"], str(name), self.event_name, ax
                )
        assert ax is not None
        return titled(ax, main)

    def __repr__(self) -> str:
        return self._description


@checked
def calibration(x: str, data: Any = None, class_: object = None, cuts: int = 11) -> ScoreChart:
    """Compare probabilities with the rates that were observed, in bins of equal width.

    The result plots, and its `data` has each bin's percentage of events and 95% interval.
    To correct a model's probabilities, see `calibrate`.

    Args:
        x: A formula of the actual classes and each model's probabilities: ``"y ~ tree + glm"``.
        data: A table that holds those columns.
        class_: The class that they are probabilities of. As in caret, the first by default.
        cuts: The number of bins.

    >>> import rtree as rt
    >>> rows = {"y": ["a", "b", "a", "a"], "p": [0.2, 0.3, 0.8, 0.9]}
    >>> rt.calibration("y ~ p", rows, cuts=2).data["Percent"].tolist()
    [50.0, 100.0]
    """
    models, event, response = _read_models("calibration", x, data, class_)
    edges, tables = np.arange(check_count("cuts", cuts, 1, 1000) + 1) / cuts, []
    labels = [f"{'(' if at else '['}{edges[at]:.3g},{edges[at + 1]:.3g}]" for at in range(cuts)]
    for name, scored in models.items():
        if scored.scores.min() < 0 or scored.scores.max() > 1:
            raise DataError(f"{name} must hold probabilities, from 0 to 1.")
        bins = np.searchsorted(edges[1:], scored.scores)
        sizes = np.bincount(bins, minlength=cuts)
        events = np.bincount(bins[scored.classes == event], minlength=cuts)
        low, high = np.where(sizes > 0, exact_interval(events, sizes), np.nan)
        percents = {"Percent": events / np.maximum(sizes, 1), "Lower": low, "Upper": high}
        table = 100 * pd.DataFrame(percents).assign(midpoint=(edges[:-1] + edges[1:]) / 2)
        table.insert(3, "Count", events)
        tables.append(pd.DataFrame({"calibModelVar": name, "bin": labels}).join(table))
    text = f"Models: {', '.join(models)} \nEvent:  {response.levels[event]} \nCuts: {cuts} "
    return ScoreChart(pd.concat(tables, ignore_index=True), outcome_name(response, event), text)


def lift_chart(formula: str, data: Any, positive: object) -> ScoreChart:
    models, event, response = _read_models("lift", formula, data, positive)
    tables = []
    for name, scored in models.items():
        t = tally(rank_scores(scored.scores, scored.classes == event))
        cuts = np.union1d(scored.scores, [0, 1])[::-1]
        at = np.searchsorted(-t.cutoffs, -cuts, "right") - 1
        events, n = t.tp[at], (t.tp + t.fp)[at]
        with np.errstate(invalid="ignore"):
            rates = events / n
        columns = {"liftModelVar": name, "cuts": cuts, "events": events, "n": n}
        columns |= {"Sn": events / t.pos, "Sp": t.tn[at] / t.neg}
        columns |= {"EventPct": 100 * np.nan_to_num(rates), "CumEventPct": 100 * events / t.pos}
        columns |= {"lift": rates * t.n / t.pos, "CumTestedPct": 100 * n / t.n}
        tables.append(pd.DataFrame(columns))
    share = f"{response.levels[event]} ({round(100 * t.pos / t.n, 1):g}%)"
    text = f"Models: {', '.join(models)} \nEvent: {share}"
    return ScoreChart(pd.concat(tables, ignore_index=True), outcome_name(response, event), text)


def _read_models(
    caller: str, formula: str, data: Any, positive: object
) -> tuple[dict[str, Scored], int, Any]:
    """Return each model's scores, the event and the response."""
    observed, scores = vectors_of(formula, data) if is_formula(formula) else (None, [])
    if observed is None or not scores:
        raise ArgumentError(f'{caller}() takes a formula such as "y ~ tree + glm", and data.')
    models = {str(own.name): read_scored(observed, own) for own in scores}
    first = next(iter(models.values()))
    event = 0 if positive is None else first.response.code(positive)
    if positive is None and all(own.favour(1) for own in models.values()):
        levels = first.response.levels
        warn(
            f"High scores are taken to mean {levels[0]!r}, but rows of {levels[1]!r} score higher. "
            "Name the class that high scores stand for with class_=."
        )
    return models, event, first.response
