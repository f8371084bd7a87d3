"""Combine batches, in tree order, into a forest and its out-of-bag results."""

from dataclasses import dataclass

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.base.threads import spans
from rtree.growing.forest.batch import Batch, route_rows
from rtree.growing.forest.out_of_bag import BatchResult
from rtree.growing.forest.permutation import PermutationImportance
from rtree.growing.forest.plan import ForestData, ForestPlan
from rtree.growing.forest.proximity import proximity
from rtree.growing.forest.tally import HeldOutResults, MeanTally, VoteTally
from rtree.trees.ensemble import Ensemble, Packer
from rtree.trees.structure import LEAF, LEAF_VALUE

CELLS_PER_RECOUNT = 2**17


@dataclass(frozen=True, eq=False, kw_only=True)
class Forest:
    """A grown forest. An unsupervised one predicts the real rows and then the synthetic ones."""

    seed: int | None  # None: grown on R's stream
    ensemble: Ensemble | None  # regression leaves have the centre added back
    node_values: Floats | None  # of every node of a regression forest on R's stream
    oob: HeldOutResults
    test: HeldOutResults | None
    out_of_bag: Ints  # bits [tree, row], as `np.packbits` packs them
    inbag: Ints | None  # [tree, row]
    impurity_decrease: Floats  # by variable, per tree
    # Permutation importance [variable, each class and then overall], and its standard error.
    importance: Floats | None
    importance_sd: Floats | None
    local_importance: Floats | None  # [variable, row]; NaN for a row never out of bag
    proximity: Floats | None
    test_proximity: Floats | None  # [test row, test rows and then training rows]
    # The intercept and slope that correct a centred prediction; 0 and 1 without `correct_bias`.
    bias_line: tuple[float, float]


class Tallies:
    """The out-of-bag tally, and the test tally that follows it."""

    def __init__(self, data: ForestData, cutoff: Floats, correct_bias: bool) -> None:
        def tally(n_rows: int, y: Floats | None) -> VoteTally | MeanTally:
            if data.n_classes:
                return VoteTally(n_rows, y, cutoff)
            return MeanTally(n_rows, y, data.centre)

        self._correct_bias = correct_bias
        self.oob = tally(data.n_rows, data.targets() if data.y is None else data.y)
        self.test = None if data.x_test is None else tally(data.x_test.shape[1], data.y_test)

    def add(self, batch: Batch) -> tuple[Floats, Floats | None]:
        """Return the out-of-bag and test errors after each of the batch's trees."""
        trees, test_errors = batch.trees, None
        if isinstance(self.oob, VoteTally):
            errors = self.oob.add(trees, batch.oob, batch.oob_decisions)
            if isinstance(self.test, VoteTally) and batch.test is not None:
                test_errors = self.test.add(trees, batch.test, batch.test_decisions)
        else:
            errors = self.oob.add(trees, batch.oob, fit_lines=self._correct_bias)
            if isinstance(self.test, MeanTally) and batch.test is not None:
                test_errors = self.test.add(trees, batch.test, self.oob.lines)
        return errors, test_errors

    def bias_line(self) -> tuple[float, float]:
        intercept, slope = self.oob.lines[-1] if isinstance(self.oob, MeanTally) else (0.0, 1.0)
        return float(intercept), float(slope)


def recount(
    data: ForestData, ensemble: Ensemble, out_of_bag: Ints, cutoff: Floats, correct_bias: bool
) -> Tallies:
    """Tally a finished supervised forest afresh, as joining forests requires."""
    tallies = Tallies(data, cutoff, correct_bias)
    for span in spans(len(ensemble), max(1, CELLS_PER_RECOUNT // data.n_rows)):
        trees = Ensemble.pack([ensemble.part(span.start, span.stop)])  # a copy, to shift
        _shift_leaves(trees, -data.centre)
        is_out = _unpack(out_of_bag[span.start : span.stop], data.n_rows)
        inbag = (1 - is_out).astype(np.int32)
        test = None if data.x_test is None else route_rows(trees, data.x_test)
        oob = route_rows(trees, data.x, inbag)
        tallies.add(Batch(trees, np.empty(0), inbag, data.x, oob, test=test))
    return tallies


class Collector:
    """Takes batches in order. All sums run tree by tree, wherever the trees were grown."""

    def __init__(self, data: ForestData, plan: ForestPlan) -> None:
        n_variables = len(data.x)
        self._data, self._plan = data, plan
        self._tallies = Tallies(data, plan.cutoff, plan.correct_bias)
        self._packer = Packer(plan.ntree)
        self._gains = np.zeros(n_variables)
        self._importance, self._importance_squared = np.zeros((2, n_variables, data.n_classes + 1))
        self._importance_by_row = np.zeros(
            (n_variables, data.n_rows if plan.local_importance else 0)
        )
        self._out_of_bag: list[Ints] = []
        self._inbag: list[Ints] = []
        self._node_values: list[Floats] = []
        self._leaves: list[Ints] = []
        self._test_leaves: list[Ints] = []

    def add(self, result: BatchResult) -> tuple[Floats, Floats | None]:
        """Return the out-of-bag and test errors after each of the batch's trees."""
        batch = result.batch
        errors = self._tallies.add(batch)
        np.add.at(self._gains, batch.trees.packed.nodes["variable"], batch.gains)
        self._out_of_bag.append(result.out_of_bag)
        self._inbag.append(batch.inbag)
        if result.importance is not None:
            self._add_importance(result.importance)
        if result.all_leaves is not None:
            self._leaves.append(result.all_leaves)
            if batch.test is not None:
                self._test_leaves.append(batch.test.leaves.reshape(len(batch.trees), -1))
        if self._plan.keep_forest:
            _shift_leaves(batch.trees, self._data.centre)
            self._packer.add(batch.trees)
            if batch.node_values is not None:
                self._node_values.append(batch.node_values + self._data.centre)
        return errors

    def finish(self, seed: int | None, n_jobs: int | None) -> Forest:
        plan = self._plan
        oob = self._tallies.oob.results()
        test = self._tallies.test
        out_of_bag = np.concatenate(self._out_of_bag)
        mean_importance = self._importance / plan.ntree
        variance = np.maximum(
            self._importance_squared / plan.ntree - mean_importance * mean_importance, 0
        )
        times_out = np.where(oob.times > 0, oob.times, np.nan)
        training_proximity, test_proximity = self._proximities(out_of_bag, n_jobs)
        return Forest(
            seed=seed,
            ensemble=self._packer.finish() if plan.keep_forest else None,
            node_values=np.concatenate(self._node_values) if self._node_values else None,
            oob=oob,
            test=None if test is None else test.results(),
            out_of_bag=out_of_bag,
            inbag=np.concatenate(self._inbag) if plan.keep_inbag else None,
            impurity_decrease=self._gains / plan.ntree,
            importance=mean_importance if plan.importance else None,
            importance_sd=np.sqrt(variance / plan.ntree) if plan.importance else None,
            local_importance=self._importance_by_row / times_out if plan.local_importance else None,
            proximity=training_proximity,
            test_proximity=test_proximity,
            bias_line=self._tallies.bias_line(),
        )

    def _add_importance(self, importance: PermutationImportance) -> None:
        # `add.at` is many times quicker in one dimension.
        width = importance.increases.shape[1]
        increases = importance.increases.ravel()
        cells = (importance.variables[:, None] * width + np.arange(width)).ravel()
        np.add.at(self._importance.ravel(), cells, increases)
        np.add.at(self._importance_squared.ravel(), cells, increases * increases)
        self._importance_by_row += importance.by_row

    def _proximities(
        self, out_of_bag: Ints, n_jobs: int | None
    ) -> tuple[Floats | None, Floats | None]:
        if not self._leaves:
            return None, None
        leaves, to_test = np.concatenate(self._leaves), None
        if self._test_leaves:
            test_leaves = np.concatenate(self._test_leaves)
            to_test = proximity(test_leaves, np.hstack([test_leaves, leaves]), n_jobs)
        if self._plan.oob_proximity:
            leaves[_unpack(out_of_bag, leaves.shape[1]) == 0] = -1
        return proximity(leaves, n_jobs=n_jobs), to_test


def _unpack(out_of_bag: Ints, n_rows: int) -> Ints:
    return np.unpackbits(out_of_bag.view(np.uint8), axis=1, count=n_rows)


def _shift_leaves(trees: Ensemble, amount: float) -> None:
    if amount != 0:
        nodes = trees.packed.nodes
        nodes[LEAF_VALUE] += (nodes["kind"] == LEAF) * amount
