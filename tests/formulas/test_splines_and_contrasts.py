import numpy as np
import pandas as pd
import pytest

import rtree as rt
from rtree.cli import main
from tests.formulas.recorded import DATA, NEW, REFERENCE, R

pytestmark = pytest.mark.filterwarnings("ignore:.*(boundary|df is too small|doubtful)")
TERMS = "y ~ splines::ns(x, 3) + bs(z) + C(g, contr.sum)"


def coefficients(right, **arguments):
    return rt.glm(f"y ~ {right}", data=DATA, **arguments).coefficients


@pytest.mark.parametrize("case", R["fits"], ids=lambda case: case["right"])
def test_a_fit_is_rs_on_new_rows_alone_and_after_loading(case, tmp_path):
    fit = rt.glm(f"y ~ {case['right']}", data=DATA, contrasts=case["contrasts"])
    assert list(fit.coefficients.index) == case["names"]
    _, matrix = next(fit.design.blocks(fit.training.x))
    np.testing.assert_allclose(matrix.T[:3], case["first_rows"], atol=1e-13)
    np.testing.assert_allclose(fit.coefficients, np.array(case["coefficients"], float), rtol=1e-9)
    predicted = rt.predict(fit, NEW)
    np.testing.assert_allclose(predicted, np.array(case["predictions"], float), rtol=1e-9)
    rt.save(fit, tmp_path / "fit.rtree")
    loaded = rt.load(tmp_path / "fit.rtree")
    alone = [rt.predict(loaded, row).iloc[0] for row in NEW.astype(object).to_dict("records")]
    np.testing.assert_array_equal(alone, predicted)


def test_a_tree_is_rs_whether_grown_here_or_read():
    grown = rt.rpart(TERMS, DATA, minsplit=6, cp=0.001)
    for tree in grown, rt.readRDS(REFERENCE / "tree.rds"):
        assert list(tree.frame["var"]) == R["tree"]["variables"]
        np.testing.assert_allclose(rt.predict(tree, NEW), R["tree"]["predictions"])


@pytest.mark.parametrize("learner", [rt.glm, rt.rpart, rt.randomForest])
def test_the_command_scores_as_predict_does(learner, tmp_path):
    fit = learner(TERMS, data=DATA)
    model, rows, scores = (str(tmp_path / name) for name in ("fit.rtree", "new.csv", "out.csv"))
    rt.save(fit, model)
    NEW.to_csv(rows, index=False, na_rep="NA")
    main(["score", model, rows, "-o", scores])
    np.testing.assert_allclose(pd.read_csv(scores)["prediction"], rt.predict(fit, NEW))


def test_sql_ignores_a_trees_contrast_and_refuses_a_spline():
    assert rt.to_sql(rt.rpart("y ~ C(g, sum)", DATA)) == rt.to_sql(rt.rpart("y ~ C(g)", DATA))
    with pytest.raises(rt.NotExpressibleError, match="ns"):
        rt.to_sql(rt.rpart("y ~ splines::ns(x, 3)", DATA))


@pytest.mark.parametrize(
    ("python", "r"),
    [
        ("contr.treatment('u')", "base = 2"),
        ("contr.treatment(base='v')", "base = 3"),
        ("Treatment(reference='t')", "SAS"),
        ("contr.sum()", "sum"),
        ("Sum", "sum"),
        ("contrasts=contr.helmert()", "helmert"),
        ("contr.poly(scores=c(1, 2, 5, 9))", "poly, scores = c(1, 2, 5, 9)"),
    ],
)
def test_formulaics_spelling_of_a_contrast_is_the_same_as_rs(python, r):
    np.testing.assert_array_equal(coefficients(f"C(g, {python})"), coefficients(f"C(g, {r})"))


def test_successive_differences():
    means = DATA.groupby("g", observed=True)["y"].mean()
    np.testing.assert_allclose(coefficients("C(g, contr.diff)")[1:], np.diff(means))


@pytest.mark.parametrize(
    ("right", "message"),
    [
        ("bs(x, degree = 0)", "at least 1"),
        ("bs(x, degree = 99)", "at most 25"),
        ("ns(x, df = 1e9)", "at most 500 knots"),
        ("ns(x, knots = 20)", "between the boundary knots"),
        ("ns(x, knots = NA)", "finite"),
        ("ns(x * 0, 2)", "values that vary"),
        ("bs(1 / z)", "finite"),
        ("ns(pmax(x, 8), 2)", "every knot"),
        ("ns(g, 2)", r"In ns\(g, 2\)"),
        ("C()", "needs a factor"),
        ("C(g, contr.summ)", "Did you mean 'contr.sum'"),
        ("C(g, sum, base = 2)", "cannot take base"),
        ("C(g, base = 5)", "one of the levels"),
        ("C(g, base = x)", "written out"),
        ("C(g, contr.sum(3))", "4 levels in use, not 3"),
        ("C(g, poly, 0)", "how.many"),
        ("C(g, poly, scores = c(1, 1, 2, 3))", "4 different numbers"),
    ],
)
def test_a_bad_term_says_what_is_wrong(right, message):
    with pytest.raises(rt.RtreeError, match=message):
        coefficients(right)


@pytest.mark.parametrize("contrasts", [{"x": "contr.sum"}, {"g": np.eye(4)}, "contr.sum"])
def test_a_bad_contrasts_argument_is_refused(contrasts):
    with pytest.raises(rt.ArgumentError, match="contrasts"):
        coefficients("g + x", contrasts=contrasts)


def test_extrapolating_a_b_spline_warns():
    with pytest.warns(rt.RtreeWarning, match="outside"):
        rt.predict(rt.glm("y ~ bs(x)", data=DATA), NEW)
