"""The thread pool: results in order, a progress bar, and a prompt answer to Ctrl-C."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import TypeVar

from rtree.base import cores
from rtree.base.errors import ArgumentError

Item = TypeVar("Item")
Result = TypeVar("Result")

SECONDS_BEFORE_PROGRESS = 2.0
# Enough to keep every thread busy while the caller works on a result; more only holds memory.
TASKS_AHEAD_PER_THREAD = 2

# Starting threads takes longer than a small fit, so the last pool is kept, under its size. The
# threads of a pool that is dropped end by themselves.
_idle_pools: dict[int, ThreadPoolExecutor] = {}


def _end_idle_threads() -> None:
    with suppress(KeyError):
        _idle_pools.popitem()[1].shutdown()


# Threads do not survive a fork, and Python warns of a fork that has any.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_end_idle_threads, after_in_child=_idle_pools.clear)


def thread_count(n_jobs: int | None) -> int:
    """Return the number of threads to use. None and -1 mean all usable cores, -2 all but one."""
    wanted = -1 if n_jobs is None else n_jobs
    if not hasattr(wanted, "__index__") or wanted == 0:
        raise ArgumentError(
            "n_jobs must be a number of threads, None or -1 for all cores, or -2 for all but one, "
            f"not {n_jobs!r}."
        )
    return int(wanted) if wanted > 0 else max(cores.usable_cores() + 1 + int(wanted), 1)


def ordered_map(
    task: Callable[[Item], Result], items: Iterable[Item], n_jobs: int | None = None
) -> Iterator[Result]:
    """Run `task` on each item across threads, and yield the results in the items' order.

    Items are drawn on the calling thread, a few ahead of the results. A call has a pool to itself,
    so calls from several threads, or from a task, never wait for each other.
    """
    threads = thread_count(n_jobs)
    if threads == 1:
        yield from map(task, items)
        return
    pool = _idle_pools.pop(threads, None) or ThreadPoolExecutor(threads, thread_name_prefix="rtree")
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(task, item))
            if len(pending) > threads * TASKS_AHEAD_PER_THREAD:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except BaseException:
        # A kernel cannot be interrupted, so Ctrl-C does not wait for the running ones.
        pool.shutdown(wait=False, cancel_futures=True)
        raise
    _idle_pools.clear()
    _idle_pools[threads] = pool


def run_all(task: Callable[[Item], None], items: Iterable[Item], n_jobs: int | None = None) -> None:
    """Like `ordered_map`, for tasks that write their results in place."""
    for _ in ordered_map(task, items, n_jobs):
        pass


def spans(total: int, size: int) -> list[range]:
    """Cut 0..total into consecutive ranges of at most `size`."""
    return [range(start, min(start + size, total)) for start in range(0, total, size)]


@contextmanager
def progress(total: int, unit: str) -> Iterator[Callable[[int], object]]:
    """Yield a function that advances a bar, shown once a job on a terminal or notebook is long."""
    if "ipykernel" not in sys.modules and not (sys.stderr and sys.stderr.isatty()):
        yield lambda steps: None
        return
    from tqdm import tqdm

    with tqdm(total=total, unit=unit, delay=SECONDS_BEFORE_PROGRESS, leave=False) as bar:
        yield bar.update
