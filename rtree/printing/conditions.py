"""Conditions in words: ``age < 30.5``, ``plan = a, b``, ``0.5 x - 2 z <= 1``."""

import math
from collections.abc import Sequence

import numpy as np

from rtree.frame.schema import Predictor
from rtree.trees.conditions import Condition, LevelSet, Range, Terms

# Cuts on dates are shown as dates up to about the year 9999, and as plain numbers beyond.
_LONGEST_SPAN = {"date": 2_900_000, "datetime": 2_900_000 * 86_400}


def spell(condition: Condition, predictors: Sequence[Predictor]) -> str:
    """Return a condition as a rule reads: ``2 <= x < 5``, ``x >= 5`` or ``g = a, b``."""
    subject = spell_subject(condition, predictors)
    if isinstance(condition, Range) and condition.low and condition.high and _is_finite(condition):
        _, low = comparison(condition._replace(high=None), predictors)
        operator, high = comparison(condition._replace(low=None), predictors)
        return f"{low} {'<=' if condition.low.inclusive else '<'} {subject} {operator} {high}"
    return " ".join((subject, *comparison(condition, predictors)))


def spell_tightly(condition: Condition, predictors: Sequence[Predictor]) -> str:
    """Return a branch's condition as rpart's printout spaces it: ``x< 5``, ``x>=5``, ``g=a,b``."""
    subject = spell_subject(condition, predictors)
    if isinstance(condition, LevelSet) and condition.codes:
        return f"{subject}={','.join(spell_levels(condition, predictors))}"
    operator, cut = comparison(condition, predictors)
    return f"{subject} is {cut}" if operator == "is" else f"{subject}{operator:2}{cut}"


def spell_subject(condition: Condition, predictors: Sequence[Predictor]) -> str:
    """Return the name of the tested variable, or the tested sum."""
    if isinstance(condition.subject, int):
        return predictors[condition.subject].name
    return " ".join(spell_terms(condition.subject, predictors))


def spell_terms(terms: Terms, predictors: Sequence[Predictor]) -> list[str]:
    """Return the parts of a sum, each after the first with its sign: ``x``, ``- 2 z``."""
    parts: list[str] = []
    for coefficient, variable in terms:
        size = "" if abs(coefficient) == 1 else f"{spell_number(abs(coefficient))} "
        signs = ("- ", "+ ") if parts else ("-", "")
        parts.append(f"{signs[coefficient >= 0]}{size}{predictors[variable].name}")
    return parts


def spell_levels(condition: LevelSet, predictors: Sequence[Predictor]) -> list[str]:
    labels = predictors[condition.subject].labels
    return [labels[code] for code in condition.codes]


def comparison(condition: Condition, predictors: Sequence[Predictor]) -> tuple[str, str]:
    """Return the operator and the right-hand side of a level set or a one-sided range.

    A branch that no value can take is there for the rows that have none.
    """
    if isinstance(condition, LevelSet):
        levels = spell_levels(condition, predictors)
        return ("=", ", ".join(levels)) if levels else ("is", "missing")
    bound = condition.low or condition.high
    assert bound is not None
    if bound.value == math.inf:
        return "is", "missing" if condition.low else "present"
    operator = (">" if condition.low else "<") + "=" * bound.inclusive
    kind = predictors[condition.subject].kind if isinstance(condition.subject, int) else "numeric"
    if math.isnan(bound.value) or abs(bound.value) >= _LONGEST_SPAN.get(kind, 0):
        return operator, spell_number(bound.value)
    if kind == "datetime":
        return operator, spell_moment(round(bound.value * 1e6))
    # A cut between two days moves to the one that leaves the comparison the same.
    day = math.ceil(bound.value) if operator in ("<", ">=") else math.floor(bound.value)
    return operator, str(np.datetime64(day, "D"))


def _is_finite(condition: Range) -> bool:
    return all(math.isfinite(bound.value) for bound in (condition.low, condition.high) if bound)


def spell_moment(microseconds: int) -> str:
    """Return a time since 1970 as ``2020-01-31 12:00:00``, with decimals if it has any."""
    return str(np.datetime64(microseconds, "us")).replace("T", " ").rstrip("0").rstrip(".")


def spell_number(value: float) -> str:
    """Return the shortest text that reads back as `value`."""
    return repr(float(value) + 0.0).removesuffix(".0")
