import numpy as np
import pytest

from rtree.trees.membership import Membership
from rtree.trees.routing import find_nodes
from rtree.trees.tally import tally
from tests.trees.random_trees import random_fit


@pytest.mark.parametrize("classes", [0, 3])
@pytest.mark.parametrize("seed", range(4))
def test_each_node_sums_up_its_own_rows(seed, classes):
    fit = random_fit(seed, 25, classes, weighted=True)
    tree, rows = fit.tree, fit.training
    y = rows.y if classes else rows.y + 1e6
    ends = find_nodes(tree, rows.x)
    found, members = tally(tree, ends, y, rows.weights, classes, "entropy"), Membership(tree, ends)
    for node, parent in enumerate(tree.parents()):
        own, w = y[members[node]], rows.weights[members[node]]
        if len(own) == 0:
            expected = (found.value[parent], 0, 0)
        elif classes:
            totals = np.bincount(own.astype(int), w)
            bits = -sum(total * np.log2(total / w.sum()) for total in totals if total)
            expected = (totals.argmax(), w.sum() - totals.max(), bits)
        else:
            mean = np.average(own, weights=w)
            expected = (mean, *[w @ (own - mean) ** 2] * 2)
        assert (found.n[node], found.weight[node]) == pytest.approx((len(own), w.sum()))
        actual = (found.value[node], found.risk[node], found.impurity[node])
        assert actual == pytest.approx(expected, rel=1e-8, abs=1e-8)
