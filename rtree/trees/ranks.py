"""Numbers as their ranks among some cuts, in bytes, and a split applied to many at once."""

import math

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.base.jit import inlined, subroutine

MOST_CUTS = 254  # which leaves a byte one rank for missing values
CUTS_ROOM = 256
MOST_CUTS_COUNTED = 16  # beyond which a binary search is quicker


@subroutine
def rank_values(
    values: Floats, cuts: Floats, n_cuts: int, missing: int, scratch: Ints, ranks: Ints
) -> None:
    """Count the cuts below each value. `cuts` ascend, and infinity fills up their `CUTS_ROOM`.

    `scratch` is uint64, and as long as `values`.
    """
    for i in range(len(values)):
        scratch[i] = 0
    if n_cuts <= MOST_CUTS_COUNTED:
        for cut in cuts[:n_cuts]:
            for i in range(len(values)):
                scratch[i] += np.uint64(values[i] > cut)
    else:
        # Each step of the search is taken for all values, whose reads then overlap.
        step = CUTS_ROOM // 2
        while step > 0:
            if step <= n_cuts:
                tested = cuts[step - 1 :]
                for i in range(len(values)):
                    scratch[i] += np.uint64(step * (values[i] > tested[scratch[i]]))
            step //= 2
    for i in range(len(values)):
        rank = np.int64(scratch[i])
        ranks[i] = missing if math.isnan(values[i]) else rank


@inlined
def move_rows(
    ranks: Ints, low: int, high: int, parent: int, child: int, places: Ints, n_rows: int
) -> None:
    """Move the rows at `parent` whose rank is from `low` to `high` to `child`. Places are bytes."""
    first, last, old, new = np.uint8(low), np.uint8(high), np.uint8(parent), np.uint8(child)
    for i in range(n_rows):
        rank, place = np.uint8(ranks[i]), places[i]
        places[i] = new if (place == old) & (rank >= first) & (rank <= last) else place
