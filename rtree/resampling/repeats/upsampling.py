"""Rows that repeat more than chance allows, as after up-sampling."""

from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats
from rtree.resampling.repeats.copies import first_equal

# A class has copies if this many of its distinct rows repeat, and this share of them,
FEWEST_COPIED, LEAST_SHARE_COPIED = 5, 0.1
# and if they are this many times the pairs that its columns would make equal by chance.
TIMES_CHANCE = 100


class CopiedClasses(NamedTuple):
    # Whether any class has rows that were copied, and whether only rarer classes have.
    exist: bool
    even_out_classes: bool


def find_copied_classes(x: Floats, y: Floats) -> CopiedClasses:
    keys = first_equal(list(x))
    sizes: dict[bool, list[int]] = {True: [], False: []}
    for code in np.unique(y):
        own = np.flatnonzero(y == code)
        counts = np.unique(keys[own], return_counts=True)[1]
        n_copied, n_pairs = np.count_nonzero(counts > 1), len(counts) ** 2 / 2
        is_copied = n_copied >= max(FEWEST_COPIED, LEAST_SHARE_COPIED * len(counts)) and (
            n_copied > TIMES_CHANCE * n_pairs * _chance_of_equal_rows(x[:, own])
        )
        sizes[bool(is_copied)].append(len(counts))
    exist = bool(sizes[True])
    return CopiedClasses(exist, exist and min(sizes[True]) < max(sizes[False], default=0))


def _chance_of_equal_rows(x: Floats) -> float:
    """Return the chance that two rows are equal, if the columns were independent."""
    counts = (np.unique(values, return_counts=True)[1] for values in x)
    return float(np.prod([own @ (own - 1.0) / x.shape[1] ** 2 for own in counts]))
