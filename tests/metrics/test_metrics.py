import numpy as np
import pytest
from numpy.testing import assert_allclose

from rtree.folds.dealing import grouped_folds, stratified_folds
from rtree.metrics.cutoffs import Stakes, best_cutoff
from rtree.metrics.delong import auc_variance
from rtree.metrics.probabilities import calibration
from rtree.metrics.ranking import rank_scores


@pytest.fixture(params=range(10))
def rng(request):
    return np.random.default_rng(request.param)


@pytest.fixture
def scored(rng):
    is_event = np.append(rng.random(60) < 0.3, [True, True])
    return np.round((rng.random(62) + 0.3 * is_event) / 1.3, 1), is_event


def test_area_and_variance_equal_those_of_all_pairs(scored):
    scores, is_event = scored
    wins = (np.sign(scores[is_event, None] - scores[~is_event]) + 1) / 2
    variance = sum(wins.mean(axis).var(ddof=1) / wins.shape[1 - axis] for axis in (0, 1))
    ranking = rank_scores(scores, is_event)
    assert_allclose([ranking.auc(), auc_variance(ranking)], [wins.mean(), variance])


@pytest.mark.parametrize("stakes", [Stakes(1, 3), Stakes(5, 1), Stakes(0, 1)])
def test_no_cutoff_earns_more_than_the_best(scored, stakes):
    scores, is_event = scored

    def profit(cutoff):
        return ((scores >= cutoff) * (is_event * stakes.benefit - stakes.cost)).sum()

    chosen = best_cutoff(rank_scores(scores, is_event), stakes)
    assert profit(chosen) == max(map(profit, [*scores, np.inf]))


def test_calibration_keeps_ties_together_and_loses_no_row(scored):
    scores, is_event = scored
    bins = calibration(scores, is_event, 5, np.arange(len(scores)))
    assert set(np.cumsum(bins["n"])) <= set(np.cumsum(np.unique(scores, return_counts=True)[1]))
    assert_allclose(bins["n"] @ bins["observed"], is_event.sum())
    assert ((bins["low"] <= bins["observed"]) & (bins["observed"] <= bins["high"])).all()


def test_folds_are_even_in_all_and_in_each_stratum(rng):
    strata = rng.integers(0, 3, 101)
    folds = stratified_folds(strata, 7, rng)
    for rows in (folds, *(folds[strata == stratum] for stratum in range(3))):
        assert np.ptp(np.bincount(rows, minlength=7)) <= 1


def test_a_group_shares_a_fold(rng):
    groups = rng.integers(0, 40, 100)
    folds = grouped_folds(groups, rng.integers(0, 2, 100), 5, rng)
    assert len(set(zip(groups, folds, strict=True))) == len(set(groups))
