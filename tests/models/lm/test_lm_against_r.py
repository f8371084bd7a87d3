import gzip
import json
from pathlib import Path

import numpy as np
import pytest

import rtree as rt
from tests.reference.datasets import load

CASES = json.loads(gzip.decompress((Path(__file__).parent / "reference/lm.json.gz").read_bytes()))


def after_call(shown):
    return "\n" + str(shown).split("\n\n", 1)[1]


def agree(actual, expected):
    np.testing.assert_allclose(actual, np.array(expected, float), rtol=1e-8, atol=1e-11)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["formula"])
def test_lm_equals_r(case, tmp_path):
    data = load(case["data"])
    fit = rt.lm(case["formula"], data, **(case["options"] or {}))
    summary = rt.summary(fit)
    assert list(fit.coefficients.index) == case["names"]
    agree(fit.coefficients, case["coefficients"])
    agree(summary.coefficients, np.reshape(case["tests"], (-1, 4)))
    for name, expected in case["numbers"].items():
        agree(getattr(summary, name.replace(".", "_")), expected)
    agree(rt.residuals(fit)[:5], case["residuals"])
    assert after_call(fit) == case["print"]
    assert after_call(summary) == case["summary"]

    rt.save(fit, tmp_path / "fit.rtree")
    rows, loaded = data.loc[fit.fitted_values.index[:5]], rt.load(tmp_path / "fit.rtree")
    assert (loaded.summary() == summary) == (not 0 < fit.df_residual <= 5)
    agree(loaded.predict(rows), case["predictions"])
    if expected := case["intervals"]:
        agree(loaded.predict(rows, se_fit=True)["se_fit"], expected["errors"])
        agree(loaded.predict(rows, interval="confidence", level=0.9), expected["confidence"])
        agree(loaded.predict(rows, interval="pred", weights=range(1, 6)), expected["prediction"])
