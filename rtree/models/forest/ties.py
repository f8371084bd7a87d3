"""The largest entry of each row, with ties drawn as R's ``max.col`` draws them."""

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.rcompat.random import runif, uses_r_stream

# Entries this close, relative to the largest in their row, count as equal.
TOLERANCE = 1e-5


def largest_in_rows(values: Floats | Ints) -> Ints:
    """Return the column of each row's largest value. Without `set_seed`, the first wins a tie.

    R parity: after `set_seed`, each value that equals the largest so far costs a draw, and takes
    over with a fair chance. Without those draws, everything later would differ from R.
    """
    best = values.argmax(axis=1)
    if not uses_r_stream():
        return best
    so_far = np.maximum.accumulate(values, axis=1)
    is_tied = np.zeros(values.shape, dtype=bool)
    is_tied[:, 1:] = np.abs(values[:, 1:] - so_far[:, :-1]) <= TOLERANCE * so_far[:, -1:]
    draws = np.ones(values.shape)
    draws[is_tied] = runif(int(is_tied.sum()))
    columns = np.arange(values.shape[1])
    is_rival = is_tied & (columns > best[:, None])
    takes_over = is_rival & (draws * (np.cumsum(is_rival, axis=1) + 1) < 1)
    return np.maximum(best, (takes_over * columns).max(axis=1))
