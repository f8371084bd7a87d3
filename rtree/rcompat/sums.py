"""R's sum, cumsum, rowSums, mean and var, to the last bit.

R parity: R accumulates left to right in 80-bit floats. numpy's pairwise sums differ in the last
bit on half of all vectors, and that bit decides ties between splits.

Values are scaled by a power of two in place of those floats' wider range. So a result can differ
from R's if it is subnormal, or if it is below 1e-270 and some value is above 1e270.
"""

import math
import sys
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rtree.base.arrays import Floats
from rtree.rcompat.extended import ZERO, Extended, accumulate, add, divide

BLOCK = 1 << 15  # the values that are copied at a time
# The largest value is scaled to this power of two, which leaves room for the sum.
TOP_FOR_SUMS, TOP_FOR_SQUARES = 900, 400
# Until a process has added this many values, the routine runs as Python, which takes less time
# than importing numba, or than loading the kernel if numba is there.
VALUES_BEFORE_IMPORTING, VALUES_BEFORE_LOADING = 200_000, 5_000

_n_added = 0


def r_sum(values: ArrayLike) -> float:
    """Return R's ``sum(values)``."""
    values = np.asarray(values).reshape(-1)
    scale = _scale(values, TOP_FOR_SUMS)
    return _as_double(_total(values, scale)) / scale


def r_cumsum(values: ArrayLike) -> Floats:
    """Return R's ``cumsum(values)``."""
    running = np.array(values, np.float64).reshape(-1)
    scale = _scale(running, TOP_FOR_SUMS)
    running *= scale
    _accumulate(running, ZERO, ZERO, False, len(running))
    with np.errstate(over="ignore"):
        return np.divide(running, scale, out=running)


def r_row_sums(matrix: Floats) -> Floats:
    """Return R's ``rowSums(matrix)``, for at least one column."""
    (n_rows, width), scale = matrix.shape, _scale(matrix, TOP_FOR_SUMS)
    totals, step = np.empty(n_rows), max(BLOCK // width, 1)
    for start in range(0, n_rows, step):
        running = _scaled(matrix[start : start + step], scale)
        _accumulate(running, ZERO, ZERO, False, width)
        totals[start : start + step] = running[width - 1 :: width]
    with np.errstate(over="ignore"):
        return totals / scale


def r_mean(values: ArrayLike, *, corrected: bool = True) -> float:
    """Return R's ``mean(values)``, or without its correcting pass what ``colMeans`` gives.

    As in R, an array of integers gets no such pass.
    """
    values = np.asarray(values).reshape(-1)
    if values.size == 0:
        return math.nan
    scale = _scale(values, TOP_FOR_SUMS)
    mean = divide(_total(values, scale), len(values))
    if corrected and values.dtype.kind == "f" and math.isfinite(mean[0]):
        mean = add(mean, divide(_total(values, scale, mean), len(values)))
    return _as_double(mean) / scale


def r_var(values: ArrayLike) -> float:
    """Return R's ``var(values)``, which divides by n - 1."""
    values = np.asarray(values, np.float64).reshape(-1)
    if values.size < 2 or not math.isfinite(mean := r_mean(values)):
        return math.nan
    scale = _scale(values, TOP_FOR_SQUARES)
    squares = _total(values, scale, (mean * scale, 0.0), is_squared=True)
    return _as_double(divide(squares, len(values) - 1)) / scale / scale


def _scale(values: NDArray[Any], top: int) -> float:
    largest = max(float(values.max()), -float(values.min())) if values.size else 0.0
    exponent = math.frexp(largest)[1] if math.isfinite(largest) else sys.float_info.max_exp
    return math.ldexp(1.0, min(top - exponent, 1000))


def _scaled(values: NDArray[Any], scale: float) -> Floats:
    return (values.astype(np.float64, copy=False) * scale).ravel()


def _as_double(number: Extended) -> float:
    return float(number[0] + number[1])


def _total(
    values: NDArray[Any], scale: float, centre: Extended = ZERO, is_squared: bool = False
) -> Extended:
    total = ZERO
    for start in range(0, len(values), BLOCK):
        block = _scaled(values[start : start + BLOCK], scale)
        total = _accumulate(block, total, centre, is_squared, BLOCK, len(values) - start)
    return total


def _accumulate(
    values: Floats,
    start: Extended,
    centre: Extended,
    is_squared: bool,
    period: int,
    n_to_come: int = 0,
) -> Extended:
    global _n_added
    _n_added += len(values)
    limit = VALUES_BEFORE_LOADING if "numba" in sys.modules else VALUES_BEFORE_IMPORTING
    if max(_n_added, n_to_come) > limit:
        from rtree.rcompat.compiled_sums import compiled_accumulate

        return compiled_accumulate(values, start, centre, is_squared, period)
    listed = values.tolist()
    total = accumulate(listed, start, centre, is_squared, period)
    values[:] = listed
    return total
