"""The decorators that compile kernels, and their disk cache.

A `kernel` is called from Python and releases the GIL. A `subroutine` or an `inlined` function is
called from compiled code. Those two cannot allocate or return arrays, and in exchange count no
references, so passing them arrays, slices or named tuples of arrays costs nothing.
"""

import hashlib
import pickle
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

# Division follows IEEE, as in R. No fastmath: the order of operations decides R's ties.
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
_OWN_IMPORT = re.compile(rb"^from (rtree[\w.]*) import", re.MULTILINE)


def kernel(function: Function) -> Function:
    """Compile on first call, and keep the result on disk."""
    compiled: Any = numba.njit(nogil=True, **_OPTIONS)(function)
    # numba raises RuntimeError when it finds no writable folder; the kernel then runs uncached.
    with suppress(RuntimeError):
        compiled._cache = _SourceKeyedCache(function)
    return cast(Function, compiled)


def subroutine(function: Function) -> Function:
    """Make a function callable from compiled code. From Python it runs as written."""
    return cast(Function, register_jitable(_nrt=False, forceinline=False, **_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """A `subroutine` that is always inlined, for steps taken once per row."""
    return cast(Function, register_jitable(_nrt=False, forceinline=True, **_OPTIONS)(function))


class _SourceKeyedCache(FunctionCache):
    """numba's cache watches only the kernel's own file; this one also watches its imports."""

    def _index_key(self, sig: Any, codegen: Any) -> tuple[Any, ...]:
        digest = _source_digest(self._py_func.__module__)
        return (*super()._index_key(sig, codegen), digest, bool(numba.config.BOUNDSCHECK))

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            compiled = super().load_overload(sig, target_context)
        except (pickle.UnpicklingError, EOFError, AttributeError, ImportError):
            # A damaged index, or one that names a class which has since moved.
            self.flush()
            compiled = None
        if compiled is None:
            _announce_compilation()
        return compiled

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # A full disk costs the next run a compile, not this one its fit.
            super().save_overload(sig, data)


@cache
def _source_digest(module: str) -> str:
    """Hash a module with everything in rtree that it imports, directly or not."""
    digest = hashlib.sha256()
    modules = [module]
    for name in modules:
        source = _source(name)
        digest.update(source)
        imported = dict.fromkeys(match.decode() for match in _OWN_IMPORT.findall(source))
        modules.extend([other for other in imported if other not in modules])
    return digest.hexdigest()


@cache
def _source(module: str) -> bytes:
    return Path(str(sys.modules[module].__file__)).read_bytes()


@cache
def _announce_compilation() -> None:
    print(
        "rtree: compiling kernels for this machine. Later runs load them from the cache.",
        file=sys.stderr,
    )
