"""caret's `confusionMatrix`, and `fourfoldplot` of its table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from rtree.base.arguments import check_choice, check_number, checked
from rtree.base.arrays import Floats, Ints
from rtree.base.errors import ArgumentError, DataError, LimitError
from rtree.base.limits import MAX_CLASSES
from rtree.base.messages import listing
from rtree.base.pairing import name_of
from rtree.columns.coercion import as_factor, as_labels, used_codes, with_levels
from rtree.columns.column import Column, read_column
from rtree.evaluation.outcomes import complete_pairs, read_pair
from rtree.frame.schema import Response
from rtree.metrics.confusion import class_statistics, count_pairs, overall_statistics
from rtree.printing.confusion import format_confusion
from rtree.rcompat.collation import collate
from rtree.rcompat.labels import label_of
from rtree.stats.table_types import read_table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Mode = Literal["sens_spec", "prec_recall", "everything"]


@dataclass(frozen=True, eq=False, repr=False)
class ConfusionMatrix:
    """The result of `confusionMatrix`.

    Attributes:
        table: The counts, with a row per predicted class and a column per actual class.
        overall: Accuracy with its exact interval and test, kappa, and McNemar's test.
        byClass: Sensitivity, specificity and the other rates. With three or more classes, a row for
            each.
        positive: The event class, or None if there are more than two classes.

    Methods:
        plot
    """

    counts: Ints
    response: Response
    event: int | None
    dnn: tuple[str, str]
    prevalence: Floats | None
    mode: str

    @property
    def positive(self) -> Any:
        """The event class, or None if there are more than two classes."""
        return None if self.event is None else self.response.value(self.event)

    @property
    def table(self) -> pd.DataFrame:
        """The counts, with a row per predicted class and a column per actual class."""
        return self._table(self.response.dtype.categories)

    @property
    def overall(self) -> pd.Series:
        """Accuracy with its exact interval and test, kappa, and McNemar's test."""
        return pd.Series(overall_statistics(self.counts))

    @property
    def byClass(self) -> pd.Series | pd.DataFrame:
        """The rates of the event class, or a row of rates for each of three or more classes."""
        if self.event is None:
            return self._rates().add_prefix("Class: ", axis="index")
        return self._rates().iloc[self.event]

    @checked
    def plot(self, *, ax: "Axes | None" = None) -> "Axes":
        """Draw the counts, shaded by their share of each actual class.

        Args:
            ax: The Axes to draw on.
        """
        from rtree.plots.confusion import plot_confusion

        title = f"Accuracy {self.overall['Accuracy']:.1%}"
        if self.event is not None:
            title += f", positive class: {self.response.levels[self.event]}"
        return plot_confusion(self._table(self.response.levels), title, ax)

    def __repr__(self) -> str:
        levels = self.response.levels
        positive = None if self.event is None else levels[self.event]
        return format_confusion(
            self._table(levels), self.overall, self._rates(), self.mode, positive
        )

    def _table(self, labels: Any) -> pd.DataFrame:
        rows, columns = (pd.Index(labels, name=title) for title in self.dnn)
        return pd.DataFrame(self.counts, rows, columns, copy=True)

    def _rates(self) -> pd.DataFrame:
        rates = class_statistics(self.counts, self.prevalence)
        return pd.DataFrame(rates, list(self.response.levels))


@checked
def confusionMatrix(
    data: Any,
    reference: Any = None,
    positive: object = None,
    dnn: Sequence[str] = ("Prediction", "Reference"),
    prevalence: float | Mapping[Any, float] | None = None,
    mode: Mode = "sens_spec",
    norm: Literal["overall", "average", "none"] = "overall",
) -> ConfusionMatrix:
    """Cross-tabulate predicted and actual classes, with caret's statistics and printout.

    The result has `table`, `overall`, `byClass` and `positive`, and plots.

    Args:
        data: The predicted classes, a table of counts with a row per predicted class, or a fit of
            `train`, for the `table` and `accuracy` of its held-out rows.
        reference: The actual classes. Classes are matched by label, and two Series must have the
            same index.
        positive: The event, if there are two classes. As in caret, the first by default.
        dnn: The titles of the rows and the columns.
        prevalence: The event's rate in the population, or a rate for each class by label, where
            that differs from the sample's. It changes the predictive values.
        mode: Which rates are printed.
        norm: For a fit of `train`: percentages of all rows, counts per resample, or counts.

    >>> import rtree as rt
    >>> matrix = rt.confusionMatrix(["no", "no", "yes"], ["no", "yes", "yes"], positive="yes")
    >>> matrix.byClass[["Sensitivity", "Specificity"]].tolist()
    [0.5, 1.0]
    """
    if hasattr(type(data), "resampled_confusion"):
        return data.resampled_confusion(norm if reference is None else reference)
    check_choice("mode", mode, ("sens_spec", "prec_recall", "everything"))
    if isinstance(dnn, str) or not isinstance(dnn, Sequence) or len(dnn) != 2:
        raise ArgumentError(f"dnn must be two titles, for the rows and the columns, not {dnn!r}.")
    counts, response = read_counts(data, reference)
    event = 0 if positive is None else response.code(positive)
    return ConfusionMatrix(
        counts,
        response,
        event if len(counts) == 2 else None,
        (str(dnn[0]), str(dnn[1])),
        None if prevalence is None else _read_prevalence(prevalence, response, event),
        mode,
    )


@checked
def fourfoldplot(x: Any, *, main: str | None = None, ax: "Axes | None" = None) -> "Axes":
    """Draw a 2 × 2 table, such as that of `confusionMatrix`, as four quarter circles.

    As in R, the areas are those of a table with equal margins and the same odds ratio. The rings
    show its 95% interval: if those of neighbouring quarters overlap, there may be no association.

    Args:
        x: The table of counts.
        main: A title.
        ax: The Axes to draw on.

    >>> import rtree as rt
    >>> rt.fourfoldplot([[30, 10], [5, 55]]).get_title()
    'Odds ratio 33 (10.3 to 105)'
    """
    from rtree.plots.confusion import plot_fourfold

    counts, axes = read_table(x)
    if counts.shape != (2, 2) or not (np.isfinite(counts) & (counts >= 0)).all():
        raise DataError("fourfoldplot() takes a 2 × 2 table of counts.")
    return plot_fourfold(pd.DataFrame(counts, *axes), main, ax)


def read_counts(data: Any, reference: Any) -> tuple[Ints, Response]:
    counts, classes = _read_table(data) if reference is None else _tabulate(data, reference)
    response = Response(name_of(reference, "reference"), classes.levels, "class", classes.originals)
    return counts, response


def _tabulate(data: Any, reference: Any) -> tuple[Ints, Column]:
    if isinstance(data, pd.DataFrame) and data.shape[1] > 1:
        raise DataError('data must hold classes, not probabilities. Predict with type="class".')
    predicted, actual = read_pair(data=data, reference=reference)
    complete = complete_pairs(predicted, actual)
    if {predicted.kind, actual.kind} == {"logical", "numeric"}:  # as in (p > 0.5) against 0/1
        predicted, actual = predicted._replace(kind="numeric"), actual._replace(kind="numeric")
    if predicted.kind == "numeric":
        foreign = np.setdiff1d(predicted.values[complete], actual.values)
        if (foreign != np.floor(foreign)).any():
            raise DataError(
                "data must hold classes, but holds scores. Compare them with a cutoff, "
                'or predict with type="class".'
            )
    classes = _checked_classes(_shared_classes(predicted, actual))
    rows, columns = (
        with_levels(as_labels(column), classes.levels).values[complete].astype(np.int64)
        for column in (predicted, actual)
    )
    return count_pairs(rows, columns, len(classes.levels)), classes


def _shared_classes(predicted: Column, actual: Column) -> Column:
    """Return a column whose levels are those of a categorical reference, or else of both."""
    if predicted.kind == actual.kind and not actual.has_levels:
        return as_labels(actual._replace(values=np.append(predicted.values, actual.values)))
    is_fixed = actual.kind == "factor"
    predicted = as_labels(predicted)
    actual = actual if is_fixed else as_factor(actual, "reference")
    known = set(actual.levels)
    foreign = [label for label in predicted.levels if label not in known]
    used = {predicted.levels[code] for code in used_codes(predicted.values)}
    if len(foreign) == len(predicted.levels) or (is_fixed and used.intersection(foreign)):
        raise DataError(
            f"data has the classes {listing(foreign)}, but reference has "
            f"{listing(actual.levels)}. Give both the same labels."
        )
    if is_fixed or not foreign:
        return actual
    if predicted.kind == "factor" and known.issubset(predicted.levels):
        return predicted
    return Column(np.empty(0), "factor", tuple(collate([*actual.levels, *foreign])))


def _checked_classes(classes: Column) -> Column:
    if len(classes.levels) > MAX_CLASSES:
        raise LimitError(
            f"There are {len(classes.levels):,} classes; the limit is {MAX_CLASSES:,}. "
            "A confusion matrix compares classes, not quantities."
        )
    if len(classes.levels) < 2:
        raise DataError(
            f"There is only one class, {listing(classes.levels)}. "
            "Make reference a Categorical that lists every class."
        )
    return classes


def _read_table(table: Any) -> tuple[Ints, Column]:
    if np.ndim(table) != 2:
        raise ArgumentError("Give the actual classes as reference, or a table of counts as data.")
    frame = pd.DataFrame(table)
    classes = read_column(pd.Categorical(frame.columns, categories=frame.columns.unique()), "data")
    labels = pd.Index([label_of(label) for label in frame.index])
    if (
        labels.has_duplicates
        or len(classes.levels) < frame.shape[1]
        or not all(labels.isin(classes.levels))
    ):
        raise DataError("The table's rows and columns must be labelled with the same classes.")
    ordered = frame.set_axis(labels).reindex(list(classes.levels), fill_value=0)
    counts = ordered.apply(pd.to_numeric, errors="coerce").to_numpy(np.float64)
    if (
        not (np.isfinite(counts) & (counts >= 0) & (counts == counts.round())).all()
        or not counts.any()
    ):
        raise DataError("The table must hold counts: whole numbers from 0 up, not all zero.")
    return counts.astype(np.int64), _checked_classes(classes)


def _read_prevalence(prevalence: Any, response: Response, event: int) -> Floats:
    rates = np.full(len(response.levels), np.nan)
    given = prevalence.items() if hasattr(prevalence, "items") else None
    if given is None and len(rates) == 2:
        rates[event] = check_number("prevalence", prevalence, 0, 1)
        rates[1 - event] = 1 - rates[event]
    for label, rate in given or ():
        rates[response.code(label)] = check_number("prevalence", rate, 0, 1)
    if np.isnan(rates).any():
        raise ArgumentError(
            f"prevalence must be a dict with a rate for each of {listing(response.levels)}."
        )
    return rates
