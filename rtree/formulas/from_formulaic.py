"""A ``formulaic.Formula`` as text in R's syntax.

Its factors are Python expressions, whose operators bind otherwise than R's. Their syntax trees
are translated, and never run.
"""

import ast
import re
from typing import Any

from rtree.base.errors import FormulaError, LimitError
from rtree.base.limits import MAX_NESTING
from rtree.formulas.spelling import joined, prefixed, spell_formula
from rtree.formulas.syntax import BINARY, Call, Chain, Keyword, Name, Node, Number, Text
from rtree.rcompat.labels import label_of

_OPERATORS: dict[type, str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.Pow: "^",
    ast.Mod: "%%",
    ast.FloorDiv: "%/%",
    ast.BitAnd: "&",
    ast.BitOr: "|",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
}
_PREFIXES: dict[type, str] = {ast.USub: "-", ast.UAdd: "+", ast.Invert: "!"}
_BS_ARGUMENTS = [
    "x",
    "df",
    "knots",
    "degree",
    "include_intercept",
    "lower_bound",
    "upper_bound",
    "extrapolation",
]
_TEXT_OR_BACKTICKS = re.compile(r"""("(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+')|`([^`]*+)`""")


def as_r_text(formula: Any) -> str:
    from formulaic import SimpleFormula

    left, right = getattr(formula, "lhs", None), getattr(formula, "rhs", formula)
    has_one_response = left is None or (
        isinstance(left, SimpleFormula) and len(left) == 1 and len(left[0].factors) == 1
    )
    if not has_one_response or not isinstance(right, SimpleFormula):
        raise FormulaError(
            'A formulaic.Formula must have one response and one right side, as in "y ~ x1 + x2".'
        )
    terms = [term.factors for term in right if term != "1"]
    variables = [[_variable(factor) for factor in term] for term in terms]
    response = None if left is None else _variable(left[0].factors[0])
    return spell_formula(response, variables, intercept=len(terms) < len(right))


def _variable(factor: Any) -> Node:
    method = factor.eval_method.value
    if method == "lookup":
        return Name(factor.expr)
    if method == "literal":
        raise FormulaError(
            f"{factor.expr} cannot be a term of a formula. Put arithmetic inside I()."
        )
    # Backticks are not Python, so they become formulaic's other way to quote a name.
    code = _TEXT_OR_BACKTICKS.sub(lambda found: found[1] or f"Q({found[2]!r})", factor.expr)
    try:
        node = _translate(ast.parse(code.strip(), mode="eval").body, 0)
    except (SyntaxError, RecursionError, OverflowError):
        raise FormulaError(f"Cannot read the term {factor.expr!r:.80}.") from None
    return node if isinstance(node, Call | Name) else Call("I", (node,), ("",))


def _translate(node: ast.expr, depth: int) -> Node:
    if depth > MAX_NESTING:
        raise LimitError(
            f"The formula is nested more than {MAX_NESTING} levels deep. "
            "Compute the expression as a column of the data instead."
        )
    depth += 1
    match node:
        case ast.Constant(None):
            return Keyword("NULL")
        case ast.Constant(bool(value)):
            return Keyword(label_of(value))
        case ast.Constant(int(value) | float(value)):
            return Number(float(value))
        case ast.Constant(str(text)):
            return Text(text)
        case ast.Call(ast.Name("Q"), [ast.Constant(str(name))], []):
            return Name(name)
        case ast.Name() | ast.Attribute() if _is_dotted_name(node):
            return Name(ast.unparse(node))
        case ast.List(items) | ast.Tuple(items):
            return Call("c", tuple(_translate(item, depth) for item in items), ("",) * len(items))
        case ast.UnaryOp(operator, operand) if type(operator) in _PREFIXES:
            return prefixed(_PREFIXES[type(operator)], _translate(operand, depth))
        case ast.BinOp(_, ast.BitXor(), _):
            raise FormulaError(
                f"In a formulaic.Formula, the ^ of {ast.unparse(node)} is not a power. Write **."
            )
        case ast.BinOp(_, operator, _) if type(operator) in _OPERATORS:
            return _chain(node, depth)
        case ast.Compare(left, [comparison], [right]) if type(comparison) in _OPERATORS:
            sides = [_translate(side, depth) for side in (left, right)]
            return joined(sides, [_OPERATORS[type(comparison)]])
        case ast.Call(function, _, named) if _is_dotted_name(function) and all(
            keyword.arg for keyword in named
        ):
            return _call(node, depth)
    raise FormulaError(
        f"Formulas are never run as Python, and cannot compute {ast.unparse(node)!r:.80}. "
        "Compute it as a column of the data instead."
    )


def _chain(node: ast.BinOp, depth: int) -> Chain:
    """Flatten ``a + b + c``, so that a long sum is not deep."""
    operands, operators, first = [node.right], [_OPERATORS[type(node.op)]], node.left
    while isinstance(first, ast.BinOp) and operators[0] != "^":
        operator = _OPERATORS.get(type(first.op), "")
        if BINARY.get(operator) != BINARY[operators[0]]:
            break
        operands.append(first.right)
        operators.append(operator)
        first = first.left
    return joined([_translate(own, depth) for own in (first, *operands[::-1])], operators[::-1])


def _call(node: ast.Call, depth: int) -> Call:
    function = ast.unparse(node.func)
    arguments = [_translate(own, depth) for own in (*node.args, *(k.value for k in node.keywords))]
    if function in ("contr.treatment", "contr.SAS"):
        # formulaic's base is a level, where a number in R's is a position.
        arguments = [Text(label_of(a.value)) if isinstance(a, Number) else a for a in arguments]
    keywords = ("",) * len(node.args) + tuple(str(keyword.arg) for keyword in node.keywords)
    call = Call(function, tuple(arguments), keywords)
    return _b_spline(call) if function == "bs" else call


def _b_spline(call: Call) -> Call:
    """Give formulaic's ``bs()`` the argument names of R's."""
    named = dict(zip(_BS_ARGUMENTS, call.arguments[: call.keywords.count("")], strict=False))
    named |= {key: node for key, node in zip(call.keywords, call.arguments, strict=True) if key}
    if named.get("extrapolation") in (Text("extend"), Text("raise")):
        del named["extrapolation"]
    if "lower_bound" in named or "upper_bound" in named:
        x = (named.get("x", Keyword("NULL")), Keyword("TRUE"))
        ends = (
            named.pop(name, Call(extreme, x, ("", "na.rm")))
            for name, extreme in (("lower_bound", "min"), ("upper_bound", "max"))
        )
        named["Boundary.knots"] = Call("c", tuple(ends), ("", ""))
    keywords = [{"x": "", "include_intercept": "intercept"}.get(name, name) for name in named]
    return Call("bs", tuple(named.values()), tuple(keywords))


def _is_dotted_name(node: ast.expr) -> bool:
    while isinstance(node, ast.Attribute):
        node = node.value
    return isinstance(node, ast.Name)
