"""The map from scores to probabilities, on scores whose true chances are known."""

import numpy as np
import pytest
from scipy.special import expit, logit, softmax

from rtree.metrics import calibration_map
from rtree.metrics.calibration_map import CalibrationMap

GRID = np.linspace(0, 1, 501)
TRUTHS = {
    "right already": lambda p: p,
    "a forest's": lambda p: 0.03 + 0.96 * expit(14 * (p - 0.45)),
    "too sure": lambda p: 0.15 + 0.6 * p,
    "balanced": lambda p: p / (p + 9 * (1 - p)),
}


def pairs(p):
    return np.column_stack([1 - p, p])


def fitted(truth, n_rows, seed=0):
    random = np.random.default_rng(seed)
    votes = random.beta(0.7, 0.9, n_rows).round(2)
    y = (random.random(n_rows) < truth(votes)).astype(int)
    return CalibrationMap.estimate(pairs(votes), y, np.ones(n_rows), False)


@pytest.mark.parametrize("name", TRUTHS)
def test_many_rows_give_the_true_curve(name):
    found = fitted(TRUTHS[name], 30_000).probabilities(pairs(GRID))[:, 1]
    assert np.abs(found - TRUTHS[name](GRID)).mean() < 0.012


@pytest.mark.parametrize("name", TRUTHS)
def test_few_rows_give_a_strictly_rising_curve_near_it(name):
    curves = np.array([fitted(TRUTHS[name], 80, s).probabilities(pairs(GRID)) for s in range(10)])
    assert (np.diff(curves[..., 1]) > 0).all()
    assert ((curves > 0) & (curves < 1)).all()
    assert np.abs(curves[..., 1] - TRUTHS[name](GRID)).mean() < 0.08


def test_the_curve_is_the_integral_of_its_slopes():
    mapping, scores = fitted(TRUTHS["a forest's"], 3000), np.linspace(-6, 6, 1201)
    slopes = np.interp(scores[1:] - 0.005, mapping.knots, mapping.slopes)
    np.testing.assert_allclose(np.diff(mapping.curve(scores)) / 0.01, slopes, 1e-8)


@pytest.mark.parametrize("on_link", [False, True])
@pytest.mark.parametrize("y", [[0] * 10 + [1] * 10, [1] * 10 + [0] * 10, [0] * 19 + [1]])
def test_perfect_or_backward_scores_give_no_certainty(y, on_link):
    p = np.linspace(0.001, 0.999, 20)
    scores = np.column_stack([0 * p, 100 * logit(p)]) if on_link else pairs(p)
    found = CalibrationMap.estimate(scores, np.array(y), np.ones(20), on_link).probabilities(scores)
    assert (np.diff(found[:, 1]) > 0).all()
    assert 0 < found.min() < found.max() < 1


@pytest.mark.parametrize("most_cells", [10**7, 10**4])
def test_many_classes_get_their_temperature_and_shares_back(most_cells, monkeypatch):
    monkeypatch.setattr(calibration_map, "MOST_CELLS", most_cells)
    random = np.random.default_rng(0)
    links = random.normal(size=(20_000, 3))
    y = np.argmax(2 * links + [0, -1, 0.5] + random.gumbel(size=links.shape), axis=1)
    mapping = CalibrationMap.estimate(links, y, np.ones(len(y)), True)
    np.testing.assert_allclose([*mapping.slopes, *mapping.intercepts], [2, 0, -1, 0.5], atol=0.12)
    curved = CalibrationMap.estimate(softmax(links, 1), y, np.ones(len(y)), False)
    errors = curved.probabilities(softmax(links, 1)) - softmax(2 * links + [0, -1, 0.5], 1)
    assert np.abs(errors).mean() < 0.02


def test_very_many_classes_get_a_line_that_still_calibrates():
    random = np.random.default_rng(0)
    links = 2 * random.normal(size=(3000, 101))
    y = (links + random.gumbel(size=links.shape)).argmax(axis=1)
    truth, timid = softmax(links, axis=1), softmax(links / 2, axis=1)
    mapping = CalibrationMap.estimate(timid, y, np.ones(len(y)), False)
    assert len(mapping.knots) == 1
    assert np.abs(mapping.probabilities(timid) - truth).sum() < np.abs(timid - truth).sum() / 2
