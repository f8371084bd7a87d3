import numpy as np
import pytest
from numpy.testing import assert_allclose

from rtree.metrics.clusters import rate_intervals
from rtree.metrics.confusion import exact_interval
from rtree.metrics.delong import auc_variance, paired_test
from rtree.metrics.ranking import rank_scores

rng = np.random.default_rng(0)
IS_EVENT = rng.random(80) < 0.3
FIRST, SECOND = rng.normal(size=(2, 80)) + IS_EVENT


@pytest.mark.parametrize("times", [1, 6])
def test_repeating_every_row_adds_no_certainty(times):
    rows = np.repeat(np.arange(80), times)
    once = [rank_scores(each, IS_EVENT) for each in (FIRST, SECOND)]
    repeated = [rank_scores(each[rows], IS_EVENT[rows], rows) for each in (FIRST, SECOND)]
    assert auc_variance(repeated[0]) == pytest.approx(auc_variance(once[0]))
    assert paired_test(*repeated).p_value == pytest.approx(paired_test(*once).p_value)
    bins = (FIRST > 0).astype(int)
    expected = exact_interval(np.bincount(bins, IS_EVENT), np.bincount(bins))
    assert_allclose(rate_intervals(bins[rows], IS_EVENT[rows], rows, 2), expected)
