"""`rpart` on a table that is larger than memory."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.base.errors import ArgumentError
from rtree.base.threads import spans
from rtree.folds.dealing import random_folds
from rtree.frame.batched_frame import BatchedFrame
from rtree.frame.schema import Predictor
from rtree.growing.binning import Bins
from rtree.growing.cart.classes import Classes
from rtree.growing.cart.means import Means
from rtree.growing.cart.methods import anova_method, class_method
from rtree.growing.cart.streamed.counting import store_codes
from rtree.growing.cart.streamed.grow import grow_streamed
from rtree.growing.streaming.coded_table import CodedTable, Pass, coded_table
from rtree.growing.streaming.partitions import Partition
from rtree.models.cart.control import RpartControl
from rtree.models.cart.fit import RpartFit
from rtree.models.cart.parameters import Parameters, choose_method, read_cost, read_parms
from rtree.rcompat.random import resolve_seed
from rtree.sources.table import LazyTable
from rtree.trees.rounding import digits_needed
from rtree.trees.structure import Tree

MOST_FOLDS = 100
# Folds are dealt within stretches of so many rows: up to that, they are those of a fit in memory.
ROWS_PER_DEAL = 2**24


def fit_streamed(
    formula: str,
    data: LazyTable,
    options: dict[str, Any],
    method: str | None,
    parms: Any,
    control: RpartControl,
    cost: Any,
    seed: int | None,
    n_jobs: int | None,
) -> RpartFit:
    """`options` are those of `BatchedFrame`."""
    if method in ("poisson", "exp"):
        raise data.too_large(
            'Only the methods "class" and "anova" can stream it. Use a sample of the rows, or '
            'allow it with memory="{size}".'
        )
    if not isinstance(control.xval, int) or control.xval > MOST_FOLDS:
        raise ArgumentError(
            f"A table that is larger than memory= needs xval as a number up to {MOST_FOLDS}."
        )
    seed = resolve_seed(seed)
    with coded_table(BatchedFrame(formula, data, **options), _store, n_jobs) as table:
        examples = table.frame.examples
        method = choose_method(method, examples.response)
        parameters, costs = read_parms(parms, method, examples), read_cost(cost, examples.schema)
        n_folds = _deal_folds(table, control.xval, seed)
        method_for = partial(_method, parameters, examples.weights is not None)
        found = grow_streamed(
            table, parameters.n_classes, method_for, control.limits, costs, n_folds
        )
        weights = found[0].statistics.weight
        digits, has_fractions = table.run(
            _Showing(found[0].tree, examples.schema.predictors, weights)
        )
    sample = replace(table.frame.sample, n_dropped=table.frame.n_dropped)
    fit = RpartFit.of(sample, *found, weights[0], method, parameters, control, costs, seed)
    # A summary of the sample stands for the training rows.
    n_dropped = round(len(sample.y) * sample.n_dropped / table.frame.n_rows)
    fit = replace(fit, training=replace(sample, n_dropped=n_dropped), training_nodes=None)
    fit = fit.without_training()
    whole = tuple(at for at in fit.whole_variables if not has_fractions[at])
    return replace(fit, shown_digits=digits, whole_variables=whole)


def _store(partition: Partition, codes: Ints, bins: Bins) -> None:
    store_codes(partition, codes, bins)
    if "offset" in partition:
        partition["y"][:] -= partition["offset"]


def _deal_folds(table: CodedTable, xval: int, seed: int | None) -> int:
    """Attach each row's fold, and return how many there are."""
    if xval == 0:
        return 0
    labels = np.empty(table.frame.n_rows, np.uint8)
    for number, span in enumerate(spans(len(labels), ROWS_PER_DEAL)):
        own_seed = seed if seed is None else seed + number
        labels[span.start : span.stop] = random_folds(len(span), xval, own_seed)
    table.attach("folds", labels)
    return int(labels.max()) + 1 if labels.any() else 0


def _method(parameters: Parameters, is_weighted: bool, totals: Floats) -> Classes | Means:
    """Return the splitting method without rows. One row per class carries the class `totals`."""
    n_classes, prior, loss, split = parameters[:4]
    if not n_classes:
        return anova_method(np.zeros(0))
    information = split == "information"
    method = class_method(
        np.arange(n_classes), n_classes, totals, prior=prior, loss=loss, information=information
    )
    is_plain = not (information or is_weighted) and method.split_scale.tolist() == [1, 1]
    return method._replace(two_plain_classes=is_plain)


@dataclass(frozen=True)
class _Showing(Pass[tuple[Ints, Ints]]):
    """Finds the digits that each cut needs, and which of the tree's variables have fractions."""

    tree: Tree
    predictors: tuple[Predictor, ...]
    node_weights: Floats

    def start(self) -> tuple[Ints, Ints]:
        return np.zeros(self.tree.n_nodes, np.int8), np.zeros(len(self.predictors), np.int8)

    def add(self, tables: tuple[Ints, Ints], partition: Partition, threads: int) -> None:
        x, has_fractions = partition["x"], tables[1].copy()
        for at in self.tree.variables_used():
            has_fractions[at] = has_fractions[at] or (np.floor(x[at]) < x[at]).any()
        digits = digits_needed(self.tree, self.predictors, x, self.node_weights)
        self.merge(tables, (digits, has_fractions))

    def merge(self, tables: tuple[Ints, Ints], others: tuple[Ints, Ints]) -> None:
        for own, other in zip(tables, others, strict=True):
            np.maximum(own, other, out=own)
