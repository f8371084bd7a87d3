"""Logistic regression whose coefficients are drawn towards 0, by Newton's method."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from scipy import linalg
from scipy.special import expit

from rtree.base.arrays import Flags, Floats

MOST_STEPS, TOLERANCE = 50, 1e-4


class Ridge(NamedTuple):
    """Columns on one scale, and the penalty on their coefficients at a strength of 1."""

    # [coefficient, row], with the intercept first.
    matrix: Floats
    centres: Floats
    scales: Floats
    penalty: Floats

    @classmethod
    def of(cls, matrix: Floats, n_levels: Sequence[int]) -> Self:
        """Take a design, and for each of its variables the number of levels, or 0.

        A number is divided by two standard deviations, which makes it like a yes/no column. A
        factor's levels are drawn towards their mean, so it does not matter which is first.
        """
        blocks = [np.eye(count - 1) - 1 / count if count else np.eye(1) for count in n_levels]
        is_number = np.repeat([not count for count in n_levels], list(map(len, blocks)))
        centres, lows, highs = matrix.mean(axis=1), matrix.min(axis=1), matrix.max(axis=1)
        ranges = highs - lows
        is_scaled = np.r_[False, is_number] & (ranges > 1e-150)
        # A rare yes is no larger a step than a common one.
        at_end = (matrix == lows[:, None]) | (matrix == highs[:, None])
        has_two = at_end.all(axis=1)
        scales = np.where(is_scaled, np.where(has_two, ranges, 2 * matrix.std(axis=1)), 1)
        centres[0] = 0
        scaled = (matrix - centres[:, None]) / scales[:, None]
        return cls(scaled, centres, scales, linalg.block_diag(0, *blocks))

    def solve(self, is_event: Flags, strength: float, start: Floats | None = None) -> Floats:
        """Return the coefficients of `matrix`."""
        signs, penalty = np.where(is_event, -1.0, 1.0), strength * self.penalty

        def loss(at: Floats) -> float:
            return float(np.logaddexp(0, signs * (at @ self.matrix)).sum() + at @ penalty @ at / 2)

        at = np.zeros(len(penalty)) if start is None else start
        least = loss(at)
        for _ in range(MOST_STEPS):
            gradient = self.matrix @ (expit(at @ self.matrix) - is_event) + penalty @ at
            step = np.linalg.solve(self.curvature(at, strength), -gradient)
            while (new := loss(at + step)) > least and np.abs(step).max() > TOLERANCE:
                step /= 2
            at, gain, least = at + step, least - new, new
            if gain < TOLERANCE * len(is_event) ** 0.5:
                break
        return at

    def curvature(self, at: Floats, strength: float) -> Floats:
        chances = expit(at @ self.matrix)
        weighted = self.matrix * np.sqrt(chances * (1 - chances) + 1e-12)
        return weighted @ weighted.T + strength * self.penalty

    @property
    def unscaling(self) -> Floats:
        """The matrix that turns coefficients of `matrix` into those of the design."""
        unscaling = np.diag(1 / self.scales)
        unscaling[0] -= self.centres / self.scales
        return unscaling
