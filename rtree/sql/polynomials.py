"""Polynomials in pieces: the columns of ``poly()``, ``bs()`` and ``ns()``."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from rtree.base.arrays import Floats
from rtree.columns.column import Column
from rtree.columns.source import Source
from rtree.formulas.functions import FUNCTIONS
from rtree.formulas.number_functions import is_set, whole_number
from rtree.formulas.scope import Scope
from rtree.formulas.spelling import spell
from rtree.formulas.syntax import Call, Node
from rtree.sql.expressions import Translator
from rtree.sql.syntax import NULL, Sql

BASES = ("poly", "bs", "ns", "splines::bs", "splines::ns")
# Past this, powers of one origin lose digits that the fit's own recurrence keeps.
HIGHEST_DEGREE = 8


def is_basis(node: Node) -> bool:
    return isinstance(node, Call) and node.function in BASES


def basis_column(translator: Translator, node: Call, part: int) -> Sql:
    """Write one column of a basis. Its coefficients are found from the function's own values."""
    function, memory, sql = FUNCTIONS[node.function], translator.memory, translator.sql
    named, scope = function.bind(node)[1], Scope(Source({"row": [0]}), memory)
    x = translator.columns.define(translator.number(translator.value(named.pop("x"))))
    settings = {name: scope.setting(own) for name, own in named.items()}
    learned = memory.learned.get(spell(node, exact=True), settings.get("coefs"))

    def column(points: Floats) -> Floats:
        basis = function.compute(Column(points), **settings, remember=lambda _: learned)
        return np.atleast_2d(basis.values)[part]

    def piece(low: float, high: float, degree: int) -> Sql:
        if degree > HIGHEST_DEGREE:
            raise translator.refusal(f"a degree above {HIGHEST_DEGREE}")
        middle, half = low / 2 + high / 2, high / 2 - low / 2
        return _polynomial(translator, x, middle, half, _coefficients(column, middle, half, degree))

    if node.function == "poly":
        if learned is None or is_set(settings.get("raw")):
            return _powers(translator, x, part + 1)[-1]
        order = len(learned.values) // 2 - 1
        centre, (n_rows, squares) = learned.values[0], learned.values[order + 1 : order + 3]
        reach = 2 * math.sqrt(squares / n_rows)
        return piece(centre - reach, centre + reach, part + 1)
    stated = [settings[name].values for name in ("knots", "Boundary_knots") if name in settings]
    knots = np.unique(np.concatenate(stated) if learned is None else learned.values).tolist()
    degree = whole_number(settings.get("degree"), "degree", 3)
    pieces = [(high, piece(low, high, degree)) for low, high in pairwise(knots)]
    if node.function.endswith("ns"):  # straight lines beyond the ends
        low, high, width = knots[0], knots[-1], knots[-1] - knots[0]
        pieces = [(low, piece(low - width, low, 1)), *pieces, (high, piece(high, high + width, 1))]
    ends = [*(end for end, _ in pieces[:-1]), math.inf]
    branches = [
        (f"{x} < {sql.number(end)}", own) for end, (_, own) in zip(ends, pieces, strict=True)
    ]
    return sql.case([(f"{x} = {sql.number(-math.inf)}", NULL), *branches])


def _coefficients(
    function: Callable[[Floats], Floats], middle: float, half: float, degree: int
) -> Floats:
    """Return those of the powers of ``(x - middle) / half``, from Chebyshev's points."""
    points = middle + half * np.polynomial.chebyshev.chebpts1(degree + 1)
    powers = np.vander((points - middle) / half, increasing=True)
    return np.linalg.solve(powers, function(points)).astype(np.float64)


def _polynomial(
    translator: Translator,
    x: Sql,
    middle: float,
    half: float,
    coefficients: Sequence[float] | Floats,
) -> Sql:
    compute, sql = translator.compute, translator.sql
    if not any(coefficients):
        return compute.zero
    scaled = compute.divide(compute.add(x, "-", sql.number(middle)), sql.number(half), False)
    powers = _powers(translator, translator.columns.define(scaled), len(coefficients) - 1)
    return compute.linear(coefficients[0], list(zip(coefficients[1:], powers, strict=True)))


def _powers(translator: Translator, x: Sql, degree: int) -> list[Sql]:
    powers = [x]
    for exponent in range(2, degree + 1):
        halves = powers[exponent // 2 - 1], powers[(exponent - 1) // 2]
        powers.append(translator.columns.define(translator.compute.multiply(*halves)))
        translator.sql.check_length(len(powers[-1]))
    return powers
