"""How R's forest breaks ties at random, among cuts, variables or classes."""

import numpy as np

from rtree.base.arrays import Floats
from rtree.base.jit import inlined, subroutine
from rtree.rcompat.stream import Stream, draw, skip

NOT_CHOSEN = -1


@inlined
def break_tie(
    stream: Stream, is_better: bool, count: int, single_precision: bool
) -> tuple[bool, int]:
    """Compare a candidate that is at least as good as the best so far. `count` starts at 1.

    Return whether the candidate replaces the best, and the new count.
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

    R parity: the best score starts at 0, so each leading zero is a tie and spends a draw.
    """
    best_class, best_score, count = 0, 0.0, 1
    for candidate in range(len(scores)):
        score = scores[candidate]
        if score >= best_score:
            is_chosen, count = break_tie(stream, score > best_score, count, single_precision)
            best_score = score
            if is_chosen:
                best_class = candidate
    return best_class
