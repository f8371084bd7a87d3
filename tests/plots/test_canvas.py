import matplotlib as mpl
import pytest

import rtree as rt
from rtree.plots import canvas


def test_dollars_are_not_maths():
    ax = canvas.new_axes()
    label = ax.set_xlabel(canvas.plain("$\\nonsense$"))
    canvas.finish(ax).figure.draw_without_rendering()
    assert label.get_window_extent().width > 0


def test_only_cjk_text_changes_font():
    before = list(mpl.rcParams["font.family"])
    ax = canvas.new_axes()
    ax.set(xlabel="年龄", ylabel="âge ≤ 5")
    canvas.finish(ax)
    assert ax.xaxis.label.get_fontfamily() == canvas.wide_font_families()
    assert ax.yaxis.label.get_fontfamily() == before == mpl.rcParams["font.family"]


@pytest.mark.parametrize("count", [2, 9, 40])
def test_colours_differ(count):
    assert len(set(canvas.colours(count))) == count


def test_ax_must_be_axes():
    with pytest.raises(rt.ArgumentError, match="Axes"):
        canvas.new_axes(canvas.new_panels(2, (4, 2)))
