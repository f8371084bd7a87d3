"""After `set_seed`, forests equal R's. reference/record_fits.R lists the cases and records them."""

import gzip
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rtree as rt
from tests.models.forest.describe_forest import agrees, describe_forest, fit_forest
from tests.reference.datasets import load

RECORDED = json.loads(
    gzip.decompress((Path(__file__).parent / "reference/fits.json.gz").read_bytes())
)


@pytest.mark.parametrize("name", RECORDED)
def test_every_output_and_the_next_draw_equal_r(name):
    case = RECORDED[name]
    frame = load(case["dataset"]).drop(columns=case["drop"]).dropna()
    ours = describe_forest(frame, case["options"], case["seed"], case["parts"])
    for part, theirs in case["parts"].items():
        assert len(ours[part]) == theirs["length"], part
        assert agrees(part, ours[part][:: -theirs["step"]], theirs["from_last"]), part
        assert np.nansum(np.abs(ours[part])) == pytest.approx(theirs["total"], rel=1e-13), part


def test_the_churn_workflow_gives_rs_figures():
    churn = rt.data("mlc_churn").drop(columns=["state", "area_code", "account_length"])
    rt.set_seed(1126)
    part = rt.sample(2, len(churn), replace=True, prob=[0.7, 0.3])
    train, test = churn[part == 1], churn[part == 2]
    fit = rt.randomForest("churn ~ .", data=train, importance=True)

    assert (len(train), len(test), fit.mtry) == (3519, 1481, 4)
    assert "OOB estimate of  error rate: 4.32%" in repr(fit)
    assert fit.confusion.iloc[:, :2].to_numpy().tolist() == [[379, 126], [26, 2988]]
    held_out = rt.table(rt.predict(fit, test), test["churn"])
    assert held_out.to_numpy().tolist() == [[155, 16], [47, 1263]]
    calls = rt.importance(fit).loc["number_customer_service_calls"]
    assert list(map(round, calls, [7, 8, 6, 5])) == [94.0066499, 74.47364853, 97.932281, 99.18770]
    assert rt.runif(1)[0] == 0.87954449653625488


@pytest.mark.parametrize(
    ("dataset", "formula", "errors", "last_error", "next_draw"),
    [
        ("iris", "Species ~ .", "err_rate", 8 / 150, 0.82866384205408394),
        ("Boston", "medv ~ .", "mse", 10.209671898778701, 0.71494264667853713),
    ],
)
def test_default_forests_from_a_formula(dataset, formula, errors, last_error, next_draw):
    rt.set_seed(1)
    fit = rt.randomForest(formula, data=load(dataset), importance=True)
    assert np.ravel(getattr(fit, errors).iloc[-1])[0] == last_error
    assert rt.runif(1)[0] == next_draw


def test_ordered_levels_count_from_one_when_a_cut_is_carried_over():
    i = np.arange(60)
    frame = pd.DataFrame({"a": i % 4, "b": i * 7 % 11 / 4, "y": np.where(i % 4 > 1, 0.7, 0.1)})
    ordered = frame.assign(a=pd.Categorical(frame["a"], ordered=True))
    options = {"response": "y", "ntree": 20, "mtry": 2}
    draws = [describe_forest(rows, options, 1, ["next_draw"]) for rows in (ordered, frame)]
    assert draws[0]["next_draw"] == 0.57944665453396738 != draws[1]["next_draw"]


@pytest.mark.parametrize(
    ("dtype", "mean_in_r"), [(float, 0.42857142857142866), (int, 0.42857142857142855)]
)
def test_whole_numbers_are_centred_as_their_type_is_in_r(dtype, mean_in_r):
    y = np.array([-9000, -1000, 5001, 0, 4000, 6001, -4999], dtype)
    assert rt.randomForest("y ~ x", pd.DataFrame({"x": range(7), "y": y})).centre == mean_in_r


def test_results_that_r_loses_to_nan_are_numbers():
    """Three rows often leave a tree no out-of-bag row, or a single one to fit a line to."""
    rt.set_seed(1)
    frame = pd.DataFrame({"x": [1, 2, 3], "y": [0.5, 2.5, 4.5]})
    options = {"response": "y", "ntree": 50, "importance": True, "keep_inbag": True}
    fit = fit_forest(frame, options | {"corr_bias": True})
    assert (fit.inbag > 0).all().any()
    assert np.isfinite(rt.importance(fit).to_numpy()).all()
    assert np.isfinite(fit.mse.to_numpy()[np.maximum.accumulate((fit.inbag == 0).any())]).all()
