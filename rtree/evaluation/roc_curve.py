"""pROC's `roc`, `auc` and `roc_test`."""

from collections.abc import Sequence
from dataclasses import dataclass
from inspect import signature
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from rtree.base.arguments import check_choice, check_flag, check_number, checked
from rtree.base.arrays import Floats
from rtree.base.errors import ArgumentError, DataError, UnknownArgumentError, warn
from rtree.base.messages import suggest_or_list
from rtree.base.pairing import name_of
from rtree.columns.coercion import as_factor
from rtree.evaluation.multiclass import MulticlassRoc
from rtree.evaluation.outcomes import Scored, read_scored
from rtree.formulas.terms import is_formula
from rtree.frame.schema import Response
from rtree.metrics import delong
from rtree.metrics.ranking import Ranking, rank_scores
from rtree.models.attribution import outcome_name
from rtree.printing.htest import RELATIONS, format_htest, format_hypothesis
from rtree.rcompat.number_format import format_number, signif
from rtree.stats.variables import read_variables

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Direction = Literal["<", ">", "auto"]


@dataclass(frozen=True, eq=False, repr=False)
class Roc:
    """The result of `roc`.

    Attributes:
        auc: The area under the curve.
        ci: The lower end of its 95% interval, the area, and the upper end.
        var: DeLong's variance of the area.
        thresholds, sensitivities, specificities: The points of the curve, as arrays.
        coords: The same points, as a table.
        positive: The class of the cases.
        direction: "<" if controls score lower than cases, ">" if higher.

    Methods:
        plot
    """

    # Of the scores, negated if `direction` is ">".
    ranking: Ranking
    response: Response
    event: int
    direction: str
    predictor_name: str
    index: pd.Index | None
    prints_interval: bool

    @property
    def positive(self) -> Any:
        """The class of the cases."""
        return self.response.value(self.event)

    @property
    def auc(self) -> float:
        return self.ranking.auc()

    @property
    def var(self) -> float:
        """DeLong's variance of the area."""
        return delong.auc_variance(self.ranking)

    @property
    def ci(self) -> pd.Series:
        """The area between the ends of its 95% interval."""
        return self.ci_auc()

    @checked
    def ci_auc(self, conf_level: float = 0.95) -> pd.Series:
        """Return the area between the ends of DeLong's interval, as pROC's ``ci.auc`` does."""
        low, high = delong.auc_interval(self.ranking, check_number("conf_level", conf_level, 0, 1))
        return pd.Series({"lower": low, "auc": self.auc, "upper": high})

    @property
    def thresholds(self) -> Floats:
        return self.ranking.cutoffs() * (1 if self.direction == "<" else -1)

    @property
    def sensitivities(self) -> Floats:
        events, _ = self.ranking.flagged()
        return events / events[0]

    @property
    def specificities(self) -> Floats:
        _, others = self.ranking.flagged()
        return (others[0] - others) / others[0]

    @property
    def coords(self) -> pd.DataFrame:
        """The points of the curve."""
        return pd.DataFrame(
            {
                "threshold": self.thresholds,
                "specificity": self.specificities,
                "sensitivity": self.sensitivities,
            }
        )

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
        print_auc: bool = False,
        print_auc_y: float | None = None,
        print_thres: bool | Literal["best"] = False,
        legacy_axes: bool = True,
        auc_polygon: bool = False,
        grid: bool = True,
    ) -> "Axes":
        """Draw the curve. Give several curves one `ax` and a `label` each to compare them.

        Args:
            ax: The Axes to draw on.
            label: The curve's name in the legend.
            add: Whether to draw on the current Axes, with their axis titles, not on new ones.
            col: A colour, or its number in R's palette.
            lty: R's line type, by name or number.
            lwd: The line's width in points.
            main: The title.
            xlab: The title of the x axis.
            ylab: That of the y axis.
            print_auc: Whether the area is written on the plot, besides in the legend.
            print_auc_y: The height of that text. By default, below any written before.
            print_thres: Whether to mark the threshold of the best sensitivity + specificity.
            legacy_axes: Whether the x axis shows 1 − specificity, not specificity from 1 to 0.
            auc_polygon: Whether the area under the curve is shaded.
            grid: Whether grid lines are drawn.
        """
        from rtree.plots import performance as draw
        from rtree.plots.line_style import read_style

        area = f"AUC {self.auc:.3f}"
        legend = area if label is None else f"{label}, {area}"
        event = outcome_name(self.response, self.event)
        marks_best = str(print_thres) == "best" or check_flag("print_thres", print_thres)
        notes = draw.RocNotes(
            self.auc if check_flag("print_auc", print_auc) else None,
            None if print_auc_y is None else check_number("print_auc_y", print_auc_y, 0, 1),
            self.thresholds if marks_best else None,
            check_flag("legacy_axes", legacy_axes),
            xlab,
            ylab,
            check_flag("auc_polygon", auc_polygon),
            check_flag("grid", grid),
        )
        style = read_style(add, col, lty, lwd, main)
        return draw.plot_roc(
            self.specificities, self.sensitivities, legend, event, ax, style, notes
        )

    def __repr__(self) -> str:
        name, levels = self.response.name, self.response.levels
        data = (
            f"{self.predictor_name} in {self.ranking.others.sum()} controls "
            f"({name} {levels[1 - self.event]}) {self.direction} "
            f"{self.ranking.events.sum()} cases ({name} {levels[self.event]})"
        )
        lines = [f"Data: {data}.", f"Area under the curve: {_four_digits(self.auc)}"]
        if self.prints_interval:
            low, high = map(_four_digits, delong.auc_interval(self.ranking))
            lines.append(f"95% CI: {low}-{high} (DeLong)")
        return "\n".join(lines)


def _four_digits(value: float) -> str:
    return format_number(signif(value, 4))


@dataclass(frozen=True, eq=False, repr=False)
class RocTest:
    """The result of `roc_test`.

    Attributes:
        statistic, p_value: DeLong's statistic and its p-value.
        estimate: The two areas.
        conf_int: For a paired test, the interval for their difference.
        parameter: For an unpaired test, the degrees of freedom.
        roc1, roc2: The two curves.

    Methods:
        plot
    """

    statistic: float
    p_value: float
    parameter: float | None  # degrees of freedom
    conf_int: tuple[float, float] | None
    estimate: tuple[float, float]
    alternative: str
    conf_level: float
    roc1: Roc
    roc2: Roc

    @checked
    def plot(self, *, ax: "Axes | None" = None) -> "Axes":
        """Draw both curves.

        Args:
            ax: The Axes to draw on.
        """
        return self.roc2.plot(ax=self.roc1.plot(ax=ax, label="roc1"), label="roc2")

    def __repr__(self) -> str:
        cases = dict.fromkeys(roc.response.levels[roc.event] for roc in (self.roc1, self.roc2))
        df = self.parameter
        return format_htest(
            f"DeLong's test for two {'correlated ' * (df is None)}ROC curves",
            f"roc1 and roc2 (cases: {', '.join(cases)})",
            {"Z": self.statistic} if df is None else {"D": self.statistic, "df": df},
            self.p_value,
            format_hypothesis("difference in AUC", self.alternative, 0),
            self.conf_int,
            self.conf_level,
            {"AUC of roc1": self.estimate[0], "AUC of roc2": self.estimate[1]},
        )


def roc(
    response: Any,
    predictor: Any = None,
    *,
    data: Any = None,
    positive: object = None,
    levels: Sequence[Any] | None = None,
    direction: Direction | None = None,
    ci: bool = True,
    quiet: bool = True,
    plot: bool = False,
    **options: Any,
) -> Roc:
    """Build a ROC curve, with pROC's numbers.

    The result has `auc`, `ci`, `var`, `thresholds`, `sensitivities`, `specificities` and `coords`,
    and plots. Unlike pROC, it does not turn a score round to make it look better than chance.

    Args:
        response: The actual classes, of which there are two; or a formula, ``"y ~ score"``.
        predictor: A score for each row, or the table from ``predict(type="prob")``. Two Series
            must have the same index. After a formula, the data.
        data: A table that holds the formula's variables.
        positive: The class of the cases, which high scores point to. As in pROC, the second by
            default.
        levels: The controls' class, then the cases'. As in pROC, it leaves the direction open.
        direction: "<" if controls score lower than cases, ">" if higher. By default "<", unless
            the scores are the controls' column of a table of probabilities, or come from a glm of
            that class. "auto" goes by the medians, as pROC does, and warns when it picks ">".
        ci: Whether the printout shows DeLong's interval.
        quiet: Has no effect, since there are no messages to silence. Warnings are still given.
        plot: Whether to draw the curve too.
        options: For `Roc.plot`.

    >>> import rtree as rt
    >>> rt.roc(["no", "no", "yes", "no", "yes"], [0.1, 0.2, 0.3, 0.4, 0.5])
    Data: predictor in 3 controls (response no) < 2 cases (response yes).
    Area under the curve: 0.8333
    95% CI: 0.3714-1 (DeLong)
    """
    for option in options:
        known = [*signature(roc).parameters][:-1] + [*signature(Roc.plot).parameters][1:]
        if option not in known:
            hint = suggest_or_list(option, known)
            raise UnknownArgumentError(f"roc() has no argument {option!r}.{hint}")
    if is_formula(response) and (predictor is None or data is None):
        response, predictor = _from_formula(response, predictor if data is None else data)
    elif predictor is None or data is not None:
        raise ArgumentError('roc() takes classes and scores, or a formula "y ~ score" and data.')
    scored = read_scored(response, predictor)
    event = _chosen_event(scored.response, positive, levels)
    scored = scored.for_class(event)
    way = _direction(scored, event, direction, is_chosen=positive is not None)
    ranking = rank_scores(scored.scores if way == "<" else -scored.scores, scored.classes == event)
    name = name_of(predictor, "predictor") if scored.named_class is None else "probability"
    curve = Roc(ranking, scored.response, event, way, name, scored.row_labels, check_flag("ci", ci))
    if check_flag("plot", plot):
        curve.plot(**options)
    return curve


@checked
def auc(
    response: Any,
    predictor: Any = None,
    *,
    positive: object = None,
    levels: Sequence[Any] | None = None,
    direction: Direction | None = None,
    quiet: bool = False,
) -> float:
    """Return the area under a ROC curve.

    Args:
        response: A result of `roc`, or the actual classes, of which there are two.
        predictor: With classes, a score for each row.
        positive, levels, direction, quiet: As for `roc`.

    >>> import rtree as rt
    >>> rt.auc([0, 1, 0, 1], [0.1, 0.3, 0.4, 0.5])
    0.75
    """
    if isinstance(response, Roc | MulticlassRoc):
        if any(given is not None for given in (predictor, positive, levels, direction)):
            raise ArgumentError("auc() of a curve takes nothing else. Give the options to roc().")
        return response.auc
    if predictor is None:
        raise ArgumentError("auc() needs the result of roc(), or the classes and their scores.")
    return roc(
        response, predictor, positive=positive, levels=levels, direction=direction, quiet=quiet
    ).auc


@checked
def roc_test(
    roc1: Roc,
    roc2: Roc,
    method: Literal["delong"] = "delong",
    *,
    alternative: Literal["two.sided", "less", "greater"] = "two.sided",
    paired: bool | None = None,
    conf_level: float = 0.95,
) -> RocTest:
    """Test whether the areas under two ROC curves differ, by DeLong's method.

    Args:
        roc1: A result of `roc`.
        roc2: Another.
        method: Only DeLong's is offered.
        alternative: What the first area is, compared with the second, if they are not equal.
        paired: Whether both curves score the same rows. By default they do if they have the same
            classes, row by row, and their indexes do not disagree.
        conf_level: The level of the paired test's interval for the difference.

    >>> import rtree as rt
    >>> iris = rt.data("iris").tail(100)
    >>> petals = rt.roc(iris["Species"], iris["Petal.Length"])
    >>> sepals = rt.roc(iris["Species"], iris["Sepal.Length"])
    >>> rt.roc_test(petals, sepals).p_value < 0.001
    True
    """
    if not (isinstance(roc1, Roc) and isinstance(roc2, Roc)):
        raise UnknownArgumentError("roc_test() compares two results of roc().")
    check_choice("method", method, ("delong",))
    check_choice("alternative", alternative, RELATIONS)
    level = check_number("conf_level", conf_level, 0, 1)
    second = roc2.ranking
    if roc1.response.levels[roc1.event] == roc2.response.levels[1 - roc2.event]:
        # The same curve from the other class's side, so that the rows can be paired.
        second = rank_scores(-second.scores[second.rank], ~second.is_event)
    if _are_paired(roc1, roc2, np.array_equal(roc1.ranking.is_event, second.is_event), paired):
        test = delong.paired_test(roc1.ranking, second, alternative, level)
    else:
        test = delong.unpaired_test(roc1.ranking, second, alternative)
    return RocTest(*test, (roc1.auc, roc2.auc), alternative, level, roc1, roc2)


def _from_formula(formula: Any, data: Any) -> list[pd.Series]:
    classes, scores = vectors_of(formula, data)
    if classes is None or len(scores) != 1:
        raise ArgumentError('roc() takes a formula with one variable a side, as in "y ~ score".')
    return [classes, *scores]


def vectors_of(formula: Any, data: Any) -> tuple[pd.Series | None, list[pd.Series]]:
    """Return a formula's left side as classes, and the variables of its right."""
    left, right, index = read_variables(formula, data)
    vectors = []
    for name, column in (left | right).items():
        values: Any = column.values
        if name in left or column.has_levels:
            factor = as_factor(column, name)
            codes = np.nan_to_num(factor.values, nan=-1).astype(np.intp)
            labels = pd.Index(factor.originals or factor.levels)
            values = pd.Categorical.from_codes(codes, labels, column.ordered)
        vectors.append(pd.Series(values, index, name=name))
    return vectors[0] if left else None, vectors[len(left) :]


def _chosen_event(response: Response, positive: object, levels: Any) -> int:
    if levels is None:
        return 1 if positive is None else response.code(positive)
    codes = [response.code(label) for label in levels] if np.ndim(levels) == 1 else []
    if sorted(codes) != [0, 1] or positive is not None:
        raise ArgumentError(
            "Give either positive, or levels as the controls' and the cases' class."
        )
    return codes[1]


def _direction(scored: Scored, event: int, direction: str | None, is_chosen: bool) -> str:
    if direction is not None and check_choice("direction", direction, ("<", ">", "auto")) != "auto":
        return direction
    levels = scored.response.levels
    if direction == "auto":
        if not scored.favour(1 - event):
            return "<"
        warn(
            f'direction="auto" turned the scores round: low ones now point to {levels[event]!r}. '
            "That makes a score that is worse than chance look better than chance."
        )
        return ">"
    if is_chosen and scored.named_class in (None, event):
        return "<"
    pointed_to = event if is_chosen or scored.named_class is None else scored.named_class
    scored.warn_unless_pointing_to(pointed_to)
    return "<" if pointed_to == event else ">"


def _are_paired(roc1: Roc, roc2: Roc, same_classes: bool, paired: bool | None) -> bool:
    one, other = roc1.index, roc2.index
    same_rows = same_classes and (one is None or other is None or one.equals(other))
    if paired is not None and not check_flag("paired", paired):
        return False
    # Two samples that were each numbered from 0 share labels, but no rows.
    overlap = (
        one is not None
        and other is not None
        and not all(index.equals(pd.RangeIndex(len(index))) for index in (one, other))
        and one.isin(other).any()
    )
    if not same_rows and (paired or overlap):
        raise DataError(
            "The curves do not score the same rows in the same order, so they cannot be paired. "
            "Build both on the same rows or, if the samples are separate, pass paired=False."
        )
    return same_rows
