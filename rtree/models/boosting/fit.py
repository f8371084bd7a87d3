"""Trees from `boosting`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from rtree.base.arguments import checked
from rtree.base.arrays import Floats
from rtree.base.messages import counted
from rtree.frame.model_frame import replay
from rtree.growing.ensembles.boosting import staged_errors
from rtree.models.cart_ensemble import CartEnsembleFit
from rtree.trees.combination import Vote

if TYPE_CHECKING:
    from matplotlib.axes import Axes

EARLY_STOPS = {
    "perfect": "Stopped early: the last tree made no error, so it decides alone.",
    "chance": "Stopped early: the next tree was no better than chance.",
}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BoostingFit(CartEnsembleFit):
    """The trees that `boosting` returns. A class's probability is its share of the weighted vote.

    Attributes:
        weights: Each tree's weight in the vote.
        variable_importance: Each predictor's percentage of the impurity that the trees remove.

    Methods:
        staged_error
    """

    tree_weights: Floats
    coeflearn: str
    training_errors: Floats  # [round, overall and then each class]
    early_stop: str

    @property
    def combination(self) -> Vote:
        return Vote(self.tree_weights, len(self.classes))

    @property
    def weights(self) -> pd.Series:
        """Each tree's say in the vote."""
        trees = pd.RangeIndex(1, self.ntree + 1, name="tree")
        return pd.Series(self.tree_weights, trees, name="weight", copy=True)

    @checked
    def staged_error(self, newdata: Any = None) -> pd.DataFrame:
        """Return the error rate after each tree, overall and in each class.

        It is measured on the labelled rows of `newdata`, or else on the training rows.

        >>> import rtree as rt
        >>> fit = rt.boosting("Species ~ .", data=rt.data("iris"), mfinal=20)
        >>> fit.staged_error()["error"].iloc[[0, -1]].tolist()
        [0.04, 0.0]
        """
        errors = self.training_errors if newdata is None else self._errors_on(newdata)
        return self._error_table(errors, "error")

    @checked
    def plot(self, newdata: Any = None, *, ax: "Axes | None" = None) -> "Axes":
        """Draw the training error against the number of trees.

        Args:
            newdata: Labelled rows, whose error is drawn too.
            ax: The Axes to draw on.
        """
        from rtree.plots.forest_errors import plot_error_curves

        on_test = None if newdata is None else self._errors_on(newdata)
        classes = self.response.levels
        return plot_error_curves(self.training_errors, on_test, classes, ax, label="training")

    def __repr__(self) -> str:
        name = "SAMME" if self.coeflearn == "Zhu" else "AdaBoost.M1"
        lines = [
            f"{name} with {counted(self.ntree, 'tree')} and {self.coeflearn}'s coefficients",
            f"Call: {self.call}",
            f"Error rate on the training rows: {self.training_errors[-1, 0]:.2%}",
            EARLY_STOPS.get(self.early_stop),
        ]
        return "\n\n".join(filter(None, lines)) + "\n"

    def _errors_on(self, newdata: Any) -> Floats:
        rows, n_classes = replay(self.schema, newdata), len(self.response.levels)
        return staged_errors(self.trees, self.tree_weights, rows, n_classes)
