"""The arrays that the kernels share."""

import math
from typing import NamedTuple, Self

import numpy as np

from rtree.base.arrays import Flags, Floats, Ints, Records
from rtree.base.vectors import WORD_BITS
from rtree.growing.gradient_boosting.histogram.histograms import Groups
from rtree.growing.gradient_boosting.histogram.search import SPLIT
from rtree.growing.gradient_boosting.losses import GAUSSIAN, LAPLACE, POISSON, QUANTILE
from rtree.growing.gradient_boosting.plan import Plan, Rows

# Floating-point sums are taken by block and then over blocks, whichever thread has a block.
BLOCK = 512
LOSS, VALIDATION_LOSS, FALL_OUTSIDE_BAG, WEIGHT_OUTSIDE_BAG, N_LOSS_SUMS = range(5)
SQUARED_GRADIENTS, HESSIANS = range(2)
# Between what different threads write, so that they share no cache line.
SPACING = 16

# What the leading thread tells the others about the step at hand.
JOB = np.dtype(
    [
        ("step", np.int64),
        ("iteration", np.int64),
        ("column", np.int64),
        ("gradient_scale", np.float64),
        ("hessian_scale", np.float64),
        ("noise", np.float64),
        ("left_leaf", np.int64),  # the leaf that is split: its left child keeps the number
        ("right_leaf", np.int64),  # a new number; 0 at the root
        ("smaller", np.int64),  # of those two
        ("is_last", np.int64),  # whether the children need no search
    ]
)
LEAF_SUMS = np.dtype(
    [
        ("gradient", np.int64),
        ("hessian", np.int64),
        ("node", np.int64),
        ("histogram", np.int64),
    ]
)


class Scoring(NamedTuple):
    """By row: the data, the scores, and the derivatives of the loss."""

    y: Floats
    weights: Floats  # empty if they are all 1
    offset: Floats  # empty if there is none
    ones_and_zeros: Floats  # [2, BLOCK], which stand in for those
    n_train: int
    scores: Floats  # [column, row]
    probabilities: Floats  # the same array, unless there are several columns
    losses: Floats
    derivatives: Floats  # by column: each row's weighted gradient and Hessian, in turn
    pairs: Ints  # the same memory: in the bag, they are rounded in place
    fitted: Ints  # a bit per row: whether it is a training row with weight
    bag: Ints  # likewise
    seed: np.uint64
    n_before: int  # in a streamed fit, the training rows of earlier partitions
    loss_sums: Floats  # [block, sum]
    derivative_sums: Floats  # [block, column, sum]
    scratch: Floats  # [share, 3, BLOCK]

    @classmethod
    def of(cls, rows: Rows, scores: Floats, is_fitted: Flags, seed: int, n_shares: int) -> Self:
        n_columns, n = scores.shape
        n_blocks = math.ceil(n / BLOCK)
        flags = np.pad(is_fitted, (0, -n % WORD_BITS))
        fitted = np.packbits(flags, bitorder="little").view("<u8").astype(np.uint64)
        derivatives = np.empty((n_columns, 2 * n))
        return cls(
            rows.y,
            rows.weights if (rows.weights != 1).any() else np.zeros(0),
            rows.offset if rows.offset.any() else np.zeros(0),
            np.repeat([[1.0], [0.0]], BLOCK, axis=1),
            rows.n_train,
            scores,
            scores if n_columns == 1 else np.empty_like(scores),
            np.zeros(n),
            derivatives,
            derivatives.view(np.int64),
            fitted,
            fitted.copy(),
            np.random.SeedSequence(seed).generate_state(1, np.uint64)[0],
            0,
            np.zeros((n_blocks, N_LOSS_SUMS)),
            np.zeros((n_blocks, n_columns, 2)),
            np.zeros((n_shares, 3, BLOCK)),
        )


class Growth(NamedTuple):
    """The trees of one iteration. Each thread has a share of the rows, and one of the variables."""

    job: Records  # one
    first_row: Ints  # by share, and one more: whole blocks
    leaf_of_row: Ints  # [column, row], in bytes, for all rows
    steps: Floats  # [column, leaf]
    leaves: Records
    splits: Records  # the best of each leaf
    goes_right: Ints  # by bin, for the split at hand
    listed: Ints  # from each share's first row: its rows of the bag in the smaller child
    listed_sums: Ints  # [share, their pair of sums and their number]
    histograms: Ints  # [histogram, cell, pair]
    entries: Ints  # the same memory: [histogram, the cells' numbers in turn]
    candidates: Records  # [share, left or right child]
    level_order: Ints  # [share, position]
    level_keys: Floats
    count_bits: int
    ridge: float

    @classmethod
    def empty(cls, rows: Rows, plan: Plan, groups: Groups, n_shares: int) -> Self:
        n = math.ceil(len(rows.y) / WORD_BITS) * WORD_BITS
        n_leaves, most_bins = plan.n_splits + 1, groups.n_bins.max()
        firsts = np.arange(n_shares + 1) * math.ceil(n / BLOCK) // n_shares * BLOCK
        histograms = _aligned_pairs(plan.n_splits, groups.first_cell[-1])
        return cls(
            np.zeros(1, JOB),
            np.minimum(firsts, n),
            np.zeros((plan.n_columns, n), np.uint8),
            np.zeros((plan.n_columns, n_leaves)),
            np.zeros(n_leaves, LEAF_SUMS),
            np.zeros(n_leaves, SPLIT),
            np.zeros(most_bins, np.uint8),
            np.empty(n, np.uint32),
            np.zeros((n_shares, SPACING), np.int64),
            histograms,
            histograms.reshape(plan.n_splits, -1),
            np.zeros((n_shares, 4), SPLIT),
            np.zeros((n_shares, most_bins + SPACING), np.int64),
            np.zeros((n_shares, most_bins + SPACING)),
            rows.n_train.bit_length(),
            0.0,
        )


def _aligned_pairs(n_histograms: int, n_cells: int) -> Ints:
    """No cell may lie across two cache lines."""
    room = np.empty(2 * n_histograms * n_cells + 1, np.int64)
    return room[room.ctypes.data % 16 // 8 :][: len(room) - 1].reshape(n_histograms, n_cells, 2)


def ridge_for(rows: Rows, plan: Plan) -> float:
    """Return the ridge that is added to a leaf's Hessian, so that Newton's step cannot explode.

    It is a typical row's weight, or 0 for a loss whose Hessian never vanishes.
    """
    if plan.distribution in (GAUSSIAN, LAPLACE, QUANTILE):
        return 0.0
    weights, y = rows.weights[: rows.n_train], rows.y[: rows.n_train]
    typical = float(np.median(weights[weights > 0]) if np.ptp(weights) else weights[0])
    return typical * min(float(y[y > 0].mean()), 1.0) if plan.distribution == POISSON else typical
