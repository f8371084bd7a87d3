"""Fisher's exact p-value for a table of any size.

The tables that have its margins are too many to list. So the ways to fill its first columns are
listed, and the ways to fill the others, and the two halves are paired by what the first leaves.
"""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy.special import gammaln

from rtree.base.arrays import Floats, Ints
from rtree.base.errors import LimitError

MOST_CELLS_LISTED = 2 * 10**7
# As in R, a table counts as no more likely than the observed one within this ratio.
TOLERANCE = 1e-7


class Fillings(NamedTuple):
    """Ways to fill some columns. A table's chance is in proportion to ``exp(-cost)``."""

    origins: Ints  # which of the starting totals each comes from
    left: Ints  # [way, row]: what is left of the rows' totals
    costs: Floats  # the sum of its cells' log factorials
    copies: Floats  # the log of how many ways it stands for

    @classmethod
    def of_columns(cls, row_totals: Ints, column_totals: Ints) -> "Fillings":
        """Fill the columns, starting from each of ``row_totals[origin, row]``."""
        ways = cls(np.arange(len(row_totals)), row_totals, *np.zeros((2, len(row_totals))))
        for total in column_totals:
            ways = ways.merged().with_column(total)
        return ways

    def with_column(self, total: int) -> "Fillings":
        ways, to_place = self, np.full(len(self.left), total)
        for row in range(n_rows := self.left.shape[1]):
            low = np.maximum(to_place - ways.left[:, row + 1 :].sum(axis=1), 0)
            choices = np.minimum(to_place, ways.left[:, row]) - low + 1
            if choices.sum() * n_rows > MOST_CELLS_LISTED:
                raise LimitError("The table is too large for an exact test. Use chisq_test.")
            old = np.repeat(np.arange(len(low)), choices)
            cells = low[old] + np.arange(len(old)) - (choices.cumsum() - choices)[old]
            ways, to_place = ways.take(old), to_place[old] - cells
            ways.left[:, row] -= cells
            ways.costs[:] += gammaln(cells + 1)
        return ways

    def merged(self) -> "Fillings":
        """Keep one of the ways that are as likely and can be completed alike."""
        ways = self._replace(left=np.sort(self.left, axis=1))
        keys = np.column_stack([ways.costs.round(10), ways.left, ways.origins])
        order = np.lexsort(keys.T)
        starts = _starts(keys[order])
        copies = np.logaddexp.reduceat(ways.copies[order], starts)
        return ways.take(order[starts])._replace(copies=copies)

    def take(self, chosen: Any) -> "Fillings":
        return Fillings(*(field[chosen] for field in self))


def exact_p_value(counts: Ints) -> float:
    """Return the chance, given the margins, of a table that is no more likely than this one."""
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    counts = counts.T if len(counts) > counts.shape[1] else counts
    totals, half = np.sort(counts.sum(axis=0)), counts.shape[1] // 2
    firsts = Fillings.of_columns(counts.sum(axis=1)[None], totals[:half]).merged()
    starts = _starts(firsts.left)
    least = gammaln(counts + 1).sum() - TOLERANCE
    tail = whole = -np.inf  # logarithms
    rests = Fillings.of_columns(firsts.left[starts], totals[half:-1])
    rests.costs[:] += gammaln(rests.left + 1).sum(axis=1)  # The last column takes what is left.
    pairs = pairwise([*starts, None]), pairwise([*_starts(rests.origins[:, None]), None])
    for of_first, of_rest in zip(*pairs, strict=True):
        first, rest = firsts.take(slice(*of_first)), rests.take(slice(*of_rest))
        order = np.argsort(-rest.costs)
        # The chance of the least likely 0, 1, 2... of the rests.
        chances = np.logaddexp.accumulate(np.append(-np.inf, (rest.copies - rest.costs)[order]))
        n_unlikely = np.searchsorted(-rest.costs[order], first.costs - least, "right")
        own = first.copies - first.costs
        tail = np.logaddexp.reduce(own + chances[n_unlikely], initial=tail)
        whole = np.logaddexp.reduce(own + chances[-1], initial=whole)
    return float(np.exp(tail - whole))


def _starts(keys: Ints | Floats) -> Ints:
    """Return where each run of equal rows begins."""
    return np.flatnonzero(np.append(True, np.diff(keys, axis=0).any(axis=1)))
