"""Permutation importance and Friedman's H. tests/scripts compares them with R."""

import numpy as np
import pandas as pd
import pytest

import rtree as rt
from rtree.models.gbm.effects import _losses

RANDOM = np.random.default_rng(1)
ROWS = pd.DataFrame(RANDOM.normal(size=(400, 3)), columns=list("abc"))


@pytest.mark.parametrize(
    ("response", "distribution"),
    [
        ("a", "laplace"),
        ("a", {"name": "quantile", "alpha": 0.8}),
        ("round(abs(a))", "poisson"),
        ("I(a > 0)", "bernoulli"),
        ("I(a > 0)", "adaboost"),
        ("cut(a, 3)", "multinomial"),
    ],
)
def test_shuffling_is_measured_by_the_training_loss(response, distribution):
    fit = rt.gbm(f"{response} ~ b + c", distribution, ROWS, n_trees=5, seed=1)
    losses = _losses(fit, fit.training.y, fit.links(fit.training.x, [5])[0])
    assert losses.mean() == pytest.approx(fit.train_error[5], rel=1e-5)


def test_a_product_interacts_and_a_sum_does_not():
    fit = rt.gbm(
        "y ~ .", data=ROWS.eval("y = (a > 0) * (b > 0) + c / 3"), interaction_depth=3, seed=1
    )
    assert rt.interact_gbm(fit, ROWS, ["a", "b"]) == pytest.approx(3**-0.5, abs=0.05)
    assert rt.interact_gbm(fit, ROWS, ["a", "c"]) < 0.1
