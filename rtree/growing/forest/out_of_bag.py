"""The work on a batch that depends on no other batch, and so can run on any thread or machine."""

from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.growing.forest.batch import Batch, visit
from rtree.growing.forest.permutation import Harm, Scoring, score_shuffles, split_variables
from rtree.growing.forest.plan import ForestData, ForestPlan


class ScoredBatch(NamedTuple):
    """A batch without its bulky inputs, and with what the plan asks of it."""

    batch: Batch
    out_of_bag: Ints  # bits [tree, row], as `np.packbits` packs them
    harm: Harm | None
    all_leaves: Ints | None  # [tree, real row], for proximity


def score_batch(
    batch: Batch, data: ForestData, plan: ForestPlan, targets: Floats, as_r: bool
) -> ScoredBatch:
    harm = leaves = None
    if batch.shuffle_words is not None:
        scoring = Scoring(targets, data.n_classes, plan.n_permutations, plan.local_importance, as_r)
        harm = score_shuffles(batch, split_variables(batch), batch.shuffle_words, scoring)
    if plan.proximity:
        leaves = visit(batch.trees, data.x).leaves.reshape(len(batch.trees), -1)
    if data.x_test is not None and batch.test is None:
        batch = batch._replace(test=visit(batch.trees, data.x_test))
    lean = batch._replace(
        x=np.empty((0, 0)),
        shuffle_words=None,
        inbag=batch.inbag if plan.keep_inbag else np.empty((0, 0), np.int32),
    )
    return ScoredBatch(lean, np.packbits(batch.inbag == 0, axis=1), harm, leaves)
