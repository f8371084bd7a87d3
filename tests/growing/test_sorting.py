import numpy as np
import pytest

from rtree.growing.sorting import LONGEST_INSERTION, argsort_rows

ODD = [0.0, -0.0, np.nan, -np.nan, np.inf, -np.inf, 5e-324, -5e-324, 1.7e308, 1, 1 + 2e-16]


@pytest.mark.parametrize("n", [0, 1, LONGEST_INSERTION, LONGEST_INSERTION + 1, 300, 20_000])
def test_the_order_is_numpys_stable_one(n):
    rng = np.random.default_rng(0)
    ever_closer = 1 + rng.integers(40, size=n) * 2.0 ** -rng.choice([0, 15, 30, 45, 52], n)
    x = np.array(
        [
            rng.normal(size=n),
            rng.normal(size=n).round(1),
            rng.integers(-3, 9, n),
            rng.choice(ODD, n),
            np.ones(n),
            np.where(rng.random(n) < 0.05, np.nan, 1.7e9 + rng.random(n)),
            np.where(rng.random(n) < 0.05, -1e300, ever_closer),
        ]
    )
    np.testing.assert_array_equal(argsort_rows(x), x.argsort(kind="stable"))
