"""R's graphical parameters, and its plot of plain numbers."""

import numpy as np
import pandas as pd
import pytest

import rtree as rt


@pytest.fixture(scope="module")
def forest():
    settings = {"ntree": 10, "importance": True, "proximity": True, "seed": 1}
    return rt.randomForest("Species ~ .", rt.data("iris"), **settings)


def test_curves_take_colours_in_turn_and_their_legend_follows(forest):
    ax = rt.plot(forest, col=["black", "red"], lty=2, xlab="$trees$")
    for lines in (ax.lines, ax.get_legend().legend_handles):
        assert [line.get_color() for line in lines] == ["#000000", "#ff0000"] * 2
        assert {line.get_linestyle() for line in lines} == {"--"}
    assert ax.get_xlabel() == r"\$trees\$"


def test_an_added_curve_alone_is_restyled(forest):
    first = rt.partialPlot(forest, None, "Petal.Width", "setosa", col="red", ylim=(-9, 9))
    assert rt.partialPlot(forest, None, "Petal.Width", "virginica", add=True, lty=3) is first
    assert [(own.get_color() == "#ff0000", own.get_linestyle()) for own in first.lines] == [
        (True, "-"),
        (False, ":"),
    ]
    assert first.get_ylim() == (-9, 9)


def test_every_panel_is_restyled_but_not_its_reference_line(forest):
    for panel in rt.varImpPlot(forest, pch=17, col="navy").figure.axes:
        zero, dots = panel.lines
        assert (dots.get_marker(), dots.get_color()) == ("^", "#000080") != zero.get_color()
        assert zero.get_color() != "#000080"


def test_a_symbol_for_each_row_becomes_its_groups(forest):
    ax = rt.MDSplot(forest, pch=np.repeat([2, 0, 1], 50))
    assert [line.get_marker() for line in ax.lines] == ["^", "s", "o"]
    with pytest.raises(rt.ArgumentError, match="same symbol"):
        rt.MDSplot(forest, pch=np.arange(150) % 2)


def test_plain_numbers_are_drawn_against_their_positions_or_each_other():
    values = pd.Series([3.0, 1, 2], name="score")
    assert rt.plot(values).lines[0].get_xydata().tolist() == [[1, 3], [2, 1], [3, 2]]
    ax = rt.plot(values, 2 * values, type="b", log="x")
    assert (ax.lines[0].get_ydata().tolist(), ax.get_xscale()) == ([6, 2, 4], "log")
    with pytest.raises(rt.DataError, match="different indexes"):
        rt.plot(values, values[::-1])


@pytest.mark.parametrize("bad", [{"col": "rde"}, {"pch": 99}, {"ylim": 1}, {"add": True}])
def test_a_bad_parameter_is_named(forest, bad):
    with pytest.raises(rt.ArgumentError, match=next(iter(bad))):
        rt.varImpPlot(forest, **bad)
