from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import rtree as rt
from rtree.growing.forest.grow import grow_forest
from rtree.growing.forest.plan import ForestData, ForestPlan
from rtree.growing.forest.r_stream import batches
from rtree.trees.routing import find_nodes


def problem(x, y, n_levels=None, n_classes=2, **options):
    x, y = np.array(x, float, ndmin=2), np.array(y, float)
    n_levels = np.array(n_levels or [0] * len(x))
    defaults = {"ntree": 12, "mtry": 1, "nodesize": 1, "sample_sizes": np.array([len(y)])}
    cutoff = np.ones(n_classes) / max(n_classes, 1)
    return (
        ForestData(x=x, n_levels=n_levels, y=y, n_classes=n_classes),
        ForestPlan(cutoff=cutoff, importance=True, **defaults | options),
    )


def noisy_problem(seed, n_rows=512):
    """A power of two rows makes the class weights exactly 1."""
    rng = np.random.default_rng(seed)
    x = [rng.integers(0, n_values, n_rows) for n_values in (2, 7, 5, 40, 10**6)]
    return problem(x, x[1] % 2 + x[3] / 40 + rng.normal(size=n_rows) > 1, [2, 7, 0, 0, 0], mtry=2)


def outcome(data, plan, **how):
    rt.set_seed(1)
    return summary(grow_forest(data, plan, **how)), rt.runif(1)[0]


def summary(forest):
    arrays = [*forest.ensemble.packed, forest.oob.errors, forest.importance]
    return [array.tobytes() for array in [*arrays, forest.impurity_decrease]]


@pytest.mark.parametrize("seed", range(6))
def test_the_table_of_ranks_equals_the_scan_in_rs_order(seed, monkeypatch):
    data, plan = noisy_problem(seed, 2 ** (4 + 2 * seed))
    assert batches.class_weights(data.y.astype(int), 2, None).tolist() == [1, 1]
    by_table = outcome(data, plan)
    monkeypatch.setattr(batches, "MOST_LEVELS_ENUMERATED", 0)
    assert outcome(data, plan) == by_table


def test_threads_and_batch_size_change_nothing(monkeypatch):
    data, plan = noisy_problem(0)
    expected = outcome(data, plan, n_jobs=1)
    monkeypatch.setattr(batches, "trees_per_batch", lambda *sizes: 5)
    monkeypatch.setattr(batches, "LONG_TREE", 0)
    assert outcome(data, plan, n_jobs=3) == expected


def test_fits_from_several_threads_take_whole_turns():
    data, plan = noisy_problem(0)
    rt.set_seed(1)
    in_turn = [summary(grow_forest(data, plan)) for _ in range(4)]
    rt.set_seed(1)
    with ThreadPoolExecutor(4) as pool:
        at_once = list(pool.map(lambda _: summary(grow_forest(data, plan)), range(4)))
    assert sorted(at_once) == sorted(in_turn)


def test_an_interrupted_fit_releases_the_stream_unspent():
    def interrupt(*progress):
        raise KeyboardInterrupt

    rt.set_seed(1)
    with pytest.raises(KeyboardInterrupt):
        grow_forest(*noisy_problem(0), n_jobs=1, trace=interrupt)
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(rt.runif, 1).result(timeout=30) == pytest.approx([0.2655087])


def test_samples_that_can_never_be_split_are_refused():
    with pytest.raises(rt.DataError, match="Raise sampsize"):
        outcome(*problem([1, 2, 3, 4], [0, 0, 1, 1], sample_sizes=np.array([1])))


def test_one_useful_variable_among_many_constant_ones_is_found():
    x = np.zeros((3000, 4))
    x[1234] = [1, 2, 3, 4]
    rt.set_seed(1)
    forest = grow_forest(*problem(x, [0, 0, 1, 1], ntree=3))
    assert np.flatnonzero(forest.impurity_decrease).tolist() == [1234]


@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_a_cut_between_huge_values_does_not_overflow(n_classes):
    y = np.arange(48) % (n_classes or 2)
    data, plan = problem(1e308 + 3e307 * y, y, n_classes=n_classes)
    rt.set_seed(1)
    assert grow_forest(data, plan).oob.errors[-1, 0] == 0


@pytest.mark.parametrize("n_classes", [0, 2, 3])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_missing_value_follows_the_larger_child(n_classes, sign):
    y = np.repeat([0, 1, 2 if n_classes == 3 else 0], [8, 48, 8])
    data, plan = problem(sign * (y == 1), y, n_classes=n_classes, maxnodes=2)
    rt.set_seed(1)
    for tree in grow_forest(data, plan).ensemble:
        assert tree.nodes["cut"][find_nodes(tree, np.array([[np.nan]]))] == 1


def test_a_tree_can_be_thousands_of_levels_deep():
    n_rows = 4096
    options = {"ntree": 1, "replace": False, "sample_sizes": np.array([n_rows])}
    rt.set_seed(1)
    forest = grow_forest(*problem(np.arange(n_rows), np.arange(n_rows) % 2, **options))
    assert forest.ensemble[0].depths().max() == n_rows - 1
