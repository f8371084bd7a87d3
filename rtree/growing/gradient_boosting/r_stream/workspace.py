"""The arrays that the kernels work in. They hold all progress, so a kernel can stop and resume."""

from typing import NamedTuple, Self

import numpy as np

from rtree.base.arrays import Flags, Floats, Ints, Records
from rtree.growing.gradient_boosting.losses import ADABOOST, MULTINOMIAL
from rtree.growing.gradient_boosting.plan import Plan, Rows
from rtree.growing.sorting import argsort_rows

LEFT, RIGHT, MISSING = range(3)

# A node's rows of the bag are ``lists[side, line, start : start + count]``. `total` adds up their
# weighted gradients.
GROUP = np.dtype(
    [
        ("total", np.float64),
        ("weight", np.float64),
        ("value", np.float64),
        ("start", np.int64),
        ("count", np.int64),
        ("side", np.int64),
    ]
)
# The best split of a node so far, and the children that it would have.
SPLIT = np.dtype(
    [
        ("improvement", np.float64),
        ("cut", np.float64),  # for a factor, how many levels go left
        ("variable", np.int64),
        ("left_total", np.float64),
        ("left_weight", np.float64),
        ("left_count", np.int64),
        ("right_total", np.float64),
        ("right_weight", np.float64),
        ("missing_total", np.float64),
        ("missing_weight", np.float64),
        ("missing_count", np.int64),
    ]
)
LEVEL = np.dtype([("total", np.float64), ("weight", np.float64), ("count", np.int64)])
PROGRESS = np.dtype(
    [
        ("tree", np.int64),  # counted within the batch
        ("n_nodes", np.int64),  # 0 between trees
        ("n_leaves", np.int64),
        ("n_table_entries", np.int64),
        ("last_split", np.int64),  # the node whose rows are to be listed and searched
    ]
)


class Bag(NamedTuple):
    """What an iteration knows of each row."""

    holds: Flags  # by training row
    rows: Ints  # uint32, ascending, with one spare entry
    gradients: Floats
    weighted_gradients: Floats
    probabilities: Floats  # [class, row], for MULTINOMIAL; otherwise the scores themselves
    losses: Floats  # by training row, after the last iteration
    is_weighted: bool
    # R parity: adaboost's gradients are negated, which reverses the order of a factor's levels, and
    # so decides where the levels go that a node has not seen.
    sign: float

    @classmethod
    def empty(cls, rows: Rows, plan: Plan, scores: Floats) -> Self:
        n = rows.n_train
        return cls(
            np.zeros(n, bool),
            np.zeros(int(plan.bag_fraction * n) + 1, np.uint32),
            np.zeros(n),
            np.zeros(n),
            np.zeros_like(scores) if plan.distribution == MULTINOMIAL else scores,
            np.zeros(n),
            bool((rows.weights != 1).any()),
            -1.0 if plan.distribution == ADABOOST else 1.0,
        )


class Growth(NamedTuple):
    """The tree that is being grown. A share is the variables that one thread searches."""

    progress: Records  # one record
    # [line, position]: each numeric variable has a line of the training rows in its order, missing
    # values last. Factors share one more line, which is in row order.
    orders: Ints
    lines: Ints  # by variable
    lists: Ints  # [side, line, position]: the bag in those orders. Children take the other side.
    node_of_row: Ints
    groups: Records  # by node
    leaves: Ints  # in the order in which they win ties
    splits: Records  # [share, node]
    levels: Records  # [share, level]
    level_means: Floats  # [share, level]
    level_order: Ints  # [share, position]

    @classmethod
    def empty(cls, rows: Rows, plan: Plan, bag_size: int, n_shares: int) -> Self:
        n, numeric = rows.n_train, np.flatnonzero(rows.n_levels == 0)
        most_nodes, most_levels = 3 * plan.n_splits + 1, int(rows.n_levels.max())
        orders = np.empty((len(numeric) + (most_levels > 0), n), np.uint32)
        orders[len(numeric) :] = np.arange(n)
        step = max(2**20 // n, 1)  # sorting takes four times the memory of its result
        for first in range(0, len(numeric), step):
            some = numeric[first : first + step]
            orders[first : first + len(some)] = argsort_rows(rows.x[some, :n])
        lines = np.full(len(rows.x), len(numeric))
        lines[numeric] = np.arange(len(numeric))
        return cls(
            np.zeros(1, PROGRESS),
            orders,
            lines,
            np.empty((2, len(orders), bag_size + 1), np.uint32),
            np.zeros(len(rows.y), np.uint16),
            np.zeros(most_nodes, GROUP),
            np.zeros(most_nodes, np.int64),
            np.zeros((n_shares, most_nodes), SPLIT),
            np.zeros((n_shares, most_levels), LEVEL),
            np.zeros((n_shares, most_levels)),
            np.zeros((n_shares, most_levels), np.int64),
        )
