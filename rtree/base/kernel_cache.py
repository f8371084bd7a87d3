"""Compiled kernels on disk: a file per signature, named by all that its code depends on.

Processes share a folder. One that finds a kernel claimed by another waits for it, and meanwhile
compiles any that are on offer.
"""

import hashlib
import os
import pickle
import platform
import re
import sys
import tempfile
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from rtree.base.errors import RtreeError

PACKAGE = Path(__file__).parents[1]
PRECOMPILED = PACKAGE / "precompiled"  # what `rtree compile` writes, and a wheel holds
SECONDS_BETWEEN_TRIES = 0.03
LONGEST_WAIT = 120  # seconds; the process that holds a claim may have been suspended

_OWN_IMPORT = re.compile(rb"^from (rtree[\w.]*) import", re.MULTILINE)
_NOT_COMPILED_IN = {"rtree.base.numba_internals.caching"}

# Called before this process compiles a kernel, or waits for one.
on_missing: list[Callable[[], None]] = []
# In a worker of `rtree compile`, the folder to fill. It takes nothing from the other caches.
being_filled: Path | None = None
_taking_offer = threading.Lock()


class Target(NamedTuple):
    """A processor, as LLVM names it."""

    name: str
    features: str

    def runs(self, other: "Target") -> bool:
        return set(filter(None, other.features.split(","))) <= set(self.features.split(","))


_X86_64_V3 = (
    "+avx,+avx2,+bmi,+bmi2,+cx16,+f16c,+fma,+lzcnt,+movbe,+popcnt,+sahf,"
    "+sse3,+sse4.1,+sse4.2,+ssse3,+xsave"
)
# For code that is to run on other machines.
PORTABLE = (
    Target("x86-64-v3", _X86_64_V3)
    if platform.machine().lower() in ("x86_64", "amd64")
    else Target("generic", "")
)


class Entry:
    """One signature of one function."""

    def __init__(
        self, function: Callable[..., Any], signature: str, toolchain: object, target: Target
    ) -> None:
        module = function.__module__
        self._label = f"{module}.{function.__name__.strip('<>')}"
        key = function.__qualname__, function.__code__.co_firstlineno, signature, toolchain
        targets = [target, PORTABLE] if target.runs(PORTABLE) and not being_filled else [target]
        self._names = [
            f"{self._label}.{source_digest(module)}.{_digest(repr((key, each)).encode())}.nbc"
            for each in targets
        ]
        self._signature = signature
        self._is_forbidden = os.environ.get("RTREE_COMPILE") == "never" and module.startswith(
            "rtree."
        )

    def load(self) -> Any:
        """Return what was saved, or None if it must be compiled."""
        for path in self._paths():
            with suppress(OSError, EOFError, pickle.UnpicklingError):
                return pickle.loads(path.read_bytes())
        if self._is_forbidden:
            raise RtreeError(
                f"RTREE_COMPILE is 'never', but {self._label} has not been compiled for this "
                f"numba, Python and processor. Run `rtree compile`. Its types: {self._signature}"
            )
        _announce()
        return None

    def save(self, data: bytes) -> None:
        self._write(".nbc", data)
        self._remove(".offer")

    def offer(self, job: bytes) -> None:
        """Leave a pickled function that compiles this entry, for `take_offer`."""
        if not self._exists():
            self._write(".offer", job)

    @contextmanager
    def claimed(self, may_wait: bool) -> Iterator[None]:
        """Keep other processes from compiling this entry too."""
        folder = None if self._exists() or not may_wait else writable_folder()
        if folder is None or self._is_forbidden:
            yield
            return
        _announce()
        for notify in on_missing:
            notify()
        give_up = time.monotonic() + LONGEST_WAIT
        with ExitStack() as held:
            while not try_lock(folder / self._names[0], held) and time.monotonic() < give_up:
                if not take_offer():
                    time.sleep(SECONDS_BETWEEN_TRIES)
            yield
        self._remove(".lock")

    def _paths(self) -> list[Path]:
        return [folder / name for name in self._names for folder in [*_caches(), PRECOMPILED]]

    def _exists(self) -> bool:
        return any(map(os.path.exists, self._paths()))

    def _write(self, suffix: str, data: bytes) -> None:
        if folder := writable_folder():
            draft = folder / f"{uuid.uuid4().hex}.tmp"
            try:
                draft.write_bytes(data)
                draft.replace((folder / self._names[0]).with_suffix(suffix))
            except OSError:  # A full disk costs the next run a compile, not this one its fit.
                if being_filled:
                    raise
            finally:
                draft.unlink(missing_ok=True)

    def _remove(self, suffix: str) -> None:
        if folder := writable_folder():
            with suppress(OSError):
                (folder / self._names[0]).with_suffix(suffix).unlink()


def take_offer() -> bool:
    """Compile the newest offer that no process has claimed, and say whether there was one."""
    # An offer may itself have to wait, and taking another then could recurse without end.
    if not _taking_offer.acquire(blocking=False):
        return False
    try:
        return _take_newest_offer()
    finally:
        _taking_offer.release()


def _take_newest_offer() -> bool:
    for path in _offers():
        with ExitStack() as held:
            if not try_lock(path, held):
                continue
        # An offer from other sources or settings may fail. Whoever needs it will be told why.
        with suppress(Exception):
            if is_current(path):
                pickle.loads(path.read_bytes())()
        path.unlink(missing_ok=True)
        return True
    return False


def _offers() -> list[Path]:
    folder = writable_folder()
    try:
        # Newest first, since the process that made them needs the oldest first.
        return sorted(folder.glob("*.offer"), key=os.path.getmtime)[::-1] if folder else []
    except FileNotFoundError:  # One has just been compiled.
        return _offers()


def is_current(path: Path) -> bool:
    """Whether an entry was made from today's sources."""
    module, _, sources, *_ = path.name.rsplit(".", 4)
    try:
        return source_digest(module) == sources
    except ImportError:
        return False


def try_lock(path: Path, held: ExitStack) -> bool:
    """Lock until `held` closes or the process ends. False means that another has the lock."""
    from filelock import FileLock, Timeout

    try:
        held.enter_context(FileLock(path.with_suffix(".lock"), blocking=False))
    except Timeout:
        return False
    except (OSError, NotImplementedError):  # Some file systems have no locks.
        pass
    return True


def writable_folder() -> Path | None:
    return next(filter(is_writable, _caches()), None)


@cache
def is_writable(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True


def _caches() -> list[Path]:
    if being_filled:
        return [being_filled]
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return [Path(chosen, "rtree")]
    home = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA")
    return [
        PACKAGE / "__pycache__" / "kernels",
        Path(home or os.path.expanduser("~/.cache"), "rtree"),
    ]


@cache
def source_digest(module: str) -> str:
    """Hash a module with everything in rtree that it imports, directly or not."""
    modules = [module]
    for name in modules:
        imported = dict.fromkeys(match.decode() for match in _OWN_IMPORT.findall(_source(name)))
        modules.extend([each for each in imported if each not in [*modules, *_NOT_COMPILED_IN]])
    return _digest(b"".join(map(_source, modules)))


@cache
def _source(module: str) -> bytes:
    return Path(str((sys.modules.get(module) or import_module(module)).__file__)).read_bytes()


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


@cache
def _announce() -> None:
    print(
        "rtree: compiling kernels for this machine. Later runs load them from the cache.",
        file=sys.stderr,
    )
