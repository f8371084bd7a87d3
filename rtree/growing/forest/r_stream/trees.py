"""The kernel that grows a batch of trees, spending the stream in R's order."""

from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.base.jit import kernel
from rtree.growing.forest.batch import RoutedRows, route_out_of_bag
from rtree.growing.forest.r_stream.regression import Regression, grow_regression
from rtree.growing.forest.r_stream.sample import (
    Sampler,
    SampleWeights,
    draw_sample,
    is_worth_growing,
)
from rtree.growing.forest.r_stream.shuffles import ReservedDraws, reserve
from rtree.growing.forest.r_stream.tree_buffer import TreeBuffer
from rtree.growing.forest.r_stream.two_classes import TwoClasses, grow_two_classes
from rtree.growing.forest.r_stream.variables import Variables
from rtree.growing.forest.r_stream.votes import RowVotes, decide_rows
from rtree.growing.forest.r_stream.weighted_classes import WeightedClasses, grow_weighted_classes
from rtree.rcompat.stream import Stream
from rtree.trees.ensemble import member
from rtree.trees.routing import Router
from rtree.trees.structure import Tree


class ForestInputs(NamedTuple):
    """What all the trees of a forest share."""

    variables: Variables
    sampler: Sampler
    labels: Ints  # uint32; empty for regression
    nodesize: int
    n_shuffles: int  # per variable and tree; 0 without importance
    spans: Ints  # scratch for `TreeBuffer`, with a line for each node that a tree may have
    used: Ints  # scratch for `TreeBuffer`
    router: Router


class BatchBuffer(NamedTuple):
    """The arrays of a batch, filled tree by tree."""

    packed: Tree
    bounds: Ints
    gains: Floats
    sizes: np.ndarray  # float32: the rows in each node
    means: Floats  # of the nodes of regression trees
    inbag: Ints
    oob: RoutedRows
    shuffles: ReservedDraws


class Voting(NamedTuple):
    """The rows that classification decides after each tree. There may be no test rows."""

    oob: RowVotes
    oob_errors: Floats
    test: RowVotes
    test_errors: Floats
    test_x: Floats
    test_inbag: Ints  # all 0
    test_routed: RoutedRows


@kernel
def grow_trees(
    stream: Stream,
    inputs: ForestInputs,
    sample_weights: SampleWeights | None,
    two_classes: TwoClasses | None,
    weighted_classes: WeightedClasses | None,
    regression: Regression | None,
    voting: Voting | None,
    out: BatchBuffer,
    first: int,
) -> int:
    """Grow the batch's trees from number `first` on, with the one grower that is not None.

    Return the number of a tree that must be begun again, or else the size of the batch. numba
    compiles only the branches whose argument is not None, so a fit waits only for its own kind.
    """
    variables, sampler, nodesize = inputs.variables, inputs.sampler, inputs.nodesize
    bounds, oob = out.bounds, out.oob
    for k in range(first, len(out.inbag)):
        inbag, root = out.inbag[k], bounds[k, 0]
        draw_sample(stream, sampler, sample_weights, inbag)
        if voting is not None and not is_worth_growing(sampler, inputs.labels):
            return k
        buffer = TreeBuffer(
            out.packed.nodes[root : root + len(inputs.spans)],
            out.gains[root:],
            out.packed.level_table[bounds[k, 1] :],
            inputs.spans,
            inputs.used,
        )
        if two_classes is not None:
            grow_two_classes(stream, two_classes, variables, inputs.labels, inbag, nodesize, buffer)
        if weighted_classes is not None:
            grow_weighted_classes(
                stream, weighted_classes, variables, sampler.sample, inbag, nodesize, buffer
            )
        if regression is not None:
            means = out.means[root:]
            grow_regression(stream, regression, variables, sampler.sample, nodesize, buffer, means)
        if voting is not None and buffer.used[0] == 1:
            return k
        bounds[k + 1, 0], bounds[k + 1, 1] = root + buffer.used[0], bounds[k, 1] + buffer.used[1]
        for node in range(buffer.used[0]):
            out.sizes[root + node] = buffer.spans[node, 1] - buffer.spans[node, 0]
        tree = member(out.packed, bounds, k)
        route_out_of_bag(tree, variables.x, inbag, oob, k, inputs.router)
        if voting is not None:
            test = voting.test_routed
            route_out_of_bag(tree, voting.test_x, voting.test_inbag, test, k, inputs.router)
            decide_rows(stream, voting.test, tree.nodes, test, k, voting.test_errors[k])
            decide_rows(stream, voting.oob, tree.nodes, oob, k, voting.oob_errors[k])
        if inputs.n_shuffles > 0:
            n_draws = inputs.n_shuffles * (oob.bounds[k + 1] - oob.bounds[k])
            reserve(stream, out.shuffles, k, tree.nodes, n_draws)
    return len(out.inbag)
