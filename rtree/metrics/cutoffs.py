"""Where to draw the line between the rows to act on and the rest."""

from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats
from rtree.metrics.ranking import Ranking


class Stakes(NamedTuple):
    cost: float  # of acting on any row
    benefit: float  # of acting on an event


def profits(ranking: Ranking, stakes: Stakes) -> Floats:
    """Return the total profit at each of the ranking's cutoffs."""
    events, others = ranking.flagged()
    return events * float(stakes.benefit) - (events + others) * float(stakes.cost)


def best_cutoff(ranking: Ranking, stakes: Stakes | None) -> float:
    """Return the most profitable cutoff or, with no stakes, the best sensitivity + specificity.

    Of equally good cutoffs, the one that flags the fewest rows wins.
    """
    events, others = ranking.flagged()
    merit = profits(ranking, stakes) if stakes else events * others[0] - others * events[0]
    return float(ranking.cutoffs()[::-1][np.argmax(merit[::-1])])
