import numpy as np
import pandas as pd
import pytest

import rtree as rt
from rtree.trees.routing import find_nodes
from tests.trees.random_trees import random_fit


@pytest.mark.parametrize("seed", range(10))
def test_the_shown_tree_places_the_training_rows_alike(seed):
    fit = random_fit(seed, 30)
    shown, x = fit.without_training()._shown_tree, fit.training.x
    assert (shown.nodes["cut"] != fit.tree.nodes["cut"]).any()
    np.testing.assert_array_equal(find_nodes(shown, x), find_nodes(fit.tree, x))


@pytest.mark.parametrize(
    ("low", "high", "cut"),
    [
        (263.4, 263.6, "263.5"),
        (1.9, 3, "2.45"),
        (0.1, 0.2, "0.15"),
        (264.4, 264.5, "264.45"),
        (0, 2 / 3, "0.3333"),
        (1.0000001, 1.0000003, "1.0000002"),
        (1, np.nextafter(1, 2), "1.0000000000000002"),
    ],
)
def test_a_cut_is_as_short_as_the_rows_allow(low, high, cut):
    frame = pd.DataFrame({"x": [low] * 20 + [high] * 20, "y": ["no"] * 20 + ["yes"] * 20})
    fit = rt.rpart("y ~ x", data=frame, xval=0)
    for tree in (fit, fit.without_training(), fit.without_training().prune(alpha=0)):
        assert rt.rpart_rules(tree)["rule"].tolist() == [f"x < {cut}", f"x >= {cut}"]
