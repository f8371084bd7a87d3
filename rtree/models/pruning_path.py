"""The table that `cost_complexity_path` returns."""

from typing import TYPE_CHECKING

import pandas as pd

from rtree.base.arguments import checked
from rtree.pruning.cross_validation import PathErrors

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class PruningPath(pd.DataFrame):
    """A data frame with a row per optimal subtree, whose `plot` draws the path."""

    @checked
    def plot(self, *, ax: "Axes | None" = None) -> "Axes":
        """Draw the loss, or the cross-validated error if there is one, against the tree's size.

        >>> import rtree as rt
        >>> path = rt.cost_complexity_path(rt.rpart("Species ~ .", data=rt.data("iris")))
        >>> path.plot().get_xlabel()
        'leaves'
        """
        from rtree.plots.complexity import plot_loss_path, plot_validated_path

        if "cv_error" not in self:
            return plot_loss_path(self, ax)
        errors = PathErrors(self["cv_error"].to_numpy(), self["cv_se"].to_numpy())
        return plot_validated_path(self, errors.choose("min"), errors.choose("1se"), ax)
