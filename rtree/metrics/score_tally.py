"""Events and other rows by their probability, added up over batches in bounded memory."""

import math
from typing import NamedTuple, Self

import numpy as np
from scipy import special

from rtree.base.arrays import Flags, Floats, Ints
from rtree.metrics.confusion import exact_interval
from rtree.metrics.probabilities import bins_of_counts, calibration_table, log_losses
from rtree.metrics.ranking import midranks

# Past so many distinct probabilities, all are rounded to a fine grid of their log odds.
MOST_EXACT, STEPS_PER_LOG_ODDS, MOST_LOG_ODDS = 2**18, 4096, 30


class Estimate(NamedTuple):
    value: float
    error: float  # its standard error

    @classmethod
    def of_sums(cls, n_rows: int, total: float, squares: float) -> Self:
        """The mean of some values, from their sum and that of their squares."""
        spread = max(squares - total**2 / n_rows, 0) / (n_rows - 1) if n_rows > 1 else math.nan
        return cls(total / n_rows, math.sqrt(spread / n_rows))


class ScoreTally:
    """The result does not depend on how the rows were cut into batches."""

    def __init__(self) -> None:
        self.scores: Floats = np.empty(0)
        self.events: Ints = np.empty(0, np.int64)
        self.others: Ints = np.empty(0, np.int64)
        self._is_rounded = False

    def add(self, probabilities: Floats, is_event: Flags) -> None:
        self._merge(
            np.append(self.scores, _rounded(probabilities) if self._is_rounded else probabilities),
            np.append(self.events, is_event),
            np.append(self.others, ~is_event),
        )
        if len(self.scores) > MOST_EXACT and not self._is_rounded:
            self._is_rounded = True
            self._merge(_rounded(self.scores), self.events, self.others)

    def _merge(self, scores: Floats, events: Ints, others: Ints) -> None:
        self.scores, rank = np.unique(scores, return_inverse=True)
        self.events, self.others = (np.bincount(rank, n).astype(np.int64) for n in (events, others))

    @property
    def n_rows(self) -> int:
        return int(self.events.sum() + self.others.sum())

    def mean(self, of_events: Floats, of_others: Floats) -> Estimate:
        """Return the mean of what each row has, by its probability and its outcome."""
        total, squares = (self.events @ of_events**n + self.others @ of_others**n for n in (1, 2))
        return Estimate.of_sums(self.n_rows, float(total), float(squares))

    def log_loss(self) -> Estimate:
        every = np.ones(len(self.scores), bool)
        return self.mean(log_losses(self.scores, every), log_losses(self.scores, ~every))

    def brier_score(self) -> Estimate:
        return self.mean((1 - self.scores) ** 2, self.scores**2)

    def auc(self) -> Estimate:
        """With DeLong's standard error."""
        sides = (self.events, self.others), (self.others, self.events)
        if not (self.events.any() and self.others.any()):
            return Estimate(math.nan, math.nan)
        means = []
        for own, opposite in sides:
            placements = midranks(opposite) / opposite.sum()
            means.append(Estimate.of_sums(int(own.sum()), own @ placements, own @ placements**2))
        return Estimate(float(means[0].value), math.hypot(means[0].error, means[1].error))

    def calibration(self, n_bins: int) -> dict[str, Floats | Ints]:
        counts = self.events + self.others
        bins = bins_of_counts(counts, n_bins)
        rows, events = (np.bincount(bins, own).astype(np.int64) for own in (counts, self.events))
        expected = np.bincount(bins, counts * self.scores)
        return calibration_table(rows, expected, events, *exact_interval(events, rows))


def _rounded(probabilities: Floats) -> Floats:
    log_odds = np.clip(special.logit(probabilities), -MOST_LOG_ODDS, MOST_LOG_ODDS)
    return special.expit(np.rint(log_odds * STEPS_PER_LOG_ODDS) / STEPS_PER_LOG_ODDS)
