"""Small inputs that trip users of other tree libraries, put to every learner."""

import re
import warnings

import numpy as np
import pandas as pd
import pytest

import rtree as rt
from tests.contract.learners import (
    FORESTS,
    LEARNERS,
    SINGLE_TREES,
    TREE_LEARNERS,
    customers,
    each,
    scores,
)

B = pd.DataFrame(
    {"x": np.arange(1.0, 61), "plan": np.repeat(list("abc"), 20), "y": ["no"] * 40 + ["yes"] * 20}
)
BAGS = [learner for learner in TREE_LEARNERS if learner in FORESTS or learner.name == "bagging"]


def accuracy(fit, rows):
    return (fit.predict(rows, type="class") == rows["y"]).mean()


@each(TREE_LEARNERS)
def test_text_is_not_recoded_for_a_row_alone(learner):
    assert learner("y ~ plan", B).predict(B.tail(1), type="class").tolist() == ["yes"]


@each(LEARNERS)
def test_a_misspelt_argument_is_named(learner):
    with pytest.raises(rt.UnknownArgumentError, match="Did you mean 'weights'"):
        learner("y ~ x", B, weight=B["x"])


@each(SINGLE_TREES)
def test_a_column_that_the_tree_does_not_use_may_hold_anything(learner):
    fit = learner("y ~ x + plan", B.assign(plan=list("abc") * 20), **without_surrogates(learner))
    assert accuracy(fit, B.assign(plan="d")) == accuracy(fit, B.drop(columns="plan")) == 1


def without_surrogates(learner):
    return {"maxsurrogate": 0} if learner.name == "rpart" else {}


@each(TREE_LEARNERS)
def test_one_missing_value_stops_nothing(learner):
    rows = B.assign(x=B["x"].mask(B.index == 5))
    assert accuracy(learner("y ~ x + plan", rows), rows) == 1


@each(TREE_LEARNERS)
def test_a_factor_needs_one_split_and_has_one_importance(learner):
    rows = pd.DataFrame({"g": np.repeat(list("abcd"), 10), "y": np.repeat(["no", "yes"] * 2, 10)})
    fit = learner("y ~ g", rows)
    assert accuracy(fit, rows) == 1
    if learner in SINGLE_TREES:
        assert fit.tree.n_nodes - fit.n_leaves == 1
    importance = fit.variable_importance if learner in SINGLE_TREES else rt.importance(fit)
    assert list(importance.index) == ["g"]


@each(TREE_LEARNERS)
def test_an_identifier_is_named_in_a_warning(learner):
    rows = B.assign(id=[f"c{number}" for number in range(60)])
    with pytest.warns(rt.RtreeWarning, match=r"\bid\b"):
        fit = learner("y ~ .", rows)
    assert accuracy(fit, rows) == 1


@each(TREE_LEARNERS)
@pytest.mark.parametrize("n_levels", [40, 90])
def test_three_classes_and_many_levels_are_fitted(learner, n_levels):
    codes = np.tile(np.arange(n_levels), 12)
    rows = pd.DataFrame({"g": [f"g{c}" for c in codes], "y": np.array(list("abc"))[codes % 3]})
    assert accuracy(learner("y ~ g", rows), rows) == 1


@each(LEARNERS)
def test_numbers_in_text_with_a_blank_are_numbers(learner):
    rows = customers(missing=0)
    text = rows.assign(age=[" ", *map(str, rows["age"].iloc[1:])])
    with pytest.warns(rt.RtreeWarning, match="age"):
        fit = learner("y ~ age", text)
    expected = learner("y ~ age", rows.assign(age=[np.nan, *rows["age"].iloc[1:]]))
    assert scores(fit, rows).equals(scores(expected, rows))


@each(TREE_LEARNERS)
def test_a_response_of_0_and_1_classifies_or_shows_how_to(learner):
    rows = B.assign(y=(B["y"] == "yes").astype(int))
    if not learner.regresses or learner.name.startswith("gbm"):
        assert accuracy(learner("y ~ x", rows), rows) == 1
        return
    with pytest.warns(rt.RtreeWarning, match=r"factor\(y\)"):
        fit = learner("y ~ x", rows)
    with pytest.raises(rt.ArgumentError, match=r"factor\(y\)"):
        fit.predict(rows, type="class")


@each(BAGS)
def test_no_data_means_out_of_bag(learner):
    rows = B.assign(y=["no", "yes"] * 30)
    fit = learner("y ~ x", rows)
    assert accuracy(fit, rows) > 0.8
    assert (fit.predict() == rows["y"]).mean() < 0.3


@each(FORESTS)
def test_permutation_finds_a_binary_signal_among_noise(learner):
    random = np.random.default_rng(1)
    rows = pd.DataFrame(random.random((600, 3))).assign(signal=random.random(600) < 0.5)
    rows["y"] = rows["signal"] ^ (random.random(600) < 0.3)
    importance = rt.importance(learner("y ~ .", rows, ntree=60, importance=True))
    assert importance["MeanDecreaseAccuracy"].idxmax() == "signal"
    assert "MeanDecreaseGini" in importance


@each(SINGLE_TREES)
def test_a_shown_cut_divides_the_rows_as_predict_does(learner):
    rows = pd.DataFrame({"x": np.repeat([263.4, 263.6], 20), "y": np.repeat(["no", "yes"], 20)})
    fit = learner("y ~ x", rows)
    for rule, prediction in fit.rules()[["rule", "prediction"]].to_numpy():
        assert rows.query(rule)["y"].tolist() == [prediction] * 20
    drawn = " ".join(text.get_text() for text in rt.rpart_plot(fit).texts)
    assert set(re.findall(r"26[\d.]+", drawn)) in ({"263.4"}, {"263.5"})


@each(FORESTS)
def test_sample_sizes_are_drawn_by_label(learner):
    fit = learner("y ~ x", B, sampsize={"yes": 5, "no": 15}, keep_inbag=True)
    drawn = fit.inbag.groupby(B["y"]).sum()
    assert set(drawn.loc["yes"]) == {5}
    assert set(drawn.loc["no"]) == {15}


@each(LEARNERS)
def test_a_response_with_one_class_is_named(learner):
    with pytest.raises(rt.DataError, match=r"\by\b.*'no'"):
        learner("y ~ x", B.head(40))


@each(LEARNERS)
def test_the_response_never_predicts_itself(learner):
    rows = customers(missing=0)[["age", "y"]]
    with warnings.catch_warnings(action="ignore"):
        for formula in "factor(y) ~ .", "y ~ y + age":
            assert list(learner(formula, rows).schema.names) == ["age"]
