"""Arithmetic of the x87's 80-bit floats, which have 64 significant bits, on any processor.

Such a number is held as the sum of two doubles. Each operation finds its result exactly, as a few
doubles, and rounds once. Callers scale their values so that nothing overflows.

This module does not import numba: it runs as written, or compiled by `compiled_sums`.
"""

import math
from typing import Any

Extended = tuple[float, float]
ZERO = (0.0, 0.0)


def accumulate(
    values: Any, start: Extended, centre: Extended, is_squared: bool, period: int
) -> Extended:
    """Add up ``values - centre`` or its squares, going back to `start` every `period` values.

    Replace each value by the total so far, as a double, and return the last total.
    """
    total, left = start, period
    for at in range(len(values)):
        if left == 0:
            total, left = start, period
        term = (values[at], 0.0)
        if centre[0] != 0:
            term = add(term, (-centre[0], -centre[1]))
        if is_squared:
            term = square(term)
        total, left = add(total, term), left - 1
        values[at] = total[0] + total[1]
    return total


def add(a: Extended, b: Extended) -> Extended:
    high, error = exact_sum(a[0], b[0])
    if not math.isfinite(high) or error == a[1] == b[1] == 0:
        return high, 0.0
    lows, lows_error = exact_sum(a[1], b[1])
    low, low_error = exact_sum(error, lows)
    return rounded(high, low, low_error + lows_error)


def square(a: Extended) -> Extended:
    high, error = exact_product(a[0], a[0])
    cross, cross_error = exact_product(2 * a[0], a[1])
    low, low_error = exact_sum(error, cross)
    return rounded(high, low, low_error + cross_error + a[1] * a[1])


def divide(a: Extended, count: int) -> Extended:
    """The second quotient is rounded, but too finely to reach a tie if `count` is below 2^40."""
    high = a[0] / count
    if not math.isfinite(high):
        return high, 0.0
    product, error = exact_product(high, float(count))
    return rounded(high, (a[0] - product - error + a[1]) / count, 0.0)


def rounded(high: float, low: float, tail: float) -> Extended:
    """Round the sum of three doubles, each far smaller than the last, to 64 bits, ties to even."""
    high, low = exact_sum(high, low)
    if tail != 0:
        low, tail = exact_sum(low, tail)
    # The sum's leading bit is `high`'s, unless that is a power of two and the sum falls short.
    inside = high * (1 - 2.0**-53) if (low < 0) != (high < 0) else high
    spread = inside * (2.0**52 + 1)
    leading_bit = abs(spread - spread * (1 - 2.0**-53))
    # The last bit of this double is the sum's 64th, so adding it rounds there.
    shift = leading_bit * (1.5 * 2.0**-11)
    kept = low + shift - shift
    dropped = low - kept
    if tail != 0 and abs(dropped) == leading_bit * 2.0**-64 and (tail < 0) == (dropped < 0):
        kept += 2 * dropped  # The tail breaks the tie.
    return high, kept


def exact_sum(a: float, b: float) -> tuple[float, float]:
    """Return the rounded sum and its error (Knuth)."""
    total = a + b
    from_b = total - a
    return total, (a - (total - from_b)) + (b - from_b)


def exact_product(a: float, b: float) -> tuple[float, float]:
    """Return the rounded product and its error, from the factors' halves (Dekker)."""
    product, wide_a, wide_b = a * b, a * (2.0**27 + 1), b * (2.0**27 + 1)
    a1, b1 = wide_a - (wide_a - a), wide_b - (wide_b - b)
    a2, b2 = a - a1, b - b1
    return product, a1 * b1 - product + a1 * b2 + a2 * b1 + a2 * b2
