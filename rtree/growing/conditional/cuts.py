"""The best cut of a number or an ordered factor."""

import numpy as np

from rtree.base.arrays import Floats
from rtree.base.jit import kernel
from rtree.growing.conditional.moments import Moments, Vectors, quadratic_form
from rtree.growing.conditional.table import CLASS, PREDICTOR, SCORE, WEIGHT
from rtree.growing.sorting import argsort_rows


def best_cut(rows: Floats, moments: Moments, vectors: Vectors, least: float) -> float:
    """Return the last value of the first child, or NaN if no cut leaves `least` on each side.

    `rows` is a table of one predictor, without missing values.
    """
    in_order = rows.take(argsort_rows(rows[PREDICTOR:])[0], axis=1)
    of_value = np.zeros(len(vectors.sums))
    return _scan(in_order, moments, vectors, least, of_value)


@kernel
def _scan(
    rows: Floats, moments: Moments, vectors: Vectors, least: float, of_value: Floats
) -> float:
    values, scores, weights, classes = rows[PREDICTOR], rows[SCORE], rows[WEIGHT], rows[CLASS]
    for k in range(len(of_value)):
        vectors.sums[k] = vectors.expected[k] = 0
    best, cut, below, weight = 0.0, np.nan, 0.0, 0.0
    for row in range(len(values) - 1):
        weight += weights[row]
        of_value[np.uint32(classes[row])] += scores[row] * weights[row]
        if values[row] == values[row + 1]:
            continue
        # R parity: each distinct value is totalled first. Otherwise ties would fall differently.
        for k in range(len(of_value)):
            vectors.sums[k] += of_value[k]
            vectors.expected[k] += weight * vectors.means[k]
            of_value[k] = 0
        below, weight = below + weight, 0.0
        if below >= least and moments.weight - below >= least:
            score = quadratic_form(moments, vectors, below, below)
            if score > best:
                best, cut = score, values[row]
    return cut
