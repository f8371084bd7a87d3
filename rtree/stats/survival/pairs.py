"""How many pairs of rows a score puts in the order of their survival: Harrell's C."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rtree.base.arrays import Floats, Ints
from rtree.frame.model_frame import ModelFrame
from rtree.printing.tables import format_named_vector
from rtree.printing.tree import format_size
from rtree.rcompat.number_format import format_number


@dataclass(frozen=True, eq=False, repr=False)
class Concordance:
    """The result of `concordance`.

    Attributes:
        concordance: The share of comparable pairs that are in order, with a tied score as half.
        var: Its variance, by the infinitesimal jackknife.
        count: The pairs that are concordant, discordant, or tied in score, in time or in both.
        n: The number of rows.
    """

    concordance: float
    var: float
    count: pd.Series
    n: int
    n_dropped: int

    def __repr__(self) -> str:
        value, error = (format_number(own, 4) for own in (self.concordance, self.var**0.5))
        counts = format_named_vector(self.count, list(self.count.index))
        return f"{format_size(self.n, self.n_dropped)}\nConcordance= {value} se= {error}\n{counts}"


def count_pairs(rows: ModelFrame, scores: Floats) -> Concordance:
    """A pair is concordant if the row with the higher score lasts longer."""
    from rtree.stats.survival.earlier_rows import count_earlier  # which imports numba

    y = rows.y
    has_event = y[:, 1] > 0
    # A row that is censored at the time of an event has outlasted it.
    places = 2 * np.unique(y[:, 0], return_inverse=True)[1] + ~has_event
    ranks = np.unique(scores, return_inverse=True)[1]
    order, every = np.argsort(places), np.ones(len(y), bool)
    as_later = count_earlier(order, places, ranks, has_event)
    as_earlier = count_earlier(order[::-1].copy(), places, ranks.max() - ranks, every) * has_event
    by_row, totals = as_later + as_earlier, as_later.sum(axis=1)
    n_pairs = totals.sum() or np.nan
    value = (totals[0] + totals[2] / 2) / n_pairs
    influence = (by_row[0] + by_row[2] / 2 - value * by_row.sum(axis=0)) / n_pairs
    in_time = _tied_pairs(places[has_event])
    in_both = _tied_pairs((places * len(y) + ranks)[has_event])
    names = ["concordant", "discordant", "tied.x", "tied.y", "tied.xy"]
    counts = pd.Series([*totals, in_time - in_both, in_both], names)
    return Concordance(float(value), float(influence @ influence), counts, len(y), rows.n_dropped)


def _tied_pairs(keys: Ints) -> int:
    sizes = np.unique(keys, return_counts=True)[1]
    return int(sizes @ (sizes - 1) // 2)
