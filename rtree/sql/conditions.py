"""The conditions of branches as SQL tests, which are not true for a row that lacks the value."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from functools import cache, reduce

import numpy as np

from rtree.columns.column import SECONDS_PER_DAY, HeldAs
from rtree.formulas.operators import CONSTANTS
from rtree.formulas.syntax import Call, Name, parse
from rtree.frame.schema import Schema, node_of
from rtree.sql.arithmetic import Arithmetic
from rtree.sql.columns import LARGEST_SINGLE, Columns
from rtree.sql.expressions import Translator, Value, without_wrapping
from rtree.sql.layouts import Layout
from rtree.sql.levels import Matching, match_column, match_number, match_text
from rtree.sql.polynomials import basis_column, is_basis
from rtree.sql.syntax import NEVER, Sql, any_of
from rtree.sql.unknown_types import check_types
from rtree.trees.conditions import Condition, LevelSet, Range, Terms

# C4.5 cuts at a value from the data, so a logarithm that is out in its last digit would send that
# very value the wrong way. Such cuts move this far, relatively, away from the side that has them.
LIBRARY_ERROR = 1e-14
# Past the years that SQL has, and within those that numpy has.
FURTHEST_SECONDS = 1e12


class Tests:
    """Writes the conditions on one model's predictors."""

    def __init__(self, schema: Schema, layout: Layout) -> None:
        self.schema, self.layout, self.sql = schema, layout, layout.sql
        self._columns = Columns(layout)
        self._value, self._matching = cache(self._read), cache(self._match)
        self._known = cache(lambda every: self.sql.case([(self.holds(every), "1")]))
        self._n_characters = 0

    def holds(self, condition: Condition) -> Sql:
        if isinstance(condition, LevelSet):
            test = self._has_level(condition.subject, condition.codes)
        else:
            test = self._is_in_range(condition)
        # Lists of levels can make a query too long well before its splits are too many.
        self._n_characters += len(test)
        self.sql.check_length(self._n_characters)
        return test

    def any_holds(self, conditions: Sequence[Condition]) -> Sql:
        """Return the test that a row meets one of some branches of a split."""
        if isinstance(first := conditions[0], LevelSet):
            codes = sorted(c for own in conditions if isinstance(own, LevelSet) for c in own.codes)
            return self.holds(first._replace(codes=tuple(codes)))
        return any_of(list(map(self.holds, conditions)))

    def cannot_place(self, branches: Sequence[Condition]) -> Sql:
        """Return the test that a row meets none of a split's branches. It is never NULL."""
        if isinstance(branches[0], LevelSet):
            return self.sql.fails(self.any_holds(branches))
        return f"{self._subject(branches[0].subject).sql} IS NULL"

    def lacks(self, variable: int) -> Sql:
        """Return the test that a row's value is missing, or a level that the fit never saw."""
        n_levels = len(self.schema.predictors[variable].levels)
        anything = LevelSet(variable, tuple(range(n_levels))) if n_levels else Range(variable)
        return self.cannot_place([anything])

    def has_level(self, variable: int) -> Sql:
        """Return the test that a row has any level of a factor."""
        every = LevelSet(variable, tuple(range(len(self.schema.predictors[variable].labels))))
        return f"{self.layout.define(self._known(every), self.schema.names[variable])} = 1"

    def number(self, variable: int) -> Value:
        """Return a predictor without levels as the number that a linear model computes with."""
        predictor = self.schema.predictors[variable]
        if predictor.kind in ("date", "datetime") and (column := self._column_of(variable)):
            return Value(self._columns.time_as_number(*column, predictor.kind == "datetime"))
        if not isinstance(node := node_of(predictor), Call) or not is_basis(node):
            return self._value(variable, False)
        translator = Translator(predictor.name, self.schema.memory, self.layout)
        value = basis_column(translator, node, predictor.part)
        return Value(self.layout.define(value, predictor.name), is_exact=False)

    def offset(self) -> Sql | None:
        if not self.schema.offsets:
            return None
        compute, parts = Arithmetic(self.layout), []
        for text in self.schema.offsets:
            translator = Translator(text, self.schema.memory, self.layout)
            parts.append(translator.number(translator.value(parse(text))))
        return self.layout.define(reduce(lambda a, b: compute.add(a, "+", b), parts), "offset")

    def _has_level(self, variable: int, codes: Sequence[int]) -> Sql:
        key, literals, is_text = self._matching(variable)
        if self.schema.predictors[variable].other_level not in codes:
            return self.sql.is_in(key, [literal for code in codes for literal in literals[code]])
        rest = [own for code in set(range(len(literals))) - set(codes) for own in literals[code]]
        is_present = f"NULLIF({key}, '') IS NOT NULL" if is_text else f"{key} IS NOT NULL"
        return (
            f"({is_present} AND NOT ({self.sql.is_in(key, sorted(rest))}))" if rest else is_present
        )

    def _is_in_range(self, condition: Range) -> Sql:
        subject, is_low = condition.subject, condition.low is not None
        bound = condition.low or condition.high
        assert bound is not None
        cut, keeps_cut_below = bound.value, bound.inclusive != is_low
        if isinstance(subject, int):
            predictor = self.schema.predictors[subject]
            value = self._value(subject, not predictor.held_as and _is_single(cut))
            kind = predictor.kind
        else:
            value, scale = self._sum(subject)
            cut, kind = cut * scale, "numeric"
        if cut == math.inf and keeps_cut_below:  # parts the rows with a value from those without
            return NEVER if is_low else f"{value.sql} IS NOT NULL"
        if kind in ("date", "datetime"):
            first = _first_above(cut, SECONDS_PER_DAY if kind == "date" else 1, keeps_cut_below)
            return f"{value.sql} {'>=' if is_low else '<'} {self.sql.moment(first)}"
        if not value.is_exact and math.isfinite(cut):
            cut += abs(cut) * (LIBRARY_ERROR if keeps_cut_below else -LIBRARY_ERROR)
        operator = (">" if is_low else "<") + "=" * bound.inclusive
        return f"{value.sql} {operator} {self.sql.operand(cut)}"

    def _subject(self, subject: int | Terms) -> Value:
        return self._value(subject, False) if isinstance(subject, int) else self._sum(subject)[0]

    def _sum(self, terms: Terms) -> tuple[Value, float]:
        """Return an oblique split's sum, and the factor by which it is scaled."""
        values = [(c, self.number(variable)) for c, variable in terms]
        total, scale = Arithmetic(self.layout).weighted_sum([(c, own.sql) for c, own in values])
        return Value(total, is_exact=all(own.is_exact for _, own in values)), scale

    def _column_of(self, variable: int) -> tuple[str, HeldAs] | None:
        """Return the name and type of the column that a predictor is, but for ``factor()``."""
        predictor, memory = self.schema.predictors[variable], self.schema.memory
        if not predictor.expression:
            return predictor.name, predictor.held_as
        node = without_wrapping(node_of(predictor))
        if not isinstance(node, Name):
            return None
        if node.name in memory.inputs:
            return node.name, memory.inputs[node.name].held_as
        return None if node.name in memory.constants | CONSTANTS else (node.name, "")

    def _read(self, variable: int, widens: bool) -> Value:
        """Return a predictor without levels as a number or a time."""
        name, _, _, kind, *_ = predictor = self.schema.predictors[variable]
        if column := self._column_of(variable):
            if kind in ("date", "datetime"):
                return Value(self._columns.moment(*column, has_times=kind == "datetime"))
            if kind == "logical":
                return Value(self._columns.logical(column[0]))
            return Value(self._columns.number(*column, widens))
        translator = Translator(name, self.schema.memory, self.layout)
        if kind in ("date", "datetime"):
            raise translator.refusal("a calculation on dates")
        check_types(node_of(predictor), self.schema, name, is_number=kind == "numeric")
        value = translator.value(node_of(predictor))
        return Value(self.layout.define(translator.number(value), name), is_exact=value.is_exact)

    def _match(self, variable: int) -> Matching:
        predictor, columns = self.schema.predictors[variable], self._columns
        name, labels = predictor.name, predictor.labels
        if predictor.kind == "logical":
            return match_number(columns, self._value(variable, False).sql, labels, are_whole=True)
        if column := self._column_of(variable):
            fitted = self.schema.inputs.get(column[0])
            # Numbers that came as text are labelled by their values.
            is_parsed = fitted and fitted.kind == "numeric" and fitted.held_as in ("text", "object")
            held_as = "double" if is_parsed else column[1]
            return match_column(columns, column[0], labels, held_as, predictor.originals)
        translator = Translator(name, self.schema.memory, self.layout, labels)
        check_types(node_of(predictor), self.schema, name, is_number=False)
        value = translator.value(without_wrapping(node_of(predictor)))
        if value.kind == "text":
            return match_text(columns, self.layout.define(value.sql, name), labels, name)
        number = self.layout.define(translator.exact(value), name)
        return match_number(columns, number, labels, are_whole=value.kind == "truth")


def _is_single(cut: float) -> bool:
    """Say whether a cut is a 4-byte float and no short decimal, so that the fit's data were too."""
    single = np.float32(cut if abs(cut) <= LARGEST_SINGLE else 0)
    return float(single) == cut and float(f"{cut:.9g}") != cut


def _first_above(cut: float, seconds_per_unit: int, keeps_cut_below: bool) -> int:
    """Return the first microsecond that `predict` puts above a cut in days or seconds."""

    def is_above(microseconds: int) -> bool:
        whole, fraction = divmod(microseconds, 10**6)
        value = (whole + fraction / 1e6) / seconds_per_unit
        return value > cut if keeps_cut_below else value >= cut

    seconds = min(max(cut * seconds_per_unit, -FURTHEST_SECONDS), FURTHEST_SECONDS)
    nearby = range(round(seconds * 1e6) - 1000, round(seconds * 1e6) + 1000)
    return nearby.start + bisect_left(nearby, True, key=is_above)
