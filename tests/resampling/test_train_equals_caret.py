"""`train` and its tools against what reference/record_train.R recorded."""

import gzip
import json
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import rtree as rt
from tests.reference.datasets import load

RECORDED = json.loads(
    gzip.decompress((Path(__file__).parent / "reference/train.json.gz").read_bytes())
)
CASES, TOOLS = {case["name"]: case for case in RECORDED["cases"]}, RECORDED["tools"]
OUR_OWN_LINES = ("The event for", "Some settings have")

pytestmark = pytest.mark.filterwarnings("ignore::rtree.RtreeWarning")


def each_with(key):
    return pytest.mark.parametrize("name", [name for name in CASES if CASES[name].get(key)])


@cache
def trained(name):
    case = CASES[name]
    data, formula = load(case["data"]), case["formula"]
    if name.endswith("text"):
        data = data.astype(dict.fromkeys(data.columns[:4], str))
    rows = (formula, data) if "~" in formula else (data.drop(columns=formula), data[formula])
    control = rt.trainControl(**dict(case["control"]))
    rt.set_seed(1126)
    fit = rt.train(*rows, case["method"], trControl=control, **dict(case["arguments"]))
    return fit, rt.runif(1)[0]


def assert_equal(table, columns):
    expected = pd.DataFrame(columns).fillna(np.nan)
    expected = expected.rename(
        columns=lambda name: name if name in table else name.replace(".", "_")
    )
    found = table[list(expected)].reset_index(drop=True)
    found = found.astype(dict.fromkeys(found.select_dtypes("category"), str))
    assert_frame_equal(found, expected, check_dtype=False, rtol=1e-9, atol=1e-12)


@each_with("bestTune")
def test_the_choice_the_final_model_and_the_stream_afterwards(name):
    (fit, next_draw), case = trained(name), CASES[name]
    assert_equal(fit.bestTune, case["bestTune"])
    assert next_draw == case["next_draw"]
    predicted = fit.predict(load(case["data"]).head(20), "prob" if fit.classes else "raw")
    np.testing.assert_allclose(pd.DataFrame(predicted), pd.DataFrame(case["predicted"]), 1e-8)


@each_with("results")
def test_results(name):
    assert_equal(trained(name)[0].results, CASES[name]["results"])


@each_with("resample")
def test_the_scores_of_each_resample(name):
    assert_equal(trained(name)[0].resample, CASES[name]["resample"])


@pytest.mark.parametrize("name", ["missing", "up"])
def test_saved_predictions(name):
    order = ["Resample", "cp", "rowIndex"]
    expected = pd.DataFrame(CASES[name]["pred"]).sort_values(order).reset_index(drop=True)
    assert_equal(trained(name)[0].pred.sort_values(order), expected)


@each_with("printed")
def test_the_printout(name):
    lines = repr(trained(name)[0]).split("\n")
    shown = "\n".join(line for line in lines if not line.startswith(OUR_OWN_LINES))
    if name.startswith("gbm"):  # caret breaks its lines on several parameters at odd places.
        if name == "gbm_weights":  # and loses one of these four
            shown = shown.replace(
                "parameter 'interaction.depth' was held constant at a value of 1", ""
            )
        assert shown.split() == CASES[name]["printed"].split()
        return
    # caret also counts the rows that na_omit dropped.
    assert shown == CASES[name]["printed"].replace("117 samples\n  4", "49 samples\n 4")


@each_with("importance")
def test_importance_its_printout_and_the_stream_afterwards(name):
    fit, case = trained(name)[0], CASES[name]
    expected = pd.DataFrame(case["importance"])
    expected["index"] = expected["index"].str.replace(r"[`\\]", "", regex=True)
    has_repeats = expected["index"].duplicated().any()
    expected = expected.drop_duplicates("index").reset_index(drop=True)
    assert_equal(rt.varImp(fit, scale=False).importance.reset_index(), expected)
    assert rt.varImp(fit.finalModel).equals(rt.varImp(fit, scale=False).importance)
    rt.set_seed(1)
    if not has_repeats:  # caret lists an odd name a second time, in backticks
        assert str(rt.varImp(fit)) == case["importance_printed"]
        assert rt.runif(1)[0] == case["draw_after_printing"]


@each_with("confusion")
def test_the_confusion_matrix(name):
    tables = [rt.confusionMatrix(trained(name)[0], norm) for norm in ("overall", "average", "none")]
    assert list(map(repr, tables)) == CASES[name]["confusion"]


def test_resamples_their_summary_and_their_differences():
    fits = {}
    for name, method in {"tree": "rpart", "line": "lm", "bag": "treebag"}.items():
        rt.set_seed(5)
        fits[name] = rt.train(
            "medv ~ .", load("Boston"), method, trControl=rt.trainControl("cv", 5)
        )
    compared = rt.resamples(fits)
    assert_equal(compared.values, TOOLS["values"])
    assert str(rt.summary(compared)) == TOOLS["summary"].split("\n\n", 1)[1]
    assert str(rt.summary(rt.diff(compared))) == TOOLS["differences"].split("\n\n", 1)[1]
    interval = compared.diff().table.loc[("RMSE", "tree", "line"), ["low", "high"]]
    np.testing.assert_allclose(interval, TOOLS["interval"])


def test_the_filters_and_measures_and_that_they_draw_nothing():
    rt.set_seed(1)
    for name, expected in TOOLS["near_zero"].items():
        assert_equal(rt.nearZeroVar(load(name), saveMetrics=True).reset_index(), expected)
    for name, options in {
        "iris": {},
        "Boston": {"cutoff": 0.75},
        "Sonar": {"cutoff": 0.75, "exact": False},
    }.items():
        found = rt.findCorrelation(load(name).corr(numeric_only=True), **options)
        assert found == TOOLS["correlated"][name]
    pair = load("Boston")["rm"] * 4, load("Boston")["medv"]
    numbers = [*rt.postResample(*pair), *(own(*pair) for own in (rt.RMSE, rt.R2, rt.MAE))]
    np.testing.assert_allclose([*numbers, rt.R2(*pair, "traditional")], TOOLS["numbers"], 1e-12)
    votes = load("HouseVotes84")
    chances = (votes.index + 1) % 7 + 3 * (votes["V8"] == "n")
    two = pd.DataFrame({"obs": votes["V3"], "pred": votes["V8"], "n": chances}).dropna()
    classes = [*rt.defaultSummary(two), *rt.twoClassSummary(two, ["n", "y"])]
    np.testing.assert_allclose(classes, TOOLS["classes"], 1e-12)
    assert rt.runif(1)[0] == TOOLS["next_draw"]
