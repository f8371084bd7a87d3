"""Joins numba to `kernel_cache`. Nothing here changes machine code, so an edit recompiles none."""

import gc
import re
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import llvmlite
import numba
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher, cpu_target
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from rtree.base import kernel_cache
from rtree.base.kernel_cache import Entry, Target
from rtree.base.numba_internals import CONFIG

# Those of numba's settings that change machine code.
_SETTINGS = (
    "BOUNDSCHECK",
    "OPT",
    "LOOP_VECTORIZE",
    "SLP_VECTORIZE",
    "USING_SVML",
    "DEBUGINFO_DEFAULT",
)


def target() -> Target:
    """Return the processor that numba compiles for, which its settings may make a lesser one."""
    _, name, features = cpu_target.target_context.codegen().magic_tuple()
    return Target(name, features)


class CachedDispatcher(CPUDispatcher):
    """A function whose machine code is loaded from disk, or else compiled by one process only."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._cache = _Cache(self._entry)

    def compile(self, sig: Any) -> Any:
        # To wait for another process while holding numba's lock could stop both.
        may_wait = not global_compiler_lock.is_locked()
        claim = self._entry(sig).claimed(may_wait)
        with _interruptible(), claim, global_compiler_lock, _without_collection():
            return super().compile(sig)

    def offer(self, sig: Any, job: Callable[[], object]) -> None:
        """Let an idle process compile a signature, by calling `job`."""
        self._entry(sig).offer(dumps(job))

    def _entry(self, sig: Any) -> Entry:
        triple = self.targetctx.codegen().magic_tuple()[0]
        toolchain = (
            re.sub(r"(?<=darwin)[\d.]+", "", triple),
            sys.implementation.cache_tag,
            getattr(sys, "abiflags", ""),
            numba.__version__,
            llvmlite.__version__,
            *(int(getattr(CONFIG, name) or 0) for name in _SETTINGS),
        )
        return kernel_cache.Entry(self.py_func, str(sig), toolchain, target())


class _Cache(NullCache):
    """numba's own cache watches only the kernel's file, and knows one folder and one processor."""

    def __init__(self, entry: Callable[[Any], Entry]) -> None:
        self._entry = entry

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        saved = self._entry(sig).load()
        if saved is None:
            return None
        rtsys.initialize(target_context)  # and not the whole compiler, as numba would
        return CompileResult._rebuild(target_context, *saved)

    def save_overload(self, sig: Any, cres: Any) -> None:
        if not cres.library.has_dynamic_globals:  # which are addresses in this process
            self._entry(sig).save(dumps(cres._reduce()))


@contextmanager
def _interruptible() -> Iterator[None]:
    """Raise Ctrl-C again if it fell in one of LLVM's callbacks, where Python drops exceptions."""
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    interrupt = None

    def note(*_: object) -> None:
        nonlocal interrupt
        raise (interrupt := KeyboardInterrupt())

    signal.signal(signal.SIGINT, note)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        if interrupt:
            raise interrupt


@contextmanager
def _without_collection() -> Iterator[None]:
    """A compile makes millions of objects, and searching them for cycles adds a tenth to it."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
