"""Threads, forks, Ctrl-C and the stated limits."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rtree as rt
from tests.contract.learners import LEARNERS, TREE_LEARNERS, customers, each, scores

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="forks, and reads /proc")

FORMULA = "y ~ age + calls + plan + size + paper"
SPARE_BYTES = 2**30
CPU_SECONDS = 5


def in_a_fork(task):
    """Run `task` in a forked child, which must end in time and without an exception."""
    child = multiprocessing.get_context("fork").Process(target=task)
    child.start()
    child.join(120)
    child.kill()
    assert child.exitcode == 0


# R's stream is one sequence for the whole process, so threads that share it take turns at random.
@pytest.mark.slow
@each([learner for learner in LEARNERS if not learner.name.endswith("on_rs_stream")])
def test_fits_from_several_threads_equal_fits_in_turn(learner):
    frames = [customers(seed=seed) for seed in range(4)]
    shared = learner(FORMULA, frames[0])

    def work(rows):
        return pd.concat([scores(learner(FORMULA, rows), rows), scores(shared, rows)])

    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(work, frames))
    assert all(result.equals(work(rows)) for result, rows in zip(together, frames, strict=True))


def test_threads_that_share_rs_stream_grow_sound_forests():
    rows = customers(missing=0)
    rt.set_seed(1)
    with ThreadPoolExecutor(4) as pool:
        forests = list(pool.map(lambda _: rt.randomForest(FORMULA, rows, ntree=40), range(4)))
    assert all((forest.predict(rows) == rows["y"]).mean() > 0.9 for forest in forests)
    assert len({forest.votes.to_numpy().tobytes() for forest in forests}) == 4


@on_linux
@each(LEARNERS)
def test_a_forked_child_fits_as_its_parent_does(learner):
    rows = customers()
    expected = scores(learner(FORMULA, rows), rows)

    def refit():
        assert scores(learner(FORMULA, rows), rows).equals(expected)

    in_a_fork(refit)


def forest_after_set_seed(formula, data):
    rt.set_seed(1)
    return rt.randomForest(formula, data, ntree=200)


ENDLESS_FITS = {
    "rpart": partial(rt.rpart, cp=0, minsplit=2, xval=200),
    "id3": rt.id3,
    "c45": rt.c45,
    "oblique_tree": partial(rt.oblique_tree, cp=0, minsplit=2),
    "forest": partial(rt.randomForest, ntree=200),
    "forest_on_rs_stream": forest_after_set_seed,
    "bagging": partial(rt.bagging, nbagg=200),
    "boosting": partial(rt.boosting, maxdepth=3),
}


@on_linux
@pytest.mark.parametrize("name", ENDLESS_FITS)
def test_ctrl_c_stops_a_fit_and_the_next_is_unharmed(name):
    fit, small = ENDLESS_FITS[name], customers(60)
    fit(FORMULA, small)  # compiles
    large = customers(20_000)

    def interrupt():
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
        started = time.process_time()
        with pytest.raises(KeyboardInterrupt):  # noqa: PT012
            while time.process_time() - started < CPU_SECONDS:
                fit(FORMULA, large)
        assert time.process_time() - started < 2
        assert (fit(FORMULA, small).predict(small, type="class") == small["y"]).mean() > 0.7

    in_a_fork(interrupt)


def under_caps(*tasks):
    """Check that each task is refused, with little memory and time to do it in."""

    def refuse():
        import resource

        in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (in_use + SPARE_BYTES,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS,) * 2)
        for task in tasks:
            with pytest.raises(rt.LimitError, match=r"\d"):
                task()

    in_a_fork(refuse)


def distinct(n_rows):
    labels = np.arange(n_rows).astype(str).astype(object) + "th"
    return pd.DataFrame({"x": np.arange(n_rows) / 2, "g": labels, "y": np.arange(n_rows) % 2 == 0})


@cache
def many_levels():
    return distinct(100_001)


@on_linux
@each(LEARNERS)
@pytest.mark.filterwarnings("ignore::rtree.base.errors.RtreeWarning")
def test_every_learner_refuses_a_formula_or_a_factor_past_its_limit(learner):
    rows = distinct(100)
    learner("y ~ x", many_levels().head(100))
    under_caps(
        lambda: learner(f"y ~ {'log(' * 1000}x{')' * 1000}", rows),
        lambda: learner("y ~ " + "x + " * 300_000 + "x", rows),
        lambda: learner("y ~ poly(x, 26)", rows),
        lambda: learner("y ~ I(x %in% 1:1e12)", rows),
        lambda: learner("y ~ g", many_levels()),
    )


@on_linux
@pytest.mark.parametrize("learner", [rt.rpart, rt.lm])
def test_the_costliest_formulas_are_refused(learner):
    """These take the parser, which every learner shares, longest to give up on."""
    wide = pd.DataFrame(np.eye(40)).assign(y=[True, False] * 20)
    under_caps(
        lambda: learner(f"y ~ {'log(' * 100_000}x{')' * 100_000}", distinct(100)),
        lambda: learner("y ~ .^40", wide),
    )


@on_linux
@each(TREE_LEARNERS)
def test_too_many_classes_are_refused(learner):
    under_caps(lambda: learner("g ~ x", distinct(1_001)))


@on_linux
@pytest.mark.filterwarnings("ignore::rtree.base.errors.RtreeWarning")
def test_results_too_large_to_hold_are_refused():
    rows, few = distinct(20_002), distinct(100)
    forest = rt.randomForest("y ~ x", distinct(2_000), ntree=100, seed=1)
    under_caps(
        lambda: rt.randomForest("y ~ x", rows, proximity=True),
        lambda: rt.randomForest(rows[["x"]]),
        lambda: forest.predict(rows, proximity=True),
        lambda: rt.randomForest("y ~ x", rows, ntree=100_000, keep_inbag=True),
        lambda: rt.randomForest("y ~ x", few, ntree=10**9),
        lambda: rt.bagging("y ~ x", few, nbagg=10**9),
        lambda: rt.boosting("y ~ x", few, mfinal=10**9),
        lambda: rt.glm("y ~ g", "binomial", rows),
        lambda: rt.table(rows["g"], rows["x"]),
    )
