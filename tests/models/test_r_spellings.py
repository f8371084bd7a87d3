"""Arguments that R scripts pass to forests and boosted trees."""

import pytest
from matplotlib.figure import Figure

import rtree as rt

IRIS = rt.data("iris")
FORMULAS = {"classification": "Species ~ .", "regression": "Petal.Width ~ .", "unsupervised": "~ ."}


@pytest.mark.parametrize("kind", FORMULAS)
def test_a_forests_type_must_agree_with_its_response(kind):
    assert rt.randomForest(FORMULAS[kind], IRIS, ntree=3, seed=1, type=kind).type == kind
    for other in FORMULAS.keys() - {kind}:
        with pytest.raises(rt.ArgumentError, match=f"which means '{kind}'"):
            rt.randomForest(FORMULAS[kind], IRIS, type=other)


def test_a_forests_plot_takes_limits_and_a_type():
    forest = rt.randomForest("Species ~ .", IRIS, ntree=9, seed=1)
    ax = rt.plot(forest, type="p", xlim=(2, 8), ylim=[0, 0.4], ax=Figure().subplots())
    assert (ax.get_xlim(), ax.get_ylim()) == ((2, 8), (0, 0.4))
    assert (ax.lines[0].get_linestyle(), ax.lines[0].get_marker()) == ("None", "o")
    for bad in {"ylim": 1}, {"xlim": (1, 1)}, {"ylim": (0, 1), "log": "y"}, {"type": "h"}:
        with pytest.raises(rt.ArgumentError, match=next(iter(bad))):
            forest.plot(**bad)


def test_i_is_short_for_i_var():
    fit = rt.gbm("Petal.Width ~ .", data=IRIS, distribution="gaussian", n_trees=5, seed=1)
    assert fit.plot(i="Petal.Length", return_grid=True).equals(fit.plot(3, return_grid=True))
    with pytest.raises(rt.ArgumentError, match="only one"):
        fit.plot(2, i=3)
