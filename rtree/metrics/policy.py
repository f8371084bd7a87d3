"""What a deployed classifier does with its probabilities, and what its test promised."""

from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Flags, Floats
from rtree.metrics.cutoffs import Stakes


class Promised(NamedTuple):
    """How a model did on test rows. What was not measured is NaN."""

    n_rows: int
    auc: float = np.nan
    auc_low: float = np.nan
    auc_high: float = np.nan
    log_loss: float = np.nan
    brier: float = np.nan
    event_rate: float = np.nan
    share_flagged: float = np.nan
    profit_per_1000: float = np.nan


class Policy(NamedTuple):
    """Which rows to act on. A row's flag and gain depend on that row alone."""

    event: int  # the position of its class
    # The class is the event where its probability reaches this. None for the likeliest class.
    cutoff: float | None = None
    stakes: Stakes | None = None
    promised: Promised | None = None

    @property
    def threshold(self) -> float:
        return 0.5 if self.cutoff is None else self.cutoff

    def flags(self, of_event: Floats, values: Floats | None = None) -> Flags:
        """Flag the rows that are expected to gain or, lacking a value, that reach the cutoff."""
        reached = of_event >= self.threshold
        if values is None or self.stakes is None:
            return reached
        gains = self.stakes.expected_gain(of_event, values)
        return np.where(np.isfinite(values), gains > 0, reached)
