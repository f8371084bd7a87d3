"""Syntax trees as R spells them."""

from collections.abc import Callable, Iterable, Sequence

from rtree.formulas.syntax import (
    BINARY,
    COMPARISON,
    POWER,
    PREFIX,
    SIGN,
    Call,
    Chain,
    Group,
    Keyword,
    Name,
    Node,
    Number,
    Text,
    Unary,
)
from rtree.rcompat.labels import label_of, quote_name, quoted

TIGHT_OPERATORS = frozenset({"^", "/", ":", "%%", "%/%"})


def spell(node: Node, *, exact: bool = False) -> str:
    """Return R's label for an expression. With `exact`, it parses back to the very same tree."""
    return _spell(node, _exact_number if exact else label_of)


def spell_lossless(node: Node) -> str:
    """Return R's label for an expression, with more digits where a number needs them."""
    return _spell(node, _lossless_number)


def _exact_number(value: float) -> str:
    return repr(value).replace("inf", "1e999")


def _lossless_number(value: float) -> str:
    label = label_of(value)
    return label if label != "Inf" and float(label) == value else _exact_number(value)


def _spell(node: Node, number: Callable[[float], str]) -> str:
    match node:
        case Name(name):
            return quote_name(name)
        case Number(value):
            return number(value)
        case Text(value):
            return quoted(value, '"')
        case Keyword(word):
            return word
        case Group(inner):
            return f"({_spell(inner, number)})"
        case Unary(operator, operand):
            return operator + _spell(operand, number)
        case Chain(operands, operators):
            joints = ["", *(sign if sign in TIGHT_OPERATORS else f" {sign} " for sign in operators)]
            pairs = zip(joints, operands, strict=True)
            return "".join(joint + _spell(operand, number) for joint, operand in pairs)
        case Call(function, arguments, keywords):
            spelled = (
                (f"{quote_name(keyword)} = " if keyword else "") + _spell(argument, number)
                for keyword, argument in zip(keywords, arguments, strict=True)
            )
            name = function if function in ("splines::bs", "splines::ns") else quote_name(function)
            return f"{name}({', '.join(spelled)})"


def variable_name(node: Node) -> str:
    """Return the name of a variable in a tree: a column's own name, or an expression's label."""
    return node.name if isinstance(node, Name) else spell(node)


def bracketed(node: Node, level: int) -> Node:
    """Put parentheses around an expression that binds more loosely than `level`."""
    match node:
        case Chain(_, operators) if BINARY[operators[0]] < level:
            return Group(node)
        case Unary(operator, _) if PREFIX[operator] < level:
            return Group(node)
    return node


def joined(operands: Sequence[Node], operators: Sequence[str]) -> Chain:
    """Join expressions, with the parentheses that keep their meaning when they are spelled."""
    level = BINARY[operators[0]]
    first = bracketed(operands[0], level + (level in (COMPARISON, POWER)))
    rest = (bracketed(operand, level + (level != POWER)) for operand in operands[1:])
    return Chain((first, *rest), tuple(operators))


def prefixed(operator: str, operand: Node) -> Unary:
    return Unary(operator, bracketed(operand, PREFIX[operator]))


def spell_formula(left: Node | None, terms: Iterable[Sequence[Node]], intercept: bool) -> str:
    """Return a formula that lists its terms, with R's spelling and every digit of its numbers."""
    labels = (
        ":".join(_spell(bracketed(node, SIGN), _lossless_number) for node in term) for term in terms
    )
    right = (" + ".join(labels) or "1") + ("" if intercept else " - 1")
    return f"{_spell(left, _lossless_number)} ~ {right}" if left else f"~{right}"
