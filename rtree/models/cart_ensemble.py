"""What bagging and boosting share: their rows, their importance and their summary."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rtree.base.arguments import checked
from rtree.base.arrays import Floats
from rtree.base.errors import DataError
from rtree.frame.model_frame import ModelFrame, model_frame
from rtree.frame.response import ResponseMode
from rtree.models.ensemble_fit import EnsembleFit
from rtree.models.fit import ranked
from rtree.printing.forest import MOST_VARIABLES_IN_A_SUMMARY
from rtree.printing.tables import Printout, format_matrix


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CartEnsembleFit(EnsembleFit):
    """An ensemble of CART trees."""

    impurity_decrease: Floats  # by variable
    seed: int | None  # None if nothing was drawn

    @property
    def variable_importance(self) -> pd.Series:
        """Each variable's percentage of the impurity that the trees remove, largest first."""
        shares = 100 * self.impurity_decrease / (self.impurity_decrease.sum() or 1)
        return ranked(shares, self.schema.names)

    @checked
    def summary(self) -> Printout:
        """Describe the fit, the size of its trees and its most important variables."""
        sizes = [tree.n_leaves for tree in self.trees]
        importance = self.variable_importance
        leading = importance[importance > 0].head(MOST_VARIABLES_IN_A_SUMMARY)
        lines = [
            repr(self),
            f"Leaves per tree: {np.mean(sizes):.1f} (from {min(sizes)} to {max(sizes)})",
        ]
        if self.seed is not None:
            lines.append(f"Seed: {self.seed}")
        if len(leading):
            table = format_matrix(leading.round(1).to_frame(), list(leading.index), ["%"])
            lines += ["", "Variable importance, as a share of the impurity removed:", table]
        return Printout("\n".join(lines))

    def _error_table(self, errors: Floats, overall: str) -> pd.DataFrame:
        trees = pd.RangeIndex(1, len(errors) + 1, name="trees")
        return pd.DataFrame(errors, trees, [overall, *self.response.dtype.categories], copy=True)


def ensemble_rows(
    formula: str, data: Any, weights: Any, subset: Any, na_action: Any, response: ResponseMode
) -> ModelFrame:
    """Read the rows, without those of weight 0, so that every sample has some weight."""
    rows = model_frame(
        formula,
        data,
        weights=weights,
        subset=subset,
        na_action=na_action,
        response=response,
        removed_count=False,
    )
    if rows.y.ndim != 1:
        raise DataError("The response has two columns. Give one class or number for each row.")
    return rows if rows.weights is None or rows.weights.all() else rows.take(rows.weights > 0)
