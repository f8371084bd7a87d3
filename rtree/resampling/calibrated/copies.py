"""Rows that repeat more than chance allows, as after up-sampling."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from rtree.base.arrays import Floats, Ints
from rtree.frame.model_frame import ModelFrame

# A class has copies if this many of its distinct rows repeat, and this share of them,
FEWEST_COPIED, LEAST_SHARE_COPIED = 5, 0.1
# and if they are this many times the pairs that its columns would make equal by chance.
TIMES_CHANCE = 100


def row_keys(x: Floats, y: Floats) -> Ints:
    """Number the rows from 0, so that equal rows share a number."""
    keys = pd.factorize(y)[0]
    for values in x:
        codes, distinct = pd.factorize(values, use_na_sentinel=False)
        keys, kinds = pd.factorize(keys * len(distinct) + codes)
        if len(kinds) == len(keys):
            break
    return keys


class Copies(NamedTuple):
    # Whether any class has rows that were copied, and whether only rarer classes have.
    exist: bool
    even_out_classes: bool


def find_copies(rows: ModelFrame, keys: Ints) -> Copies:
    sizes: dict[bool, list[int]] = {True: [], False: []}
    for code in np.unique(rows.y):
        own = np.flatnonzero(rows.y == code)
        counts = np.unique(keys[own], return_counts=True)[1]
        n_copied, n_pairs = np.count_nonzero(counts > 1), len(counts) ** 2 / 2
        is_copied = n_copied >= max(FEWEST_COPIED, LEAST_SHARE_COPIED * len(counts)) and (
            n_copied > TIMES_CHANCE * n_pairs * _chance_of_equal_rows(rows.x[:, own])
        )
        sizes[bool(is_copied)].append(len(counts))
    exist = bool(sizes[True])
    return Copies(exist, exist and min(sizes[True]) < max(sizes[False], default=0))


def _chance_of_equal_rows(x: Floats) -> float:
    """Return the chance that two rows are equal, if the columns were independent."""
    counts = (np.unique(values, return_counts=True)[1] for values in x)
    return float(np.prod([own @ (own - 1.0) / x.shape[1] ** 2 for own in counts]))
