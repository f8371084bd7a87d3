"""Instructions that most processors have, and numba has no name for. Only kernels call them.

They are written for no processor in particular: LLVM spells out any that one lacks.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

VECTOR_LENGTH = 32


def _count_ones(typing_context: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda context, builder, _, args: builder.ctpop(args[0])


def _mark_below(typing_context: Any, keys: Any, bound: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = ir.VectorType(ir.IntType(32), VECTOR_LENGTH)
        data = context.make_array(keys)(context, builder, args[0]).data
        loaded = builder.load(builder.bitcast(data, vector.as_pointer()), align=4)
        first = builder.insert_element(vector(None), args[1], ir.IntType(32)(0))
        everywhere = builder.shuffle_vector(first, first, vector(None))
        flags = builder.icmp_unsigned("<", loaded, everywhere)
        return builder.zext(builder.bitcast(flags, ir.IntType(VECTOR_LENGTH)), ir.IntType(64))

    return types.uint64(keys, types.uint32), generate


def _prefetch(typing_context: Any, array: Any, position: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        data = context.make_array(array)(context, builder, args[0]).data
        address = builder.bitcast(builder.gep(data, [args[1]]), ir.IntType(8).as_pointer())
        for_reading, keep_close, is_data = map(ir.IntType(32), (0, 3, 1))
        arguments = [address, for_reading, keep_close, is_data]
        kind = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
        builder.call(builder.module.declare_intrinsic("llvm.prefetch", fnty=kind), arguments)

    return types.void(array, types.int64), generate


# (word): return how many bits of a uint64 are set.
count_ones: Any = intrinsic(_count_ones)

# (keys, bound): return a word whose bit i says if ``keys[i] < bound``, for the first VECTOR_LENGTH
# entries of a contiguous uint32 array.
mark_below: Any = intrinsic(_mark_below)

# (array, position): start to bring an entry of a contiguous array into the cache, without waiting.
prefetch: Any = intrinsic(_prefetch)
