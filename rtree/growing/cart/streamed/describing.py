"""The pass that gives new nodes their rows, and finds their size, value and risk."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints, Records
from rtree.base.jit import inlined, kernel
from rtree.growing.cart.batches import new_scratch
from rtree.growing.cart.classes import Classes
from rtree.growing.cart.entries import weight_of
from rtree.growing.cart.held_out import describe_root
from rtree.growing.cart.records import GROWING_NODE
from rtree.growing.cart.streamed.nodes import Node
from rtree.growing.cart.streamed.routes import Growth, NodeRows, by_nodes
from rtree.growing.streaming.coded_table import CodedTable, Pass
from rtree.growing.streaming.partitions import Partition

# Rounding a term for each of 2**30 rows moves a sum by less than this share of its bound.
ROUNDING_SHARE = 2.0**-28
# A sum below this share of its bound has too few digits, and is found again on a finer scale.
LEAST_SHARE = 2.0**-16
N_MOMENTS = 3

SCALES = np.dtype(
    [("node", np.int64)] + [(name, np.float64) for name in ("centre", "weight", "sum", "squares")]
)


def scales_of(nodes: Sequence[Node]) -> Records:
    rows = [
        (own.number, own.value, own.weight_scale, own.sum_scale, own.squares_scale) for own in nodes
    ]
    return np.array(rows, SCALES)


@inlined
def fixed_weight(weight: float, scale: float) -> int:
    """Return a weight in fixed point. A positive one is never rounded to 0."""
    return max(int(weight * scale + 0.5), int(weight > 0))


class Sums(NamedTuple):
    n: Ints
    sums: Ints  # [node, class] of weights; or else the weight, and the deviations' sum and squares
    greatest: Floats  # [node]: of -y and of y
    placed: Ints  # the rows that each split of the last level placed as a surrogate


@dataclass(frozen=True)
class _Describing(Pass[Sums]):
    growth: Growth
    scales: Records
    n_classes: int

    def start(self) -> Sums:
        count, levels = len(self.scales), self.growth.levels
        return Sums(
            np.zeros(count, np.int64),
            np.zeros((count, self.n_classes or N_MOMENTS), np.int64),
            np.full((count, 2), -np.inf),
            np.zeros(len(levels[-1].splits.records) if levels else 0, np.int64),
        )

    def add(self, tables: Sums, partition: Partition, threads: int) -> None:
        rows = self.growth.rows_in(partition, threads)

        def add(span: slice) -> None:
            sums, greatest = tables.sums[span], tables.greatest[span]
            _add_rows(rows, self.scales[span], self.n_classes > 0, sums, greatest)

        by_nodes(add, len(self.scales), rows, threads)
        tables.n[:] += np.diff(rows.bounds[self.scales["node"]])[:, 0]
        if self.growth.levels:
            tables.placed[:] += partition.state["placed"][len(self.growth.levels) - 1]

    def merge(self, tables: Sums, others: Sums) -> None:
        for own, other in zip(tables, others, strict=True):
            (np.maximum if own is tables.greatest else np.add)(own, other, out=own)


@kernel
def _add_rows(
    rows: NodeRows, scales: Records, is_class: bool, sums: Ints, greatest: Floats
) -> None:
    for at in range(len(scales)):
        scale, own = scales[at], sums[at]
        members = rows.order[rows.bounds[scale["node"], 0] : rows.bounds[scale["node"], 1]]
        if is_class:
            for row in members:
                weight = fixed_weight(weight_of(rows.weights, row), scale["weight"])
                own[np.uint64(rows.y[row])] += weight
            continue
        low = -greatest[at, 0]
        high = greatest[at, 1]
        weight = 0
        total = 0
        squares = 0
        for row in members:
            y, w = rows.y[row], weight_of(rows.weights, row)
            if w > 0:
                low, high, deviation = min(low, y), max(high, y), y - scale["centre"]
                weight += fixed_weight(w, scale["weight"])
                total += int(np.rint(deviation * w * scale["sum"]))
                squares += int(deviation * deviation * w * scale["squares"] + 0.5)
        own[0], own[1], own[2] = own[0] + weight, own[1] + total, own[2] + squares
        greatest[at, 0], greatest[at, 1] = -low, high


def describe(table: CodedTable, growth: Growth, nodes: Sequence[Node], n_classes: int) -> Ints:
    """Fill in the nodes, and return `Sums.placed`. Of classes, only the totals are found here."""
    while nodes:
        scales = scales_of(nodes)
        found, unsettled = table.run(_Describing(growth, scales, n_classes)), []
        for node, scale, n, sums, greatest in zip(nodes, scales, *found[:3], strict=True):
            node.n = int(n)
            node.weight = float(sums[: n_classes or 1].sum() / scale["weight"])
            is_settled = not 0 < node.weight < node.most_weight * LEAST_SHARE
            node.most_weight = node.weight + node.most_weight * ROUNDING_SHARE
            if n_classes:
                node.totals = np.append(sums / scale["weight"], 0.0)
            elif -greatest[0] >= greatest[1]:
                node.value, node.risk = float(greatest[1]), 0.0
            else:
                shift = sums[1] / scale["sum"] / node.weight
                node.value += shift
                node.risk = max(sums[2] / scale["squares"] - shift * shift * node.weight, 0.0)
                is_settled &= node.risk >= node.most_squares * LEAST_SHARE
                node.most_squares = node.risk + node.most_squares * ROUNDING_SHARE
                is_settled |= node.most_squares == 0
            if not is_settled:
                unsettled.append(node)
        nodes = unsettled
    return found.placed


def choose_classes(method: Classes, nodes: Sequence[Node]) -> None:
    """Find each node's value and risk, as those of one row for each class."""
    classes, record = np.arange(len(method.loss)), np.empty(1, GROWING_NODE)
    method, scratch = method._replace(y=classes.astype(np.uint16)), new_scratch(method, 1)
    for node in nodes:
        weighted = method._replace(weights=node.totals[:-1].copy())
        describe_root(weighted, scratch, classes, record, node.totals)
        node.value, node.risk = float(record["value"][0]), float(record["risk"][0])
