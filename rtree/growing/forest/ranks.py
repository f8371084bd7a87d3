"""Columns coded once as ranks of their distinct values, so that no node needs to sort values.

Unlike bins, ranks lose nothing: every cut between two values can still be found.
"""

from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.base.jit import kernel
from rtree.base.threads import run_all, spans
from rtree.growing.sorting import argsort_rows

CELLS_PER_TASK = 2**17


class Ranks(NamedTuple):
    """A number's code is its rank from 0, a factor's is its level, and missing is `n_codes`."""

    codes: Ints  # uint32 [variable, row]
    n_codes: Ints  # int64, by variable


def rank_columns(x: Floats, n_levels: Ints, n_jobs: int | None = None) -> Ranks:
    """Code ``x[variable, row]``. Variables with `n_levels` above 0 keep their level codes."""
    ranks = Ranks(np.empty(x.shape, np.uint32), n_levels.astype(np.int64))

    def rank_block(variables: range) -> None:
        block = slice(variables.start, variables.stop)
        is_number = n_levels[block] == 0
        orders = argsort_rows(x[block] if is_number.all() else x[block][is_number])
        _rank_sorted(x[block], orders, Ranks(*(field[block] for field in ranks)))

    blocks = spans(len(x), max(1, CELLS_PER_TASK // x.shape[1]))
    run_all(rank_block, blocks, n_jobs if len(blocks) > 1 else 1)
    return ranks


@kernel
def _rank_sorted(x: Floats, orders: Ints, ranks: Ranks) -> None:
    """`orders` holds only those variables that are not factors."""
    n_sorted = 0
    for variable in range(len(x)):
        values = x[variable]
        codes = ranks.codes[variable]
        n_levels = ranks.n_codes[variable]
        if n_levels > 0:
            for row in range(len(values)):
                codes[row] = n_levels if np.isnan(values[row]) else values[row]
            continue
        n_distinct, previous = 0, np.nan
        for row in orders[n_sorted]:
            value = values[np.uint64(row)]
            is_known = not np.isnan(value)
            n_distinct += is_known & (value != previous)
            codes[np.uint64(row)], previous = n_distinct - is_known, value
        ranks.n_codes[variable] = n_distinct
        n_sorted += 1
