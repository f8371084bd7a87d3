"""A forest from `cforest`."""

from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import numpy as np

from rtree.base.arguments import check_count, check_flag, checked
from rtree.base.arrays import Floats, Ints
from rtree.base.errors import ArgumentError
from rtree.frame.schema import Unseen
from rtree.models.cart_ensemble import CartEnsembleFit
from rtree.models.predictions import check_type
from rtree.models.single_tree import TreeFit
from rtree.trees.combination import LinkedSum, Mean, vote_shares
from rtree.trees.routing import find_nodes
from rtree.trees.tally import tally

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CforestFit(CartEnsembleFit):
    """A forest from `cforest`. It averages its leaves' means, or their shares of each class.

    Attributes:
        mtry: The number of predictors tried at each node.
    """

    # A classifier holds each tree once for each class, with that class's shares in its leaves.
    mtry: int
    oob_outputs: Floats | None  # [row, class], NaN for a row that every tree saw

    dependence_scale: ClassVar[str] = "prob"

    @property
    def _copies(self) -> int:
        return len(self.classes) or 1

    @property
    def ntree(self) -> int:
        return len(self.trees) // self._copies

    @cached_property
    def combination(self) -> LinkedSum | Mean:
        if not self.classes:
            return Mean(np.ones(self.ntree))
        weights = np.full(len(self.trees), 1 / self.ntree)
        return LinkedSum(weights, np.zeros(self._copies), "identity")

    def outputs(self, x: Floats, n_jobs: int | None = None) -> Floats:
        outputs = super().outputs(x, n_jobs)
        return vote_shares(outputs) if self.classes else outputs

    def leaf_counts(self) -> Ints:
        return super().leaf_counts()[:: self._copies]

    @checked
    def tree(self, k: int = 1, *, data: Any = None) -> TreeFit:
        """Return tree `k`, from 1. Its nodes describe all the training rows, or those of `data`."""
        tree = deepcopy(self.trees[(check_count("k", k, 1, self.ntree) - 1) * self._copies])
        rows = self.training_rows(data, "Showing one tree")
        counted = tally(tree, find_nodes(tree, rows.x), rows.y, None, len(self.classes))
        return TreeFit.grown_on(rows, tree, counted, call=f"{self.call}.tree({k})")

    @checked
    def predict(  # type: ignore[override]
        self,
        newdata: Any = None,
        type: Literal["response", "class", "prob"] = "response",
        OOB: bool = False,
        *,
        unseen: Unseen = "warn",
        n_jobs: int | None = None,
    ) -> Any:
        """Predict one result per row.

        Args:
            newdata: The rows to predict. By default, the training rows.
            type: "response" is the mean or the likeliest class, and "prob" a column per class.
            OOB: Whether a training row is predicted only by the trees that did not see it. As in
                R, it has no effect on `newdata`.
            unseen: An unseen level counts as missing, with a warning, unless this is "error".
            n_jobs: The number of threads; by default all cores.

        Returns:
            A Series, or a data frame with a column per class.
        """
        kind = check_type(type, ("response", "class", "prob"), self.response)
        if not check_flag("OOB", OOB) or newdata is not None:
            return super().predict(newdata, type, unseen=unseen, n_jobs=n_jobs)
        if self.oob_outputs is None or self.training is None:
            raise ArgumentError("A loaded forest has no out-of-bag predictions. Pass newdata.")
        return self._labelled(self.oob_outputs.copy(), self.training.index, kind, None)

    @checked
    def plot(self, *, ax: "Axes | None" = None) -> "Axes":
        """Draw the predictors' importance on `ax`, and return the Axes."""
        from rtree.plots.forest_variables import ImportancePanel, plot_importance

        largest = self.variable_importance.head(30)
        return plot_importance([ImportancePanel("importance", largest, None)], ax, None)

    def __repr__(self) -> str:
        return (
            f"\nConditional inference forest of {self.ntree} trees, "
            f"with {self.mtry} variables tried at each split\n\nCall: {self.call}\n"
        )

    def without_training(self) -> Self:
        return replace(super().without_training(), oob_outputs=None)
