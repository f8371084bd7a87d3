"""Giving each row a fold, counted from 0.

The first two functions spend R's draws as rpart, rfcv and gbm do. The others are rtree's own.
caret deals in yet another way, which is in `resampling/folds.py`.
"""

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.rcompat.random import permutation
from rtree.rcompat.sampling import sample_evenly
from rtree.rcompat.stream import Stream


def random_folds(n_rows: int, n_folds: int, source: int | Stream | None) -> Ints:
    """Return R's ``sample(rep(1:n_folds, length.out = n_rows)) - 1``.

    `source` is a seed, a stream, or None for the stream of `set_seed`.
    """
    if isinstance(source, Stream):
        order = sample_evenly(source, n_rows, n_rows, False)
    else:
        order = permutation(n_rows, source)
    return np.remainder(order, n_folds, out=order)


def random_folds_within(strata: Floats | Ints, n_folds: int, source: int | Stream | None) -> Ints:
    """Like `random_folds`, for one stratum after another. The first folds get the odd rows."""
    folds = np.empty(len(strata), np.int64)
    for number, stratum in enumerate(np.unique(strata)):
        rows = np.flatnonzero(strata == stratum)
        own = source + number if isinstance(source, int) else source
        folds[rows] = random_folds(len(rows), n_folds, own)
    return folds


def stratified_folds(strata: Ints, n_folds: int, rng: np.random.Generator) -> Ints:
    """Deal folds that differ by at most one row, in all and in each stratum."""
    folds = np.empty(len(strata), np.int64)
    folds[_shuffled_within(strata, rng)] = np.arange(len(strata)) % n_folds
    return folds


def _shuffled_within(strata: Ints, rng: np.random.Generator) -> Ints:
    shuffled = rng.permutation(len(strata))
    return shuffled[np.argsort(strata[shuffled], kind="stable")]


def grouped_folds(groups: Ints, classes: Ints, n_folds: int, rng: np.random.Generator) -> Ints:
    """Like `stratified_folds`, but the rows of a group share a fold.

    A group counts as of the highest class that it holds. Groups are dealt in order of size, so
    that every fold gets its share of the large ones.
    """
    _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    highest = np.zeros(len(sizes), np.int64)
    np.maximum.at(highest, group, classes)
    return stratified_folds(highest * (sizes.max() + 1) + sizes, n_folds, rng)[group]


def by_rarity(y: Floats) -> Ints:
    """Renumber classes from the commonest, so that `grouped_folds` spreads the rare ones."""
    _, codes, counts = np.unique(y, return_inverse=True, return_counts=True)
    return np.argsort(np.argsort(-counts, kind="stable"))[codes]
