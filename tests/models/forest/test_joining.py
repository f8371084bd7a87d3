"""`combine` and `grow` give the results of one forest with all the trees."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import rtree as rt

IRIS = rt.data("iris")
TRAIN, TEST = IRIS.iloc[::2], IRIS.iloc[1::2]
EVERYTHING = {"localImp": True, "proximity": True, "keep_inbag": True, "xtest": TEST, "seed": 1}
RESULTS = ["oob_times", "importance", "importanceSD", "localImportance", "proximity", "inbag"]


def forest(response, ntree, **options):
    return rt.randomForest(f"{response} ~ .", TRAIN, ntree=ntree, **options)


def assert_same(one, other):
    assert_allclose(one, other, rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("keep_forest", [True, False])
@pytest.mark.parametrize(
    ("response", "options"),
    [
        ("Species", {}),
        ("Species", {"cutoff": [0.25, 0.25, 0.5], "oob_prox": False}),
        ("Sepal.Length", {}),
    ],
)
def test_growing_equals_fitting_at_once(response, options, keep_forest):
    options = EVERYTHING | options | {"keep_forest": keep_forest, "ytest": response}
    grown, whole = rt.grow(forest(response, 7, **options), 13), forest(response, 20, **options)
    for name in RESULTS:
        assert_same(getattr(grown, name), getattr(whole, name))
    assert_same(grown.test["proximity"], whole.test["proximity"])
    name = "err_rate" if response == "Species" else "mse"
    known = list(range(1, 21)) if keep_forest else [*range(1, 8), 20]
    assert_same(getattr(grown, name).loc[known], getattr(whole, name).loc[known])
    assert_same(grown.test[name].loc[known], whole.test[name].loc[known])
    assert getattr(grown, name).drop(known).isna().to_numpy().all()
    assert repr(grown).splitlines()[3:] == repr(whole).splitlines()[3:]
    if keep_forest:
        assert grown.predict(TEST).equals(whole.predict(TEST))


def test_the_bias_line_is_fitted_again():
    grown = rt.grow(forest("Sepal.Length", 5, corr_bias=True, seed=1), 15)
    assert_same(grown.coefs, forest("Sepal.Length", 20, corr_bias=True, seed=1).coefs)
    with pytest.raises(rt.ArgumentError, match="corr_bias"):
        rt.grow(forest("Sepal.Length", 5, corr_bias=True, keep_forest=False), 5)


def test_votes_are_added_as_counts_in_either_mode():
    rt.set_seed(1)
    parts = [forest("Species", 3), forest("Species", 30), forest("Species", 8, seed=5)]
    joined = rt.combine(*parts)
    counts = sum(part.predict(type="vote", norm_votes=False) for part in parts)
    assert_same(joined.votes, counts.div(counts.sum(axis=1), axis=0))
    assert joined.err_rate["OOB"].iloc[-1] == (joined.predicted != TRAIN["Species"]).mean()
    assert "R's stream, seed 5" in joined.summary()


def test_forests_of_different_rows_predict_but_claim_no_out_of_bag_error():
    parts = [rt.randomForest("Species ~ .", rows, ntree=5, seed=1) for rows in (TRAIN, TEST)]
    joined = rt.combine(*parts)
    assert (joined.err_rate, joined.votes) == (None, None)
    assert "OOB" not in repr(joined)
    assert_same(joined.predict(IRIS, "prob"), np.mean([p.predict(IRIS, "prob") for p in parts], 0))


def test_unsupervised_forests_grow():
    grown = rt.grow(rt.randomForest("~ .", TRAIN, ntree=4, seed=1), 6)
    whole = rt.randomForest("~ .", TRAIN, ntree=10, seed=1)
    assert_same(grown.proximity, whole.proximity)
    assert_same(grown.votes, whole.votes)


def test_a_loaded_forest_grows_on_its_own_rows_only():
    loaded = forest("Species", 5, seed=1).without_training()
    assert rt.grow(loaded, 5, data=TRAIN).err_rate.equals(forest("Species", 10, seed=1).err_rate)
    with pytest.raises(rt.ArgumentError, match="data="):
        rt.grow(loaded, 5)
    with pytest.raises(rt.ArgumentError, match="not the rows"):
        rt.grow(loaded, 5, data=TRAIN.iloc[::-1])


@pytest.mark.parametrize(
    ("formula", "rows", "problem"),
    [
        ("Petal.Width ~ scale(Sepal.Width)", TRAIN, "responses"),
        ("Sepal.Length ~ Sepal.Width", TRAIN, "predictors"),
        ("Sepal.Length ~ scale(Sepal.Width)", TEST, "centres and scales"),
    ],
)
def test_forests_that_differ_are_refused(formula, rows, problem):
    first = rt.randomForest("Sepal.Length ~ scale(Sepal.Width)", TRAIN, ntree=2)
    with pytest.raises(rt.ArgumentError, match=problem):
        rt.combine(first, rt.randomForest(formula, rows, ntree=2))
