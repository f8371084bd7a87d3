import pandas as pd
import pytest

import rtree as rt
from rtree.plots.complexity import plot_cp, plot_mean_variance, plot_rsq
from tests.trees.random_trees import random_fit

CPTABLE = pd.DataFrame(
    {
        "CP": [0.4, 0.1, 0.025, 0.01],
        "nsplit": [0, 1, 3, 6],
        "rel error": [1, 0.6, 0.4, 0.3],
        "xerror": [1, 0.55, 0.5, 0.52],
        "xstd": 0.06,
    }
)


def marked(ax):
    return {line.get_label(): list(line.get_xdata()) for line in ax.lines}


def test_plotcp_marks_the_minimum_and_the_one_se_tree():
    ax = plot_cp(CPTABLE)
    assert marked(ax)["minimum: 4 leaves"] == [2]
    assert marked(ax)["1-SE tree: 2 leaves"] == [1]
    assert [tick.get_text() for tick in ax.get_xticklabels()] == ["Inf", "0.2", "0.05", "0.016"]


def test_the_path_plot_marks_what_prune_chooses():
    fit = random_fit(3, 20)
    path = rt.cost_complexity_path(fit, xval=5, seed=1)
    chosen = fit.prune(alpha="min", xval=5, seed=1).n_leaves
    assert any(label.startswith(f"minimum: {chosen} lea") for label in marked(rt.plot(path)))
    assert list(rt.plot(rt.cost_complexity_path(fit)).lines[0].get_ydata()) == [*path["loss"]][::-1]


def test_rsq_and_meanvar():
    assert list(plot_rsq(CPTABLE).lines[1].get_ydata()) == pytest.approx([0, 0.45, 0.5, 0.48])
    with pytest.raises(rt.ArgumentError, match="pair"):
        plot_rsq(CPTABLE, plot_cp(CPTABLE))
    assert [t.get_text() for t in plot_mean_variance([1, 2], [3, 4], [2, 3]).texts] == ["2", "3"]
