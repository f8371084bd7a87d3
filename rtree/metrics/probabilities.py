"""Whether predicted probabilities can be taken at face value."""

import numpy as np

from rtree.base.arrays import Flags, Floats, Ints
from rtree.metrics.clusters import rate_intervals
from rtree.metrics.ranking import midranks

# So that one sure mistake does not make a mean infinite.
LEAST_PROBABILITY = 1e-15


def brier_score(probabilities: Floats, is_event: Flags) -> float:
    return float(np.mean((probabilities - is_event) ** 2))


def log_losses(probabilities: Floats, is_event: Flags) -> Floats:
    """Return each row's loss: minus the logarithm of the probability of what happened."""
    return -np.log(np.where(is_event, probabilities, 1 - probabilities).clip(LEAST_PROBABILITY))


def quantile_bins(values: Floats, n_bins: int) -> Ints:
    """Number the values by bins of about equal size, from 0 with none skipped. Ties share a bin."""
    _, rank, counts = np.unique(values, return_inverse=True, return_counts=True)
    return bins_of_counts(counts, n_bins)[rank]


def bins_of_counts(counts: Ints, n_bins: int) -> Ints:
    """Like `quantile_bins`, for distinct values in order, given how many rows have each."""
    middles = midranks(counts) / counts.sum()
    return np.unique((middles * n_bins).astype(int), return_inverse=True)[1]


def calibration(
    probabilities: Floats, is_event: Flags, n_bins: int, groups: Ints
) -> dict[str, Floats | Ints]:
    """Compare the predicted and the observed rate of events, in bins of similar predictions."""
    bins = quantile_bins(probabilities, n_bins)
    rows = np.bincount(bins)
    events = np.bincount(bins[is_event], minlength=len(rows))
    intervals = rate_intervals(bins, is_event, groups, len(rows))
    return calibration_table(rows, np.bincount(bins, probabilities), events, *intervals)


def calibration_table(
    rows: Ints, expected: Floats | Ints, events: Ints, low: Floats, high: Floats
) -> dict[str, Floats | Ints]:
    """Each argument is by bin. `expected` is the sum of the probabilities."""
    predicted, observed = expected / rows, events / rows
    return {"n": rows, "predicted": predicted, "observed": observed, "low": low, "high": high}
