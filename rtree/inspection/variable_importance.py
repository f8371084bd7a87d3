"""`importance`, `variable_importance` and `varImpPlot`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

import pandas as pd

from rtree.base.arguments import check_count, check_flag, checked
from rtree.base.errors import ArgumentError
from rtree.frame.schema import Response
from rtree.models.fit import Fit, check_fit
from rtree.plots.parameters import graphical
from rtree.printing.matrix import Matrix

if TYPE_CHECKING:
    from matplotlib.axes import Axes

STANDARD_ERRORS_IN_95_PERCENT = 1.96


@checked
def importance(
    x: Fit, type: Literal[1, 2] | None = None, class_: object = None, scale: bool = True
) -> pd.DataFrame:
    """Return a forest's measures of importance, a row per predictor.

    Permutation importance is how much worse the trees do out of bag when a predictor is shuffled;
    it needs ``randomForest(..., importance=True)``. The decrease in impurity is always there, but
    favours predictors with many distinct values. Any other model gives its one measure.

    Args:
        x: A fit.
        type: 1 for permutation importance, 2 for the decrease in impurity, None for all there are.
        class_: With ``type=1``, the class to measure on, instead of all rows.
        scale: Whether permutation importance is divided by its standard error.

    >>> import rtree as rt
    >>> rt.set_seed(1)
    >>> forest = rt.randomForest("Species ~ .", data=rt.data("iris"), importance=True)
    >>> rt.importance(forest, type=2).round(1)
                  MeanDecreaseGini
    Sepal.Length               9.2
    Sepal.Width                2.3
    Petal.Length              44.3
    Petal.Width               43.5
    """
    kind = None if type is None else check_count("type", type, 1, 2)
    measures = check_fit("importance", x).importance_measures
    table = measures.scaled() if check_flag("scale", scale) else measures.table
    if class_ is not None and kind == 2:
        raise ArgumentError("Impurity (type=2) is not measured by class. Use type=1 with class_.")
    if measures.standard_errors is None:
        if kind == 1 or class_ is not None:
            raise ArgumentError(
                "This fit has no permutation importance. "
                "That needs randomForest(..., importance=True)."
            )
        return Matrix(table)
    column = _permutation_column(x, class_)
    if kind is None:
        return Matrix(table)
    return Matrix(table.iloc[:, [column if kind == 1 else -1]])


@graphical
def varImpPlot(
    x: Fit,
    sort: bool = True,
    n_var: int | None = None,
    type: Literal[1, 2] | None = None,
    class_: object = None,
    scale: bool = True,
    main: str | None = None,
    *,
    error_bars: bool = False,
    ax: "Axes | Sequence[Axes] | None" = None,
) -> "Axes":
    """Draw a dot chart of each measure of importance, and return the first Axes.

    Args:
        x: A fit.
        sort: Whether the most important predictors come first.
        n_var: How many predictors to show, if they are sorted; by default up to 30.
        type: As in `importance`, which returns the numbers.
        class_: The class whose permutation importance is drawn, instead of the overall one.
        scale: As in `importance`.
        main: A title.
        error_bars: Whether to show 95% intervals for permutation importance. They cover the
            chance in growing the trees, not the chance in the data.
        ax: Axes for each measure. A single one shows only the first.

    >>> import rtree as rt
    >>> forest = rt.randomForest("Species ~ .", data=rt.data("iris"), importance=True, seed=1)
    >>> len(rt.varImpPlot(forest, error_bars=True).figure.axes)
    2
    """
    from rtree.plots.forest_variables import ImportancePanel, plot_importance

    table = importance(x, type, class_, scale).reset_index(drop=True)
    names = importance(x, 2).index
    if table.empty:
        raise ArgumentError("This fit has no splits, so no variable has any importance to draw.")
    n_shown = 30 if n_var is None else check_count("n_var", n_var, 1)

    def ranking(label: str, values: pd.Series, margins: pd.Series | None = None) -> ImportancePanel:
        if check_flag("sort", sort):
            values = values.sort_values(ascending=False, kind="stable").head(n_shown)
        shown = names[values.index]
        margins = None if margins is None else margins[values.index].set_axis(shown)
        return ImportancePanel(label, values.set_axis(shown), margins)

    rankings, error_bars = [], check_flag("error_bars", error_bars)
    measures = x.importance_measures
    if measures.standard_errors is not None and type != 2:
        column = _permutation_column(x, class_)
        values, errors = (
            table.iloc[:, column if type is None else 0],
            measures.standard_errors[:, column],
        )
        label = str(values.name) if class_ is None else f"MeanDecreaseAccuracy for {values.name}"
        if scale:
            label, errors = f"{label} (in standard errors)", errors / measures.divisors[:, column]
        margins = pd.Series(STANDARD_ERRORS_IN_95_PERCENT * errors) if error_bars else None
        rankings.append(ranking(label, values, margins))
    elif error_bars:
        raise ArgumentError(
            "Only permutation importance has error bars. "
            "It needs randomForest(..., importance=True), and type=1 or None."
        )
    if type != 1:
        rankings.append(ranking(str(table.columns[-1]), table.iloc[:, -1]))
    return plot_importance(rankings, ax, main)


def _permutation_column(fit: Fit, label: object) -> int:
    if label is None:
        return len(fit.classes)
    return (fit.schema.response or Response("an unsupervised forest", fit.classes)).code(label)


@checked
def variable_importance(fit: Fit) -> pd.Series:
    """Return how much each predictor matters to any fit, by its learner's measure, largest first.

    A tree, `bagging` and `boosting` measure the impurity that a predictor's splits remove. So does
    a forest, unless it has permutation importance. A glm uses the root of Wald's statistic.

    Args:
        fit: Any fit.

    >>> import rtree as rt
    >>> rt.variable_importance(rt.c45("Species ~ .", data=rt.data("iris"))).index[0]
    'Petal.Width'
    """
    return check_fit("variable_importance", fit).variable_importance
