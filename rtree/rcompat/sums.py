"""R's sum, cumsum, mean and var, to the last bit.

R parity: R accumulates left to right in 80-bit floats. numpy's pairwise sums differ in the last
bit on half of all vectors, and that bit decides ties between splits.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rtree.base.arrays import Floats

SIGNIFICANT_BITS = 64
HARDWARE_IS_80_BIT = np.finfo(np.longdouble).nmant + 1 == SIGNIFICANT_BITS


def r_sum(values: ArrayLike) -> float:
    """Return R's ``sum(values)``."""
    return float(_total(_widen(values))) if np.size(values) else 0.0


def r_cumsum(values: ArrayLike) -> Floats:
    """Return R's ``cumsum(values)``."""
    with np.errstate(over="ignore", invalid="ignore"):
        return np.cumsum(_widen(values)).astype(np.float64)


def r_mean(values: ArrayLike) -> float:
    """Return R's ``mean(values)``. As in R, an array of integers gets no correcting pass."""
    values = np.asarray(values)
    if values.size == 0:
        return math.nan
    wide = _widen(values)
    mean = _total(wide) / len(wide)
    if values.dtype.kind == "f" and math.isfinite(mean):
        mean = mean + _total(wide - mean) / len(wide)
    return float(mean)


def r_var(values: ArrayLike) -> float:
    """Return R's ``var(values)``, which divides by n - 1."""
    values = np.asarray(values, np.float64)
    if values.size < 2 or not np.isfinite(values).all():
        return math.nan
    deviations = _widen(values) - _widen([r_mean(values)])
    return float(_total(deviations * deviations) / (values.size - 1))


def _total(wide: NDArray[Any]) -> Any:
    with np.errstate(invalid="ignore"):
        return np.cumsum(wide)[-1]


def _widen(values: ArrayLike) -> NDArray[Any]:
    doubles = np.asarray(values, np.float64).ravel()
    if HARDWARE_IS_80_BIT or not np.isfinite(doubles).all():
        return doubles.astype(np.longdouble)
    return np.array([_Extended.of(value) for value in doubles.tolist()], dtype=object)


class _Extended:
    """An 80-bit float in software: a whole number of tiny units, rounded to 64 significant bits."""

    __slots__ = ("units",)
    # Fine enough to hold the product of the two smallest doubles, with bits to spare.
    UNIT_BITS = 2304

    def __init__(self, units: int) -> None:
        excess = units.bit_length() - SIGNIFICANT_BITS
        if excess > 0:
            to_even = (units >> excess) & 1
            units = (units + (1 << (excess - 1)) - 1 + to_even) >> excess << excess
        self.units = units

    @classmethod
    def of(cls, value: float) -> "_Extended":
        numerator, denominator = value.as_integer_ratio()
        return cls(numerator << (cls.UNIT_BITS + 1 - denominator.bit_length()))

    def __add__(self, other: "_Extended") -> "_Extended":
        return _Extended(self.units + other.units)

    def __sub__(self, other: "_Extended") -> "_Extended":
        return _Extended(self.units - other.units)

    def __mul__(self, other: "_Extended") -> "_Extended":
        return _Extended((self.units * other.units) >> self.UNIT_BITS)

    def __truediv__(self, count: int) -> "_Extended":
        quotient, remainder = divmod(self.units, count)
        return _Extended(quotient | (remainder > 0))  # the odd bit keeps a near-tie from tying

    def __float__(self) -> float:
        try:
            return self.units / (1 << self.UNIT_BITS)
        except OverflowError:
            return math.inf if self.units > 0 else -math.inf
