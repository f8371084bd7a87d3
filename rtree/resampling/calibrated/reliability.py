"""How well the held-out rows' probabilities matched their classes, before and after calibration."""

from typing import NamedTuple, Self

import numpy as np

from rtree.base.arrays import Floats, Ints

# Bins of equal width show the rare, high scores that are acted on. Small ones join the next.
N_BINS, FEWEST_IN_BIN = 10, 20
LEAST_PROBABILITY = 1e-3


class Reliability(NamedTuple):
    """Aggregates only: no bin has fewer than `FEWEST_IN_BIN` rows, unless it is the only one."""

    class_counts: Ints
    # Before and after.
    log_loss: Floats
    brier: Floats
    # [class, bin, (rows, mean probability before, mean after, observed share)]; unused bins are 0.
    bins: Floats

    @classmethod
    def of(cls, before: Floats, after: Floats, y: Ints, weights: Floats) -> Self:
        n_classes = after.shape[1]
        actual = y[:, None] == np.arange(n_classes)
        both, shares = np.array([before, after]), weights / weights.sum()
        log_loss = -np.log(both[:, actual].clip(LEAST_PROBABILITY)) @ shares
        brier = ((both - actual) ** 2).sum(axis=2) @ shares / 2
        table = np.zeros((n_classes, N_BINS, 4))
        for code in np.unique(y):
            bins = _bins(before[:, code])
            columns = before[:, code], after[:, code], actual[:, code]
            means = [np.bincount(bins, own * shares) / np.bincount(bins, shares) for own in columns]
            table[code, : bins.max() + 1] = np.column_stack([np.bincount(bins), *means])
        return cls(np.bincount(y, minlength=n_classes), log_loss, brier, table)


def _bins(probabilities: Floats) -> Ints:
    tenths = np.minimum(probabilities * N_BINS, N_BINS - 1).astype(np.intp)
    counts, joined = np.bincount(tenths, minlength=N_BINS), np.zeros(N_BINS, np.int64)
    size = 0
    for at in range(1, N_BINS):
        size += counts[at - 1]
        starts_anew = min(size, counts[at:].sum()) >= FEWEST_IN_BIN
        joined[at], size = joined[at - 1] + starts_anew, 0 if starts_anew else size
    return joined[tenths]
