"""For each row, the earlier rows by whether their rank is lower, higher or the same."""

import numpy as np

from rtree.base.arrays import Flags, Ints
from rtree.base.jit import kernel


@kernel
def count_earlier(order: Ints, places: Ints, ranks: Ints, counts: Flags) -> Ints:
    """Return ``found[lower or higher or same, row]``, among the rows that `counts` flags.

    `order` sorts the rows by place. Rows of one place are not earlier than each other.
    """
    n_rows = len(order)
    found = np.zeros((3, n_rows), np.int64)
    # The rows passed so far: by rank, and as a Fenwick tree of those numbers.
    by_rank, tree = np.zeros(n_rows, np.int64), np.zeros(n_rows + 1, np.int64)
    n_passed = total = 0
    for row in order:
        while places[order[n_passed]] != places[row]:
            other = order[n_passed]
            n_passed += 1
            if counts[other]:
                total += 1
                by_rank[ranks[other]] += 1
                at = ranks[other] + 1
                while at <= n_rows:
                    tree[at] += 1
                    at += at & -at
        lower, at = 0, ranks[row]
        while at:
            lower += tree[at]
            at -= at & -at
        found[0, row] = lower
        found[1, row] = total - lower - by_rank[ranks[row]]
        found[2, row] = by_rank[ranks[row]]
    return found
