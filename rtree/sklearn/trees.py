"""The estimators of single trees."""

from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

from rtree.base.arrays import Floats
from rtree.models.c45.entry import c45
from rtree.models.c45.fit import C45Fit
from rtree.models.cart.entry import rpart
from rtree.models.cart.fit import RpartFit
from rtree.models.conditional.control import TestType
from rtree.models.conditional.entry import ctree
from rtree.models.conditional.fit import CtreeFit
from rtree.sklearn.adapter import Classifier, Estimator, Regressor


@dataclass(eq=False, repr=False, kw_only=True)
class RpartClassifier(Classifier):
    """A classification tree from `rtree.rpart`, without its own cross-validation.

    `split`, `prior` and `loss` are the entries of rpart's `parms`; the other parameters are those
    of `rtree.rpart_control`. As in R, `minsplit` and `minbucket` count rows, whatever their weight.

    >>> import rtree as rt
    >>> from rtree.sklearn import RpartClassifier
    >>> iris = rt.data("iris")
    >>> RpartClassifier(cp=0.1).fit(iris.drop(columns="Species"), iris["Species"]).model_.n_leaves
    3
    """

    cp: float = 0.01
    minsplit: int | None = None
    minbucket: int | None = None
    maxdepth: int = 30
    maxsurrogate: int = 5
    usesurrogate: int = 2
    split: Literal["gini", "information"] = "gini"
    prior: Any = None
    loss: Any = None
    n_jobs: int | None = None

    def _grow(self, formula: str, data: pd.DataFrame, weights: Floats | None) -> RpartFit:
        given = {name: value for name, value in self.get_params().items() if value is not None}
        parms = {name: given.pop(name) for name in ("split", "prior", "loss") if name in given}
        return rpart(formula, data, weights, method="class", parms=parms, xval=0, **given)


@dataclass(eq=False, repr=False, kw_only=True)
class RpartRegressor(Regressor):
    """A regression tree from `rtree.rpart`, without its own cross-validation.

    The parameters are those of `rtree.rpart_control`. As in R, `minsplit` and `minbucket` count
    rows, whatever their weight.

    >>> import rtree as rt
    >>> from rtree.sklearn import RpartRegressor
    >>> iris = rt.data("iris")
    >>> tree = RpartRegressor().fit(iris[["Species"]], iris["Petal.Length"])
    >>> tree.predict(iris[["Species"]].head(1)).round(3)
    array([1.462])
    """

    cp: float = 0.01
    minsplit: int | None = None
    minbucket: int | None = None
    maxdepth: int = 30
    maxsurrogate: int = 5
    usesurrogate: int = 2
    n_jobs: int | None = None

    def _grow(self, formula: str, data: pd.DataFrame, weights: Floats | None) -> RpartFit:
        return rpart(formula, data, weights, method="anova", xval=0, **self.get_params())


@dataclass(eq=False, repr=False, kw_only=True)
class _Ctree(Estimator):
    alpha: float = 0.05
    testtype: TestType = "Bonferroni"
    minsplit: float = 20
    minbucket: float = 7
    minprob: float = 0.01
    maxdepth: int | None = None

    def _grow(self, formula: str, data: pd.DataFrame, weights: Floats | None) -> CtreeFit:
        return ctree(formula, data, weights=weights, **self.get_params())


class CtreeClassifier(Classifier, _Ctree):
    """A classification tree from `rtree.ctree`, whose parameters it takes. Weights count as cases.

    >>> import rtree as rt
    >>> from rtree.sklearn import CtreeClassifier
    >>> iris = rt.data("iris")
    >>> CtreeClassifier().fit(iris.drop(columns="Species"), iris["Species"]).model_.n_leaves
    4
    """


class CtreeRegressor(Regressor, _Ctree):
    """A regression tree from `rtree.ctree`, whose parameters it takes. Weights count as cases.

    >>> import rtree as rt
    >>> from rtree.sklearn import CtreeRegressor
    >>> iris = rt.data("iris")
    >>> CtreeRegressor().fit(iris[["Species"]], iris["Petal.Length"]).model_.n_leaves
    3
    """


@dataclass(eq=False, repr=False, kw_only=True)
class C45Classifier(Classifier):
    """A classification tree from `rtree.c45`, whose parameters it takes. Weights count as cases.

    >>> import rtree as rt
    >>> from rtree.sklearn import C45Classifier
    >>> iris = rt.data("iris")
    >>> X, y = iris.drop(columns="Species"), iris["Species"]
    >>> C45Classifier().fit(X, y).score(X, y)
    0.98
    """

    confidence: float = 0.25
    min_cases: float = 2
    unpruned: bool = False
    subtree_raising: bool = True

    def _grow(self, formula: str, data: pd.DataFrame, weights: Floats | None) -> C45Fit:
        return c45(formula, data, weights, **self.get_params())
