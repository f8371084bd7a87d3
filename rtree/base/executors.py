"""Run a job's tasks on a Dask cluster, or on any `concurrent.futures.Executor`."""

import sys
import uuid
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError, Executor
from itertools import islice
from typing import Any, Protocol

from rtree.base.errors import UnknownArgumentError
from rtree.base.threads import TASKS_AHEAD_PER_THREAD, thread_count

MOST_LOSSES_IN_A_ROW = 3


class Job(Protocol):
    """What all tasks share. It is sent to each worker once."""

    def run(self, task: Any, /) -> Any:
        """Return a result, which is never None."""


# In a worker: the latest job that it was sent. It stays until the next one replaces it.
_held: dict[str, Job] = {}


def map_on_executor(executor: Any, job: Job, tasks: Iterable[Any]) -> Iterator[Any]:
    """Yield each task's result, in order."""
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
    """Scattered data go with the last worker that holds them, and are then sent again."""
    left, n_losses = deque(tasks), 0
    while left:
        client.submit(int, pure=False).result()  # waits for a worker, which scatter does not
        [shared] = client.scatter([job], hash=False)
        # Falling priority makes tasks finish in about the order in which they are collected.
        futures = deque(
            client.submit(type(job).run, shared, task, pure=False, priority=-number)
            for number, task in enumerate(left)
        )
        try:
            while futures:
                yield futures[0].result()
                futures.popleft().release()
                left.popleft()
                n_losses = 0
        except CancelledError:
            if (n_losses := n_losses + 1) > MOST_LOSSES_IN_A_ROW:
                raise
        finally:
            client.cancel([*futures, shared])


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
            result = future.result()
            if result is None:
                result = pool.submit(_run_held, name, job, task).result()
            pending.extend(islice(submissions, 1))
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
