"""How well scores put events before other rows. One sort serves every curve."""

from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Flags, Floats, Ints


class Ranking(NamedTuple):
    """Rows tallied by distinct score, from the lowest score up."""

    scores: Floats
    events: Ints
    others: Ints
    rank: Ints  # of each row's score in `scores`
    is_event: Flags  # of each row
    groups: Ints | None = None  # of each row, if the rows are not independent

    def cutoffs(self) -> Floats:
        """Return a cutoff below, between and above the scores. Rows at or above it are flagged."""
        lower, upper = self.scores[:-1], self.scores[1:]
        with np.errstate(invalid="ignore"):
            middle = lower / 2 + upper / 2
        # Adjacent doubles have nothing between them.
        return np.concatenate([[-np.inf], np.where(middle > lower, middle, upper), [np.inf]])

    def flagged(self) -> tuple[Ints, Ints]:
        """Return the events and the other rows that each of `cutoffs` flags."""
        return _from_here_up(self.events), _from_here_up(self.others)

    def auc(self) -> float:
        """Return the chance that an event outscores another row, with half for a tie."""
        pairs = float(self.events.sum()) * float(self.others.sum())
        return float(self.events @ midranks(self.others) / pairs)

    def placements(self) -> tuple[Floats, Floats]:
        """Return, for each event and for each other row, the share of its pairs in right order."""
        of_events = midranks(self.others) / self.others.sum()
        of_others = 1 - midranks(self.events) / self.events.sum()
        return of_events[self.rank[self.is_event]], of_others[self.rank[~self.is_event]]

    def gains(self) -> tuple[Ints, Ints]:
        """Return the rows taken and the events found, going down from the highest score."""
        events, others = self.flagged()
        return (events + others)[::-1], events[::-1]


def rank_scores(scores: Floats, is_event: Flags, groups: Ints | None = None) -> Ranking:
    distinct, rank = np.unique(scores, return_inverse=True)
    events = np.bincount(rank[is_event], minlength=len(distinct))
    return Ranking(distinct, events, np.bincount(rank) - events, rank, is_event, groups)


def _from_here_up(counts: Ints) -> Ints:
    return np.append(np.cumsum(counts[::-1])[::-1], 0)


def midranks(counts: Ints) -> Floats:
    """Given the rows at each ascending value, count those below it, and half of those at it."""
    return np.cumsum(counts) - counts / 2
