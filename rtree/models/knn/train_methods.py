"""`train`'s method "knn"."""

from typing import Any, ClassVar

import numpy as np
import pandas as pd

from rtree.base.arguments import check_count
from rtree.base.arrays import Floats
from rtree.base.errors import ArgumentError, DataError
from rtree.base.limits import check_squarable
from rtree.frame.model_frame import ModelFrame
from rtree.models.knn.entry import knn
from rtree.models.knn.fit import KnnFit
from rtree.models.train_method import Grid, Method, Prediction, Setting
from rtree.rcompat.random import draw_positions, runif


class NearestNeighbours(Method):
    label = "k-Nearest Neighbors"
    function = staticmethod(knn)
    parameters: ClassVar = {"k": "#Neighbors"}
    needs_dummies = True

    def default_grid(self, rows: ModelFrame, length: int) -> Grid:
        return [{"k": 5 + 2 * step} for step in range(length)]

    def complexity(self, setting: Setting) -> tuple[float, ...]:
        return (-check_count("k", setting["k"], 1),)

    def fit(self, rows: ModelFrame, setting: Setting, arguments: dict[str, Any]) -> KnnFit:
        if rows.weights is not None:
            raise ArgumentError("Nearest neighbours take no weights.")
        if np.isnan(rows.x).any():
            raise DataError("Nearest neighbours need complete rows. See na_action and preProcess.")
        check_squarable([*rows.x, rows.y], [*rows.schema.names, rows.response.name])
        points, k = np.ascontiguousarray(rows.x.T), int(setting["k"])
        return KnnFit(schema=rows.schema, training=rows, k=k, points=points, responses=rows.y)

    def predict_held_out(
        self, rows: ModelFrame, x: Floats, group: Grid, arguments: dict[str, Any]
    ) -> list[Prediction]:
        prediction = self.predict(self.fit(rows, group[0], arguments), x)
        if (shares := prediction.probabilities) is not None:
            # R parity: a draw is spent on each class that equals the leader so far, and then
            # another picks among the winners.
            leaders = np.maximum.accumulate(np.pad(shares, ((0, 0), (1, 0))), axis=1)[:, :-1]
            runif(int(np.count_nonzero(shares == leaders)))
            wins = shares == shares.max(axis=1, keepdims=True)
            for row in np.flatnonzero(wins.sum(axis=1) > 1):
                tied = np.flatnonzero(wins[row])
                prediction.values[row] = tied[draw_positions(len(tied), 1)[0]]
        return [prediction]

    def importance(self, fit: Any) -> pd.DataFrame:
        raise ArgumentError("Nearest neighbours have no importance. Use colAUC() or partialPlot().")


METHODS = {"knn": NearestNeighbours()}
