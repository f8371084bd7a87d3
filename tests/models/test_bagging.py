import numpy as np
import pandas as pd
import pytest

import rtree as rt
from rtree.growing.ensembles.bagging import draw_sample
from tests.reference.datasets import load


def by_hand(formula, frame, fit, kind, **control):
    """Return ``predictions[tree, row]`` from rpart on each sample, and which rows were left out."""
    n_rows = len(frame)
    samples = [draw_sample(fit.seed, k, n_rows, fit.sample_size) for k in range(fit.ntree)]
    trees = [
        rt.rpart(formula, frame.iloc[np.repeat(np.arange(n_rows), copies)], xval=0, **control)
        for copies in samples
    ]
    return np.array([tree.predict(frame, type=kind) for tree in trees]), np.array(samples) == 0


def test_regression_averages_rpart_on_bootstrap_samples():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(300, 2)), columns=["a", "b"])
    frame["y"] = frame["a"] * frame["b"] + frame["a"] + rng.normal(size=300)
    fit = rt.bagging("y ~ .", frame, nbagg=30, seed=4)
    each, is_out = by_hand("y ~ .", frame, fit, "vector")
    np.testing.assert_allclose(fit.predict(frame), each.mean(axis=0))
    out_of_bag = (each * is_out).sum(axis=0) / is_out.sum(axis=0)
    np.testing.assert_allclose(fit.predict(), out_of_bag)
    assert fit.err == pytest.approx(np.sqrt(np.mean((out_of_bag - frame["y"]) ** 2)))
    assert "root mean squared error" in repr(fit)


def test_classes_are_voted_on():
    frame = load("kyphosis")
    fit = rt.bagging("Kyphosis ~ .", frame, nbagg=21, ns=60, seed=2)
    each, is_out = by_hand("Kyphosis ~ .", frame, fit, "class", minsplit=2, cp=0)
    assert (is_out.sum(axis=1) == len(frame) - 60).all()
    np.testing.assert_allclose(
        fit.predict(frame, type="prob")["present"], (each == "present").mean(0)
    )
    assert fit.err == pytest.approx((fit.predict() != frame["Kyphosis"]).mean())
    assert fit.err_rate["OOB"].iloc[-1] == fit.err


def test_threads_change_nothing_and_set_seed_repeats():
    churn, results = rt.data("mlc_churn")[:800], []
    for n_jobs in (1, 3):
        rt.set_seed(5)
        results.append(
            rt.bagging("churn ~ .", churn, nbagg=6, n_jobs=n_jobs).predict(churn, "vote")
        )
    pd.testing.assert_frame_equal(*results)


def test_pruned_trees_are_smaller_and_claim_no_out_of_bag_error():
    frame = load("PimaIndiansDiabetes")
    full, pruned = (rt.bagging("diabetes ~ .", frame, nbagg=5, prune=p, seed=1) for p in (0, 1))
    assert all(a.n_leaves > b.n_leaves for a, b in zip(full.trees, pruned.trees, strict=True))
    assert pruned.err is None
    assert pruned.err_rate is None
    assert "Out-of-bag estimate" not in repr(pruned)
    with pytest.raises(rt.ArgumentError, match="pruned"):
        pruned.predict()
    assert rt.plot(pruned).get_yticklabels()


def test_weights_shape_the_trees_and_the_error():
    frame = pd.DataFrame({"x": np.zeros(60), "y": ["a", "a", "b"] * 20, "w": [1, 0, 9] * 20})
    fit = rt.bagging("y ~ x", frame, weights="w", seed=1)
    assert set(fit.predict(frame)) == {"b"}
    assert fit.err == pytest.approx(0.1)


def test_missing_values_and_factors():
    fit = rt.bagging("Class ~ .", load("HouseVotes84"), seed=1)
    assert fit.err < 0.07
    assert fit.variable_importance.index[0] == "V4"
    assert "V4" in rt.summary(fit)
    assert fit.tree(2).statistics.n[0] == 435


def test_only_data_with_missing_values_get_surrogates():
    frame = load("airquality")
    fits = (rt.bagging("Temp ~ .", rows, nbagg=2, seed=1) for rows in (frame, frame.dropna()))
    assert [len(fit.trees.packed.surrogates) > 0 for fit in fits] == [True, False]
