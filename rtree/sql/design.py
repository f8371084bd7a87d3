"""The columns of a design matrix: their sum in a linear model, or the inputs of a tuned one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats
from rtree.frame.schema import Schema
from rtree.sql.arithmetic import Arithmetic
from rtree.sql.conditions import Tests
from rtree.sql.expressions import Value
from rtree.sql.syntax import Sql
from rtree.trees.conditions import LevelSet


class Part(NamedTuple):
    """One variable of a term: `width` predictors from `position`, or a factor's columns."""

    position: int
    width: int
    table: Floats | None  # [column, level]


Term = Sequence[Part]
# One column of the design: for each variable of its term, which of that one's columns it takes.
Product = Sequence[tuple[Part, int]]


def products(term: Term) -> Iterator[Product]:
    """The first variable's columns vary fastest."""
    for choices in product(*(range(part.width) for part in reversed(term))):
        yield list(zip(term, reversed(choices), strict=True))


def linear_predictor(tests: Tests, intercept: float, terms: Sequence[Term], slopes: Floats) -> Sql:
    """A column whose slope is NaN adds nothing."""
    sums: list[tuple[float, Sql]] = []
    remaining = iter(slopes.tolist())
    for term in terms:
        columns = list(products(term))
        own = np.array(list(islice(remaining, len(columns))))
        if len(term) == 1 and term[0].table is not None and not np.isnan(own).all():
            by_level = _by_level(tests, [term[0].position], np.nan_to_num(own) @ term[0].table)
            sums.append((1, tests.layout.define(by_level, tests.schema.names[term[0].position])))
        else:
            pairs = zip(own.tolist(), columns, strict=True)
            sums += [(slope, _column(tests, of).sql) for slope, of in pairs if slope == slope]
    return Arithmetic(tests.layout).linear(intercept, sums)


def _column(tests: Tests, of: Product, decimals: int | None = None) -> Value:
    compute, define = Arithmetic(tests.layout), tests.layout.define
    factors = [(part.position, part.table[at]) for part, at in of if part.table is not None]
    values = [tests.number(part.position + at) for part, at in of if part.table is None]
    is_exact = all(own.is_exact for own in values)
    texts = [own.sql for own in values]
    if factors:
        table = reduce(np.multiply.outer, [own for _, own in factors])
        table = table if decimals is None else table.round(decimals)
        texts.append(_by_level(tests, [position for position, _ in factors], table))
        # The design multiplies in the order of the term.
        is_exact &= not values or len(of) == 2 or bool(np.isin(table, (-1, 0, 1)).all())
    return Value(define(reduce(compute.multiply, texts), "column"), is_exact=is_exact)


def _by_level(tests: Tests, positions: list[int], table: Floats) -> Sql:
    """Look a row up in a table that has an axis for each factor. An unseen level gives NULL."""
    if not positions:
        return tests.sql.operand(float(table))
    levels: dict[Sql, list[int]] = defaultdict(list)
    for code, rest in enumerate(table):
        levels[_by_level(tests, positions[1:], rest)].append(code)
    commonest = max(levels, key=lambda value: len(levels[value]))
    otherwise = [] if len(levels[commonest]) < 3 else [(tests.has_level(positions[0]), commonest)]
    branches = [
        (tests.holds(LevelSet(positions[0], tuple(codes))), value)
        for value, codes in levels.items()
        if not otherwise or value != commonest
    ]
    return tests.sql.case(branches + otherwise)


class DerivedTests(Tests):
    """Writes conditions on columns that are computed from the predictors of `outer`.

    `sources` says which of `columns` each is: a product, with the decimals that it is rounded to.
    Without those it is a predictor itself. ``steps[column]`` holds its centre, scale and fill.
    """

    def __init__(
        self,
        schema: Schema,
        outer: Tests,
        sources: Sequence[int],
        columns: Sequence[tuple[Product, int | None]] | None,
        steps: Floats | None,
    ) -> None:
        super().__init__(schema, outer.layout)
        self._outer, self._products, self._steps = outer, columns, steps
        self._sources = sources

    def _has_level(self, variable: int, codes: Sequence[int]) -> Sql:
        return self._outer._has_level(self._sources[variable], codes)

    def _read(self, variable: int, widens: bool) -> Value:
        if self._products is None:
            value = self._outer.number(self._sources[variable])
        else:
            value = _column(self._outer, *self._products[self._sources[variable]])
        if self._steps is None:
            return value
        compute, number, text = Arithmetic(self.layout), self.sql.number, value.sql
        centre, scale, fill = self._steps[variable].tolist()
        text = compute.add(text, "-", number(centre)) if centre else text
        text = compute.divide(text, number(scale), may_be_zero=False) if scale != 1 else text
        text = f"COALESCE({text}, {number(fill)})" if fill == fill else text
        return value._replace(sql=self.layout.define(text, "column"))
