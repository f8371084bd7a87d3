"""The printouts and tools of the randomForest package against R's recorded output."""

import gzip
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import rtree as rt
from tests.reference.datasets import load

R = json.loads(gzip.decompress((Path(__file__).parent / "reference/tools.json.gz").read_bytes()))
IRIS, CARS, GLASS = load("iris"), load("mtcars"), load("Glass")
AUTOS = load("cu.summary").dropna()
USED_LEVELS = AUTOS.apply(
    lambda c: c.cat.remove_unused_categories() if c.dtype == "category" else c
)
HELD = np.arange(150) % 5 == 0


def fitted(seed, *args, **options):
    rt.set_seed(seed)
    return rt.randomForest(*args, **options)


def xy(frame, response):
    return frame.drop(columns=response), frame[response]


def with_test_rows(response, **options):
    xtest, ytest = xy(IRIS[HELD], response)
    return fitted(1, *xy(IRIS[~HELD], response), xtest=xtest, ytest=ytest, ntree=6, **options)


def assert_same(ours, recorded):
    assert_allclose(np.asarray(ours, float), np.array(recorded, float), rtol=1e-11, atol=1e-13)


def assert_same_stream(recorded):
    assert rt.runif(1)[0] == recorded["after"]


@pytest.fixture(scope="module")
def flowers():
    return fitted(2, "Species ~ .", IRIS, ntree=41, importance=True, proximity=True)


@pytest.fixture(scope="module")
def prices():
    return fitted(3, "Price ~ .", AUTOS, ntree=21, importance=True)


@pytest.fixture(scope="module")
def kinds():
    return fitted(4, "Type ~ .", USED_LEVELS, ntree=21)


PRINTED = {
    "classes": lambda: with_test_rows("Species", do_trace=2),
    "numbers": lambda: fitted(1, "mpg ~ .", CARS, ntree=12, do_trace=4),
    "corrected": lambda: fitted(1, "Sepal.Length ~ .", IRIS, ntree=12, corr_bias=True),
    "unsupervised": lambda: fitted(1, IRIS.iloc[:, :4], ntree=4, do_trace=2),
    "wide": lambda: fitted(1, "Class ~ .", load("Vehicle"), ntree=3),
}


@pytest.mark.parametrize("name", PRINTED)
def test_trace_and_printout(name, capsys):
    lines = repr(PRINTED[name]()).split("\n")
    assert capsys.readouterr().out.splitlines() == R["printouts"][name]["said"]
    assert lines[:2] == ["", "Call:"]
    assert lines[3:] == R["printouts"][name]["printed"]


def test_trace_of_a_regression_with_test_rows(capsys):
    with_test_rows("Sepal.Length", do_trace=3)
    assert capsys.readouterr().out.splitlines() == R["test_trace"]


def test_importance(flowers, prices):
    recorded = R["importance"]
    assert_same(rt.importance(flowers), recorded["flowers"])
    assert_same(rt.importance(flowers, scale=False), recorded["unscaled"])
    assert_same(rt.importance(flowers, 1, "virginica")["virginica"], recorded["virginica"])
    assert_same(rt.importance(prices), recorded["prices"])
    assert rt.importance(prices, type=1).columns.tolist() == ["%IncMSE"]
    assert rt.importance(prices, type=2).columns.tolist() == ["IncNodePurity"]


@pytest.mark.parametrize(("name", "k"), [("flowers", 3), ("prices", 2), ("kinds", 21)])
def test_get_tree(name, k, request):
    assert_same(rt.getTree(request.getfixturevalue(name), k), R["trees"][name])


def test_sizes_and_variables(flowers, prices):
    assert rt.treesize(flowers).tolist() == R["sizes"]["leaves"]
    assert rt.treesize(prices, terminal=False).tolist() == R["sizes"]["nodes"]
    assert rt.varUsed(prices).tolist() == R["used"]["all"]
    assert_array_equal(rt.varUsed(flowers, by_tree=True), R["used"]["by_tree"])


def test_margin(flowers):
    assert_same(rt.margin(flowers), R["margin"])
    assert_same(rt.margin(flowers.votes, IRIS["Species"]), R["margin"])


def test_outlier(flowers):
    assert_same(rt.outlier(flowers), R["outlier"]["own"])
    assert_same(rt.outlier(flowers.proximity), R["outlier"]["pooled"])


def test_scaling_up_to_sign(flowers):
    ours, recorded = rt.MDSplot(flowers, k=3, plot=False).to_numpy(), np.array(R["scaling"])
    assert_allclose(ours * np.sign((ours * recorded).sum(axis=0)), recorded, atol=1e-11)


def test_class_centres(flowers):
    rt.set_seed(5)
    centres = rt.classCenter(*xy(IRIS, "Species"), flowers.proximity, nNbr=10)
    assert_same(centres, R["centres"]["value"])
    assert_same_stream(R["centres"])


def test_predictions(flowers, prices):
    some, recorded = IRIS.iloc[[0, 52, 70, 83, 106, 133]], R["predictions"]
    each = flowers.predict(some, "vote", norm_votes=False, predict_all=True, nodes=True)
    assert_array_equal(each["aggregate"], recorded["votes"])
    assert each["individual"].to_numpy().tolist() == recorded["individual"]
    assert_array_equal(each["nodes"], recorded["nodes"])
    assert_same(flowers.predict(some, proximity=True)["proximity"], recorded["proximity"])
    assert flowers.predict(some, cutoff=[0.3, 0.6, 0.1]).tolist() == recorded["cutoff"]
    assert prices.predict(AUTOS).tolist() == recorded["prices"]


def test_partial_dependence(flowers, prices, kinds):
    weights = np.arange(1, 151)
    curves = {
        "first_class": rt.partialPlot(flowers, IRIS, "Petal.Width", plot=False),
        "weighted": rt.partialPlot(
            flowers, IRIS, "Petal.Length", "virginica", weights, False, n_pt=7
        ),
        "number": rt.partialPlot(prices, AUTOS, "Mileage", plot=False),
        "factor": rt.partialPlot(prices, AUTOS, "Type", plot=False),
        "factor_for_class": rt.partialPlot(kinds, USED_LEVELS, "Country", "Small", plot=False),
    }
    for name, curve in curves.items():
        assert curve["x"].tolist() == R["partial"][name]["x"]
        assert_same(curve["y"], R["partial"][name]["y"])


@pytest.mark.parametrize(
    ("name", "seed", "rows", "options"),
    [
        ("by_halves", 3, xy(CARS, "mpg"), {"stepFactor": 0.5, "improve": 0.001}),
        ("glass", 6, xy(GLASS, "Type"), {"ntreeTry": 15, "stepFactor": 1.5, "improve": 0.01}),
        (
            "cars",
            7,
            xy(CARS, "mpg"),
            {"mtryStart": 2, "ntreeTry": 20, "improve": 1e-3, "nodesize": 3},
        ),
    ],
)
def test_tuning(name, seed, rows, options, capsys):
    rt.set_seed(seed)
    assert_same(rt.tuneRF(*rows, plot=False, **options), R["tuning"][name]["value"])
    assert capsys.readouterr().out.splitlines() == R["tuning"][name]["said"]
    assert_same_stream(R["tuning"][name])


def test_the_tuned_forest():
    rt.set_seed(8)
    best = rt.tuneRF(*xy(CARS, "mpg"), ntreeTry=10, trace=False, plot=False, doBest=True)
    assert best.mtry == R["tuning"]["best"]["mtry"]
    assert_same(best.mse.iloc[-1], R["tuning"]["best"]["mse"])
    assert_same_stream(R["tuning"]["best"])


@pytest.mark.parametrize(
    ("name", "seed", "rows", "options"),
    [
        ("glass", 9, xy(GLASS, "Type"), {"cv_fold": 3}),
        ("cars", 10, xy(CARS, "mpg"), {"cv_fold": 3, "step": 0.7}),
        (
            "by_steps",
            11,
            xy(CARS, "mpg"),
            {"cv_fold": 2, "scale": "step", "step": -3},
        ),
    ],
)
def test_rfcv(name, seed, rows, options):
    rt.set_seed(seed)
    result = rt.rfcv(*rows, ntree=7, **options)
    assert result["n_var"].tolist() == R["rfcv"][name]["n_var"]
    assert_same(result["error_cv"], R["rfcv"][name]["error"])
    assert_same_stream(R["rfcv"][name])


def with_missing(frame, **places):
    frame = frame.copy()
    for name, (first, step) in places.items():
        frame.loc[frame.index[first::step], name.replace("_", ".")] = None
    return frame


@pytest.mark.parametrize(
    ("name", "seed", "formula", "frame", "ntree"),
    [
        (
            "flowers",
            12,
            "Species ~ .",
            with_missing(IRIS, Petal_Length=(2, 11), Sepal_Width=(4, 17)),
            60,
        ),
        ("air", 13, "Temp ~ .", load("airquality"), 60),
        ("mixed", 14, "Price ~ .", with_missing(AUTOS, Type=(1, 9)), 100),
    ],
    ids=["flowers", "air", "mixed"],
)
def test_imputation(name, seed, formula, frame, ntree, capsys):
    rt.set_seed(seed)
    filled = rt.rfImpute(formula, frame, iter=2, ntree=ntree)
    coded = filled.apply(
        lambda c: c.cat.codes + 1 if isinstance(c.dtype, pd.CategoricalDtype) else c
    )
    assert capsys.readouterr().out.splitlines() == R["imputed"][name]["said"]
    assert_same(coded, R["imputed"][name]["value"])
    assert_same_stream(R["imputed"][name])


def test_grow(flowers):
    rt.set_seed(15)
    grown = rt.grow(flowers, 10)
    assert rt.treesize(grown).tolist() == R["grown"]["sizes"]
    assert_same_stream(R["grown"])
    assert grown.oob_times.tolist() == R["grown"]["times"]
