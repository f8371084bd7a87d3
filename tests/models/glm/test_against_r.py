import gzip
import json
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest

import rtree as rt
from tests.reference.datasets import load

CASES = json.loads(gzip.decompress((Path(__file__).parent / "reference/glm.json.gz").read_bytes()))
SEPARATED = {"Species == 'setosa' ~ Petal.Length", "vs ~ factor(cyl)"}


def after_call(text):
    lines = [line for line in str(text).split("\n") if not line.startswith("The model of")]
    return "\n".join(lines[next(at for at, line in enumerate(lines) if "oefficients" in line) :])


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['formula']}, {case['family']}")
def test_glm_equals_r(case):
    data = rt.data(case["data"]) if case["data"] in ("iris", "mlc_churn") else load(case["data"])
    is_separated = case["formula"] in SEPARATED
    with pytest.warns(rt.RtreeWarning, match="Separation") if is_separated else nullcontext():
        fit = rt.glm(case["formula"], case["family"], data, **(case["options"] or {}))

    def agree(actual, expected):
        # Separated rows have 1 - p near rounding error, and their weights inherit it.
        tolerance = 1e-5 if is_separated else 1e-8
        np.testing.assert_allclose(actual, np.array(expected, float), rtol=tolerance, atol=1e-11)

    assert list(fit.coefficients.index) == case["names"]
    agree(fit.coefficients, case["coefficients"])
    agree(fit.summary().coefficients["Std. Error"], case["errors"])
    agree(np.sqrt(np.diag(fit.vcov))[fit.coefficients.notna()], case["errors"])
    for name, expected in case["numbers"].items():
        agree(getattr(fit, name.replace(".", "_")), expected)
    assert after_call(fit) == case["print"]
    assert after_call(fit.summary()) == case["summary"]

    rows, loaded = data.loc[fit.fitted_values.index[:5]], fit.without_training()
    agree(loaded.predict(rows), case["link"])
    agree(loaded.predict(rows, type="response"), case["response"])
    agree(fit.fitted_values[:5], case["response"])
    if case["response_errors"]:
        agree(loaded.predict(rows, "response", se_fit=True)["se_fit"], case["response_errors"])
    if case["terms"]:
        terms = loaded.predict(rows, type="terms")
        assert list(terms) == list(case["terms"])
        agree(terms.T, list(case["terms"].values()))
    for kind, expected in case["residuals"].items():
        agree(fit.residuals(kind)[:5], expected)
