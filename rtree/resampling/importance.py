"""caret's `varImp` and `predictors`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rtree.base.arguments import check_count, check_flag, checked
from rtree.models.cart.fit import RpartFit
from rtree.models.fit import Fit, check_fit
from rtree.models.registry import learner_of, train_method
from rtree.models.train_method import Method
from rtree.printing.matrix import Matrix
from rtree.printing.tables import format_matrix
from rtree.rcompat.random import runif, uses_r_stream
from rtree.resampling.tuned.fit import TrainFit

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_PRINTED = 20
MOST_PLOTTED = 30


class ImportanceTable(Matrix):
    """The importance of each variable of a bare fit."""

    @checked
    def plot(
        self, top: int = MOST_PLOTTED, *, main: str | None = None, ax: "Axes | None" = None
    ) -> "Axes":
        """Draw a dot chart of the `top` variables, for each column that differs."""
        from rtree.plots.forest_variables import ImportancePanel, plot_importance

        shown = _ranked(self, False).head(check_count("top", top, 1))
        labels = [f"Importance for {name}" for name in shown] if shown.shape[1] > 1 else []
        pairs = zip(labels or ["Importance"], shown, strict=True)
        return plot_importance(
            [ImportancePanel(label, shown[own], None) for label, own in pairs], ax, main
        )


@dataclass(frozen=True, eq=False, repr=False)
class TrainImportance:
    """The importance of each variable of a fit of `train`."""

    importance: ImportanceTable
    model: str

    @checked
    def plot(
        self, top: int = MOST_PLOTTED, *, main: str | None = None, ax: "Axes | None" = None
    ) -> "Axes":
        """Draw a dot chart of the `top` variables."""
        return self.importance.plot(top, main=main, ax=ax)

    def __repr__(self) -> str:
        return self._format(_ranked(self.importance, False))

    def __str__(self) -> str:
        # R parity: printing draws to order tied variables, which moves every later number.
        return self._format(_ranked(self.importance, uses_r_stream()))

    def _format(self, table: pd.DataFrame) -> str:
        notes = []
        if table.shape[1] > 1:
            notes.append("  variables are sorted by maximum importance across the classes")
        if len(table) > MOST_PRINTED:
            notes += [
                f"  only {MOST_PRINTED} most important variables shown (out of {len(table)})",
                "",
            ]
        top = table.head(MOST_PRINTED)
        matrix = format_matrix(top, list(top.index), list(top.columns), digits=4)
        return "\n".join([f"{self.model} variable importance", "", *notes, matrix])


@checked
def varImp(object: Fit, scale: bool = True) -> Any:
    """Return the importance of each variable, by caret's measure for the model.

    That is the improvement of its splits and competitors (rpart), the decrease in impurity or, if
    measured, the permutation importance (forests), or the size of its z or t (glm, lm). Any other
    learner gives its `variable_importance`.

    Args:
        object: Any fit.
        scale: Whether the values for a fit of `train` run from 0 to 100.

    Returns:
        A data frame that plots or, for a fit of `train`, a result that has one as `importance`.

    >>> import rtree as rt
    >>> rt.varImp(rt.rpart("Species ~ .", data=rt.data("iris")))
                  Overall
    Petal.Length 87.35354
    Petal.Width  88.96940
    Sepal.Length 44.85092
    Sepal.Width  22.59406
    """
    fit, scale = check_fit("varImp", object), check_flag("scale", scale)
    if not isinstance(fit, TrainFit):
        names = learner.train_methods if (learner := learner_of(fit)) else ()
        return ImportanceTable((train_method(names[0]) if names else Method()).importance(fit))
    table = train_method(fit.method).importance(fit.finalModel)
    if scale and table.size:
        low, high = table.min(axis=None), table.max(axis=None)
        table = (table - low) / (high - low) * 100 if high > low else (table > 0) * 100.0
    return TrainImportance(ImportanceTable(table), fit.method)


@checked
def predictors(x: Fit) -> list[str]:
    """Return the names of the variables that a model uses, or for `train` its final model.

    As in caret, those of an rpart tree include its competitors and surrogates. For only those that
    a prediction can depend on, see the fit's `variables`.

    Args:
        x: A fit.

    >>> import rtree as rt
    >>> rt.predictors(rt.lm("Petal.Width ~ Species + Sepal.Width", rt.data("iris")))
    ['Species', 'Sepal.Width']
    """
    fit = x.finalModel if isinstance(x, TrainFit) else check_fit("predictors", x)
    if not isinstance(fit, RpartFit):
        return list(fit.variables)
    primary = fit.frame["var"][fit.frame["var"] != "<leaf>"]
    return list(dict.fromkeys([*primary, *fit.splits.index]))


def _ranked(table: pd.DataFrame, draws: bool) -> pd.DataFrame:
    if table.shape[1] == 2:  # both classes have the same values
        table = table.iloc[:, 0].to_frame("Importance")
    keys = -table.max(axis="columns").to_numpy()
    order, lots = np.argsort(keys, kind="stable"), np.zeros(len(keys))
    if draws:
        tied = order[pd.Series(keys[order]).duplicated(keep=False)]
        lots[tied] = runif(len(tied))
    return table.iloc[np.lexsort([lots, keys])]
