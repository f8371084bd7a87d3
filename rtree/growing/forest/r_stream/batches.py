"""Grow a forest on R's stream, a batch of trees at a time."""

from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.base.errors import DataError
from rtree.base.threads import spans
from rtree.growing.forest.batch import (
    ROWS_AT_ONCE,
    Batch,
    Decisions,
    empty_routed_rows,
    trees_per_batch,
)
from rtree.growing.forest.plan import ForestData, ForestPlan
from rtree.growing.forest.r_stream.factors import MOST_LEVELS_ENUMERATED
from rtree.growing.forest.r_stream.regression import Regression
from rtree.growing.forest.r_stream.sample import Sampler, SampleWeights
from rtree.growing.forest.r_stream.shuffles import ReservedDraws
from rtree.growing.forest.r_stream.trees import BatchBuffer, ForestInputs, Voting, grow_trees
from rtree.growing.forest.r_stream.two_classes import TwoClasses
from rtree.growing.forest.r_stream.variables import Variables
from rtree.growing.forest.r_stream.votes import RowVotes
from rtree.growing.forest.r_stream.weighted_classes import WeightedClasses
from rtree.growing.forest.ranks import rank_columns
from rtree.rcompat.random import borrow_stream
from rtree.rcompat.stream import Stream
from rtree.trees.ensemble import Ensemble
from rtree.trees.routing import Router
from rtree.trees.structure import NODE, Tree

# R tries for ever to find a root that splits. These many failures in a row mean that none will,
# even if only one variable varies.
FAILURES_PER_TREE = 1000
FAILURES_PER_SET_OF_VARIABLES = 50
# Rows × variables tried, past which a batch may take so long that Ctrl-C must not wait for it.
LONG_TREE = 2**16


def grow_batches(data: ForestData, plan: ForestPlan) -> Generator[Batch, None, None]:
    """Yield the forest's trees in order. R's stream is held until the generator is closed."""
    grower = _Grower(data, plan)
    grow = grower.grow_on_thread if data.n_rows * plan.mtry > LONG_TREE else grower.grow
    with borrow_stream() as shared:
        # A kernel that Ctrl-C leaves running must not spend the draws of later calls.
        stream = shared.copy()
        for span in spans(plan.ntree, trees_per_batch(data, plan)):
            if data.y is None:
                grower.use_rows(_with_synthetic_rows(stream, data.x))
            yield grow(stream, len(span))
        shared.words[:], shared.position[:] = stream


def class_weights(labels: Ints, n_classes: int, priors: Floats | None) -> Floats:
    """R parity: without priors these are 1 on paper, but rounding can leave them a step away."""
    sizes = np.bincount(labels, minlength=n_classes)
    shares = sizes / len(labels) if priors is None else priors / np.cumsum(priors)[-1]
    return shares * len(labels) / np.maximum(sizes, 1)


def _with_synthetic_rows(stream: Stream, x: Floats) -> Floats:
    n_variables, n_rows = x.shape
    sources = (n_rows * stream.uniforms(x.size)).astype(np.intp).reshape(n_rows, n_variables)
    return np.ascontiguousarray(np.hstack([x, x[np.arange(n_variables)[:, None], sources.T]]))


class _Grower:
    """The arrays that last from one batch to the next."""

    def __init__(self, data: ForestData, plan: ForestPlan) -> None:
        self._data, self._plan = data, plan
        targets, n_levels = data.targets(), data.n_levels.astype(np.int64)
        sampler = Sampler.prepare(data, plan)
        most_leaves = len(sampler.sample) + 1
        self._max_nodes = 2 * min(most_leaves, plan.maxnodes or most_leaves) - 1
        pool = np.arange(len(data.x), dtype=np.int64)
        picked_at = np.empty(plan.mtry, np.int64)
        most_rows = max(data.n_rows, 0 if data.x_test is None else data.x_test.shape[1])
        self._inputs = ForestInputs(
            variables=Variables(data.x, n_levels, pool, picked_at),
            sampler=sampler,
            labels=targets.astype(np.uint32) if data.n_classes else np.empty(0, np.uint32),
            nodesize=plan.nodesize,
            n_shuffles=plan.n_permutations if plan.importance else 0,
            spans=np.empty((self._max_nodes, 2), np.int64),
            used=np.empty(2, np.int64),
            router=Router.of_size(min(most_rows, ROWS_AT_ONCE), most_rows),
        )
        weights = plan.sample_weights
        self._sample_weights = None if weights is None else SampleWeights.prepare(weights, sampler)
        self._two_classes: TwoClasses | None = None
        self._weighted_classes: WeightedClasses | None = None
        self._regression: Regression | None = None
        if not data.n_classes:
            self._regression = Regression.prepare(targets, n_levels, len(sampler.sample))
            return
        self._class_weights = class_weights(self._inputs.labels, data.n_classes, plan.class_priors)
        self._test_x = np.empty((len(data.x), 0)) if data.x_test is None else data.x_test
        self._oob_votes = RowVotes.prepare(data.n_rows, targets, plan.cutoff)
        self._test_votes = RowVotes.prepare(self._test_x.shape[1], data.y_test, plan.cutoff)
        if data.y is not None:
            self.use_rows(data.x)

    def use_rows(self, x: Floats) -> None:
        """Prepare the fastest classification grower that equals R on these rows."""
        variables = self._inputs.variables._replace(x=x)
        self._inputs = self._inputs._replace(variables=variables)
        n_levels, weights = variables.n_levels, self._class_weights
        if weights.tolist() == [1, 1] and n_levels.max() <= MOST_LEVELS_ENUMERATED:
            self._two_classes = TwoClasses.prepare(rank_columns(x, n_levels, 1), self._max_nodes)
        else:
            labels = self._inputs.labels
            self._weighted_classes = WeightedClasses.prepare(x, n_levels, labels, weights)

    def grow(self, stream: Stream, n_trees: int) -> Batch:
        out = self._empty_batch(n_trees)
        voting = self._voting(n_trees) if self._data.n_classes else None
        self._fill(stream, out, voting)
        n_nodes, n_entries = out.bounds[-1, :2]
        packed = Tree(out.packed.nodes[:n_nodes], out.packed.level_table[:n_entries])
        batch = Batch(
            trees=Ensemble(packed, out.bounds, out.sizes[:n_nodes]),
            gains=out.gains[:n_nodes],
            inbag=out.inbag,
            x=self._inputs.variables.x,
            oob=out.oob.filled(),
            shuffle_words=out.shuffles.read() if self._plan.importance else None,
        )
        if voting is None:
            return batch._replace(node_values=out.means[:n_nodes])
        return batch._replace(
            oob_decisions=Decisions(voting.oob_errors, voting.oob.decided.copy()),
            test=None if self._data.x_test is None else voting.test_routed.filled(),
            test_decisions=Decisions(voting.test_errors, voting.test.decided.copy()),
        )

    def grow_on_thread(self, stream: Stream, n_trees: int) -> Batch:
        """Grow on another thread. A kernel cannot be interrupted, but the wait for it can."""
        pool = ThreadPoolExecutor(1, thread_name_prefix="rtree")
        batch = pool.submit(self.grow, stream, n_trees)
        pool.shutdown(wait=False)
        return batch.result()

    def _fill(self, stream: Stream, out: BatchBuffer, voting: Voting | None) -> None:
        growers = self._two_classes, self._weighted_classes, self._regression
        n_sets = len(self._data.x) // self._plan.mtry
        done = failures = 0
        while failures < FAILURES_PER_TREE + FAILURES_PER_SET_OF_VARIABLES * n_sets:
            reached = grow_trees(
                stream, self._inputs, self._sample_weights, *growers, voting, out, done
            )
            if reached == len(out.inbag):
                return
            done, failures = reached, failures + 1 if reached == done else 1
        raise DataError(
            f"No tree could be grown: {failures} samples in a row held one class only or had no "
            "split. Raise sampsize, or even out weights and classwt."
        )

    def _empty_batch(self, n_trees: int) -> BatchBuffer:
        """Allow for the largest trees. Memory that is never written costs nothing."""
        data, n_nodes = self._data, n_trees * self._max_nodes
        level_table = np.empty(n_nodes // 2 * int(data.n_levels.max()), np.int32)
        return BatchBuffer(
            packed=Tree(np.empty(n_nodes, NODE), level_table),
            bounds=np.zeros((n_trees + 1, len(Tree._fields)), np.int64),
            gains=np.empty(n_nodes),
            sizes=np.empty(n_nodes, np.float32),
            means=np.empty(0 if data.n_classes else n_nodes),
            inbag=np.empty((n_trees, data.n_rows), np.int32),
            oob=empty_routed_rows(n_trees, n_trees * data.n_rows),
            shuffles=ReservedDraws.of_size(n_trees, len(data.x)),
        )

    def _voting(self, n_trees: int) -> Voting:
        n_test = self._test_x.shape[1]
        oob_errors, test_errors = np.empty((2, n_trees, self._data.n_classes + 1))
        return Voting(
            oob=self._oob_votes,
            oob_errors=oob_errors,
            test=self._test_votes,
            test_errors=test_errors,
            test_x=self._test_x,
            test_inbag=np.zeros(n_test, np.int32),
            test_routed=empty_routed_rows(n_trees, n_trees * n_test),
        )
