"""Workers start only when they may, and end with the process that started them."""

import os
import signal
import subprocess
import sys

import pytest

import rtree as rt
from rtree.base import compile_workers, cores, kernel_cache
from rtree.base.compile_workers import compiling_ahead, start_worker
from rtree.compiling.examples import EXAMPLES
from rtree.models.entry_point import likely_examples
from rtree.models.registry import LEARNERS

TREES = ("classification trees",)


@pytest.fixture
def started(tmp_path, monkeypatch):
    """The workers that get started, on four cores. Each only waits for its input to close."""
    workers = []

    def start(examples):
        workers.append(subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE))
        return workers[-1]

    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    monkeypatch.delenv("RTREE_COMPILE")
    monkeypatch.setattr(cores, "usable_cores", lambda: 4)
    monkeypatch.setattr(compile_workers, "start_worker", start)
    monkeypatch.setattr(compile_workers, "_tried", set())
    yield workers
    compile_workers.stop_workers(compile_workers._running)


def miss_a_kernel():
    with kernel_cache.Entry(start_worker, "", "", kernel_cache.PORTABLE).claimed(may_wait=True):
        pass


@pytest.mark.parametrize(("n_jobs", "count"), [(None, 2), (2, 1), (1, 0), (-4, 0)])
def test_workers_keep_within_n_jobs_and_start_once(started, n_jobs, count):
    with compiling_ahead(TREES, n_jobs), compiling_ahead(("ctree",), None):
        assert not started
        miss_a_kernel()
        miss_a_kernel()
    assert len(started) == count


@pytest.mark.parametrize(
    "forbid",
    [
        lambda patch: patch.setattr(cores, "usable_cores", lambda: 1),
        lambda patch: patch.setattr(kernel_cache, "is_writable", lambda folder: False),
        lambda patch: patch.setattr(sys, "executable", "/usr/bin/uwsgi"),
        lambda patch: patch.setenv("RTREE_COMPILE", "alone"),
        lambda patch: patch.setenv("RTREE_COMPILE", "never"),
    ],
)
def test_no_worker_starts_where_it_cannot_help(started, monkeypatch, forbid):
    forbid(monkeypatch)
    with compiling_ahead(TREES, None):
        miss_a_kernel()
    assert not started


def test_an_interrupt_stops_the_workers(started):
    def interrupted():
        with compiling_ahead(TREES, 2):
            miss_a_kernel()
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert [worker.returncode is None for worker in started] == [False]


def test_every_learner_names_examples_that_exist():
    rt.set_seed(1)
    named = {
        name for each in LEARNERS for seed in (None, 1) for name in likely_examples(each, seed)
    }
    assert {"forests", "gbm on R's stream"} < named <= set(EXAMPLES)


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_a_worker_runs_no_part_of_the_program_and_ends_when_that_is_killed(tmp_path):
    program = tmp_path / "program.py"
    program.write_text(
        "import os, signal, sys\n"
        "from rtree.base.compile_workers import start_worker\n"
        "print('the program ran', flush=True)\n"
        "worker = start_worker(['gbm'], output=sys.stdout, errors=sys.stdout)\n"
        "os.kill(os.getpid(), signal.SIGKILL)\n"
    )
    settings = {"NUMBA_CACHE_DIR": str(tmp_path), "PYTHONPATH": str(kernel_cache.PACKAGE.parent)}
    # The output ends only when the worker, which shares it, has ended too.
    done = subprocess.run(
        [sys.executable, program], env=os.environ | settings, stdout=subprocess.PIPE, timeout=100
    )
    assert (done.returncode, done.stdout) == (-signal.SIGKILL, b"the program ran\n")
