"""The conditions on the way to a node, as one rule."""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from rtree.base.arrays import Floats, Ints
from rtree.frame.schema import Predictor
from rtree.printing.conditions import spell
from rtree.trees.conditions import (
    Condition,
    LevelSet,
    Terms,
    branch_conditions,
    holds,
    merge,
    split_conditions,
)
from rtree.trees.routing import find_nodes
from rtree.trees.structure import SPREAD, STOP, Tree

AND = " & "
NO_CONDITION = "all rows"


def leaf_rules(tree: Tree, predictors: Sequence[Predictor]) -> dict[int, str]:
    """Return each leaf's rule, with one condition per variable."""
    branches = branch_conditions(tree, predictors)
    # What is known at each node not yet visited: subject -> (its condition so far, in words)
    known: dict[int, dict[int | Terms, tuple[Condition, str]]] = {0: {}}
    rules = {}
    for node in tree.preorder().tolist():
        here, children = known.pop(node), tree.children(node)
        if not children:
            rules[node] = AND.join(words for _, words in here.values()) or NO_CONDITION
        for child in children:
            condition = branches[child]
            assert condition is not None
            if condition.subject in here:
                [condition] = merge([here[condition.subject][0], condition])
            known[child] = {**here, condition.subject: (condition, spell(condition, predictors))}
    return rules


def row_reasons(tree: Tree, shown: Tree, predictors: Sequence[Predictor], x: Floats) -> pd.Series:
    """Return, for each row, a rule that is true of it and led it to where it ends.

    `shown` is `tree` with rounded cuts. Most rows get their leaf's rule. A row that a surrogate or
    a fallback placed, or that lies between a cut and its rounding, gets a rule of its own.
    """
    ends = find_nodes(tree, x)
    by_rule_alone = Tree(shown.nodes.copy(), shown.level_table, shown.terms)
    by_rule_alone.nodes["fallback"] = STOP
    is_ordinary = (find_nodes(by_rule_alone, x) == ends) & tree.is_leaf[ends]
    rules, explainer = leaf_rules(shown, predictors), _Explainer(tree, shown, predictors)
    texts, codes = [rules.get(node, "") for node in range(tree.n_nodes)], ends.astype(np.intp)
    for end in np.unique(ends[~is_ordinary]).tolist():
        rows = np.flatnonzero(~is_ordinary & (ends == end))
        first, kinds = explainer.alike(end, x[:, rows])
        codes[rows] = len(texts) + kinds
        texts += (explainer.reason(end, x[:, row].tolist()) for row in rows[first])
    return pd.Series(pd.Series(texts, dtype=str).array.take(codes))


class _Explainer:
    """Retraces a row's path, and names at each step the test that the row really met."""

    def __init__(self, tree: Tree, shown: Tree, predictors: Sequence[Predictor]) -> None:
        self.tree, self.shown, self.predictors = tree, shown, predictors
        self.parents = tree.parents().tolist()
        self.tests = cache(self._tests)
        self.words = cache(self._words)

    def alike(self, end: int, x: Floats) -> tuple[Ints, Ints]:
        """Group rows by `reason`. Return the first row of each group, and each row's group."""
        kinds = np.zeros(x.shape[1], np.int64)
        for child in (*self._path(end), *self.tree.children(end)[:1]):
            tests = self.tests(child)
            met = np.argmax([*(holds(own, _value(own, x)) for own in tests), kinds >= 0], axis=0)
            facts, subject = [met], tests[0].subject
            if isinstance(tests[0], LevelSet):
                facts.append(
                    np.where(met < 2, 0, np.nan_to_num(x[tests[0].subject] + 1)).astype(np.int64)
                )
            else:
                facts += list(np.isnan(x[_variables(subject)]))
            for fact in facts:
                kinds = pd.factorize(kinds * (int(fact.max()) + 1) + fact)[0]
        return np.unique(kinds, return_index=True)[1], kinds

    def _path(self, end: int) -> list[int]:
        """Return the nodes from below the root down to `end`."""
        path = [end]
        while path[-1] > 0:
            path.append(self.parents[path[-1]])
        return path[-2::-1]

    def reason(self, end: int, row: list[float]) -> str:
        facts: list[Condition | int] = []
        for child in self._path(end):
            facts += self._step(child, row)
        children = self.tree.children(end)
        if children:
            facts += self._why_unplaced(self.tests(children[0])[0], row)
        is_spread = children and self.tree.nodes["fallback"][end] == SPREAD
        return self.words(tuple(facts)) + (" (branches averaged)" if is_spread else "")

    def _step(self, child: int, row: list[float]) -> list[Condition | int]:
        """Return the conditions that the row met, and the variables that it lacked."""
        tests = self.tests(child)
        met = next((test for test in tests if holds(test, _value(test, row))), None)
        if met is not None and met in tests[:2]:
            return [met]
        return self._why_unplaced(tests[0], row) + ([] if met is None else [met])

    def _tests(self, child: int) -> list[Condition]:
        """Return what can lead to a node, in the order tried, each rounded and then exact."""
        parent = self.parents[child]
        branch = child - self.tree.children(parent).start
        rounded, exact = (
            [
                split_conditions(tree, split, self.predictors)[branch]
                for split in (tree.nodes[parent], *tree.surrogates_of(parent))
            ]
            for tree in (self.shown, self.tree)
        )
        return [test for pair in zip(rounded, exact, strict=True) for test in pair]

    def _why_unplaced(self, test: Condition, row: list[float]) -> list[Condition | int]:
        if isinstance(test, LevelSet) and not math.isnan(row[test.subject]):
            return [LevelSet(test.subject, (int(row[test.subject]),))]  # no branch has this level
        return [variable for variable in _variables(test.subject) if math.isnan(row[variable])]

    def _words(self, facts: tuple[Condition | int, ...]) -> str:
        merged = {c.subject: c for c in merge(f for f in facts if not isinstance(f, int))}
        parts = [
            self._lacks(fact)
            if isinstance(fact, int)
            else spell(merged[fact.subject], self.predictors)
            for fact in facts
        ]
        return AND.join(dict.fromkeys(parts)) or NO_CONDITION

    def _lacks(self, variable: int) -> str:
        predictor = self.predictors[variable]
        return f"{predictor.name} is missing{' or new' if predictor.levels else ''}"


def _variables(subject: Any) -> list[int]:
    return [subject] if isinstance(subject, int) else [variable for _, variable in subject]


def _value(condition: Condition, row: Any) -> Any:
    """Return the subject's value in one row, or in each row of ``x[variable, row]``."""
    if isinstance(condition.subject, int):
        return row[condition.subject]
    # Added one by one, as routing does; the built-in sum would correct the rounding.
    return np.cumsum([c * row[variable] for c, variable in condition.subject], axis=0)[-1]
