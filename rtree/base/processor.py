"""Instructions that most processors have, and numba has no public name for. Only kernels call them.

Each is written twice: for LLVM, which emulates any that a processor lacks, and in Python, which
says what it does and runs when the JIT is disabled.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from rtree.base.arrays import Ints, Records
from rtree.base.jit import Function
from rtree.base.numba_internals import JIT_IS_DISABLED, data_pointer

VECTOR_LENGTH = 32


def compiled_as(compiled: Any) -> Callable[[Function], Function]:
    return lambda function: function if JIT_IS_DISABLED else compiled


@intrinsic
def _count_ones(typing_context: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda context, builder, _, args: builder.ctpop(args[0])


@compiled_as(_count_ones)
def count_ones(word: np.uint64) -> int:
    """Return how many bits of a word are set."""
    return int(word).bit_count()


@intrinsic
def _trailing_zeros(typing_context: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], ir.IntType(1)(0))

    return types.int64(word), generate


@compiled_as(_trailing_zeros)
def trailing_zeros(word: int) -> int:
    """Return the position of the lowest set bit of a 64-bit word that is not 0."""
    return (int(word) & -int(word)).bit_length() - 1


@intrinsic
def _mark_below(typing_context: Any, keys: Any, bound: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = ir.VectorType(ir.IntType(32), VECTOR_LENGTH)
        data = data_pointer(context, builder, keys, args[0])
        loaded = builder.load(builder.bitcast(data, vector.as_pointer()), align=4)
        first = builder.insert_element(vector(None), args[1], ir.IntType(32)(0))
        everywhere = builder.shuffle_vector(first, first, vector(None))
        flags = builder.icmp_unsigned("<", loaded, everywhere)
        return builder.zext(builder.bitcast(flags, ir.IntType(VECTOR_LENGTH)), ir.IntType(64))

    return types.uint64(keys, types.uint32), generate


@compiled_as(_mark_below)
def mark_below(keys: Ints, bound: int) -> np.uint64:
    """Return a word whose bit i says if ``keys[i] < bound``. `keys` is contiguous uint32."""
    return np.uint64(sum(1 << i for i in range(VECTOR_LENGTH) if keys[i] < bound))


@intrinsic
def _prefetch(typing_context: Any, array: Any, position: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        data = data_pointer(context, builder, array, args[0])
        address = builder.bitcast(builder.gep(data, [args[1]]), ir.IntType(8).as_pointer())
        for_reading, keep_close, is_data = map(ir.IntType(32), (0, 3, 1))
        arguments = [address, for_reading, keep_close, is_data]
        kind = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
        builder.call(builder.module.declare_intrinsic("llvm.prefetch", fnty=kind), arguments)

    return types.void(array, types.int64), generate


@compiled_as(_prefetch)
def prefetch(array: Records, position: int | np.uint32) -> None:
    """Start to bring an entry of a contiguous array into the cache, without waiting for it."""


@compiled_as(math.log)
def log(value: float) -> float:
    """The C library's logarithm. Python's raises from 0 down, and numpy's rounds differently."""
    return math.log(value) if value > 0 else np.log(value)
