"""The mean and covariance of the response, and the quadratic form that tests and splits share.

R parity: sums are taken in row order and about 0, and products in the order written. Equal scores
are common in small nodes, and rounding decides among them. Values are centred only where that
arithmetic would lose digits.
"""

from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats
from rtree.base.jit import inlined, kernel, subroutine
from rtree.growing.conditional.table import CLASS, SCORE, WEIGHT

# Values are centred if their variance is less than this share of their mean square.
LEAST_VARIANCE = 2.0**-16


class Moments(NamedTuple):
    """Of some rows' responses. The covariance's inverse is ``diag(precisions) / variance``.

    For class indicators, a diagonal of 1 / share is a generalised inverse, which gives the same
    statistics as the pseudo-inverse.
    """

    weight: float
    variance: float
    rank: int  # 0 if there is nothing to test


class Vectors(NamedTuple):
    """Room for a value per entry of the response."""

    means: Floats
    precisions: Floats
    sums: Floats
    expected: Floats

    @classmethod
    def of_length(cls, length: int) -> "Vectors":
        return cls(*np.zeros((4, length)))


@subroutine
def describe(table: Floats, start: int, stop: int, vectors: Vectors) -> Moments:
    """Fill in the means and precisions of a span. Scores far from 0 are centred in place."""
    scores, weights = table[SCORE, start:stop], table[WEIGHT, start:stop]
    means, precisions = vectors.means, vectors.precisions
    weight = 0.0
    if len(means) > 1:
        classes, n_present = table[CLASS, start:stop], 0
        for k in range(len(means)):
            means[k] = 0
        for row in range(len(weights)):
            weight += weights[row]
            means[np.uint32(classes[row])] += weights[row]
        for k in range(len(means)):
            precisions[k] = weight / means[k] if means[k] > 0 else 0
            n_present += int(means[k] > 0)
            means[k] /= weight
        return Moments(weight, 1.0, n_present - 1 if weight > 1 else 0)
    total, varies = 0.0, False
    for row in range(len(weights)):
        weight += weights[row]
        total += scores[row] * weights[row]
        varies |= scores[row] != scores[0]
    if not varies or weight <= 1:
        return Moments(weight, 0.0, 0)
    mean, squares = total / weight, 0.0
    for row in range(len(weights)):
        squares += (scores[row] - mean) * (scores[row] - mean) * weights[row]
    if squares / weight < LEAST_VARIANCE * mean * mean:
        total = squares = 0.0
        for row in range(len(weights)):
            scores[row] -= mean
            total += scores[row] * weights[row]
        mean = total / weight
        for row in range(len(weights)):
            squares += (scores[row] - mean) * (scores[row] - mean) * weights[row]
    means[0], precisions[0] = mean, 1
    return Moments(weight, squares / weight, int(squares / weight > 0))


@kernel
def describe_all(table: Floats, vectors: Vectors) -> Moments:
    return describe(table, 0, table.shape[1], vectors)


@inlined
def quadratic_form(moments: Moments, vectors: Vectors, total: float, squares: float) -> float:
    """Standardise ``sums - expected``, for a predictor with this `total` and sum of `squares`."""
    weight, variance = moments.weight, moments.variance
    spread = weight / (weight - 1) * variance * squares
    spread -= 1 / (weight - 1) * variance * total * total
    form = 0.0
    for k in range(len(vectors.sums)):
        difference = vectors.sums[k] - vectors.expected[k]
        form += difference * (vectors.precisions[k] / spread) * difference
    return form if spread > 0 else 0.0
