"""Every picture of one class shows the same one, unless another is asked for."""

import rtree as rt

IRIS = rt.data("iris").iloc[50:130]  # 50 versicolor and 30 virginica


def test_partial_dependence_shows_the_class_that_explain_does():
    fit = rt.glm("Species ~ Sepal.Length", "binomial", IRIS, positive="versicolor")
    assert rt.explain(fit, IRIS.head(1)).event == "versicolor"
    curve = rt.partialPlot(fit, x_var="Sepal.Length", plot=False)
    assert curve.equals(rt.partialPlot(fit, None, "Sepal.Length", "versicolor", plot=False))
    assert curve["y"].is_monotonic_decreasing
