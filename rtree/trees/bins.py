"""Find the bin, between some cuts, that each number falls in, and apply a split to such bins.

Bins are bytes, so one instruction handles many rows. gbm grows and predicts this way.
"""

import math

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.base.jit import inlined, subroutine

MOST_CUTS = 254  # which leaves a byte one bin for missing values
CUTS_ROOM = 256
MOST_CUTS_COUNTED = 16  # beyond which a binary search is quicker


@subroutine
def bin_values(
    values: Floats, cuts: Floats, n_cuts: int, missing: int, scratch: Ints, bins: Ints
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
        code = np.int64(scratch[i])
        bins[i] = missing if math.isnan(values[i]) else code


@inlined
def move_rows(
    bins: Ints, low: int, high: int, parent: int, child: int, places: Ints, n_rows: int
) -> None:
    """Move the rows at `parent` whose bin is from `low` to `high` to `child`.

    `places` holds a byte for each row, which names the node that it has reached.
    """
    first, last, old, new = np.uint8(low), np.uint8(high), np.uint8(parent), np.uint8(child)
    for i in range(n_rows):
        code, place = np.uint8(bins[i]), places[i]
        places[i] = new if (place == old) & (code >= first) & (code <= last) else place
