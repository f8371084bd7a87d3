"""A forest's strata and weights are saved only when they are not training predictors."""

import pytest

import rtree as rt
from tests.reference.datasets import load

CARS = load("mtcars").assign(y=lambda cars: cars["mpg"] > 20).drop(columns="mpg")


def saved_and_loaded(fit, folder):
    rt.save(fit, folder / "forest.rtree")
    return rt.load(folder / "forest.rtree")


@pytest.mark.parametrize("options", [{"weights": "wt"}, {"strata": "cyl", "sampsize": [5, 5, 5]}])
def test_a_predictor_stays_out_of_the_file(options, tmp_path):
    fit = rt.randomForest("y ~ .", CARS, ntree=20, seed=1, **options)
    loaded = saved_and_loaded(fit, tmp_path)
    assert loaded.plan.strata is None
    assert loaded.plan.sample_weights is None
    assert repr(loaded) == repr(fit)
    with pytest.raises(rt.ArgumentError, match="omits strata and weights"):
        rt.grow(loaded, 5, data=CARS)


def test_other_strata_still_let_the_forest_grow(tmp_path):
    fit = rt.randomForest("y ~ . - cyl", CARS, ntree=20, strata="cyl", sampsize=[5, 5, 5], seed=1)
    grown = rt.grow(saved_and_loaded(fit, tmp_path), 5, data=CARS)
    assert grown.err_rate.equals(rt.grow(fit, 5).err_rate)
