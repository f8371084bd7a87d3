"""A seed gives one forest, wherever its trees are grown."""

import multiprocessing
import os
import warnings
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

import rtree as rt
from rtree.growing.forest import grow
from rtree.growing.forest.collect import Collector

CHURN = rt.data("mlc_churn")


def fit(**options):
    return rt.randomForest("churn ~ .", CHURN, ntree=240, localImp=True, seed=11, **options)


@pytest.fixture(scope="module")
def on_one_thread():
    return fit(n_jobs=1)


def assert_same(one, other):
    for ours, theirs in zip(one.trees.packed, other.trees.packed, strict=True):
        assert ours.tobytes() == theirs.tobytes()
    for name in ("err_rate", "votes", "importance", "importanceSD", "localImportance"):
        np.testing.assert_array_equal(getattr(one, name), getattr(other, name))


def test_threads(on_one_thread):
    assert_same(fit(n_jobs=3), on_one_thread)
    with ThreadPoolExecutor(2) as pool:
        assert_same(fit(executor=pool), on_one_thread)


class CountingPool(ProcessPoolExecutor):
    tasks = with_data = 0

    def submit(self, function, name, job, task):
        self.tasks += 1
        self.with_data += job is not None
        return super().submit(function, name, job, task)


def test_a_process_pool_gets_the_data_with_few_of_its_tasks(on_one_thread):
    with CountingPool(2, mp_context=multiprocessing.get_context("spawn")) as pool:
        assert_same(fit(executor=pool), on_one_thread)
    assert pool.with_data < pool.tasks / 2


@pytest.mark.slow
def test_a_dask_cluster_that_loses_its_workers(on_one_thread, monkeypatch):
    from distributed import Client, LocalCluster

    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, Client(cluster) as client:
        assert_same(fit(executor=client), on_one_thread)
        with warnings.catch_warnings(action="error", category=UserWarning):  # of a large graph
            rt.randomForest("churn ~ .", pd.concat([CHURN] * 12), ntree=2, executor=client)
        doomed = []

        class KillingCollector(Collector):
            def add(self, scored):
                while doomed:
                    os.kill(doomed.pop(), 9)
                return super().add(scored)

        monkeypatch.setattr(grow, "Collector", KillingCollector)
        doomed += client.run(os.getpid).values()
        assert_same(fit(executor=client), on_one_thread)
        assert not doomed


def test_an_executor_never_grows_on_rs_stream():
    iris, seeds = rt.data("iris"), []
    with ThreadPoolExecutor(1) as pool:
        for _ in range(2):
            rt.set_seed(1)
            seeds.append(rt.randomForest("Species ~ .", iris, ntree=5, executor=pool).seed)
    assert seeds[0] == seeds[1] is not None


def test_anything_else_is_refused():
    with pytest.raises(TypeError, match="executor must be"):
        fit(executor="dask")
