"""Trees in compact records, against a walk of one row at a time."""

import numpy as np
import pytest

from rtree.growing.forest.batch import route_rows
from rtree.trees.combination import Mean
from rtree.trees.compact import LAST_VARIABLE, compacted, expanded, is_compact
from rtree.trees.ensemble import Ensemble
from rtree.trees.structure import AT_MOST, BELOW, NODE, STOP, Tree

VALUES = [-np.inf, -1.0, 0.0, 0.5, 1.0, np.inf]


def threshold_tree(rng, n_variables, most_nodes=200):
    nodes = [(0.0, 0, 0, 0, 0, 0, 0)]
    for node, _ in enumerate(nodes):
        if len(nodes) < most_nodes and rng.random() < 0.8:
            variable, fallback = rng.integers(n_variables), rng.integers(2)
            nodes[node] = (rng.choice(VALUES), variable, len(nodes), 0, 2, AT_MOST, fallback)
            nodes += [(rng.normal(), 0, 0, 0, 0, 0, 0) for _ in range(2)]
    return Tree(np.array(nodes, NODE))


def leaf_of(nodes, row):
    node = 0
    while nodes[node][4]:
        cut, variable, first_child, _, _, _, fallback = nodes[node]
        node = first_child + (fallback if np.isnan(row[variable]) else int(row[variable] > cut))
    return node


@pytest.mark.parametrize("n_variables", [1, 5, 70])
@pytest.mark.parametrize(("n_rows", "n_missing"), [(1, 0), (700, 0), (700, 500), (1700, 1)])
def test_every_row_reaches_its_leaf(n_variables, n_rows, n_missing):
    rng = np.random.default_rng(n_variables)
    trees = [threshold_tree(rng, n_variables, most) for most in (1, 3, 200, 200)]
    x = rng.choice(VALUES, (n_variables, n_rows))
    x[rng.integers(n_variables, size=n_missing), n_rows - 1 - np.arange(n_missing)] = np.nan
    expected = np.array(
        [[leaf_of(n, row) for row in x.T] for n in (t.nodes.tolist() for t in trees)]
    )
    ensemble, inbag = Ensemble.pack(trees), rng.integers(2, size=expected.shape, dtype=np.int32)
    assert is_compact(ensemble.packed)
    np.testing.assert_array_equal(ensemble.leaves(x), expected)
    np.testing.assert_array_equal(route_rows(ensemble, x, inbag).leaves, expected[inbag == 0])
    np.testing.assert_array_equal(
        ensemble.totals(x, Mean(np.ones(len(ensemble)))),
        ensemble.expanded().totals(x, Mean(np.ones(len(ensemble)))),
    )


def test_threads_divide_the_rows_without_changing_them(monkeypatch):
    monkeypatch.setattr("rtree.trees.ensemble.CELLS_IN_SHARED_CACHE", 0)
    monkeypatch.setattr("rtree.trees.ensemble.CELLS_IN_OWN_CACHE", 1000)
    rng = np.random.default_rng(0)
    ensemble = Ensemble.pack(threshold_tree(rng, 3) for _ in range(30))
    x = rng.choice([*VALUES, np.nan], (3, 5001))
    alone = ensemble.expanded()
    np.testing.assert_array_equal(ensemble.leaves(x, n_jobs=3), alone.leaves(x, n_jobs=1))
    np.testing.assert_array_equal(
        ensemble.totals(x, Mean(np.ones(len(ensemble))), n_jobs=3),
        alone.totals(x, Mean(np.ones(len(ensemble))), n_jobs=1),
    )


@pytest.mark.parametrize(
    ("field", "value"), [("kind", BELOW), ("fallback", STOP), ("variable", LAST_VARIABLE + 1)]
)
def test_one_tree_that_does_not_fit_keeps_all_in_full_records(field, value):
    rng = np.random.default_rng(1)
    trees = [threshold_tree(rng, 3) for _ in range(3)]
    assert expanded(compacted(trees[1])).nodes.tolist() == trees[1].nodes.tolist()
    trees[1].nodes[field][0] = value
    ensemble = Ensemble.pack([Ensemble.pack(trees[:1]), trees[1], Ensemble.pack(trees[2:])])
    assert not is_compact(ensemble.packed)
    assert [tree.nodes.tolist() for tree in ensemble] == [tree.nodes.tolist() for tree in trees]
