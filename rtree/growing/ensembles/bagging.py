"""Bagging (Breiman, 1996): trees on bootstrap samples, which vote or are averaged."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.base.threads import ordered_map, progress
from rtree.growing.ensembles.members import Member, MemberGrower, mean_errors
from rtree.growing.forest.batch import Visits, visit
from rtree.growing.forest.tally import MeanTally, Track, VoteTally
from rtree.trees.ensemble import Ensemble, Packer

# Less work than this per tree, in rows × variables, is mostly Python, and threads only queue.
LEAST_WORK_FOR_THREADS = 5000

# Given a tree and its out-of-bag rows, returns the tree to keep.
Pruner = Callable[[Member, Ints], Member]


class Bag(NamedTuple):
    ensemble: Ensemble
    impurity_decrease: Floats  # by variable, per tree
    oob: Track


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
) -> Bag:
    rows, n_classes = grower.rows, grower.n_classes
    n_variables, n_rows = rows.x.shape

    def grow(tree: int) -> tuple[Ensemble, Visits, Floats]:
        copies = draw_sample(seed, tree, n_rows, sample_size)
        member = grower.grow(rows.weights, copies)
        if pruner is not None and not copies.all():
            member = pruner(member, np.flatnonzero(copies == 0))
        alone = Ensemble.pack([member.for_packing()])
        visits = visit(alone, rows.x, copies.astype(np.int32)[None])
        return alone, visits, member.impurity_decrease(n_variables)

    packer, decrease, errors = Packer(n_trees), np.zeros(n_variables), []
    tally = VoteTally(n_rows, None, np.ones(n_classes)) if n_classes else MeanTally(n_rows, None, 0)
    threads = n_jobs if rows.x.size >= LEAST_WORK_FOR_THREADS else 1
    with progress(n_trees, "tree") as advance:
        for alone, visits, own_decrease in ordered_map(grow, range(n_trees), threads):
            packer.add(alone)
            decrease += own_decrease
            tally.add(alone, visits)
            errors.append(mean_errors(rows, tally.track().predicted, n_classes))
            advance(1)
    return Bag(packer.finish(), decrease / n_trees, tally.track()._replace(errors=np.array(errors)))
