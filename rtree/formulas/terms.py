"""A formula as its response, terms and offsets."""

from collections.abc import Sequence
from dataclasses import dataclass

from rtree.base.errors import FormulaError, LimitError, warn
from rtree.base.limits import MAX_PRODUCTS
from rtree.formulas.spelling import spell
from rtree.formulas.syntax import Call, Chain, Group, Name, Node, Number, Unary, names_in, parse

# The variables that are multiplied together; a main effect has one.
Term = tuple[Node, ...]
# Inside this module, variables are numbered in order of first appearance.
_Numbered = tuple[int, ...]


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


def split_formula(text: object) -> tuple[Node | None, Node]:
    """Return the left side, if there is one, and the right side."""
    if not isinstance(text, str):
        raise FormulaError(
            f'formula must be text such as "y ~ x1 + x2", not a {type(text).__name__}.'
        )
    match parse(text):
        case Chain((left, right), ("~",)):
            return left, right
        case Unary("~", right):
            return None, right
    raise FormulaError(f'A formula has one ~, as in "y ~ x1 + x2" or "y ~ .", but got {text!r}.')


def read_formula(text: str, columns: Sequence[str]) -> Formula:
    """Expand a formula, in which ``.`` stands for the `columns` that the left side leaves."""
    left, right = split_formula(text)
    on_left = set(names_in(left)) if left else set()
    algebra = _Algebra([name for name in columns if name not in on_left])
    numbered = algebra.add_up(right, {})
    response = algebra.numbers.get(left) if left else None
    if left and response is not None and any(response in term for term in numbered):
        warn(f"The response {spell(left)} is also on the right of the formula; it is left out.")
    variables = list(algebra.numbers)
    offsets = {number for number, node in enumerate(variables) if _is_offset(node)}
    excluded = offsets | {response}
    kept = sorted(filter(excluded.isdisjoint, numbered), key=len)
    accounted = excluded.union(*kept)
    return Formula(
        text=text,
        response=left,
        terms=tuple([tuple([variables[number] for number in term]) for term in kept]),
        intercept=algebra.intercept,
        offsets=tuple(variables[number] for number in sorted(offsets)),
        removed=tuple(node for number, node in enumerate(variables) if number not in accounted),
        has_dot=algebra.has_dot,
    )


def _is_offset(node: Node) -> bool:
    return isinstance(node, Call) and node.function == "offset"


class _Algebra:
    """Sums are kept here, so that ``y ~ .`` loads nothing; formulaic multiplies out the rest."""

    def __init__(self, dot_columns: list[str]) -> None:
        self.dot_columns = dot_columns
        self.numbers: dict[Node, int] = {}
        self.has_dot = False
        self.intercept = True
        self.products = 0

    def add_up(
        self, node: Node, terms: dict[_Numbered, None], adding: bool = True
    ) -> dict[_Numbered, None]:
        """Add the terms of `node` to the ordered set `terms`, or take them out."""
        match node:
            case Chain(operands, operators) if operators[0] in ("+", "-"):
                for sign, operand in zip(("+", *operators), operands, strict=True):
                    self.add_up(operand, terms, sign == "+")
            case Unary("+" | "-" as sign, operand):
                self.add_up(operand, terms, adding == (sign == "+"))
            case Number(0 | 1 as value) | Group(Number(0 | 1 as value)):
                self.intercept = adding == bool(value)
            case _ if adding:
                terms.update(dict.fromkeys(self.expand(node)))
            case _:
                # Inside -(a + 1), the 1 means the opposite.
                self.intercept = not self.intercept
                for term in self.expand(node):
                    terms.pop(term, None)
                self.intercept = not self.intercept
        return terms

    def expand(self, node: Node) -> list[_Numbered]:
        match node:
            case Name("."):
                self.has_dot = True
                return [self.main_effect(Name(column)) for column in self.dot_columns]
            case Name() | Call():
                return [self.main_effect(node)]
            case Group(inner):
                return list(self.add_up(inner, {}))
            case Chain((base, power), ("^",)):
                return self.power(self.expand(base), power)
            case Chain(operands, operators) if set(operators) <= {"*", "/", ":", "%in%"}:
                terms = self.expand(operands[0])
                for operator, operand in zip(operators, operands[1:], strict=True):
                    terms = self.combine(terms, operator, self.expand(operand))
                return terms
            case Chain(_, operators) if operators[0] not in ("~", "|", "||"):
                return [self.main_effect(node)]
            case Unary("!", _):
                return [self.main_effect(node)]
        raise FormulaError(
            f"{spell(node)} cannot be a term of a formula. Put arithmetic inside I(), "
            "and a column's name in backticks if it is not a plain word."
        )

    def main_effect(self, node: Node) -> _Numbered:
        return (self.numbers.setdefault(node, len(self.numbers)),)

    def power(self, base: list[_Numbered], power: Node) -> list[_Numbered]:
        if not (isinstance(power, Number) and power.value >= 1 and power.value.is_integer()):
            raise FormulaError(
                f"In a formula, ^{spell(power)} must be a whole order of interaction. "
                "For a power of a number, write it inside I()."
            )
        terms = base
        for _ in range(min(int(power.value), len(base)) - 1):
            terms = self.multiply(base, ":", terms)
        return terms

    def combine(
        self, left: list[_Numbered], operator: str, right: list[_Numbered]
    ) -> list[_Numbered]:
        if operator == "%in%":
            # R parity: formulaic would add the main effects of the right side.
            return self.multiply(left, ":", [tuple(set().union(*right))] if right else [])
        return self.multiply(left, operator, right)

    def multiply(
        self, left: list[_Numbered], operator: str, right: list[_Numbered]
    ) -> list[_Numbered]:
        """Hand formulaic placeholders only: it would read the user's own text as Python."""
        from formulaic.parser import DefaultFormulaParser

        if not left or not right:
            return [] if operator == ":" else left + right
        sizes = [sum(map(len, side)) for side in (left, right)]
        self.products += len(left) * len(right) + sum(sizes)
        if self.products > MAX_PRODUCTS:
            raise LimitError(
                f"The formula's interactions multiply out to more than {MAX_PRODUCTS:,} terms. "
                "Cross fewer variables; trees find interactions by themselves."
            )
        masked = (
            " + ".join(":".join(f"v{number}" for number in term) for term in side)
            for side in (left, right)
        )
        parser = DefaultFormulaParser(include_intercept=False)
        terms = parser.get_terms(f" {operator} ".join(f"({side})" for side in masked)).root
        return [tuple(sorted(int(factor.expr[1:]) for factor in term.factors)) for term in terms]
