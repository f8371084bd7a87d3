"""What the training rows look like at each node of a multiway tree."""

import numpy as np

from rtree.base.arrays import Floats
from rtree.base.jit import kernel
from rtree.growing.multiway.scores import ROUNDING_NOISE
from rtree.growing.multiway.walk import (
    FINISHED,
    READS_PER_CALL,
    Rows,
    Walk,
    start_walk,
    step,
    weigh,
)
from rtree.trees.statistics import NodeStatistics
from rtree.trees.structure import Tree
from rtree.trees.tally import Impurity, class_impurity


def describe_nodes(tree: Tree, rows: Rows, impurity: Impurity) -> NodeStatistics:
    """Return the statistics of every node. An empty branch predicts as its parent does."""
    n = np.zeros(tree.n_nodes)
    class_weights = np.zeros((tree.n_nodes, rows.n_classes))
    walk, cursor = start_walk(tree, rows), 0
    while cursor != FINISHED:
        cursor = _count_some(walk, rows.weights, n, class_weights, cursor)

    # Fractions of rows leave rounding noise, which must not decide between tied classes.
    largest = class_weights.max(axis=1, keepdims=True)
    class_weights = np.where(
        class_weights >= largest * (1 - ROUNDING_NOISE), largest, class_weights
    )
    weight = class_weights.sum(axis=1)
    source, parents = np.arange(tree.n_nodes), walk.visits["parent"]
    while (is_empty := weight[source] == 0).any():
        source[is_empty] = parents[source[is_empty]]
    probabilities = class_weights[source] / weight[source, np.newaxis]
    return NodeStatistics(
        n=n.round(9),
        weight=weight,
        value=probabilities.argmax(axis=1).astype(np.float64),
        risk=class_impurity(class_weights, "error"),
        impurity=class_impurity(class_weights, impurity),
        class_weights=class_weights,
        probabilities=probabilities,
    )


@kernel
def _count_some(
    walk: Walk, row_weights: Floats, n: Floats, class_weights: Floats, cursor: int
) -> int:
    reads = 0
    while cursor != FINISHED and reads < READS_PER_CALL:
        if cursor >= 0:
            weigh(walk, cursor)
            for label, weight in enumerate(walk.class_weights):
                class_weights[cursor, label] = weight
            visit, n_rows = walk.visits[cursor], 0.0
            for case in walk.cases[visit["start"] : visit["stop"]]:
                n_rows += case["weight"] / row_weights[case["row"]]
            n[cursor] = n_rows
            reads += visit["stop"] - visit["start"]
        cursor = step(walk, cursor)
    return cursor
