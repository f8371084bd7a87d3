"""Turn a tree's nodes into a `Batch`, visiting and pruning them as the in-memory grower does."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from rtree.base.arrays import Floats, Ints, Records
from rtree.growing.cart.batches import Grower, new_jobs, with_room
from rtree.growing.cart.classes import Classes
from rtree.growing.cart.columns import prepare
from rtree.growing.cart.complexity import close_ancestors, close_leaf
from rtree.growing.cart.dispatch import Method
from rtree.growing.cart.methods import has_exact_sums
from rtree.growing.cart.records import CURSOR, GROWING_NODE, NO_NODE, SPLIT, Batch
from rtree.growing.cart.streamed.nodes import Node, Splits
from rtree.growing.cart.streamed.routes import Growth
from rtree.growing.cart.streamed.search import Problem
from rtree.growing.streaming.coded_table import Pass
from rtree.growing.streaming.partitions import Partition

COPIES_OF_GATHERED_ROWS = 8
_NO_ROWS = np.zeros(0, np.int32)
# By the start of each partition, and then by node: its predictors, response and any weights.
Gathered = dict[int, list[Floats]]


def with_rows(method: Method, y: Floats, weights: Floats) -> Any:
    if isinstance(method, Classes):
        return method._replace(y=y.astype(np.uint16), weights=weights)
    return method._replace(y=y, weights=weights)


@dataclass(frozen=True)
class _Gathering(Pass[Gathered]):
    growth: Growth
    numbers: list[int]

    def start(self) -> Gathered:
        return {}

    def add(self, tables: Gathered, partition: Partition, threads: int) -> None:
        rows = self.growth.rows_in(partition, threads)
        columns = [rows.y, rows.weights] if len(rows.weights) else [rows.y]
        tables[partition.start] = [
            np.vstack([rows.x.take(own, axis=1), *(column[own] for column in columns)])
            for own in (rows.order[start:stop] for start, stop in rows.bounds[self.numbers])
        ]

    def merge(self, tables: Gathered, others: Gathered) -> None:
        tables.update(others)


def _deferred_nodes(node: Node) -> Iterator[Node]:
    if node.is_deferred:
        yield node
    for child in node.children:
        yield from _deferred_nodes(child)


class Assembly:
    """Builds one tree. `room` is the memory for the rows of its deferred nodes."""

    def __init__(
        self, problem: Problem, growth: Growth, root: Node, alpha: float, largest: float, room: int
    ) -> None:
        self._problem, self._growth, self._root, self._room = problem, growth, root, room
        self._alpha, self._largest = alpha, largest
        self._waiting = list(_deferred_nodes(root))
        self._gathered = dict[int, list[Floats]]()
        self._cursor = np.zeros(1, CURSOR)[0]
        self._nodes = np.zeros(0, GROWING_NODE)
        self._totals = np.zeros((0, len(root.totals)))
        self._splits, self._level_table = np.zeros(0, SPLIT), np.zeros(0, np.int32)

    def batch(self) -> Batch:
        cursor, alpha = self._cursor, self._alpha
        at = self._add_described([self._root], NO_NODE, self._root.risk)
        pending = {at: self._root}
        while at != NO_NODE:
            node, most = pending.pop(at), self._nodes["max_complexity"][at]
            if most > alpha and node.children:
                self._add_splits(at, Splits.joined([*node.ranked, *node.surrogates]))
                first = self._add_described(node.children, at, min(node.risk, most) - alpha)
                self._nodes["first_child"][at] = first
                self._nodes["majority"][at] = node.majority
                pending |= {first: node.children[0], first + 1: node.children[1]}
                at = first
                continue
            if most > alpha and node.is_deferred:
                self._graft(at, self._finish(node, most))
            else:
                close_leaf(self._nodes[at], alpha)
            at = close_ancestors(self._nodes, at, cursor, alpha)
        nodes = self._nodes[: cursor["n_nodes"]]
        for depth in range(1, nodes["depth"].max() + 1):
            own = np.flatnonzero(nodes["depth"] == depth)
            above = nodes["complexity"][nodes["parent"][own]]
            nodes["complexity"][own] = np.minimum(nodes["complexity"][own], above)
        splits = self._splits[: cursor["n_splits"]]
        levels = self._level_table[: cursor["n_level_entries"]]
        totals = self._totals[: len(nodes)]
        return Batch(new_jobs(1), np.zeros(1, CURSOR), nodes, totals, splits, levels, _NO_ROWS)

    def _add_described(self, nodes: Any, parent: int, max_complexity: float) -> int:
        records = np.zeros(len(nodes), GROWING_NODE)
        for name in ("weight", "value", "risk", "depth"):
            records[name] = [getattr(node, name) for node in nodes]
        records["stop"] = [node.n for node in nodes]
        records["parent"] = parent
        records["max_complexity"] = max_complexity
        return self._add_nodes(records, np.array([node.totals for node in nodes]))

    def _add_nodes(self, records: Records, totals: Floats) -> int:
        first = int(self._cursor["n_nodes"])
        self._cursor["n_nodes"] = stop = first + len(records)
        self._nodes, self._totals = with_room(self._nodes, stop), with_room(self._totals, stop)
        self._nodes[first:stop], self._totals[first:stop] = records, totals
        return first

    def _add_splits(self, at: int, splits: Splits, nodes: Ints | None = None) -> None:
        """Add those of a node, or of its subtree, whose splits are at `nodes`."""
        cursor, node = self._cursor, self._nodes[at]
        node["first_split"], node["first_level"] = cursor["n_splits"], cursor["n_level_entries"]
        cursor["n_splits"] += len(splits.records)
        cursor["n_level_entries"] += len(splits.level_table)
        self._splits = with_room(self._splits, cursor["n_splits"])
        self._level_table = with_room(self._level_table, cursor["n_level_entries"])
        self._level_table[node["first_level"] : cursor["n_level_entries"]] = splits.level_table
        added = self._splits[node["first_split"] : cursor["n_splits"]]
        added[:] = splits.records
        added["node"] = at if nodes is None else nodes
        added["start"] += node["first_level"]

    def _graft(self, at: int, subtree: Batch) -> None:
        nodes = subtree.nodes
        moved = np.concatenate(
            [[at], self._cursor["n_nodes"] + np.arange(len(nodes) - 1), [NO_NODE]]
        )
        nodes["parent"], nodes["first_child"] = moved[nodes["parent"]], moved[nodes["first_child"]]
        nodes["parent"][0] = self._nodes["parent"][at]
        nodes["depth"] += self._nodes["depth"][at]
        self._nodes[at], self._totals[at] = nodes[0], subtree.totals[0]
        self._add_nodes(nodes[1:], subtree.totals[1:])
        splits = Splits(subtree.splits, subtree.level_table)
        self._add_splits(at, splits, moved[subtree.splits["node"]])

    def _finish(self, node: Node, max_complexity: float) -> Batch:
        problem, examples = self._problem, self._problem.table.frame.examples
        block, n_variables = self._rows_of(node), len(examples.x)
        weights = block[-1] if problem.is_weighted else np.zeros(0)
        method = with_rows(problem.method, block[n_variables], weights)
        x = block[:n_variables]
        schema = examples.schema
        match_r = not has_exact_sums(method)
        columns = prepare(
            x, schema.n_levels, schema.is_ordered, costs=problem.costs, match_r=match_r, n_jobs=1
        )
        limits = problem.limits._replace(maxdepth=problem.limits.maxdepth - node.depth)
        if node.tree:
            limits = limits._replace(maxcompete=0)
            if not columns.n_levels.any() and not problem.has_missing.any():
                limits = limits._replace(maxsurrogate=0)
        jobs = new_jobs(1)
        jobs["alpha"], jobs["largest_improve"] = self._alpha, self._largest
        jobs["max_complexity"] = max_complexity
        return Grower(columns, method, limits).run(jobs, np.empty(node.n, np.int32))

    def _rows_of(self, node: Node) -> Floats:
        """One pass gathers the rows of this node, and of as many later ones as fit."""
        if node.number not in self._gathered:
            self._waiting = self._waiting[self._waiting.index(node) :]
            row_bytes = 8 * COPIES_OF_GATHERED_ROWS * (len(self._problem.costs) + 2)
            n_rows = np.cumsum([own.n for own in self._waiting])
            count = max(int(n_rows.searchsorted(self._room // row_bytes)), 1)
            numbers = [own.number for own in self._waiting[:count]]
            self._gathered = {}
            found = self._problem.table.run(_Gathering(self._growth, numbers))
            parts = zip(*(found[start] for start in sorted(found)), strict=True)
            self._gathered = dict(zip(numbers, map(list, parts), strict=True))
        return np.concatenate(self._gathered.pop(node.number), axis=1)
