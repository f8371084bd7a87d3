import numpy as np
import pandas as pd
import pytest

import rtree as rt
from rtree.trees.combination import LinkedSum
from rtree.trees.small_trees import add_small_trees, can_add_small_trees


@pytest.mark.parametrize("seed", [None, 1])
@pytest.mark.parametrize(("response", "n_trees"), [("y", 203), ("k", 6)])
def test_sums_are_those_of_the_walk(response, n_trees, seed):
    rng, n = np.random.default_rng(0), 1500
    a, b = rng.normal(size=(2, n))
    f = pd.Categorical(rng.integers(9, size=n))
    data = pd.DataFrame({"a": a, "b": b.round(), "f": f}).mask(rng.random((n, 3)) < 0.1)
    data["y"] = np.sin(9 * a) + b + f.codes % 2 + data["a"].isna()
    data["k"] = pd.qcut(data["y"], 3, labels=list("uvw"))
    rt.set_seed(1)
    options = {"n_trees": n_trees, "interaction_depth": 12, "n_minobsinnode": 2, "seed": seed}
    fit = rt.gbm(f"{response} ~ a + b + f", data=data, **options)
    rt.set_seed(None)
    trees, x, n_columns = fit.trees, fit.training.x.copy(), fit.plan.n_columns
    nodes = trees.packed.nodes[~trees.packed.is_leaf]
    cuts = np.unique(nodes["cut"][nodes["variable"] == 0])
    assert len(cuts) > 254 or seed or response == "k"
    x[0, : len(cuts) + 2] = [*cuts, -np.inf, np.inf]

    totals = np.full((n_columns, n), 0.3)
    assert can_add_small_trees(trees, n)
    add_small_trees(trees, x, totals, 2)
    steps = LinkedSum(np.ones(len(trees)), np.zeros(n_columns), "identity")
    np.testing.assert_array_equal(totals.T, trees.totals(x, steps, start=0.3))
