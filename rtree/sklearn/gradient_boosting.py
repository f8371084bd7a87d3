"""The estimators of gradient boosting."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
import pandas as pd

from rtree.base.arrays import Floats
from rtree.base.errors import ArgumentError
from rtree.models.gbm.entry import gbm
from rtree.models.gbm.fit import GbmFit
from rtree.sklearn.adapter import Classifier, Estimator, Regressor


@dataclass(eq=False, repr=False)
class _Gbm(Estimator):
    n_trees: int = 100
    _: KW_ONLY
    distribution: str | Mapping[str, Any] | None = None
    var_monotone: Any = None
    interaction_depth: int = 1
    n_minobsinnode: int = 10
    shrinkage: float = 0.1
    bag_fraction: float = 0.5
    train_fraction: float = 1.0
    cv_folds: int = 0
    random_state: int | np.random.RandomState | None = None
    n_jobs: int | None = None

    def _grow(self, formula: str, data: pd.DataFrame, weights: Floats | None) -> GbmFit:
        arguments = self._seeded_arguments()
        if self.distribution is None and isinstance(self, Regressor):
            arguments["distribution"] = "gaussian"  # Zeros and ones would be taken as classes.
        fit = gbm(formula, data=data, weights=weights, **arguments)
        if bool(fit.classes) == isinstance(self, Regressor):
            raise ArgumentError(
                f"{type(self).__name__} cannot use the distribution {fit.distribution!r}. "
                f"Use {'GbmClassifier' if fit.classes else 'GbmRegressor'}."
            )
        return fit


class GbmClassifier(_Gbm, Classifier):
    """Boosted trees from `rtree.gbm`, whose parameters it takes, for classes.

    `random_state` is its `seed`; None draws one from numpy's global generator, unless `set_seed`
    has started R's stream. With `cv_folds` or `train_fraction`, it predicts by the best iteration.

    >>> import rtree as rt
    >>> from rtree.sklearn import GbmClassifier
    >>> iris = rt.data("iris")
    >>> X, y = iris.drop(columns="Species"), iris["Species"]
    >>> GbmClassifier(random_state=1).fit(X, y).predict(X.head(1)).tolist()
    ['setosa']
    """


class GbmRegressor(_Gbm, Regressor):
    """Boosted trees from `rtree.gbm`, whose parameters it takes, for numbers.

    `random_state` is its `seed`; None draws one from numpy's global generator, unless `set_seed`
    has started R's stream. With `cv_folds` or `train_fraction`, it predicts by the best iteration.

    >>> import rtree as rt
    >>> from rtree.sklearn import GbmRegressor
    >>> iris = rt.data("iris")
    >>> X, y = iris.drop(columns="Petal.Length"), iris["Petal.Length"]
    >>> GbmRegressor(random_state=1).fit(X, y).score(X, y) > 0.95
    True
    """
