"""The 80-bit sums against exact fractions, and against the processor's where it has them."""

import subprocess
import sys
import tracemalloc
from fractions import Fraction
from itertools import accumulate

import numpy as np
import pytest

from rtree.rcompat import sums
from rtree.rcompat.sums import r_cumsum, r_mean, r_row_sums, r_sum, r_var


@pytest.fixture(params=[0, np.inf], ids=["compiled", "as Python"])
def either_way(request, monkeypatch):
    monkeypatch.setattr(sums, "VALUES_BEFORE_IMPORTING", request.param)
    monkeypatch.setattr(sums, "VALUES_BEFORE_LOADING", request.param)
    monkeypatch.setattr(sums, "BLOCK", 16)


def vectors(count):
    """Ordinary numbers, and ones of few bits, which tie, cancel and cross powers of two."""
    random = np.random.default_rng(0)
    for _ in range(count):
        size, unit = random.integers(2, 40), 2.0 ** random.integers(-350, 350)
        yield random.normal(random.choice([0, 1e6]), size=size) * unit
        yield random.normal(size=size) * 2.0 ** random.integers(-70, 70, size)
        powers = 2.0 ** -random.choice([0, 1, 11, 52, 53, 54, 62, 63, 64, 65, 66, 117, 130], size)
        yield random.integers(-3, 4, size) * powers * unit
        yield random.choice([-1, 1], size) * powers * (1 + random.integers(-1, 2, size) * 2.0**-52)


def to_64_bits(exact):
    if exact == 0:
        return exact
    power = Fraction(2) ** (abs(exact.numerator).bit_length() - exact.denominator.bit_length())
    unit = (power if power <= abs(exact) else power / 2) / 2**63
    return round(exact / unit) * unit


def as_r_computes(x, widen, fit):
    def running(terms):
        return list(accumulate(terms, lambda total, term: fit(total + term)))

    wide = [widen(value) for value in x.tolist()]
    rough = fit(running(wide)[-1] / len(x))
    mean = float(fit(rough + fit(running(fit(value - rough) for value in wide)[-1] / len(x))))
    deviations = [fit(value - widen(mean)) for value in wide]
    variance = fit(running(fit(each * each) for each in deviations)[-1] / (len(x) - 1))
    totals = list(map(float, running(wide)))
    return totals, totals[-1], float(rough), mean, float(variance)


def ours(x):
    return r_cumsum(x).tolist(), r_sum(x), r_mean(x, corrected=False), r_mean(x), r_var(x)


def test_equal_exact_fractions_rounded_at_each_step(either_way):
    for x in vectors(40):
        assert ours(x) == as_r_computes(x, Fraction, to_64_bits)


@pytest.mark.skipif(np.finfo(np.longdouble).nmant != 63, reason="no 80-bit floats here")
def test_equal_the_processors(either_way):
    for x in vectors(400):
        assert ours(x) == as_r_computes(x, np.longdouble, lambda number: number)


def test_each_row_is_summed_by_itself(either_way):
    matrix = np.random.default_rng(0).normal(size=(41, 20))
    for part in (matrix, matrix[:, :3], matrix[:, :1], matrix.T, matrix[:0]):
        assert r_row_sums(part).tolist() == [r_sum(row) for row in part]


def test_values_that_are_not_finite_spread_from_where_they_stand(either_way):
    np.testing.assert_array_equal(
        r_cumsum([0.1, np.inf, 1, -np.inf]), [0.1, np.inf, np.inf, np.nan]
    )
    assert r_cumsum([1e308, 1e308, -1e308]).tolist() == [1e308, np.inf, 1e308]


def test_memory_does_not_grow_with_the_values():
    values = np.random.default_rng(0).normal(size=1_000_000)
    r_sum(values)
    tracemalloc.start()
    r_var(values[::2]), r_mean(values)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < values.nbytes / 8


def test_a_small_job_does_not_import_numba():
    code = "import sys, rtree; rtree.t_test(range(5000)); sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
