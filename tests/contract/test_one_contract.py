"""The calls that mean the same for every fit: predictions, variables, importance and `update`."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import rtree as rt
from tests.contract.learners import LEARNERS, customers, each, each_task, learners_of, scores
from tests.contract.test_fits import NEW, PREDICTORS, fitted
from tests.files import fits

REFERENCE = Path(fits.__file__).parent / "reference"


def updated(learner, fit, *args, **changes):
    rt.set_seed(1 if "stream" in learner.name else None)
    return rt.update(fit, *args, **changes)


def assert_same_model(one, other):
    assert_frame_equal(scores(one, NEW), scores(other, NEW), check_exact=True)


@each_task(LEARNERS)
def test_one_call_gives_classes_probabilities_or_numbers(learner, response):
    fit = fitted(learner, response)
    outputs = fit.outputs(fit.schema.encode(NEW)[0])
    if response == "y":
        assert fit.classes == ("no", "yes")
        assert fit.predict_classes(NEW).equals(fit.predict(NEW, type="class"))
        np.testing.assert_array_equal(fit.predict_probabilities(NEW), outputs)
        with pytest.raises(rt.ArgumentError, match="holds classes"):
            fit.predict_numbers(NEW)
    else:
        assert fit.classes == ()
        np.testing.assert_array_equal(fit.predict_numbers(NEW), outputs[:, 0])
        with pytest.raises(rt.ArgumentError, match="needs a classifier"):
            fit.predict_probabilities(NEW)


def test_numbers_are_on_the_scale_of_the_response():
    rows = customers().dropna()
    fit = rt.glm("calls ~ age", "poisson", rows)
    assert fit.predict_numbers(rows).mean() == pytest.approx(rows["calls"].mean())


@each_task(LEARNERS)
def test_a_fit_needs_only_its_variables_and_ranks_them(learner, response):
    fit = fitted(learner, response)
    assert_frame_equal(scores(fit, NEW[list(fit.variables)]), scores(fit, NEW))
    importance = rt.variable_importance(fit)
    assert importance.is_monotonic_decreasing
    assert set(importance.index) <= set(fit.schema.names)
    assert importance["plan"] > 0
    assert rt.importance(fit).iloc[:, -1].sort_index().tolist() == importance.sort_index().tolist()


def test_a_glms_importance_is_walds_statistic():
    fit = rt.glm("y ~ age + plan", "binomial", customers())
    estimates, covariance = fit.coefficients.to_numpy(), fit.vcov.to_numpy()
    of_plan = estimates[2:] @ np.linalg.inv(covariance[2:, 2:]) @ estimates[2:]
    expected = {"age": abs(fit.summary().coefficients.loc["age", "z value"]), "plan": of_plan**0.5}
    assert rt.variable_importance(fit).to_dict() == pytest.approx(expected)


@each_task(LEARNERS)
def test_partial_dependence_is_the_mean_prediction(learner, response):
    fit, shown = fitted(learner, response), {"which_class": "yes", "scale": "prob"}
    curve = rt.partialPlot(fit, NEW, "age", plot=False, n_pt=3, **(shown if fit.classes else {}))
    expected = [scores(fit, NEW.assign(age=age)).iloc[:, -1].mean() for age in curve["x"]]
    np.testing.assert_allclose(curve["y"], expected)


@each(LEARNERS)
def test_any_classifier_has_margins(learner):
    fit = fitted(learner, "y")
    chances = fit.predict_probabilities()
    sign = np.where(customers()["y"][chances.index] == "yes", 1, -1)
    np.testing.assert_allclose(rt.margin(fit), sign * (chances["yes"] - chances["no"]))


@each_task(LEARNERS)
def test_update_equals_a_fresh_fit(learner, response):
    rows, other = (customers(seed=seed)[[*PREDICTORS.split(" + "), response]] for seed in (0, 5))
    weights = np.arange(240) % 3 + 1.0
    fit = learner(f"{response} ~ .", rows, weights=weights)
    assert fit.arguments["data"] is rows
    smaller = updated(learner, fit, ". ~ . - age")
    assert type(smaller) is type(fit)
    assert smaller.arguments["formula"] == f"{response} ~ calls + plan + size + paper"
    assert_same_model(
        smaller, learner(f"{response} ~ .", rows.drop(columns="age"), weights=weights)
    )
    assert_same_model(
        updated(learner, fit, data=other, weights=None), learner(f"{response} ~ .", other)
    )


@each_task(LEARNERS)
def test_a_loaded_or_pickled_fit_is_updated_given_its_rows(learner, response, tmp_path):
    rows = customers()
    fit = learner(f"{response} ~ {PREDICTORS}", rows, weights=np.ones(240), subset="calls > 0")
    rt.save(fit, tmp_path / "fit.rtree")
    for bare in rt.load(tmp_path / "fit.rtree"), pickle.loads(pickle.dumps(fit)):
        with pytest.raises(rt.ArgumentError, match=r"'data', 'weights'.*data=\.\.\."):
            rt.update(bare)
        assert_same_model(updated(learner, bare, data=rows, weights=np.ones(240)), fit)


def test_settings_of_every_shape_survive_saving(tmp_path):
    rows = customers()
    loss = pd.DataFrame([[0, 1], [4, 0]], ["no", "yes"], ["no", "yes"])
    for settings in (
        {"parms": {"loss": {("yes", "no"): 4}, "prior": pd.Series({"yes": 0.3, "no": 0.7})}},
        {"parms": {"loss": loss}, "na_action": rt.na_omit, "cost": np.arange(1, 6)},
        {"control": rt.rpart_control(minsplit=5, cp=0.002), "na_action": None},
    ):
        fit = rt.rpart(f"y ~ {PREDICTORS}", rows, seed=1, **settings)
        rt.save(fit, tmp_path / "fit.rtree")
        assert rt.update(rt.load(tmp_path / "fit.rtree"), data=rows).cptable.equals(fit.cptable)


def test_the_call_shows_the_stored_arguments():
    rows, parms = customers(), {"split": "information"}
    fit = rt.rpart("y ~ age + plan", rows, parms=parms, maxdepth=2, n_jobs=1)
    parms["split"] = "gini"
    assert rt.update(fit, "~ . + calls", maxdepth=None, cp=0.1).call == (
        "rpart(formula = y ~ age + plan + calls, data = rows, "
        "parms = {'split': 'information'}, cp = 0.1)"
    )
    with pytest.raises(rt.UnknownArgumentError, match="Did you mean 'maxdepth'"):
        rt.update(fit, maxdeep=1)


def test_a_forest_of_x_and_y_is_updated_and_pickles_without_its_executor():
    rows = customers()
    x, y = rows[["age", "plan"]], rows["y"]
    with ThreadPoolExecutor(1) as executor:
        fit = rt.randomForest(x, y, ntree=3, seed=1, executor=executor)
        assert rt.update(fit, ntree=5).call == "randomForest(x = x, y = y, ntree = 5, seed = 1)"
    assert pickle.loads(pickle.dumps(fit)).arguments == {"ntree": 3, "seed": 1}
    with pytest.raises(rt.ArgumentError, match="no formula"):
        rt.update(fit, ". ~ . - age")
    with pytest.raises(rt.ArgumentError, match="Update the ensemble"):
        rt.update(fit.tree(1))


@pytest.mark.parametrize("name", fits.IN_FORMAT_1)
def test_a_format_1_model_is_updated_from_its_call(name):
    old = rt.load(REFERENCE / "format_1" / f"{name}.rtree")
    again = rt.update(old, data=fits.customers())
    np.testing.assert_allclose(fits.predictions(again), fits.predictions(fits.fit_of(name)))


def test_a_model_from_r_is_updated_from_its_call():
    held = rt.readRDS(REFERENCE / "rpart_class.RData")
    fit = next(value for value in held.values() if isinstance(value, rt.Fit))
    assert fit.arguments == {"formula": fit.schema.formula, "cp": 0.001, "minsplit": 8}


@each_task(learners_of(rt.EnsembleFit))
def test_an_ensembles_nodes_have_weights_that_add_up(learner, response, tmp_path):
    rt.save(fitted(learner, response), tmp_path / "fit.rtree")
    trees = rt.load(tmp_path / "fit.rtree").trees
    for k in range(min(len(trees), 5)):
        weights = trees.part(k, k + 1).node_weights
        assert weights[0] > 0
        # As in rpart, a row that nothing can place stays at its node.
        left_behind = trees[k].decrease(weights) / weights[0]
        assert left_behind.min() > -1e-9
        assert left_behind.sum() < (0.05 if learner.name in ("bagging", "boosting") else 1e-9)


def test_a_variable_that_update_removes_takes_its_settings_with_it():
    rows = customers(missing=0)
    for fit in (
        rt.lm("amount ~ age + plan", rows, contrasts={"plan": "contr.sum"}),
        rt.rpart("amount ~ age + plan", rows, cost={"plan": 2, "age": 3}),
    ):
        assert rt.update(fit, ". ~ . - plan").variables == ("age",)
