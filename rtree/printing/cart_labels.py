"""rpart's labels of branches: ``Age< 8.5``, ``Type=Small,Van`` or ``Type=df``."""

import string
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from rtree.base.arguments import check_count
from rtree.frame.schema import Predictor
from rtree.trees.conditions import LevelSet, split_conditions
from rtree.trees.structure import BELOW, LEVELS, Tree


def side_labels(
    tree: Tree, predictors: Sequence[Predictor], digits: int, minlength: int
) -> dict[int, tuple[str, str]]:
    """Return, for each split node, its left and right tests without the variable's name.

    R parity: unlike rules and plots, these list levels that cannot reach the node, round cuts to
    `digits` whatever that misplaces, and show logicals and dates as numbers.
    """

    @cache
    def spelled_levels(variable: int) -> tuple[Sequence[str], str]:
        levels = predictors[variable].levels
        if minlength == 1 and len(levels) <= len(string.ascii_letters):
            return string.ascii_letters, ""
        return levels if minlength <= 1 else abbreviate(levels, minlength), ","

    def spell(condition: object) -> str:
        assert isinstance(condition, LevelSet)
        names, separator = spelled_levels(condition.subject)
        return separator.join(names[code] for code in condition.codes)

    sides = {}
    kinds, cuts = tree.nodes["kind"].tolist(), tree.nodes["cut"].tolist()
    for node in np.flatnonzero(~tree.is_leaf).tolist():
        if kinds[node] == LEVELS:
            left, right = map(spell, split_conditions(tree, tree.nodes[node], predictors))
            sides[node] = left, right
        else:
            cut = f"{cuts[node]:.{digits}g}"
            below, above = f"< {cut}", f">={cut}"
            sides[node] = (below, above) if kinds[node] == BELOW else (above, below)
    return sides


def branch_labels(
    tree: Tree, predictors: Sequence[Predictor], digits: int, minlength: int
) -> list[str]:
    """Return the label of the branch into each node, in the order of the tree's nodes."""
    labels = ["root"] * tree.n_nodes
    variables, firsts = tree.nodes["variable"].tolist(), tree.nodes["first_child"].tolist()
    for node, sides in side_labels(tree, predictors, digits, minlength).items():
        predictor = predictors[variables[node]]
        for child, side in enumerate(sides, start=firsts[node]):
            labels[child] = f"{predictor.name}{'=' if predictor.levels else ''}{side}"
    return labels


def minlength_for(pretty: object) -> int:
    """Translate R's `pretty`: True abbreviates levels to four letters, and 0 spells them out."""
    return 4 * pretty if isinstance(pretty, bool) else check_count("pretty", pretty)


def abbreviate(names: Sequence[str], minlength: int) -> list[str]:
    """Shorten names as R's `abbreviate` does, less so where they would become alike."""
    short, unsettled = list(names), list(range(len(names)))
    for length in range(minlength, max(map(len, names)) + minlength + 1):
        for at in unsettled:
            short[at] = _shortened(names[at], length)
        counts = Counter(short)
        unsettled = [at for at, name in enumerate(short) if counts[name] > 1]
        if not unsettled:
            break
    return short


# What may be dropped, in order, given a letter and whether it ends its word.
_EXPENDABLE: tuple[Callable[[str, bool], bool], ...] = (
    lambda letter, is_last: letter in "aeiou" and is_last,
    lambda letter, is_last: letter in "aeiou",
    lambda letter, is_last: letter.islower() and is_last,
    lambda letter, is_last: letter.islower(),
    lambda letter, is_last: letter != " ",
)


def _shortened(name: str, length: int) -> str:
    """Drop letters from the right, never the first of a word, and then the spaces."""
    letters = list(name.strip())
    n_spaces = letters.count(" ")
    for is_expendable in _EXPENDABLE:
        for at in range(len(letters) - 1, 0, -1):
            if len(letters) - n_spaces <= length:
                break
            is_last = letters[at + 1 : at + 2] in ([], [" "])
            if letters[at - 1] != " " and is_expendable(letters[at], is_last):
                del letters[at]
    short = "".join(letters)
    return short.replace(" ", "") if len(short) > length else short
