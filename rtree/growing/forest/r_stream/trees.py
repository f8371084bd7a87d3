"""The kernel that grows a batch of trees, spending the stream in R's order."""

from typing import NamedTuple

from rtree.base.arrays import Floats, Ints
from rtree.base.jit import kernel
from rtree.growing.forest.batch import Visits, visit_tree
from rtree.growing.forest.r_stream.contest import Variables
from rtree.growing.forest.r_stream.polls import Poll, decide_rows
from rtree.growing.forest.r_stream.regression import Regression, grow_regression
from rtree.growing.forest.r_stream.sample import (
    Sampler,
    SampleWeights,
    draw_sample,
    is_worth_growing,
)
from rtree.growing.forest.r_stream.sapling import Sapling
from rtree.growing.forest.r_stream.shuffles import Reserved, reserve
from rtree.growing.forest.r_stream.two_classes import TwoClasses, grow_two_classes
from rtree.growing.forest.r_stream.weighted_classes import WeightedClasses, grow_weighted_classes
from rtree.rcompat.stream import Stream
from rtree.trees.ensemble import member
from rtree.trees.routing import Router
from rtree.trees.structure import Tree


class Setting(NamedTuple):
    """What all the trees of a forest share."""

    variables: Variables
    sampler: Sampler
    labels: Ints  # uint32; empty for regression
    nodesize: int
    n_shuffles: int  # per variable and tree; 0 without importance
    spans: Ints  # scratch for `Sapling`, with a line for each node that a tree may have
    used: Ints  # scratch for `Sapling`
    router: Router


class Harvest(NamedTuple):
    """Room for a batch, filled tree by tree."""

    packed: Tree
    bounds: Ints
    gains: Floats
    means: Floats  # of the nodes of regression trees
    inbag: Ints
    oob: Visits
    shuffles: Reserved


class Voting(NamedTuple):
    """The rows that classification decides after each tree. There may be no test rows."""

    oob: Poll
    oob_errors: Floats
    test: Poll
    test_errors: Floats
    test_x: Floats
    test_inbag: Ints  # all 0
    test_visits: Visits


@kernel
def grow_trees(
    stream: Stream,
    setting: Setting,
    sample_weights: SampleWeights | None,
    two_classes: TwoClasses | None,
    weighted_classes: WeightedClasses | None,
    regression: Regression | None,
    voting: Voting | None,
    harvest: Harvest,
    first: int,
) -> int:
    """Grow the batch's trees from number `first` on, with the one grower that is not None.

    Return the number of a tree that must be begun again, or else the size of the batch. numba
    compiles only the branches whose argument is not None, so a fit waits only for its own kind.
    """
    variables, sampler, nodesize = setting.variables, setting.sampler, setting.nodesize
    bounds, oob = harvest.bounds, harvest.oob
    for k in range(first, len(harvest.inbag)):
        inbag, root = harvest.inbag[k], bounds[k, 0]
        draw_sample(stream, sampler, sample_weights, inbag)
        if voting is not None and not is_worth_growing(sampler, setting.labels):
            return k
        sapling = Sapling(
            harvest.packed.nodes[root : root + len(setting.spans)],
            harvest.gains[root:],
            harvest.packed.level_table[bounds[k, 1] :],
            setting.spans,
            setting.used,
        )
        if two_classes is not None:
            grow_two_classes(
                stream, two_classes, variables, setting.labels, inbag, nodesize, sapling
            )
        if weighted_classes is not None:
            grow_weighted_classes(
                stream, weighted_classes, variables, sampler.sample, inbag, nodesize, sapling
            )
        if regression is not None:
            means = harvest.means[root:]
            grow_regression(stream, regression, variables, sampler.sample, nodesize, sapling, means)
        if voting is not None and sapling.used[0] == 1:
            return k
        bounds[k + 1, 0], bounds[k + 1, 1] = root + sapling.used[0], bounds[k, 1] + sapling.used[1]
        tree = member(harvest.packed, bounds, k)
        visit_tree(tree, variables.x, inbag, oob, k, setting.router)
        if voting is not None:
            test = voting.test_visits
            visit_tree(tree, voting.test_x, voting.test_inbag, test, k, setting.router)
            decide_rows(stream, voting.test, tree.nodes, test, k, voting.test_errors[k])
            decide_rows(stream, voting.oob, tree.nodes, oob, k, voting.oob_errors[k])
        if setting.n_shuffles > 0:
            n_draws = setting.n_shuffles * (oob.bounds[k + 1] - oob.bounds[k])
            reserve(stream, harvest.shuffles, k, tree.nodes, n_draws)
    return len(harvest.inbag)
