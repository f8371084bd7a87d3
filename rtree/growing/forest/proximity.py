"""Proximity: the share of trees in which two rows reach the same leaf."""

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.base.jit import kernel
from rtree.base.threads import run_all, spans

ROWS_PER_TASK = 128


def proximity(leaves: Ints, other_leaves: Ints | None = None, n_jobs: int | None = None) -> Floats:
    """Compare the rows of ``leaves[tree, row]`` with those of `other_leaves`, or with each other.

    A leaf of -1 means that the tree does not count for that row.
    """
    others = leaves if other_leaves is None else other_leaves
    members, bounds = _group_by_leaf(others, int(max(leaves.max(initial=0), others.max(initial=0))))
    counted = None if leaves.min(initial=0) >= 0 else (leaves >= 0).astype(np.float32)
    shared = np.zeros((leaves.shape[1], others.shape[1]))

    def fill(rows: range) -> None:
        _count_shared_leaves(leaves, members, bounds, rows.start, rows.stop, shared)

    run_all(fill, spans(len(shared), ROWS_PER_TASK), n_jobs)
    if counted is None:
        shared /= len(leaves)
    else:
        for rows in spans(len(shared), ROWS_PER_TASK * 8):
            block = slice(rows.start, rows.stop)
            shared[block] /= np.maximum(counted[:, block].T @ counted, 1)
    if other_leaves is None:
        np.fill_diagonal(shared, 1)
    return shared


@kernel
def _group_by_leaf(leaves: Ints, last_leaf: int) -> tuple[Ints, Ints]:
    """Counting sort: ``members[k, bounds[k, leaf] : bounds[k, leaf + 1]]`` are a leaf's rows."""
    members = np.empty(leaves.shape, np.int32)
    bounds = np.zeros((len(leaves), last_leaf + 3), np.int32)
    for k in range(len(leaves)):
        for leaf in leaves[k]:
            bounds[k, leaf + 2] += leaf >= 0
        for at in range(2, last_leaf + 3):
            bounds[k, at] += bounds[k, at - 1]
        for row in range(leaves.shape[1]):
            if leaves[k, row] >= 0:
                members[k, bounds[k, leaves[k, row] + 1]] = row
                bounds[k, leaves[k, row] + 1] += 1
    return members, bounds


@kernel
def _count_shared_leaves(
    leaves: Ints, members: Ints, bounds: Ints, first: int, stop: int, shared: Floats
) -> None:
    for row in range(first, stop):
        counts = shared[row]
        for k in range(len(leaves)):
            leaf = leaves[k, row]
            if leaf >= 0:
                for at in range(bounds[k, leaf], bounds[k, leaf + 1]):
                    counts[np.uint32(members[k, np.uint32(at)])] += 1.0
