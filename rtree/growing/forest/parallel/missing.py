"""Where a split sends missing values.

Every cut is tried with the missing rows on either side, and so is "present against missing". That
alone would give a variable with a few missing values a second chance to fit noise. So the side that
holds the variable's typical value, where imputation would put them, scores in full. The other
side's gain is discounted, and the fewer rows are missing, the larger the discount.
"""

from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Ints
from rtree.base.jit import inlined
from rtree.growing.forest.parallel.grouping import Groups, code_of
from rtree.growing.forest.ranks import Ranks

ROWS_FOR_HALF_GAIN = 12
NONE_MISSING = -1


class Scan(NamedTuple):
    """One pass along a variable's groups, which tries a cut after each but the last."""

    n_scanned: int  # the groups after these start on the left
    n_groups: int
    usual_from: int  # cuts after these groups keep missing rows with the typical value
    usual_to: int
    gain_share: float  # the share of its gain that any other cut keeps


def typical_codes(ranks: Ranks, n_levels: Ints) -> Ints:
    """Return each variable's median code, or a factor's commonest, or else NONE_MISSING."""
    typical = np.full(len(n_levels), NONE_MISSING, np.int64)
    for variable in np.flatnonzero(ranks.codes.max(axis=1) == ranks.n_codes):
        counts = np.bincount(ranks.codes[variable])[:-1]
        if counts.any():
            median = np.searchsorted(counts.cumsum(), counts.sum() / 2)
            typical[variable] = counts.argmax() if n_levels[variable] else median
    return typical


@inlined
def scan_with_missing(
    groups: Groups,
    n_known: int,
    n_groups: int,
    missing_left: bool,
    typical: int,
    class_bits: int,
    count_mask: int,
) -> Scan:
    """Plan a pass over groups that end with missing values."""
    n_below = n_up_to = n_missing = 0
    for group in range(n_known):
        n_below += code_of(groups.keys[group], class_bits) < typical
        n_up_to += code_of(groups.keys[group], class_bits) <= typical
    for group in range(n_known, n_groups):
        n_missing += groups.sums[group] & count_mask
    gain_share = n_missing / (n_missing + ROWS_FOR_HALF_GAIN)
    if missing_left:
        return Scan(n_known, n_groups, n_up_to - 1, n_groups, gain_share)
    return Scan(n_groups, n_groups, 0, n_below, gain_share)
