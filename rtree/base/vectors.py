"""Steps that work on several numbers at once. As in `processor`, only kernels call them."""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from rtree.base.arrays import Ints
from rtree.base.jit import inlined
from rtree.base.numba_internals import data_pointer
from rtree.base.processor import compiled_as

WORD_BITS = 64

_ROUNDER = 1.5 * 2.0**52  # a number that is added to it is left, rounded, in its lowest bits
_LOG_2_HIGH, _LOG_2_LOW = 6.93147180369123816490e-01, 1.90821492927058770002e-10
_INVERSE_LOG_2 = 1 / math.log(2)
_ROOT_HALF_BITS = 0x3FE6A09E667F3BCD
_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(12))
_ATANH_SERIES = tuple(2 / power for power in range(1, 17, 2))


def _vector_at(context: Any, builder: Any, kind: Any, array: Any, at: Any, vector: Any) -> Any:
    address = builder.gep(data_pointer(context, builder, kind, array), [at])
    return builder.bitcast(address, vector.as_pointer())


@intrinsic
def _mark_equal(typing_context: Any, codes: Any, start: Any, code: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = ir.VectorType(ir.IntType(8), WORD_BITS)
        loaded = builder.load(
            _vector_at(context, builder, codes, args[0], args[1], vector), align=1
        )
        first = builder.insert_element(vector(None), args[2], ir.IntType(32)(0))
        lanes = ir.VectorType(ir.IntType(32), WORD_BITS)(None)
        flags = builder.icmp_unsigned("==", loaded, builder.shuffle_vector(first, first, lanes))
        return builder.bitcast(flags, ir.IntType(WORD_BITS))

    return types.uint64(codes, types.int64, types.uint8), generate


@compiled_as(_mark_equal)
def mark_equal(codes: Ints, start: int, code: np.uint8) -> np.uint64:
    """Return a word whose bit i says if ``codes[start + i] == code``, of contiguous bytes."""
    return np.uint64(sum(1 << i for i in range(WORD_BITS) if codes[start + i] == code))


@intrinsic
def _read_word(typing_context: Any, codes: Any, start: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _vector_at(context, builder, codes, args[0], args[1], ir.IntType(WORD_BITS))
        return builder.load(address, align=1)

    return types.int64(codes, types.int64), generate


@compiled_as(_read_word)
def read_word(codes: Ints, start: int) -> int:
    """Return eight consecutive bytes of a contiguous array, with the first in the lowest bits."""
    return int(codes.ravel()[start : start + 8].view("<i8")[0])


@intrinsic
def _add_pair(typing_context: Any, pairs: Any, at: Any, first: Any, second: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        vector = ir.VectorType(ir.IntType(64), 2)
        position = builder.shl(args[1], ir.IntType(64)(1))
        address = _vector_at(context, builder, pairs, args[0], position, vector)
        added = builder.insert_element(vector(None), args[2], ir.IntType(32)(0))
        added = builder.insert_element(added, args[3], ir.IntType(32)(1))
        builder.store(builder.add(builder.load(address, align=8), added), address, align=8)

    return types.void(pairs, types.int64, types.int64, types.int64), generate


@compiled_as(_add_pair)
def add_pair(pairs: Ints, at: int, first: int, second: int) -> None:
    """Add to both entries of a row of a contiguous int64 array of two columns."""
    pairs[at, 0] += first
    pairs[at, 1] += second


# A loop that calls the C library handles one number at a time. These two are plain arithmetic, so
# their loops are vectorized, and their bits are the same on every platform.


@inlined
def series_exp(value: float) -> float:
    """Return exp(value) to 14 digits, for a value within ±708."""
    shifted = value * _INVERSE_LOG_2 + _ROUNDER
    power = shifted - _ROUNDER
    r, c = value - power * _LOG_2_HIGH - power * _LOG_2_LOW, _EXP_SERIES
    square = r * r
    fourth = square * square
    low = c[0] + r + square * (c[2] + c[3] * r)
    middle = c[4] + c[5] * r + square * (c[6] + c[7] * r)
    high = c[8] + c[9] * r + square * (c[10] + c[11] * r)
    scale = np.int64((np.float64(shifted).view(np.int64) + 1023) << 52).view(np.float64)
    return (low + fourth * (middle + fourth * high)) * scale


@inlined
def series_log(value: float) -> float:
    """Return log(value) to 13 digits, for a finite value from 1e-307 up."""
    bits = np.float64(value).view(np.int64)
    exponent = (bits - _ROOT_HALF_BITS) >> 52
    near_one = np.int64(bits - (exponent << 52)).view(np.float64)
    s, c = (near_one - 1.0) / (near_one + 1.0), _ATANH_SERIES
    r = s * s
    square = r * r
    low = c[0] + c[1] * r + square * (c[2] + c[3] * r)
    high = c[4] + c[5] * r + square * (c[6] + c[7] * r)
    return np.int32(exponent) * (_LOG_2_HIGH + _LOG_2_LOW) + s * (low + square * square * high)
