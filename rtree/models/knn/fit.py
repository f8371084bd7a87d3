"""The final model of ``train(method="knn")``."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np
import pandas as pd

from rtree.base.arguments import checked
from rtree.base.arrays import Floats, Ints
from rtree.base.errors import ArgumentError, NotExpressibleError
from rtree.base.threads import run_all, spans
from rtree.frame.schema import Unseen
from rtree.models.fit import Fit, ranked
from rtree.models.predictions import as_class_table, check_type, labelled_responses
from rtree.printing.tables import format_named_vector

if TYPE_CHECKING:
    from matplotlib.axes import Axes

DIFFERENCES_PER_TASK = 2**24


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
        from rtree.models.knn.search import neighbours_means

        points, y = np.array(self.points.T, order="C"), np.array(self.responses)
        is_complete = np.isfinite(x).all(axis=0)
        new = np.array(x.T[is_complete], order="C")
        means = np.empty((len(new), len(self.classes) or 1))

        def fill(span: range) -> None:
            rows = slice(span.start, span.stop)
            neighbours_means(points, y, min(self.k, len(y)), new[rows], means[rows])

        run_all(fill, spans(len(new), max(DIFFERENCES_PER_TASK // points.size, 1)), n_jobs)
        outputs = np.full((x.shape[1], means.shape[1]), np.nan)
        outputs[is_complete] = means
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
    def memorises_training_rows(self) -> bool:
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
