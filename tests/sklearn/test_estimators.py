"""The scikit-learn estimators."""

import importlib
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.base import clone, is_classifier
from sklearn.compose import make_column_transformer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import rtree as rt
from rtree.sklearn import (
    C45Classifier,
    CtreeClassifier,
    CtreeRegressor,
    GbmClassifier,
    GbmRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
    RpartClassifier,
    RpartRegressor,
)

pytestmark = pytest.mark.filterwarnings("error:X does not have valid feature names")

ESTIMATORS = [
    RpartClassifier(),
    RpartRegressor(),
    C45Classifier(),
    CtreeClassifier(),
    CtreeRegressor(),
    RandomForestClassifier(ntree=15, random_state=1),
    RandomForestRegressor(ntree=15, random_state=1),
    GbmClassifier(30, n_minobsinnode=1, shrinkage=0.3, bag_fraction=1, random_state=1),
    GbmRegressor(30, n_minobsinnode=1, shrinkage=0.3, bag_fraction=1, random_state=1),
]
every_estimator = pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda e: type(e).__name__)


def weights_are_not_copies(estimator):
    if isinstance(estimator, C45Classifier | CtreeClassifier | CtreeRegressor):
        return {}
    reason = "rpart's node sizes count rows, and a forest's weights are chances of being drawn"
    return {"check_sample_weight_equivalence_on_dense_data": reason}


def customers(estimator):
    """Text, missing values and a predictor named like the response."""
    random = np.random.default_rng(0)
    X = pd.DataFrame(
        {"plan": random.choice(["a", "b", "c"], 200), "y": random.random(200)},
        index=np.arange(200) // 2,
    )
    score = 2 * (X["plan"] == "b").to_numpy() + X["y"].to_numpy()
    X = X.mask(np.arange(400).reshape(200, 2) % 33 == 0).assign(**{"no use": 1.0})
    return X, np.where(score > 0.7, "Yes", "no") if is_classifier(estimator) else score


@pytest.mark.filterwarnings("ignore::rtree.base.errors.RtreeWarning")
@parametrize_with_checks(ESTIMATORS, expected_failed_checks=weights_are_not_copies)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@every_estimator
def test_text_and_missing_values_are_taken_in_any_kind_of_table(estimator):
    X, y = customers(estimator)
    fitted = clone(estimator).fit(X, y)
    assert fitted.score(X, y) > 0.8
    assert fitted.feature_names_in_.tolist() == ["plan", "y", "no use"]
    assert fitted.feature_importances_.sum() == pytest.approx(1)
    assert fitted.feature_importances_[2] == 0
    arrow = pa.Table.from_pandas(X, preserve_index=False)
    for table in arrow, pl.from_arrow(arrow), X.to_numpy(), X.to_numpy().tolist():
        assert (clone(estimator).fit(table, y).predict(table) == fitted.predict(X)).all()


@every_estimator
def test_a_pipeline_can_be_searched(estimator):
    X, y = customers(estimator)
    scale = make_column_transformer((StandardScaler(), ["y"]), remainder="passthrough")
    pipeline = make_pipeline(scale, estimator)
    too_large = {"minsplit": 1000, "min_cases": 1000, "nodesize": 120, "n_minobsinnode": 65}
    name = next(name for name in too_large if hasattr(estimator, name))
    key = f"{pipeline.steps[-1][0]}__{name}"
    grid = {key: [too_large[name], 5]}
    search = GridSearchCV(pipeline, grid, cv=3, error_score="raise").fit(X, y)
    assert search.best_params_ == {key: 5}
    assert search.best_score_ > 0.8


def test_an_estimator_is_its_entry_function():
    iris = rt.data("iris")
    X, y = iris.drop(columns="Species"), iris["Species"]
    parms = {"split": "information", "loss": {("virginica", "versicolor"): 20}}
    for estimator, fit in [
        (RpartClassifier(**parms), rt.rpart("Species ~ .", iris, parms=parms)),
        (CtreeClassifier(alpha=1e-5), rt.ctree("Species ~ .", iris, alpha=1e-5)),
        (C45Classifier(min_cases=5), rt.c45("Species ~ .", iris, min_cases=5)),
        (RandomForestClassifier(20, random_state=3), rt.randomForest(X, y, ntree=20, seed=3)),
    ]:
        assert (estimator.fit(X, y).predict_proba(X) == fit.predict(iris, "prob")).all(axis=None)
        assert estimator.predict(X).tolist() == fit.predict(iris, "class").tolist()


@pytest.mark.parametrize("estimator", list(filter(is_classifier, ESTIMATORS)))
def test_a_class_without_weight_keeps_its_column(estimator):
    iris = rt.data("iris")
    X, y = iris.drop(columns="Species"), iris["Species"]
    fitted = clone(estimator).fit(X, y, sample_weight=y != "setosa")
    assert fitted.predict_proba(X.tail(1)).argmax() == 2
    assert set(fitted.predict(X)) == {"versicolor", "virginica"}


def test_without_scikit_learn_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn", None)
    monkeypatch.delitem(sys.modules, "rtree.sklearn")
    with pytest.raises(ImportError, match="pip install scikit-learn"):
        importlib.import_module("rtree.sklearn")


def test_numpys_global_seed_repeats_a_forest_without_a_random_state():
    iris, runs = rt.data("iris"), []
    for seed in (0, 0, 1):
        np.random.seed(seed)
        forest = RandomForestRegressor(ntree=3).fit(iris.iloc[:, 1:], iris.iloc[:, 0])
        runs.append(forest.predict(iris.iloc[:, 1:]).tolist())
    assert runs[0] == runs[1] != runs[2]
