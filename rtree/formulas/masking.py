"""A formula's right side in placeholders: formulaic would read the user's own text as Python."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from rtree.base.errors import FormulaError, LimitError
from rtree.base.limits import MAX_PRODUCTS, MAX_REPEATED_TERMS
from rtree.formulas.spelling import spell
from rtree.formulas.syntax import Call, Chain, Group, Name, Node, Number, Unary

DOT = Name(".")
NO_TERMS = "(v0 - v0)"
PRODUCTS = frozenset({"*", "/", ":", "%in%"})
TERM_OPERATORS = PRODUCTS | {"+", "-", "^"}


class Mask:
    """The text for formulaic, and what its placeholders stand for.

    Variables are numbered in order of first appearance, and ``v3`` is variable 3. Neighbours in a
    sum that appear nowhere else and are not crossed share the placeholder of the first, so that
    ``y ~ .`` is as quick to parse with 20,000 columns as with one.
    """

    def __init__(self, right: Node, dot_columns: Sequence[str]) -> None:
        self.n_dots = 0
        # R parity: the last 0 or 1 decides wherever it stands, so formulaic is not shown them.
        self.intercept = True
        # For each placeholder that is shared, the number after its last variable.
        self.run_ends: dict[int, int] = {}
        self._dot = [Name(column) for column in dot_columns]
        mentions = Counter(self._mentions(right))
        self.variables = list(mentions)
        self._counts = list(mentions.values())
        self._numbers = dict(zip(self.variables, range(len(mentions)), strict=True))
        self.text = self._sum(right, removing=False, crossed=False)

    def _mentions(self, node: Node) -> list[Node]:
        match node:
            case Name("."):
                if self.n_dots * len(self._dot) > MAX_REPEATED_TERMS:
                    raise LimitError("The formula repeats . too often. Write it once.")
                self.n_dots += 1
                return list(self._dot)
            case Group(inner) | Unary("+" | "-", inner):
                return self._mentions(inner)
            case Chain(operands, operators) if {*operators} <= TERM_OPERATORS:
                return [variable for operand in operands for variable in self._mentions(operand)]
        return [node] if is_variable(node) else []

    def _sum(self, node: Node, removing: bool, crossed: bool) -> str:
        """`removing` is true under a minus, where 0 and 1 mean the opposite."""
        signed = [("+", node)]
        if isinstance(node, Chain) and node.operators[0] in ("+", "-"):
            signed = list(zip(("+", *node.operators), node.operands, strict=True))
        text = []
        for sign, pairs in groupby(signed, lambda pair: pair[0]):
            parts: list[str] = []
            for are_variables, run in groupby((operand for _, operand in pairs), is_variable):
                if are_variables:
                    parts += self._placeholders(list(run), crossed)
                else:
                    parts += (self._addend(own, removing != (sign == "-"), crossed) for own in run)
            text += [sign, _balanced(parts)]
        return f"({' '.join(text[1:])})"

    def _addend(self, node: Node, removing: bool, crossed: bool) -> str:
        match node:
            case Number(0 | 1 as value):
                self.intercept = removing != bool(value)
                return NO_TERMS
            case Unary("+", operand):
                return self._sum(operand, removing, crossed)
            case Unary("-", operand):
                return f"({NO_TERMS} - {self._sum(operand, not removing, crossed)})"
            case Chain(_, operators) if operators[0] in ("+", "-"):
                return self._sum(node, removing, crossed)
        return self._operand(node, removing, crossed)

    def _operand(self, node: Node, removing: bool, crossed: bool) -> str:
        match node:
            case Name("."):
                return _balanced(self._placeholders(self._dot, crossed))
            case _ if is_variable(node):
                return f"v{self._numbers[node]}"
            case Group(inner):
                return self._sum(inner, removing, crossed)
            case Chain((base, power), ("^",)):
                return f"({self._operand(base, removing, True)} ^ {_order(power)})"
            case Chain(operands, operators) if operators[0] in PRODUCTS:
                first, *rest = (self._operand(operand, removing, True) for operand in operands)
                pairs = zip(operators, rest, strict=True)
                return f"({first}{''.join(f' {operator} {text}' for operator, text in pairs)})"
        raise FormulaError(
            f"{spell(node)} cannot be a term of a formula. Put arithmetic inside I(), "
            "and a column's name in backticks if it is not a plain word."
        )

    def _placeholders(self, variables: Sequence[Node], crossed: bool) -> list[str]:
        runs: list[list[int]] = []
        was_alone = False
        for number in map(self._numbers.__getitem__, variables):
            is_alone = not crossed and self._counts[number] == 1
            if is_alone and was_alone:
                self.run_ends[runs[-1][0]] = number + 1
            elif runs and not (is_alone or was_alone) and number == runs[-1][1] + 1:
                runs[-1][1] = number
            else:
                runs.append([number, number])
            was_alone = is_alone
        return [
            f"v{first}" if first == last else f"(v{first} %to% v{last})" for first, last in runs
        ]


def is_variable(node: Node) -> bool:
    """Whether a formula takes this expression as one variable, as it does ``x > 1``."""
    match node:
        case Name(name):
            return name != "."
        case Chain(_, operators):
            return not {*operators} <= TERM_OPERATORS and operators[0] not in ("~", "|", "||")
    return isinstance(node, Call) or (isinstance(node, Unary) and node.operator == "!")


def _order(power: Node) -> int:
    if not (isinstance(power, Number) and power.value >= 1 and power.value.is_integer()):
        raise FormulaError(
            f"In a formula, ^{spell(power)} must be a whole order of interaction. "
            "For a power of a number, write it inside I()."
        )
    return min(int(power.value), MAX_PRODUCTS)


def _balanced(parts: list[str]) -> str:
    """Add in halves: formulaic copies the terms so far at every +."""
    if len(parts) < 2:
        return parts[0] if parts else NO_TERMS
    half = len(parts) // 2
    return f"({_balanced(parts[:half])} + {_balanced(parts[half:])})"
