import numpy as np
import pandas as pd
import pytest

from rtree.trees.structure import SPREAD, STOP
from tests.trees.random_trees import ALL_FALLBACKS, chain_fit, random_fit, random_frame


def error(fit, to_cut, frame):
    guess = fit.with_leaves(to_cut).predict(frame)
    return round(((guess - frame.y) ** 2 if frame.y.dtype == float else guess != frame.y).sum(), 9)


def post_pruned(fit, frame):
    to_cut = fit.tree.is_leaf
    for node in fit.tree.preorder()[::-1]:
        if not to_cut[node]:
            before, to_cut[node] = error(fit, to_cut, frame), True
            to_cut[node] = error(fit, to_cut, frame) <= before
    return fit.with_leaves(to_cut)


def pre_pruned(fit, frame):
    to_cut = np.ones(fit.tree.n_nodes, bool)
    for node in fit.tree.preorder():
        if fit.tree.children(node):
            before, to_cut[node] = error(fit, to_cut, frame), False
            to_cut[node] = error(fit, to_cut, frame) >= before
    return fit.with_leaves(to_cut)


@pytest.mark.parametrize("fallbacks", [(0, 1, STOP), (SPREAD,), ALL_FALLBACKS])
@pytest.mark.parametrize("classes", [0, 2])
def test_both_prunings_equal_trying_each_node_with_predict(classes, fallbacks):
    sizes = set()
    for seed in range(5):
        fit = random_fit(seed, 12, classes, fallbacks)
        # Random splits help little on fresh rows, so some training rows are mixed in.
        frame = pd.concat([random_frame(seed, classes=classes), random_frame(77, 40, classes, 0.3)])
        for pruned, oracle in (
            (fit.prune(validation=frame), post_pruned),
            (fit.pre_pruned(frame), pre_pruned),
        ):
            np.testing.assert_array_equal(pruned.tree.nodes, oracle(fit, frame).tree.nodes)
            sizes.add(pruned.n_leaves)
    assert len(sizes) > 3


def test_a_split_that_no_validation_row_reaches_goes():
    fit, frame = chain_fit(2000)
    assert fit.prune(validation=frame).n_leaves == fit.n_leaves
    assert fit.prune(validation=frame.head(1)).n_leaves == 1
    assert fit.pre_pruned(None) is fit
