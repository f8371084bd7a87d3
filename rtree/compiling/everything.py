"""Compile every kernel, on all cores, for `rtree compile` and so for the wheel."""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from rtree.base import kernel_cache
from rtree.base.compile_workers import start_worker, stop_workers
from rtree.base.errors import FileError, RtreeError
from rtree.base.kernel_cache import PORTABLE, PRECOMPILED
from rtree.base.numba_internals import JIT_IS_DISABLED
from rtree.base.numba_internals.caching import target
from rtree.base.threads import thread_count
from rtree.compiling.examples import EXAMPLES


def compile_everything(native: bool, tell: Callable[[str], None]) -> None:
    if JIT_IS_DISABLED:
        raise RtreeError("NUMBA_DISABLE_JIT is set, so nothing can be compiled. Unset it.")
    folder, settings = _destination(tell), {}
    processor = PORTABLE if target().runs(PORTABLE) and not native else target()
    if processor == PORTABLE:
        settings = {"NUMBA_CPU_NAME": PORTABLE.name, "NUMBA_CPU_FEATURES": PORTABLE.features}
    tell(f"Compiling for {processor.name} into {folder}")
    start = time.monotonic()
    for count, name in enumerate(_run_examples(folder, settings), 1):
        tell(f"{count:2} of {len(EXAMPLES)}, {time.monotonic() - start:3.0f} s: {name}")
    if folder == PRECOMPILED:  # Other installations may share any other folder.
        for path in folder.iterdir():
            if path.suffix != ".nbc" or not kernel_cache.is_current(path):
                path.unlink(missing_ok=True)


def _destination(tell: Callable[[str], None]) -> Path:
    is_chosen = bool(os.environ.get("NUMBA_CACHE_DIR"))
    if not is_chosen and kernel_cache.is_writable(PRECOMPILED):
        return PRECOMPILED
    folder = kernel_cache.writable_folder()
    if folder is None:
        raise FileError(
            "No folder for the kernels can be written. Run this as the owner of "
            f"{PRECOMPILED.parent}, or set NUMBA_CACHE_DIR to a folder that you can write."
        )
    if not is_chosen:
        tell(f"{PRECOMPILED.parent} is read-only, so other users will not get these kernels.")
    return folder


def _run_examples(folder: Path, settings: dict[str, str]) -> Iterator[str]:
    """Yield the name of each example as it is finished."""
    workers: list[subprocess.Popen[bytes]] = []
    finished: set[str] = set()
    reading, writing = os.pipe()
    with open(reading, encoding="utf-8") as names, tempfile.TemporaryFile() as errors:
        try:
            with open(writing, "wb") as output:
                for _ in range(min(thread_count(None), len(EXAMPLES))):
                    arguments = ["--fill", str(folder), "--run", str(os.getpid()), *EXAMPLES]
                    workers.append(start_worker(arguments, settings, output, errors))
            for name in map(str.strip, names):
                if name in EXAMPLES and name not in finished:
                    finished.add(name)
                    yield name
            if any(worker.wait() for worker in workers):
                errors.seek(0)
                *_, last_line = ["", *errors.read().decode(errors="replace").splitlines()]
                raise RtreeError(f"A process stopped before it had compiled its share. {last_line}")
        finally:
            stop_workers(workers)
