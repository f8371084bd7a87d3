"""The forest's plots show the right numbers, under the right labels."""

from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import rtree as rt

IRIS = rt.data("iris")
B = pd.DataFrame({"x": np.arange(1, 61), "y": ["no"] * 40 + ["yes"] * 20})


@pytest.fixture(scope="module")
def forest():
    extras = {"importance": True, "proximity": True, "keep_forest": True}
    return rt.randomForest(
        "Species ~ .", IRIS, xtest=IRIS, ytest="Species", ntree=30, seed=1, **extras
    )


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_error_curves(forest):
    ax = rt.plot(forest)
    assert legend(ax) == ["out-of-bag", "test", "setosa", "versicolor", "virginica"]
    curves = np.hstack([forest.err_rate, forest.test["err_rate"]])
    assert_array_equal([line.get_ydata() for line in ax.lines], curves.T)
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("trees", "error rate")


def test_a_regressions_curve_on_given_axes():
    ax, forest = plt.subplots()[1], rt.randomForest("Sepal.Length ~ .", IRIS, ntree=1)
    assert rt.plot(forest, ax=ax, log="y") is ax
    assert (ax.get_ylabel(), ax.get_yscale()) == ("mean squared error", "log")
    assert ax.lines[0].get_marker() == "o"


@pytest.mark.parametrize("scale", [True, False])
def test_importance_is_ranked_with_its_intervals(forest, scale):
    ax = rt.varImpPlot(forest, n_var=2, class_="virginica", scale=scale, error_bars=True)
    top = rt.importance(forest, scale=scale)["virginica"].nlargest(2)
    assert [label.get_text() for label in ax.get_yticklabels()] == top.index.tolist()
    assert_array_equal(ax.lines[-1].get_xdata(), top)
    widths = [np.ptp(bar[:, 0]) for bar in ax.collections[0].get_segments()]
    assert_allclose(
        widths, 2 * 1.96 * (1 if scale else forest.importanceSD["virginica"][top.index])
    )
    assert "virginica" in ax.get_xlabel()
    assert ax.figure.axes[1].get_xlabel() == "MeanDecreaseGini"


def test_importance_of_a_single_tree():
    tree = rt.rpart("Species ~ .", IRIS)
    assert_array_equal(rt.varImpPlot(tree).lines[-1].get_xdata(), tree.variable_importance)


def test_partial_dependence_names_its_scale_and_class():
    forest = rt.randomForest("y ~ x", B, ntree=20, seed=1)
    assert rt.partialPlot(forest, B, "x").get_ylabel() == "mean half log-odds that y = no"
    ax = rt.partialPlot(forest, B, "x", "yes", scale="prob")
    assert ax.get_ylabel() == "mean probability that y = yes"
    assert ax.lines[0].get_ydata()[[0, -1]].tolist() == [0, 1]
    rt.partialPlot(forest, B, "x", "no", scale="prob", ax=ax)
    assert legend(ax) == ["mean probability that y = yes", "mean probability that y = no"]


@pytest.mark.parametrize(
    ("common", "rare", "event"),
    [("no", "yes", "yes"), ("Yes", "No", "Yes"), (True, False, "TRUE"), ("stay", "go", "go")],
)
def test_partial_probability_is_the_events_also_after_saving(common, rare, event, tmp_path):
    data = B.assign(y=np.repeat([common, rare], [40, 20]))
    forest = rt.randomForest("y ~ x", data, ntree=5, seed=1)
    rt.save(forest, tmp_path / "model")
    loaded = rt.load(tmp_path / "model")
    uncounted = replace(loaded, kept_summary=None, oob_summary=None)
    for fit, rows in ((forest, data.tail(25)), (loaded, data[["x"]]), (uncounted, data)):
        ax = rt.partialPlot(fit, rows, "x", scale="prob")
        assert ax.get_ylabel() == f"mean probability that y = {event}"
    if event == "go":
        with pytest.raises(rt.ArgumentError, match="which_class"):
            rt.partialPlot(uncounted, data[["x"]], "x", scale="prob")
    else:
        assert (
            rt.partialPlot(uncounted, data[["x"]], "x", scale="prob").get_ylabel()
            == ax.get_ylabel()
        )


def test_short_names_are_left_as_they_are(forest):
    ax = rt.MDSplot(forest, k=3).figure.axes[-1]
    assert legend(ax) == ["setosa", "versicolor", "virginica"]


def test_rows_are_coloured_by_class(forest):
    ax = rt.MDSplot(forest)
    assert legend(ax) == ["setosa", "versicolor", "virginica"]
    assert_allclose(ax.lines[2].get_xydata(), rt.MDSplot(forest, plot=False)[100:])
    assert len(rt.MDSplot(forest, k=3).figure.axes) == 3
    ax = rt.plot(rt.margin(forest), sort=False)
    assert_array_equal(ax.lines[-1].get_ydata(), rt.margin(forest)[100:])


def test_tuning_draws_its_table():
    ax = plt.subplots()[1]
    table = rt.tuneRF("Species ~ .", IRIS, ntreeTry=10, trace=False, ax=ax, seed=1)
    assert_array_equal(ax.lines[0].get_xydata(), table)


@pytest.mark.filterwarnings("error:Glyph")
@pytest.mark.usefixtures("chinese_font")
def test_awkward_names_are_drawn_as_typed():
    name = r"$\no$ 年龄"
    data = pd.DataFrame({name: np.repeat([r"$\a$", "男"], 10), "y": np.repeat([r"$\b$", "_c"], 10)})
    forest = rt.randomForest("y ~ .", data, ntree=9, proximity=True, seed=1)
    for ax in (rt.plot(forest), rt.MDSplot(forest), rt.plot(rt.margin(forest))):
        ax.figure.canvas.draw()
        assert set(legend(ax)) >= {r"\$\b\$", "_c"}
    for ax in (rt.varImpPlot(forest, main=name), rt.partialPlot(forest, data, name, r"$\b$")):
        ax.figure.canvas.draw()


def test_a_chart_of_importance_is_wide_enough_for_the_churn_names():
    churn = rt.data("mlc_churn").head(200).drop(columns="state")
    forest = rt.randomForest("churn ~ .", churn, ntree=5, importance=True, seed=1)
    for ax in rt.varImpPlot(forest).figure.axes:
        assert {tick.get_text() for tick in ax.get_yticklabels()} == set(churn) - {"churn"}
