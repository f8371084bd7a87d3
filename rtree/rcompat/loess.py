"""R's `loess` with its defaults, for values at 1, 2, 3, ..."""

import math

import numpy as np

from rtree.base.arrays import Floats

CELL = 0.2  # times the span: the largest share of the points between two knots
MARGIN = 0.005


def loess_of_sequence(y: Floats, span: float) -> Floats:
    """Return the fitted values: local quadratics at a few knots, joined by cubic Hermite pieces."""
    n = len(y)
    x, margin = np.arange(1.0, n + 1), MARGIN * (n - 1)
    n_near = min(math.floor(n * span + 1e-5), n)
    if n_near < 2:
        return y.copy()
    most = math.floor(n * (CELL * span))
    knots = np.array([1 - margin, *(_cuts(1, n, most) if most else x), n + margin])
    values, slopes = np.transpose([_local_fit(x - knot, y, n_near) for knot in knots])
    left = np.searchsorted(knots, x) - 1
    width = knots[left + 1] - knots[left]
    u = (x - knots[left]) / width
    return np.asarray(
        (1 - u) ** 2 * ((1 + 2 * u) * values[left] + u * width * slopes[left])
        + u**2 * ((3 - 2 * u) * values[left + 1] + (u - 1) * width * slopes[left + 1])
    )


def _cuts(first: int, last: int, most: int) -> list[int]:
    if last - first + 1 <= most:
        return []
    middle = (first + last) // 2
    return [*_cuts(first, middle, most), middle, *_cuts(middle + 1, last, most)]


def _local_fit(distances: Floats, y: Floats, n_near: int) -> Floats:
    """Return the value and the slope at distance 0 of a quadratic, fitted with tricube weights."""
    radius = np.partition(np.abs(distances), n_near - 1)[n_near - 1]
    is_near = np.abs(distances) < radius
    if not is_near.any():
        return np.array([y[np.abs(distances) <= radius].mean(), 0.0])
    roots = np.sqrt((1 - (np.abs(distances[is_near]) / radius) ** 3) ** 3)
    design = np.vander(distances[is_near], 3, increasing=True) * roots[:, None]
    # R parity: among the exact fits to very few points, scaling decides which is the shortest.
    norms = np.linalg.norm(design, axis=0)
    norms[norms == 0] = 1
    return np.asarray(np.linalg.lstsq(design / norms, y[is_near] * roots)[0] / norms)[:2]
