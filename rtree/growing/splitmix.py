"""The SplitMix64 generator (Steele, Lea and Flood, 2014), whose words can be had in any order."""

import numpy as np

from rtree.base.jit import inlined

STEP = np.uint64(0x9E3779B97F4A7C15)


@inlined
def random_word(state: np.uint64, n_steps: int) -> np.uint64:
    """Return the word that the generator gives some steps after `state`."""
    word = state + np.uint64(n_steps) * STEP
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))
