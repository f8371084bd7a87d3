"""Kaplan-Meier curves of a tree's nodes, from counts that add up when nodes are merged."""

from typing import NamedTuple, Self

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.base.integrity import check_codes, require, require_shapes
from rtree.trees.membership import Membership
from rtree.trees.structure import Tree

# survfit's tolerance, both for tied times and for a curve that is exactly one half.
TOLERANCE = 2.0**-26


class Curve(NamedTuple):
    """A step function that starts at 1."""

    times: Floats  # of the events, ascending
    survival: Floats  # from each of them on
    end: float  # the last time at which a row was observed

    def at(self, times: Floats) -> Floats:
        """Return the share that lasts beyond each time. Past the end, the curve stays level."""
        return np.append(1.0, self.survival)[self.times.searchsorted(times, side="right")]

    @property
    def median(self) -> float:
        """The time when the curve passes one half, the middle of its stay there, or NaN."""
        reached = self.times[self.survival < 0.5 + TOLERANCE]
        passed = self.times[self.survival < 0.5 - TOLERANCE]
        if not len(reached):
            return np.nan
        return float(reached[0] + (passed[0] if len(passed) else self.end)) / 2


class RiskTable(NamedTuple):
    """The weight of events and of rows at risk, by the node where rows end and by event time.

    It has at most two entries for a row, and none for a node and time where nothing changes.
    """

    times: Floats  # of the events in any node, ascending
    ends: Floats  # by node, the last time of a row that ends there, or -inf
    # By entry.
    nodes: Ints
    steps: Ints  # positions in `times`
    events: Floats
    leaving: Floats  # the weight at risk at this time, less that at the next of `times`

    @classmethod
    def of(cls, y: Floats, weights: Floats | None, nodes: Ints, n_nodes: int) -> Self:
        """Count rows whose `y` has the columns (time, status) or (start, stop, status)."""
        weights = np.ones(len(y)) if weights is None else weights
        observed, events = with_ties_restored(y[:, :-1]), weights * y[:, -1]
        times = np.unique(observed[events > 0, -1])
        ends = np.full(n_nodes, -np.inf)
        np.maximum.at(ends, nodes, observed[:, -1])
        steps = times.searchsorted(observed, side="right") - 1
        if y.shape[1] == 2:
            return cls(times, ends, nodes, steps[:, 0], events, weights)._added_up()
        # A row is at risk for its own event, even if its start and stop differ only by rounding.
        before = np.minimum(steps[:, 0], steps[:, 1] - (events > 0))
        places = np.tile(nodes, 2), np.append(steps[:, 1], before)
        amounts = np.append(events, np.zeros(len(y))), np.append(weights, -weights)
        return cls(times, ends, *places, *amounts)._added_up()

    def moved(self, moved_to: Ints, n_nodes: int) -> Self:
        """Follow a pruning, which moves the rows of each node to another."""
        ends = np.full(n_nodes, -np.inf)
        np.maximum.at(ends, moved_to, self.ends)
        return self._replace(ends=ends, nodes=moved_to[self.nodes])._added_up()

    def curves(self, tree: Tree) -> "Curves":
        return Curves(self, tree)

    def validate(self, n_nodes: int) -> None:
        by_entry = (self.nodes.size,)
        require_shapes(self, times=(self.times.size,), ends=(n_nodes,), nodes=by_entry)
        require_shapes(self, steps=by_entry, events=by_entry, leaving=by_entry)
        check_codes(self.nodes, n_nodes, "a node of the survival curves")
        check_codes(self.steps, len(self.times), "a time of the survival curves")
        for amounts in (self.times, self.events, self.leaving, self.ends.max()):
            require(np.isfinite(amounts).all(), "a survival curve holds what is not a number")
        require((np.diff(self.times) > 0).all(), "the times of events are out of order")

    def _added_up(self) -> Self:
        """Merge the entries of each node and time, which also forgets the order of the rows."""
        width, counts = max(len(self.times), 1), self.steps >= 0
        cells = self.nodes[counts].astype(np.int64) * width + self.steps[counts]
        merged, events, leaving = _totals(cells, self.events[counts], self.leaving[counts])
        kept = (events != 0) | (leaving != 0)
        nodes, steps = (part.astype(np.int32) for part in np.divmod(merged[kept], width))
        return self._replace(nodes=nodes, steps=steps, events=events[kept], leaving=leaving[kept])


class Curves:
    """Called with a node, it gives the curve of the rows at or below that node."""

    def __init__(self, table: RiskTable, tree: Tree) -> None:
        parents, ends = tree.parents().tolist(), table.ends.tolist()
        for node in range(tree.n_nodes - 1, 0, -1):
            ends[parents[node]] = max(ends[parents[node]], ends[node])
        self._table, self._ends = table, ends
        self._entries = Membership(tree, table.nodes)

    def __call__(self, node: int) -> Curve:
        table, own = self._table, self._entries[node]
        steps, events, leaving = _totals(table.steps[own], table.events[own], table.leaving[own])
        falls = events > 0
        # Entries and exits cancel only up to rounding.
        at_risk = np.maximum(leaving[::-1].cumsum()[::-1], events)[falls]
        survival = np.cumprod((at_risk - events[falls]) / at_risk)
        return Curve(table.times[steps[falls]], survival, self._ends[node])


def _totals(keys: Ints, events: Floats, leaving: Floats) -> tuple[Ints, Floats, Floats]:
    distinct, groups = np.unique(keys, return_inverse=True)
    totals = (np.bincount(groups, amounts).astype(np.float64) for amounts in (events, leaving))
    return distinct, next(totals), next(totals)


def with_ties_restored(times: Floats) -> Floats:
    """Replace times that differ only by rounding with the smallest of them."""
    distinct = np.unique(times)
    is_new = np.append(True, np.diff(distinct) > TOLERANCE * np.abs(distinct).mean())
    kept = distinct[is_new]
    return kept[kept.searchsorted(times, side="right") - 1]
