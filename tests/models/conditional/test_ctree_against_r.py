"""ctree beside partykit's recorded trees, and R's defects, which it does not share."""

import gzip
import json
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rtree as rt
from rtree.trees.quartiles import box_statistics
from rtree.trees.structure import Tree, blank_nodes
from tests.models.conditional.comparison import describe_nodes, differences, fit_case, splits_of
from tests.models.conditional.defects import rounded_class_weights
from tests.reference.datasets import load

R = json.loads(gzip.decompress((Path(__file__).parent / "reference/fits.json.gz").read_bytes()))


@pytest.mark.parametrize("name", R["fits"])
def test_trees_tests_and_printouts_equal_partykits(name):
    case = R["fits"][name]
    data = load(case["dataset"])
    weights = np.resize(case["cycle"], len(data)).astype(float) if case["cycle"] else None
    fit = fit_case(case | {"weights": weights}, data)
    with nullcontext() if fit.has_whole_weights or not fit.classes else rounded_class_weights():
        assert differences(fit, case["expected"]) == []


def test_sctest_is_rs_table():
    fit, nodes = rt.ctree("Species ~ .", load("iris")), R["fits"]["iris"]["expected"]["nodes"]
    tables = rt.sctest(fit)
    assert list(tables) == [1, 2, 3, 4, 5, 6, 7]
    for table, node in zip(tables.values(), nodes, strict=True):
        assert (table is None) == (not node["tested"])
        if table is not None:
            rows = [node["statistic"], node["p_value"]]
            expected = pd.DataFrame(rows, ["statistic", "p.value"], node["tested"])
            pd.testing.assert_frame_equal(table, expected, rtol=1e-10, atol=0)


@pytest.mark.parametrize(
    ("count", "expected"), list(zip([4, 5, 6, 7, 506], R["boxes"], strict=True))
)
def test_boxes_equal_rs(count, expected):
    y, root = load("Boston")["medv"].to_numpy()[:count], Tree(blank_nodes(1))
    for kind, weights in ("plain", None), ("weighted", np.resize([2.0, 0, 3], count)):
        boxes = box_statistics(root, np.zeros(count, int), y, weights)
        assert boxes[0] == pytest.approx(expected[kind], rel=1e-14)


@pytest.mark.parametrize("search", ["grid", "random"])
def test_train_has_carets_grid_and_partykits_trees(search):
    data = load("kyphosis")
    rt.set_seed(1)
    fit = rt.train("Kyphosis ~ .", data, "ctree", trControl=rt.trainControl("cv", 3, search=search))
    for column, values in R["tuned"][search].items():
        assert fit.results[column].tolist() == pytest.approx(values)
    alone = rt.ctree("Kyphosis ~ .", data, mincriterion=fit.finalModel.control.mincriterion)
    assert str(fit.finalModel) == str(alone)
    assert rt.varImp(alone)["Overall"].idxmax() == alone.variable_importance.index[0]


def test_a_missing_value_follows_the_heavier_child_without_a_draw():
    rows = pd.DataFrame({"x": [*range(40), *[None] * 6], "y": [0.0] * 30 + [9.0] * 10 + [3.0] * 6})
    rt.set_seed(1)
    next_draw = rt.runif(1)
    rt.set_seed(1)
    fit = rt.ctree("y ~ x", rows, stump=True)
    assert fit.predict(rows).tail(6).tolist() == [0.5] * 6
    assert fit.where.equals(fit.predict(rows, type="node"))
    assert rt.runif(1) == next_draw
    weighted = rt.ctree("y ~ x", rows, weights=np.where(rows["y"] == 9, 4, 1), stump=True)
    assert weighted.where.tail(6).tolist() == [3] * 6


def test_leaves_predict_from_the_rows_that_they_grew_on():
    air = load("airquality")
    fit = rt.ctree("Temp ~ .", air, minbucket=9)
    by_leaf = air["Temp"].groupby(fit.predict(air, type="node"))
    assert fit.predict().to_numpy() == pytest.approx(by_leaf.transform("mean").to_numpy())
    assert by_leaf.size().min() >= 9


@pytest.mark.parametrize(
    ("column", "scale", "shift"),
    [
        ("medv", 1e-8, 0),
        ("medv", 1e40, 0),
        ("medv", 1, 1e9),
        ("lstat", 1, 1e9),
        ("lstat", 1e-300, 0),
        ("rm", 1e300, 0),
        ("rm", 1e200, -1e207),
    ],
)
def test_units_and_origins_do_not_change_a_ctree(column, scale, shift):
    boston = load("Boston")
    fit = rt.ctree("medv ~ .", boston)
    assert R["defects"]["tiny_response"] == 1
    assert R["defects"]["shifted_predictor"] != fit.n_leaves
    moved = rt.ctree("medv ~ .", boston.assign(**{column: boston[column] * scale + shift}))
    assert moved.where.equals(fit.where)
    assert np.allclose(moved.tests.p_values, fit.tests.p_values, 1e-4, 0, equal_nan=True)


def test_a_constant_is_never_tested():
    boston = load("Boston").assign(medv=lambda rows: rows["medv"] * 1e6, same=0.7)
    assert "same" not in rt.sctest(rt.ctree("medv ~ .", boston), 1)


def test_copies_of_a_predictor_do_not_pass_above_alpha():
    cars = load("mtcars").assign(copy=lambda rows: rows["qsec"])
    fit = rt.ctree("mpg ~ qsec + copy", cars, alpha=0.039)
    assert 0.039 < rt.sctest(fit, 1).loc["p.value", "copy"] < 0.04
    assert (fit.n_leaves, R["defects"]["copies"]) == (1, 2)
    assert splits_of(describe_nodes(rt.update(fit, alpha=0.04)))[0][0] == "copy"


def test_rows_without_a_response_count_in_no_leaf():
    iris = load("iris")
    iris = iris.assign(Species=iris["Species"].mask(np.arange(150) % 7 == 0))
    fit = rt.ctree("Species ~ .", iris)
    assert fit.predict(iris, type="prob").sum(axis=1).to_numpy() == pytest.approx(1)
    assert str(fit) == str(rt.ctree("Species ~ .", iris.dropna()))


def test_incomplete_rows_of_another_type_are_predicted():
    air = load("airquality")
    fit = rt.ctree("Temp ~ .", air)
    assert fit.predict(air.astype({"Ozone": "Int64", "Month": float})).equals(fit.predict(air))
    assert fit.predict(air).index.equals(air.index)


def test_the_printout_keeps_tiny_cuts_and_fractional_errors():
    rows = pd.DataFrame({"x": np.arange(60) * 1e-9, "y": ["a"] * 30 + ["b"] * 29 + ["a"]})
    fit = rt.ctree("y ~ x", rows, weights=np.full(60, 0.4), stump=True)
    assert "[3] x > 2.9e-08: b (w = 12.0, err = 3.3%)" in str(fit)
