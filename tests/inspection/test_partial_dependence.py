"""Which class `partialPlot` shows, and what it does with computed terms."""

import numpy as np
import pandas as pd
import pytest

import rtree as rt

IRIS = rt.data("iris").iloc[50:130]  # 50 versicolor and 30 virginica


def test_partial_dependence_shows_the_class_that_explain_does():
    fit = rt.glm("Species ~ Sepal.Length", "binomial", IRIS, positive="versicolor")
    assert rt.explain(fit, IRIS.head(1)).event == "versicolor"
    curve = rt.partialPlot(fit, x_var="Sepal.Length", plot=False)
    assert curve.equals(rt.partialPlot(fit, None, "Sepal.Length", "versicolor", plot=False))
    assert curve["y"].is_monotonic_decreasing


def rows():
    rng = np.random.default_rng(0)
    x, z = rng.uniform(-2, 2, (2, 60))
    days = pd.to_timedelta(rng.integers(0, 90, 60), "D")
    columns = {"x": x, "z": z, "g": rng.choice(["a", "b", "c"], 60), "flag": z > x, "wait": days}
    when = pd.Timestamp("2024-01-01 06:00", tz="Asia/Tokyo") + days
    return pd.DataFrame(columns | {"when": when, "y": x**2 + x * z + rng.normal(size=60)})


@pytest.mark.parametrize("has_data", [True, False])
@pytest.mark.parametrize(
    ("right", "varied"),
    [
        ("x + I(x^2) + z", ["x"]),
        ("x + z + I(x * z) + I(pi * z^2)", ["x", "z"]),
        ("z + g + I(z * (g == 'b'))", ["g"]),
        ("z + g + I(z * (g == 'b'))", ["z"]),
        ("x + flag + ifelse(flag, x, 0)", ["flag"]),
        ("x + wait + when + I(x * wait) + I(x * as.numeric(when))", ["x"]),
    ],
)
def test_computed_terms_follow_the_column_that_is_varied(right, varied, has_data):
    data = rows()
    for fit in rt.lm(f"y ~ {right}", data), rt.bagging(f"y ~ {right}", data, nbagg=3, seed=1):
        table = rt.partialPlot(fit, data if has_data else None, varied, n_pt=3, plot=False)
        points = table.drop(columns="y").set_axis(varied, axis="columns").to_dict("records")
        expected = [fit.predict(data.assign(**point)).mean() for point in points]
        np.testing.assert_allclose(table["y"], expected, rtol=1e-9)


def test_a_term_of_a_column_that_the_fit_does_not_hold_needs_the_rows():
    fit = rt.lm("y ~ x + I(x * z)", data := rows())
    with pytest.raises(rt.ArgumentError, match=r"'z'.*pred_data"):
        rt.partialPlot(fit, x_var="x", plot=False)
    curve = rt.partialPlot(fit, data, "x", n_pt=2, plot=False)
    np.testing.assert_allclose(
        curve["y"], [fit.predict(data.assign(x=x)).mean() for x in curve["x"]]
    )
