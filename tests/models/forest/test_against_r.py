"""After `set_seed`, forests equal R's. reference/record_fits.R lists the cases and records them."""

import gzip
import json
from pathlib import Path

import numpy as np
import pytest

import rtree as rt
from tests.models.forest.describe_forest import agrees, describe_forest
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
