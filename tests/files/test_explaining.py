"""Models from R's files and from old files are explained too."""

import numpy as np
import pytest

import rtree as rt
from tests.files import fits
from tests.files.test_rds import FORESTS, recorded
from tests.files.test_rds_models import BOOSTED, LINEAR, REFERENCE, TUNED, read

pytestmark = pytest.mark.filterwarnings("ignore::rtree.RtreeWarning")


def assert_adds_up(fit, rows, **arguments):
    event = fit.classes[-1] if fit.classes else None
    found = rt.explain(fit, rows, event, **arguments).prediction
    if not fit.classes:
        expected = fit.predict_numbers(rows)
    elif fit.has_link:
        if len(fit.classes) > 2:
            found -= rt.explain(fit, rows, fit.classes[0], **arguments).prediction
        chances = fit.predict_probabilities(rows)
        expected = np.log(chances.iloc[:, -1] / chances.iloc[:, 0])
    else:
        expected = fit.predict_probabilities(rows).iloc[:, -1]
    np.testing.assert_allclose(found, expected, 1e-9, 1e-9)


@pytest.mark.parametrize("name", LINEAR)
def test_a_linear_model_from_r(name):
    fit, rows = read("linear", name), read("linear", "newdata")
    event = fit.classes[1] if fit.classes else None
    needs_data = name == "no_frame"
    if needs_data:
        with pytest.raises(rt.ArgumentError, match="data="):
            rt.explain(fit, rows, event)
    found = rt.explain(fit, rows, event, data=rows if needs_data else None)
    np.testing.assert_allclose(found.prediction, fit.predict(rows), 1e-9, 1e-9)


@pytest.mark.parametrize("name", BOOSTED)
def test_boosted_trees_from_r(name):
    fit, rows = read("boosted", name), read("boosted", "newdata")
    found, link = rt.explain(fit, rows, fit.classes[1] if fit.classes else None), fit.predict(rows)
    totals = found.baseline + found.values.drop(columns="(offset)", errors="ignore").sum(axis=1)
    np.testing.assert_allclose(totals, link if link.ndim == 1 else link.iloc[:, 1], atol=1e-10)


@pytest.mark.parametrize("name", TUNED)
def test_a_tuned_model_from_r(name):
    rows = read("tuned", "newdata")
    assert_adds_up(read("tuned", name), rows, data=rows)


@pytest.mark.parametrize("name", FORESTS)
def test_a_forest_from_r(name):
    case = recorded(name)
    with pytest.raises(rt.ArgumentError, match="rows at each node"):
        assert_adds_up(case["fit"], case["newdata"])
    assert_adds_up(case["fit"], case["newdata"], data=case["newdata"])


@pytest.mark.parametrize(
    "name", ["rpart", "rpart_terms", "rpart_exp", "c45", "oblique_tree", "glm"]
)
def test_a_format_1_file(name):
    assert_adds_up(rt.load(REFERENCE / "format_1" / f"{name}.rtree"), fits.customers())
