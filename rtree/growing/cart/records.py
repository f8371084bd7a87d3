"""The records and bundles of arrays that the kernels pass around."""

from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints, Records

LEFT, RIGHT, UNPLACED = 0, 1, 2
PRIMARY, COMPETITOR, SURROGATE = 0, 1, 2
NO_NODE = -1

# `cut`, `variable`, `start` and `kind` mean what they do in a `Tree`, whose router reads them.
SPLIT = np.dtype(
    [
        ("cut", np.float64),
        ("improve", np.float64),  # for a surrogate, its agreement
        ("adj", np.float64),
        ("node", np.int32),
        ("variable", np.int32),
        ("start", np.int32),
        ("count", np.int32),  # usable rows; for a surrogate, the rows that it placed
        ("kind", np.uint8),
        ("role", np.uint8),
    ],
    align=True,
)

GROWING_NODE = np.dtype(
    [
        ("weight", np.float64),
        ("value", np.float64),
        ("risk", np.float64),
        ("complexity", np.float64),  # in units of risk
        ("max_complexity", np.float64),  # an upper bound, known before it is grown
        ("subtree_risk", np.float64),
        ("subtree_splits", np.int32),
        ("parent", np.int32),
        ("first_child", np.int32),  # NO_NODE in a leaf
        ("depth", np.int32),
        ("start", np.int32),  # its training rows are [start:stop] of every order
        ("stop", np.int32),
        ("held_start", np.int32),
        ("held_stop", np.int32),
        ("first_split", np.int32),
        ("first_level", np.int32),
        ("majority", np.int32),  # the side to which its split sends more weight, or UNPLACED
    ],
    align=True,
)

# One tree of a batch: its settings and its results.
JOB = np.dtype(
    [
        ("alpha", np.float64),  # the risk that a split must save; NaN for cp × the root's risk
        ("largest_improve", np.float64),  # so far; a tiny share of it counts as rounding
        ("weakest_improve", np.float64),  # of any split that was made
        ("held_start", np.int64),  # the rows that it leaves out are held[held_start:held_stop]
        ("held_stop", np.int64),
        ("root", np.int64),
        ("max_complexity", np.float64),  # of its root; infinite unless it is part of a larger tree
    ],
    align=True,
)

# The progress of a batch, so that the kernel can return and be called again.
CURSOR = np.dtype(
    [(name, np.int64) for name in ("job", "node", "n_nodes", "n_splits", "n_level_entries")],
    align=True,
)


class Limits(NamedTuple):
    """The part of `RpartControl` that the grower reads. Every field but `cp` must be an int."""

    minsplit: int
    minbucket: int
    cp: float
    maxcompete: int
    maxsurrogate: int
    usesurrogate: int
    surrogatestyle: int
    maxdepth: int


class SplitContext(NamedTuple):
    """What the search of one variable needs to know of the node."""

    n_rows: int
    value: float
    risk: float
    minbucket: int
    min_improve: float  # a split that improves less is of no use, and may be passed over


class Scratch(NamedTuple):
    """Scratch space of the search of one variable."""

    groups: Floats  # [group, class]
    classes: Ints  # those that occur
    sums: Floats  # [level, quantity]
    counts: Ints  # [0 or 1, level]
    by_class: Ints  # int32 [level, class]: rows
    present: Ints  # the levels that occur
    keys: Floats  # by level, to sort them
    products: Floats  # [level, level], for a search of all subsets


class Workspace(NamedTuple):
    """What a tree changes as it grows. Each thread has its own."""

    orders: Ints
    held: Ints  # rows that are left out, and only sent down the tree
    copies: Ints  # how many times each row takes part
    tags: Ints  # uint8 by row: its class if there are two plain ones, and otherwise 0
    sides: Ints
    left_bits: Ints  # int64: a bit by row; empty unless `sides` is too large for the cache
    spare: Ints
    candidates: Records  # the best split on each variable
    level_sides: Ints  # their level tables, each at its candidate's `start`
    ranking: Ints  # the variables of the best candidates
    has_weightless_rows: bool


class Batch(NamedTuple):
    """Trees as the kernel leaves them, one after another in the same arrays."""

    jobs: Records
    cursor: Records
    nodes: Records
    totals: Floats  # [node, quantity]; what they are depends on the method
    splits: Records
    level_table: Ints
    where: Ints  # the last node of each held row, or of each training row if none is held
