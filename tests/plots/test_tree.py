import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.transforms import Bbox

import rtree as rt
from rtree.plots.wrapping import wrapped
from tests.trees.random_trees import chain_fit, random_fit

pytestmark = pytest.mark.filterwarnings("error:Glyph")


def words(ax):
    return [line for text in ax.texts for line in text.get_text().splitlines()]


def assert_tidy(ax):
    """No label touches another, is crossed by a branch, or leaves the Axes."""
    ax.figure.draw_without_rendering()
    boxes = np.array([text.get_window_extent().extents for text in ax.texts])
    assert (boxes[:, :2] >= ax.bbox.min).all()
    assert (boxes[:, 2:] <= ax.bbox.max).all()
    overlaps = (boxes[:, None, :2] < boxes[:, 2:]) & (boxes[:, None, 2:] > boxes[:, :2])
    assert overlaps.all(axis=2).sum() == len(boxes)  # each with itself
    rooms = [Bbox.from_extents(box) for box in boxes]
    for line in ax.collections[0].get_paths():
        drawn = ax.transData.transform_path(line)
        assert not any(drawn.intersects_bbox(room, filled=False) for room in rooms)


@pytest.mark.parametrize(
    ("n_splits", "classes", "size"),
    [
        (0, 2, None),
        (0, 0, (6, 4)),
        (8, 0, (4, 3)),
        (20, 12, None),
        (54, 3, None),
        (54, 2, (14, 9)),
    ],
)
def test_nothing_overlaps_or_is_clipped(n_splits, classes, size):
    fit = random_fit(1, n_splits, classes)
    assert fit.n_leaves <= 60
    given = size and plt.subplots(figsize=size, layout="constrained")[1]
    ax = rt.rpart_plot(fit, ax=given)
    assert given in (None, ax)
    assert not any(word.endswith(" leaves") for word in words(ax))
    assert_tidy(ax)


def test_a_tree_is_folded_when_its_axes_are_far_too_small():
    ax = random_fit(1, 54, 2).plot(ax=plt.subplots(figsize=(4, 3))[1])
    assert any(word.endswith(" leaves") for word in words(ax))
    assert_tidy(ax)


def test_labels_follow_a_resized_figure():
    ax = random_fit(2).plot(main="Title", nn=True)
    assert_tidy(ax)
    ax.figure.set_size_inches(3, 3)
    assert_tidy(ax)
    assert {"#1", "node number"} <= set(words(ax))


def test_the_key_names_the_class_whose_probability_is_shown():
    fit = rt.rpart("churn ~ total_day_minutes", data=rt.data("mlc_churn"), xval=0)
    assert {"P(churn = yes)", "0.14", "≥ 264.65", "< 264.65"} <= set(words(rt.rpart_plot(fit)))
    assert {"P(churn = no)", "0.86"} <= set(words(rt.rpart_plot(fit, positive="no")))
    with pytest.raises(rt.ArgumentError, match="not a class"):
        rt.rpart_plot(fit, positive="maybe")
    with pytest.raises(rt.ArgumentError, match="regression"):
        random_fit(0, classes=0).plot(positive="yes")


def test_a_split_of_51_levels_lists_its_smaller_side():
    fit = rt.rpart("total_day_minutes ~ state", data=rt.data("mlc_churn"), cp=0, maxdepth=1, xval=0)
    smaller, larger = sorted((r.split(" = ")[1].split(", ") for r in fit.rules()["rule"]), key=len)
    ax = rt.rpart_plot(fit)
    assert set(smaller) <= set(" ".join(words(ax)).replace(",", "").split())
    assert f"the other {len(larger)}" in words(ax)
    assert_tidy(ax)


def test_large_trees_are_folded():
    fit, _ = chain_fit(600)
    assert "542 leaves" in words(fit.plot())
    assert "599 leaves" in words(fit.plot(maxdepth=2))
    with pytest.raises(rt.LimitError, match="maxdepth=499"):
        fit.plot(maxdepth=1000)


def test_the_users_text_stays_text():
    levels = ["$\\frac{ $", "_x", "a very long level " * 9]
    frame = pd.DataFrame({"$a$": levels * 4, "y": ["$5 or $6", "b", "b"] * 4})
    ax = rt.id3("y ~ .", data=frame).plot(main="$\\bad$")
    assert {"$a$", "$\\frac{ $", "$5 or $6"} <= set(words(ax))
    assert_tidy(ax)


def test_numbers_share_one_notation():
    frame = pd.DataFrame({"x": range(40), "y": np.repeat([500_000, 108_000], 20)})
    for ax in (rt.rpart("y ~ x", frame).plot(), rt.rpart_plot(rt.rpart("y ~ x", frame), digits=-3)):
        assert {"500000", "108000"} <= set(words(ax))
    small = rt.rpart("I(y / 1e9) ~ x", frame)
    assert {"0.0005", "0.000108"} <= set(words(small.plot()))
    huge = rt.rpart("I(y * 1e20) ~ x", frame)
    assert {"5e+25", "1.08e+25"} <= set(words(huge.plot()))


def test_nodes_differ_in_shade_under_a_loss_matrix():
    loss = {("yes", "no"): 20, ("no", "yes"): 1}
    formula, churn = "churn ~ total_eve_minutes + total_intl_minutes", rt.data("mlc_churn")
    fit = rt.rpart(formula, churn, parms={"loss": loss}, cp=0.002, xval=0)
    fills = fit.plot().collections[1].get_facecolors()[: fit.tree.n_nodes, :3].sum(axis=1)
    of_yes = fills[fit.tree.is_leaf & (fit.statistics.value == 0)]
    assert len(of_yes) > 2
    assert np.ptp(of_yes) > 0.3


@pytest.mark.parametrize("length", range(19, 25))
def test_no_line_starts_with_a_comma(length):
    levels = [letter * length for letter in "abc"] + ["d" * length + ", and so on"]
    frame = pd.DataFrame({"g": levels * 10, "y": ["p", "p", "q", "q"] * 10})
    lines = words(rt.rpart("y ~ g", frame).plot())
    lines += wrapped("m" * length + ", n" * 9, 10, 220).splitlines()
    assert not any(line.lstrip().startswith(",") for line in lines)
