"""Sums in fixed point: integers, whose total does not depend on the order of adding."""

import math

from rtree.base.jit import inlined

LARGEST_POWER = 1000  # keeps the scale of a tiny bound finite


@inlined
def fixed_point_scale(bound: float, bits: int) -> float:
    """Return the largest power of two that keeps `bound` times it within `bits` bits."""
    return math.ldexp(1.0, min(bits - math.frexp(bound)[1], LARGEST_POWER))
