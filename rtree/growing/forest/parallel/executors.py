"""Run a job's batches on a Dask cluster, or on any `concurrent.futures.Executor`."""

import sys
import uuid
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from itertools import islice
from typing import Any, Protocol

from rtree.base.errors import UnknownArgumentError
from rtree.base.threads import TASKS_AHEAD_PER_THREAD, thread_count


class Job(Protocol):
    """What all tasks share. It is sent to each worker once."""

    def run(self, task: Any, /) -> Any:
        """Return a result that is true as a condition."""


# In a worker: the latest job that it was sent. It stays until the next one replaces it.
_held: dict[str, Job] = {}


def map_on_executor(executor: Any, job: Job, tasks: Iterable[Any]) -> Iterator[Any]:
    """Yield each task's batch, in order."""
    distributed = sys.modules.get("distributed")
    if distributed is not None and isinstance(executor, distributed.Client):
        return _map_on_dask(executor, job, tasks)
    if isinstance(executor, Executor):
        return _map_on_pool(executor, job, tasks)
    raise UnknownArgumentError(
        "executor must be a dask.distributed.Client or a concurrent.futures.Executor, "
        f"not a {type(executor).__name__}."
    )


def _map_on_dask(client: Any, job: Job, tasks: Iterable[Any]) -> Iterator[Any]:
    # As a task's result, the job reaches each worker once, and the scheduler can rebuild it
    # even when every worker that held it is lost. Scattered data would be gone for good.
    shared = client.submit(_OpaqueJob(job), key=f"rtree-job-{uuid.uuid4().hex}")
    # Falling priority makes batches finish in about the order in which they are collected.
    futures = deque(
        client.submit(type(job).run, shared, task, pure=False, priority=-number)
        for number, task in enumerate(tasks)
    )
    try:
        while futures:
            yield futures[0].result()
            futures.popleft().release()
    finally:
        client.cancel([*futures, shared])


class _OpaqueJob:
    """A task that returns a job. Dask does not search it for futures, as it would an argument."""

    def __init__(self, job: Job) -> None:
        self._job = job

    def __call__(self) -> Job:
        return self._job


def _map_on_pool(pool: Executor, job: Job, tasks: Iterable[Any]) -> Iterator[Any]:
    """A pool cannot address its workers. The first tasks carry the job, one per worker; later ones
    only name it, and are sent again with the job if they meet a worker that lacks it.
    """
    name = uuid.uuid4().hex
    n_workers = getattr(pool, "_max_workers", None) or thread_count(None)
    submissions = (
        (task, pool.submit(_run_held, name, job if number < n_workers else None, task))
        for number, task in enumerate(tasks)
    )
    pending = deque(islice(submissions, n_workers * TASKS_AHEAD_PER_THREAD))
    try:
        while pending:
            task, future = pending.popleft()
            result = future.result() or pool.submit(_run_held, name, job, task).result()
            pending.extend(islice(submissions, 1))
            assert result is not None
            yield result
    finally:
        _held.pop(name, None)
        for _, future in pending:
            future.cancel()


def _run_held(name: str, job: Job | None, task: Any) -> Any:
    if job is not None:
        _held.clear()
        _held[name] = job
    job = job or _held.get(name)
    return None if job is None else job.run(task)
