"""Which rows of a partition are in which node."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints, Records
from rtree.base.jit import kernel
from rtree.base.threads import run_all, spans
from rtree.growing.cart.entries import copy_entries
from rtree.growing.cart.records import LEFT, RIGHT, UNPLACED
from rtree.growing.cart.streamed.nodes import Node, Splits
from rtree.growing.streaming.partitions import Partition
from rtree.trees.routing import branch_for_value, first_to_place
from rtree.trees.structure import UNKNOWN

TASKS_PER_THREAD = 4
FEWEST_ROWS_FOR_THREADS = 2**12

ROUTE = np.dtype(
    [(name, np.int64) for name in ("node", "first_child", "first_split", "stop", "fallback")]
)


class NodeRows(NamedTuple):
    """A partition, as the kernels see it."""

    x: Floats
    y: Floats
    weights: Floats
    order: Ints  # uint32: the training rows of tree after tree, ascending within each node
    bounds: Ints  # [node, start or stop]: its rows' place in `order`


class Routes(NamedTuple):
    """The splits of one level. A node's are its primary and then its surrogates."""

    nodes: Records
    splits: Splits

    @classmethod
    def of(cls, parents: Sequence[Node], usesurrogate: int) -> "Routes":
        nodes, splits = np.zeros(len(parents), ROUTE), list[Splits]()
        for at, node in enumerate(parents):
            first = len(splits)
            fallback = node.majority if usesurrogate == 2 else UNPLACED
            splits.append(node.ranked[0])
            if usesurrogate > 0:
                splits += node.surrogates
            nodes[at] = node.number, node.children[0].number, first, len(splits), fallback
        return cls(nodes, Splits.joined(splits))


class Growth(NamedTuple):
    """All splits so far. A partition applies those that it has not yet seen."""

    n_trees: int
    levels: tuple[Routes, ...] = ()

    def rows_in(self, partition: Partition, threads: int) -> NodeRows:
        state = partition.state
        if "bounds" not in state:
            self._list_roots(partition)
        arrays = partition["x"], partition["y"], partition.get("weights"), partition["order"]
        for routes in self.levels[len(state["placed"]) :]:
            new = np.zeros((2 * len(routes.nodes), 2), np.int64)
            state["bounds"] = np.concatenate([state["bounds"], new])
            state["placed"].append(_apply(routes, NodeRows(*arrays, state["bounds"]), threads))
        return NodeRows(*arrays, state["bounds"])

    def _list_roots(self, partition: Partition) -> None:
        """Put all rows at the root of the main tree, and each fold's training rows at its own."""
        lists = [np.arange(partition.n_rows, dtype=np.uint32)]
        if self.n_trees > 1:
            folds = partition["folds"]
            lists += [lists[0][folds != fold] for fold in range(self.n_trees - 1)]
        stops = np.cumsum([0, *map(len, lists)])
        partition["order"] = np.concatenate(lists)
        partition.state.update(bounds=np.column_stack([stops[:-1], stops[1:]]), placed=[])


def by_nodes(task: Callable[[slice], None], count: int, rows: NodeRows, threads: int) -> None:
    """Share some nodes among threads. Each node has tables of its own, so none are merged."""
    threads = threads if len(rows.y) >= FEWEST_ROWS_FOR_THREADS else 1
    size = math.ceil(count / (threads * TASKS_PER_THREAD if threads > 1 else 1))
    run_all(task, [slice(own.start, own.stop) for own in spans(count, size)], threads)


def _apply(routes: Routes, rows: NodeRows, threads: int) -> Ints:
    """Return how many rows each surrogate placed."""
    placed = np.zeros(len(routes.splits.records), np.int64)

    def divide(span: slice) -> None:
        scratch = np.empty(len(rows.y), np.uint8), np.empty(len(rows.y) + 1, np.uint32)
        _divide(rows, routes.nodes[span], routes.splits, placed, *scratch)

    by_nodes(divide, len(routes.nodes), rows, threads)
    return placed


@kernel
def _divide(
    rows: NodeRows, routes: Records, splits: Splits, placed: Ints, sides: Ints, spare: Ints
) -> None:
    """Order each node's rows as left, right. Those that stay at the node are dropped."""
    levels = splits.level_table
    for route in routes:
        start = rows.bounds[route["node"], 0]
        own = rows.order[start : rows.bounds[route["node"], 1]]
        primary = splits.records[route["first_split"]]
        values = rows.x[primary["variable"]]
        for i in range(len(own)):
            branch = branch_for_value(primary, levels, values[own[i]])
            sides[i] = UNPLACED if branch == UNKNOWN else branch
        n_left = n_right = 0
        for i in range(len(own)):
            row, side = own[i], int(sides[i])
            # R parity: a row whose level is absent from the split (it has no weight) stays here.
            if side == UNPLACED and math.isnan(values[row]):
                first, stop = route["first_split"] + 1, route["stop"]
                at, side = first_to_place(splits.records, first, stop, levels, rows.x, row)
                if side == UNKNOWN:
                    side = route["fallback"]
                else:
                    placed[at] += 1
            own[np.uint64(n_left)] = spare[np.uint64(n_right)] = row
            n_left += side == LEFT
            n_right += side == RIGHT
        copy_entries(spare[:n_right], own[n_left:])
        left = rows.bounds[route["first_child"]]
        right = rows.bounds[route["first_child"] + 1]
        left[0], left[1] = start, start + n_left
        right[0], right[1] = start + n_left, start + n_left + n_right
