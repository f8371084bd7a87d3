"""A tree and its cp table, from a `CodedTable`."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.base.limits import check_cart_rows
from rtree.base.threads import ordered_map
from rtree.growing.cart.classes import Classes
from rtree.growing.cart.cp_table import (
    CP,
    XERROR,
    HeldOutErrors,
    fold_thresholds,
    in_shares,
    nested_trees,
)
from rtree.growing.cart.dispatch import Method
from rtree.growing.cart.folds import Folds, FoldTrees
from rtree.growing.cart.held_out import add_errors
from rtree.growing.cart.means import Means
from rtree.growing.cart.records import LEFT, RIGHT, Batch, Limits
from rtree.growing.cart.streamed.assembly import Assembly, with_rows
from rtree.growing.cart.streamed.counting import BinRanges
from rtree.growing.cart.streamed.describing import choose_classes, describe
from rtree.growing.cart.streamed.levels import grow_levels
from rtree.growing.cart.streamed.nodes import Node
from rtree.growing.cart.streamed.routes import Growth
from rtree.growing.cart.streamed.search import Problem
from rtree.growing.cart.trees import Grown, build_tree, read_tree
from rtree.growing.streaming.coded_table import CodedTable, Pass
from rtree.growing.streaming.partitions import Partition
from rtree.trees.routing import find_nodes
from rtree.trees.structure import Tree

# Each has a partition of its own in memory.
MOST_ASSEMBLING_THREADS = 4


def grow_streamed(
    table: CodedTable,
    n_classes: int,
    method_for: Callable[[Floats], Classes | Means],
    limits: Limits,
    costs: Floats | None,
    n_folds: int,
) -> tuple[Grown, Floats]:
    """Like `grow_with_table`. The table has the layout `store_codes`, and any "folds" attached.

    `method_for` is given the weight of each class. Without classes, the tree is one of means.
    """
    schema = table.frame.examples.schema
    roots = _roots(table, 1 + n_folds, n_classes)
    method = method_for(roots[0].totals[:-1])
    if isinstance(method, Classes):
        choose_classes(method, roots)
    folds = Folds.of_weights(np.array([root.weight for root in roots]))
    alpha = np.array([limits.cp * roots[0].risk])
    alphas = np.concatenate([alpha, folds.rescale(alpha)[:, 0]])
    costs = np.ones(len(schema.predictors)) if costs is None else costs
    has_missing = np.isnan(table.frame.examples.x).sum(axis=1) > 0
    problem = Problem(table, method, limits, costs, table.run(BinRanges(table.bins)), has_missing)
    growth, largest = grow_levels(problem, roots, alphas)

    threads = min(table.threads, len(roots), MOST_ASSEMBLING_THREADS)

    def assemble(root: Node) -> Batch:
        room = table.memory // threads
        return Assembly(problem, growth, root, alphas[root.tree], largest, room).batch()

    whole, *batches = ordered_map(assemble, roots, threads)
    cp_rows = nested_trees(whole.nodes, alphas[0], 5 if n_folds else 3)
    if n_folds and len(cp_rows) > 1:
        thresholds = fold_thresholds(folds, cp_rows[:, CP])
        held = [
            (
                batch,
                _held_out_tree(batch, limits),
                FoldTrees(batch, range(at, at + 1)).first_thresholds(thresholds),
            )
            for at, batch in enumerate(batches)
        ]
        step = _HeldOut(method, held, table.frame.n_rows, len(cp_rows))
        cp_rows[:, XERROR:] = table.run(step).totals(folds.weight).T
    n_ordered_levels = np.where(schema.is_ordered, schema.n_levels, 0)
    return in_shares(read_tree(whole, n_ordered_levels, method, limits), cp_rows)


def _roots(table: CodedTable, n_trees: int, n_classes: int) -> list[Node]:
    examples, n_rows = table.frame.examples, table.frame.n_rows
    check_cart_rows(n_rows)
    y = examples.y
    most_weight = n_rows * (1.0 if examples.weights is None else examples.weights.max())
    reach = np.ptp(y)
    if examples.offset is not None:
        y, reach = y - examples.offset, reach + np.ptp(examples.offset)
    bounds = float(y[0]), float(most_weight), float(most_weight * reach * reach)
    roots = [Node(tree, tree, 0, *bounds) for tree in range(n_trees)]
    describe(table, Growth(n_trees), roots, n_classes)
    return roots


def _held_out_tree(batch: Batch, limits: Limits) -> Tree:
    nodes = batch.nodes
    tree = build_tree(
        nodes["first_child"], nodes["weight"], batch.splits, batch.level_table, limits.usesurrogate
    )
    if limits.usesurrogate == 2:
        tree.nodes["fallback"] = np.where(nodes["majority"] == LEFT, LEFT, RIGHT)
    return tree


@dataclass(frozen=True)
class _HeldOut(Pass[HeldOutErrors]):
    """These sums are doubles, so their last digits can depend on the size of the partitions."""

    method: Method
    folds: list[tuple[Batch, Tree, Ints]]
    n_rows: int
    n_thresholds: int

    def start(self) -> HeldOutErrors:
        return HeldOutErrors.of(self.n_rows, self.n_thresholds)

    def add(self, tables: HeldOutErrors, partition: Partition, threads: int) -> None:
        method = with_rows(self.method, partition["y"], partition.get("weights"))
        x = partition["x"]
        labels = partition["folds"]
        where = np.empty(partition.n_rows, np.int32)
        for fold, (batch, tree, first) in enumerate(self.folds):
            rows = np.flatnonzero(labels == fold)
            where[rows] = find_nodes(tree, x, rows)
            add_errors(method, batch._replace(where=where), first, rows, *tables)

    def merge(self, tables: HeldOutErrors, others: HeldOutErrors) -> None:
        for own, other in zip(tables, others, strict=True):
            own += other
