"""Finding rows that record the same case, which must not be on both sides of a split."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from rtree.base.arrays import Flags, Floats, Ints

# Rows that are alike and make up more of the data than this are a common profile, not one case.
LARGEST_SHARE = 0.05
ALWAYS_SMALL = 3
_HASH_STEP = np.uint64(1_000_003)


def find_copies(columns: Sequence[Floats]) -> Ints:
    """Return, for each row, the position of the first row that it copies, or else its own.

    With few columns of few values, different customers look alike by chance, and a model is right
    to learn from one about the other. Equal rows count as copies only if independent columns
    would not be expected to give even one such row.
    """
    own = np.arange(len(columns[0]))
    first = first_equal(columns)
    sizes = np.bincount(first)[first]
    if sizes.max() == 1:
        return own
    log_expected = np.full(len(own), np.log(len(own)))
    for column in columns:
        codes, _ = pd.factorize(column, use_na_sentinel=False)
        log_expected += np.log(np.bincount(codes) / len(own))[codes]
    return np.where((log_expected < 0) & is_small(sizes, len(own)), first, own)


def find_repeats(identifier: Floats) -> Ints:
    """Like `find_copies`, for rows that share an identifier."""
    first = first_equal([identifier])
    is_repeat = ~np.isnan(identifier) & is_small(np.bincount(first)[first], len(first))
    return np.where(is_repeat, first, np.arange(len(first)))


def first_equal(columns: Sequence[Floats]) -> Ints:
    """Return the position of the first row that equals each row, going by a 64-bit hash."""
    hashes = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        # Zeros and NaNs come in several bit patterns.
        hashes = hashes * _HASH_STEP ^ pd.util.hash_array(np.nan_to_num(column + 0.0, nan=np.inf))
    codes, _ = pd.factorize(hashes)
    return np.flatnonzero(~pd.Index(codes).duplicated())[codes]


def join(links: Sequence[Ints]) -> Ints:
    """Give one number to all the rows that are linked, by any chain of the `links`."""
    own = np.arange(len(links[0]))
    if all(np.array_equal(link, own) for link in links):
        return own
    from scipy.sparse import coo_matrix, csgraph

    ends = np.tile(own, len(links)), np.concatenate(links)
    graph = coo_matrix((np.ones(len(ends[0])), ends), shape=(len(own), len(own)))
    return csgraph.connected_components(graph, directed=False)[1]


def is_small(sizes: Ints, n_rows: int) -> Flags:
    return sizes <= max(LARGEST_SHARE * n_rows, ALWAYS_SMALL)
