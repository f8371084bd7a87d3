"""Permutation importance and Friedman's H. tests/scripts compares them with R."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import log_softmax

import rtree as rt

RANDOM = np.random.default_rng(1)
ROWS = pd.DataFrame(RANDOM.normal(size=(400, 3)), columns=list("abc"))


@pytest.mark.parametrize(
    ("response", "distribution", "losses"),
    [
        ("a", "laplace", lambda y, f: abs(y - f)),
        ("a", {"name": "quantile", "alpha": 0.8}, lambda y, f: (y - f) * (0.8 - (y <= f))),
        ("round(abs(a))", "poisson", lambda y, f: 2 * (np.exp(f) - y * f)),
        ("I(a > 0)", "bernoulli", lambda y, f: 2 * (np.logaddexp(0, f) - y * f)),
        ("I(a > 0)", "adaboost", lambda y, f: np.exp((1 - 2 * y) * f)),
        ("cut(a, 3)", "multinomial", lambda y, f: -log_softmax(f, 1)[range(400), y.astype(int)]),
    ],
)
def test_shuffling_is_measured_by_the_training_loss(response, distribution, losses):
    weights = None if "alpha" in distribution else np.linspace(1, 2, 400)
    fit = rt.gbm(f"{response} ~ b + c", distribution, ROWS, weights, n_trees=5, seed=1)

    def error(rows):
        return np.average(losses(fit.training.y, fit.predict(rows, 5).to_numpy()), weights=weights)

    assert error(ROWS) == pytest.approx(fit.train_error[5], rel=1e-5)
    rt.set_seed(1)
    shuffled = ROWS.assign(b=ROWS["b"].to_numpy()[rt.sample(400) - 1])
    rt.set_seed(1)
    assert rt.permutation_test_gbm(fit)["b"] == pytest.approx(error(shuffled) - error(ROWS))


def test_a_product_interacts_and_a_sum_does_not():
    fit = rt.gbm(
        "y ~ .", data=ROWS.eval("y = (a > 0) * (b > 0) + c / 3"), interaction_depth=3, seed=1
    )
    assert rt.interact_gbm(fit, ROWS, ["a", "b"]) == pytest.approx(3**-0.5, abs=0.05)
    assert rt.interact_gbm(fit, ROWS, ["a", "c"]) < 0.1
