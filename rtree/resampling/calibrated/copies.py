"""Rows that repeat more than chance allows, as after up-sampling."""

import numpy as np
import pandas as pd

from rtree.base.arrays import Flags, Floats, Ints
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


def copied_classes(rows: ModelFrame, keys: Ints) -> Flags:
    """Say for each class that occurs whether its rows were copied."""
    flags = []
    for code in np.unique(rows.y):
        own = np.flatnonzero(rows.y == code)
        _, first, counts = np.unique(keys[own], return_index=True, return_counts=True)
        n_copied = np.count_nonzero(counts > 1)
        flags.append(
            n_copied >= max(FEWEST_COPIED, LEAST_SHARE_COPIED * len(first))
            and n_copied > TIMES_CHANCE * _chance_pairs(rows.x[:, own[first]])
        )
    return np.array(flags)


def _chance_pairs(x: Floats) -> float:
    """Return how many pairs of rows would be equal if the columns were independent."""
    n_rows = x.shape[1]
    counts = (np.unique(values, return_counts=True)[1] for values in x)
    return n_rows**2 / 2 * float(np.prod([own @ (own - 1.0) / n_rows**2 for own in counts]))
