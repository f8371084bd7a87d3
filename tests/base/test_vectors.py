import numpy as np

from rtree.base.vectors import series_exp, series_log


def test_series_are_as_precise_as_they_say():
    powers = np.concatenate([np.linspace(-700, 700, 2001), np.linspace(-1, 1, 2001)])
    with np.errstate(over="ignore"):
        np.testing.assert_allclose([*map(series_exp, powers)], np.exp(powers), rtol=2e-14)
    values = np.exp(powers)
    np.testing.assert_allclose([*map(series_log, values)], np.log(values), rtol=1e-13)
