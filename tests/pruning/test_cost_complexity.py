from itertools import product

import numpy as np
import pandas as pd
import pytest

import rtree as rt
from rtree.pruning.cost_complexity import node_losses, nodes_to_cut, pruning_path
from rtree.trees.collapse import collapse
from tests.trees.random_trees import chain_fit, random_fit, random_frame


def subtrees(tree, node=0):
    """Return the leaves of every subtree that starts at `node`."""
    below = [subtrees(tree, child) for child in tree.children(node)]
    return [(node,), *(sum(choice, ()) for choice in product(*below) if below)]


def leaves_after(tree, to_cut):
    smaller = collapse(tree, to_cut)
    return set(smaller.kept[smaller.tree.is_leaf])


@pytest.mark.parametrize("seed", range(20))
def test_the_smallest_of_all_optimal_subtrees_is_found(seed):
    tree, rng = random_fit(seed, 9).tree, np.random.default_rng(seed)
    # Whole numbers make many exact ties, which the scale then blurs. Some gains are negative.
    whole = rng.integers(-(seed % 2), 4, tree.n_nodes)
    for node in range(tree.n_nodes - 1, -1, -1):
        whole[node] += whole[tree.children(node)].sum()
    scale, candidates = 0.1 * 10.0 ** rng.integers(-30, 30), subtrees(tree)
    path = pruning_path(tree, whole * scale)
    for twelfths in range(40):
        best = min(
            candidates, key=lambda c: (12 * whole[list(c)].sum() + twelfths * len(c), len(c))
        )
        alpha = twelfths / 12 * scale
        assert leaves_after(tree, nodes_to_cut(tree, whole * scale, alpha)) == set(best)
        row = np.flatnonzero(path.alpha <= alpha * (1 + 1e-12))[-1]
        assert path.n_leaves[row] == len(best)
        assert path.loss[row] / scale == pytest.approx(whole[list(best)].sum(), abs=1e-12)


@pytest.mark.parametrize("loss", ["impurity", "entropy", "risk"])
@pytest.mark.parametrize("seed", range(4))
def test_each_alpha_of_the_path_is_the_least_that_gives_its_tree(seed, loss):
    fit = random_fit(seed, 60, weighted=seed % 2)
    path = rt.cost_complexity_path(fit, loss)
    assert (path["alpha"].iloc[0], path["n_leaves"].iloc[-1]) == (0, 1)
    for row, (alpha, n_leaves, total) in enumerate(path.itertuples(index=False)):
        pruned = fit.prune(alpha=alpha, loss=loss)
        assert pruned.n_leaves == n_leaves
        assert node_losses(pruned.statistics, loss)[pruned.tree.is_leaf].sum() == pytest.approx(
            total
        )
        if row:
            assert fit.prune(alpha=alpha * (1 - 1e-7), loss=loss).n_leaves > n_leaves


@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error"])
def test_the_path_is_scikit_learns(criterion):
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    rng = np.random.default_rng(1)
    x, weights = rng.permutation(300).astype(float), rng.integers(512, 1536, 300) / 1024
    y = np.sin(x / 30) + rng.normal(size=300)
    settings = {"cp": -1, "minsplit": 2, "minbucket": 1, "maxdepth": 5, "xval": 0}
    learner = DecisionTreeRegressor
    if criterion != "squared_error":
        y, learner = np.where(y > 0, "a", "b"), DecisionTreeClassifier
        settings["parms"] = {"split": "gini" if criterion == "gini" else "information"}
    fit = rt.rpart("y ~ x", data=pd.DataFrame({"x": x, "y": y}), weights=weights, **settings)
    theirs = learner(criterion=criterion, max_depth=5).cost_complexity_pruning_path(
        x[:, None], y, weights
    )
    path = rt.cost_complexity_path(fit)
    assert len(path) > 8
    np.testing.assert_allclose(path["alpha"], theirs.ccp_alphas, rtol=1e-9)
    np.testing.assert_allclose(path["loss"], theirs.impurities, rtol=1e-9)


def test_small_gains_survive_beside_huge_ones():
    frame = pd.DataFrame({"x": range(4), "y": [0, 1e-6, 1e9, 1e9]})
    fit = rt.rpart("y ~ x", data=frame, cp=0, minsplit=2, xval=0)
    assert fit.prune(alpha=0).n_leaves == 3


def test_a_tree_thousands_of_levels_deep():
    fit, _ = chain_fit(3000)
    path = rt.cost_complexity_path(fit)
    assert path["n_leaves"].iloc[[0, -1]].tolist() == [3001, 1]
    assert fit.prune(alpha=path["alpha"].iloc[-1]).n_leaves == 1


@pytest.mark.parametrize("classes", [0, 3])
@pytest.mark.parametrize("seed", range(3))
def test_cross_validation_equals_pruning_and_predicting_each_fold(seed, classes):
    fit, frame = random_fit(seed, 10, classes), random_frame(seed, classes=classes)
    rt.set_seed(seed)
    path = rt.cost_complexity_path(fit, xval=3)
    rt.set_seed(seed)
    folds = (rt.sample(len(frame)) - 1) % 3
    alphas = path["alpha"].to_numpy()
    errors = np.zeros((len(path), len(frame)))
    for fold in range(3):
        grown, test = fit._regrown(fit.training.take(folds != fold)), frame[folds == fold]
        for row, alpha in enumerate([*np.sqrt(alphas[1:] * alphas[:-1]), 1e9]):
            guess = grown.prune(alpha=alpha).predict(test)
            errors[row, folds == fold] = guess != test.y if classes else (guess - test.y) ** 2
    np.testing.assert_allclose(path["cv_error"], errors.mean(axis=1))
    np.testing.assert_allclose(path["cv_se"], errors.std(axis=1) / len(frame) ** 0.5)

    means = errors.mean(axis=1).round(10)
    best = np.flatnonzero(means == means.min())[-1]
    simplest = np.flatnonzero(means <= means[best] + path["cv_se"][best])[-1]
    for rule, row in (("min", best), ("1se", simplest)):
        rt.set_seed(seed)
        assert fit.prune(alpha=rule, xval=3).n_leaves == path["n_leaves"][row]


def test_a_loaded_tree_cross_validates_on_data():
    fit, frame = random_fit(0), random_frame(0)
    with pytest.raises(rt.ArgumentError, match="data="):
        fit.without_training().prune(alpha="min")
    loaded = rt.cost_complexity_path(fit.without_training(), xval=4, seed=1, data=frame)
    assert loaded.equals(rt.cost_complexity_path(fit, xval=4, seed=1))
    with pytest.raises(rt.ArgumentError, match="weights"):
        random_fit(0, weighted=True).without_training().prune(alpha="min", data=frame)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "takes one of"),
        ({"alpha": 0, "validation": random_frame(0)}, "takes one of"),
        ({"alpha": -1}, "at least 0"),
        ({"alpha": "best"}, "'min', '1se'"),
        ({"alpha": 0, "loss": "gini"}, "'impurity'"),
        ({"alpha": 0, "loss": "entropy"}, "classification"),
        ({"alpha": "min", "xval": 1}, "at least 2"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(rt.ArgumentError, match=message):
        random_fit(0, classes=0).prune(**arguments)
