"""Growing a conditional inference tree, a node at a time."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Flags, Floats, Ints
from rtree.base.limits import check_level_class_pairs, check_level_entries
from rtree.frame.model_frame import ModelFrame
from rtree.growing.conditional.cuts import best_cut
from rtree.growing.conditional.groupings import best_grouping
from rtree.growing.conditional.independence import Tester, Tests
from rtree.growing.conditional.moments import Vectors, describe_all
from rtree.growing.conditional.table import (
    CLASS,
    PREDICTOR,
    SCORE,
    WEIGHT,
    build_table,
    partition,
)
from rtree.rcompat.sums import r_sum
from rtree.trees.structure import AT_MOST, LEVELS, NODE, Tree


class CtreeControl(NamedTuple):
    """The result of `ctree_control`, to pass to `ctree` as its `control`."""

    testtype: str = "Bonferroni"
    mincriterion: float = 0.95
    minsplit: float = 20
    minbucket: float = 7
    minprob: float = 0.01
    maxdepth: int | None = None
    splittry: int = 2

    def __repr__(self) -> str:
        pairs = zip(self._fields, self, CtreeControl(), strict=True)
        changed = (f"{name}={value!r}" for name, value, default in pairs if value != default)
        return f"ctree_control({', '.join(changed)})"


class NodeTests(NamedTuple):
    """Arrays ``[node, predictor]``, with NaN where no test was made."""

    statistics: Floats
    p_values: Floats

    def take(self, nodes: Ints) -> "NodeTests":
        return NodeTests(self.statistics[nodes], self.p_values[nodes])


class _Split(NamedTuple):
    variable: int
    cut: float
    branches: Ints | None  # of a nominal factor's levels
    fallback: int
    goes_second: Flags


_LEAF = (0.0, 0, 0, 0, 0, 0, 0)


def grow_conditional(
    frame: ModelFrame, control: CtreeControl, draw_variables: Callable[[], Ints] | None = None
) -> tuple[Tree, NodeTests]:
    """`draw_variables` gives the predictors that a node may split on, in a forest."""
    table, ordered = build_table(frame)
    n_levels = np.array([0 if own.ordered else len(own.levels) for own in frame.schema.predictors])
    vectors = Vectors.of_length(int(table[CLASS].max()) + 1)
    widest = int(n_levels.argmax())
    check_level_class_pairs(int(n_levels[widest]), len(vectors.means), frame.schema.names[widest])
    tester = Tester(table, n_levels, vectors, control.testtype == "Bonferroni")
    threshold = math.log(control.mincriterion) if control.mincriterion else -math.inf
    level_tables: list[Ints] = [np.zeros(0, np.int32)]
    nodes, n_entries = [_LEAF], 0
    tests, spare = {}, np.empty(table.shape[1])
    waiting = [(0, 0, table.shape[1], 0)]
    while waiting:
        node, start, stop, depth = waiting.pop()
        weight = stop - start if frame.weights is None else r_sum(table[WEIGHT, start:stop])
        if weight < control.minsplit or depth == control.maxdepth:
            continue
        tests[node] = tester.test(start, stop)
        if draw_variables:
            tests[node] = _only(tests[node], draw_variables(), tester.is_adjusted)
        least = float(max(control.minbucket, math.ceil(control.minprob * weight)))
        candidates = tests[node].significant(threshold)[: control.splittry]
        splits = (_split(table[:, start:stop], at, tester, least) for at in candidates)
        if (split := next(filter(None, splits), None)) is None:
            continue
        variable, cut, branches, fallback, goes_second = split
        if branches is None:
            cut = float(ordered[variable][int(cut) - 1]) if variable in ordered else cut
            nodes[node] = (cut, variable, len(nodes), 0, 2, AT_MOST, fallback)
        else:
            nodes[node] = (0.0, variable, len(nodes), n_entries, 2, LEVELS, fallback)
            level_tables.append(branches)
            n_entries += len(branches)
            check_level_entries(n_entries, frame.schema.names[variable], len(branches))
        partition(table, start, goes_second, spare)
        middle = stop - int(np.count_nonzero(goes_second))
        waiting += [
            (len(nodes) + 1, middle, stop, depth + 1),
            (len(nodes), start, middle, depth + 1),
        ]
        nodes += [_LEAF, _LEAF]
    statistics, criteria = np.full((2, len(nodes), len(n_levels)), np.nan)
    for node, made in tests.items():
        statistics[node], criteria[node] = made
    tree = Tree(np.array(nodes, NODE), np.concatenate(level_tables))
    return tree, NodeTests(statistics, 0.0 - np.expm1(criteria))


def _only(tests: Tests, variables: Ints, is_adjusted: bool) -> Tests:
    """Return the tests as if no other predictors had been tested."""
    criteria = np.full(len(tests.criteria), np.nan)
    criteria[variables] = tests.criteria[variables]
    if is_adjusted:
        criteria *= np.sum(~np.isnan(criteria)) / max(np.sum(~np.isnan(tests.criteria)), 1)
    return Tests(np.where(np.isnan(criteria), np.nan, tests.statistics), criteria)


def _split(node: Floats, variable: int, tester: Tester, least: float) -> _Split | None:
    """Divide the rows that have the variable. The others follow the heavier side."""
    rows, vectors = node[[SCORE, WEIGHT, CLASS, PREDICTOR + variable]], tester.vectors
    is_present = None
    if tester.has_missing[variable]:
        is_present = ~np.isnan(rows[PREDICTOR])
        rows = rows.compress(is_present, axis=1)
    moments, cut, branches = describe_all(rows, vectors), 0.0, None
    if n_levels := tester.n_levels[variable]:
        if (branches := best_grouping(rows, n_levels, moments, vectors, least)) is None:
            return None
        is_second = (branches == 1)[rows[PREDICTOR].astype(np.intp)]
    elif math.isnan(cut := best_cut(rows, moments, vectors, least)):
        return None
    else:
        is_second = rows[PREDICTOR] > cut
    # R parity: of equal sides, the second is the majority.
    fallback = int((rows[WEIGHT] * is_second).sum() >= (rows[WEIGHT] * ~is_second).sum())
    if is_present is None:
        return _Split(variable, cut, branches, fallback, is_second)
    goes_second = np.full(len(is_present), bool(fallback))
    goes_second[is_present] = is_second
    return _Split(variable, cut, branches, fallback, goes_second)
