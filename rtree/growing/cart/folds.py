"""Grow a tree and the trees of its folds side by side, with the results of growing them in turn."""

import threading
from collections.abc import Callable, Generator
from concurrent.futures import CancelledError
from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints, Records
from rtree.base.errors import DataError
from rtree.base.threads import ordered_map, progress, spans, thread_count
from rtree.growing.cart.batches import Grower, new_jobs, new_scratch
from rtree.growing.cart.columns import Columns
from rtree.growing.cart.dispatch import Method
from rtree.growing.cart.held_out import describe_root, first_thresholds
from rtree.growing.cart.records import GROWING_NODE, Batch, Limits
from rtree.growing.cart.search import NEGLIGIBLE

# Small folds share a call to the kernel, and very small ones are not worth a thread.
ENTRIES_PER_TASK = 1 << 15
# Each thread copies the sorted orders, so huge data get fewer threads.
BYTES_FOR_THREADS = 4 << 30
STEPS_PER_TREE = 100
_NO_ROWS = np.zeros(0, np.int64)


class Folds(NamedTuple):
    rows: Ints  # fold after fold, in data order within each
    bounds: Ints  # fold f holds out rows[bounds[f] : bounds[f + 1]]
    ratios: Floats  # of each fold's training weight to that of the fold before, or of all rows
    weight: float  # of all rows

    @classmethod
    def of(cls, labels: Ints, weights: Floats) -> "Folds":
        """`labels` numbers the folds from 0, leaving none empty. `weights` may be empty."""
        sizes = np.bincount(labels)
        if len(weights):
            kept = (weights * (labels != fold) for fold in range(-1, len(sizes)))
            totals = np.array([part.cumsum()[-1] for part in kept])
        else:
            totals = len(labels) - np.concatenate([[0.0], sizes])
        rows = labels.astype(np.min_scalar_type(len(sizes))).argsort(kind="stable")
        return cls.of_weights(totals, rows, np.concatenate([[0], sizes.cumsum()]))

    @classmethod
    def of_weights(cls, totals: Floats, rows: Ints = _NO_ROWS, bounds: Ints = _NO_ROWS) -> "Folds":
        """`totals` is the weight of all rows, and then each fold's training weight."""
        if not totals.all():
            raise DataError(
                "One fold holds all the weight, which leaves nothing to grow its tree on. "
                "Give other folds as xval, or xval=0."
            )
        return cls(rows, bounds, totals[1:] / totals[:-1], totals[0])

    def rescale(self, values: Floats) -> Floats:
        """Scale amounts of risk to each fold's weight, as ``[fold, value]``.

        R parity: each fold scales the one before it, so that rounding accumulates.
        """
        factors = np.empty((len(self.ratios) + 1, len(values)))
        factors[0], factors[1:] = values, self.ratios[:, None]
        return factors.cumprod(axis=0)[1:]


class FoldTrees(NamedTuple):
    batch: Batch
    folds: range

    def held_rows(self, folds: Folds) -> Ints:
        return folds.rows[folds.bounds[self.folds.start] : folds.bounds[self.folds.stop]]

    def first_thresholds(self, thresholds: Floats) -> Ints:
        """Return the first of ``thresholds[fold]``, which descend, at which each node predicts."""
        first = np.empty(len(self.batch.nodes), np.int64)
        first_thresholds(self.batch, thresholds[self.folds.start : self.folds.stop], first)
        return first


def grow_with_folds(
    columns: Columns,
    method: Method,
    limits: Limits,
    folds: Folds | None,
    n_jobs: int | None,
    whole_first: bool = True,
) -> Generator[FoldTrees, None, None]:
    """Yield the tree of all rows (with no folds) if `whole_first`, then the folds' trees."""
    n_folds = 0 if folds is None else len(folds.ratios)
    tasks = [range(0)] if whole_first else []  # The tree of all rows holds no fold out.
    tasks += spans(n_folds, max(1, ENTRIES_PER_TASK // columns.orders.size))
    threads = min(thread_count(n_jobs), max(1, BYTES_FOR_THREADS // columns.orders.nbytes))
    with progress(STEPS_PER_TREE * (n_folds + whole_first), "step") as advance_bar:
        grower = _FoldGrower(columns, method, limits, folds, advance_bar)
        try:
            largest = 0.0
            for trees in ordered_map(grower.grow, tasks, threads if len(tasks) > 2 else 1):
                # R parity: a fold ignores gains that are tiny beside the best of all earlier
                # trees. It was grown without knowing them, which only rarely makes a difference.
                if _needs_earlier_trees(trees.batch.jobs, largest):
                    for fold in trees.folds:
                        again = grower.grow(range(fold, fold + 1), largest)
                        largest = again.batch.jobs["largest_improve"][0]
                        yield again
                else:
                    largest = max(largest, *trees.batch.jobs["largest_improve"].tolist())
                    yield trees
        finally:
            grower.is_closed = True


def _needs_earlier_trees(jobs: Records, largest: float) -> bool:
    for own_largest, weakest in jobs[["largest_improve", "weakest_improve"]].tolist():
        if weakest <= largest * NEGLIGIBLE:
            return True
        largest = max(largest, own_largest)
    return False


class _FoldGrower:
    """Grows the trees of one fit, on any number of threads, with a `Grower` for each."""

    def __init__(
        self,
        columns: Columns,
        method: Method,
        limits: Limits,
        folds: Folds | None,
        advance_bar: Callable[[int], object],
    ) -> None:
        self.is_closed = False
        self._inputs, self._advance_bar = (columns, method, limits), advance_bar
        self._own = threading.local()
        if folds is not None:
            self._jobs, self._held = new_jobs(len(folds.ratios)), folds.rows.copy()
            self._jobs["alpha"] = folds.rescale(np.array([limits.cp * _root_risk(method)]))[:, 0]
            self._jobs["held_start"], self._jobs["held_stop"] = folds.bounds[:-1], folds.bounds[1:]
            self._where = np.empty(len(folds.rows), np.int32)

    def grow(self, folds: range, largest_improve: float = 0.0) -> FoldTrees:
        if not hasattr(self._own, "grower"):
            self._own.grower = Grower(*self._inputs)
        if not folds:
            where = np.empty(len(self._inputs[1].y), np.int32)
            return FoldTrees(self._own.grower.run(new_jobs(1), where, report=self._report), folds)
        jobs = self._jobs[folds.start : folds.stop].copy()
        jobs["largest_improve"] = largest_improve
        return FoldTrees(self._own.grower.run(jobs, self._where, self._held, self._report), folds)

    def _report(self, trees: float) -> None:
        if self.is_closed:  # by Ctrl-C, or because the folds are not needed after all
            raise CancelledError
        self._advance_bar(round(trees * STEPS_PER_TREE))


def _root_risk(method: Method) -> float:
    scratch, root = new_scratch(method, 1), np.empty(1, GROWING_NODE)
    describe_root(method, scratch, np.arange(len(method.y)), root, np.empty(scratch.sums.shape[1]))
    return float(root["risk"][0])
