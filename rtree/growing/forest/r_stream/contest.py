"""How R's forest picks variables and settles ties."""

from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.base.jit import inlined, subroutine
from rtree.rcompat.stream import Stream, draw, skip

NOBODY = -1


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


@inlined
def challenge(
    stream: Stream, is_better: bool, count: int, single_precision: bool
) -> tuple[bool, int]:
    """Meet a candidate that is at least as good as the holder, in a contest whose count began at 1.

    Return whether it takes over, and the new count.
    R parity: a better candidate spends a draw too, and counts twice, so ties favour the first.
    """
    if is_better:
        skip(stream, 1)
        return True, 2
    chance = 1 / (count + 1)
    if single_precision:
        chance = np.float64(np.float32(chance))
    return draw(stream) < chance, count + 1


@subroutine
def choose_class(stream: Stream, scores: Floats, single_precision: bool) -> int:
    """Return the class with the top score.

    R parity: the standing score starts at 0, so each leading zero is a tie and spends a draw.
    """
    holder, standing, count = 0, 0.0, 1
    for candidate in range(len(scores)):
        score = scores[candidate]
        if score >= standing:
            takes_over, count = challenge(stream, score > standing, count, single_precision)
            standing = score
            if takes_over:
                holder = candidate
    return holder
