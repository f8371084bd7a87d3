"""Grow a forest, on R's stream or on a stream per tree."""

from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from typing import Any

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.base.executors import map_on_executor
from rtree.base.threads import ordered_map, progress
from rtree.growing.forest.collect import Collector, Forest
from rtree.growing.forest.out_of_bag import BatchResult, evaluate_batch
from rtree.growing.forest.plan import ForestData, ForestPlan
from rtree.rcompat.random import independent_seed, resolve_seed

MOST_LEVELS_IN_R = 53

# Called with the number of trees before a batch, and its out-of-bag and test errors.
Trace = Callable[[int, Floats, Floats | None], None]


def grow_forest(
    data: ForestData,
    plan: ForestPlan,
    *,
    seed: int | None = None,
    n_jobs: int | None = None,
    executor: Any = None,
    first_tree: int = 0,
    trace: Trace | None = None,
) -> Forest:
    """Grow `plan.ntree` trees. `seed` is the user's argument, so None may mean R's stream.

    Where R has nothing to match (an executor, missing values, too many levels), the seed is
    drawn from its stream.
    `first_tree` numbers the streams, so that more trees for a seeded forest are new ones.
    """
    seed = resolve_seed(seed)
    if seed is None and why_r_cannot_grow(data.x, data.n_levels, executor):
        seed = independent_seed(None)
    batches: Any = (
        _on_r_stream(data, plan, n_jobs)
        if seed is None
        else _on_own_streams(data, plan, seed, first_tree, n_jobs, executor)
    )
    collector, done = Collector(data, plan), 0
    with progress(plan.ntree, "tree") as advance, closing(batches):
        for result in batches:
            errors, test_errors = collector.add(result)
            if trace is not None:
                trace(done, errors, test_errors)
            done += len(errors)
            advance(len(errors))
    return collector.finish(seed, n_jobs)


def why_r_cannot_grow(x: Floats, n_levels: Ints, executor: Any) -> str:
    """Name what R's randomForest does not take, or nothing if it could make this fit."""
    if np.isnan(x.min()):
        return "missing predictors"
    if n_levels.max() > MOST_LEVELS_IN_R:
        return f"factor of over {MOST_LEVELS_IN_R} levels"
    return "" if executor is None else "executor"


def _on_r_stream(data: ForestData, plan: ForestPlan, n_jobs: int | None) -> Iterator[BatchResult]:
    """Grow on this thread, in turn, while others evaluate the finished trees."""
    from rtree.growing.forest.r_stream.batches import grow_batches
    from rtree.growing.forest.r_stream.tree_buffer import correct_cuts

    evaluate = partial(evaluate_batch, data=data, plan=plan, targets=data.targets(), as_r=True)
    with closing(grow_batches(data, plan)) as batches:
        for result in ordered_map(evaluate, batches, n_jobs):
            correct_cuts(result.batch.trees.packed.nodes)
            yield result


def _on_own_streams(
    data: ForestData,
    plan: ForestPlan,
    seed: int,
    first_tree: int,
    n_jobs: int | None,
    executor: Any,
) -> Iterator[BatchResult]:
    from rtree.growing.forest.parallel.job import Job, batch_streams

    job = Job.prepare(data, plan, n_jobs)
    tasks = batch_streams(data, plan, seed, first_tree)
    if executor is None:
        return ordered_map(job.run, tasks, n_jobs)
    return map_on_executor(executor, job, tasks)
