import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot as plt
from matplotlib.figure import Figure

import rtree as rt
from rtree.cli import main
from tests.contract.learners import customers
from tests.reference.datasets import load

CARS = load("mtcars")


@pytest.fixture(autouse=True)
def no_figures_left():
    yield
    plt.close("all")


def titles(ax):
    return [own.get_title() for own in ax.figure.axes]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rt.lm("y ~ age", customers()), "holds classes.*glm"),
        (lambda: rt.lm("cbind(mpg, hp) ~ wt", CARS), "each on its own"),
        (lambda: rt.lm("I(mpg * 1e200) ~ wt", CARS), "too large"),
        (lambda: rt.lm("mpg ~ wt", CARS).predict(interval="tolerance"), "'confidence'"),
        (lambda: rt.lm("mpg ~ wt", CARS).predict(interval="conf", level=95), "such as 0.95"),
        (lambda: rt.lm("mpg ~ wt", CARS).predict(type="terms", se_fit=True), "need type"),
        (lambda: rt.lm("mpg ~ wt", CARS).plot(7), "at most 6"),
        (lambda: rt.lm("mpg ~ wt", CARS).plot([]), "which"),
        (lambda: rt.lm("mpg ~ wt", CARS).plot([1, 2], ax=Figure().subplots()), "2 plots"),
        (lambda: rt.lm("mpg ~ wt", CARS).without_rows().plot(2), "data="),
    ],
)
def test_lm_names_what_is_wrong(call, message):
    with pytest.raises(rt.RtreeError, match=message):
        call()


def test_prediction_intervals_follow_the_weights():
    fit = rt.lm("mpg ~ wt", CARS, weights="carb")
    own = fit.predict(interval="prediction")
    pd.testing.assert_frame_equal(fit.predict(CARS, interval="prediction", weights="carb"), own)
    with pytest.warns(rt.RtreeWarning, match="Pass weights="):
        fit.predict(CARS, interval="prediction")


def test_a_row_with_a_missing_value_gets_a_missing_interval():
    rows = customers()
    table = rt.lm("amount ~ age + plan", rows).predict(rows, se_fit=True, interval="conf")
    assert list(table) == ["fit", "lwr", "upr", "se_fit"]
    assert table.isna().all(axis=1).equals(rows[["age", "plan"]].isna().any(axis=1))


@pytest.mark.parametrize("learner", [rt.lm, rt.glm])
def test_nothing_in_the_file_grows_with_the_rows(learner, tmp_path):
    def size(n_rows):
        fit = rt.step(learner("amount ~ age + plan", data=customers(n_rows, missing=0)), trace=0)
        rt.save(fit, tmp_path / "fit.rtree")
        assert repr(rt.load(tmp_path / "fit.rtree").anova) == repr(fit.anova)
        return (tmp_path / "fit.rtree").stat().st_size

    # Both have rows enough for all the bins of the training summary.
    assert size(30_000) == pytest.approx(size(1000), abs=100)


def test_the_default_plot_suits_the_fit():
    linear, logistic = rt.lm("mpg ~ wt", CARS), rt.glm("am ~ wt", "binomial", CARS)
    four = ["Residuals vs Fitted", "Q-Q Residuals", "Scale-Location", "Residuals vs Leverage"]
    assert titles(rt.plot(linear)) == titles(rt.plot(logistic, "diagnostics")) == four
    assert titles(rt.plot(linear.without_rows(), data=CARS, ax=Figure().subplots(2, 2))) == four
    assert titles(rt.plot(linear, ax=Figure().subplots())) == four[:1]
    for fit in logistic, linear.without_rows():
        assert rt.plot(fit).get_ylabel() == "Term"


def test_the_plots_show_the_measures_and_name_the_extreme_rows():
    fit = rt.lm("mpg ~ wt + hp", CARS.rename(index={"Maserati Bora": "$a^$"}))
    panels = rt.plot(fit, which=range(1, 7)).figure.axes
    panels[0].figure.canvas.draw()
    points = np.column_stack([rt.hatvalues(fit), rt.rstandard(fit)])
    np.testing.assert_array_equal(panels[4].lines[1].get_xydata(), points)
    # These are the rows that R names.
    named = [{text.get_text() for text in panel.texts} for panel in panels]
    assert named[:3] == [{"Chrysler Imperial", "Fiat 128", "Toyota Corolla"}] * 3
    assert named[3:] == [{"Chrysler Imperial", r"\$a^\$", "Toyota Corolla"}] * 3


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    ("formula", "n_rows"),
    [("mpg ~ 1", 32), ("mpg ~ 0", 32), ("mpg ~ factor(carb)", 32), ("mpg ~ wt", 2), ("am ~ wt", 3)],
)
def test_degenerate_fits_are_drawn(formula, n_rows):
    fit = rt.lm(formula, CARS[:n_rows])
    assert all(titles(rt.plot(fit, range(1, 7), ax=Figure().subplots(6))))


def test_a_plot_of_many_rows_keeps_the_outlier():
    x = np.arange(50_000.0)
    fit = rt.lm("y ~ x", {"x": x, "y": np.sin(x) + 50 * (x == 12_345)})
    shown = rt.plot(fit, 1).lines[1].get_ydata()
    assert len(shown) <= 20_000
    assert shown.max() == fit.residuals().max()


def test_the_summary_of_a_perfect_fit_warns():
    with pytest.warns(rt.RtreeWarning, match="perfect"):
        rt.summary(rt.lm("I(3 * wt - hp / 7) ~ wt + hp", CARS))


def test_the_command_line_fits_and_scores(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    CARS.to_csv("cars.csv", index=False)
    assert main(["fit", "cars.csv", "mpg ~ wt + factor(cyl)", "-l", "lm", "-o", "model"]) == 0
    assert main(["score", "model", "cars.csv", "-o", "scores.csv"]) == 0
    expected = rt.fitted(rt.lm("mpg ~ wt + factor(cyl)", CARS))
    np.testing.assert_allclose(rt.read_csv("scores.csv")["prediction"], expected)
