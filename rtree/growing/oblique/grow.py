"""Grow an oblique tree, a level at a time."""

from collections import deque
from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.base.limits import check_level_class_pairs
from rtree.frame.model_frame import ModelFrame
from rtree.growing.oblique.linear import LinearSearch
from rtree.growing.oblique.scan import TIED, Target
from rtree.growing.oblique.single import SingleSearch
from rtree.growing.oblique.splits import Node, branches_at, branches_of, pack
from rtree.trees.structure import UNKNOWN, Tree


class ObliqueControl(NamedTuple):
    minsplit: int
    minbucket: int
    cp: float
    maxdepth: int
    maxterms: int


def grow_oblique(frame: ModelFrame, control: ObliqueControl) -> Tree:
    """Return the tree before pruning, less the splits that pruning at `cp` is sure to remove."""
    grower = _Grower(frame, control)
    nodes: list[Node] = []
    waiting = deque([(grower.all_rows, 0)])
    while waiting:
        rows, depth = waiting.popleft()
        found = grower.split(rows) if depth < control.maxdepth else None
        if found is None:
            nodes.append(Node())
            continue
        node, branches = found
        nodes.append(node._replace(first_child=len(nodes) + 1 + len(waiting)))
        waiting.extend((rows[branches == branch], depth + 1) for branch in (0, 1))
    return pack(nodes)


class _Grower:
    def __init__(self, frame: ModelFrame, control: ObliqueControl) -> None:
        assert frame.schema.response is not None
        predictors = frame.schema.predictors
        self.x, self.control = frame.x, control
        self.is_regression = not frame.schema.response.levels
        self.numeric = np.flatnonzero([predictor.kind == "numeric" for predictor in predictors])
        self.n_levels = np.array([0 if p.ordered else len(p.levels) for p in predictors], np.int64)
        check_level_class_pairs(
            int(self.n_levels.max(initial=0)), len(frame.schema.response.levels)
        )
        weights = np.ones(len(frame.y)) if frame.weights is None else frame.weights
        self.y, self.weights = frame.y, weights / weights.max()
        self.all_rows = np.flatnonzero(self.weights)
        self.least_risk = control.cp * self._risk(self._target(self.all_rows))

    def split(self, rows: Ints) -> tuple[Node, Ints] | None:
        """Return a node for these rows and the branch of each, or None for a leaf."""
        control = self.control
        if len(rows) < control.minsplit or np.ptp(self.y[rows]) == 0:
            return None
        target = self._target(rows)
        if self._risk(target) <= self.least_risk:
            return None
        x = self.x.take(rows, axis=1)
        singles = SingleSearch(x, self.n_levels)
        split = next(singles.best_first(target, control.minbucket), None)
        if split is None:
            return None
        if min(len(self.numeric), control.maxterms) > 1:
            sums = LinearSearch(x, self.numeric, target, control.minbucket)
            split = sums.improve(split, control.maxterms)

        branches = branches_of(split, x)
        surrogates = singles.surrogates(split, branches, target.weights)
        left, right = (target.weights @ (branches == branch) for branch in (0, 1))
        node = Node(split, surrogates=surrogates, fallback=int(right > left * (1 + TIED)))
        return node, branches_at(node, x) if UNKNOWN in branches else branches

    def _target(self, rows: Ints) -> Target:
        y: Floats = self.y[rows]
        if self.is_regression:
            return Target.of_numbers(y, self.weights[rows])
        return Target.of_classes(y.astype(np.int64), self.weights[rows])

    def _risk(self, target: Target) -> float:
        if self.is_regression:
            return target.squared_error()
        return float(target.weights.sum() - target.totals().max())
