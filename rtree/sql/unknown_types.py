"""R records no type for the columns inside a term, and a query reads such columns as numbers."""

from rtree.base.errors import NotExpressibleError
from rtree.formulas.operators import CONSTANTS
from rtree.formulas.syntax import Call, Chain, Group, Node, Unary, names_in
from rtree.frame.schema import Schema

# R refuses dates and durations in the first, and keeps their class through the second.
NEED_NUMBERS = frozenset({"log", "log2", "log10", "log1p", "sqrt", "exp"})
KEEP_CLASS = frozenset({"I", "abs", "+", "-", "*"})
CONVERSIONS = frozenset({"as.numeric", "as.double"})
TESTS = frozenset({"<", "<=", ">", ">=", "==", "!=", "%in%", "&", "|"})


def check_types(node: Node, schema: Schema, term: str, is_number: bool) -> None:
    """Refuse what is usually done to times: a difference of two columns, or ``as.numeric``.

    `is_number` says that R found `node` to be plain numbers.
    """

    def is_unknown(part: Node) -> bool:
        while isinstance(part, Group):
            part = part.inner
        if isinstance(part, Chain) and part.operators[0] in TESTS:
            return False
        known = schema.inputs, schema.memory.constants, CONSTANTS
        return any(all(name not in own for own in known) for name in names_in(part))

    is_doubtful = False
    parts: tuple[Node, ...] = ()
    match node:
        case Group(inner) | Unary("-" | "+", inner):
            parts = (inner,)
        case Unary(_, inner):
            parts, is_number = (inner,), False
        case Chain(parts, operators):
            is_doubtful = not is_number and "-" in operators and sum(map(is_unknown, parts)) > 1
            # One duration over another is a plain number.
            is_scaled = operators == ("/",) and not is_unknown(parts[1])
            is_number &= is_scaled or KEEP_CLASS.issuperset(operators)
        case Call(function, parts):
            is_doubtful = function in CONVERSIONS and any(map(is_unknown, parts))
            is_number = function in NEED_NUMBERS or (is_number and function in KEEP_CLASS)
    if is_doubtful:
        raise NotExpressibleError(
            f"The term {term} cannot be written as SQL, because R does not record whether its "
            "columns hold numbers, dates or durations. Compute it as a column, in R and in the "
            "database, and fit again."
        )
    for part in parts:
        check_types(part, schema, term, is_number)
