"""Dealing rows into parts that each resemble the whole."""

import numpy as np

from rtree.base.arrays import Ints


def stratified_folds(strata: Ints, n_folds: int, rng: np.random.Generator) -> Ints:
    """Give each row a fold from 0. Folds differ by at most one row, in all and in each stratum."""
    folds = np.empty(len(strata), np.int64)
    folds[_shuffled_within(strata, rng)] = np.arange(len(strata)) % n_folds
    return folds


def _shuffled_within(strata: Ints, rng: np.random.Generator) -> Ints:
    shuffled = rng.permutation(len(strata))
    return shuffled[np.argsort(strata[shuffled], kind="stable")]


def grouped_folds(groups: Ints, classes: Ints, n_folds: int, rng: np.random.Generator) -> Ints:
    """Like `stratified_folds` for two classes, but the rows of a group share a fold.

    A group that holds any row of class 1 counts as class 1. Groups are dealt in order of size, so
    that every fold gets its share of the large ones.
    """
    _, group, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    has_class_1 = np.bincount(group, classes) > 0
    return stratified_folds(has_class_1 * (sizes.max() + 1) + sizes, n_folds, rng)[group]
