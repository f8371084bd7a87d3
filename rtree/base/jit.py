"""The decorators that compile kernels.

A `kernel` is called from Python and releases the GIL. A `subroutine` or an `inlined` function is
called from compiled code. Those two cannot allocate or return arrays, and in exchange count no
references, so passing them arrays, slices or named tuples of arrays costs nothing.

With ``NUMBA_DISABLE_JIT=1`` all of them run as Python, with the same results. numpy keeps a narrow
integer narrow where numba widens it, so pass one through ``int()`` before it could overflow.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import overload

from rtree.base.numba_internals import (
    JIT_IS_DISABLED,
    KERNEL_OPTIONS,
    SUBROUTINE_OPTIONS,
    cache_on_disk,
    python_class,
    register_subroutine,
)

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first call, and keep the result on disk."""
    if JIT_IS_DISABLED:
        # Compiled code wraps around, and divides by zero, without a warning.
        return np.errstate(all="ignore")(function)
    compiled = numba.njit(nogil=True, **KERNEL_OPTIONS)(function)
    cache_on_disk(compiled)
    return cast(Function, compiled)


def subroutine(function: Function) -> Function:
    """Make a function callable from compiled code. From Python it runs as written."""
    register_subroutine(function, forceinline=False)
    return function


def inlined(function: Function) -> Function:
    """A `subroutine` that is always inlined, for steps taken once per row."""
    register_subroutine(function, forceinline=True)
    return function


def by_class(versions: dict[type, Callable[..., Any]]) -> Callable[..., Any]:
    """Join subroutines that take a named tuple first, to be chosen by its class at compile time.

    A kernel that calls the result is compiled once for each class in use, with that version alone.
    """

    def chosen(first: Any, *others: Any) -> Any:
        return versions[type(first)](first, *others)

    def choose(first: Any, *others: Any) -> Any:
        return versions[python_class(first)]

    overload(chosen, jit_options=SUBROUTINE_OPTIONS, strict=False)(choose)
    return chosen
