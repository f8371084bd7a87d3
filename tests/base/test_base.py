"""Argument checks, the kernel cache and the thread pool."""

import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import rtree as rt
from rtree.base.arguments import check_count, check_flag, check_number
from rtree.base.threads import ordered_map


def test_an_unknown_argument_names_the_nearest():
    with pytest.raises(TypeError, match=r"no argument 'ntrees'\. Did you mean 'ntree'"):
        rt.randomForest("Species ~ .", rt.data("iris"), ntrees=5)


@pytest.mark.parametrize(
    ("check", "value"),
    [
        (check_count, 2.5),
        (check_count, -1),
        (check_count, 10**400),
        (check_number, float("nan")),
        (check_flag, "FALSE"),
    ],
)
def test_bad_values_are_named(check, value):
    with pytest.raises(rt.ArgumentError, match="size must be"):
        check("size", value)


def test_a_generic_refuses_what_is_not_a_fit():
    with pytest.raises(TypeError, match="does not apply to a DataFrame"):
        rt.prune(rt.data("iris"))


def test_results_come_in_order_and_a_failure_cancels_the_rest():
    second_done, started = threading.Event(), []

    def task(item):
        started.append(item)
        if item == 0:
            second_done.wait(10)
        second_done.set()
        return 1 / (3 - item)

    results = ordered_map(task, range(1000), n_jobs=2)
    assert [next(results) for _ in range(3)] == [1 / 3, 1 / 2, 1]
    with pytest.raises(ZeroDivisionError):
        next(results)
    assert len(started) < 10


@pytest.mark.slow
def test_the_cache_follows_imports_and_survives_damage(tmp_path, monkeypatch):
    monkeypatch.delenv("RTREE_COMPILE")
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("PYTHONPATH", str(Path(rt.__file__).parents[1]))
    callee = "from rtree.base.jit import subroutine\n@subroutine\ndef inner():\n    return {}\n"
    (tmp_path / "caller.py").write_text(
        "from rtree.base.jit import kernel\nfrom rtree.callee import inner\n"
        "@kernel\ndef outer():\n    return inner()\n"
    )

    def run(returned):
        (tmp_path / "callee.py").write_text(callee.format(returned))
        script = "import rtree; rtree.__path__.append('.'); import caller; print(caller.outer())"
        done = subprocess.run(
            [sys.executable, "-Bc", script], cwd=tmp_path, capture_output=True, text=True
        )
        return done.stdout.strip(), "compiling" in done.stderr

    assert run(1) == ("1", True)
    assert run(1) == ("1", False)
    assert run(2) == ("2", True)
    for entry in (tmp_path / "cache").rglob("*.nbc"):
        entry.write_bytes(entry.read_bytes()[:100])
    assert run(2) == ("2", True)


def test_a_task_may_itself_use_threads_and_a_failure_spoils_no_later_call():
    def inner_sum(count):
        return sum(ordered_map(abs, range(count), n_jobs=2))

    with pytest.raises(ZeroDivisionError):
        list(ordered_map(lambda n: 1 / n, range(9), n_jobs=2))
    for _ in range(2):
        assert list(ordered_map(inner_sum, range(6), n_jobs=2)) == [0, 0, 1, 3, 6, 10]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_idle_threads_end_before_a_fork():
    script = """
import os, threading
from rtree.base.threads import ordered_map
list(ordered_map(abs, range(9), n_jobs=2))
assert threading.active_count() > 1
os.fork() or os._exit(0)
assert threading.active_count() == 1
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=60)
