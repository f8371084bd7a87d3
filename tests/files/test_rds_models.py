"""The files are written by reference/record_models.R."""

import re
import sqlite3
from contextlib import closing
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rtree as rt
from rtree.cli import main
from rtree.files.rds import _convert
from rtree.files.rds.objects import RValue
from rtree.files.rds.parser import parse_file

REFERENCE = Path(__file__).parent / "reference"
LMS = "types interactions no_intercept terms contrasts own_contrasts aliased weighted constant"
GLMS = "logistic probit zero_one three_levels counts rates gamma codes no_frame"
LINEAR = ["splines", "many_knots", *LMS.split(), *GLMS.split()]
BOOSTED = [
    "gaussian",
    "laplace",
    "quantile",
    "poisson",
    "bernoulli",
    "adaboost",
    "multinomial",
    "more",
    "xy",
]
TUNED = [
    f"{method}{form}" for method in ("rpart", "rf", "gbm", "glm", "lm") for form in ("", "_xy")
]


@cache
def workspace(file):
    return parse_file(REFERENCE / f"{file}.RData", None, 2**30)[0].members()


def read(file, name):
    """As readRDS(file, name), but each file is parsed once."""
    return _convert(workspace(file)[name], name, {})


def and_reloaded(fit, folder):
    rt.save(fit, folder / "model")
    return fit, rt.load(folder / "model")


def words(printout):
    """Split a printout, less the spaces in calls, which R wraps, and our line on the event."""
    text = "\n".join(printout["line"]) if isinstance(printout, pd.DataFrame) else str(printout)
    text = re.sub(
        r"The (model of|event for) .*|(?<=> 4)L", "", text.translate({0x2018: "'", 0x2019: "'"})
    )
    return re.sub(r"(?s)Call:.*?\n\n", lambda call: "".join(call[0].split()) + " ", text).split()


@pytest.mark.parametrize("name", LINEAR)
def test_a_linear_model_predicts_as_in_r(name, tmp_path):
    newdata, expected = read("linear", "newdata"), read("linear", f"{name}.predicted")
    for fit in and_reloaded(read("linear", name), tmp_path):
        np.testing.assert_allclose(fit.predict(newdata, "response"), expected["response"], 1e-11)
        found = fit.predict(newdata, se_fit=True)
        np.testing.assert_allclose(found, expected[["link", "se"]], 1e-10)
        alone = fit.predict(newdata.tail(1).astype({"plan": str, "size": str}))
        assert alone.item() == found["fit"].iloc[-1]
        np.testing.assert_allclose(rt.AIC(fit), expected["aic"].iloc[0], 1e-13)


@pytest.mark.parametrize("name", LINEAR)
def test_a_linear_model_prints_as_in_r(name):
    fit = read("linear", name)
    assert words(fit) == words(read("linear", f"{name}.printed"))
    assert words(fit.summary()) == words(read("linear", f"{name}.summary"))


@pytest.mark.parametrize("name", ["types", "terms", "contrasts", "aliased", "logistic", "gamma"])
def test_terms_are_centred_as_in_r(name):
    found = read("linear", name).predict(read("linear", "newdata"), "terms").dropna()
    expected = read("linear", f"{name}.terms").iloc[found.index]
    assert list(found) == list(expected)
    np.testing.assert_allclose(found, expected, atol=1e-10)


@pytest.mark.parametrize(
    ("name", "classes"),
    [
        ("logistic", ["no", "yes"]),
        ("no_frame", ["no", "yes"]),
        ("probit", [False, True]),
        ("zero_one", [0, 1]),
        ("stripped", [0, 1]),
        ("three_levels", ["c", "not c"]),
    ],
)
def test_a_binomial_model_names_its_classes(name, classes):
    fit, rows = read("linear", name), read("linear", "rows")
    probabilities = fit.predict_probabilities(rows)
    assert list(probabilities) == classes
    np.testing.assert_array_equal(probabilities.iloc[:, 1], fit.predict(rows, "response"))


def test_a_model_stripped_to_save_space_still_predicts(tmp_path):
    rows = read("linear", "rows")
    for fit in and_reloaded(read("linear", "stripped"), tmp_path):
        assert fit.predict(rows).equals(read("linear", "logistic").predict(rows))
        assert fit.summary().coefficients["Std. Error"].isna().all()


def test_an_offset_that_was_a_vector_is_asked_for():
    fit, rows = read("linear", "offset_vector"), read("linear", "rows")
    with pytest.raises(rt.ArgumentError, match="offset="):
        fit.predict(rows)
    own = rt.glm("calls ~ x + offset(log(years))", "poisson", rows)
    np.testing.assert_allclose(fit.predict(rows, offset=np.log(rows["years"])), own.predict(rows))


def test_rows_that_aliased_terms_leave_open_are_doubted():
    with pytest.warns(rt.RtreeWarning, match="1 row are doubtful"):
        read("linear", "aliased").predict(read("linear", "rows").head(1).assign(twice=50.0))


def test_a_linear_model_is_fitted_again_from_its_call():
    fit, rows = read("linear", "probit"), read("linear", "rows")
    np.testing.assert_allclose(rt.update(fit, data=rows).coefficients, fit.coefficients)


@pytest.mark.filterwarnings("ignore:As in R, predict")
@pytest.mark.parametrize("name", BOOSTED)
def test_boosted_trees_predict_as_in_r(name, tmp_path):
    newdata = read("boosted", "newdata")
    link, response, early = (
        read("boosted", f"{name}.{part}").squeeze() for part in ("link", "response", "early")
    )
    for fit in and_reloaded(read("boosted", name), tmp_path):
        np.testing.assert_array_equal(fit.predict(newdata), link)
        np.testing.assert_array_equal(fit.predict(newdata, n_trees=2), early)
        np.testing.assert_allclose(fit.predict(newdata, type="response"), response, 1e-14)
        np.testing.assert_array_equal(fit.predict(newdata.tail(1)), link.tail(1))


@pytest.mark.parametrize("name", BOOSTED)
def test_boosted_trees_are_described_as_in_r(name):
    fit = read("boosted", name)
    assert "".join(words(fit)) == "".join(words(read("boosted", f"{name}.printed")))
    found, expected = fit.summary(plotit=False), read("boosted", f"{name}.summary")
    assert found["var"].tolist() == expected["var"].str.strip("`").tolist()
    np.testing.assert_allclose(found["rel.inf"], expected["rel.inf"], 1e-13)
    np.testing.assert_allclose(rt.pretty_gbm_tree(fit, 3), read("boosted", f"{name}.tree"), 1e-12)
    if fit.schema.predictors[1].levels and 1 in fit.variables_used:
        effects = fit.plot(2, return_grid=True), read("boosted", f"{name}.effect")
        np.testing.assert_allclose(*(own.iloc[:, 1:] for own in effects), 1e-12)


def test_boosted_trees_from_r_become_sql_and_grow_on():
    fit, rows = read("boosted", "bernoulli"), read("boosted", "newdata")
    with closing(sqlite3.connect(":memory:")) as database:
        rows[list(fit.var_names)].to_sql("cases", database)
        scored = pd.read_sql(rt.to_sql(fit, "cases", "sqlite"), database)
    np.testing.assert_allclose(scored["prob_1"], fit.predict(rows, type="response"), 1e-13)
    longer = rt.gbm_more(read("boosted", "quantile"), 2, data=read("boosted", "rows"))
    assert (longer.n_trees, longer.plan.alpha) == (14, 0.2)


@pytest.mark.parametrize("name", TUNED)
def test_a_tuned_model_predicts_as_in_r(name, tmp_path):
    expected = read("tuned", f"{name}.predicted")
    newdata = read("tuned", "newdata").iloc[expected.pop("row")]
    for fit in and_reloaded(read("tuned", name), tmp_path):
        found = fit.predict(newdata)
        assert fit.predict(newdata.tail(1)).item() == found.iloc[-1]
        if not fit.classes:
            np.testing.assert_allclose(found, expected["raw"], 1e-12)
            continue
        probabilities = expected.iloc[:, 1:].to_numpy()
        np.testing.assert_allclose(fit.predict(newdata, "prob"), probabilities, 1e-11)
        is_clear = (probabilities == probabilities.max(axis=1, keepdims=True)).sum(axis=1) == 1
        assert found[is_clear].tolist() == expected["raw"][is_clear].tolist()


@pytest.mark.parametrize("name", TUNED)
def test_a_tuned_model_has_caret_s_results(name):
    fit = read("tuned", name)
    assert words(fit) == words(read("tuned", f"{name}.printed"))
    assert str(fit.summary())
    assert len(fit.variable_importance)
    for part in ("results", "resample", "pred"):
        expected, found = read("tuned", f"{name}.{part}"), getattr(fit, part)
        expected = expected.rename(columns=lambda name: name.replace(".", "_"))
        assert len(expected) == (0 if found is None else len(found))
        if len(expected):
            tables = (own[sorted(expected)].astype(object) for own in (found, expected))
            ours, theirs = (sorted(map(tuple, own.to_numpy())) for own in tables)
            assert ours == theirs
    if len(confusion := read("tuned", f"{name}.confusion")):
        assert words(rt.confusionMatrix(fit)) == words(confusion)


def test_a_cut_that_rounding_decides_is_reported():
    with pytest.warns(rt.RtreeWarning, match="exactly on levels of 'ordered"):
        read("tuned", "on_a_level")


def test_a_workspace_gives_its_models_and_names_those_left_out():
    with pytest.warns(rt.RtreeWarning, match="Left out"):
        found = rt.readRDS(REFERENCE / "linear.RData")
    assert {"logistic", "rows"} <= found.keys()
    assert not {"dollars", "robust"} & found.keys()


@pytest.mark.parametrize(
    ("file", "name"), [("linear", "contrasts"), ("boosted", "bernoulli"), ("tuned", "glm")]
)
def test_a_model_that_lacks_any_part_is_refused_or_predicts_the_same(file, name):
    whole, rows, n_refused = workspace(file)[name], read(file, "rows"), 0
    expected = read(file, name).predict(rows)
    for part in set(whole.names) - {"preProcess", "cv.error"}:
        elements = [
            RValue("NULL") if own == part else held
            for own, held in zip(whole.names, whole.elements(), strict=True)
        ]
        model = RValue("list", elements, len(elements)).with_attributes(whole.attributes)
        try:
            found = _convert(model, name, {}).predict(rows)
        except rt.RtreeError:
            n_refused += 1
        else:
            np.testing.assert_array_equal(found, expected, part)
    assert 0 < n_refused < len(whole.names) - 2


@pytest.mark.parametrize(
    ("file", "name", "cause"),
    [
        ("linear", "robust", "class 'rlm'"),
        ("linear", "two_responses", "class 'mlm'"),
        ("linear", "inverse_gaussian", "inverse.gaussian"),
        ("linear", "contrast_function", r"contr.mine\(\)"),
        ("linear", "unknown_time", "seen holds dates or times"),
        ("boosted", "tdist", "'tdist'"),
        ("boosted", "interaction", "interaction term"),
        ("linear", "dollars", "name columns directly"),
        ("tuned", "lost_text", "no levels for the text in city"),
        ("tuned", "knn", "'knn'"),
        ("tuned", "pca", "pca"),
        ("tuned", "removed", "corr"),
        ("tuned", "bounded", "predictionBounds"),
    ],
)
def test_what_would_predict_otherwise_is_refused_by_name(file, name, cause):
    with pytest.raises(rt.FileError, match=cause):
        read(file, name)


@pytest.mark.parametrize(
    ("file", "name"),
    [
        ("linear", "types"),
        ("linear", "terms"),
        ("linear", "splines"),
        ("linear", "rates"),
        ("tuned", "rpart_xy"),
    ],
)
def test_a_file_is_scored_as_its_frame_is(file, name, tmp_path):
    fit, rows = read(file, name), read(file, "rows")
    rt.save(fit, tmp_path / "model")
    rows.to_csv(tmp_path / "rows.csv", index=False)
    main(
        ["score", *(str(tmp_path / own) for own in ("model", "rows.csv")), "-o", f"{tmp_path}/out"]
    )
    scored = pd.read_csv(tmp_path / "out")["prediction"]
    np.testing.assert_allclose(scored, fit.predict_numbers(rows), 1e-13)
