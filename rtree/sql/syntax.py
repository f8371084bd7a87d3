"""Small pieces of a query, as sqlglot's syntax trees. sqlglot does all the quoting."""

import math
import sys
from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Any

from sqlglot import exp

# Any node of a syntax tree. Nodes are shared freely, because the query is copied to be spelled.
Sql = Any

ROW = "t"  # the alias of the scored table
# Databases count ``a + b + c`` as nesting, and limit it. Longer chains are bracketed in groups.
LONGEST_CHAIN = 50
# Where a float column can hold NaN, which these order above every number.
DIALECTS_WITH_NAN = ("duckdb", "postgres", "redshift", "snowflake", "spark", "databricks")


def column(name: str) -> Sql:
    return exp.column(name, ROW, quoted=True)


def number(value: float) -> Sql:
    """Return a literal that a database reads as exactly this finite double."""
    # SQLite misreads about one shortest spelling in 10,000 when it has many decimals.
    digits = repr(abs(float(value))) if round(value, 4) == value else f"{abs(value):.17g}"
    # Without an exponent it would be an integer or a decimal, with other arithmetic.
    spelled = digits if "e" in digits else f"{digits.removesuffix('.0')}e0"
    literal = exp.Literal(this=spelled, is_string=False)
    return exp.Paren(this=exp.Neg(this=literal)) if value < 0 else literal


def infinity(dialect: str) -> Sql:
    if dialect in DIALECTS_WITH_NAN:
        return as_double(text("Infinity"))
    if dialect in ("", "sqlite"):
        return exp.Literal(this="9e999", is_string=False)
    return number(sys.float_info.max)


def extended_number(value: float, dialect: str) -> Sql:
    """Like `number`, for a value that may be missing or infinite."""
    if math.isnan(value):
        return exp.Null()
    if math.isinf(value):
        return infinity(dialect) if value > 0 else exp.Paren(this=exp.Neg(this=infinity(dialect)))
    return number(value)


def text(value: str) -> Sql:
    return exp.Literal.string(value)


def scalar(value: str | bool | float) -> Sql:
    return exp.convert(value)


def as_double(value: Sql) -> Sql:
    if isinstance(value, exp.Cast):
        return value
    return exp.Cast(this=value, to=exp.DataType.build("double"))


def without_nan(value: Sql, dialect: str) -> Sql:
    if dialect not in DIALECTS_WITH_NAN:
        return value
    return exp.Nullif(this=as_double(value), expression=as_double(text("NaN")))


def case(branches: Iterable[tuple[Sql, Sql]], otherwise: Sql = None) -> Sql:
    """Return the result of the first test that holds. A test that is NULL does not hold."""
    ifs = [exp.If(this=test, true=result) for test, result in branches]
    return exp.Case(ifs=ifs, default=otherwise) if ifs else otherwise


def bracket(value: Sql) -> Sql:
    is_compound = isinstance(value, exp.Binary | exp.Not | exp.In | exp.Neg)
    return exp.Paren(this=value) if is_compound else value


def binary(operator: type[exp.Binary], left: Sql, right: Sql) -> Sql:
    return operator(this=bracket(left), expression=bracket(right))


def divide(left: Sql, right: Sql) -> Sql:
    return exp.Div(this=bracket(left), expression=bracket(right), typed=True, safe=False)


def chain(operator: type[exp.Binary], operands: Sequence[Sql]) -> Sql:
    """Join one or more operands from left to right."""
    if len(operands) > LONGEST_CHAIN:
        starts = range(0, len(operands), LONGEST_CHAIN)
        return chain(operator, [chain(operator, operands[s : s + LONGEST_CHAIN]) for s in starts])
    if len(operands) == 1:
        return operands[0]
    return reduce(lambda left, right: operator(this=left, expression=right), map(bracket, operands))


def is_null(value: Sql) -> Sql:
    return exp.Is(this=bracket(value), expression=exp.Null())


def is_in(value: Sql, choices: Sequence[Sql]) -> Sql:
    if len(choices) == 0:
        return exp.EQ(this=scalar(1), expression=scalar(0))
    if len(choices) == 1:
        return binary(exp.EQ, value, choices[0])
    return exp.In(this=bracket(value), expressions=list(choices))


def negation(test: Sql) -> Sql:
    return exp.Not(this=bracket(test))
