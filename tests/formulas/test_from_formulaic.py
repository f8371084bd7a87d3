import numpy as np
import pytest
from formulaic import Formula

import rtree as rt
from rtree.formulas.terms import formula_text
from tests.contract.learners import LEARNERS, customers, each_task, scores
from tests.formulas.recorded import DATA

COMPLETE = DATA.dropna().assign(k=lambda data: (data["g"].cat.codes * 2).astype(int))


@pytest.mark.parametrize(
    ("python", "r"),
    [
        ("y ~ a * b - 1", "y ~ a + b + a:b - 1"),
        ("a + b", "~a + b"),
        ("np.log(y) ~ 1", "np.log(y) ~ 1"),
        ("`my y` ~ `a:b` + `exit()` + `if` + a.b", "`my y` ~ `a:b` + `exit()` + `if` + a.b"),
        (r"y ~ `a\b` + log(`c d`) + Q('e f')", r"y ~ `a\\b` + log(`c d`) + `e f`"),
        ("y ~ {a + b} + I((a + b) ** 2 % 3)", "y ~ I(a + b) + I((a + b)^2%%3)"),
        ("y ~ I(a * b % 3) + I(a - (b - c))", "y ~ I((a * b)%%3) + I(a - (b - c))"),
        ("y ~ I((a & b) > 0) + I(~a + 1)", "y ~ I((a & b) > 0) + I((!a) + 1)"),
        ("y ~ I(g == '`a`')", 'y ~ I(g == "`a`")'),
    ],
)
def test_a_formula_is_translated(python, r):
    assert formula_text(Formula(python)) == r


@pytest.mark.parametrize(
    "right",
    [
        "g * x + I(-z ** 2 // 3) + I((x > 3) & (z < 4))",
        "bs(x, df=5) + poly(z, degree=2)",
        "bs(x, knots=[3, 5], degree=2, lower_bound=0, extrapolation='extend')",
        "bs(x, 5, None, 3, True) - 1",
        "center(x) + scale(z)",
        "C(k, contr.treatment(2))",
        "C(k, Treatment(4))",
        "C(g, contr.helmert(reverse=False, scale=True))",
        "C(g, levels=['t', 'u', 'v', 'w'])",
    ],
)
def test_the_coefficients_are_those_of_formulaics_own_matrix(right):
    formula = Formula(f"y ~ {right}")
    y, matrix = formula.get_model_matrix(COMPLETE)
    expected, *_ = np.linalg.lstsq(matrix.to_numpy(float), y["y"])
    np.testing.assert_allclose(rt.glm(formula, data=COMPLETE).coefficients, expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("y ~ exit()", "no function exit"),
        ("y ~ {__import__('sys').exit()}", "never run"),
        ("y ~ I(x[0])", "never run"),
        ("y ~ I((x + z) ^ 2)", r"Write \*\*"),
        ("y + z ~ x", "one response"),
        ("y ~ x | z", "one right side"),
        ("y ~ 2:x", "cannot be a term"),
        ("y ~ bs(x, extrapolation='clip')", "cannot take extrapolation"),
    ],
)
def test_what_cannot_be_translated_is_refused(text, message):
    with pytest.raises(rt.FormulaError, match=message):
        rt.glm(Formula(text), data=DATA)


@each_task(LEARNERS)
def test_every_learner_takes_a_formula_object(learner, response):
    rows = customers(missing=0)
    text = f"{response} ~ age + plan + np.log(calls + 1)"
    entry = rt.glm if learner.name == "glm" else learner.entry
    options = {"family": "binomial"} if learner.name == "glm" and response == "y" else {}
    fits = [entry(formula, data=rows, **options) for formula in (text, Formula(text))]
    assert scores(fits[0], rows).equals(scores(fits[1], rows))
    assert fits[0].call == fits[1].call


def test_the_other_functions_take_one_too():
    rows = customers(100, missing=0)
    calls = [
        lambda formula: rt.cross_validate(formula, rows, rt.rpart, folds=3, seed=1).table,
        lambda formula: rt.split_scores(formula, rows),
        lambda formula: rt.rfImpute(formula, rows, seed=1),
        lambda formula: rt.train(formula, rows, method="glm", seed=1).results,
        lambda formula: rt.report(formula, rows, ntree=5, seed=1).comparison,
    ]
    for call in calls:
        assert call(Formula("y ~ age + plan")).equals(call("y ~ age + plan"))


@pytest.mark.parametrize("learner", [rt.lm, rt.glm])
def test_contrasts_reach_the_models_that_drop1_and_step_fit(learner):
    rows = customers(missing=0)
    by_argument = learner("amount ~ plan * age", data=rows, contrasts={"plan": "contr.sum"})
    in_formula = learner("amount ~ C(plan, contr.sum) * age", data=rows)
    tables = [rt.drop1(fit, "~ .") for fit in (by_argument, in_formula)]
    np.testing.assert_allclose(tables[0].to_numpy(float), tables[1].to_numpy(float))
    assert "plan1" in rt.step(by_argument, trace=0).coefficients
