"""Syntax trees, names and values as R spells them."""

import math
from numbers import Integral, Real

import numpy as np

from rtree.frame.syntax import Call, Chain, Group, Keyword, Name, Node, Number, Text, Unary
from rtree.frame.tokens import KEYWORDS, NAME
from rtree.rcompat.number_format import format_number

LABEL_DIGITS = 15
TIGHT_OPERATORS = frozenset({"^", "/", ":", "%%", "%/%"})
RESERVED = KEYWORDS | {"if", "else", "for", "in", "while", "repeat", "function", "next", "break"}
LISTED_VALUES = 5


def spell(node: Node, *, exact: bool = False) -> str:
    """Return R's label for an expression. With `exact`, it parses back to the very same tree."""
    match node:
        case Name(name):
            return quote_name(name)
        case Number(value):
            return repr(value).replace("inf", "1e999") if exact else label_of(value)
        case Text(value):
            return _quoted(value, '"')
        case Keyword(word):
            return word
        case Group(inner):
            return f"({spell(inner, exact=exact)})"
        case Unary(operator, operand):
            return operator + spell(operand, exact=exact)
        case Chain(operands, operators):
            joints = ["", *(sign if sign in TIGHT_OPERATORS else f" {sign} " for sign in operators)]
            pairs = zip(joints, operands, strict=True)
            return "".join(joint + spell(operand, exact=exact) for joint, operand in pairs)
        case Call(function, arguments, keywords):
            spelled = (
                (f"{keyword} = " if keyword else "") + spell(argument, exact=exact)
                for keyword, argument in zip(keywords, arguments, strict=True)
            )
            return f"{quote_name(function)}({', '.join(spelled)})"


def variable_name(node: Node) -> str:
    """Return the name of a variable in a tree: a column's own name, or an expression's label."""
    return node.name if isinstance(node, Name) else spell(node)


def quote_name(name: str) -> str:
    """Put a name in backticks if R needs them."""
    is_plain = NAME.fullmatch(name) and name not in RESERVED and name[0] != "_"
    return name if is_plain else _quoted(name, "`")


def label_of(value: object) -> str:
    """Return the label that R gives a value as a level: TRUE, 1, 1e+05, never 1.0."""
    if isinstance(value, str):
        return str(value)
    if isinstance(value, bool | np.bool_):
        return "TRUE" if value else "FALSE"
    if isinstance(value, Integral) and abs(int(value)) >= 10**LABEL_DIGITS:
        return str(value)  # Rounding would merge long account numbers.
    if isinstance(value, Real):
        number = float(value)
        if math.isfinite(number) and number.is_integer() and abs(number) < 1e5:
            return str(int(number))
        return format_number(number, LABEL_DIGITS)
    return str(value).removesuffix(" 00:00:00")


def listing(values: list[str] | tuple[str, ...]) -> str:
    """List the first few values for a message."""
    more = len(values) - LISTED_VALUES
    return ", ".join(map(repr, values[:LISTED_VALUES])) + (f" and {more:,} more" * (more > 0))


def counted(count: int | np.integer, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _quoted(text: str, quote: str) -> str:
    escaped = text.replace("\\", "\\\\").replace(quote, "\\" + quote).replace("\n", "\\n")
    return quote + escaped + quote
