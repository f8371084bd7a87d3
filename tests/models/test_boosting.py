import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import AdaBoostClassifier

import rtree as rt
from tests.reference.datasets import load


def tie_free(n_classes, n_rows=400):
    rng = np.random.default_rng(n_classes)
    # scikit-learn reads single precision.
    frame = pd.DataFrame(rng.normal(size=(n_rows, 4)).astype("f4"), columns=list("abcd"))
    signal = frame["a"] + frame["b"] ** 2 + rng.normal(size=n_rows)
    return frame.assign(y=pd.qcut(signal, n_classes, labels=list("pqrs"[:n_classes])))


@pytest.mark.parametrize("n_classes", [2, 4])
def test_samme_on_stumps_agrees_with_scikit_learn(n_classes):
    frame = tie_free(n_classes)
    x, weights = (
        frame.drop(columns="y").to_numpy(),
        np.random.default_rng(0).uniform(0.5, 2, len(frame)),
    )
    ours = rt.boosting("y ~ .", frame, mfinal=40, coeflearn="Zhu", maxdepth=1, weights=weights)
    theirs = AdaBoostClassifier(n_estimators=40).fit(x, frame["y"], weights)
    np.testing.assert_allclose(ours.weights, theirs.estimator_weights_, rtol=1e-9)
    assert ours.predict(frame).tolist() == theirs.predict(x).tolist()
    for staged, w in ((ours.staged_error(), weights), (ours.staged_error(frame), None)):
        accuracy = np.array(list(theirs.staged_score(x, frame["y"], w)))
        np.testing.assert_allclose(staged["error"], 1 - accuracy)


def test_the_coefficients():
    iris = rt.data("iris")
    first = {
        rule: rt.boosting("Species ~ .", iris, mfinal=1, coeflearn=rule).weights[1]
        for rule in ("Breiman", "Freund", "Zhu")
    }
    odds = np.log(144 / 6)
    assert first == pytest.approx({"Breiman": odds / 2, "Freund": odds, "Zhu": odds + np.log(2)})


def test_a_perfect_round_decides_alone():
    frame = pd.DataFrame({"x": range(60), "y": ["no"] * 40 + ["yes"] * 20})
    fit = rt.boosting("y ~ x", frame)
    assert fit.ntree == 1
    assert (rt.margin(fit) == 1).all()
    assert "made no error" in repr(fit)

    iris = rt.data("iris")
    late = rt.boosting("Species ~ .", iris, maxdepth=4, coeflearn="Freund")
    assert late.early_stop == "perfect"
    assert late.ntree > 1
    assert late.predict(iris).equals(late.tree(late.ntree).predict(iris))


def test_a_round_at_chance_ends_the_fit():
    flat = pd.DataFrame({"x": np.zeros(30), "y": ["a", "a", "b"] * 10})
    fit = rt.boosting("y ~ x", flat, coeflearn="Freund")
    assert (fit.ntree, fit.early_stop) == (1, "chance")
    with pytest.raises(rt.DataError, match='coeflearn="Zhu"'):
        rt.boosting("Class ~ .", load("Vehicle"), maxdepth=1)


@pytest.mark.parametrize("boos", [False, True])
def test_missing_values_factors_and_results(boos):
    votes = load("HouseVotes84")
    train, test = votes[:300], votes[300:]
    fit = rt.boosting("Class ~ .", train, boos, mfinal=20, maxdepth=2, seed=1)
    assert fit.staged_error(test)["error"].iloc[-1] == (fit.predict(test) != test["Class"]).mean()
    assert fit.staged_error(test)["error"].iloc[-1] < 0.1
    np.testing.assert_allclose(fit.predict(test, type="prob").sum(axis=1), 1)
    assert rt.importance(fit).iloc[:, 0].idxmax() == "V4"
    assert "Leaves per tree" in rt.summary(fit)
    labels = [text.get_text() for text in rt.plot(fit, test).get_legend().get_texts()]
    assert labels[:2] == ["training", "test"]


def test_a_perfect_first_tree_is_saved(tmp_path):
    iris = rt.data("iris")
    fit = rt.boosting("I(Species == 'setosa') ~ .", iris)
    rt.save(fit, tmp_path / "fit.rtree")
    assert rt.load(tmp_path / "fit.rtree").predict(iris).equals(fit.predict(iris))
