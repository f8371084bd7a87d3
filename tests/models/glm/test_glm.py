import copy
import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest

import rtree as rt
from tests.reference.datasets import load

EIGHT = pd.DataFrame({"x": range(1, 9), "y": ["no", "no", "yes", "no", "yes", "no", "yes", "yes"]})


def test_the_second_class_is_modelled_and_named():
    fit = rt.glm("y ~ x", "binomial", EIGHT)
    assert (round(fit.coefficients["x"], 3), fit.positive) == (0.594, "yes")
    assert "P(yes)" in repr(fit)
    assert "P(yes)" in fit.summary()


def test_positive_turns_the_signs_but_not_the_predictions():
    usual, turned = (rt.glm("y ~ x", "binomial", EIGHT, positive=own) for own in (None, "no"))
    np.testing.assert_allclose(turned.coefficients, -usual.coefficients)
    assert "P(no)" in repr(turned)
    pd.testing.assert_frame_equal(turned.predict(type="prob"), usual.predict(type="prob"))


@pytest.mark.parametrize(
    "y",
    [
        EIGHT["y"],
        EIGHT["y"] == "yes",
        (EIGHT["y"] == "yes") * 1,
        pd.Categorical(EIGHT["y"], ["unused", "no", "yes"]),
    ],
)
def test_classes_are_the_users_own(y):
    data = EIGHT.assign(y=y)
    fit = rt.glm("y ~ x", "binomial", data)
    assert (fit.predict(data, type="class") == data["y"]).sum() == 6
    np.testing.assert_array_equal(fit.predict(data, "prob")[data["y"][7]], fit.fitted_values)
    pd.testing.assert_series_equal(fit.without_training().residuals(data=data), fit.residuals())


def test_missing_values_and_unseen_levels_give_missing_predictions():
    data = EIGHT.assign(g=pd.Categorical(list("aaabbbab"), list("abc")))
    fit = rt.glm("y ~ x + g", "binomial", data)
    new = pd.DataFrame({"x": [1, None, 1, 1], "g": ["a", "a", None, "c"]}, index=list("pqrs"))
    for kind in ("link", "class", "prob"):
        with pytest.warns(rt.RtreeWarning, match="g has 'c' in 1 row"):
            predicted = pd.DataFrame(fit.predict(new, kind))
        assert list(predicted.index[predicted.isna().all(axis=1)]) == ["q", "r", "s"]
        assert len(fit.predict(new[:0], kind)) == 0


def test_a_row_alone_gets_the_same_bits():
    churn = rt.data("mlc_churn")
    fit = rt.glm("churn ~ . - state", "binomial", churn)
    assert [fit.predict(churn[at : at + 1]).item() for at in (0, 4999)] == [
        *fit.predict(churn)[[0, 4999]]
    ]


def test_separation_by_one_level_is_named_but_an_outlier_is_not():
    with pytest.warns(rt.RtreeWarning, match=r"Separation: .* 2 rows .* by 'g'\."):
        rt.glm("y ~ x + g", "binomial", EIGHT.assign(g=list("abaaabaa")))
    with pytest.warns(rt.RtreeWarning, match="Separation"):
        rt.glm("n ~ g", "poisson", {"n": [0, 0, 3, 4], "g": list("aabb")})
    assert rt.glm("y ~ x", "binomial", EIGHT.assign(x=[*range(1, 8), 1e4])).converged


def test_stopping_early_is_reported():
    with pytest.warns(rt.RtreeWarning, match="did not converge in 1 iteration"):
        assert not rt.glm("y ~ x", "binomial", EIGHT, control={"maxit": 1}).converged
    best = rt.glm("y ~ x", "binomial", EIGHT).coefficients
    assert rt.glm("y ~ x", "binomial", EIGHT, start=best).iter == 1


def test_aliased_terms_are_missing_and_rows_that_need_them_are_doubtful():
    data = load("wa_churn")
    fit = rt.glm("churn ~ .", "binomial", data)
    assert fit.coefficients.isna().sum() == 7
    assert fit.predict(data).notna().sum() == len(data.dropna())
    with pytest.warns(rt.RtreeWarning, match="1 row are doubtful"):
        fit.predict(data[:1].assign(online_backup="No internet service"))


def test_more_columns_than_rows():
    fit = rt.glm("y ~ .", data={"y": [1, 3], "zero": 0, "a": [1, 2], "b": [5, 1]})
    np.testing.assert_allclose(fit.coefficients, [-1, np.nan, 2, np.nan])
    assert "NaN" in fit.summary()


def test_an_offset_given_as_a_vector_is_asked_for_again():
    data = load("Insurance")
    exposure = np.log(data["Holders"])
    vector, text = (
        rt.glm("Claims ~ Age", "poisson", data, offset=own) for own in (exposure, "log(Holders)")
    )
    pd.testing.assert_series_equal(vector.predict(data, offset=exposure), text.predict(data))
    with pytest.raises(rt.ArgumentError, match="offset="):
        vector.predict(data)


def test_a_weighted_fit_needs_its_weights_again():
    fit = rt.glm("y ~ x", "binomial", EIGHT, weights="x")
    pd.testing.assert_series_equal(fit.residuals(data=EIGHT, weights="x"), fit.residuals())
    pd.testing.assert_series_equal(fit.residuals(data=EIGHT), fit.residuals())
    with pytest.raises(rt.ArgumentError, match="weights="):
        rt.update(fit, weights=EIGHT["x"]).residuals(data=EIGHT)


@pytest.mark.parametrize(
    ("formula", "family", "options", "message"),
    [
        ("y ~ x", "gaussian", {}, 'family="binomial"'),
        ("y ~ x", "binomail", {}, "Did you mean 'binomial'"),
        ("y ~ x", "binomial(link = sqrt)", {}, "link of binomial must be one of"),
        ("y ~ x", EIGHT, {}, "data="),
        ("x ~ y", "binomial", {}, r"factor\(x\)"),
        ("-x ~ y", "poisson", {}, "0 or more"),
        ("factor(x) ~ y", "binomial", {}, r"I\(factor\(x\) == '8'\)"),
        ("I(x * 0) ~ y", "binomial", {}, "needs two classes"),
        ("cbind(x, x) ~ y", "poisson", {}, "cannot take"),
        ("x ~ y", "gaussian", {"subset": "y == 'no'"}, "only the level 'no'"),
        ("x ~ y", "gaussian", {"positive": 1}, "positive="),
        ("y ~ log(x - 1)", "binomial", {}, "infinite values"),
        ("y ~ sqrt(x - 2)", "binomial", {"na_action": None}, "missing values"),
        ("y ~ x", "binomial", {"control": {"maxiter": 5}}, "Did you mean 'maxit'"),
        ("y ~ x", "binomial", {"start": [1]}, "start needs 2 numbers"),
        ("I(x - 1) ~ y", "gaussian(inverse)", {}, "start="),
        ("x ~ I(1.7e308 - x)", "gaussian", {}, "too large"),
        ("y ~ " + ":".join(f"factor(x + {k})" for k in range(5)), "binomial", {}, "5,000"),
    ],
)
def test_bad_input_names_its_remedy(formula, family, options, message):
    with pytest.raises(rt.RtreeError, match=message):
        rt.glm(formula, family, EIGHT, **options)


def test_fractions_are_not_counts():
    with pytest.warns(rt.RtreeWarning, match="quasipoisson"):
        rt.glm("x / 3 ~ y", "poisson", EIGHT)


def test_a_fit_survives_saving_and_copying(tmp_path):
    data = load("kyphosis")
    fit = rt.glm("Kyphosis ~ poly(Age, 2) + ordered(Start > 8) * Number", "binomial", data)
    rt.save(fit, tmp_path / "fit.rtree")
    for twin in (
        rt.load(tmp_path / "fit.rtree"),
        pickle.loads(pickle.dumps(fit)),
        copy.deepcopy(fit),
    ):
        assert (repr(twin), twin.summary()) == (repr(fit), fit.summary())
        pd.testing.assert_series_equal(twin.predict(data), fit.predict(data))
        assert len(twin.plot().get_yticklabels()) == 5


def test_the_design_matrix_is_never_held_whole():
    rng = np.random.default_rng(1)
    data = pd.DataFrame(
        {"y": rng.random(100_000), "g": pd.Categorical(rng.integers(80, size=100_000))}
    )
    rt.glm("y ~ g", data=data[:500])
    tracemalloc.start()
    fit = rt.glm("y ~ 0 + g", data=data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 0.5 * 8 * 80 * len(data)
    np.testing.assert_allclose(fit.coefficients, data.groupby("g", observed=True)["y"].mean())


def test_plots_name_the_event_and_keep_dollars_as_text():
    fit = rt.glm("y ~ .", "binomial", EIGHT.rename(columns={"x": "$a^$"}))
    effects, residuals = fit.plot(), fit.plot("residuals")
    effects.figure.canvas.draw()
    assert "log-odds of y = yes" in effects.get_xlabel()
    assert effects.containers[0][0].get_xdata() == pytest.approx(
        fit.coefficients.iloc[1] * EIGHT["x"].std()
    )
    np.testing.assert_array_equal(residuals.lines[1].get_ydata(), fit.residuals("pearson"))


def test_a_row_of_no_weight_counts_for_nothing():
    weighted = rt.glm("x ~ y", data=EIGHT, weights="x > 1")
    assert weighted.aic == pytest.approx(rt.glm("x ~ y", data=EIGHT[1:]).aic)
