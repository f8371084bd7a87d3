"""The estimators of random forests."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from rtree.base.arrays import Floats
from rtree.models.forest.entry import randomForest
from rtree.models.forest.fit import ForestFit
from rtree.sklearn.adapter import Classifier, Estimator, Regressor


@dataclass(eq=False, repr=False)
class _Forest(Estimator):
    ntree: int = 500
    _: KW_ONLY
    mtry: int | Literal["log2"] | None = None
    replace: bool = True
    sampsize: Any = None
    nodesize: int | None = None
    maxnodes: int | None = None
    importance: bool = False
    random_state: int | np.random.RandomState | None = None
    n_jobs: int | None = None

    def _grow(self, formula: str, data: pd.DataFrame, weights: Floats | None) -> ForestFit:
        return randomForest(formula, data, weights=weights, **self._seeded_arguments())


class RandomForestClassifier(_Forest, Classifier):
    """A classification forest from `rtree.randomForest`, whose parameters it takes.

    `random_state` is its `seed`; None draws one from numpy's global generator, unless `set_seed`
    has started R's stream. Sample weights are the rows' chances of being drawn, as in R.

    >>> import rtree as rt
    >>> from rtree.sklearn import RandomForestClassifier
    >>> iris = rt.data("iris")
    >>> X, y = iris.drop(columns="Species"), iris["Species"]
    >>> RandomForestClassifier(ntree=50, random_state=1).fit(X, y).predict(X.head(1)).tolist()
    ['setosa']
    """

    def _grow(self, formula: str, data: pd.DataFrame, weights: Floats | None) -> ForestFit:
        # A forest refuses a class without rows, which weights of 0 can leave.
        classes = data.iloc[:, -1].cat.remove_unused_categories()
        return super()._grow(formula, data.assign(**{classes.name: classes}), weights)


class RandomForestRegressor(_Forest, Regressor):
    """A regression forest from `rtree.randomForest`, whose parameters it takes.

    `random_state` is its `seed`; None draws one from numpy's global generator, unless `set_seed`
    has started R's stream. Sample weights are the rows' chances of being drawn, as in R.

    >>> import rtree as rt
    >>> from rtree.sklearn import RandomForestRegressor
    >>> iris = rt.data("iris")
    >>> X, y = iris.drop(columns="Petal.Length"), iris["Petal.Length"]
    >>> RandomForestRegressor(ntree=50, random_state=1).fit(X, y).score(X, y) > 0.95
    True
    """
