"""Parallel trees against a slow search of every split."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import rtree as rt
from rtree.base.jit import kernel
from rtree.growing.forest.parallel.grouping import FEW_ROWS, add_up_by_key, make_groups
from rtree.growing.forest.parallel.screening import FEWEST_ROWS_TO_SCREEN
from rtree.trees.routing import find_nodes


def impurity(y, w):
    """Weighted squared error. For one-hot classes that is the Gini impurity."""
    return (w[:, None] * (y - np.average(y, axis=0, weights=w)) ** 2).sum()


def gain(y, w, left):
    return impurity(y, w) - impurity(y[left], w[left]) - impurity(y[~left], w[~left])


def every_split(values, is_factor):
    distinct = np.unique(values)
    if not is_factor:
        return [values <= cut for cut in distinct[:-1]]
    subsets = (s for size in range(1, len(distinct)) for s in combinations(distinct, size))
    return [np.isin(values, subset) for subset in subsets]


def rows_by_node(tree, x):
    reaches = np.zeros((tree.n_nodes, x.shape[1]), dtype=bool)
    reaches[find_nodes(tree, x), np.arange(x.shape[1])] = True
    parents = tree.parents()
    for node in range(tree.n_nodes - 1, 0, -1):
        reaches[parents[node]] |= reaches[node]
    return reaches


def random_frame(rng, n_rows, n_classes):
    frame = pd.DataFrame(
        {"a": rng.normal(size=n_rows), "b": rng.integers(4, size=n_rows), "c": rng.random(n_rows)}
    ).round({"c": 1})
    signal = frame["a"] + frame["b"] % 2 + rng.normal(size=n_rows)
    frame["y"] = (
        pd.qcut(signal, n_classes, labels=list("pqrst"[:n_classes])) if n_classes else signal
    )
    return frame


@pytest.mark.parametrize(
    ("n_classes", "classwt"), [(0, None), (2, None), (2, [1, 3]), (5, None), (3, [1, 2, 5])]
)
def test_every_split_is_the_best_one(n_classes, classwt):
    rng = np.random.default_rng(n_classes)
    frame = random_frame(rng, 120, n_classes)
    if n_classes <= 2 and classwt is None:
        frame["g"] = pd.Categorical(rng.integers(4, size=len(frame)))
    mtry = frame.shape[1] - 1
    fit = rt.randomForest(
        "y ~ .", frame, ntree=2, mtry=mtry, classwt=classwt, keep_inbag=True, seed=5
    )
    x, codes = fit.training.x, fit.training.y
    y = np.eye(n_classes)[codes.astype(int)] if n_classes else codes[:, None]
    row_weights = np.ones(len(y))
    if classwt is not None:
        row_weights = y @ (np.array(classwt) / sum(classwt) * len(y) / y.sum(axis=0))

    decrease = np.zeros(mtry)
    for tree, counts in zip(fit.trees, fit.inbag_counts, strict=True):
        reaches = rows_by_node(tree, x) & (counts > 0)
        for node, rows in enumerate(reaches):
            own_y, w = y[rows], (counts * row_weights)[rows]
            if tree.is_leaf[node]:
                mean = np.average(own_y, axis=0, weights=w)
                predicted = tree.nodes["cut"][node]
                assert (mean[int(predicted)] if n_classes else predicted) == pytest.approx(
                    max(mean)
                )
                continue
            chosen = gain(own_y, w, reaches[tree.children(node)[0]][rows])
            splits = (s for v in range(mtry) for s in every_split(x[v, rows], v == 3))
            assert chosen == pytest.approx(max(gain(own_y, w, s) for s in splits), abs=1e-9)
            decrease[tree.nodes["variable"][node]] += chosen / 2
    np.testing.assert_allclose(fit.impurity_decrease, decrease, rtol=1e-8)


@pytest.mark.parametrize("n_classes", [2, 4])
def test_rows_with_missing_values_are_routed_as_they_were_divided(n_classes):
    rng = np.random.default_rng(7)
    frame = random_frame(rng, 300, n_classes)
    frame["few"] = pd.Categorical(rng.integers(4, size=300))
    frame["many"] = pd.Categorical(rng.integers(30, size=300))
    gappy = ["b", "c", "few", "many"]
    frame[gappy] = frame[gappy].mask(rng.random((300, 4)) < 0.25)
    fit = rt.randomForest("y ~ .", frame, ntree=10, mtry=5, keep_inbag=True, seed=1)
    predicted = fit.trees.leaf_values(fit.trees.leaves(fit.training.x))
    assert ((predicted == fit.training.y) | (fit.inbag_counts == 0)).all()


@pytest.mark.parametrize("share", [0.02, 0.5])
def test_screening_a_large_node_never_loses_its_best_cut(share):
    rng, n_rows = np.random.default_rng(0), 8 * FEWEST_ROWS_TO_SCREEN
    frame = pd.DataFrame(rng.normal(size=(n_rows, 3)), columns=list("abc")).round({"c": 2})
    frame["y"] = rng.random(n_rows) < share
    options = {"ntree": 300, "mtry": 3, "maxnodes": 2, "keep_inbag": True, "seed": 1}
    fit = rt.randomForest("y ~ .", frame, **options)
    x, y = fit.training.x, fit.training.y

    def score(left_weight, left_sum, w):
        with np.errstate(invalid="ignore", divide="ignore"):
            excess = left_sum * w.sum() - (w @ y) * left_weight
            return np.nan_to_num(excess**2 / (left_weight * (w.sum() - left_weight)))

    sides = np.concatenate([values <= np.unique(values)[:, None] for values in x]).astype(float)
    for tree, w in zip(fit.trees, fit.inbag_counts.astype(float), strict=True):
        left = w * (find_nodes(tree, x) == 1)
        best = score(sides @ w, sides @ (w * y), w).max()
        assert score(left.sum(), left @ y, w) == pytest.approx(best)


@kernel
def group(keys, amounts, n_rows, n_keys, groups):
    return add_up_by_key(keys, amounts, n_rows, n_keys, groups)


@pytest.mark.parametrize("n_rows", [1, 5, FEW_ROWS, FEW_ROWS + 1, 700])
def test_grouping_equals_sorting(n_rows):
    rng, groups = np.random.default_rng(n_rows), make_groups(n_rows)
    for n_keys in (1, 3, 64, 65, 5000, 10**6, 2**32 - 1):
        keys = rng.choice(rng.integers(n_keys, size=n_rows), n_rows + FEW_ROWS).astype(np.uint32)
        amounts = rng.integers(1, 9, n_rows)
        distinct, position = np.unique(keys[:n_rows], return_inverse=True)
        n_groups = group(keys, amounts, n_rows, n_keys, groups)
        assert groups.keys[:n_groups].tolist() == distinct.tolist()
        assert groups.sums[:n_groups].tolist() == np.bincount(position, amounts).tolist()


def test_ties_between_cuts_and_classes_are_fair():
    options = {"ntree": 2000, "replace": False, "maxnodes": 2, "seed": 1}
    mirrored = pd.DataFrame({"x": [1, 2, 3, 4], "y": list("abba")})
    cuts = [
        t.nodes["cut"][0] for t in rt.randomForest("y ~ x", mirrored, sampsize=4, **options).trees
    ]
    assert np.mean(np.array(cuts) == 1.5) == pytest.approx(0.5, abs=0.04)

    tied = pd.DataFrame({"x": [1, 1, 1, 2], "y": list("abca")})
    shares = rt.randomForest("y ~ x", tied, sampsize=4, **options).predict(tied[:1], type="prob")
    np.testing.assert_allclose(shares, 1 / 3, atol=0.04)


def test_maxnodes_keeps_the_best_splits():
    x = np.arange(80.0)
    frame = pd.DataFrame({"x": x, "y": x % 2 / 100 + 1000 * (x >= 40) + 10 * (x >= 60)})
    fit = rt.randomForest("y ~ x", frame, ntree=1, maxnodes=3, replace=False, sampsize=80, seed=1)
    tree = fit.trees[0]
    assert sorted(tree.nodes["cut"][~tree.is_leaf]) == [39.5, 59.5]


def test_cuts_divide_adjacent_and_huge_doubles():
    x = [1.0, np.nextafter(1.0, 2), np.nextafter(np.nextafter(1.0, 2), 2), 1e308, 1.7e308]
    frame = pd.DataFrame({"x": x, "y": list("ababa")})
    fit = rt.randomForest("y ~ x", frame, ntree=3, replace=False, sampsize=5, seed=1)
    assert fit.predict(frame).tolist() == list("ababa")


@pytest.mark.parametrize("replace", [True, False])
@pytest.mark.parametrize("weighted", [True, False])
def test_samples_follow_strata_and_weights(replace, weighted):
    iris = rt.data("iris")
    weights = np.tile([1.0, 9.0], 75) if weighted else None
    options = {"replace": replace, "weights": weights, "keep_inbag": True, "seed": 2}
    counts = rt.randomForest("Species ~ .", iris, sampsize=[2, 3, 4], **options).inbag_counts
    assert (counts.reshape(500, 3, 50).sum(axis=2) == [2, 3, 4]).all()
    assert (counts.max() > 1) == replace
    assert counts[:, 1::2].sum() / counts.sum() == pytest.approx(0.9 if weighted else 0.5, abs=0.03)
