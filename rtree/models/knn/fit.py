"""The final model of ``train(method="knn")``."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np
import pandas as pd

from rtree.base.arguments import checked
from rtree.base.arrays import Floats, Ints
from rtree.base.errors import ArgumentError, NotExpressibleError
from rtree.base.threads import spans
from rtree.frame.schema import Unseen
from rtree.models.fit import Fit, ranked
from rtree.models.predictions import as_class_table, check_type, labelled_responses
from rtree.printing.tables import format_named_vector

if TYPE_CHECKING:
    from matplotlib.axes import Axes

DISTANCES_PER_BLOCK = 2**21
# R parity: a row whose squared distance is this near to the kth's is a neighbour too.
TIE_RATIO = 1 + 1e-4


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class KnnFit(Fit):
    """Rows that vote for, or are averaged for, the new rows that they are nearest to."""

    k: int
    points: Floats  # [row, predictor]
    responses: Floats

    @checked
    def predict(self, newdata: Any = None, type: Any = None, *, unseen: Unseen = "warn") -> Any:
        """Predict each row's "class", "prob" or "response". The first class wins a tie."""
        default = "prob" if self.classes else "response"
        kind = check_type(type or default, ("response", "class", "prob"), self.response)
        x, _, index = self.coded_rows(newdata, unseen)
        outputs = self.outputs(x)
        if kind == "prob":
            return as_class_table(outputs, self.response, index)
        values = outputs.argmax(axis=1) + 0 * outputs[:, 0] if self.classes else outputs[:, 0]
        return labelled_responses(values, self.response, index)

    def outputs(self, x: Floats, n_jobs: int | None = None) -> Floats:
        from scipy.spatial.distance import cdist

        y, k = self.responses, min(self.k, len(self.responses))
        targets = [y == code for code in range(len(self.classes))] or [y]
        outputs = np.full((x.shape[1], len(targets)), np.nan)
        complete = np.flatnonzero(np.isfinite(x).all(axis=0))
        for span in spans(len(complete), max(DISTANCES_PER_BLOCK // len(y), 1)):
            rows = complete[span.start : span.stop]
            distances = cdist(x.T[rows], self.points, "sqeuclidean")
            is_near = distances <= TIE_RATIO * np.partition(distances, k - 1)[:, k - 1 : k]
            owners, neighbours = np.nonzero(is_near)
            totals = [np.bincount(owners, own[neighbours]) for own in targets]
            outputs[rows] = np.transpose(totals) / np.bincount(owners)[:, None]
        return outputs

    @property
    def variables_used(self) -> Ints:
        return np.arange(len(self.schema.names))

    @property
    def variable_importance(self) -> pd.Series:
        """Each predictor's share of the squared distances between the training rows."""
        spreads = self.points.var(axis=0)
        return ranked(spreads / (spreads.sum() or 1), self.schema.names)

    @property
    def flatters_own_rows(self) -> bool:
        return True

    def shapley_values(self, x: Floats, request: Any) -> NoReturn:
        raise ArgumentError("Nearest neighbours have no exact Shapley values. Use partialPlot().")

    def _write_sql(self, query: Any) -> NoReturn:
        raise NotExpressibleError("Nearest neighbours need their training rows, so have no query.")

    def without_rows(self) -> NoReturn:
        raise ArgumentError(
            "Nearest neighbours are their training rows. To save those, pass rows=True."
        )

    @checked
    def summary(self) -> str:
        """Return the printout."""
        return repr(self)

    @checked
    def plot(self, *, ax: "Axes | None" = None) -> NoReturn:
        """Nearest neighbours have no picture of their own."""
        raise ArgumentError("Nearest neighbours have no plot. Tune k, or use partialPlot().")

    def __repr__(self) -> str:
        if not self.classes:
            return f"{self.k}-nearest neighbor regression model"
        counts = np.bincount(self.responses.astype(np.intp), minlength=len(self.classes))
        heading = f"{self.k}-nearest neighbor model\nTraining set outcome distribution:"
        return f"{heading}\n\n{format_named_vector(counts, list(self.classes))}"
