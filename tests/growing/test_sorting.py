import numpy as np

from rtree.growing.sorting import FEWEST_FOR_RADIX, argsort_rows


def test_the_order_is_numpys_up_to_ties():
    rng, n = np.random.default_rng(0), FEWEST_FOR_RADIX + 1
    odd = [0.0, -0.0, np.nan, -np.nan, np.inf, -np.inf, 5e-324, -5e-324, 1.7e308, 1, 1 + 2e-16]
    x = np.array([rng.normal(size=n), rng.integers(-3, 9, n), rng.choice(odd, n), np.ones(n)])
    order = argsort_rows(x)
    assert (np.sort(order) == np.arange(n)).all()
    np.testing.assert_array_equal(np.take_along_axis(x, order, axis=1), np.sort(x))
