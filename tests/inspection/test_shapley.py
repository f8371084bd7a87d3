"""`explain` against the enumeration of subsets, and against shap."""

import json
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import rtree as rt
from rtree.trees import shapley as kernels
from rtree.trees.combination import LinkedSum, Vote
from rtree.trees.structure import LINEAR, STOP
from tests.contract.learners import TREE_LEARNERS, customers, each_task, forest_on_rs_stream
from tests.files import fits
from tests.inspection.reference.models import MODELS, rows_to_explain
from tests.inspection.subsets import shapley, tree_shapley

pytestmark = pytest.mark.filterwarnings("ignore::rtree.RtreeWarning")

NAMES = ["age", "calls", "plan", "size", "paper"]
PREDICTORS = " + ".join(NAMES)
ROWS, COMPLETE = customers(), customers(missing=0)
NEW = customers(5, seed=3, missing=0.3)
NEW.loc["row 1", "plan"] = "unheard of"
FILES = Path(__file__).parents[1] / "files" / "reference"


def games(fit, event):
    """Yield each tree with what its nodes add to the prediction, and their weights."""
    if isinstance(fit, rt.TreeFit):
        own = fit.statistics
        yield fit.tree, own.probabilities[:, event] if fit.classes else own.value, own.weight
        return
    combination = fit.combination
    for k, (tree, weight) in enumerate(zip(fit.trees, combination.weights, strict=True)):
        values, weights = tree.leaf_values, fit.trees.part(k, k + 1).node_weights
        if isinstance(combination, Vote):
            yield tree, (values == event) * weight / combination.weights.sum(), weights
        elif not isinstance(combination, LinkedSum):
            yield tree, values * combination.slope / fit.ntree, weights
        elif combination.n_columns == 1 or k % combination.n_columns == event:
            yield tree, values * weight, weights


def enumerated(fit, x, players, event=1):
    table = []
    for row in x.T:
        totals = Counter()
        for tree, values, weights in games(fit, event):
            for player, value in tree_shapley(tree, values, weights, row, players)[0].items():
                if isinstance(player, str):
                    totals[player] += value
                    continue
                split = tree.nodes[player[1]]
                terms = tree.terms[split["start"] :][: split["variable"]]
                sways = np.abs(terms["coefficient"]) * fit.deviations[terms["variable"]]
                for variable, sway in zip(terms["variable"], sways, strict=True):
                    totals[players[variable]] += value * sway / sways.sum()
        table.append([totals[name] for name in dict.fromkeys(players)])
    return table


def assert_enumerated(fit, rows=NEW, players=NAMES, positive=None):
    explanation = rt.explain(fit, rows, positive)
    event = fit.response.code(explanation.event) if fit.classes else 0
    expected = enumerated(fit, fit.schema.encode(rows)[0], players, event)
    assert np.abs(expected).max() > 0.01
    np.testing.assert_allclose(explanation.values, expected, atol=1e-12)
    return explanation


def log_odds(fit, rows, event="yes"):
    chances = fit.predict_probabilities(rows)
    return np.log(chances[event] / chances.drop(columns=event).sum(axis=1))


@each_task(TREE_LEARNERS)
def test_trees_agree_with_the_enumeration_of_subsets(learner, response):
    small = {"forest": {"ntree": 3}, "gbm": {"n_trees": 6}, "bagging": {"nbagg": 3}}
    settings = small.get(learner.name.split("_")[0], {})
    if learner.name == "oblique_tree":
        settings = {"maxdepth": 3}
    assert_enumerated(learner(f"{response} ~ {PREDICTORS}", ROWS, **settings))


@pytest.mark.parametrize(
    ("response", "settings"),
    [
        ("y", {"usesurrogate": 0}),
        ("y", {"usesurrogate": 1, "maxsurrogate": 1}),
        ("y", {"parms": {"prior": [0.9, 0.1]}, "weights": np.arange(240) % 4}),
        ("round(abs(amount))", {"method": "poisson", "usesurrogate": 0}),
        ("Surv(exp(-amount), y == 'yes')", {}),
    ],
)
def test_rpart_with_stops_priors_weights_and_rates(response, settings):
    fit = rt.rpart(f"{response} ~ {PREDICTORS}", ROWS, xval=0, cp=0.003, **settings)
    explanation = assert_enumerated(fit)
    expected = fit.predict(NEW)["yes"] if fit.classes else fit.predict_numbers(NEW)
    np.testing.assert_allclose(explanation.prediction, expected, atol=1e-12)


def test_the_baseline_is_the_mean_prediction_even_if_rows_stop():
    fit = rt.rpart(f"amount ~ {PREDICTORS}", ROWS, usesurrogate=0, xval=0)
    assert (fit.tree.nodes["fallback"] == STOP).any()
    assert rt.explain(fit, NEW).baseline == pytest.approx(fit.predict(ROWS).mean())


def test_a_surrogate_gets_the_credit_for_the_rows_that_it_places():
    rows = COMPLETE.assign(months=12 * COMPLETE["age"])
    fit = rt.rpart("amount ~ age + months", rows, maxdepth=1, xval=0)
    values = rt.explain(fit, pd.DataFrame({"age": [70, np.nan], "months": 840})).values
    assert (values != 0).to_numpy().tolist() == [[True, False], [False, True]]


def test_a_linear_split_is_a_player():
    rows = COMPLETE.assign(amount=COMPLETE["age"] / 5 + COMPLETE["calls"])
    fit = rt.oblique_tree(f"amount ~ {PREDICTORS}", rows, maxdepth=3)
    assert (fit.tree.nodes["kind"] == LINEAR).sum() > 1
    assert_enumerated(fit)


def test_the_terms_of_one_column_are_one_player_and_a_term_of_two_is_its_own():
    formula = "amount ~ sin(age) + poly(age, 2) + I(calls / age) + plan + I(plan == 'Gold')"
    fit = rt.randomForest(formula, COMPLETE, ntree=3, seed=1)
    players = ["age"] * 3 + ["I(calls/age)", "plan", "plan"]
    explanation = assert_enumerated(fit, COMPLETE[:4], players)
    assert list(explanation.values) == ["age", "I(calls/age)", "plan"]


def test_a_corrected_forest_and_several_classes():
    assert_enumerated(
        rt.randomForest(
            f"amount ~ {PREDICTORS}", ROWS, ntree=9, corr_bias=True, nodesize=40, seed=1
        )
    )
    three = ROWS.assign(y=pd.qcut(ROWS["amount"], [0, 0.4, 0.6, 1], ["low", "mid", "high"]))
    forest = rt.randomForest(f"y ~ {PREDICTORS}", three, ntree=3, seed=1)
    boosted = rt.gbm(f"y ~ {PREDICTORS}", data=three, n_trees=4, interaction_depth=3, seed=1)
    for positive, event in ((None, "mid"), ("high", "high")):
        for fit, kind in ((forest, "prob"), (boosted, "link")):
            explanation = assert_enumerated(fit, positive=positive)
            assert explanation.event == event
            expected = fit.predict(NEW, type=kind)[event]
            np.testing.assert_allclose(explanation.prediction, expected, atol=1e-12)


@pytest.mark.parametrize("name", MODELS)
def test_values_are_those_of_shap(name):
    recorded = json.loads((Path(__file__).parent / "reference" / "shap.json").read_text())[name]
    explanation = rt.explain(MODELS[name](), rows_to_explain(name))
    np.testing.assert_allclose(explanation.values, recorded["values"], atol=1e-10)
    assert explanation.baseline == pytest.approx(recorded["baseline"], abs=1e-10)


def test_a_path_of_many_variables_is_exact():
    """Each variable sets one row apart, so the tree is a chain of 80 splits."""
    rows = pd.DataFrame(np.eye(81)[:, :80]).add_prefix("x").assign(y=1.5 ** np.arange(81.0))
    fit = rt.oblique_tree("y ~ .", rows, cp=0, minsplit=2, minbucket=1, maxdepth=100, maxterms=1)
    assert fit.tree.depths().max() > 60
    np.testing.assert_allclose(rt.explain(fit, rows).prediction, fit.predict(rows), atol=50)


@pytest.mark.parametrize("seed", [1, None])
def test_tables_threads_and_calls_change_no_bit(seed, monkeypatch):
    rt.set_seed(1)
    fit = rt.gbm(f"y ~ {PREDICTORS}", data=ROWS, n_trees=20, interaction_depth=4, seed=seed)
    rt.set_seed(None)
    many = customers(5000, seed=4, missing=0.1)
    whole = rt.explain(fit, many, n_jobs=1).values
    assert_frame_equal(rt.explain(fit, many[4990:]).values, whole[4990:], check_exact=True)
    monkeypatch.setattr(kernels, "MOST_STEPS_PER_CALL", 20_000)
    monkeypatch.setattr(kernels, "FEWEST_STEPS_FOR_THREADS", 1)
    assert_frame_equal(rt.explain(fit, many, n_jobs=3).values, whole, check_exact=True)


# Node weights.


@pytest.mark.parametrize("response", ["y", "amount", "plan"])
@pytest.mark.parametrize("grow", [forest_on_rs_stream, rt.randomForest])
def test_a_forest_weighs_its_nodes_by_the_rows_in_its_bags(grow, response):
    fit = grow(f"{response} ~ age + calls + size", COMPLETE, ntree=4, keep_inbag=True)
    if fit.classes:
        own = fit.predict(COMPLETE, predict_all=True)["individual"] == fit.classes[0]
    else:
        own = fit.predict(COMPLETE, predict_all=True)["individual"]
    counts_repeats = grow is forest_on_rs_stream and not fit.classes
    weights = fit.inbag.to_numpy() if counts_repeats else fit.inbag.to_numpy() > 0
    expected = np.average(own, weights=weights, axis=0).mean()
    positive = fit.classes[0] if fit.classes else None
    assert rt.explain(fit, NEW, positive).baseline == pytest.approx(expected)


def test_joined_and_grown_forests_keep_their_weights(tmp_path):
    one, other = (rt.randomForest(f"y ~ {PREDICTORS}", ROWS, ntree=3, seed=seed) for seed in (1, 2))
    rt.save(rt.combine(one, other), tmp_path / "both")
    halves = (rt.explain(one, NEW).values + rt.explain(other, NEW).values) / 2
    assert_frame_equal(rt.explain(rt.load(tmp_path / "both"), NEW).values, halves, atol=1e-12)
    assert_enumerated(rt.grow(one, 2))


@pytest.mark.parametrize("name", ["forest", "forest_regression", "bagging", "boosting"])
def test_an_old_ensemble_counts_the_rows_of_data(name):
    fit, rows = rt.load(FILES / "format_1" / f"{name}.rtree"), fits.customers()
    with pytest.raises(rt.ArgumentError, match=r"rows at each node.*data=\.\.\."):
        rt.explain(fit, rows)
    explanation = rt.explain(fit, rows, data=rows)
    expected = fit.predict_probabilities(rows)["yes"] if fit.classes else fit.predict(rows)
    np.testing.assert_allclose(explanation.prediction, expected, atol=1e-12)
    assert explanation.baseline == pytest.approx(expected.mean())


def test_a_forest_from_r_explains_no_row_that_it_cannot_predict():
    fit = rt.randomForest("y ~ age + calls", COMPLETE, ntree=3, seed=1).without_rows()
    fit = replace(fit, imported=True, ensemble=replace(fit.trees, node_weights=None))
    explanation = rt.explain(fit, ROWS, data=COMPLETE)
    np.testing.assert_allclose(explanation.prediction, fit.predict(ROWS, "prob")["yes"], atol=1e-12)
    assert (explanation.reasons()[ROWS["age"].isna()] == "").all(axis=None)


@pytest.mark.parametrize("learner", [rt.c45, rt.rpart, rt.bagging])
def test_data_moves_the_baseline_and_not_the_prediction(learner):
    fit, others = learner(f"y ~ {PREDICTORS}", ROWS), ROWS[ROWS["age"] > 45]
    explanation = rt.explain(fit, NEW, data=others)
    np.testing.assert_allclose(explanation.prediction, rt.explain(fit, NEW).prediction, atol=1e-12)
    assert explanation.baseline == pytest.approx(fit.predict_probabilities(others)["yes"].mean())


# Links.


@pytest.mark.parametrize("distribution", ["bernoulli", "adaboost"])
@pytest.mark.parametrize("own", ["yes", "no"])
def test_gbm_explains_its_link_with_the_offset(distribution, own):
    formula = "y ~ calls + plan + offset(age / 50)"
    fit = rt.gbm(formula, distribution, COMPLETE, n_trees=9, positive=own, seed=1)
    assert rt.explain(fit, COMPLETE).event == own
    for event in ("yes", "no"):
        explanation = rt.explain(fit, COMPLETE, event)
        expected = log_odds(fit, COMPLETE, event) / (2 if distribution == "adaboost" else 1)
        np.testing.assert_allclose(explanation.prediction, expected, atol=1e-12)
        assert explanation.scale.endswith(f"log-odds that y = {event}")
        assert list(explanation.values) == ["calls", "plan", "(offset)"]
        assert not explanation.reasons()["reason_1"].str.contains("offset").any()


@pytest.mark.parametrize(
    "terms",
    [
        PREDICTORS,
        "age * plan * size + calls",
        "plan / age + calls:paper - 1",
        "ns(age, 3) * paper + poly(calls, 2) + I(calls > 2) + calls:log(age):age",
        "age + I(2 * age) + plan:size",
    ],
)
def test_a_linear_model_agrees_with_the_enumeration_of_subsets(terms, tmp_path):
    fit, rows = rt.lm(f"amount ~ {terms}", COMPLETE), customers(2, seed=5, missing=0)
    rt.save(fit, tmp_path / "model")
    explanation = rt.explain(rt.load(tmp_path / "model"), rows)
    for label, row in rows.iterrows():
        expected, baseline = shapley(
            list(explanation.values),
            lambda known, row=row: fit.predict(COMPLETE.assign(**row[list(known)])).mean(),
        )
        assert explanation.values.loc[label].to_dict() == pytest.approx(expected, abs=1e-10)
        assert explanation.baseline == pytest.approx(baseline)


def test_a_linear_model_without_its_means_takes_data():
    fit = rt.lm("amount ~ plan / age", COMPLETE)
    old = replace(fit.without_rows(), margin_means=None)
    with pytest.raises(rt.ArgumentError, match=r"means.*data=\.\.\."):
        rt.explain(old, COMPLETE)
    assert_frame_equal(rt.explain(old, ROWS, data=COMPLETE).values, rt.explain(fit, ROWS).values)


def test_glm_names_the_scale_of_either_class():
    fit = rt.glm("y ~ age + offset(calls / 9)", "binomial(link = 'cloglog')", COMPLETE)
    yes, no = rt.explain(fit, COMPLETE), rt.explain(fit, COMPLETE, "no")
    assert (yes.scale, no.scale) == ("cloglog of P(y = yes)", "minus the cloglog of P(y = yes)")
    np.testing.assert_allclose(yes.prediction, fit.predict(COMPLETE), atol=1e-12)
    np.testing.assert_allclose(no.prediction, -yes.prediction)


def test_an_offset_given_as_a_vector_is_left_out_with_a_warning():
    fit = rt.glm("calls ~ age", "poisson", COMPLETE, offset=np.linspace(0, 1, 240))
    with pytest.warns(rt.RtreeWarning, match="link without it"):
        explanation = rt.explain(fit, COMPLETE)
    expected = fit.predict(COMPLETE, offset=np.zeros(240))
    np.testing.assert_allclose(explanation.prediction, expected)


# Fits that hold another.


def test_the_dummies_of_train_are_one_player():
    control, grid = rt.trainControl("none"), {"mtry": [3]}
    fit = rt.train(f"y ~ {PREDICTORS}", COMPLETE, "rf", ntree=3, trControl=control, tuneGrid=grid)
    players = [next(filter(own.startswith, NAMES)) for own in fit.finalModel.schema.names]
    assert len(players) > len(NAMES)
    x = fit._final_columns(fit.schema.encode(NEW)[0])
    expected = enumerated(fit.finalModel, x, players)
    np.testing.assert_allclose(rt.explain(fit, NEW).values, expected, atol=1e-12)


@pytest.mark.parametrize("method", ["rpart", "treebag", "ctree", "gbm", "glm"])
def test_every_method_of_train_adds_up(method):
    settings = {"trControl": rt.trainControl("cv", 2), "preProcess": ["center", "medianImpute"]}
    fit = rt.train("y ~ age * plan + size", COMPLETE, method, tuneLength=2, seed=1, **settings)
    explanation = rt.explain(fit, NEW)
    expected = log_odds(fit, NEW) if fit.has_link else fit.predict_probabilities(NEW)["yes"]
    np.testing.assert_allclose(explanation.prediction, expected, atol=1e-10)
    assert list(explanation.values) == ["age", "plan", "size"]


@pytest.mark.parametrize("distribution", ["bernoulli", "adaboost", "multinomial"])
@pytest.mark.parametrize("event", ["yes", "no"])
def test_a_calibrated_link_adds_up(distribution, event):
    base = rt.gbm(f"y ~ {PREDICTORS}", distribution, ROWS, n_trees=20, seed=1)
    fit = rt.calibrate(base, customers(seed=7))
    explanation = rt.explain(fit, NEW, event)
    np.testing.assert_allclose(explanation.prediction, log_odds(fit, NEW, event), atol=1e-10)


def test_calibration_keeps_the_signs_and_order_of_a_forests_values():
    base = rt.randomForest(f"y ~ {PREDICTORS}", ROWS, ntree=20, seed=1)
    fit = rt.calibrate(base, customers(seed=7))
    ratios = rt.explain(fit, NEW).values / rt.explain(base, NEW).values
    assert (ratios > 0).all(axis=None)
    np.testing.assert_allclose(ratios.min(axis=1), ratios.max(axis=1))


@pytest.mark.parametrize("learner", [rt.randomForest, rt.gbm])
def test_a_calibrated_fit_of_several_classes_adds_up(learner):
    iris = rt.data("iris")
    fit = rt.calibrate(learner("Species ~ .", data=iris[::2], seed=1), iris[1::2])
    each = np.column_stack([rt.explain(fit, iris, own).prediction for own in fit.classes])
    each = np.exp(each) / np.exp(each).sum(axis=1, keepdims=True) if fit.has_link else each
    np.testing.assert_allclose(each, fit.predict_probabilities(iris), atol=1e-10)


# The event, and bad input.


@pytest.mark.parametrize("learner", [rt.rpart, rt.randomForest, rt.gbm, rt.boosting, rt.glm])
def test_the_event_is_the_rarer_class_after_saving_too(learner, tmp_path):
    rows = COMPLETE.assign(y=np.where(COMPLETE["amount"] > 5, "left", "stayed"))
    settings = {"family": "binomial"} if learner is rt.glm else {}
    fit = learner("y ~ age + calls", data=rows, **settings)
    rt.save(fit, tmp_path / "model")
    for own in (fit, rt.load(tmp_path / "model")):
        explanation = rt.explain(own, rows)
        assert explanation.event == "left"
        assert explanation.scale.endswith("y = left")
        assert explanation.values["age"].corr(rows["age"]) > 0


def test_bad_arguments_name_their_cause():
    fit = rt.rpart(f"y ~ {PREDICTORS}", ROWS)
    with pytest.raises(rt.ArgumentError, match="'Ys' is not a class of y"):
        rt.explain(fit, NEW, "Ys")
    with pytest.raises(rt.ArgumentError, match="amount holds numbers"):
        rt.explain(rt.lm("amount ~ age", ROWS), NEW, "yes")
    with pytest.raises(rt.DataError, match="age"):
        rt.explain(fit, NEW.drop(columns="age"))
    with pytest.raises(rt.DataError, match="unheard of"):
        rt.explain(fit, NEW, unseen="error")
    with pytest.raises(rt.DataError, match="data has no rows"):
        rt.explain(fit, NEW, data=NEW[:0])
    with pytest.raises(rt.RtreeError, match="needs a fitted model"):
        rt.explain(NEW, fit)
    with pytest.raises(rt.ArgumentError, match="unsupervised"):
        rt.explain(rt.randomForest(x=COMPLETE[["age", "calls"]], ntree=2), NEW)
    unnamed = rt.boosting("plan ~ age", COMPLETE, mfinal=2, coeflearn="Zhu")
    with pytest.raises(rt.ArgumentError, match="Name the one to explain as positive="):
        rt.explain(replace(unnamed, training=None), NEW)
