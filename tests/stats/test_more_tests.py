"""Tests on ranks, tables, terms and survival times: see reference/record_more_tests.R."""

from pathlib import Path

import numpy as np
import pytest

import rtree as rt
from tests.reference.calls import check_call, each_call
from tests.reference.datasets import load

CARS, AIR = load("mtcars"), load("airquality")


@each_call(Path(__file__).parent / "reference" / "more_tests.json.gz")
def test_a_call_gives_rs_answer(call):
    check_call(call, np=np, cars=CARS, air=AIR)


def test_a_loaded_glm_is_tested_on_its_data(tmp_path):
    fit = rt.glm("carb ~ wt + hp", "poisson", CARS)
    rt.save(fit, tmp_path / "fit.rtree")
    loaded = rt.load(tmp_path / "fit.rtree")
    assert repr(rt.Anova(loaded, data=CARS)) == repr(rt.Anova(fit))
    assert rt.formula(loaded) == "carb ~ wt + hp"


def test_distribution_functions_keep_the_labels_of_rows():
    assert rt.plogis(CARS["wt"]).index.equals(CARS.index)


def test_id_n_sets_how_many_rows_are_labelled():
    assert len(rt.plot(rt.lm("mpg ~ wt", CARS), which=4, id_n=5).texts) == 5


def test_ties_make_a_small_test_approximate_and_say_so():
    with pytest.warns(rt.RtreeWarning, match="ties"):
        assert "continuity" in rt.wilcox_test([1, 2, 2], [2, 3]).method


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rt.wilcox_test([1, 1], [1, 1]), "all alike"),
        (lambda: rt.wilcox_test([1, 2], [float("nan")]), "no known value"),
        (lambda: rt.pnorm(1, sd=-1), "sd must be above 0"),
        (lambda: rt.ks_test([1, 2], "pnorm"), "two samples"),
        (lambda: rt.kruskal_test("mpg ~ 1", CARS), "two or more groups"),
        (lambda: rt.fisher_test([[900] * 4] * 4), "too large"),
        (lambda: rt.fisher_test([[1, 2, 3], [3, 2, 1]], alternative="less"), "2 × 2"),
        (lambda: rt.Anova(rt.lm("mpg ~ wt + I(2 * wt)", CARS), type=3), "aliased"),
        (lambda: rt.lrtest(rt.lm("Wind ~ Ozone", AIR), rt.lm("Wind ~ 1", AIR)), "different rows"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(rt.RtreeError, match=message):
        call()
