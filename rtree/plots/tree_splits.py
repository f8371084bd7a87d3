"""How a drawn tree words its splits."""

import math
import string
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rtree.frame.schema import Predictor
from rtree.plots.tree_labels import LEVELS_WIDTH
from rtree.plots.tree_style import Style
from rtree.plots.tree_view import TreeView
from rtree.plots.wrapping import wrap_characters
from rtree.printing.cart_labels import abbreviate
from rtree.printing.conditions import comparison, spell_levels, spell_subject, spell_terms
from rtree.trees.conditions import Condition, LevelSet, Range, branch_conditions

# The larger side of a two-way split is not listed if it has more levels than this.
MOST_LEVELS_ON_BOTH_SIDES = 8
NAME_WIDTH, QUESTION_WIDTH = 30, 40
MOST_LINES, MOST_QUESTION_LINES = 8, 4


class SplitText(NamedTuple):
    """The lines of text at a split, and on each of its branches."""

    split: list[str]
    branches: list[list[str]]
    is_question: bool = False  # to be answered by yes or no


def word_splits(view: TreeView, style: Style) -> dict[int, SplitText]:
    """Return the wording of each node that splits."""
    tree, writer = view.tree, _Writer(view, style)
    conditions = branch_conditions(tree, view.predictors)
    return {
        node: writer.wording([c for child in tree.children(node) if (c := conditions[child])])
        for node in np.flatnonzero(~tree.is_leaf).tolist()
    }


def shortened(names: Sequence[str], length: int) -> list[str]:
    """Abbreviate names to `length` or, if that is negative, cut them as short as stays distinct.

    >>> shortened(["Sepal.Length", "Sepal.Width"], -3), shortened(["female", "male"], 3)
    (['Sepal.L', 'Sepal.W'], ['fml', 'mal'])
    """
    if length == 0 or not names:
        return list(names)
    if length > 0:
        return abbreviate(names, length)
    length = -length
    while len({name[:length] for name in names}) < len(set(names)):
        length += 1
    return [name[:length] for name in names]


class _Writer:
    def __init__(self, view: TreeView, style: Style) -> None:
        self.style, self.words = style, view.words
        self.whole = view.whole_variables if style["roundint"] else ()
        self.predictors: list[Predictor] = list(view.predictors)
        self.lettered: set[int] = set()
        used = view.tree.variables_used().tolist()
        names = shortened([view.predictors[at].name for at in used], style["varlen"])
        for at, name in zip(used, names, strict=True):
            levels: Sequence[str] = view.predictors[at].levels
            if style["faclen"] != 1:
                levels = shortened(levels, style["faclen"])
            elif 0 < len(levels) <= len(string.ascii_letters):
                levels = string.ascii_letters[: len(levels)]
                self.lettered.add(at)
            self.predictors[at] = view.predictors[at]._replace(name=name, levels=tuple(levels))

    def wording(self, siblings: list[Condition]) -> SplitText:
        style = self.style
        if not style["splits"]:
            return SplitText([], [[] for _ in siblings])
        if style["type"] in (3, 4) or style["fancy"]:
            clips = [style["clip_left_labs"], *[style["clip_right_labs"]] * (len(siblings) - 1)]
            labels = [
                self.test(condition, siblings, is_named=not clip)
                for condition, clip in zip(siblings, clips, strict=True)
            ]
            return SplitText([], [self.decorated(label) for label in labels])
        if style["type"] not in (5, "own") and len(siblings) == 2:
            question = self.test(siblings[0 if style["left"] else 1], [], is_named=True)
            if len(question) <= MOST_QUESTION_LINES:
                return SplitText(self.decorated(question), [[], []], is_question=True)
        branches = [self.test(condition, siblings, is_named=False) for condition in siblings]
        return SplitText(self.decorated(self.subject(siblings[0], NAME_WIDTH)), branches)

    def decorated(self, lines: list[str]) -> list[str]:
        text = "\n".join(lines)
        return f"{self.style['split_prefix']}{text}{self.style['split_suffix']}".split("\n")

    def subject(self, condition: Condition, width: int) -> list[str]:
        """Return what a node tests: a variable, or a sum."""
        if isinstance(condition.subject, int):
            return wrap_characters(spell_subject(condition, self.predictors), width)
        return _fill(spell_terms(condition.subject, self.predictors), " ", width)

    def test(self, condition: Condition, siblings: list[Condition], is_named: bool) -> list[str]:
        """Return the lines of a condition, with or without its subject."""
        style, width = self.style, QUESTION_WIDTH if is_named else LEVELS_WIDTH
        *above, last = self.subject(condition, width)
        if isinstance(condition, LevelSet) and condition.codes:
            if not is_named or style["clip_facs"]:
                return self.levels(condition, siblings, width, "")
            return [*above, *self.levels(condition, siblings, width, last + style["eq"])]
        if self.words and isinstance(condition, Range) and not is_named:
            return [self.words(condition)]
        operator, cut = comparison(self.rounded(condition), self.predictors)
        bound = self.sign(operator) + cut
        if not is_named:
            return [bound.lstrip()]
        return (
            [*above, last + bound] if len(last + cut) <= width else [*above, last, bound.lstrip()]
        )

    def sign(self, operator: str) -> str:
        below, not_below = self.style["lt"], self.style["ge"]
        if operator in ("<", ">="):
            return below if operator == "<" else not_below
        return f" {'≤' if operator == '<=' and '≥' in not_below else operator} "

    def rounded(self, condition: Condition) -> Condition:
        """Move a cut among whole numbers to the one that leaves the comparison the same."""
        if isinstance(condition, LevelSet) or condition.subject not in self.whole:
            return condition
        bound = condition.low or condition.high
        if bound is None or not math.isfinite(bound.value):
            return condition
        to_whole = math.ceil if bound.inclusive == bool(condition.low) else math.floor
        bound = bound._replace(value=to_whole(bound.value))
        return condition._replace(low=bound) if condition.low else condition._replace(high=bound)

    def levels(
        self, condition: LevelSet, siblings: list[Condition], width: int, start: str
    ) -> list[str]:
        count = len(condition.codes)
        if len(siblings) == 2:
            fewest = min(len(other.codes) for other in siblings if isinstance(other, LevelSet))
            if count > max(fewest, MOST_LEVELS_ON_BOTH_SIDES):
                return [f"{start}{'the other' if fewest else 'all'} {count}", "levels"]
        separator = "" if condition.subject in self.lettered else self.style["facsep"]
        return _fill(spell_levels(condition, self.predictors), separator, width, start)


def _fill(items: list[str], separator: str, width: int, start: str = "") -> list[str]:
    """Wrap items, breaking only those wider than a line. Past `MOST_LINES`, count the rest."""
    lines = [start] if start else []
    mark = separator.rstrip()
    space = separator[len(mark) :]
    for at, item in enumerate(items):
        first, *rest = parts = wrap_characters(item, width)
        end = mark * (at < len(items) - 1)
        joined = lines[-1] + space * (at > 0) + first if lines else ""
        if joined and not rest and len(joined + end) <= width:
            lines[-1] = joined
        elif len(lines) < MOST_LINES:
            lines += parts
        else:
            return [*lines, f"and {len(items) - at} more"]
        lines[-1] += end
    return lines
