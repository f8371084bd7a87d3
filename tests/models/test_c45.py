import pickle

import numpy as np
import pandas as pd
import pytest

import rtree as rt
from rtree.growing.multiway import grow
from tests.growing.multiway.reference import cases

KEPT_CASES = cases.kept_cases()


@pytest.mark.parametrize("name", KEPT_CASES)
def test_trees_and_predictions_equal_j48s(name):
    cases.assert_agrees(KEPT_CASES[name](), cases.recorded_answers()[name])


@pytest.mark.parametrize(
    ("name", "n_leaves", "n_right"),
    [
        ("weather.numeric", 5, 14),
        ("labor", 3, 50),
        ("vote", 6, 423),
        ("soybean", 61, 658),
        ("credit-g", 103, 855),
        ("glass", 30, 206),
    ],
)
def test_leaves_and_training_rows_right(name, n_leaves, n_right):
    data = cases.load(name)
    fit = cases.Case(data, {}).fit()
    assert (fit.n_leaves, (fit.predict() == data.iloc[:, -1]).sum()) == (n_leaves, n_right)


def test_a_number_is_cut_at_a_training_value():
    fit = rt.c45("play ~ .", cases.load("weather.numeric"))
    assert "humidity<=75 " in repr(fit)
    new = {"outlook": ["sunny"] * 2, "humidity": [75, 75.0000005], "windy": ["TRUE"] * 2}
    assert fit.predict(new).tolist() == ["yes", "no"]


def test_a_column_of_tiny_numbers_is_not_ignored():
    iris = rt.data("iris")
    tiny = iris.assign(**{name: iris[name] * 2.0**-30 for name in iris.columns[:4]})
    assert rt.c45("Species ~ .", tiny).predict().equals(rt.c45("Species ~ .", iris).predict())


def test_a_row_without_weight_is_as_good_as_absent():
    glass = cases.load("glass")
    kept = np.arange(len(glass)) % 3 > 0
    fit = rt.c45("Type ~ .", glass, weights=kept.astype(float))
    assert repr(fit) == repr(rt.c45("Type ~ .", glass[kept]))
    assert len(fit.predict()) == len(glass)


def test_weights_too_small_for_any_split_are_refused():
    with pytest.raises(rt.DataError, match="Divide them by their mean"):
        rt.c45("Species ~ .", rt.data("iris"), weights=np.full(150, 1 / 150))


@pytest.mark.parametrize("n_rows", [60, 66_000])
def test_an_identifier_is_not_split_on(n_rows):
    x = np.arange(n_rows)
    data = pd.DataFrame({"id": pd.Categorical(x), "x": x % 6, "y": x % 6 > 3})
    with pytest.warns(rt.RtreeWarning, match="identify"):
        fit = rt.c45("y ~ .", data)
    assert fit.rules()["rule"].tolist() == ["x <= 3", "x > 3"]


def test_columns_that_say_nothing_give_a_bare_root():
    data = pd.DataFrame({"same": 1.0, "blank": np.nan, "level": "a", "y": list("aaabb")})
    fit = rt.c45("y ~ .", data)
    assert fit.n_leaves == 1
    assert fit.predict(data, type="prob").iloc[0].tolist() == [0.6, 0.4]


def test_a_tree_thousands_of_levels_deep():
    data = pd.DataFrame({"x": np.repeat(np.arange(2000.0), 3), "y": list("aaabbb") * 1000})
    fit = rt.c45("y ~ x", data, weights=np.full(6000, 1000), min_cases=1)
    assert fit.tree.depths().max() > 1900
    assert (fit.predict(data) == data["y"]).mean() > 0.99


def test_growing_resumes_whenever_the_tree_needs_more_room(monkeypatch):
    monkeypatch.setattr(grow, "FIRST_CAPACITY", 1)
    cases.assert_agrees(KEPT_CASES["soybean 0"](), cases.recorded_answers()["soybean 0"])


def test_validation_keeps_only_splits_that_lower_its_error():
    credit = cases.load("credit-g")
    train, held = credit[:700], credit[700:]
    fit = rt.c45("class ~ .", train, validation=held)

    def errors(fit):
        return (fit.predict(held) != held["class"]).sum()

    assert 1 <= fit.n_leaves < rt.c45("class ~ .", train).n_leaves
    for node in np.flatnonzero(~fit.tree.is_leaf):
        assert errors(fit.with_leaves(np.arange(fit.tree.n_nodes) == node)) > errors(fit)


def test_what_every_single_tree_can_do():
    vote = cases.load("vote")
    fit = rt.c45("Class ~ .", vote)
    assert fit.variable_importance.index[0] == "physician-fee-freeze"
    assert fit.rules()["n"].sum() == pytest.approx(len(vote))
    assert "c45(formula = Class ~ ., data = vote" in fit.summary()
    assert fit.prune(alpha="1se", seed=1).n_leaves <= fit.n_leaves
    assert pickle.loads(pickle.dumps(fit)).predict(vote).equals(fit.predict(vote))


@pytest.mark.parametrize(
    "settings", [{"confidence": 0}, {"confidence": 0.75}, {"min_cases": 0}, {"unpruned": "no"}]
)
def test_bad_settings_are_named(settings):
    with pytest.raises(rt.ArgumentError, match=next(iter(settings))):
        rt.c45("Species ~ .", rt.data("iris"), **settings)
