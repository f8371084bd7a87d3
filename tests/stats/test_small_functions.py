"""Tests, areas and accessors against what R gave: see reference/record_small_functions.R."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import rtree as rt

RECORDED = json.loads((Path(__file__).parent / "reference" / "small_functions.json").read_text())


@pytest.fixture(scope="module")
def run():
    iris = rt.data("iris")
    names = {
        "iris": iris,
        "pd": pd,
        "prediction": rt.prediction,
        "line": rt.lm("Petal.Width ~ Species", iris),
        "gamma": rt.glm("Petal.Width ~ Species", family="Gamma", data=iris),
        "counts": rt.table(a=iris.Species, b=iris["Sepal.Width"] > 3),
    }
    return lambda python: eval(f"rt.{python}", {"rt": rt, **names})


def numbers_of(test):
    fields = test.statistic, test.parameter, test.p_value, test.conf_int, test.estimate
    return np.hstack([field for field in fields if field is not None])


@pytest.mark.parametrize("case", RECORDED["samples"])
def test_tests_of_samples_equal_rs(case, run):
    test = run(case["python"])
    assert repr(test) == case["text"]
    np.testing.assert_allclose(numbers_of(test), np.array(case["values"], float), rtol=1e-6)


@pytest.mark.parametrize("case", RECORDED["fisher"])
def test_fishers_test_equals_rs_within_the_reach_of_its_search(case, run):
    test, expected = run(case["python"]), np.array(case["values"], float)
    assert repr(test).splitlines()[:7] == case["text"].splitlines()[:7]
    assert test.p_value == pytest.approx(expected[0], rel=1e-11)
    # R's answers are within uniroot's default tolerance, of the ratio or of its reciprocal.
    with np.errstate(divide="ignore"):
        ours, rs = (np.minimum(x[1:], 1 / x[1:]) for x in (numbers_of(test), expected))
    np.testing.assert_allclose(ours, rs, rtol=0, atol=np.finfo(float).eps ** 0.25)
    assert ((numbers_of(test) > 1.001) == (expected > 1.001)).all()


def test_fishers_odds_ratio_makes_the_count_its_own_expectation():
    ratio = rt.fisher_test([[12, 7], [6, 7]]).estimate["odds ratio"]
    assert stats.nchypergeom_fisher.mean(32, 19, 18, ratio) == pytest.approx(12, rel=1e-10)


def test_every_large_tie_is_interpolated_alike_in_aucpr():
    pred = rt.prediction([2] * 3 + [1] * 6, [1] * 6 + [0] * 3)
    precisions = [1, 1, 1, 1, 4 / 5, 5 / 7, 6 / 9]
    area = (sum(precisions) - (precisions[0] + precisions[-1]) / 2) / 6  # ROCR gives 0.8857.
    assert rt.performance(pred, "aucpr").y_values[0] == pytest.approx(area)


@pytest.mark.parametrize("case", RECORDED["others"])
def test_areas_totals_and_accessors_equal_rs(case, run):
    result = run(case["python"])
    np.testing.assert_allclose(np.ravel(result, "F"), np.array(case["values"], float), rtol=1e-10)
    assert not case["text"] or repr(result) == case["text"]


@pytest.mark.parametrize(
    ("python", "message"),
    [
        ("cor_test([1, 2, 3], [1, 2])", "one length"),
        ("cor_test([1, 2, None], [1, 2, 3])", "at least 3 rows"),
        ("cor_test([1, 1, 1], [1, 2, 3])", "constant"),
        ("cor_test([1, 2, 4], [1, 2, 3], method='kendall')", "kendalltau"),
        ("cor_test(iris.Species, iris.Species)", "must hold numbers"),
        ("shapiro_test([1, 2])", "3 to 5,000"),
        ("shapiro_test([1, 1, 1])", "constant"),
        ("fisher_test([[1.5, 2], [3, 4]])", "fractions"),
        ("margin_table(counts, 0)", "counts from 1"),
        ("sigma(iris)", "lm"),
        ("extractAIC(line, k='2')", "finite number"),
        ("colAUC([1, None], ['a', 'b'])", "no missing"),
        ("colAUC(iris, iris.Species)", "Species of X must hold numbers"),
        ("colAUC([1, 2], ['a', 'a'])", "two or more classes"),
        ("colAUC([1, 2, 3], ['a', 'b'])", "2 rows of y"),
        ("performance(prediction([1, 2], [0, 1]), 'aucpr', 'fpr')", "one number"),
    ],
)
def test_bad_input_is_refused_with_its_cause(python, message, run):
    with pytest.raises(rt.RtreeError, match=message):
        run(python)
