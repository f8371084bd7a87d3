"""caret's preprocessing, summaries, plots and nearest neighbours: see reference/record_tools.R."""

import re
import sqlite3
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rtree as rt
from rtree.resampling.preprocessing.steps import POWERS
from tests.contract.learners import customers
from tests.reference.calls import check_call, each_call
from tests.reference.datasets import load

IRIS = rt.data("iris")
CARS = load("mtcars").assign(
    cyl=lambda own: pd.Categorical(own["cyl"].astype(int)),
    gear=lambda own: pd.Categorical(own["gear"].astype(int), ordered=True),
    am=lambda own: own["am"] == 1,
    one=1.0,
    rare=np.arange(1, 33) // 32,
    low=lambda own: own["drat"] - 4,
)
DATA = {"air": load("airquality"), "glass": load("Glass"), "cars": CARS, "iris": IRIS}
DATA["pima"] = load("PimaIndiansDiabetes").head(200)
ROWS = customers(missing=0).drop(columns="y").assign(twin=lambda own: own["age"] * 2)
ROWS.insert(0, "one", 1.0)


def tuned(formula, data, method, steps, **control):
    rt.set_seed(1)
    control = rt.trainControl("cv", 3, **control)
    return rt.train(formula, data, method, preProcess=steps, na_action="na_pass", trControl=control)


def tuned_xy(x, y, steps):
    rt.set_seed(1)
    return rt.train(x, y, "lm", preProcess=steps, trControl=rt.trainControl("cv", 3))


def fitted(steps, method="rpart", by_formula=True):
    model = ("amount ~ .", ROWS) if by_formula else (ROWS.drop(columns="amount"), ROWS["amount"])
    return rt.train(*model, method, preProcess=steps, trControl=rt.trainControl("none"), seed=1)


@each_call(Path(__file__).parent / "reference" / "tools.json.gz")
def test_a_call_gives_rs_answer(call, monkeypatch):
    if re.search(r"tuned\(.*YeoJohnson", call["python"]):
        # R's defect: given a formula, caret says that it takes this step, and changes nothing.
        choose, _ = POWERS["YeoJohnson"]
        monkeypatch.setitem(POWERS, "YeoJohnson", (choose, lambda values, power: values))
    check_call(call, np=np, tuned=tuned, tuned_xy=tuned_xy, **DATA)


@pytest.mark.parametrize("by_formula", [True, False])
@pytest.mark.parametrize(
    "steps", [["zv", "corr", "range"], ["BoxCox", "YeoJohnson"], ["zv", "pca"], ["knnImpute"]]
)
def test_a_preprocessed_fit_predicts_alike_when_loaded_and_row_by_row(steps, by_formula, tmp_path):
    fit, new = fitted(steps, by_formula=by_formula), ROWS.head(9).assign(calls=[np.nan, *range(8)])
    rt.save(fit, tmp_path / "fit.rtree", rows="knnImpute" in steps)
    loaded = rt.load(tmp_path / "fit.rtree")
    alone = [loaded.predict(new.iloc[[row]]).item() for row in range(len(new))]
    assert alone == fit.predict(new).tolist()
    assert repr(loaded) == repr(fit)
    assert fit.variable_importance.sum() == pytest.approx(fit.finalModel.variable_importance.sum())


@pytest.mark.parametrize("by_formula", [True, False])
def test_filtered_columns_leave_the_query_and_the_explanation(by_formula):
    fit = fitted(["zv", "corr", "range"], by_formula=by_formula)
    assert "one" not in fit.variables
    with closing(sqlite3.connect(":memory:")) as database:
        ROWS.drop(columns="one").to_sql("customers", database, index=False)
        scored = pd.read_sql(rt.to_sql(fit, "customers", dialect="sqlite"), database)
    np.testing.assert_allclose(scored["prediction"], fit.predict(ROWS))
    values = rt.explain(fit, ROWS).values
    assert np.ptp(fit.predict(ROWS) - values.sum(axis=1)) < 1e-9
    assert values["plan"].abs().mean() > 0.5


def test_nearest_neighbours_are_saved_only_with_their_rows(tmp_path):
    fit = fitted("scale", "knn")
    with pytest.raises(rt.ArgumentError, match="rows=True"):
        rt.save(fit, tmp_path / "fit.rtree")
    rt.save(fit, tmp_path / "fit.rtree", rows=True)
    new = ROWS.head(2).assign(age=[np.nan, 30])
    predicted = rt.load(tmp_path / "fit.rtree").predict(new)
    assert predicted.equals(fit.predict(new))
    assert predicted.isna().tolist() == [True, False]


def test_yeo_johnson_is_applied_with_a_formula_as_with_x_and_y():
    by_formula = tuned("mpg ~ wt + hp", CARS, "lm", "YeoJohnson")
    assert by_formula.results.equals(
        tuned_xy(CARS[["wt", "hp"]], CARS["mpg"], "YeoJohnson").results
    )


@pytest.mark.parametrize("k", [1, 7, 2000])
def test_nearest_neighbours_are_those_of_all_distances_with_ties(k):
    rows = pd.DataFrame(np.random.default_rng(0).integers(30, size=(1100, 3)), columns=list("aby"))
    control, points = rt.trainControl("none"), rows[["a", "b"]].to_numpy()
    fit = rt.train("y ~ .", rows, "knn", trControl=control, tuneGrid={"k": [k]})
    distances = ((points[:50, None] - points) ** 2).sum(axis=2)
    is_near = distances <= np.sort(distances)[:, [min(k, len(rows)) - 1]]
    np.testing.assert_allclose(fit.predict(rows[:50]), is_near @ rows["y"] / is_near.sum(axis=1))


def test_the_precision_recall_area_of_a_perfect_stump_is_one():
    rows = {"obs": list("aabb"), "pred": list("aabb"), "a": [1, 1, 0, 0], "b": [0, 0, 1, 1]}
    assert rt.prSummary(rows)["AUC"] == rt.multiClassSummary(rows)["prAUC"] == 1


def test_a_changed_control_is_checked_and_leaves_earlier_fits_alone():
    control = rt.trainControl("cv", 2)
    train = partial(rt.train, "Species ~ .", IRIS, "rpart", trControl=control, seed=1)
    before = train()
    control.sampling = "up"
    assert (rt.update(before).sampling, train().sampling) == (None, "up")
    control.sampling = "sideways"
    with pytest.raises(rt.ArgumentError, match="sampling"):
        train()


@pytest.mark.parametrize("draw", [rt.bwplot, rt.dotplot, lambda own: rt.dotplot(rt.diff(own))])
def test_resamples_get_a_panel_for_each_measure(draw):
    both = rt.resamples([tuned("Species ~ .", IRIS, own, None) for own in ("rpart", "knn")])
    assert [ax.get_xlabel().split()[-1] for ax in draw(both).figure.axes] == ["Accuracy", "Kappa"]


@pytest.mark.parametrize(("kind", "count"), [("strip", 3), ("density", 3), ("pairs", 3)])
def test_features_get_a_panel_each(kind, count):
    assert len(rt.featurePlot(IRIS.iloc[:, :3], IRIS["Species"], kind).figure.axes) == count


def test_an_unseen_level_has_missing_dummies():
    plan = rt.dummyVars("amount ~ plan", ROWS)
    with pytest.warns(rt.RtreeWarning, match="new"):
        assert rt.predict(plan, {"plan": ["new", "basic"]}).isna().sum(axis=1).tolist() == [3, 0]


def test_a_value_outside_box_coxs_range_is_warned_of():
    with pytest.warns(rt.RtreeWarning, match="'hp'"):
        assert rt.preProcess(CARS[["hp"]], "BoxCox").predict({"hp": [-1]}).isna().all(axis=None)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rt.preProcess(IRIS, ["range", "center"]), "cannot go with"),
        (lambda: rt.preProcess(IRIS, "ica"), "must be one of"),
        (lambda: rt.preProcess(IRIS[["Species"]]), "no numeric column"),
        (lambda: rt.preProcess(CARS[["one"]], "zv"), "leave no column"),
        (lambda: rt.preProcess(CARS[["hp"]], "pca"), "two numeric columns"),
        (lambda: rt.preProcess(IRIS.assign(PC1="a"), "pca"), "would be called 'PC1'"),
        (lambda: rt.save(rt.preProcess(IRIS), "unwritten"), "cannot hold a PreProcess"),
        (lambda: rt.preProcess(IRIS).predict(IRIS.iloc[:, 1:]), "lacks 'Sepal.Length'"),
        (lambda: rt.to_sql(fitted("pca"), "customers"), "no SQL"),
        (lambda: rt.explain(fitted("pca"), ROWS), "no exact Shapley"),
        (lambda: fitted("knnImpute").without_rows(), "rows=True"),
        (lambda: rt.varImp(fitted(None, "knn")), "no importance"),
        (lambda: rt.mnLogLoss({"obs": list("ab"), "pred": list("ab")}), "classProbs"),
        (lambda: rt.thresholder(tuned("am ~ wt", CARS, "rpart", None), 0.5), "savePredictions"),
        (lambda: rt.featurePlot(IRIS, IRIS["Species"]), "must hold numbers"),
        (lambda: rt.findLinearCombos(IRIS), "must hold numbers"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(rt.RtreeError, match=message):
        call()
