"""Conditions as a reader would say them: "service calls are 4 or more", "fibre is yes"."""

import math
import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from rtree.base.arrays import Flags, Floats
from rtree.frame.schema import Predictor
from rtree.printing.conditions import comparison
from rtree.printing.phrases import counted_things, readable, spell_value
from rtree.trees.conditions import Bound, Condition, LevelSet, Range, holds

# More levels than this are told by those that are left out, if they are fewer.
FEW_LEVELS = 3
MOST_LEVELS_NAMED = 12


class Wording:
    """Words for conditions on one predictor, simplified as far as its `values` allow."""

    def __init__(self, predictor: Predictor, values: Floats) -> None:
        self.predictor, self._values = predictor, values

    @cached_property
    def distinct(self) -> Floats:
        return np.unique(self._values[~np.isnan(self._values)])

    @property
    def is_time(self) -> bool:
        return self.predictor.kind in ("date", "datetime")

    @property
    def has_levels(self) -> bool:
        """Whether its values are named one by one. Two numbers are as good as two levels."""
        return bool(self.predictor.labels) or (len(self.distinct) <= 2 and not self.is_time)

    def value(self, value: float) -> str:
        if self.predictor.levels:
            return self.predictor.levels[int(value)]
        is_yes_or_no = self.distinct.tolist() == [0, 1] and not counted_things(self.predictor.name)
        if is_yes_or_no or self.predictor.kind == "logical":
            return "yes" if value else "no"
        return spell_value(value)

    def clause(self, condition: Condition) -> str:
        things = None if self.has_levels or self.is_time else counted_things(self.predictor.name)
        name = readable(self.predictor.name)
        name = re.sub("^(is|was|has|had) ", "", name) if self.has_levels else name
        subject = f"{things} are" if things else f"{name} is"
        return f"{subject} {self.predicate(condition)}"

    def predicate(self, condition: Condition) -> str:
        """Return what follows "is": "2 to 5", "under 3.5", "before 2020-01-01", "a or b"."""
        if isinstance(condition, LevelSet) or self.has_levels:
            return self._levels(np.asarray(holds(condition, self.distinct)))
        if self.is_time:
            return self._times(condition)
        if np.all(self.distinct == np.floor(self.distinct)):
            return self._whole_numbers(condition)
        low, high = (own and spell_value(own.value) for own in (condition.low, condition.high))
        above = condition.low and ("{} or more" if condition.low.inclusive else "over {}")
        below = condition.high and ("{} or less" if condition.high.inclusive else "under {}")
        if above and below:
            return f"{low} to {below.format(high)}".replace(" or less", "")
        return (above or below or "known").format(low or high)

    def _levels(self, is_met: Flags) -> str:
        own, others = self.distinct[is_met], self.distinct[~is_met]
        is_negated = len(own) > FEW_LEVELS and 0 < len(others) < len(own)
        named = others if is_negated else own
        quoted = "“{}”" if self.predictor.levels else "{}"
        words = [quoted.format(self.value(each)) for each in named[:MOST_LEVELS_NAMED].tolist()]
        if more := len(named) - len(words):
            words.append(f"{more:,} more")
        return "not " * is_negated + (joined(words, "or") or "missing")

    def _whole_numbers(self, condition: Range) -> str:
        least, most = self.distinct[[0, -1]].tolist()
        low = _first_whole(condition.low, 1) if condition.low else least
        high = _first_whole(condition.high, -1) if condition.high else most
        if low == high:
            return spell_value(low)
        if condition.low and condition.high:
            return f"{spell_value(low)} {'or' if high == low + 1 else 'to'} {spell_value(high)}"
        if condition.high:
            return f"{spell_value(high)} or less"
        return f"{spell_value(low)} or more" if condition.low else "known"

    def _times(self, condition: Range) -> str:
        words = {">=": "from", ">": "after", "<": "before", "<=": "up to", "is": ""}
        sides = [Range(0, low=condition.low), Range(0, high=condition.high)]
        spelled = [comparison(side, [self.predictor]) for side in sides if side.low or side.high]
        parts = [f"{words[operator]} {time}".strip() for operator, time in spelled]
        return " and ".join(parts) or "known"


def joined(parts: Sequence[str], conjunction: str = "and") -> str:
    """Return "a, b and c"."""
    return f" {conjunction} ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def _first_whole(bound: Bound, step: int) -> float:
    """Return the first whole number within a bound, going up (1) or down (-1) from it."""
    if not math.isfinite(bound.value):
        return bound.value
    inward = step * bound.value
    return float(step * (math.ceil(inward) if bound.inclusive else math.floor(inward) + 1))
