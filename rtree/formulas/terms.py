"""A formula as its response, terms and offsets."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING, TypeAlias, Union

from rtree.base.errors import FormulaError, warn
from rtree.formulas.from_formulaic import as_r_text
from rtree.formulas.masking import Mask
from rtree.formulas.spelling import spell
from rtree.formulas.syntax import Call, Chain, Node, Unary, names_in, parse

if TYPE_CHECKING:
    import formulaic

# What a user may give as a formula.
FormulaLike: TypeAlias = Union[str, "formulaic.Formula"]
# The variables that are multiplied together; a main effect has one.
Term = tuple[Node, ...]


@dataclass(frozen=True)
class Formula:
    text: str
    response: Node | None
    # Main effects first, then as written.
    terms: tuple[Term, ...]
    intercept: bool
    offsets: tuple[Node, ...]
    # Variables that are named but in no term, such as b in ``y ~ . - b``.
    removed: tuple[Node, ...]
    has_dot: bool

    @property
    def variables(self) -> list[Node]:
        """The variables of the terms, in order of first appearance."""
        return list(dict.fromkeys(variable for term in self.terms for variable in term))


def is_formula(value: object) -> bool:
    # Whoever holds a Formula has imported formulaic.
    module = sys.modules.get("formulaic")
    return isinstance(value, (str, getattr(module, "Formula", str)))


def formula_text(formula: FormulaLike) -> str:
    """Return a formula as text in R's syntax."""
    if not is_formula(formula):
        raise FormulaError(
            f'formula must be text such as "y ~ x1 + x2", not a {type(formula).__name__}.'
        )
    return formula if isinstance(formula, str) else as_r_text(formula)


def split_formula(formula: FormulaLike) -> tuple[Node | None, Node]:
    """Return the left side, if there is one, and the right side."""
    text = formula_text(formula)
    match parse(text):
        case Chain((left, right), ("~",)):
            return left, right
        case Unary("~", right):
            return None, right
    raise FormulaError(f'A formula has one ~, as in "y ~ x1 + x2" or "y ~ .", but got {text!r}.')


def read_formula(formula: FormulaLike, columns: Sequence[str]) -> Formula:
    """Expand a formula, in which ``.`` stands for the `columns` that the left side leaves."""
    parsed, is_repeated = _read(formula_text(formula), tuple(columns))
    if parsed.response and is_repeated:
        response = spell(parsed.response)
        warn(f"The response {response} is also on the right of the formula; it is left out.")
    return parsed


@lru_cache(maxsize=16)
def _read(text: str, columns: tuple[str, ...]) -> tuple[Formula, bool]:
    """Also return whether the response was among the terms."""
    left, right = split_formula(text)
    parsed = expand_terms(right, dot_columns(left, columns))
    terms, removed = parsed.terms, parsed.removed
    if left in removed or any(left in term for term in terms):
        terms = tuple(term for term in terms if left not in term)
        kept = {left}.union(*terms)
        removed = tuple(node for node in (*removed, *parsed.variables) if node not in kept)
    is_repeated = len(terms) < len(parsed.terms)
    return replace(parsed, text=text, response=left, terms=terms, removed=removed), is_repeated


def dot_columns(left: Node | None, columns: Sequence[str]) -> list[str]:
    on_left = set(names_in(left)) if left else set()
    return [name for name in columns if name not in on_left]


def expand_terms(right: Node, dot: Sequence[str]) -> Formula:
    """Have formulaic expand a right side, in which ``.`` stands for the columns `dot`."""
    from rtree.formulas.algebra import expand

    mask = Mask(right, dot)
    variables = mask.variables
    offsets = {number for number, node in enumerate(variables) if _is_offset(node)}
    numbered: list[tuple[int, ...]] = []
    for term in expand(mask.text):
        end = mask.run_ends.get(term[0])
        numbered += zip(range(term[0], end)) if end else [term]
    kept = sorted(filter(offsets.isdisjoint, numbered), key=len)
    accounted = offsets.union(*kept)
    return Formula(
        text="",
        response=None,
        terms=tuple([tuple([variables[number] for number in term]) for term in kept]),
        intercept=mask.intercept,
        offsets=tuple(variables[number] for number in sorted(offsets)),
        removed=tuple(node for number, node in enumerate(variables) if number not in accounted),
        has_dot=mask.n_dots > 0,
    )


def _is_offset(node: Node) -> bool:
    return isinstance(node, Call) and node.function == "offset"
