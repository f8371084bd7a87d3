"""Fisher's exact p-value for a table of any size, by listing the tables that have its margins."""

import numpy as np
from scipy.special import gammaln

from rtree.base.arrays import Floats, Ints
from rtree.base.errors import LimitError

MOST_CELLS_LISTED = 2 * 10**7
# As in R, a table counts as no more likely than the observed one within this ratio.
TOLERANCE = 1e-7


def exact_p_value(counts: Ints) -> float:
    """Return the chance, given the margins, of a table that is no more likely than this one."""
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    counts = counts.T if len(counts) > counts.shape[1] else counts
    # Each partial table: what is left of the rows' totals, the sum of its cells' log factorials,
    # and the log of how many partial tables it stands for.
    left, costs, copies = np.sort(counts.sum(axis=1))[None], np.zeros(1), np.zeros(1)
    for total in np.sort(counts.sum(axis=0))[:-1]:
        left, costs, copies = _merged(left, costs, copies)
        to_place = np.full(len(left), total)
        for row in range(len(counts)):
            low = np.maximum(to_place - left[:, row + 1 :].sum(axis=1), 0)
            choices = np.minimum(to_place, left[:, row]) - low + 1
            if choices.sum() * len(counts) > MOST_CELLS_LISTED:
                raise LimitError("The table is too large for an exact test. Use chisq_test.")
            old = np.repeat(np.arange(len(left)), choices)
            cells = low[old] + np.arange(len(old)) - (choices.cumsum() - choices)[old]
            left, to_place, copies = left[old], to_place[old] - cells, copies[old]
            left[:, row] -= cells
            costs = costs[old] + gammaln(cells + 1)
    costs += gammaln(left + 1).sum(axis=1)  # The last column takes what is left.
    chances = np.exp(copies - costs - (copies - costs).max())
    return float(chances[costs >= gammaln(counts + 1).sum() - TOLERANCE].sum() / chances.sum())


def _merged(left: Ints, costs: Floats, copies: Floats) -> tuple[Ints, Floats, Floats]:
    """Keep one of the partial tables that are as likely and can be completed alike."""
    left = np.sort(left, axis=1)
    keys = np.column_stack([left, costs.round(10)])
    order = np.lexsort(keys.T)
    starts = np.flatnonzero(np.append(True, np.diff(keys[order], axis=0).any(axis=1)))
    return left[order[starts]], costs[order[starts]], np.logaddexp.reduceat(copies[order], starts)
