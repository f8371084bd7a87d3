"""formulaic's parser, set to R's rules and to our limits. It sees placeholders only.

Importing formulaic takes a moment, so this module is imported when a formula is first expanded.
"""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

from formulaic import Formula
from formulaic.parser import DefaultFormulaParser, DefaultOperatorResolver
from formulaic.parser.types import Factor, Operator, OrderedSet, Term

from rtree.base.errors import LimitError
from rtree.base.limits import MAX_PRODUCTS, MAX_REPEATED_TERMS

# An ordered set of formulaic's terms.
Terms = Any


@lru_cache(maxsize=64)
def expand(masked: str) -> tuple[tuple[int, ...], ...]:
    """Return the terms of a right side in ``v0``, ``v1``, ..., as the placeholders' numbers.

    >>> expand("(v0 + v1) * v2 - v0")
    ((1,), (2,), (0, 2), (1, 2))
    """
    parser = DefaultFormulaParser(operator_resolver=_ROperators(), include_intercept=False)
    terms: Terms = Formula(masked, _parser=parser, _ordering="none")
    return tuple(tuple(sorted(int(factor.expr[1:]) for factor in term.factors)) for term in terms)


class _ROperators(DefaultOperatorResolver):
    """formulaic's operators, each counting its work first. One instance serves one formula."""

    products = 0
    copied = 0

    @property
    def operators(self) -> list[Operator]:
        own = {operator.symbol: operator for operator in super().operators if operator.arity == 2}
        interact = partial(self._multiply, own[":"])
        rules: dict[str, Callable[[Terms, Terms], Terms]] = {
            "-": partial(self._subtract, own["-"]),
            "*": partial(self._multiply, own["*"]),
            "/": partial(self._multiply, own["/"]),
            ":": interact,
            "in": partial(_within, interact),
            "^": partial(_power, interact),
        }
        span = Operator("to", arity=2, precedence=own["^"].precedence, to_terms=_span)
        return [own["+"], span] + [
            Operator(
                symbol,
                arity=2,
                precedence=own[symbol].precedence,
                associativity="left",
                to_terms=rule,
            )
            for symbol, rule in rules.items()
        ]

    def _subtract(self, operator: Operator, left: Terms, right: Terms) -> Terms:
        self.copied += len(left)
        if self.copied > MAX_REPEATED_TERMS:
            raise LimitError(
                "The formula changes between + and - too often. Put the terms to leave out last."
            )
        return operator.to_terms(left, right)

    def _multiply(self, operator: Operator, left: Terms, right: Terms) -> Terms:
        if not left and operator.symbol == "/":
            return left  # R parity: nothing nested in anything is nothing; formulaic fails.
        self.products += len(left) * len(right)
        self.products += sum(len(term.factors) for term in (*left, *right))
        if self.products > MAX_PRODUCTS:
            raise LimitError(
                f"The formula's interactions multiply out to more than {MAX_PRODUCTS:,} terms. "
                "Cross fewer variables; trees find interactions by themselves."
            )
        return operator.to_terms(left, right)


def _span(first: Terms, last: Terms) -> Terms:
    """``v3 %to% v9`` is short for a sum, which would take a hundred times as long to read."""
    start, stop = (int(term.factors[0].expr[1:]) for term in (*first, *last))
    return OrderedSet(Term([Factor(f"v{number}")]) for number in range(start, stop + 1))


def _within(interact: Callable[[Terms, Terms], Terms], inner: Terms, outer: Terms) -> Terms:
    # R parity: formulaic's %in% would add the terms of the right side.
    return interact(inner, [Term(factor for term in outer for factor in term.factors)])


def _power(interact: Callable[[Terms, Terms], Terms], base: Terms, order: Terms) -> Terms:
    # A step at a time: formulaic's ^ would form all 10^10 products of (ten terms)^10.
    (exponent,) = order
    terms = base
    for _ in range(min(int(exponent.factors[0].expr), len(base)) - 1):
        terms = interact(base, terms)
    return terms
