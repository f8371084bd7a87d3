"""Syntax trees as R spells them."""

from rtree.formulas.syntax import Call, Chain, Group, Keyword, Name, Node, Number, Text, Unary
from rtree.rcompat.labels import label_of, quote_name, quoted

TIGHT_OPERATORS = frozenset({"^", "/", ":", "%%", "%/%"})


def spell(node: Node, *, exact: bool = False) -> str:
    """Return R's label for an expression. With `exact`, it parses back to the very same tree."""
    match node:
        case Name(name):
            return quote_name(name)
        case Number(value):
            return repr(value).replace("inf", "1e999") if exact else label_of(value)
        case Text(value):
            return quoted(value, '"')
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
