"""What the folds' trees predict for the rows that they left out, at each complexity threshold."""

import math

import numpy as np

from rtree.base.arrays import Floats, Ints, Records
from rtree.base.jit import kernel
from rtree.growing.cart.dispatch import Method, describe_node, prediction_error
from rtree.growing.cart.entries import weight_of
from rtree.growing.cart.records import NO_NODE, Batch, Scratch


@kernel
def describe_root(
    method: Method, scratch: Scratch, rows: Ints, root: Records, totals: Floats
) -> None:
    root[0]["parent"] = NO_NODE
    describe_node(method, scratch, rows, root[0], totals)


@kernel
def first_thresholds(batch: Batch, thresholds: Floats, first: Ints) -> None:
    """Find, for each node, the first of its job's descending thresholds at which rows reach it."""
    job = -1
    for at in range(len(batch.nodes)):
        parent = batch.nodes[at]["parent"]
        if parent == NO_NODE:
            job += 1
            first[at] = 0
            continue
        low, high = first[parent], thresholds.shape[1]
        while low < high:
            middle = (low + high) // 2
            if batch.nodes[parent]["complexity"] > thresholds[job, middle]:
                high = middle
            else:
                low = middle + 1
        first[at] = low


@kernel
def add_errors(
    method: Method, batch: Batch, first: Ints, rows: Ints, sums: Floats, steps: Floats
) -> None:
    """Add each row's error at each threshold to ``sums[0]``, and its square to ``sums[1]``.

    Unless `steps` is empty, finite errors go there instead, as changes between thresholds.
    """
    errors, squares = sums[0], sums[1]
    for row in rows:
        at, stop, w = batch.where[row], len(errors), weight_of(method.weights, row)
        while stop > 0:
            node, start = batch.nodes[np.uint64(at)], first[np.uint64(at)]
            error = prediction_error(method, row, node["value"]) if start < stop else 0.0
            if steps.shape[1] > 0 and math.isfinite(error):
                steps[0, start] += error * w
                steps[0, stop] -= error * w
                steps[1, start] += error * error * w
                steps[1, stop] -= error * error * w
            elif error != 0:
                for threshold in range(np.uint64(start), np.uint64(stop)):
                    errors[threshold] += error * w
                    squares[threshold] += error * error * w
            at, stop = node["parent"], start


def predicting_nodes(batch: Batch, first: Ints, rows: Ints, n_thresholds: int) -> Ints:
    """Return the node that predicts each row at each threshold, as ``[row, threshold]``."""
    nodes, at = np.empty((len(rows), n_thresholds), np.int32), batch.where[rows]
    for threshold in reversed(range(n_thresholds)):
        while (too_deep := first[at] > threshold).any():
            at[too_deep] = batch.nodes["parent"][at[too_deep]]
        nodes[:, threshold] = at
    return nodes
