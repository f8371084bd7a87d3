"""Grow a forest, on R's stream or on a stream per tree."""

from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from typing import Any

import numpy as np

from rtree.base.arrays import Floats
from rtree.base.threads import ordered_map, progress
from rtree.growing.forest.collect import Collector, Forest
from rtree.growing.forest.out_of_bag import ScoredBatch, score_batch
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

    Where R has nothing to match (an executor, gaps, too many levels), its stream gives the seed.
    `first_tree` numbers the streams, so that more trees for a seeded forest are new ones.
    """
    seed = resolve_seed(seed)
    if seed is None and (executor is not None or not _r_can_grow(data)):
        seed = independent_seed(None)
    collector, done = Collector(data, plan), 0
    batches: Any = (
        _on_r_stream(data, plan, n_jobs)
        if seed is None
        else _on_own_streams(data, plan, seed, first_tree, n_jobs, executor)
    )
    with progress(plan.ntree, "tree") as advance, closing(batches):
        for scored in batches:
            errors, test_errors = collector.add(scored)
            if trace is not None:
                trace(done, errors, test_errors)
            done += len(errors)
            advance(len(errors))
    return collector.finish(seed, n_jobs)


def _r_can_grow(data: ForestData) -> bool:
    return data.n_levels.max() <= MOST_LEVELS_IN_R and not np.isnan(data.x.min())


def _on_r_stream(data: ForestData, plan: ForestPlan, n_jobs: int | None) -> Iterator[ScoredBatch]:
    """Grow on this thread, in turn, while others score the finished trees."""
    from rtree.growing.forest.r_stream.batches import grow_batches
    from rtree.growing.forest.r_stream.sapling import mend_cuts

    score = partial(score_batch, data=data, plan=plan, targets=data.targets(), as_r=True)
    with closing(grow_batches(data, plan)) as batches:
        for scored in ordered_map(score, batches, n_jobs):
            mend_cuts(scored.batch.trees.packed.nodes)
            yield scored


def _on_own_streams(
    data: ForestData,
    plan: ForestPlan,
    seed: int,
    first_tree: int,
    n_jobs: int | None,
    executor: Any,
) -> Iterator[ScoredBatch]:
    from rtree.growing.forest.parallel.executors import map_on_executor
    from rtree.growing.forest.parallel.job import Job, batch_streams

    job, tasks = Job.prepare(data, plan, n_jobs), batch_streams(data, plan, seed, first_tree)
    if executor is None:
        return ordered_map(job.run, tasks, n_jobs)
    return map_on_executor(executor, job, tasks)
