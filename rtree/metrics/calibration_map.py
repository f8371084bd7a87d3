"""A smooth, rising map from a classifier's scores to probabilities that mean what they say."""

from typing import NamedTuple, Self

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.trees.combination import softmax

# Added to a probability before its logarithm, so that votes of 0 and 1 are finite.
PADDING = 0.005
# The padded log-odds lie within ±5.3. No knot depends on the rows, so none tells of one.
KNOTS = np.arange(-10, 11) / 2
# Scores are rounded to this to fit a curve, which leaves few distinct rows of two classes.
SCORE_STEP = 1 / 256
# A slope stays positive, so that rows keep their order.
LEAST_SLOPE, LEAST_LINK_SLOPE = 0.05, 1e-4
# The prior precision of the mean slope, around 1, and those tried for its changes between knots.
SLOPE_PRECISION = 1.0
STIFFNESSES = (1e4, 300.0, 100.0, 30.0, 10.0, 3.0, 1.0)
MOST_CELLS = 2_000_000  # rows × classes × knots
# Thinning keeps some rows of every class, so the cells grow as the square of the classes.
MOST_CLASSES_FOR_A_CURVE = 100
MOST_STEPS = 100
TOLERANCE = 1e-9


class CalibrationMap(NamedTuple):
    """The calibrated probabilities are the softmax of ``intercepts + curve(scores)``.

    Two classes have one score, the second's log-odds. The curve is a quadratic spline: its slope
    runs straight from knot to knot, and is constant beyond them. With one knot it is a line.
    """

    # The classes that can occur. Any other has a probability of 0.
    codes: Ints
    knots: Floats
    slopes: Floats
    intercepts: Floats  # by class in `codes`
    # Whether it takes the model's links. Otherwise it takes probabilities.
    on_link: bool

    @classmethod
    def estimate(cls, outputs: Floats, y: Ints, weights: Floats, on_link: bool) -> Self:
        """Fit by penalised likelihood. A curve bends only as far as the evidence for it goes."""
        codes, y = np.unique(y, return_inverse=True)
        is_line = on_link or len(codes) > MOST_CLASSES_FOR_A_CURVE
        knots = np.zeros(1) if is_line else KNOTS if len(codes) == 2 else KNOTS[KNOTS <= 0]
        blank = cls(codes, knots, np.ones(len(knots)), np.zeros(len(codes)), on_link)
        scores, counts = blank.scores(outputs), _soft_counts(y, weights, len(codes))
        if len(codes) == 2 and not on_link:
            steps, rows = np.unique(np.round(scores[:, 0] / SCORE_STEP), return_inverse=True)
            scores = steps[:, None] * SCORE_STEP
            counts = np.column_stack([np.bincount(rows, own) for own in counts.T])
        elif (stride := counts.size * len(knots) // MOST_CELLS + 1) > 1:
            scores, counts = _thinned(scores, counts, y, stride)
        design = _integrated_hats(knots, scores)
        if len(codes) == 2:
            design = np.concatenate([np.zeros_like(design), design], axis=1)
        likelihood = _Likelihood(design, counts, LEAST_LINK_SLOPE if on_link else LEAST_SLOPE)
        start, fits = np.append(blank.slopes, blank.intercepts[1:]), []
        start[: len(knots)] /= max(np.abs(scores).mean(), 1)  # or Newton's first step is flat
        for stiffness in STIFFNESSES[: 1 if is_line else None]:
            fits.append(likelihood.maximise(start, stiffness))
            start = fits[-1][1]
        best = max(fits, key=lambda own: own[0])[1]
        return blank._replace(slopes=best[: len(knots)], intercepts=np.r_[0, best[len(knots) :]])

    def scores(self, outputs: Floats) -> Floats:
        """Turn the model's ``outputs[row, class]`` into what the curve takes."""
        logs = outputs[:, self.codes]
        logs = logs if self.on_link else np.log(logs + PADDING)
        return logs[:, 1:] - logs[:, :1] if len(self.codes) == 2 else logs

    @property
    def pieces(self) -> Floats:
        """For each knot: its place, and from there on the curve's height, slope and half bend."""
        widths = np.diff(self.knots)
        heights = np.r_[0, np.cumsum(widths * (self.slopes[1:] + self.slopes[:-1]) / 2)]
        bends = np.r_[np.diff(self.slopes) / widths / 2, 0]
        return np.column_stack([self.knots, heights, self.slopes, bends])

    def curve(self, scores: Floats) -> Floats:
        at = np.maximum(np.searchsorted(self.knots, scores, "right") - 1, 0)
        knot, height, slope, bend = (column[at] for column in self.pieces.T)
        past = scores - knot
        return height + past * (slope + bend * np.clip(past, 0, np.ptp(self.knots)))

    def links(self, outputs: Floats) -> Floats:
        """Return the calibrated ``links[row, class]``, whose softmax is the probabilities."""
        mapped = self.curve(self.scores(outputs))
        links = np.full(outputs.shape, -np.inf)
        links[:, self.codes] = self.intercepts
        links[:, self.codes[-mapped.shape[1] :]] += mapped
        return links

    def probabilities(self, outputs: Floats) -> Floats:
        return softmax(self.links(outputs).clip(-1e300, 1e300))


def _soft_counts(y: Ints, weights: Floats, n_classes: int) -> Floats:
    """Return ``counts[row, class]``, as if each class had lent half a row to the others.

    That keeps the slope finite where the scores part the classes perfectly, as in Platt's method.
    """
    weights = weights * (weights.sum() / (weights @ weights))  # Kish's effective number of rows
    lent = (0.5 / (np.bincount(y, weights) + 1))[y]
    counts = np.repeat((weights * lent / (n_classes - 1))[:, None], n_classes, axis=1)
    counts[np.arange(len(y)), y] = weights * (1 - lent)
    return counts


def _thinned(scores: Floats, counts: Floats, y: Ints, stride: int) -> tuple[Floats, Floats]:
    """Keep an equal number of rows of each class, evenly spread over its scores and scaled up."""
    most, parts = max(len(y) // stride // counts.shape[1], 20), []
    for code in range(counts.shape[1]):
        rows = np.flatnonzero(y == code)
        rows = rows[np.argsort(scores[rows, min(code, scores.shape[1] - 1)], kind="stable")]
        starts = np.arange(0, len(rows), len(rows) // most + 1)
        middles = (starts + np.append(starts[1:], len(rows))) // 2
        parts.append((scores[rows[middles]], np.add.reduceat(counts[rows], starts)))
    kept, totals = map(np.concatenate, zip(*parts, strict=True))
    return kept, totals


def _integrated_hats(knots: Floats, scores: Floats) -> Floats:
    """Return ``[row, column, knot]``: the curves that have a slope of 1 at one knot only."""
    none = np.zeros(0, np.int64)
    maps = (CalibrationMap(none, knots, slopes, knots, False) for slopes in np.eye(len(knots)))
    return np.stack([own.curve(scores) for own in maps], axis=-1)


class _Likelihood(NamedTuple):
    """Of the slopes, followed by the intercepts of all classes but the first."""

    design: Floats  # [row, class, knot]
    counts: Floats  # [row, class]
    least_slope: float

    def maximise(self, start: Floats, stiffness: float) -> tuple[float, Floats]:
        """Return Laplace's log evidence for this stiffness, and the likeliest parameters."""
        from scipy.optimize import lsq_linear

        n_knots = self.design.shape[2]
        is_slope = np.arange(len(start)) < n_knots
        changes = np.diff(np.eye(len(start))[:n_knots], axis=0)
        prior = stiffness * changes.T @ changes + 1e-8 * np.eye(len(start))
        prior += SLOPE_PRECISION * np.outer(is_slope, is_slope) / n_knots**2
        lowest = np.where(is_slope, self.least_slope, -np.inf)

        def loss(at: Floats) -> float:
            links = self._links(at)
            links -= links.max(axis=1, keepdims=True)
            logs = links - np.log(np.exp(links).sum(axis=1, keepdims=True))
            return float((at - is_slope) @ prior @ (at - is_slope) / 2 - np.sum(self.counts * logs))

        at = np.maximum(start, lowest)
        least = loss(at)
        for _ in range(MOST_STEPS):
            gradient, curvature = self._derivatives(at)
            root = np.linalg.cholesky(curvature + prior)
            target = -np.linalg.solve(root, gradient + prior @ (at - is_slope))
            step = lsq_linear(root.T, target, (lowest - at, np.inf), "bvls").x
            while (new := loss(at + step)) > least and np.abs(step).max() > TOLERANCE:
                step /= 2
            at, gain, least = np.maximum(at + step, lowest), least - new, new
            if gain < TOLERANCE * (1 + least):
                break
        return (n_knots - 1) * np.log(stiffness) / 2 - np.log(np.diag(root)).sum() - least, at

    def _links(self, at: Floats) -> Floats:
        n_knots = self.design.shape[2]
        return self.design @ at[:n_knots] + np.r_[0, at[n_knots:]]

    def _derivatives(self, at: Floats) -> tuple[Floats, Floats]:
        chances = softmax(self._links(at))
        totals = self.counts.sum(axis=1, keepdims=True)
        expected = totals * chances
        centred = self.design - np.einsum("rc,rck->rk", chances, self.design)[:, None]
        weighted, errors = centred * expected[..., None], expected - self.counts
        gradient = np.r_[np.tensordot(errors, centred, 2), errors.sum(axis=0)[1:]]
        of_slopes = np.tensordot(weighted, centred, ([0, 1], [0, 1]))
        mixed = weighted.sum(axis=0)[1:]
        of_intercepts = (np.diag(expected.sum(axis=0)) - expected.T @ chances)[1:, 1:]
        return gradient, np.block([[of_slopes, mixed.T], [mixed, of_intercepts]])
