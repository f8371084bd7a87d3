"""The statistics of linear models against slow oracles, after saving, and on bad input."""

import pickle

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import rtree as rt
from tests.contract.learners import customers
from tests.reference.datasets import load

CARS, AIR = load("mtcars"), load("airquality")
ROWS = customers(missing=0).assign(when=pd.date_range("2020-01-01", periods=240), w=[1, 2, 3] * 80)
TERMS = "age * plan + calls + size + paper + when"
FITS = {
    "lm": lambda data=ROWS, **options: rt.lm(f"amount ~ {TERMS}", data, **options),
    "glm": lambda data=ROWS, **options: rt.glm(
        "y ~ age + calls * paper + size + when", "binomial", data, **options
    ),
}
each_fit = pytest.mark.parametrize("make", FITS.values(), ids=FITS)
BY_ROW = [rt.fitted, rt.resid, rt.hatvalues, rt.rstandard, rt.rstudent, rt.cooks_distance]
OF_ANY_FIT = [rt.coef, rt.vcov, rt.logLik, rt.AIC, rt.BIC, rt.deviance, rt.nobs, rt.vif]


def reloaded(fit, folder):
    rt.save(fit, folder / "fit.rtree")
    return rt.load(folder / "fit.rtree")


@each_fit
@pytest.mark.parametrize("seed", range(3))
def test_single_terms_equal_separate_fits(make, seed):
    rows = ROWS.sample(200, random_state=seed).assign(z=np.arange(200.0))
    fit = make(rows, weights="w", offset="calls / 10", subset="age > 25")
    for sign, table in ("-", rt.drop1(fit)), ("+", rt.add1(fit, "~ . + z + I(age^2) + age:size")):
        others = [rt.update(fit, f". ~ . {sign} {term}") for term in table.index[1:]]
        expected = [rt.AIC(other) - rt.AIC(fit) for other in others]
        np.testing.assert_allclose(table["AIC"][1:] - table["AIC"].iloc[0], expected, atol=1e-7)


def test_candidates_are_exact_with_nearly_dependent_columns_or_separation():
    rows = ROWS.assign(year=2000 + np.arange(240) / 24, leak=(ROWS["y"] == "yes") & (ROWS["w"] < 2))
    with pytest.warns(rt.RtreeWarning, match="Separation"):
        fit = rt.glm("y ~ year + I(year^2) + I(year^3) + leak + age", "binomial", rows)
    with pytest.warns(rt.RtreeWarning, match="Separation"):
        expected = rt.update(fit, ". ~ . - age").deviance
    assert rt.drop1(fit).loc["age", "Deviance"] == pytest.approx(expected, rel=1e-7)


@pytest.mark.filterwarnings("ignore:Separation")
def test_a_separated_coefficient_has_one_true_limit():
    rows = ROWS.assign(leak=1.0 * ((ROWS["y"] == "yes") & (ROWS["w"] < 2)))
    fit = rt.glm("y ~ age + leak", "binomial", rows)
    with pytest.warns(rt.RtreeWarning, match="'leak' does not.*NaN"):
        lower, upper = rt.confint(fit).loc["leak"]
    held = rt.glm("y ~ age", "binomial", rows, offset=lower * rows["leak"])
    assert held.deviance - fit.deviance == pytest.approx(3.841459)
    assert np.isnan(upper)
    whole = rt.glm("Species == 'setosa' ~ Petal.Length", "binomial", rt.data("iris"))
    with pytest.warns(rt.RtreeWarning, match="NaN"):
        limits = rt.confint(whole)
    assert limits.isna().to_numpy().tolist() == [[False, True], [True, False]]


def test_influence_equals_leaving_each_row_out():
    fit = rt.lm("mpg ~ wt + hp", CARS, weights="carb")
    for name in CARS.index[::6]:
        rest = rt.update(fit, data=CARS.drop(name))
        shift = fit.coefficients - rest.coefficients
        assert rt.cooks_distance(fit)[name] == pytest.approx(
            shift @ np.linalg.solve(fit.vcov, shift) / 3
        )
        assert rt.rstudent(fit)[name] == pytest.approx(
            rt.rstandard(fit)[name] * fit.sigma / rest.sigma
        )


def test_a_profile_limit_costs_the_critical_deviance():
    fit = rt.glm("am ~ wt + hp", "binomial", CARS)
    for limit in rt.confint(fit, "hp"):
        held = rt.glm("am ~ wt", "binomial", CARS, offset=limit * CARS["hp"])
        assert held.deviance - fit.deviance == pytest.approx(3.841, abs=0.02)


@each_fit
def test_rows_of_no_weight_change_no_statistic(make):
    weighted, short = make(weights="(w > 1) * 1"), make(ROWS[ROWS["w"] > 1])
    for function in rt.BIC, rt.nobs, rt.drop1, rt.anova, rt.rstudent, rt.cooks_distance:
        np.testing.assert_allclose(function(weighted), function(short), rtol=1e-6)


@each_fit
def test_a_loaded_fit_answers_from_its_file_or_asks_for_its_rows(make, tmp_path):
    fit = make(weights="w", subset="age > 25")
    loaded = reloaded(fit, tmp_path)
    tables = [rt.anova, rt.drop1, rt.confint]
    for function in [*OF_ANY_FIT, rt.confint_default, *tables * fit.is_lm]:
        assert repr(function(loaded)) == repr(function(fit))
    searches = [
        lambda fit, **given: rt.step(fit, trace=0, **given).anova,
        lambda fit, **given: rt.add1(fit, "I(age^2)", **given),
    ]
    for function in [*BY_ROW, *searches, *tables * (not fit.is_lm)]:
        assert function(loaded, data=ROWS).equals(function(fit))
        with pytest.raises(rt.ArgumentError, match="data="):
            function(loaded)
    smaller = rt.update(fit, ". ~ . - size")
    assert_frame_equal(rt.anova(reloaded(smaller, tmp_path), loaded), rt.anova(smaller, fit))
    with pytest.raises(rt.DataError, match="another model"):
        rt.hatvalues(loaded, data=ROWS.assign(age=ROWS["age"].where(ROWS["w"] > 1, 40)))
    with pytest.raises(rt.ArgumentError, match=r"update\(fit, data=..., weights=...\)"):
        rt.hatvalues(reloaded(make(weights=ROWS["w"]), tmp_path), data=ROWS)


def test_step_notices_that_the_data_have_changed():
    rows = CARS.copy()
    fit = rt.lm("mpg ~ wt + drat", rows)
    rows["mpg"] = rows["qsec"]
    with pytest.raises(rt.DataError, match="have changed"):
        rt.step(fit)


def test_rows_must_stay_the_same():
    with pytest.raises(rt.DataError, match="missing values in 5 rows"):
        rt.step(rt.lm("Ozone ~ Wind", AIR), "~ . + Solar.R")
    with pytest.raises(rt.DataError, match=r"- Solar\.R the model has 153 rows, not 146"):
        rt.step(rt.lm("Wind ~ Temp + Solar.R", AIR), trace=0)
    assert rt.nobs(rt.step(rt.lm("Ozone ~ Temp + Solar.R + Day", AIR), trace=0)) == 111


def test_a_scope_may_be_a_fit_or_omit_the_models_terms(capsys):
    null, full = rt.lm("mpg ~ 1", CARS), rt.lm("mpg ~ .", CARS)
    for scope in full, {"lower": null, "upper": full}, full.formula:
        assert rt.step(null, scope, trace=False).formula == "mpg ~ wt + cyl + hp"
    assert rt.step(rt.lm("mpg ~ drat", CARS), "~ wt + hp", trace=0).formula == "mpg ~ wt + hp"
    assert capsys.readouterr().out == ""
    assert list(rt.drop1(rt.lm("mpg ~ wt * hp", CARS), "~ .").index[1:]) == ["wt", "hp", "wt:hp"]


def test_step_keeps_odd_names_and_the_fits_arguments():
    rows = CARS.rename(columns={"wt": "weight + load", "drat": "年龄"})
    start = [0, 0, 0]
    fit = rt.glm("factor(am) ~ `weight + load` + 年龄", "binomial", rows, start=start, positive=0)
    found = rt.step(fit, "~ . + I(mpg * 0.1234567890123456789)", trace=0, k=4)
    assert found.variables[0] == "weight + load"
    assert found.anova["Step"][2] == "- 年龄"
    assert found.positive == 0
    assert rt.coef(found).equals(rt.coef(rt.update(found)))


def test_anova_refuses_fits_that_cannot_be_compared(tmp_path):
    fit = rt.lm("mpg ~ wt", CARS[:20])
    for other, message in [
        (rt.lm("mpg ~ wt + hp", CARS), "20 and model 2 has 32"),
        (rt.lm("mpg ~ wt + hp", CARS[12:]), "different rows"),
        (reloaded(rt.lm("mpg ~ wt + hp", CARS[12:]), tmp_path), "different rows"),
        (rt.lm("mpg ~ 0 + wt", CARS[:20], weights="hp"), "different weights"),
        (rt.lm("log(mpg) ~ wt", CARS[:20]), "one response"),
        (rt.glm("mpg ~ wt", data=CARS[:20]), "an lm and model 2 is a gaussian glm"),
    ]:
        with pytest.raises(rt.RtreeError, match=message):
            rt.anova(fit, other)
    for same in CARS[:20][::-1], CARS[:20].reset_index():
        assert rt.anova(fit, rt.lm("mpg ~ wt + hp", same))["Df"][2] == 1
    with pytest.warns(rt.RtreeWarning, match="20, 32 rows"):
        rt.AIC(fit, rt.lm("mpg ~ wt", CARS))


@pytest.mark.parametrize(
    "function",
    [
        rt.fitted,
        *BY_ROW[2:],
        *OF_ANY_FIT,
        rt.anova,
        rt.drop1,
        rt.step,
        rt.confint,
        rt.confint_default,
    ],
    ids=lambda function: function.__name__,
)
def test_a_tree_is_refused(function):
    with pytest.raises(rt.UnknownArgumentError, match=f"{function.__name__}.*not a RpartFit"):
        function(rt.rpart("mpg ~ wt", CARS, xval=0))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda fit: rt.anova(fit, "Chisq"), "not a str"),
        (lambda fit: rt.anova(fit, test="chisq"), "Did you mean 'Chisq'"),
        (lambda fit: rt.confint(fit, "Wt"), "Did you mean 'wt'"),
        (lambda fit: rt.confint(fit, 0), "at least 1"),
        (lambda fit: rt.confint(fit, level=95), "such as 0.95"),
        (lambda fit: rt.drop1(fit, ["wtt"]), "Did you mean 'wt'"),
        (lambda fit: rt.add1(fit, "~ ."), "nothing to add"),
        (lambda fit: rt.add1(fit, "~ . + qsce"), "Did you mean 'qsec'"),
        (lambda fit: rt.step(fit, {"lower": "~ qsec"}), "lower scope has 'qsec'"),
        (lambda fit: rt.step(fit, {"uper": "~ qsec"}), "Did you mean 'upper'"),
        (lambda fit: rt.step(fit, 3), "must be a formula"),
        (lambda fit: rt.step(fit, direction="back"), "'backward'"),
        (lambda fit: rt.step(rt.update(fit, data=CARS[3:6])), "perfectly"),
        (lambda _: rt.step(rt.glm("carb ~ wt", "quasipoisson", CARS)), "needs an AIC"),
        (lambda fit: rt.vif(rt.update(fit, "~ . + I(wt + hp)")), r"I\(wt \+ hp\)"),
        (lambda fit: fit.anova, "step"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(rt.RtreeError, match=message):
        call(rt.lm("mpg ~ wt + hp", CARS))


def test_results_are_pandas_objects_that_keep_their_printouts():
    fit = rt.step(rt.lm("mpg ~ wt + hp + drat", CARS), trace=0)
    for result in rt.anova(fit), rt.coef(fit), rt.logLik(fit), fit.anova:
        assert repr(pickle.loads(pickle.dumps(result))) == repr(result) == str(result)
    assert type(rt.anova(fit) * 2) is pd.DataFrame
    assert rt.anova(fit).loc["Residuals", "Sum Sq"] == rt.deviance(fit)
