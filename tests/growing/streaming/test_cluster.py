"""On a Dask cluster the rows stay on the workers, and the model is that of one machine."""

import os

import numpy as np
import pytest

import rtree as rt
from rtree.frame import batched_frame
from rtree.growing.streaming import cluster
from rtree.sources.dask_frames import DaskTable

pytestmark = pytest.mark.slow

MEMORY = "100kB"
GBM = {"n_trees": 3, "interaction_depth": 3, "seed": 1, "weights": "w", "subset": "w != 1"}


@pytest.fixture(scope="module")
def client():
    from distributed import Client, LocalCluster

    local = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with local, Client(local) as own:
        yield own


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Files of unequal lengths, one of them empty. Only the last has the level WY."""
    churn = rt.data("mlc_churn").iloc[:, [0, 3, 6, 18, 19]].astype({"state": str})
    churn = churn.iloc[np.argsort(churn["state"] == "WY", kind="stable")]
    churn["total_day_minutes"] = churn["total_day_minutes"].mask(np.arange(5000) % 11 == 0)
    churn["w"], path = np.arange(5000) % 4, tmp_path_factory.mktemp("parts")
    for number, rows in enumerate(np.split(np.arange(5000), [700, 700, 1933, 3001])):
        churn.iloc[rows].to_parquet(path / f"{number}.parquet", index=False)
    return path


@pytest.fixture(autouse=True)
def _rows_stay_and_sample_is_small(monkeypatch):
    monkeypatch.setattr(batched_frame, "MOST_SAMPLED_ROWS", 1000)
    for fetch in ("batches", "whole"):
        monkeypatch.setattr(DaskTable, fetch, lambda _: pytest.fail("The rows were fetched."))


def on_dask(folder):
    import dask.dataframe as dd

    return dd.read_parquet(folder)


def lose_a_worker_in_pass(number, client, monkeypatch):
    """Return a list that is emptied when the worker is killed."""
    submit, doomed, n_passes = cluster.ClusterTable._submit, [True], iter(range(1, 10**6))

    def submit_and_kill(table, *arguments):
        futures = submit(table, *arguments)
        if next(n_passes) == number and doomed.pop():
            home = next(iter(futures))
            os.kill(client.run(os.getpid, workers=[home])[home], 9)
        return futures

    monkeypatch.setattr(cluster.ClusterTable, "_submit", submit_and_kill)
    return doomed


def test_gbm_through_the_loss_of_a_worker(client, folder, monkeypatch):
    expected = rt.gbm("churn ~ .", data=folder, memory=MEMORY, **GBM)
    doomed = lose_a_worker_in_pass(18, client, monkeypatch)
    fit = rt.gbm("churn ~ .", data=on_dask(folder), memory=MEMORY, **GBM)
    assert not doomed
    assert fit.schema.predictors == expected.schema.predictors
    np.testing.assert_allclose(fit.errors, expected.errors, rtol=1e-12)
    rows = rt.read_data(folder)
    np.testing.assert_allclose(fit.predict(rows), expected.predict(rows), rtol=1e-12)
    assert not any(client.run(lambda: len(cluster._held)).values())


def test_errors_come_back_from_the_workers(client, folder):
    with pytest.raises(rt.DataError, match="missing values in 'total_day_minutes'"):
        rt.gbm("churn ~ .", data=on_dask(folder), memory=MEMORY, na_action="na_fail")
    changing = on_dask(folder).map_partitions(
        lambda part: part.assign(w=np.random.default_rng().random())
    )
    with pytest.raises(rt.DataError, match="changed while being read"):
        rt.gbm("churn ~ .", data=changing, memory=MEMORY)


def test_rpart_through_the_loss_of_a_worker(client, folder, monkeypatch):
    options = {"memory": MEMORY, "weights": "w", "xval": 3, "seed": 1, "maxdepth": 3}
    expected = rt.rpart("churn ~ .", folder, **options)
    doomed = lose_a_worker_in_pass(6, client, monkeypatch)
    fit = rt.rpart("churn ~ .", on_dask(folder), **options)
    assert not doomed
    assert repr(fit) == repr(expected)
    np.testing.assert_allclose(fit.cptable, expected.cptable, rtol=1e-12)
