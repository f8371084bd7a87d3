"""The files are written by reference/record.R."""

import gzip
import lzma
import random
import warnings
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rtree as rt
from tests.reference.datasets import load

REFERENCE = Path(__file__).parent / "reference"
TREES = [
    f"rpart_{name}"
    for name in ("class", "costs", "anova", "terms", "poisson", "exp", "odd", "root")
]
FORESTS = ["forest_class", "forest_regression", "forest_xy"]


@cache
def recorded(name):
    levels = load("cu.summary") if name == "forest_regression" else {"size": ["S", "M", "L"]}
    return rt.readRDS(REFERENCE / f"{name}.RData", levels=levels)


def lines(text):
    if isinstance(text, str):
        text = text.partition("Loss matrix:")[0]  # which R does not print
    return [
        line.rstrip()
        for line in (text.split("\n") if isinstance(text, str) else text)
        if line.strip()
    ]


@pytest.mark.parametrize("name", TREES + FORESTS)
def test_predictions_equal_r_s_also_after_saving(name, tmp_path):
    case = recorded(name)
    newdata, expected = case["newdata"], case["predicted"]
    rt.save(case["fit"], tmp_path / "model")
    for fit in (case["fit"], rt.load(tmp_path / "model")):
        if "class" not in expected:
            np.testing.assert_array_equal(fit.predict(newdata), expected["value"])
            continue
        np.testing.assert_array_equal(fit.predict(newdata, type="prob"), expected.iloc[:, :-1])
        classes = fit.predict(newdata, type="class")
        np.testing.assert_array_equal(classes.cat.codes, expected["class"].cat.codes)


@pytest.mark.parametrize("name", TREES)
def test_a_tree_prints_and_prunes_as_in_r(name):
    case = recorded(name)
    fit = case["fit"]
    assert lines(repr(fit)) == lines(case["printed"]["line"])
    assert lines(repr(rt.prune(fit, cp=0.04))) == lines(case["pruned"]["line"])
    np.testing.assert_array_equal(fit.splits.to_numpy().ravel(), case["splits"].to_numpy().ravel())
    np.testing.assert_allclose(
        fit.variable_importance, case["importance"].to_numpy().ravel(), 1e-14
    )
    assert len(fit.reasons(case["newdata"])) == len(case["newdata"])


def test_an_imported_tree_is_the_tree_that_rtree_fits():
    imported = recorded("rpart_class")["fit"]
    own = rt.rpart("ploidy ~ .", data=load("stagec"), cp=0.001, minsplit=8, xval=0)
    assert imported.call == "rpart(formula = ploidy ~ ., data = stagec, cp = 0.001, minsplit = 8)"
    pd.testing.assert_frame_equal(imported.frame, own.frame)
    np.testing.assert_allclose(rt.cost_complexity_path(imported), rt.cost_complexity_path(own))


@pytest.mark.parametrize("name", FORESTS)
def test_a_forest_has_r_s_results(name):
    case = recorded(name)
    np.testing.assert_allclose(rt.importance(case["fit"]), case["importance"], rtol=1e-14)
    own, theirs = lines(repr(case["fit"])), lines(case["printed"]["line"])
    own, theirs = (own[2:], theirs[2:])  # after the call
    assert own == theirs[: len(own)]  # R also prints a test set, whose responses it does not keep
    assert len(own) >= 5


def test_as_in_r_a_forest_gives_no_prediction_for_an_incomplete_row():
    case = recorded("forest_xy")
    rows = case["newdata"].head(2).assign(**{"Petal.Width": [np.nan, 1.0]})
    assert case["fit"].predict(rows).isna().tolist() == [True, False]


def test_levels_that_a_forest_forgot_are_asked_for():
    with pytest.raises(rt.FileError, match=r"keeps no levels.*levels=\{'size'"):
        rt.readRDS(REFERENCE / "forest_class.RData", "fit")
    case = recorded("forest_class")
    as_text = case["newdata"].astype({"size": str, "city": str})
    assert case["fit"].predict(as_text).equals(case["fit"].predict(case["newdata"]))


def test_a_frame_keeps_its_types():
    frame = rt.readRDS(REFERENCE / "frame.rds")
    expected = {
        "number": [0.1, np.nan, 1e308],
        "whole": [1, 2, 3],
        "gappy": [1, np.nan, 3],
        "flag": pd.array([True, None, False]),
        "text": ["Köln", None, "NA"],
        "latin": ["é", "a", "b"],
        "size": pd.Categorical(["L", None, "S"], ["S", "M", "L"], ordered=True),
        "day": np.array(["2024-02-29", "NaT", "1899-12-31"], "datetime64[us]"),
        "time": pd.DatetimeIndex(
            ["2024-07-01 12:30", None, "2024-01-01"], tz="Europe/Paris"
        ).as_unit("us"),
        "span": pd.to_timedelta([1.5, None, 2], unit="h").as_unit("us"),
        "scaled": [-1.0, 0.0, 1.0],
    }
    pd.testing.assert_frame_equal(frame, pd.DataFrame(expected, index=["a", "b", "c"]))
    tibble = rt.data("iris").iloc[[0, 50]].reset_index(drop=True)
    pd.testing.assert_frame_equal(rt.readRDS(REFERENCE / "tibble.rds"), tibble)


def test_a_workspace_gives_what_can_be_read():
    with pytest.warns(rt.RtreeWarning, match=r"threshold \(numeric\)"):
        assert list(rt.readRDS(REFERENCE / "workspace.RData")) == ["frame"]
    assert rt.readRDS(REFERENCE / "workspace.RData", "frame").shape == (3, 11)
    with pytest.raises(rt.ArgumentError, match="Did you mean 'frame'"):
        rt.readRDS(REFERENCE / "workspace.RData", "frames")


def test_what_cannot_be_read_is_named(tmp_path):
    with pytest.raises(rt.FileError, match="of class 'numeric'"):
        rt.readRDS(REFERENCE / "workspace.RData", "threshold")
    with pytest.raises(rt.FileError, match=r"keep\.forest = TRUE"):
        rt.readRDS(REFERENCE / "no_trees.rds")
    with pytest.raises(rt.FileError, match=r"No such file|not f(ou|i)nd"):
        rt.readRDS(tmp_path / "absent.rds")
    (tmp_path / "cut.rds").write_bytes((REFERENCE / "frame.rds").read_bytes()[:200])
    with pytest.raises(rt.FileError, match="It is damaged"):
        rt.readRDS(tmp_path / "cut.rds")


def read_mangled(seed, path):
    rng = random.Random(seed)
    name = rng.choice(["rpart_anova", "rpart_class", "forest_xy"])
    content = bytearray(lzma.decompress((REFERENCE / f"{name}.RData").read_bytes()))
    content[rng.randrange(len(content) // 2)] = rng.choice([0, 1, 2, 3, 9, 64])
    path.write_bytes(gzip.compress(content, 1))
    with suppress(rt.RtreeError), warnings.catch_warnings(action="ignore"):
        return len(rt.readRDS(path, "fit").predict(recorded(name)["newdata"]))


def test_mangled_models_are_refused_or_work(tmp_path):
    assert {read_mangled(seed, tmp_path / "a.RData") for seed in range(30)} == {None, 60}
