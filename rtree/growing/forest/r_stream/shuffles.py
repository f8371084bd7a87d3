"""The draws of permutation importance: set aside as each tree is finished, and read afterwards."""

from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Flags, Ints, Records
from rtree.base.jit import kernel, subroutine
from rtree.growing.forest.batch import mark_split_variables
from rtree.rcompat.stream import N_WORDS, Stream, draw_words, skip


class ReservedDraws(NamedTuple):
    """Tree k's shuffles are the next ``counts[k]`` draws of the stream saved in line k."""

    words: Ints
    positions: Ints
    counts: Ints
    is_used: Flags  # scratch [tree, variable]

    @classmethod
    def of_size(cls, n_trees: int, n_variables: int) -> "ReservedDraws":
        return cls(
            np.empty((n_trees, N_WORDS), np.uint32),
            np.empty((n_trees, 1), np.int64),
            np.zeros(n_trees, np.int64),
            np.zeros((n_trees, n_variables), dtype=bool),
        )

    def read(self) -> Ints:
        """Return all the reserved draws as raw words."""
        words = np.empty(self.counts.sum(), np.uint32)
        _read(self, words)
        return words


@subroutine
def reserve(
    stream: Stream, reserved: ReservedDraws, k: int, nodes: Records, per_variable: int
) -> None:
    """Set aside `per_variable` draws for each variable that tree k splits on."""
    is_used, count = reserved.is_used[k], 0
    mark_split_variables(nodes, is_used)
    for variable in range(len(is_used)):
        count += per_variable * is_used[variable]
    for i in range(N_WORDS):
        reserved.words[k, i] = stream.words[i]
    reserved.positions[k, 0], reserved.counts[k] = stream.position[0], count
    skip(stream, count)


@kernel
def _read(reserved: ReservedDraws, words: Ints) -> None:
    start = 0
    for k in range(len(reserved.counts)):
        stop = start + reserved.counts[k]
        draw_words(Stream(reserved.words[k], reserved.positions[k]), words[start:stop])
        start = stop
