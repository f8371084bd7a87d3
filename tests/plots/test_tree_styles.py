"""R's styles of tree plot: what their arguments do, on every kind of tree."""

from functools import cache

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex

import rtree as rt
from rtree.plots.tree import Request, plot_tree
from rtree.plots.tree_nodes import Additions
from rtree.plots.tree_parts import Box, Space
from rtree.plots.tree_style import RPART_PLOT, checked_style
from tests.contract.learners import SINGLE_TREES, each
from tests.plots.test_tree import assert_tidy, words
from tests.reference.datasets import load
from tests.trees.random_trees import random_fit

pytestmark = pytest.mark.filterwarnings("error:Glyph")


@cache
def fitted(name):
    data, formula = {
        "two": ("kyphosis", "Kyphosis ~ ."),
        "three": ("iris", "Species ~ ."),
        "number": ("mtcars", "mpg ~ ."),
    }[name]
    return rt.rpart(formula, load(data), xval=0)


def fills(fit, **styling):
    """Return the nodes' fills in printing order."""
    colours = rt.rpart_plot(fit, yesno=0, **styling).collections[1].get_facecolors()
    return [to_hex(colours[node]) for node in fit.tree.preorder()]


def place_of(ax, word):
    return next(text.get_position() for text in ax.texts if word in text.get_text().splitlines())


@pytest.mark.parametrize("seed", range(24))
def test_any_style_is_tidy_on_any_tree(seed):
    rng = np.random.default_rng(seed)
    classes = [0, 2, 3, 7][seed % 4]
    fit = random_fit(seed, int(rng.integers(0, 12)), classes, weighted=seed % 5 == 0)
    flags = ["under", "fallen_leaves", "nn", "uniform", "compress", "xflip", "clip_right_labs"]
    styling = {flag: bool(rng.integers(2)) for flag in flags}
    styling |= {"branch": rng.choice([0, 0.3, 1]), "yesno": rng.integers(3)}
    extra = rng.integers(12 if classes else 2) + 100 * rng.integers(2)
    styling["ax"] = plt.subplots(figsize=(9, 7))[1] if seed % 3 == 0 else None
    assert_tidy(rt.rpart_plot(fit, seed // 4, extra, tweak=rng.choice([0.7, 1, 1.5]), **styling))


@pytest.mark.parametrize("seed", range(6))
def test_text_is_tidy_on_any_tree(seed):
    fit = random_fit(seed, 2 * seed, seed % 3 * 2)
    ax = fit.plot(uniform=seed % 2, branch=seed % 3 / 2, compress=seed > 2, margin=0.1)
    assert_tidy(ax)
    assert_tidy(rt.text(fit, use_n=True, all=seed < 4, fancy=seed == 5, pretty=0))


@each(SINGLE_TREES)
def test_a_loaded_tree_is_drawn_alike(learner, tmp_path):
    fit = learner("Kyphosis ~ .", load("kyphosis"))
    rt.save(fit, tmp_path / "tree.rtree")
    loaded = rt.load(tmp_path / "tree.rtree")
    assert words(rt.rpart_plot(loaded, 4, 102)) == words(rt.rpart_plot(fit, 4, 102))
    assert words(rt.text(loaded, ax=fit.plot())) == words(rt.text(fit, ax=fit.plot()))


@each(SINGLE_TREES)
@pytest.mark.parametrize("values", [[263, 264], [263.4, 263.6], [-3, -2]])
def test_no_rounding_misplaces_rows(learner, values):
    rows = pd.DataFrame({"x": np.repeat(values, 20), "y": np.repeat(["a", "b"], 20)})
    (question,) = (w for w in words(rt.prp(learner("y ~ x", rows), digits=1)) if "x " in w)
    assert rows.query(question)["y"].tolist() == ["a"] * 20


def test_the_class_whose_probability_is_shown_is_named():
    fit = rt.rpart("churn ~ total_day_minutes", data=rt.data("mlc_churn"), xval=0)
    assert {"P(churn = no)", "0.86"} <= set(words(rt.rpart_plot(fit, extra=6)))
    assert {"P(churn = yes)", "0.14"} <= set(words(rt.rpart_plot(fit, extra=6, positive="yes")))
    assert "P(churn = no)" not in words(rt.rpart_plot(fit, extra=6, legend=False))


def test_weighted_rates_add_up():
    fit = rt.rpart("Kyphosis ~ .", load("kyphosis"), weights=np.full(81, 2.0))
    assert "128 / 162" in words(rt.rpart_plot(fit, extra=2))
    assert "34 / 162" in words(rt.rpart_plot(fit, extra=3))
    assert ".79  .21" in words(rt.rpart_plot(fit, extra=9))


@pytest.mark.parametrize("styling", [{}, {"xflip": True}, {"left": False}])
def test_yes_is_on_the_side_where_the_condition_holds(styling):
    ax = rt.prp(fitted("three"), varlen=0, **styling)
    is_with_setosa = (place_of(ax, "yes")[0] < 0) == (place_of(ax, "setosa")[0] < 0)
    assert is_with_setosa == ("Petal.Length < 2.45" in words(ax))
    assert is_with_setosa == styling.get("left", True)


def test_leaves_fall_and_branches_follow_the_gain():
    def heights(**styling):
        ax = rt.rpart_plot(fitted("three"), 0, 0, legend=False, **styling)
        return [place_of(ax, name)[1] for name in ("setosa", "virginica")]

    (fallen, last), (high, low) = heights(), heights(fallen_leaves=False)
    assert fallen == last
    assert high < low
    assert heights(fallen_leaves=False, uniform=False)[0] > 2 * high


@pytest.mark.parametrize("name", ["cex", "tweak"])
def test_text_can_be_resized(name):
    def size(factor, inches=None):
        ax = inches and plt.subplots(figsize=inches)[1]
        ax = rt.rpart_plot(fitted("two"), ax=ax, **{name: factor})
        ax.figure.draw_without_rendering()
        return ax.texts[0].get_fontsize()

    assert size(1.5) / size(1) == pytest.approx(1.5, rel=0.1)
    assert size(0.6, (4, 3)) < 0.8 * size(1, (4, 3))


def test_palettes():
    number, two, three = map(fitted, ("number", "two", "three"))
    order = np.argsort(number.frame["yval"].to_numpy())
    blues = np.array(fills(number))[order]
    assert (blues[0], blues[-1]) == ("#f7fbff", "#6aaed6")
    assert np.array(fills(number, box_palette="-Blues"))[order][0] == blues[-1]
    listed = np.array(fills(number, box_palette=["red", "green4"]))[order]
    assert (listed[0], listed[-1]) == ("#ff0000", "#008b00")
    assert set(fills(two, box_palette=0)) == {"#ffffff"}
    assert set(fills(three, box_palette="gray80")) == {"#cccccc"}
    assert set(fills(two, box_palette=(1.0, 0.0, 0.0))) == {"#ff0000"}
    assert "#ffffcc" in fills(number, box_palette="YlOrRd")
    by_class = ["#ff0000", "#ff0000", "#0000ff", "#0000ff", "#ffd700"]
    assert fills(three, box_palette=["red", "blue", "gold"]) == by_class
    named = {"virginica": "gold", "setosa": "red", "versicolor": "blue"}
    assert fills(three, box_palette=named) == by_class
    assert fills(three, box_col=pd.Series(by_class)) == by_class
    is_green = [int(fill[3:5], 16) > int(fill[5:], 16) for fill in fills(two, box_palette="GnBu")]
    assert is_green == (two.frame["yval"] == 1).tolist()


def test_text_replaces_the_labels_and_keeps_the_rest():
    fit = fitted("three")
    _, (left, right) = plt.subplots(1, 2)
    fit.plot(ax=left, main="Iris", sub="1936"), fit.plot(ax=right)
    left.text(0, 0, "mine")
    before, size = words(right), tuple(left.figure.get_size_inches())
    rt.text(fit, use_n=True, ax=left)
    assert rt.text(fit, ax=left) is left
    splits = ["Petal.Length< 2.45", "Petal.Width< 1.75"]
    assert sorted(words(left)) == ["1936", *splits, "mine", "setosa", "versicolor", "virginica"]
    assert (left.get_title(), len(left.collections)) == ("Iris", 2)
    assert (words(right), tuple(left.figure.get_size_inches())) == (before, size)


def test_text_needs_its_own_tree_drawn():
    plt.close("all")
    with pytest.raises(rt.ArgumentError, match=r"plot\(fit\) first"):
        rt.text(fitted("two"))
    assert not plt.get_fignums()
    fitted("three").plot()
    with pytest.raises(rt.ArgumentError, match="another tree"):
        rt.text(fitted("two"))


@pytest.mark.parametrize(
    ("name", "styling", "message"),
    [
        ("two", {"type": 6}, "type must be at most 5"),
        ("two", {"extra": 12}, "extra must be"),
        ("two", {"extra": "all"}, "extra must be"),
        ("number", {"extra": 104}, "regression tree"),
        ("two", {"under": "TRUE"}, "under must be True or False"),
        ("two", {"digits": 2.5}, "digits must be a whole"),
        ("two", {"cex": 0}, "cex must be at least"),
        ("two", {"branch": 2}, "branch must be at most 1"),
        ("two", {"branch_lty": "dots"}, "dotted"),
        ("two", {"shadow_col": "grai"}, "shadow_col has 'grai'.*'gray'"),
        ("two", {"box_col": []}, "box_col is empty"),
        ("two", {"prefix": 1}, "prefix must be text"),
        ("two", {"box_palette": "Bluse"}, "Did you mean 'Blues'"),
        ("three", {"box_palette": ["Reds", "Blues"]}, "each of the 3 classes"),
        ("three", {"box_palette": {"setosa": "red"}}, "no colour for 'versicolor'"),
        ("number", {"box_palette": ["Reds", "Blues"]}, "regression tree"),
    ],
)
def test_a_bad_argument_is_named_and_leaves_no_figure(name, styling, message):
    figures = plt.get_fignums()
    with pytest.raises(rt.ArgumentError, match=message):
        rt.rpart_plot(fitted(name), **styling)
    assert plt.get_fignums() == figures


def test_the_users_text_stays_text():
    frame = pd.DataFrame({"$a$": ["$\\frac{ $", "_x"] * 20, "y": ["$5 or $6", "b"] * 20})
    ax = rt.fancyRpartPlot(rt.rpart("y ~ .", frame), "$\\bad$", "$\\worse$", prefix="$")
    assert {"$$5 or $6", "$\\worse$"} <= set(words(ax))
    assert_tidy(ax)


def test_a_learner_can_add_to_splits_and_leaves():
    panel = Box(Space(), 90, 50, {"facecolor": "red"})
    added = Additions(split_note=lambda node: f"note {node}", leaf=lambda node: panel)
    view, style = fitted("three").plot_view(1), checked_style(RPART_PLOT, {})
    ax = plot_tree(view, style, Request(added=added))
    assert {"note 0", "note 2"} <= set(words(ax))
    assert list(map(to_hex, ax.collections[1].get_facecolors())).count("#ff0000") == 3
    assert_tidy(ax)
