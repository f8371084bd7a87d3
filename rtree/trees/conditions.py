"""A branch as a condition on a row. Printouts, rules, plots and SQL all start from these."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from rtree.base.arrays import Record
from rtree.frame.schema import Predictor
from rtree.trees.structure import AT_MOST, LEVELS, LINEAR, NOT_BELOW, RANKED_LEVELS, UNKNOWN, Tree

Terms = tuple[tuple[float, int], ...]  # (coefficient, variable), in the order they are added


class Bound(NamedTuple):
    value: float
    inclusive: bool


class Range(NamedTuple):
    """A variable, or a weighted sum of variables, lies between two bounds. None is no bound."""

    subject: int | Terms
    low: Bound | None = None
    high: Bound | None = None


class LevelSet(NamedTuple):
    """A factor or a logical has one of some levels, given as ascending codes."""

    subject: int
    codes: tuple[int, ...]


Condition = Range | LevelSet


def split_conditions(tree: Tree, split: Record, predictors: Sequence[Predictor]) -> list[Condition]:
    """Return a condition for each branch of a split or surrogate.

    A row that meets none of them is one that the split cannot place.
    """
    kind, variable, start = int(split["kind"]), int(split["variable"]), int(split["start"])
    cut = float(split["cut"])
    if kind == LINEAR:
        return _either_side(tuple(tree.terms[start : start + variable].tolist()), AT_MOST, cut)
    n_levels = len(predictors[variable].labels)
    if kind in (LEVELS, RANKED_LEVELS):
        branches = tree.level_table[start : start + n_levels]
        if kind == RANKED_LEVELS:
            branches = np.where(branches == UNKNOWN, UNKNOWN, branches > cut)
        codes: list[list[int]] = [[] for _ in range(max(int(split["n_children"]), 2))]
        for code, branch in enumerate(branches.tolist()):
            if branch != UNKNOWN:
                codes[branch].append(code)
        return [LevelSet(variable, tuple(of_branch)) for of_branch in codes]
    sides = _either_side(variable, kind, cut)
    if split["n_children"] == 3:  # No value meets the last, which is the fallback.
        sides.append(Range(variable, low=Bound(math.inf, inclusive=False)))
    if n_levels == 0:
        return sides
    return [
        LevelSet(variable, tuple(code for code in range(n_levels) if holds(side, code)))
        for side in sides
    ]


def _either_side(subject: int | Terms, kind: int, cut: float) -> list[Condition]:
    below = Range(subject, high=Bound(cut, inclusive=kind == AT_MOST))
    above = Range(subject, low=Bound(cut, inclusive=kind != AT_MOST))
    return [above, below] if kind == NOT_BELOW else [below, above]


def holds(condition: Condition, value: Any) -> Any:
    """Say whether the condition is true when its subject has `value`, or each of an array."""
    if isinstance(condition, LevelSet):
        return np.isin(value, condition.codes) if np.ndim(value) else value in condition.codes
    low, high = condition.low, condition.high
    return (
        ~np.isnan(value)
        & (low is None or (value >= low.value if low.inclusive else value > low.value))
        & (high is None or (value <= high.value if high.inclusive else value < high.value))
    )


def branch_conditions(tree: Tree, predictors: Sequence[Predictor]) -> list[Condition | None]:
    """Return the condition that leads to each node from its parent, with None for the root.

    A level that a split higher up sends elsewhere cannot reach the node, and is left out.
    """
    conditions: list[Condition | None] = [None] * tree.n_nodes
    excluded: dict[int, dict[int, frozenset[int]]] = {0: {}}  # node -> variable -> levels
    for node in np.flatnonzero(~tree.is_leaf).tolist():
        branches = split_conditions(tree, tree.nodes[node], predictors)
        above = excluded.pop(node)
        placed = frozenset(c for b in branches if isinstance(b, LevelSet) for c in b.codes)
        for child, condition in zip(tree.children(node), branches, strict=True):
            below = above
            if isinstance(condition, LevelSet):
                gone = above.get(condition.subject, frozenset())
                codes = tuple(code for code in condition.codes if code not in gone)
                condition = condition._replace(codes=codes)
                if tree.children(child):
                    below = {**above, condition.subject: gone | placed.difference(codes)}
            conditions[child] = condition
            if tree.children(child):
                excluded[child] = below
    return conditions


def merge(conditions: Iterable[Condition]) -> list[Condition]:
    """Return the same conjunction with one condition per subject, in order of first mention."""
    merged: dict[int | Terms, Condition] = {}
    for condition in conditions:
        earlier = merged.get(condition.subject)
        merged[condition.subject] = condition if earlier is None else _both(earlier, condition)
    return list(merged.values())


def _both(first: Condition, second: Condition) -> Condition:
    if isinstance(first, LevelSet) or isinstance(second, LevelSet):
        assert isinstance(first, LevelSet)
        assert isinstance(second, LevelSet)
        return first._replace(codes=tuple(sorted(set(first.codes).intersection(second.codes))))
    lows, highs = filter(None, (first.low, second.low)), filter(None, (first.high, second.high))
    return Range(
        first.subject,
        max(lows, key=lambda bound: (bound.value, not bound.inclusive), default=None),
        min(highs, default=None),
    )
