import numpy as np
import pytest
from scipy.special import expit, softmax

from rtree.trees.combination import LinkedSum
from rtree.trees.ensemble import Ensemble
from rtree.trees.partial_dependence import totals_over_grid
from rtree.trees.routing import find_nodes
from rtree.trees.structure import AT_MOST, Tree, blank_nodes

ORACLES = {
    "identity": lambda sums: sums,
    "log": np.exp,
    "logit": lambda sums: np.hstack([expit(-sums), expit(sums)]),
    "softmax": lambda sums: softmax(sums, axis=1),
}


def stump(rng):
    nodes = blank_nodes(3)
    nodes[0] = (rng.normal(), rng.integers(2), 1, 0, 2, AT_MOST, 0)
    tree = Tree(nodes)
    tree.leaf_values[1:] = rng.normal(size=2)
    return tree


@pytest.mark.parametrize("link", ORACLES)
def test_a_sum_goes_through_its_link_in_predictions_and_over_a_grid(link):
    rng = np.random.default_rng(1)
    trees, x = [stump(rng) for _ in range(12)], rng.normal(size=(2, 30))
    n_columns = 3 if link == "softmax" else 1
    combination = LinkedSum(rng.random(12), rng.normal(size=n_columns), link)

    def oracle(x):
        sums = np.tile(combination.baseline, (x.shape[1], 1))
        for k, tree in enumerate(trees):
            sums[:, k % n_columns] += combination.weights[k] * tree.leaf_values[find_nodes(tree, x)]
        return ORACLES[link](sums)

    ensemble, grid = Ensemble.pack(trees), np.array([-1.0, 0.0, 1.0])
    np.testing.assert_allclose(combination.output(ensemble.totals(x, combination)), oracle(x))
    curves = combination.output(totals_over_grid(ensemble.expanded(), combination, x, 0, grid))
    for at, value in enumerate(grid):
        np.testing.assert_allclose(curves[:, at], oracle(np.array([np.full(30, value), x[1]])))


def test_extreme_log_odds_give_probabilities():
    combination = LinkedSum(np.ones(1), np.zeros(1), "logit")
    assert combination.output(np.array([[-1e4], [1e4]])).tolist() == [[1, 0], [0, 1]]
