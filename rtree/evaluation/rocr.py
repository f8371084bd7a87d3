"""ROCR's `prediction` and `performance`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rtree.base.arguments import check_choice, check_flag, check_number, checked
from rtree.base.arrays import Floats
from rtree.base.errors import ArgumentError, DataError, UnknownArgumentError, warn
from rtree.base.messages import counted
from rtree.evaluation.outcomes import ROCR, Scored, read_scored
from rtree.frame.schema import Response
from rtree.metrics.cutoff_measures import (
    BY_CUTOFF,
    Tally,
    break_even,
    partial_auc,
    precision_recall_auc,
    tally,
)
from rtree.metrics.ranking import rank_scores
from rtree.models.attribution import outcome_name
from rtree.rcompat.collation import collate

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# The measure that each optional argument belongs to, and its largest value.
SETTINGS = {
    "fpr_stop": ("auc", 1),
    "alpha": ("f", 1),
    "cost_fp": ("cost", np.inf),
    "cost_fn": ("cost", np.inf),
}
AREAS = {"auc": "Area under the ROC curve", "aucpr": "Area under the Precision/Recall curve"}


def _of_each_run(field: str) -> Any:
    return property(lambda self: [getattr(run, field) for run in self.tallies])


@dataclass(frozen=True, eq=False, repr=False)
class RocrPrediction:
    """The result of `prediction`. Each list has an entry per run.

    Attributes:
        cutoffs: The scores at which the prediction changes, from the highest down.
        tp, fp, tn, fn: The true and false positives and negatives at each cutoff.
        n_pos, n_neg: The number of rows of each class.
        positive: The class that high scores point to.
    """

    response: Response
    event: int
    tallies: list[Tally]

    cutoffs, n_pos, n_neg = _of_each_run("cutoffs"), _of_each_run("pos"), _of_each_run("neg")
    tp, fp, tn, fn = map(_of_each_run, ("tp", "fp", "tn", "fn"))

    @property
    def positive(self) -> Any:
        """The class that high scores point to."""
        return self.response.value(self.event)

    @property
    def event_name(self) -> str:
        return outcome_name(self.response, self.event)

    def __repr__(self) -> str:
        sizes = [run.n for run in self.tallies]
        lengths = "equal" if len(set(sizes)) == 1 else "different"
        runs = f"{len(sizes)} cross validation runs ({lengths} lengths)"
        size = runs if len(sizes) > 1 else f"{sizes[0]} data points"
        return f"A prediction instance\n  with {size}\n  positive class: {self.event_name}"


@dataclass(frozen=True, eq=False, repr=False)
class Performance:
    """The result of `performance`. Each list has an entry per run, or is empty.

    Attributes:
        x_values, y_values: The values of the two measures. An area is a single number in
            `y_values`.
        alpha_values: With two measures, the cutoffs.
        x_name, y_name, alpha_name: What those three are.

    Methods:
        plot
    """

    x_name: str
    y_name: str
    alpha_name: str
    x_values: list[Floats]
    y_values: list[Any]
    alpha_values: list[Floats]
    event_name: str

    @checked
    def plot(
        self,
        *,
        ax: "Axes | None" = None,
        label: str | None = None,
        add: bool = False,
        col: Any = None,
        lty: int | str = 1,
        lwd: float = 1.8,
        main: str | None = None,
        xlab: str | None = None,
        ylab: str | None = None,
        colorize: bool = False,
        print_cutoffs_at: Any = (),
        text_adj: Sequence[float] = (-0.3, 1.3),
    ) -> "Axes":
        """Draw one measure against the other, with a curve for each run.

        Args:
            ax, label, add, col, lty, lwd, main: As for `Roc.plot`.
            xlab: The title of the x axis.
            ylab: That of the y axis.
            colorize: Whether the curve's colour shows the cutoff.
            print_cutoffs_at: Cutoffs to mark, each at the point that it gives.
            text_adj: Where a marked point lies in its label, from the lower left corner.
        """
        from rtree.plots.line_style import read_style
        from rtree.plots.performance import plot_measures

        if not self.x_values:
            raise ArgumentError(
                'An area is one number, y_values[0]. To plot, use performance(pred, "tpr", "fpr").'
            )
        if np.shape(text_adj) != (2,):
            raise ArgumentError(f"text_adj must be two numbers, not {text_adj!r}.")
        cutoffs = self.alpha_values or self.x_values
        return plot_measures(
            list(zip(self.x_values, self.y_values, cutoffs, strict=True)),
            (self.x_name if xlab is None else xlab, self.y_name if ylab is None else ylab),
            self.event_name if label is None else f"{label}, {self.event_name}",
            ax,
            read_style(add, col, lty, lwd, main),
            check_flag("colorize", colorize),
            [check_number("print_cutoffs_at", x) for x in np.ravel(print_cutoffs_at)],
            [check_number("text_adj", x) for x in text_adj],
        )

    def __repr__(self) -> str:
        lines = [f"'{self.y_name}'"]
        if self.x_values:
            lines = [f"'{self.x_name}' vs. '{self.y_name}' (alpha: '{self.alpha_name}')"]
        if len(self.y_values) > 1:
            lines.append(f"for {len(self.y_values)} cross validation runs ")
        elif self.x_values:
            lines.append(f"with {len(self.x_values[0])} data points")
        return "\n  ".join(["A performance instance", *lines, f"positive class: {self.event_name}"])


@checked
def prediction(predictions: Any, labels: Any, label_ordering: Any = None) -> RocrPrediction:
    """Count the hits and misses of a score at every cutoff, for `performance`.

    The result has `positive` and, as lists with an entry per run, `cutoffs`, `tp`, `fp`, `tn`,
    `fn`, `n_pos` and `n_neg`.

    Args:
        predictions: A score for each row, or the table from ``predict(type="prob")``. For several
            runs, a list of these, or a table with a column per run.
        labels: The actual classes, of which there are two; for several runs, a list or a table.
            Two Series must have the same index.
        label_ordering: The negative class, then the positive. By default the positive class is the
            one that a column of probabilities is named after, or that a glm models; or else, as in
            ROCR, the later one when sorted. A warning says if the scores seem meant for the other.

    >>> import rtree as rt
    >>> rt.prediction([0.1, 0.4, 0.35, 0.8], ["no", "no", "yes", "yes"])
    A prediction instance
      with 4 data points
      positive class: labels = yes
    """
    classes = _runs(labels, by_column=True)
    scores = _runs(predictions, by_column=len(classes) > 1)
    if len(scores) != len(classes):
        raise DataError(
            f"predictions has {counted(len(scores), 'run')} and labels has {len(classes):,}. "
            "Give the labels of each run."
        )
    runs = [read_scored(y, x, ROCR) for y, x in zip(classes, scores, strict=True)]
    events = [_event(run, label_ordering) for run in runs]
    kinds = {
        (r.response.levels[1 - e], r.response.levels[e]) for r, e in zip(runs, events, strict=True)
    }
    if len(kinds) > 1:
        raise DataError(f"The runs differ in their negative and positive class: {sorted(kinds)}.")
    rankings = [
        rank_scores(run.for_class(event).scores, run.classes == event)
        for run, event in zip(runs, events, strict=True)
    ]
    in_doubt = label_ordering is None or runs[0].for_class(events[0]).named_class == 1 - events[0]
    if in_doubt and np.mean([ranking.auc() for ranking in rankings]) < 0.5:
        negative, positive = kinds.pop()
        warn(
            f"High scores are taken to mean {positive!r}, but rows of {negative!r} score higher. "
            "Name the classes with label_ordering=(negative, positive)."
        )
    return RocrPrediction(runs[0].response, events[0], list(map(tally, rankings)))


@checked
def performance(
    prediction_obj: RocrPrediction,
    measure: str,
    x_measure: str = "cutoff",
    *,
    fpr_stop: float | None = None,
    alpha: float | None = None,
    cost_fp: float | None = None,
    cost_fn: float | None = None,
) -> Performance:
    """Compute one of ROCR's measures at every cutoff, or one against another, or the area.

    The result plots. It has `x_values`, `y_values` and, with two measures, the cutoffs as
    `alpha_values`. Each is a list with an entry per run, so R's ``perf@y.values[[1]]`` is
    ``perf.y_values[0]``.

    Args:
        prediction_obj: The result of `prediction`.
        measure: "auc", "aucpr" (under the precision-recall curve), "prbe" (where precision equals
            recall), or one of acc, err, tpr (rec, sens), fpr (fall), tnr (spec), fnr (miss), ppv
            (prec), npv, pcfall, pcmiss, rpp, rnp, phi (mat), chisq, odds, lift, f and cost.
        x_measure: A second of these, for the x axis.
        fpr_stop: The false positive rate at which "auc" stops.
        alpha: The weight of precision in "f"; 0.5 by default.
        cost_fp: The cost of a false positive in "cost"; 1 by default.
        cost_fn: The cost of a false negative in "cost"; 1 by default.

    >>> import rtree as rt
    >>> pred = rt.prediction([0.1, 0.4, 0.35, 0.8], ["no", "no", "yes", "yes"])
    >>> rt.performance(pred, "auc").y_values[0]
    0.75
    """
    if not isinstance(pred := prediction_obj, RocrPrediction):
        raise UnknownArgumentError("performance() takes the result of prediction(scores, labels).")
    check_choice("measure", measure, [*AREAS, "prbe", *BY_CUTOFF])
    check_choice("x_measure", x_measure, BY_CUTOFF)
    settings: dict[str, Any] = {}
    for name, value in zip(SETTINGS, (fpr_stop, alpha, cost_fp, cost_fn), strict=True):
        owner, largest = SETTINGS[name]
        if value is not None:
            if owner not in (measure, x_measure):
                raise ArgumentError(f"{name} applies only to the measure {owner!r}.")
            settings[name] = check_number(name, value, 0, largest)
    runs = pred.tallies
    if measure not in BY_CUTOFF and x_measure != "cutoff":
        raise ArgumentError(f'"{measure}" is one number, so it takes no x_measure.')
    if measure == "prbe":
        x, y = map(list, zip(*map(break_even, runs), strict=True))
        title = "Precision/recall break-even point"
        return Performance("Cutoff", title, "none", x, y, [], pred.event_name)
    if measure in AREAS:
        stop = settings.get("fpr_stop", 1)
        areas = [
            partial_auc(r, stop) if measure == "auc" else precision_recall_auc(r) for r in runs
        ]
        return Performance("None", AREAS[measure], "none", [], areas, [], pred.event_name)
    (x_name, x_of), (y_name, y_of) = BY_CUTOFF[x_measure], BY_CUTOFF[measure]
    with np.errstate(all="ignore"):
        x, y = ([of(run._replace(**settings)) for run in runs] for of in (x_of, y_of))
    if x_measure == "cutoff":
        return Performance(x_name, y_name, "none", x, y, [], pred.event_name)
    return Performance(x_name, y_name, "Cutoff", x, y, pred.cutoffs, pred.event_name)


def _runs(given: Any, by_column: bool) -> list[Any]:
    if isinstance(given, list | tuple) and given and all(map(pd.api.types.is_list_like, given)):
        return list(given)
    if by_column and isinstance(given, pd.DataFrame) and given.shape[1] > 1:
        # A column's name tells the run, not the class.
        return [column.rename(None) for _, column in given.items()]
    if by_column and isinstance(given, np.ndarray) and given.ndim == 2 and given.size:
        return list(given.T)
    return [given]


def _event(run: Scored, label_ordering: Any) -> int:
    response = run.response
    if label_ordering is not None:
        given = label_ordering if np.ndim(label_ordering) == 1 else []
        if sorted(codes := list(map(response.code, given))) != [0, 1]:
            raise ArgumentError("label_ordering must be the negative class, then the positive.")
        return codes[1]
    if run.named_class is not None:
        return run.named_class
    if response.ordered:
        return 1
    if response.originals and all(isinstance(value, int | float) for value in response.originals):
        return int(response.originals[1] > response.originals[0])
    return response.levels.index(collate(response.levels)[1])
