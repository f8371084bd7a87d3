"""Counters that running kernels share: entries of a contiguous int64 array.

What a thread wrote before it changed a counter is seen by any thread that reads the new value.
The Python versions, which run when the JIT is disabled, are for one thread only.
"""

from typing import Any

from numba import types
from numba.extending import intrinsic

from rtree.base.arrays import Ints
from rtree.base.numba_internals import data_pointer
from rtree.base.processor import compiled_as


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.gep(data_pointer(context, builder, signature.args[0], args[0]), [args[1]])


@intrinsic
def _read(typing_context: Any, counters: Any, at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load_atomic(_address(context, builder, signature, args), "acquire", 8)

    return types.int64(counters, types.int64), generate


@compiled_as(_read)
def read(counters: Ints, at: int) -> int:
    return int(counters[at])


@intrinsic
def _publish(typing_context: Any, counters: Any, at: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store_atomic(args[2], _address(context, builder, signature, args), "release", 8)

    return types.void(counters, types.int64, types.int64), generate


@compiled_as(_publish)
def publish(counters: Ints, at: int, value: int) -> None:
    counters[at] = value


@intrinsic
def _advance_to(typing_context: Any, counters: Any, at: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(context, builder, signature, args)
        before = builder.sub(args[2], args[2].type(1))
        outcome = builder.cmpxchg(address, before, args[2], "acq_rel", "acquire")
        return builder.extract_value(outcome, 1)

    return types.boolean(counters, types.int64, types.int64), generate


@compiled_as(_advance_to)
def advance_to(counters: Ints, at: int, value: int) -> bool:
    """Raise a counter to `value` if it is one less, and say whether this call did so."""
    is_next = bool(counters[at] == value - 1)
    counters[at] += is_next
    return is_next
