"""The parallel forest cannot match R's draws, so it is held to R's accuracy instead."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rtree as rt
from tests.reference.datasets import load

pytestmark = pytest.mark.slow

RECORDED = json.loads((Path(__file__).parent / "reference" / "accuracy.json").read_text())


def oob_error(fit):
    return fit.oob.errors[-1, 0]


def mean_error(formula, frame, seeds, **options):
    fits = (rt.randomForest(formula, frame, ntree=200, seed=s, **options) for s in range(seeds))
    return np.mean([oob_error(fit) for fit in fits])


@pytest.fixture(scope="module")
def churn():
    frame = rt.data("mlc_churn").drop(columns=["area_code", "account_length"])
    return frame[:3500], frame[3500:]


@pytest.mark.parametrize("name", RECORDED)
def test_as_accurate_as_r_with_the_same_important_variables(name):
    recorded, frame = RECORDED[name], load(name).dropna()
    for column in frame.select_dtypes("category"):
        frame[column] = frame[column].cat.remove_unused_categories()
    formula, theirs = f"{recorded['response']} ~ .", np.array(recorded["errors"])
    fits = [
        rt.randomForest(formula, frame, ntree=200, importance=True, seed=seed)
        for seed in range(len(theirs))
    ]
    ours = np.array([oob_error(fit) for fit in fits])
    standard_error = np.sqrt((ours.var(ddof=1) + theirs.var(ddof=1)) / len(ours))
    assert ours.mean() <= theirs.mean() + 2 * standard_error

    importance = sum(rt.importance(fit, type=1, scale=False).iloc[:, 0] for fit in fits)
    ranks = pd.Series(recorded["importance"]).rank()
    assert np.corrcoef(importance.rank(), ranks)[0, 1] > 0.9


def test_a_many_level_factor_does_not_wreck_the_fit(churn):
    train, test = churn

    def errors(formula):
        fits = [rt.randomForest(formula, train, ntree=300, seed=seed) for seed in range(5)]
        on_test = [(fit.predict(test) != test["churn"]).mean() for fit in fits]
        return np.array([np.mean([oob_error(fit) for fit in fits]), np.mean(on_test)])

    assert (errors("churn ~ .") - errors("churn ~ . - state") <= 0.003).all()


def test_a_many_level_factor_that_matters_is_learned():
    rng = np.random.default_rng(0)
    level = rng.integers(200, size=4000)
    effect = rng.normal(size=200)
    frame = pd.DataFrame({"g": pd.Categorical(level), "noise": rng.normal(size=4000)})
    frame["y"] = effect[level] + rng.normal(scale=0.3, size=4000)
    assert mean_error("y ~ .", frame, 1, mtry=2) < 0.15


def test_out_of_bag_labels_do_not_shape_a_tree():
    rng = np.random.default_rng(1)
    frame = pd.DataFrame({"g": pd.Categorical(rng.integers(60, size=400)), "x": rng.random(400)})
    frame["y"] = rng.integers(2, size=400).astype(bool)
    first = rt.randomForest("y ~ .", frame, ntree=1, seed=3, keep_inbag=True)
    flipped = frame.assign(y=frame["y"] ^ (first.inbag_counts[0] == 0))
    second = rt.randomForest("y ~ .", flipped, ntree=1, seed=3)
    pd.testing.assert_frame_equal(rt.getTree(first, 1), rt.getTree(second, 1))


def test_missing_values_cost_no_more_than_rough_imputation():
    rng = np.random.default_rng(2)

    def with_holes(name, response):
        frame = load(name)
        holes = (rng.random(frame.shape) < 0.2) & (frame.columns != response)
        return frame.mask(holes), response

    cases = [
        (load("Soybean"), "Class"),
        (load("HouseVotes84"), "Class"),
        (load("Ozone"), "V4"),
        (load("airquality"), "Ozone"),
        with_holes("Glass", "Type"),
        with_holes("Boston", "medv"),
    ]
    ratios = [
        mean_error(f"{response} ~ .", frame, 6)
        / mean_error(f"{response} ~ .", frame, 6, na_action=rt.na_roughfix)
        for frame, response in cases
    ]
    assert np.mean(ratios) <= 1
    assert max(ratios) < 1.03  # seed-to-seed noise


def test_a_gap_that_means_something_is_learned():
    rng = np.random.default_rng(3)
    is_gap = rng.random(300) < 0.3
    frame = pd.DataFrame({"x": np.where(is_gap, np.nan, rng.normal(size=300)), "y": is_gap})
    assert oob_error(rt.randomForest("y ~ x", frame, ntree=50, seed=1)) == 0
