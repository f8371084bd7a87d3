"""How R's forest draws the variables that a node tries."""

from typing import NamedTuple

from rtree.base.arrays import Floats, Ints
from rtree.base.jit import subroutine
from rtree.rcompat.stream import Stream, draw


class Variables(NamedTuple):
    """The predictors, of which each node tries ``len(picked_at)``."""

    x: Floats
    n_levels: Ints  # int64; 0 for a number
    pool: Ints  # int64; between nodes, 0, 1, 2, ...
    picked_at: Ints


@subroutine
def pick_variable(stream: Stream, variables: Variables, nth: int) -> int:
    """Return the `nth` variable of a node. The last pick restores the pool."""
    pool, picked_at = variables.pool, variables.picked_at
    left = len(pool) - nth
    at = int(left * draw(stream))
    variable = pool[at]
    pool[at], picked_at[nth] = pool[left - 1], at
    if nth == len(picked_at) - 1:
        for i in range(len(picked_at)):
            pool[picked_at[i]] = picked_at[i]
    return variable
