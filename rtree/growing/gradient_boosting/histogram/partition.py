"""Which leaf each row is in, and the list of the bag's rows in one leaf.

A split passes over all rows, in or out of the bag, many to an instruction. So a finished tree needs
no routing to update the scores.
"""

import numpy as np

from rtree.base.arrays import Ints
from rtree.base.jit import subroutine
from rtree.base.processor import trailing_zeros
from rtree.base.vectors import WORD_BITS, mark_equal
from rtree.growing.binning import Bins
from rtree.growing.gradient_boosting.histogram.histograms import pair_at
from rtree.growing.gradient_boosting.histogram.workspace import Growth, Scoring
from rtree.trees.bins import move_rows

N_LISTED = 2  # in `Growth.listed_sums`, after the pair


@subroutine
def list_root(scoring: Scoring, growth: Growth, share: int) -> None:
    """List a share of the bag, and round its derivatives to fixed point."""
    job = growth.job[0]
    derivatives, pairs = scoring.derivatives[job["column"]], scoring.pairs[job["column"]]
    gradient_scale, hessian_scale = job["gradient_scale"], job["hessian_scale"]
    gradients = hessians = 0
    count = _list_leaf(scoring.bag, growth, share, 0)
    for row in growth.listed[growth.first_row[share] :][:count]:
        first, second = pair_at(row)
        gradient = int(derivatives[first] * gradient_scale)
        hessian = int(derivatives[second] * hessian_scale + 0.5) << growth.count_bits | 1
        pairs[first], pairs[second] = gradient, hessian
        gradients, hessians = gradients + gradient, hessians + hessian
    growth.listed_sums[share, 0], growth.listed_sums[share, 1] = gradients, hessians


@subroutine
def split_rows(bag: Ints, columns: Ints, bins: Bins, growth: Growth, share: int) -> None:
    """Apply the job's split to a share of the rows, and list those of the smaller child."""
    job = growth.job[0]
    start = growth.first_row[share]
    stop = growth.first_row[share + 1]
    variable = growth.splits[job["left_leaf"]]["variable"]
    codes = columns[variable][start:stop]
    leaves = growth.leaf_of_row[job["column"]][start:stop]
    left_leaf, right_leaf = np.uint8(job["left_leaf"]), np.uint8(job["right_leaf"])
    if bins.level_starts[variable + 1] > bins.level_starts[variable]:
        goes_right, change = growth.goes_right, np.uint8(left_leaf ^ right_leaf)
        for i in range(len(leaves)):
            leaves[i] ^= change * (goes_right[codes[i]] & np.uint8(leaves[i] == left_leaf))
    else:
        first = growth.splits[job["left_leaf"]]["last_left"] + 1
        missing = bins.counts[variable] - 1
        last = missing - 1 + int(growth.goes_right[missing])
        move_rows(codes, first, last, job["left_leaf"], job["right_leaf"], leaves, len(leaves))
    if not job["is_last"]:
        _list_leaf(bag, growth, share, job["smaller"])


@subroutine
def _list_leaf(bag: Ints, growth: Growth, share: int, leaf: int) -> int:
    first, stop = growth.first_row[share], growth.first_row[share + 1]
    leaves = growth.leaf_of_row[growth.job[0]["column"]]
    listed = growth.listed[first:stop]
    count = 0
    for start in range(first, stop, WORD_BITS):
        marks = mark_equal(leaves, start, np.uint8(leaf)) & bag[np.uint64(start // WORD_BITS)]
        while marks:
            listed[np.uint64(count)] = start + trailing_zeros(marks)
            marks &= marks - np.uint64(1)
            count += 1
    growth.listed_sums[share, N_LISTED] = count
    return count
