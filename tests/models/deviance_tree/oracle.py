"""A slow, obvious grower of trees by deviance, which can imitate R's defects.

Given a `guide`, it makes that tree's choice wherever choices are equal up to rounding.
"""

import string
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from rtree.growing.shell_sort import sort_by_knuth_gaps
from rtree.trees.structure import BELOW, LEVELS, NODE, STOP, UNKNOWN, Tree

TIE = 1e-9
LEAF = "<leaf>"


class Split(NamedTuple):
    deviance: float
    variable: int
    cut: float | None
    left_levels: np.ndarray | None


def label(name, cut, left_levels):
    """Spell a split as R's frame does: x1<2.5, or x2:abd."""
    if left_levels is None:
        return f"{name}<{cut:g}"
    return f"{name}:{''.join(string.ascii_lowercase[level] for level in sorted(left_levels))}"


def splits_of(fit):
    """Return a fit as a guide: each node's split, by its number."""
    labels = {}
    for number, node in zip(fit.node_numbers, fit.tree.nodes, strict=True):
        predictor, levels = fit.schema.predictors[node["variable"]], None
        if node["kind"] == LEVELS:
            branches = fit.tree.level_table[node["start"] :][: len(predictor.levels)]
            levels = np.flatnonzero(branches == 0)
        own = label(predictor.name, node["cut"], levels)
        labels[str(number)] = own if node["n_children"] else LEAF
    return labels


class Oracle:
    def __init__(self, frame, control, guide=None, defects=()):
        self.x, self.y, self.control, self.defects = frame.x, frame.y, control, defects
        self.guide, self.predictors = guide or {}, frame.schema.predictors
        self.w = np.ones(len(frame.y)) if frame.weights is None else frame.weights
        self.n_classes = len(frame.response.levels)
        # Per unit of weight: 1 and the classes' indicators, or 1 and the response.
        response = np.eye(self.n_classes)[frame.y.astype(int)] if self.n_classes else frame.y
        self.parts = np.column_stack([np.ones(len(frame.y)), response])

    def grow(self):
        """Return what `grow_deviance_tree` does."""
        nodes, table, ends = [None], [], np.zeros(len(self.y), np.int32)
        waiting, root = [(0, 1, np.arange(len(self.y)))], self.deviance(np.arange(len(self.y)))
        for node, number, rows in waiting:
            ends[rows], nodes[node] = node, (0.0, 0, 0, 0, 0, 0, 0)
            if (split := self.choose(number, rows, root)) is None:
                continue
            values = self.x[split.variable, rows]
            if split.left_levels is None:
                nodes[node] = (split.cut, split.variable, len(nodes), 0, 2, BELOW, STOP)
                is_left = values < split.cut
            else:
                nodes[node] = (0.0, split.variable, len(nodes), len(table), 2, LEVELS, STOP)
                is_left = np.isin(values, split.left_levels)
                branches = np.full(len(self.predictors[split.variable].levels), UNKNOWN)
                branches[values.astype(int)] = ~is_left
                table += branches.tolist()
            for side, own in enumerate((rows[is_left], rows[~is_left])):
                waiting.append((len(nodes), 2 * number + side, own))
                nodes.append(None)
        return Tree(np.array(nodes, NODE), np.array(table, np.int32)), ends

    def choose(self, number, rows, root):
        deviance = self.deviance(rows)
        is_fitted = deviance <= max(1e-6, self.control.mindev) * root
        if is_fitted or self.w[rows].sum() < self.control.minsize or number >= 2**30:
            return None
        splits = [own for at in range(len(self.x)) for own in self.splits(at, rows)]
        needed = deviance - self.control.mindev * root
        best = min([own.deviance for own in splits] + [needed]) + TIE * root
        equals = {
            label(self.predictors[own.variable].name, *own[2:]): own
            for own in splits
            if own.deviance <= best
        }
        equals = ({LEAF: None} if needed <= best else {}) | equals
        return equals.get(self.guide.get(str(number)), next(iter(equals.values())))

    def deviance(self, rows):
        return self.squares(rows) - self.explained(self.w[rows] @ self.parts[rows])

    def squares(self, rows):
        return 0 if self.n_classes else self.w[rows] @ self.y[rows] ** 2

    def explained(self, sums):
        if not self.n_classes:
            return sums[1] ** 2 / sums[0]
        counts = np.maximum(sums[1:], 0)
        return 2 * (xlogy(counts, counts).sum() - xlogy(sums[0], sums[0]))

    def splits(self, variable, rows):
        predictor, squares = self.predictors[variable], self.squares(rows)
        total, is_ordered = self.w[rows] @ self.parts[rows], predictor.ordered
        if "shifted order" in self.defects:
            is_ordered = variable > 0 and self.predictors[variable - 1].ordered
        if not predictor.levels or (is_ordered and "shifted order" not in self.defects):
            sides = self.cuts(variable, rows)
        else:
            sides = self.groups(variable, rows, is_ordered)
        for left, cut, levels in sides:
            with np.errstate(all="ignore"):
                deviance = squares - self.explained(left) - self.explained(total - left)
            if not np.isnan(deviance):
                yield Split(deviance, variable, cut, levels)

    def cuts(self, variable, rows):
        """Yield the sums on the left of each cut that is allowed."""
        rows = rows.copy()
        sort_by_knuth_gaps(rows, self.x[variable], len(rows) // 9)
        values, weights = self.x[variable, rows], self.w[rows]
        sizes = np.cumsum(np.ones(len(rows)) if "misplaced weights" in self.defects else weights)
        places = np.flatnonzero(
            (np.diff(values) > 0)
            & (np.minimum(sizes, sizes[-1] - sizes)[:-1] >= self.control.mincut)
        )
        sums = np.cumsum(weights[:, None] * self.parts[rows], axis=0)
        if "misplaced weights" in self.defects and len(places):
            # Past the first cut, the nth row in order adds the weight of the nth row of the data.
            weights[places[0] + 1 :] = self.w[places[0] + 1 : len(rows)]
            sums[:, 0] = np.cumsum(weights)
        for place in places:
            below, above = values[place : place + 2]
            short = float(f"{(below + above) / 2:g}")
            yield sums[place], short if below < short <= above else (below + above) / 2, None

    def groups(self, variable, rows, is_ordered):
        """Yield the sums on the left of each grouping that is allowed."""
        levels, places = np.unique(self.x[variable, rows].astype(int), return_inverse=True)
        sums = (np.eye(len(levels))[places].T * self.w[rows]) @ self.parts[rows]
        groups = [np.arange(count) for count in range(1, len(levels))]
        if not is_ordered and self.n_classes > 2:
            bits = np.arange(len(levels))
            groups = [bits[own >> bits & 1 == 1] for own in range(1, 2 ** len(levels) - 1, 2)]
        elif not is_ordered and len(levels) > 2:
            means = sums[:, -1] / sums[:, 0]
            groups = [np.flatnonzero(means <= mean) for mean in np.unique(means)[:-1]]
        for group in groups:
            left = sums[group].sum(axis=0)
            if min(left[0], sums[:, 0].sum() - left[0]) >= self.control.mincut:
                yield left, None, levels[group]
