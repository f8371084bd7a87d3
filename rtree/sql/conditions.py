"""The conditions of branches as SQL tests, which are not true for a row that lacks the value."""

import math
from functools import cache

import numpy as np
from sqlglot import exp

from rtree.base.errors import NotExpressibleError
from rtree.columns.coercion import TRUTH, parse_number
from rtree.formulas.syntax import parse
from rtree.frame.schema import Schema
from rtree.printing.conditions import spell_moment
from rtree.sql import syntax as sql
from rtree.sql.expressions import Translator, Value
from rtree.sql.syntax import Sql
from rtree.trees.conditions import Bound, Condition, LevelSet, Range, Terms

# C4.5 cuts at a value from the data, so a logarithm that is out in its last digit would send that
# very value the wrong way. Such cuts move this far, relatively, away from the side that has them.
LIBRARY_ERROR = 1e-14


class Tests:
    """Writes the conditions on one model's predictors."""

    def __init__(self, schema: Schema, dialect: str) -> None:
        self.schema, self.dialect = schema, dialect
        self._variable = cache(self._translate)

    def holds(self, condition: Condition) -> Sql:
        if isinstance(condition, LevelSet):
            return self._has_level(condition)
        bound = condition.low or condition.high
        assert bound is not None
        value = self._subject(condition.subject)
        if bound.value == math.inf:  # parts the rows that have the value from those that lack it
            return (
                sql.is_in(value.sql, []) if condition.low else sql.negation(sql.is_null(value.sql))
            )
        keeps_cut_below = bound.inclusive == (condition.low is None)
        if value.kind == "text":
            return self._compare_moment(condition, bound, keeps_cut_below)
        cut = bound.value
        if not value.is_exact:
            cut += abs(cut) * (LIBRARY_ERROR if keeps_cut_below else -LIBRARY_ERROR)
        operators = (exp.GT, exp.GTE) if condition.low else (exp.LT, exp.LTE)
        literal = sql.extended_number(cut, self.dialect)
        return sql.binary(operators[bound.inclusive], value.sql, literal)

    def cannot_place(self, branches: list[Condition]) -> Sql:
        """Return the test that a row meets none of a split's branches. It is never NULL."""
        subject = branches[0].subject
        is_missing = sql.is_null(self._subject(subject).sql)
        if not isinstance(branches[0], LevelSet):
            return is_missing
        codes = sorted(
            c for branch in branches if isinstance(branch, LevelSet) for c in branch.codes
        )
        is_placed = self._has_level(branches[0]._replace(codes=tuple(codes)))
        return sql.chain(exp.Or, [is_missing, sql.negation(is_placed)])

    def lacks(self, variable: int) -> Sql:
        """Return the test that a row's value is missing, or a level that the fit never saw."""
        n_levels = len(self.schema.predictors[variable].levels)
        anything = LevelSet(variable, tuple(range(n_levels))) if n_levels else Range(variable)
        return self.cannot_place([anything])

    def _subject(self, subject: int | Terms) -> Value:
        if isinstance(subject, int):
            return self._variable(subject)
        products = [sql.binary(exp.Mul, sql.number(c), self._as_number(v)) for c, v in subject]
        return Value(sql.chain(exp.Add, products))

    def _as_number(self, variable: int) -> Sql:
        name = self.schema.predictors[variable].name
        return Translator(name, self.schema.memory, self.dialect).number(self._variable(variable))

    def _translate(self, variable: int) -> Value:
        """Return a predictor's value. Dates count as text, which is how SQL spells them."""
        name, levels, _, kind, expression, *_ = self.schema.predictors[variable]
        if expression:
            value = Translator(name, self.schema.memory, self.dialect).value(parse(expression))
            if value.kind == "number":
                return value._replace(sql=sql.without_nan(value.sql, self.dialect))
            return value
        if kind == "numeric":
            return Value(sql.without_nan(sql.column(name), self.dialect))
        if kind == "logical":
            return Value(sql.binary(exp.EQ, sql.column(name), sql.scalar(True)), "truth")
        if _are_truths(levels):  # the database may hold them as booleans, as 0 and 1, or as text
            return Value(exp.Cast(this=sql.column(name), to=exp.DataType.build("text")), "text")
        return Value(sql.column(name), "text")

    def _has_level(self, condition: LevelSet) -> Sql:
        predictor, value = (
            self.schema.predictors[condition.subject],
            self._subject(condition.subject),
        )
        levels = predictor.labels
        labels = [levels[code] for code in condition.codes]
        if value.kind == "truth" and len(labels) == 1:
            return value.sql if TRUTH[labels[0]] else sql.negation(value.sql)
        if value.kind != "text":
            numbers = [TRUTH.get(label, parse_number(label)) for label in labels]
            literals = [sql.extended_number(number, self.dialect) for number in numbers]
            return sql.is_in(self._as_number(condition.subject), literals)
        if _are_truths(levels):
            labels = [
                spelling
                for label in labels
                for spelling in (label, label.title(), label.lower(), f"{TRUTH[label]:.0f}")
            ]
        return sql.is_in(value.sql, [sql.text(label) for label in labels])

    def _compare_moment(self, condition: Range, bound: Bound, keeps_cut_below: bool) -> Sql:
        """Compare with the first day or microsecond of the upper side.

        Only ``<`` and ``>=`` are then needed, and those also hold for dates kept as ISO text,
        with or without trailing zeros.
        """
        assert isinstance(condition.subject, int)
        predictor = self.schema.predictors[condition.subject]
        if predictor.kind == "date":
            day = math.floor(bound.value) + 1 if keeps_cut_below else math.ceil(bound.value)
            first = str(np.datetime64(day, "D"))
        else:
            first = spell_moment(round(bound.value * 1e6) + keeps_cut_below)
        if first.index("-") != len("2000"):
            raise NotExpressibleError(
                f"A cut on {predictor.name} is outside SQL's years, 1 to 9999."
            )
        operator = exp.GTE if condition.low else exp.LT
        return sql.binary(operator, self._subject(condition.subject).sql, sql.text(first))


def _are_truths(levels: tuple[str, ...]) -> bool:
    return 0 < len(levels) <= 2 and set(levels) <= {"FALSE", "TRUE"}
