"""Bagging (Breiman, 1996): trees on bootstrap samples, which vote or are averaged."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.base.threads import ordered_map, progress
from rtree.growing.ensembles.members import Member, MemberGrower, StagedErrors
from rtree.growing.forest.batch import RoutedRows, route_rows
from rtree.growing.forest.tally import HeldOutResults
from rtree.trees.ensemble import Ensemble, Packer

# Less work than this per tree, in rows × variables, is mostly Python, so threads do not help.
LEAST_WORK_FOR_THREADS = 5000

# Given a tree and its out-of-bag rows, returns the tree to keep.
Pruner = Callable[[Member, Ints], Member]


class BaggedTrees(NamedTuple):
    ensemble: Ensemble
    impurity_decrease: Floats  # by variable, per tree
    oob: HeldOutResults


def draw_sample(seed: int, tree: int, n_rows: int, size: int) -> Ints:
    """Count each row's draws: a bootstrap, or fewer rows than all without replacement."""
    generator = np.random.default_rng([seed, tree])
    return np.bincount(generator.choice(n_rows, size, replace=size >= n_rows), minlength=n_rows)


def grow_bag(
    grower: MemberGrower,
    n_trees: int,
    sample_size: int,
    pruner: Pruner | None,
    seed: int,
    n_jobs: int | None,
) -> BaggedTrees:
    rows, n_classes = grower.rows, grower.n_classes
    n_variables, n_rows = rows.x.shape

    def grow(tree: int) -> tuple[Ensemble, RoutedRows, Floats]:
        copies = draw_sample(seed, tree, n_rows, sample_size)
        member = grower.grow(rows.weights, copies)
        if pruner is not None and not copies.all():
            member = pruner(member, np.flatnonzero(copies == 0))
        packed = Ensemble.pack([member.as_ensemble()])
        routed = route_rows(packed, rows.x, copies.astype(np.int32)[None])
        return packed, routed, member.impurity_decrease(n_variables)

    packer = Packer(n_trees)
    decrease = np.zeros(n_variables)
    staged = StagedErrors(rows, n_classes)
    threads = n_jobs if rows.x.size >= LEAST_WORK_FOR_THREADS else 1
    with progress(n_trees, "tree") as advance:
        for packed, routed, own_decrease in ordered_map(grow, range(n_trees), threads):
            packer.add(packed)
            decrease += own_decrease
            staged.add(packed, routed)
            advance(1)
    oob = staged.tally.results()._replace(errors=np.array(staged.errors))
    return BaggedTrees(packer.finish(), decrease / n_trees, oob)
