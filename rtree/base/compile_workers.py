"""Processes that fill the kernel cache. numba compiles one function at a time, whatever the cores.

A worker is a new interpreter that runs `rtree.compiling.worker`: it is no fork, and never imports
the user's program. It ends when its standard input closes, so it cannot outlive this process.
"""

import atexit
import os
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from rtree.base import kernel_cache
from rtree.base.threads import thread_count

MOST_WORKERS = 2  # beside a call. Each takes a few hundred MB.

_running: list[subprocess.Popen[bytes]] = []
_starting: dict[int, threading.Lock] = {}  # by process, since a fork may inherit a held lock
_tried: set[Sequence[str]] = set()
_calls: list[tuple[tuple[str, ...], int | None]] = []


@contextmanager
def compiling_ahead(examples: tuple[str, ...], n_jobs: int | None) -> Iterator[None]:
    """If the block must compile, let spare cores help it, and then run the named examples."""
    call = examples, n_jobs
    _calls.append(call)
    try:
        yield
    except KeyboardInterrupt:
        stop_workers(_running)
        raise
    finally:
        _calls.remove(call)
        if _running:
            stop_workers(_running, only_finished=True)


def _start_for_calls() -> None:
    calls = _calls.copy()
    examples = next((examples for examples, _ in calls if examples), ())
    with _starting.setdefault(os.getpid(), threading.Lock()):
        stop_workers(_running, only_finished=True)
        if not examples or examples in _tried or _running or not _may_start():
            return
        if count := min(MOST_WORKERS, *(thread_count(n_jobs) - 1 for _, n_jobs in calls)):
            _tried.add(examples)
            with suppress(OSError):  # The call can do without them.
                _running.extend(start_worker(examples) for _ in range(count))


def _may_start() -> bool:
    # In a frozen or embedding program, sys.executable is that program.
    is_python = Path(sys.executable or "").name.lower().startswith("python")
    return is_python and os.environ.get("RTREE_COMPILE") != "alone"


def start_worker(
    arguments: Sequence[str],
    settings: dict[str, str] | None = None,
    output: Any = subprocess.DEVNULL,
    errors: Any = subprocess.DEVNULL,
) -> subprocess.Popen[bytes]:
    home = str(kernel_cache.PACKAGE.parent)
    path = [str(folder) for folder in sys.path if folder]
    own = {
        "PYTHONPATH": os.pathsep.join(path if home in path else [home, *path]),
        "RTREE_COMPILE": "alone",
    }
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "rtree.compiling.worker", *arguments],
        env=os.environ | own | (settings or {}),
        stdin=subprocess.PIPE,
        stdout=output,
        stderr=errors,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def stop_workers(workers: list[subprocess.Popen[bytes]], only_finished: bool = False) -> None:
    """End workers, and take them off the list. Entries are written whole, so none is spoiled."""
    for worker in [each for each in workers if not only_finished or each.poll() is not None]:
        with suppress(ValueError):  # Another thread has taken it.
            workers.remove(worker)
            with worker:
                worker.kill()


def _disown_workers() -> None:
    """A forked child must neither stop its parent's workers nor keep them alive."""
    while _running:
        with _running.pop() as worker:
            worker.returncode = 0


kernel_cache.on_missing.append(_start_for_calls)
atexit.register(stop_workers, _running)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown_workers)
