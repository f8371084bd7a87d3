"""Where to draw the line between the rows to act on and the rest."""

from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Flags, Floats
from rtree.metrics.ranking import Ranking

# Profit is stated for this many rows.
PROFIT_ROWS = 1000


class Stakes(NamedTuple):
    """What acting on a row costs, and what it gains if the row has the event."""

    cost: float
    # What averting an event is worth. With `value`, it stands in where a row has none.
    benefit: float | None = None
    # The column that holds each row's own worth.
    value: str | None = None
    # The share of the events acted on that are averted.
    save_rate: float = 1.0
    # The most rows that can be acted on in a period. It only cuts the ranked list.
    capacity: int | None = None

    def expected_gain(self, probabilities: Floats, values: Floats | None = None) -> Floats:
        """Return what acting on each row is expected to earn, after its cost."""
        flat = np.nan if self.benefit is None else float(self.benefit)
        worth = flat if values is None else np.where(np.isfinite(values), values, flat)
        return probabilities * self.save_rate * worth - self.cost

    def realised_gain(self, is_event: Flags, values: Floats | None = None) -> Floats:
        """Return what acting on each row earns, given its outcome. Profit is a sum of these."""
        return self.expected_gain(is_event.astype(np.float64), values)

    def break_even(self) -> float:
        """Return the probability above which a row worth `benefit` pays for its cost."""
        gain = self.save_rate * (self.benefit or 0)
        return self.cost / gain if gain > self.cost else np.inf


def best_cutoff(ranking: Ranking, stakes: Stakes | None) -> float:
    """Return the most profitable cutoff or, with no stakes, the best sensitivity + specificity.

    Of equally good cutoffs, the one that flags the fewest rows wins. Where rows have their own
    values, expected gain decides, and the cutoff says the same of a row that lacks one.
    """
    if stakes and stakes.value is not None:
        return stakes.break_even()
    events, others = ranking.flagged()
    if stakes:
        of_other, of_event = stakes.realised_gain(np.array([False, True]))
        merit = events * of_event + others * of_other
    else:
        merit = events * others[0] - others * events[0]
    return float(ranking.cutoffs()[::-1][np.argmax(merit[::-1])])
