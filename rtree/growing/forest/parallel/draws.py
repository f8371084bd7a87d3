"""A small random stream for each tree and purpose.

A stream is a one-word array, which kernels advance in place.
"""

import math

import numpy as np

from rtree.base.arrays import Ints
from rtree.base.jit import inlined, kernel, subroutine
from rtree.growing.splitmix import STEP, random_word


def tree_streams(seed: int, n_trees: int) -> Ints:
    """Return ``streams[tree]``. A tree's stream depends on the seed and its number alone."""
    return np.random.PCG64(seed).random_raw(n_trees).reshape(n_trees, 1)


@inlined
def next_word(stream: Ints) -> np.uint64:
    stream[0] += STEP
    return random_word(stream[0], 0)


@inlined
def uniform(stream: Ints) -> float:
    """Draw from [0, 1)."""
    return float(np.int64(next_word(stream) >> np.uint64(11))) * 2.0**-53


@inlined
def draw_below(stream: Ints, limit: int) -> int:
    """Draw from 0, 1, ..., limit - 1."""
    return int(uniform(stream) * limit)


@subroutine
def normal(stream: Ints) -> float:
    radius = math.sqrt(-2 * math.log(1 - uniform(stream)))
    return radius * math.cos(2 * math.pi * uniform(stream))


@kernel
def draw_words(streams: Ints, counts: Ints) -> Ints:
    """Return ``counts[k]`` 32-bit words from each stream k, end to end."""
    total = 0
    for k in range(len(counts)):
        total += counts[k]
    words, filled = np.empty(total, np.uint32), 0
    for k in range(len(counts)):
        stream = streams[k]
        for at in range(filled, filled + counts[k]):
            words[np.uint64(at)] = next_word(stream) >> np.uint64(32)
        filled += counts[k]
    return words
