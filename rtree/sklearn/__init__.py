"""rpart, ctree, the random forest, gbm and C4.5 as scikit-learn estimators.

They take data frames with text, categories and missing values as they are, so a pipeline needs no
encoder or imputer. The fitted rtree model is ``estimator.model_``.
"""

from importlib.util import find_spec

if find_spec("sklearn") is None:
    raise ModuleNotFoundError(
        "rtree.sklearn needs scikit-learn. Install it with: pip install scikit-learn",
        name="sklearn",
    )

from rtree.sklearn.forests import RandomForestClassifier, RandomForestRegressor
from rtree.sklearn.gradient_boosting import GbmClassifier, GbmRegressor
from rtree.sklearn.trees import (
    C45Classifier,
    CtreeClassifier,
    CtreeRegressor,
    RpartClassifier,
    RpartRegressor,
)

__all__ = [
    "C45Classifier",
    "CtreeClassifier",
    "CtreeRegressor",
    "GbmClassifier",
    "GbmRegressor",
    "RandomForestClassifier",
    "RandomForestRegressor",
    "RpartClassifier",
    "RpartRegressor",
]
