"""Exponential and binomial numbers, by the published methods that R's help pages name."""

import math

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.base.jit import kernel, subroutine
from rtree.rcompat.stream import Stream, draw

_LOG_2 = math.log(2)
# The sums of (log 2)^k / k!, which tend to 1.
_SERIES = np.append(np.cumsum([_LOG_2**k / math.factorial(k) for k in range(1, 16)]), 1.0)
_LEAST_MEAN_FOR_REJECTION = 30
_LONGEST_INVERSION = 110


@kernel
def fill_exponential(stream: Stream, values: Floats) -> None:
    """Algorithm SA of Ahrens and Dieter (1972)."""
    for i in range(len(values)):
        whole, u = 0.0, 2 * draw(stream)
        while u <= 1:
            whole, u = whole + _LOG_2, 2 * u
        u -= 1
        if u > _LOG_2:
            least, k = draw(stream), 0
            while u > _SERIES[k]:
                least, k = min(least, draw(stream)), k + 1
            u = least * _LOG_2
        values[i] = whole + u


@kernel
def fill_binomial(stream: Stream, trials: Ints, chances: Floats, successes: Ints) -> None:
    """Algorithms BINV and BTPE of Kachitvichyanukul and Schmeiser (1988)."""
    for i in range(len(successes)):
        n, p = trials[i], min(chances[i], 1 - chances[i])
        if n == 0 or p == 0:  # R parity: a value that cannot vary costs no draw
            rarer = 0
        elif n * p < _LEAST_MEAN_FOR_REJECTION:
            rarer = _by_inversion(stream, n, p)
        else:
            rarer = _by_rejection(stream, n, p)
        successes[i] = n - rarer if chances[i] > 0.5 else rarer


@subroutine
def _by_inversion(stream: Stream, n: int, p: float) -> int:
    odds = p / (1 - p)
    while True:
        u, mass = draw(stream), (1 - p) ** float(n)
        for count in range(_LONGEST_INVERSION + 2):
            if u < mass:
                return count
            u -= mass
            mass *= odds * (n + 1) / (count + 1) - odds


@subroutine
def _by_rejection(stream: Stream, n: int, p: float) -> int:
    """Draw under a triangle, two parallelograms and two exponential tails."""
    q, peak = 1 - p, n * p + p
    radius = int(2.195 * math.sqrt(n * p * q) - 4.6 * q) + 0.5
    middle = int(peak) + 0.5
    left, right = middle - radius, middle + radius
    height = 0.134 + 20.5 / (15.3 + int(peak))
    a, b = (peak - left) / (peak - left * p), (right - peak) / (right * q)
    left_rate, right_rate = a * (1 + 0.5 * a), b * (1 + 0.5 * b)
    body = radius * (1 + 2 * height)
    with_left_tail = body + height / left_rate
    while True:
        u = draw(stream) * (with_left_tail + height / right_rate)
        v = draw(stream)
        if u <= radius:
            return int(middle - radius * v + u)
        if u <= body:
            x = left + (u - radius) / height
            count, v = int(x), v * height + 1 - abs(middle - x) / radius
        elif u <= with_left_tail:
            count, v = int(left + math.log(v) / left_rate), v * (u - body) * left_rate
        else:
            count = int(right - math.log(v) / right_rate)
            v *= (u - with_left_tail) * right_rate
        if 0 <= count <= n and 0 < v <= 1 and _is_under_mass(v, count, int(peak), n, p):
            return count


@subroutine
def _is_under_mass(v: float, count: int, mode: int, n: int, p: float) -> bool:
    """Say whether `v` is at most the chance of `count` over that of the mode."""
    q, distance = 1 - p, float(abs(count - mode))
    variance = n * p * q
    if distance <= 20 or distance >= variance / 2 - 1:
        ratio = 1.0
        for i in range(min(count, mode) + 1, max(count, mode) + 1):
            step = p / q * (n + 1) / i - p / q
            ratio = ratio * step if count > mode else ratio / step
        return v <= ratio
    normal = -distance * distance / (2 * variance)
    margin = distance / variance * ((distance * (distance / 3 + 0.625) + 1 / 6) / variance + 0.5)
    if abs(math.log(v) - normal) > margin:
        return math.log(v) < normal
    x, f, z, w = count + 1.0, mode + 1.0, n + 1.0 - mode, n + 1.0 - count
    bound = (mode + 0.5) * math.log(f / x) + (n - mode + 0.5) * math.log(z / w)
    bound += (count - mode) * math.log(w * p / (x * q))
    return math.log(v) <= bound + _stirling(f) + _stirling(z) + _stirling(x) + _stirling(w)


@subroutine
def _stirling(x: float) -> float:
    square = x * x
    return (13860 - (462 - (132 - (99 - 140 / square) / square) / square) / square) / x / 166320
