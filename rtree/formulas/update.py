"""R's ``update.formula``."""

from collections.abc import Sequence
from dataclasses import replace

from rtree.base.errors import FormulaError, warn
from rtree.base.messages import suggest
from rtree.formulas.masking import DOT
from rtree.formulas.spelling import joined, prefixed, spell_formula, spell_lossless
from rtree.formulas.syntax import Call, Chain, Group, Name, Node, Unary, names_in
from rtree.formulas.terms import FormulaLike, dot_columns, expand_terms, split_formula


def update_formula(old: str, change: FormulaLike, columns: Sequence[str]) -> str:
    """Return `change` with each ``.`` replaced by that side of `old`, as a plain list of terms.

    A ``.`` in `old` stands for the `columns` that its left side leaves.

    >>> update_formula("y ~ .", "log(.) ~ . - a + b:z", ["y", "a", "b", "my col"])
    'log(y) ~ b + `my col` + b:z'
    """
    old_left, old_right = split_formula(old)
    left, right = split_formula(change)
    if "." in names_in(old_right):
        old_right = _substitute(old_right, _sum_of(dot_columns(old_left, columns)))
    if left and not old_left and "." in names_in(left):
        raise FormulaError(f"The formula {old!r} has no response for . to stand for.")
    left = _substitute(left, old_left) if left and old_left else left or old_left
    new = expand_terms(_substitute(right, old_right), ())
    known = dict.fromkeys([*columns, *names_in(old_right)])
    for node in new.removed:
        if isinstance(node, Name) and node.name not in known:
            warn(f"The model has no {node.name!r} to leave out.{suggest(node.name, known)}")
    return spell_formula(left, [*new.terms, *zip(new.offsets)], new.intercept)


def expand_dot(formula: str, columns: Sequence[str], order: Sequence[str]) -> str:
    """Spell a fit's formula as R's ``formula(fit)`` does.

    A ``.`` stands for the `columns` and those that the formula removes, in the table's `order`.

    >>> expand_dot("y~.-b", ["a", "c"], ["y", "a", "b", "c"])
    'y ~ (a + b + c) - b'
    """
    left, right = split_formula(formula)
    if "." in names_in(right):
        removed = expand_terms(right, columns).removed
        names = [*columns, *(node.name for node in removed if isinstance(node, Name))]
        places = {name: place for place, name in enumerate(order)}
        names.sort(key=lambda name: places.get(name, len(places)))
        dot = _sum_of(dot_columns(left, list(dict.fromkeys(names))))
        is_reduced = isinstance(right, Chain) and (right.operands[0], right.operators[0]) == (
            DOT,
            "-",
        )
        right = _substitute(right, Group(dot) if is_reduced else dot)
    return (
        f"{spell_lossless(left)} ~ {spell_lossless(right)}" if left else f"~{spell_lossless(right)}"
    )


def _sum_of(columns: list[str]) -> Node:
    if not columns:
        return Group(DOT)  # It expands to no terms.
    names = tuple(map(Name, columns))
    return Chain(names, ("+",) * (len(names) - 1)) if len(names) > 1 else names[0]


def _substitute(node: Node, dot: Node) -> Node:
    match node:
        case Name("."):
            return dot
        case Group(inner):
            return Group(_substitute(inner, dot))
        case Unary(operator, Name(".")):
            return prefixed(operator, dot)
        case Unary(operator, operand):
            return Unary(operator, _substitute(operand, dot))
        case Chain(operands, operators):
            parts = tuple(_substitute(operand, dot) for operand in operands)
            if DOT not in operands:
                return Chain(parts, operators)
            return joined(parts, operators)
        case Call(_, arguments, _):
            return replace(node, arguments=tuple(_substitute(own, dot) for own in arguments))
    return node
