"""Each distribution's start, gradient, leaf value and loss.

A row's `score` is the start plus its trees so far, and leaves out its `offset`. For MULTINOMIAL
there is a score per class: `y` is then 1 in the row's own class and 0 in the others, and what is
passed as `score` is that class's probability, from `class_probabilities`.

R parity: the order of operations in each formula decides the last bit, and so the ties of later
splits. With `quick`, exp and log are versions that can be vectorized, and lack R's last bits.
"""

import math

import numpy as np

from rtree.base.arrays import Floats
from rtree.base.jit import inlined, kernel, subroutine
from rtree.base.processor import log
from rtree.base.vectors import series_exp, series_log
from rtree.growing.gradient_boosting.plan import Plan, Rows

DISTRIBUTIONS = (
    "gaussian",
    "laplace",
    "quantile",
    "bernoulli",
    "poisson",
    "adaboost",
    "multinomial",
)
GAUSSIAN, LAPLACE, QUANTILE, BERNOULLI, POISSON, ADABOOST, MULTINOMIAL = range(len(DISTRIBUTIONS))

LARGEST_EXPONENT = 709.78  # exp() overflows just above it
LARGEST_PLAIN_SCORE = 690.0  # leaves room for a weight, and for the sum over classes
LARGEST_LOG_RATE = 19.0
LARGEST_STEP = 1e200  # keeps sums of steps finite where the curvature all but vanishes
SMALLEST_CURVATURE = 1e-8
SMALLEST_PROBABILITY = 5e-324
LAST_NEWTON_STEP = 1e-4
MOST_NEWTON_STEPS = 1000


@inlined
def exp(value: float, quick: bool = False) -> float:
    value = min(value, LARGEST_EXPONENT)
    return series_exp(max(value, -LARGEST_EXPONENT)) if quick else math.exp(value)


@inlined
def _log(value: float, quick: bool) -> float:
    return series_log(value) if quick else log(value)


@inlined
def target(distribution: int, y: float, column: int) -> float:
    """Return a row's `y` for one column of scores."""
    return 1.0 * (y == column) if distribution == MULTINOMIAL else y


@inlined
def gradient(
    distribution: int, alpha: float, y: float, score: float, offset: float, quick: bool = False
) -> float:
    """Return the direction in which a row's score should move, before weighting."""
    if distribution == GAUSSIAN:
        return y - offset - score
    if distribution == LAPLACE:
        return 1.0 if y - offset - score > 0 else -1.0
    if distribution == QUANTILE:
        return alpha if y > score + offset else -(1.0 - alpha)
    if distribution == BERNOULLI and quick:  # with the power that `loss` takes too
        return y - 1.0 + 1.0 / (1.0 + exp(score + offset, quick))
    if distribution == BERNOULLI:
        f = score + offset
        return y - (1.0 / (1.0 + exp(-f)) if f > -LARGEST_EXPONENT else 0.0)
    if distribution == POISSON:
        return y - exp(score + offset, quick)
    if distribution == ADABOOST:
        return (2 * y - 1) * exp(-(2 * y - 1) * (score + offset), quick)
    return y - score


@inlined
def loss(
    distribution: int,
    alpha: float,
    y: float,
    score: float,
    offset: float,
    weight: float,
    quick: bool = False,
) -> float:
    """Return a row's term of the error, which `mean_error` finishes."""
    f = score + offset
    if distribution == GAUSSIAN:
        return weight * (y - offset - score) * (y - offset - score)
    if distribution == LAPLACE:
        return weight * abs(y - offset - score)
    if distribution == QUANTILE:
        return weight * alpha * (y - score - offset) if y > f else weight * (1.0 - alpha) * (f - y)
    if distribution == BERNOULLI:
        softplus = _log(1.0 + exp(f, quick), quick)
        return -weight * (y * f - (softplus if f < LARGEST_EXPONENT else f))
    if distribution == POISSON:
        return -weight * (y * f - exp(f, quick))
    if distribution == ADABOOST:
        return weight * exp(-(2 * y - 1) * f, quick)
    return -weight * y * _log(max(score, SMALLEST_PROBABILITY), quick)


@inlined
def mean_error(distribution: int, total_loss: float, total_weight: float) -> float:
    """Return R's `train.error`. Its `oobag.improve` is the fall in loss per weight, not doubled."""
    if not total_weight > 0:
        return math.nan
    is_deviance = distribution == BERNOULLI or distribution == POISSON
    return (2 * total_loss if is_deviance else total_loss) / total_weight


@inlined
def class_probabilities(
    scores: Floats, row: int, weight: float, out: Floats, quick: bool = False
) -> None:
    """Turn a row of ``scores[class, row]`` into the same row of `out`."""
    largest = scores[0, row]
    for column in range(len(scores)):
        largest = max(largest, scores[column, row])
    shift = largest if abs(largest) > LARGEST_PLAIN_SCORE else 0.0
    factor = weight if weight > 1e-100 else 1.0  # R parity: it cancels, but for the last bit
    total = 0.0
    for column in range(len(scores)):
        out[column, row] = factor * exp(scores[column, row] - shift, quick)
        total += out[column, row]
    for column in range(len(scores)):
        out[column, row] /= total


@kernel
def error_of_scores(
    distribution: int, alpha: float, y: Floats, scores: Floats, weights: Floats
) -> float:
    """Return the error of ``scores[column, row]``, which include any offset and are overwritten."""
    total_loss = total_weight = 0.0
    for row in range(len(y)):
        if distribution == MULTINOMIAL:
            class_probabilities(scores, row, 1.0, scores)
        for column in range(len(scores)):
            own = target(distribution, y[row], column)
            total_loss += loss(distribution, alpha, own, scores[column, row], 0.0, weights[row])
        total_weight += weights[row]
    return mean_error(distribution, total_loss, total_weight)


# A leaf's value. LAPLACE and QUANTILE take `central_residual`. The others add up `leaf_terms` over
# the leaf's rows in the bag, and take `leaf_value`.


@inlined
def leaf_terms(
    distribution: int,
    y: float,
    score: float,
    offset: float,
    weight: float,
    slope: float,
    quick: bool = False,
) -> tuple[float, float]:
    """Return what a row, whose gradient is `slope`, adds to a numerator and a denominator."""
    if distribution == BERNOULLI:
        return weight * slope, weight * (y - slope) * (1 - y + slope)
    if distribution == POISSON:
        return weight * y, weight * exp(score + offset, quick)
    if distribution == ADABOOST:
        return weight * slope, weight * abs(slope)
    if distribution == MULTINOMIAL:
        return weight * slope, weight * abs(slope) * (1 - abs(slope))
    return weight * slope, weight


@inlined
def leaf_value(distribution: int, numerator: float, denominator: float) -> float:
    """Return a leaf's step, before shrinkage."""
    if distribution == POISSON and numerator == 0:
        return -LARGEST_LOG_RATE
    if distribution == MULTINOMIAL and not denominator > 0:
        return numerator / SMALLEST_CURVATURE
    if denominator == 0:
        return 0.0
    ratio = max(min(numerator / denominator, LARGEST_STEP), -LARGEST_STEP)
    return log(ratio) if distribution == POISSON else ratio


@inlined
def bounded_log_rate(value: float, lowest_score: float, highest_score: float) -> float:
    """Limit a POISSON step by the scores of the leaf's training rows. Not used with an offset."""
    return max(min(value, LARGEST_LOG_RATE - highest_score), -LARGEST_LOG_RATE - lowest_score)


@subroutine
def central_residual(
    distribution: int, alpha: float, ascending: Floats, weights: Floats, total_weight: float
) -> float:
    """Return the weighted median, or the unweighted quantile, of some sorted residuals."""
    count = len(ascending)
    if count == 0:
        return 0.0
    if distribution == QUANTILE:
        return ascending[min(int(count * alpha), count - 1)]
    at, reached = 0, weights[0]
    while reached < 0.5 * total_weight and at < count - 1:
        at += 1
        reached += weights[at]
    if reached == 0.5 * total_weight:
        for following in range(at + 1, count):
            if weights[following] > 0:
                return 0.5 * (ascending[at] + ascending[following])
    return ascending[at]


def starting_score(rows: Rows, plan: Plan) -> float:
    """Return the best constant score for the training rows: R's `initF`."""
    y, weights, offset = (own[: rows.n_train] for own in (rows.y, rows.weights, rows.offset))
    if plan.distribution == MULTINOMIAL:
        return 0.0
    if plan.distribution in (LAPLACE, QUANTILE):
        order = np.argsort(y - offset, kind="stable")
        total = float(np.cumsum(weights)[-1])
        return _central(plan.distribution, plan.alpha, (y - offset)[order], weights[order], total)
    if plan.distribution == BERNOULLI and offset.any():
        return _log_odds_beside_offset(y, weights, offset)
    return _start_from_sums(plan.distribution, y, weights, offset)


@kernel
def _central(
    distribution: int, alpha: float, ascending: Floats, weights: Floats, total: float
) -> float:
    return central_residual(distribution, alpha, ascending, weights, total)


@kernel
def _start_from_sums(distribution: int, y: Floats, weights: Floats, offset: Floats) -> float:
    above = below = 0.0
    for row in range(len(y)):
        weight = weights[row]
        if distribution == ADABOOST:
            above += y[row] * weight * exp(-offset[row])
            below += (1 - y[row]) * weight * exp(offset[row])
        elif distribution == POISSON:
            above, below = above + weight * y[row], below + weight * exp(offset[row])
        else:
            above, below = above + weight * (y[row] - offset[row]), below + weight
    if distribution == GAUSSIAN:
        return above / below
    if distribution == BERNOULLI:
        return log(above / (below - above))
    return (0.5 if distribution == ADABOOST else 1.0) * log(above / below)


@kernel
def _log_odds_beside_offset(y: Floats, weights: Floats, offset: Floats) -> float:
    """Take Newton's steps from 0. Where they leave the range that must hold the answer, bisect."""
    events = total = 0.0
    lowest = highest = offset[0]
    for row in range(len(y)):
        events, total = events + weights[row] * y[row], total + weights[row]
        lowest, highest = min(lowest, offset[row]), max(highest, offset[row])
    margin = 10.0  # R parity: steps that overshoot, but return, are left alone
    centre = log(events / (total - events))
    start, low, high = 0.0, centre - highest - margin, centre - lowest + margin
    for _ in range(MOST_NEWTON_STEPS):
        slope = curvature = 0.0
        for row in range(len(y)):
            chance = 1.0 / (1.0 + exp(-(offset[row] + start)))
            slope += weights[row] * (y[row] - chance)
            curvature += weights[row] * chance * (1.0 - chance)
        step = slope / max(curvature, 1e-300)
        if abs(step) <= LAST_NEWTON_STEP:
            return start + step
        low, high = (max(low, start), high) if slope > 0 else (low, min(high, start))
        start = start + step if low < start + step < high else (low + high) / 2
    return start
