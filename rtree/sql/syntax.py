"""Small pieces of a query, as text. Users' text enters only by `name` and `text`, through sqlglot.

Every value is bracketed if it needs to be, so it can be an operand as it is. A test can be an
operand of AND and OR.
"""

import math
import re
from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np
from sqlglot import exp
from sqlglot.dialects.dialect import Dialect as Quoting

from rtree.base.errors import NotExpressibleError
from rtree.sql.dialects import POSTGRES, SQLITE, Dialect

Sql = str

ROW = "t"  # the alias of the scored table
NULL, NEVER = "NULL", "1 = 0"
# Stands for a line break until the query is finished, so that indenting leaves users' text alone.
BREAK = "\0"
# Databases count ``a + b + c`` as nesting, and limit it. Longer chains are bracketed in groups.
LONGEST_CHAIN = 50
_NESTING = re.compile(r"""'[^']*'|"[^"]*"|\[(?:[^\]]|\]\])*\]|\b(CASE|END|NULLIF)\b""")


class Syntax:
    """Spells one query. A query that `is_long` is not for reading, so it is not indented."""

    def __init__(self, dialect: Dialect) -> None:
        self.dialect, self.is_long = dialect, False
        self._quoting = Quoting.get_or_raise(dialect.name)
        self.name, self.text = cache(self._name), cache(self._text)

    def _name(self, name: str) -> Sql:
        self.check_name(name, self.dialect.not_in_names)
        return str(self._quoting.generate(exp.to_identifier(name, quoted=True), copy=False))

    def check_name(self, name: str, forbidden: str) -> None:
        dialect = self.dialect
        if found := re.search(forbidden, name):
            problem = f"holds {found.group()!r}"
        elif not name:
            problem = "is empty"
        elif len(name.encode()) > dialect.longest_name and not dialect.shortens_names:
            problem = f"is longer than {dialect.longest_name} bytes"
        else:
            return
        raise NotExpressibleError(
            f"The name {name!r} {problem}, which {dialect.name or 'SQL'} does not allow. "
            "Rename the column or class, and fit again."
        )

    def _text(self, value: str) -> Sql:
        if BREAK in value:
            raise NotExpressibleError(f"{value!r} holds a NUL character, which SQL cannot.")
        if self.dialect is POSTGRES and "\\" in value:
            # Whether a plain string takes escapes is a setting of the connection.
            return "E" + self._quoted(value.replace("\\", "\\\\"))
        return self.dialect.string.format(x=self._quoted(value))

    def _quoted(self, value: str) -> Sql:
        return str(self._quoting.generate(exp.Literal.string(value), copy=False))

    def column(self, name: str) -> Sql:
        return f"{ROW}.{self.name(name)}"

    def number(self, value: float) -> Sql:
        """Return a literal that a database reads as exactly this double."""
        if math.isnan(value):
            return self.dialect.as_double.format(x=NULL)
        size = abs(float(value))
        if size == math.inf:
            literal = self.dialect.infinity
        else:
            # SQLite misreads about one shortest spelling in 10,000 when it has many decimals.
            digits = repr(size) if round(size, 4) == size else f"{size:.17g}"
            # Without an exponent it would be an integer or a decimal, with other arithmetic.
            spelled = digits if "e" in digits else f"{digits.removesuffix('.0')}e0"
            literal = self.dialect.double.format(x=spelled)
        return f"(-{literal})" if value < 0 else literal

    def operand(self, value: float) -> Sql:
        """Like `number`, for the thousands of different numbers that a tree computes with."""
        if self.dialect is SQLITE and self.is_long:
            # SQLite compares each such constant with all before it, unless it holds a function.
            return f"{'-' if value < 0 else ''}ABS({self.number(abs(value))})"
        return self.number(value)

    def scalar(self, value: str | bool | float) -> Sql:
        if isinstance(value, bool) and self.dialect.has_booleans:
            return str(value).upper()
        if isinstance(value, int):
            return str(int(value))
        return self.text(value) if isinstance(value, str) else self.number(value)

    def moment(self, microseconds: int) -> Sql:
        """Return the literal for a time since 1970."""
        spelled = str(np.datetime64(microseconds, "us")).replace("T", " ").rstrip("0").rstrip(".")
        if spelled.find("-") != len("2000") or spelled < "0001":
            raise NotExpressibleError(f"The time {spelled} is outside SQL's years, 1 to 9999.")
        if self.dialect.times_are_text:
            spelled = spelled.removesuffix(" 00:00:00")
        return self.dialect.time_literal.format(x=spelled)

    def fill(self, template: str, value: Sql) -> Sql:
        """Complete one of the dialect's templates."""
        text = self.dialect.as_text.format(x=value)
        trimmed = self.dialect.trim.format(x=text)
        return template.format(x=value, text=text, filled=f"NULLIF(NULLIF({trimmed}, ''), 'NA')")

    def case(self, branches: Iterable[tuple[Sql, Sql]], otherwise: Sql = NULL) -> Sql:
        """Return the result of the first test that holds. A test that is NULL does not hold."""
        lines = [f"WHEN {test} THEN {result}" for test, result in branches]
        if not lines:
            return otherwise
        if otherwise != NULL:
            lines.append(f"ELSE {otherwise}")
        self.check_length(sum(map(len, lines)))
        if self.is_long:
            return f"CASE {' '.join(lines)} END"
        return f"CASE{indented(lines)}{BREAK}END"

    def fails(self, test: Sql) -> Sql:
        """Return the test that `test` is false or NULL."""
        return self.dialect.fails.format(x=test)

    def is_in(self, value: Sql, choices: Sequence[Sql]) -> Sql:
        if len(choices) == 1:
            return f"{value} = {choices[0]}"
        step = self.dialect.longest_list
        lists = (", ".join(choices[at : at + step]) for at in range(0, len(choices), step))
        return any_of([f"{value} IN ({listed})" for listed in lists])

    def check_length(self, n_bytes: int) -> None:
        if n_bytes > self.dialect.most_bytes:
            raise self.too_large(f"be longer than {self.dialect.most_bytes:,} bytes")

    def too_large(self, excess: str) -> NotExpressibleError:
        return NotExpressibleError(
            f"The query would {excess}, which is the limit for {self.dialect.name or 'SQL'}. "
            "Prune the tree, or grow fewer or smaller trees, on fewer or simpler terms."
        )

    def finished(self, query: Sql) -> str:
        query = query.replace(BREAK, "\n")
        self.check_length(len(query.encode()))
        if self.dialect.deepest_case and _case_depth(query) > self.dialect.deepest_case:
            raise self.too_large(f"nest CASE more than {self.dialect.deepest_case} deep")
        return query


def _case_depth(query: Sql) -> int:
    """NULLIF counts as a CASE. It is only ever written two deep, around a column."""
    depth = deepest = 0
    for word in _NESTING.findall(query):
        depth += (word == "CASE") - (word == "END")
        deepest = max(deepest, depth + 2 * (word == "NULLIF"))
    return deepest


def indented(lines: Sequence[Sql], separator: str = "") -> Sql:
    return (BREAK + (separator + BREAK).join(lines)).replace(BREAK, BREAK + "  ")


def chain(operator: str, operands: Sequence[Sql]) -> Sql:
    """Join one or more operands from left to right."""
    if len(operands) > LONGEST_CHAIN:
        starts = range(0, len(operands), LONGEST_CHAIN)
        return chain(operator, [chain(operator, operands[s : s + LONGEST_CHAIN]) for s in starts])
    return operands[0] if len(operands) == 1 else f"({f' {operator} '.join(operands)})"


def any_of(tests: Sequence[Sql]) -> Sql:
    return chain("OR", tests) if tests else NEVER
