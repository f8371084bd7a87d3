"""The work on a batch that depends on no other batch, and so can run on any thread or machine."""

from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.growing.forest.batch import Batch, route_rows
from rtree.growing.forest.permutation import (
    PermutationImportance,
    PermutationSettings,
    permutation_importance,
    split_variables,
)
from rtree.growing.forest.plan import ForestData, ForestPlan


class BatchResult(NamedTuple):
    """A batch without its bulky inputs, and with what the plan asks of it."""

    batch: Batch
    out_of_bag: Ints  # bits [tree, row], as `np.packbits` packs them
    importance: PermutationImportance | None
    all_leaves: Ints | None  # [tree, real row], for proximity


def evaluate_batch(
    batch: Batch, data: ForestData, plan: ForestPlan, targets: Floats, as_r: bool
) -> BatchResult:
    importance = leaves = None
    if batch.shuffle_words is not None:
        settings = PermutationSettings(
            targets, data.n_classes, plan.n_permutations, plan.local_importance, as_r
        )
        importance = permutation_importance(
            batch, split_variables(batch), batch.shuffle_words, settings
        )
    if plan.proximity:
        leaves = route_rows(batch.trees, data.x).leaves.reshape(len(batch.trees), -1)
    if data.x_test is not None and batch.test is None:
        batch = batch._replace(test=route_rows(batch.trees, data.x_test))
    lean = batch._replace(
        x=np.empty((0, 0)),
        shuffle_words=None,
        inbag=batch.inbag if plan.keep_inbag else np.empty((0, 0), np.int32),
    )
    return BatchResult(lean, np.packbits(batch.inbag == 0, axis=1), importance, leaves)
