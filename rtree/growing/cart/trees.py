"""Grow one tree, and turn the kernel's records into the structure that every learner shares."""

from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints, Records
from rtree.growing.cart.batches import Grower, new_jobs
from rtree.growing.cart.classes import Classes
from rtree.growing.cart.columns import Columns
from rtree.growing.cart.dispatch import Method
from rtree.growing.cart.records import LEFT, NO_NODE, PRIMARY, RIGHT, SURROGATE, Batch, Limits
from rtree.rcompat.sums import r_row_sums
from rtree.trees.statistics import NodeStatistics
from rtree.trees.structure import BELOW, LEVELS, STOP, Tree, blank_nodes
from rtree.trees.tally import Impurity, class_impurity


class Grown(NamedTuple):
    tree: Tree
    statistics: NodeStatistics
    where: Ints  # the node where growing left each row; NO_NODE for a row that took no part
    complexity: Floats  # by node, in units of risk
    totals: Floats  # by node: the weight under the priors (class) or the events (poisson)
    splits: Records  # in preorder of their nodes: the primary, its competitors, its surrogates


def grow_tree(
    columns: Columns, method: Method, limits: Limits, copies: Ints | None = None
) -> Grown:
    """Grow a tree on prepared columns. Any number of threads may do so at once.

    `copies` says how many times each row takes part: flags for a subset, or counts for a bootstrap
    sample. At least one row that does must have a positive weight. For new weights, build a new
    method. ``maxcompete=0`` and ``maxsurrogate=0`` make the quickest trees.
    """
    where = np.full(columns.x.shape[1], NO_NODE, np.int32)
    batch = Grower(columns, method, limits, copies).run(new_jobs(1), where)
    return read_tree(batch, columns.n_ordered_levels, method, limits)


def read_tree(batch: Batch, n_ordered_levels: Ints, method: Method, limits: Limits) -> Grown:
    """Convert a batch of one tree."""
    statistics = _statistics(batch, method)
    splits, level_table = _ordered_as_levels(batch, n_ordered_levels)
    tree = build_tree(
        batch.nodes["first_child"], statistics.n, splits, level_table, limits.usesurrogate
    )
    totals = batch.totals[:, -1 if isinstance(method, Classes) else 0]
    complexity = batch.nodes["complexity"]
    return Grown(tree, statistics, batch.where, complexity.copy(), totals.copy(), splits)


def build_tree(
    first_child: Ints, n: Floats, splits: Records, level_table: Ints, usesurrogate: int
) -> Tree:
    """Return the tree that predicts by `splits`, given each node's first child and row count."""
    primaries = splits[splits["role"] == PRIMARY]
    at = primaries["node"]
    inner, first = _as_nodes(primaries), first_child[at]
    inner["first_child"], inner["n_children"] = first, 2
    inner["fallback"] = STOP
    if usesurrogate == 2:
        # R parity: prediction follows the child with more rows, where growing followed weight.
        left, right = n[first], n[first + 1]
        inner["fallback"] = np.where(left == right, STOP, left < right)
    nodes = blank_nodes(len(n))
    nodes[at] = inner
    surrogates = splits[splits["role"] == SURROGATE]
    if usesurrogate == 0 or len(surrogates) == 0:
        return Tree(nodes, level_table)
    surrogates = surrogates[surrogates["node"].argsort(kind="stable")]
    bounds = surrogates["node"].searchsorted(np.arange(len(n) + 1)).astype(np.int32)
    return Tree(nodes, level_table, surrogates=_as_nodes(surrogates), surrogate_bounds=bounds)


def _as_nodes(splits: Records) -> Records:
    nodes = blank_nodes(len(splits))
    for field in ("cut", "variable", "start", "kind"):
        nodes[field] = splits[field]
    return nodes


def _ordered_as_levels(batch: Batch, n_ordered_levels: Ints) -> tuple[Records, Ints]:
    """Restate the cuts on ordered factors as sets of levels."""
    splits, tables = batch.splits.copy(), [batch.level_table]
    start = len(batch.level_table)
    for variable in n_ordered_levels.nonzero()[0].tolist():
        at = (splits["variable"] == variable).nonzero()[0]
        n_levels = n_ordered_levels[variable]
        # R parity: a level that lies on the cut, and so was absent, goes with the lower ones.
        is_low = np.arange(n_levels) <= splits["cut"][at, None]
        sides = np.where(is_low == (splits["kind"][at, None] == BELOW), LEFT, RIGHT)
        tables.append(sides.ravel())
        splits["start"][at] = start + n_levels * np.arange(len(at))
        splits["kind"][at], splits["cut"][at] = LEVELS, 0.0
        start += sides.size
    return splits, np.concatenate(tables, dtype=np.int32)


def _statistics(batch: Batch, method: Method) -> NodeStatistics:
    nodes = batch.nodes
    n = np.subtract(nodes["stop"], nodes["start"], dtype=np.float64)
    weight, value, risk = nodes["weight"].copy(), nodes["value"].copy(), nodes["risk"].copy()
    if not isinstance(method, Classes):
        no_classes = np.zeros((len(n), 0))
        return NodeStatistics(n, weight, value, risk, risk, no_classes, no_classes)
    class_weights = batch.totals[:, :-1].copy()
    measure: Impurity = "entropy" if method.information else "gini"
    impurity = class_impurity(class_weights * method.split_scale, measure)
    probabilities = _shares(class_weights * method.prior_per_weight)
    return NodeStatistics(n, weight, value, risk, impurity, class_weights, probabilities)


def _shares(amounts: Floats) -> Floats:
    # R parity: R sums a row in extended precision, which changes the last bit.
    totals = r_row_sums(amounts)[:, None]
    return amounts / np.where(totals > 0, totals, 1)
