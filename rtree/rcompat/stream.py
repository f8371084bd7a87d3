"""R's stream of uniform numbers: MT19937 (Matsumoto and Nishimura 1998) with R's seeding.

numpy has this generator too. It is written out because kernels must inline a draw, skip many at
once, and save the state, none of which numba can do with numpy's.
"""

import os
from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.base.jit import inlined, kernel, subroutine

N_WORDS = 624
_LAG = 397
_DISCARDED_AT_SEEDING = 51
_INSTEAD_OF_ZERO = 0.5 * 2.328306437080797e-10


class Stream(NamedTuple):
    """The generator's state, changed in place by every draw."""

    words: Ints  # uint32
    # One int64: the next word to read. It may lie many blocks ahead, so a skip is one addition.
    position: Ints

    @classmethod
    def seeded(cls, seed: int) -> "Stream":
        """Return the stream as it is after R's ``set.seed(seed)``."""
        words = []
        for _ in range(_DISCARDED_AT_SEEDING + N_WORDS):
            seed = (69069 * seed + 1) % 2**32
            words.append(seed)
        return cls(np.array(words[-N_WORDS:], np.uint32), np.array([N_WORDS], np.int64))

    @classmethod
    def unseeded(cls) -> "Stream":
        """Return a stream that no seed repeats."""
        words = np.frombuffer(os.urandom(4 * N_WORDS), np.uint32).copy()
        return cls(words, np.array([N_WORDS], np.int64))

    def copy(self) -> "Stream":
        return Stream(self.words.copy(), self.position.copy())

    def uniforms(self, count: int) -> Floats:
        """Return the next `count` draws."""
        draws = np.empty(count)
        _fill_with_draws(self, draws)
        return draws


@inlined
def draw(stream: Stream) -> float:
    """Return the next uniform number, strictly between 0 and 1."""
    if stream.position[0] >= N_WORDS:
        _regenerate(stream)
    at = stream.position[0]
    stream.position[0] = at + 1
    word = _temper(stream.words[np.uint64(at)])
    return float(word) * 2.0**-32 if word else _INSTEAD_OF_ZERO


@subroutine
def draw_words(stream: Stream, words: Ints) -> None:
    """Fill `words` with the next draws, each as a uint32 that is 2³² times its value."""
    done = 0
    while done < len(words):
        _regenerate(stream)
        block = stream.words[stream.position[0] :]
        target = words[done : done + len(block)]
        for i in range(len(target)):
            target[i] = _temper(block[i])
        stream.position[0] += len(target)
        done += len(target)


@inlined
def skip(stream: Stream, count: int) -> None:
    """Spend `count` draws whose values are not needed."""
    stream.position[0] += count


@subroutine
def _regenerate(stream: Stream) -> None:
    words = stream.words
    while stream.position[0] >= N_WORDS:
        # Split where the index wraps, so that both loops vectorise.
        for i in range(N_WORDS - _LAG):
            words[i] = words[i + _LAG] ^ _twist(words[i], words[i + 1])
        for i in range(N_WORDS - _LAG, N_WORDS - 1):
            words[i] = words[i + _LAG - N_WORDS] ^ _twist(words[i], words[i + 1])
        words[N_WORDS - 1] = words[_LAG - 1] ^ _twist(words[N_WORDS - 1], words[0])
        stream.position[0] -= N_WORDS


@inlined
def _twist(word: np.uint32, following: np.uint32) -> np.uint32:
    joined = (np.int64(word) & 0x80000000) | (np.int64(following) & 0x7FFFFFFF)
    return np.uint32((joined >> 1) ^ (-(joined & 1) & 0x9908B0DF))


@inlined
def _temper(state: np.uint32) -> np.uint32:
    word = np.int64(state)
    word ^= word >> 11
    word ^= (word << 7) & 0x9D2C5680
    word ^= (word << 15) & 0xEFC60000
    return np.uint32(word ^ (word >> 18))


@kernel
def _fill_with_draws(stream: Stream, draws: Floats) -> None:
    for i in range(len(draws)):
        draws[i] = draw(stream)
