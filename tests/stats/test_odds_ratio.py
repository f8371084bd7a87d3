"""The odds ratio of `fisher_test`, against scipy's on small tables and Wald's on huge ones."""

import numpy as np
import pytest
from scipy.stats import contingency, norm

import rtree as rt


@pytest.mark.parametrize("alternative", ["two.sided", "less", "greater"])
def test_the_estimate_and_interval_equal_scipys(alternative):
    rng = np.random.default_rng(0)
    tables = [rng.integers(1, most, (2, 2)) for most in (3, 9, 9, 60, 900)]
    for counts in [*tables, [[0, 5], [7, 2]], [[4, 0], [1, 9]], [[2, 3000], [900, 5]]]:
        ours = rt.fisher_test(counts, alternative=alternative, conf_level=0.99)
        theirs = contingency.odds_ratio(counts)
        limits = theirs.confidence_interval(0.99, alternative.replace(".", "-"))
        assert [*ours.estimate, *ours.conf_int] == pytest.approx([theirs.statistic, *limits], 1e-6)


def test_a_huge_table_has_the_normal_interval():
    counts = np.array([[2e8, 1e8], [3e8, 1.5001e8]])
    estimate, error = np.log(2 * 1.5001 / 3), np.sqrt((1 / counts).sum())
    test = rt.fisher_test(counts)
    assert test.conf_int == pytest.approx(np.exp(norm.interval(0.95, estimate, error)), 1e-7)
    assert test.p_value == pytest.approx(2 * norm.sf(estimate / error), 1e-3)
    with pytest.raises(rt.LimitError, match="1,000,000,000 rows"):
        rt.fisher_test(2 * counts)
