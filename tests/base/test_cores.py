import os

import joblib
import pytest

import rtree as rt
from rtree.base import cores
from rtree.base.threads import thread_count


@pytest.fixture(autouse=True)
def forget_the_count():
    cores._count.cache_clear()
    yield
    cores._count.cache_clear()


def test_the_count_follows_joblib_s_variable(monkeypatch):
    assert thread_count(None) == joblib.cpu_count()
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    assert (thread_count(None), thread_count(-1), thread_count(3)) == (1, 1, 3)


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="This system has no affinity")
def test_the_count_follows_affinity():
    usual = os.sched_getaffinity(0)
    assert thread_count(None) == joblib.cpu_count()
    os.sched_setaffinity(0, {min(usual)})
    try:
        assert thread_count(None) == 1
    finally:
        os.sched_setaffinity(0, usual)


def test_negative_n_jobs_leave_cores_free_and_joblib_is_asked_once(monkeypatch):
    answers = iter([8])
    monkeypatch.setattr(joblib, "cpu_count", lambda: next(answers))
    assert [thread_count(n_jobs) for n_jobs in (None, -1, -2, -8, -99)] == [8, 8, 7, 1, 1]


@pytest.mark.parametrize("n_jobs", [0, 1.5, -1.5, "2"])
def test_n_jobs_is_a_whole_number_other_than_0(n_jobs):
    with pytest.raises(rt.ArgumentError, match="n_jobs"):
        thread_count(n_jobs)


def test_a_fit_takes_negative_n_jobs():
    iris = rt.data("iris")
    fits = [rt.randomForest("Species ~ .", iris, ntree=5, seed=1, n_jobs=n) for n in (1, -2)]
    assert fits[0].predict(iris, n_jobs=1).equals(fits[1].predict(iris, n_jobs=-2))
