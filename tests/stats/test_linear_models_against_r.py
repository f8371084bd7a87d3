import gzip
import json
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import rtree as rt
from tests.reference.datasets import load

RECORDED = json.loads(
    gzip.decompress((Path(__file__).parent / "reference/linear_models.json.gz").read_bytes())
)
TABLES = {
    "anova": rt.anova,
    "anova_chisq": partial(rt.anova, test="Chisq"),
    "anova_f": partial(rt.anova, test="F"),
    "drop1": rt.drop1,
    "drop1_chisq": partial(rt.drop1, test="Chisq"),
    "drop1_f": partial(rt.drop1, test="F", k=3),
    "confint": rt.confint,
    "confint_first": partial(rt.confint, parm=1, level=0.9),
    "confint_default": partial(rt.confint_default, level=0.999),
    "coef": rt.coef,
    "coef_summary": lambda fit: rt.coef(rt.summary(fit)),
    "vcov": rt.vcov,
    "logLik": rt.logLik,
    "vif": rt.vif,
}
# R warns of these too.
pytestmark = pytest.mark.filterwarnings(
    "ignore:An F test does not suit", "ignore:The model has no intercept"
)


def rows_of(model):
    rows = load(model["data"])
    return rows.dropna() if model["data"] == "wa_churn" else rows


def fitted(model):
    learner = rt.glm if "family" in model["options"] else rt.lm
    return learner(data=rows_of(model), **model["options"])


def title(model):
    return ", ".join(map(str, model["options"].values()))


def agree(actual, expected, name=""):
    expected = np.array(expected, float).ravel()
    np.testing.assert_allclose(np.ravel(actual), expected, 1e-7, 1e-11, err_msg=name)


def assert_as_in_r(result, recorded, name=""):
    assert repr(result) == recorded["text"], name
    agree(result, recorded["numbers"], name)


@pytest.mark.parametrize("case", RECORDED["singles"], ids=title)
def test_the_statistics_of_one_fit_equal_rs(case):
    fit = fitted(case)
    for name, recorded in case["tables"].items():
        if recorded is None:
            with pytest.raises(rt.ArgumentError, match="vif"):
                TABLES[name](fit)
        else:
            assert_as_in_r(TABLES[name](fit), recorded, name)
    for name, expected in case["scalars"].items():
        agree(getattr(rt, name)(fit), expected, name)
    for name, expected in case["by_row"].items():
        agree(getattr(rt, name)(fit).iloc[:32], expected, name)


@pytest.mark.parametrize("case", RECORDED["singles"][2::4], ids=title)
def test_a_loaded_fit_given_its_rows_equals_r(case, tmp_path):
    rt.save(fitted(case), tmp_path / "fit.rtree")
    fit, rows = rt.load(tmp_path / "fit.rtree"), rows_of(case)
    for name in "anova", "drop1_chisq", "confint":
        assert_as_in_r(TABLES[name](fit, data=rows), case["tables"][name], name)
    for name, expected in case["by_row"].items():
        agree(getattr(rt, name)(fit, data=rows).iloc[:32], expected, name)


@pytest.mark.parametrize("case", RECORDED["comparisons"], ids=lambda case: title(case["models"][0]))
def test_comparisons_equal_rs(case):
    one, two, *others = map(fitted, case["models"])
    for name, test in {"anova": None, "chisq": "Chisq", "lrt": "LRT", "f": "F"}.items():
        assert_as_in_r(rt.anova(one, two, *others, test=test), case["tables"][name], name)
    assert_as_in_r(rt.AIC(one, two), case["tables"]["AIC"])
    assert_as_in_r(rt.BIC(one, two), case["tables"]["BIC"])


@pytest.mark.parametrize("case", RECORDED["searches"], ids=lambda case: title(case["model"]))
def test_step_and_add1_equal_rs(case, capsys):
    fit, arguments = fitted(case["model"]), case["arguments"] or {}
    found = rt.step(fit, **arguments)
    assert capsys.readouterr().out == case["trace"] + "\n"
    assert repr(found.anova) == case["path"]
    assert list(found.coefficients.index) == list(case["coefficients"])
    agree(found.coefficients, list(case["coefficients"].values()))
    for test, recorded in case["add1"].items():
        if recorded:
            assert_as_in_r(rt.add1(fit, arguments["scope"], test=test), recorded, test)
