import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.colors import to_rgba_array
from scipy.spatial.distance import pdist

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


@pytest.mark.parametrize("count", [2, 10, 11, 19, 40])
def test_colours_differ(count):
    looks = canvas.perceived(to_rgba_array(canvas.colours(count))[:, :3])
    assert len(looks) == count
    assert np.min(pdist(looks)) > (0.08 if count < 20 else 0.05)


def test_ax_must_be_axes():
    with pytest.raises(rt.ArgumentError, match="Axes"):
        canvas.new_axes(canvas.new_panels(2, (4, 2)))
