"""The decorators that compile kernels.

A `kernel` is called from Python and releases the GIL. A `subroutine`, `inlined` or `deferred`
function is called from compiled code. Those cannot allocate or return arrays, and in exchange count
no references, so passing them arrays, slices or named tuples of arrays costs nothing.

With ``NUMBA_DISABLE_JIT=1`` all of them run as Python, with the same results. numpy keeps a narrow
integer narrow where numba widens it, so pass one through ``int()`` before it could overflow.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np

from rtree.base.numba_internals import JIT_IS_DISABLED
from rtree.base.numba_internals.calls import (
    make_kernel,
    register_by_class,
    register_deferred,
    register_subroutine,
)

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first call, and keep the result on disk."""
    if JIT_IS_DISABLED:
        # Compiled code wraps around, and divides by zero, without a warning.
        return np.errstate(all="ignore")(function)
    return cast(Function, make_kernel(function))


def subroutine(function: Function) -> Function:
    """Make a function callable from compiled code. From Python it runs as written."""
    register_subroutine(function, forceinline=False)
    return function


def inlined(function: Function) -> Function:
    """A `subroutine` that is always inlined, for steps taken once per row."""
    register_subroutine(function, forceinline=True)
    return function


def deferred(function: Function) -> Function:
    """A large `subroutine` that is compiled and kept by itself, when a kernel first reaches it.

    A fit that never does is spared the wait, all callers share the code, and another process can
    compile it meanwhile. It is never inlined, and is annotated to return None, a bool, an int, a
    float or a tuple of them.
    """
    register_deferred(function)
    return function


def by_class(versions: dict[type, Callable[..., Any]]) -> Callable[..., Any]:
    """Join subroutines that take a named tuple first, to be chosen by its class at compile time.

    A kernel that calls the result is compiled once for each class in use, with that version alone.
    """

    def chosen(first: Any, *others: Any) -> Any:
        return versions[type(first)](first, *others)

    register_by_class(chosen, versions)
    return chosen
