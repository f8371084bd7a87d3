"""Build a method: the response, the weights and the parameters of one way of splitting."""

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.growing.cart.classes import Classes
from rtree.growing.cart.dispatch import Method
from rtree.growing.cart.means import Means
from rtree.growing.cart.rates import Rates
from rtree.rcompat.sums import r_sum

_NO_WEIGHTS = np.zeros(0)


def anova_method(y: Floats, weights: Floats | None = None) -> Means:
    return Means(_doubles(y), _weights(weights))


def poisson_method(
    time: Floats,
    events: Floats,
    weights: Floats | None = None,
    shrink: float = 1.0,
    root_scale: bool = False,
) -> Rates:
    """`shrink` is the coefficient of variation of the prior on the rates, or 0 for no prior."""
    prior_events = 1 / (shrink * shrink) if shrink > 0 else 0.0
    return Rates(np.column_stack([time, events]), _weights(weights), prior_events, root_scale)


def class_method(
    y: Ints | Floats,
    n_classes: int,
    weights: Floats | None = None,
    *,
    prior: Floats | None = None,
    loss: Floats | None = None,
    information: bool = False,
) -> Classes:
    """`y` holds codes from 0, and ``loss[actual, predicted]`` the cost of each error."""
    codes, weights = y.astype(np.uint16), _weights(weights)
    loss = zero_one_loss(n_classes) if loss is None else _doubles(loss)
    totals = _class_weights(codes, n_classes, weights)
    prior = totals / r_sum(totals) if prior is None else prior
    # R parity: these scales are 1 by default only up to rounding, which then decides ties.
    shares = totals / len(codes)
    if len(weights):
        shares = np.bincount(codes, weights, n_classes) / weights.cumsum()[-1]
    shares[shares == 0] = totals[totals == 0] = np.inf
    expected_loss = loss * prior[:, None]
    split_scale = expected_loss.cumsum(axis=1)[:, -1] / (expected_loss.cumsum()[-1] * shares)
    is_plain = not information and not len(weights) and split_scale.tolist() == [1, 1]
    scales = prior / totals, prior / shares, split_scale
    return Classes(codes, weights, loss, *scales, information, is_plain)


def zero_one_loss(n_classes: int) -> Floats:
    return 1 - np.eye(n_classes)


def _class_weights(codes: Ints, n_classes: int, weights: Floats) -> Floats:
    counts = np.bincount(codes, minlength=n_classes)
    if not len(weights):
        return counts.astype(np.float64)
    by_class = np.split(weights[codes.argsort(kind="stable")], counts.cumsum()[:-1])
    return np.array([r_sum(of_class) for of_class in by_class])


def has_exact_sums(method: Method) -> bool:
    """Say whether every total is a whole number, so that the order of rows cannot matter."""
    return isinstance(method, Classes) and (
        method.two_plain_classes and method.prior_scale.tolist() == [1, 1]
    )


def _weights(weights: Floats | None) -> Floats:
    return _NO_WEIGHTS if weights is None or (weights == 1).all() else _doubles(weights)


def _doubles(values: Floats) -> Floats:
    return np.require(values, np.float64, ["C", "W"])
