"""The array-level grower against slow, obvious oracles."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from rtree.growing.cart import batches, cp_table, folds
from rtree.growing.cart.batches import Grower
from rtree.growing.cart.class_levels import MOST_LEVELS_IN_FULL
from rtree.growing.cart.columns import prepare
from rtree.growing.cart.entries import ROW_BITS
from rtree.growing.cart.methods import anova_method, class_method, poisson_method
from rtree.growing.cart.trees import grow_tree
from rtree.models.cart.control import RpartControl
from rtree.trees.routing import find_nodes

STUMP = RpartControl(
    minsplit=2, minbucket=1, cp=-1.0, maxcompete=0, maxsurrogate=0, maxdepth=1
).limits


def numeric_columns(x):
    x = np.array(x, float, ndmin=2)
    return prepare(x, np.zeros(len(x), int), np.zeros(len(x), bool))


def quicksort(rows, key):
    if len(rows) <= 11:
        return sorted(rows, key=key)
    pivot = sorted(key(rows[at]) for at in (0, (len(rows) - 1) // 2, -1))[1]
    high = [at for at, row in enumerate(rows) if key(row) >= pivot]
    low = [at for at, row in enumerate(rows) if key(row) <= pivot][::-1]
    for a, b in zip(high, low, strict=False):
        if a < b and key(rows[a]) != key(rows[b]):
            rows[a], rows[b] = rows[b], rows[a]
    stop = max((at + 1 for at, row in enumerate(rows) if key(row) < pivot), default=0)
    start = min((at for at, row in enumerate(rows) if key(row) > pivot), default=len(rows))
    return quicksort(rows[:stop], key) + rows[stop:start] + quicksort(rows[start:], key)


def test_ties_fall_as_in_r():
    order = numeric_columns([2, 0, 1, 2, 1, 0, 0, 2, 1, 1, 2, 0, 1, 0, 2, 1]).orders[0] & ROW_BITS
    assert (order + 1).tolist() == [12, 2, 7, 6, 14, 5, 3, 9, 10, 13, 16, 4, 11, 8, 15, 1]


@pytest.mark.parametrize("n_distinct", [2, 10, 300, 20_000])
def test_ties_fall_as_in_the_plain_quicksort(n_distinct):
    keys = np.random.default_rng(n_distinct).integers(n_distinct, size=700)
    order = numeric_columns(keys).orders[0] & ROW_BITS
    assert order.tolist() == quicksort(list(range(700)), keys.__getitem__)


def test_a_pattern_that_defeats_quicksort_is_still_sorted():
    keys = np.abs(np.arange(-100_000, 100_000))
    order = numeric_columns(keys).orders[0] & ROW_BITS
    assert_array_equal(keys[order], np.sort(keys))
    assert_array_equal(np.sort(order), np.arange(len(keys)))


def impurity(kind, y, w):
    mean = np.average(y, weights=w)
    if kind == "anova":
        return (w * (y - mean) ** 2).sum()
    if kind == "poisson":
        return 2 * (w * y * np.log(np.where(y > 0, y, 1) / (mean or 1))).sum()
    shares = np.bincount(y.astype(int), w) / w.sum()
    shares = shares[shares > 0]
    return w.sum() * (shares * (1 - shares if kind == "gini" else -np.log(shares))).sum()


def method_for(kind, y, w):
    if kind == "anova":
        return anova_method(y, w)
    if kind == "poisson":
        return poisson_method(np.ones(len(y)), y, w, shrink=0)
    return class_method(y, int(y.max()) + 1, w, information=kind == "information")


def best_gain(kind, y, w, divisions):
    parts = (impurity(kind, y[d], w[d]) + impurity(kind, y[~d], w[~d]) for d in divisions)
    gain = impurity(kind, y, w) - min(parts)
    return gain / impurity(kind, y, w) if kind == "anova" else gain


@pytest.mark.parametrize("kind", ["gini", "information", "anova", "poisson"])
@pytest.mark.parametrize("seed", range(4))
def test_no_shortcut_misses_the_best_split(kind, seed):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(3, 300)).round(2)
    y = (x.sum(axis=0) + rng.normal(size=300) * 2).clip(0, 1 + seed % 2 * 3).round()
    w = rng.uniform(0.1, 3, 300) if seed > 1 else np.ones(300)
    split = grow_tree(numeric_columns(x), method_for(kind, y, w), STUMP).splits[0]
    cuts = (column < value for column in x for value in np.unique(column)[1:])
    assert split["improve"] == pytest.approx(best_gain(kind, y, w, cuts))

    codes = rng.integers(6, size=300)
    columns = prepare(codes[None] * 1.0, np.array([6]), np.array([False]))
    split = grow_tree(columns, method_for(kind, y, w), STUMP).splits[0]
    subsets = (s for size in (1, 2, 3) for s in itertools.combinations(range(6), size))
    assert split["improve"] == pytest.approx(
        best_gain(kind, y, w, (np.isin(codes, s) for s in subsets))
    )


@pytest.mark.parametrize("kind", ["gini", "information"])
@pytest.mark.parametrize("seed", range(4))
def test_the_bound_on_subsets_keeps_the_best_among_many_classes(kind, seed):
    rng = np.random.default_rng(seed)
    codes = rng.integers(10, size=(2, 400))
    y = np.where(rng.random(400) < seed / 4, codes[1] * 3, rng.integers(30, size=400))
    w = rng.integers(1, 12, 400) / 4 if seed % 2 else np.ones(400)
    columns = prepare(codes * 1.0, np.array([10, 11]), np.zeros(2, bool))
    split = grow_tree(columns, method_for(kind, y, w), STUMP).splits[0]
    subsets = (mask >> column & 1 == 1 for column in codes for mask in range(1, 512))
    assert split["improve"] == pytest.approx(best_gain(kind, y, w, subsets))


@pytest.mark.parametrize(("centre", "spread"), [(0, 1), (1e9, 1e-5), (0, 1e-120), (0, 1e120)])
@pytest.mark.parametrize("minbucket", [1, 7])
def test_bounds_change_no_regression_tree(centre, spread, minbucket):
    """A search that must rank every variable uses no bounds. Twin columns tie, but for rounding."""
    rng = np.random.default_rng(minbucket)
    numbers, codes = rng.normal(size=(3, 500)).round(1), rng.integers(5, size=(2, 500))
    y = centre + spread * (numbers[0] + codes[0] % 2 + rng.standard_t(2, 500)).round(1)
    x = np.vstack([numbers, -numbers, codes, 4 - codes])
    columns = prepare(x, np.repeat([0, 5], [6, 4]), np.zeros(10, bool))
    bounded, full = (
        grow_tree(columns, anova_method(y), RpartControl(2, minbucket, 0.0, rivals).limits).tree
        for rivals in (0, 9)
    )
    assert full.n_nodes > 50
    for field in ("variable", "cut", "first_child"):
        assert_array_equal(bounded.nodes[field], full.nodes[field])


@pytest.mark.parametrize("seed", range(5))
def test_the_bounded_search_comes_close_to_the_full_one(seed):
    """Cutting each level into identical twins leaves the best division the same."""
    rng = np.random.default_rng(seed)
    codes = rng.integers(12, size=600)
    y = np.array([rng.choice(4, p=shares) for shares in rng.dirichlet(np.ones(4), 12)[codes]])

    def gain(codes, y):
        columns = prepare(codes[None] * 1.0, np.array([codes.max() + 1]), np.array([False]))
        return grow_tree(columns, class_method(y, 4), STUMP).splits["improve"][0] / len(y)

    assert 12 <= MOST_LEVELS_IN_FULL < 24
    ratio = gain(np.append(codes, codes + 12), np.tile(y, 2)) / gain(codes, y)
    assert 0.95 < ratio < 1 + 1e-9


def test_copies_equal_repeated_rows():
    rng = np.random.default_rng(1)
    x, copies = rng.normal(size=(3, 2000)), rng.poisson(1, 2000)
    y = (x[0] * x[1] + rng.normal(size=2000) > 0) * 1
    limits, rows = RpartControl(2, 1, 0.0).limits, np.repeat(np.arange(2000), copies)
    counted = grow_tree(numeric_columns(x), class_method(y, 2), limits, copies)
    repeated = grow_tree(numeric_columns(x.take(rows, 1)), class_method(y[rows], 2), limits)
    assert counted.tree.n_nodes > 500
    assert_array_equal(counted.tree.nodes, repeated.tree.nodes)
    assert_array_equal(counted.where, np.where(copies, find_nodes(counted.tree, x), -1))


@pytest.fixture
def regression():
    rng = np.random.default_rng(2)
    x = rng.normal(size=(2, 400))
    method = anova_method(x[0] + rng.normal(size=400))
    return numeric_columns(x), method, RpartControl(4, 1, 0.0).limits, np.arange(400) % 5, 1


def test_a_huge_table_is_summed_by_differences(regression, monkeypatch):
    exact = cp_table.grow_with_table(*regression)[1]
    monkeypatch.setattr(cp_table, "MOST_ADDITIONS", 0)
    assert_allclose(cp_table.grow_with_table(*regression)[1], exact, rtol=1e-12)


def test_folds_that_are_grown_again_give_the_same_table(regression, monkeypatch):
    expected = cp_table.grow_with_table(*regression)[1]
    monkeypatch.setattr(folds, "_needs_earlier_trees", lambda jobs, largest: largest > 0)
    assert_array_equal(cp_table.grow_with_table(*regression)[1], expected)


def test_a_fold_ignores_gains_that_are_tiny_beside_earlier_ones():
    """One heavy pair of rows gives the whole tree a gain that dwarfs any in the last fold."""
    x, y = np.arange(42.0), np.repeat([0, 1], 21)
    weights, labels = np.ones(42), np.zeros(42, int)
    weights[[0, 41]], labels[[0, 41]] = 1e13, 1
    method = class_method(y, 2, weights)
    plan = folds.Folds.of(labels, method.weights)
    *_, last = folds.grow_with_folds(numeric_columns(x), method, RpartControl().limits, plan, 1)
    assert (last.folds, len(last.batch.nodes)) == (range(1, 2), 1)


def test_a_long_fit_can_be_stopped_between_nodes(regression):
    def interrupt(trees):
        assert 0 <= trees < 1
        raise KeyboardInterrupt

    columns, method, limits, *_ = regression
    with pytest.raises(KeyboardInterrupt):
        Grower(columns, method, limits).run(
            folds.new_jobs(1), np.empty(400, np.int32), report=interrupt
        )


@pytest.mark.parametrize("share_missing", [0, 0.02])
def test_dividing_by_bits_grows_the_same_tree(monkeypatch, share_missing):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(4, 900))
    method = class_method((x[0] * x[1] + rng.normal(size=900) > x[2]).astype(int), 2)
    x[rng.random(x.shape) < share_missing] = np.nan
    columns, limits = numeric_columns(x), RpartControl(cp=0.0, usesurrogate=0).limits
    copies = rng.poisson(1, 900)
    by_bytes = grow_tree(columns, method, limits, copies)
    monkeypatch.setattr(batches, "FEWEST_ROWS_FOR_BITS", 0)
    by_bits = grow_tree(columns, method, limits, copies)
    assert by_bits.tree.n_leaves > 10
    assert by_bits.splits.tolist() == by_bytes.splits.tolist()
