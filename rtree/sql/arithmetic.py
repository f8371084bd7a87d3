"""Arithmetic that gives an infinity, zero or NULL as R's does, where a database would stop."""

import math
import sys
from collections.abc import Sequence

from rtree.sql.layouts import Layout
from rtree.sql.syntax import NULL, Sql, chain

LOG_OF_LARGEST = math.log(sys.float_info.max)
# Anything smaller rounds to zero.
LOG_OF_SMALLEST = -745.1332191019


class Arithmetic:
    def __init__(self, layout: Layout) -> None:
        self.sql, self.dialect, self._define = layout.sql, layout.sql.dialect, layout.define
        self.zero, self.infinity = self.sql.number(0), self.sql.number(math.inf)

    def negative(self, x: Sql) -> Sql:
        return f"({self.sql.number(-1)} * {x})"  # SQLite's -x is 0 - x, which loses the sign of 0

    def add(self, a: Sql, operator: str, b: Sql) -> Sql:
        """Add or subtract."""
        if not self.dialect.guards_range:
            return self._known(f"({a} {operator} {b})")
        sql, a, b = self.sql, self._define(a), self._define(b)
        half, large = f"({a} / 2 {operator} {b} / 2)", sql.number(1e290)
        overflows = f"ABS({half}) > {sql.number(sys.float_info.max / 2)}"
        result = f"({a} {operator} {b})"
        if_large = sql.case([(overflows, f"{half} * {self.infinity}")], result)
        return self._known(
            sql.case([(f"ABS({a}) > {large} AND ABS({b}) > {large}", if_large)], result)
        )

    def multiply(self, a: Sql, b: Sql) -> Sql:
        return self._known(self._in_range(a, "*", b))

    def weighted_sum(
        self, terms: Sequence[tuple[float, Sql]], start: float = 0
    ) -> tuple[Sql, float]:
        """Return a sum of coefficient × value, and the power of two by which it is scaled.

        Scaling loses no digit, and keeps the additions from overflowing.
        """
        scale = 0.5 ** len(terms).bit_length() if self.dialect.guards_range else 1.0
        parts = [self.sql.number(start * scale)] * bool(start)
        parts += [self._times(float(coefficient), x, scale) for coefficient, x in terms]
        total = chain("+", parts)
        return self._known(total if len(parts) > 1 else f"({total})"), scale

    def linear(self, intercept: float, terms: Sequence[tuple[float, Sql]]) -> Sql:
        """Return an intercept plus a sum of coefficient × value."""
        if not terms:
            return self.sql.number(intercept)
        total, scale = self.weighted_sum(terms, intercept)
        if scale == 1:
            return total
        return self._times(1 / scale, self._define(total), 1)

    def _times(self, coefficient: float, x: Sql, scale: float) -> Sql:
        sql, factor = self.sql, self.sql.operand(coefficient * scale)
        if coefficient == scale == 1:
            return x
        if not self.dialect.guards_range or not coefficient:
            return f"{factor} * {x}"
        largest, smallest = sys.float_info.max, math.ulp(0) / scale
        branches = [
            (f"ABS({x}) {operator} {sql.number(limit / abs(coefficient))}", result)
            for operator, limit, result in [
                (">", largest, f"SIGN({x}) * {factor} * {self.infinity}"),
                ("<", smallest, self.zero),
            ]
            if 0 < limit / abs(coefficient) < math.inf
        ]
        return sql.case(branches, f"{factor} * {x}")

    def divide(self, a: Sql, b: Sql, may_be_zero: bool = True) -> Sql:
        if not may_be_zero:
            return self._known(self._in_range(a, "/", b))
        sql, a, b = self.sql, self._define(a), self._define(b)
        sign = f"SIGN({a})"
        if self.dialect.has_negative_zero:
            sign += f" * SIGN(ATAN2({b}, {sql.number(-1)}))"
        by_zero = sql.case([(f"{a} <> {self.zero}", f"{sign} * {self.infinity}")])
        return self._known(sql.case([(f"{b} = {self.zero}", by_zero)], self._in_range(a, "/", b)))

    def _in_range(self, a: Sql, operator: str, b: Sql) -> Sql:
        if not self.dialect.guards_range:
            return f"({a} {operator} {b})"
        sql, a, b = self.sql, self._define(a), self._define(b)
        result, sign = f"({a} {operator} {b})", f"SIGN({a}) * SIGN({b})"
        size = self._known(f"LN(ABS({a})) {'+' if operator == '*' else '-'} LN(ABS({b}))")
        branches = [
            (f"{a} = 0 OR {b} = 0", result),
            (f"{size} > {sql.number(LOG_OF_LARGEST)}", f"{sign} * {self.infinity}"),
            (f"{size} < {sql.number(LOG_OF_SMALLEST)}", f"{sign} * 0"),
        ]
        return sql.case(branches, result)

    def power(self, x: Sql, exponent: float) -> Sql:
        sql, x = self.sql, self._define(x)
        is_whole = exponent.is_integer()
        sign = f"SIGN({x}) * " if is_whole and exponent % 2 else ""
        size = f"{sql.number(exponent)} * {self.dialect.logarithm}(ABS({x}))"
        branches = [
            (f"{x} = {self.zero}", self.zero if exponent > 0 else self.infinity),
            (f"{size} > {sql.number(LOG_OF_LARGEST)}", sign + self.infinity),
            (f"{size} < {sql.number(LOG_OF_SMALLEST)}", sign + self.zero),
        ]
        if exponent < 0 and sign and self.dialect.has_negative_zero:
            branches[0] = (branches[0][0], self.divide(sql.number(1), x))
        if not is_whole:
            branches.insert(0, (f"{x} < {self.zero} AND {x} > -{self.infinity}", NULL))
        base = x if is_whole else f"ABS({x})"
        return sql.case(branches, f"POWER({base}, {sql.number(exponent)})")

    def exp(self, x: Sql) -> Sql:
        sql, x = self.sql, self._define(x)
        branches = [
            (f"{x} > {sql.number(LOG_OF_LARGEST)}", self.infinity),
            (f"{x} < {sql.number(LOG_OF_SMALLEST)}", self.zero),
        ]
        return sql.case(branches, f"EXP({x})")

    def log(self, x: Sql) -> Sql:
        x = self._define(x)
        branches = [
            (f"{x} > {self.zero}", f"{self.dialect.logarithm}({x})"),
            (f"{x} = {self.zero}", self.sql.number(-math.inf)),
        ]
        return self.sql.case(branches)

    def sqrt(self, x: Sql) -> Sql:
        x = self._define(x)
        return self.sql.case([(f"{x} >= {self.zero}", f"SQRT({x})")])

    def periodic(self, function: str, x: Sql) -> Sql:
        x = self._define(x)
        return self.sql.case([(f"ABS({x}) < {self.infinity}", f"{function}({x})")])

    def _known(self, x: Sql) -> Sql:
        return self.dialect.without_nan.format(x=x)
