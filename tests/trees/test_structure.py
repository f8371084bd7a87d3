"""Routing, collapsing and packing, against a walk of one row at a time."""

import numpy as np
import pytest

from rtree.trees.collapse import collapse
from rtree.trees.combination import Mean, Vote
from rtree.trees.ensemble import Ensemble
from rtree.trees.routing import find_nodes, find_shares
from rtree.trees.structure import (
    AT_MOST,
    BELOW,
    LEVELS,
    LINEAR,
    NODE,
    NOT_BELOW,
    RANKED_LEVELS,
    SPREAD,
    STOP,
    TERM,
    Tree,
    blank_nodes,
)

N_LEVELS = 4


def random_tree(rng, fallbacks):
    nodes, table, terms = [blank_nodes(1)[0].item()], [], []
    surrogates, bounds = [], [0]

    def random_split(kinds, first_child):
        kind, variable, start, n_children = rng.choice(kinds), rng.integers(3), 0, 2
        if kind == LINEAR:
            variable, start = 2, len(terms)
            terms.extend([(1.0, 0), (-0.5, rng.integers(1, 3))])
        elif kind in (LEVELS, RANKED_LEVELS):
            start, n_children = len(table), 3 if kind == LEVELS and first_child else 2
            table.extend(rng.integers(-1, n_children if kind == LEVELS else 4, N_LEVELS))
        return (
            rng.integers(3),
            variable,
            first_child,
            start,
            n_children,
            kind,
            rng.choice(fallbacks),
        )

    simple = [AT_MOST, BELOW, NOT_BELOW, LEVELS, RANKED_LEVELS]
    for node, _ in enumerate(nodes):
        if len(nodes) < 40 and rng.random() < 0.8:
            nodes[node] = random_split([*simple, LINEAR], len(nodes))
            nodes.extend([(rng.integers(3), 0, 0, 0, 0, 0, 0)] * nodes[node][4])
            surrogates.extend(random_split(simple, 0) for _ in range(rng.integers(3)))
        bounds.append(len(surrogates))
    table, bounds = np.array(table, np.int32), np.array(bounds, np.int32)
    return Tree(
        np.array(nodes, NODE), table, np.array(terms, TERM), np.array(surrogates, NODE), bounds
    )


def random_rows(rng):
    x = rng.integers(N_LEVELS, size=(3, 300)).astype(float)
    return np.where(rng.random(x.shape) < 0.2, np.nan, x)


def branch(tree, split, row):
    cut, variable, _, start, _, kind, _ = split.item()
    if kind == LINEAR:
        value = sum(c * row[v] for c, v in tree.terms[start : start + variable])
    else:
        value = row[variable]
    if np.isnan(value):
        return None
    if kind in (LEVELS, RANKED_LEVELS):
        value = tree.level_table[start + int(value)]
        if value < 0 or kind == LEVELS:
            return None if value < 0 else value
    return 0 if {BELOW: value < cut, NOT_BELOW: value >= cut}.get(kind, value <= cut) else 1


def walk(tree, row, weights, node=0):
    """Return {final node: share}. Without weights, SPREAD stops."""
    if tree.is_leaf[node]:
        return {node: 1.0}
    branches = (branch(tree, split, row) for split in (tree.nodes[node], *tree.surrogates_of(node)))
    taken = next((b for b in branches if b is not None), tree.nodes["fallback"][node])
    children = tree.children(node)
    if taken >= 0:
        return walk(tree, row, weights, children[taken])
    if taken == STOP or weights is None:
        return {node: 1.0}
    return {
        end: share * weights[child] / weights[children].sum()
        for child in children
        for end, share in walk(tree, row, weights, child).items()
    }


@pytest.mark.parametrize("seed", range(8))
def test_routing_and_collapsing(seed):
    rng = np.random.default_rng(seed)
    tree, x = random_tree(rng, [0, 1, STOP, SPREAD]), random_rows(rng)
    ends = find_nodes(tree, x)
    assert ends.tolist() == [next(iter(walk(tree, row, None))) for row in x.T]

    weights = rng.random(tree.n_nodes)
    rows, nodes, shares = find_shares(tree, x, weights)
    for i in range(40):
        found = dict(zip(nodes[rows == i], shares[rows == i], strict=True))
        assert found == pytest.approx(walk(tree, x[:, i], weights))

    smaller = collapse(tree, rng.random(tree.n_nodes) < 0.2)
    assert (find_nodes(smaller.tree, x) == smaller.moved_to[ends]).all()


def without_surrogates(tree):
    return Tree(tree.nodes, tree.level_table, tree.terms)


@pytest.mark.parametrize("n_trees", [7, 90])
def test_stopping_a_vote_early_changes_no_winner(n_trees):
    rng = np.random.default_rng(n_trees)
    trees = [without_surrogates(random_tree(rng, [0, 1])) for _ in range(n_trees // 3)]
    ensemble, x = Ensemble.pack(trees[k] for k in rng.integers(2, size=n_trees)), random_rows(rng)
    for weights in (np.ones(n_trees), rng.random(n_trees)):
        full, early = (
            ensemble.totals(x, Vote(weights, 3), until_decided=stop) for stop in (False, True)
        )
        assert early.sum() < full.sum()
        assert (early.argmax(axis=1) == full.argmax(axis=1)).all()


def test_an_ensemble_sums_its_trees():
    rng = np.random.default_rng(0)
    trees, x = [random_tree(rng, [0, 1]) for _ in range(6)], random_rows(rng)
    trees[2:] = map(without_surrogates, trees[2:])
    ensemble = Ensemble.pack([trees[0], Ensemble.pack(trees[1:])])
    values = np.array([tree.nodes["cut"][find_nodes(tree, x)] for tree in trees])
    weights = rng.random(6)
    assert (ensemble.leaf_values(ensemble.leaves(x)) == values).all()
    np.testing.assert_allclose(ensemble.totals(x, Mean(weights))[:, 0], weights @ values)
    assert (
        ensemble.totals(x, Vote(np.ones(len(ensemble)), 3))
        == (values[..., None] == np.arange(3)).sum(axis=0)
    ).all()


def test_nodes_are_numbered_as_in_r_until_that_would_overflow():
    def chain(depth):
        nodes = blank_nodes(2 * depth + 1)
        for node in range(0, 2 * depth, 2):
            nodes[node] = (0, 0, node + 1, 0, 2, AT_MOST, 0)
        return Tree(nodes)

    assert chain(3).numbers().tolist() == [1, 2, 3, 6, 7, 14, 15]
    assert chain(5000).numbers().tolist() == list(range(1, 10002))
