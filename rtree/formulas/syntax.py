"""R's expressions as syntax trees. The text is parsed here and never run as code."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from rtree.base.errors import FormulaError, LimitError
from rtree.base.limits import MAX_FORMULA_LENGTH, MAX_NESTING
from rtree.formulas.tokens import Token, syntax_error, tokenize


@dataclass(frozen=True, slots=True)
class Name:
    name: str


@dataclass(frozen=True, slots=True)
class Number:
    value: float


@dataclass(frozen=True, slots=True)
class Text:
    value: str


@dataclass(frozen=True, slots=True)
class Keyword:
    """TRUE, FALSE, NA, Inf and their like."""

    word: str


@dataclass(frozen=True, slots=True)
class Call:
    function: str
    arguments: tuple["Node", ...]
    # One per argument; empty for an argument given by position.
    keywords: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Unary:
    operator: str
    operand: "Node"


@dataclass(frozen=True, slots=True)
class Chain:
    """Operands joined left to right at one precedence. It is flat, so a long sum is not deep."""

    operands: tuple["Node", ...]
    operators: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Group:
    """Parentheses, which R keeps in a term's label."""

    inner: "Node"


Node = Name | Number | Text | Keyword | Call | Unary | Chain | Group

# R's ?Syntax, from loosest to tightest.
TILDE, OR, AND, NOT, COMPARISON, SUM, PRODUCT, SPECIAL, COLON, SIGN, POWER = range(1, 12)
BINARY = {
    "~": TILDE,
    **dict.fromkeys(["|", "||"], OR),
    **dict.fromkeys(["&", "&&"], AND),
    **dict.fromkeys(["<", "<=", ">", ">=", "==", "!="], COMPARISON),
    **dict.fromkeys("+-", SUM),
    **dict.fromkeys("*/", PRODUCT),
    **dict.fromkeys(["%%", "%/%", "%in%"], SPECIAL),
    ":": COLON,
    "^": POWER,
}
PREFIX = {"~": TILDE, "!": NOT, "-": SIGN, "+": SIGN}
ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


@lru_cache(maxsize=1024)
def parse(text: str) -> Node:
    """Return the syntax tree of one R expression or formula."""
    if len(text) > MAX_FORMULA_LENGTH:
        raise LimitError(
            f"The formula has {len(text):,} characters; the limit is {MAX_FORMULA_LENGTH:,}. "
            "Select the columns in the data frame and write y ~ . instead."
        )
    parser = _Parser(text)
    node = parser.expression(0, 0)
    parser.expect("end")
    return node


def names_in(node: Node) -> Iterator[str]:
    """Yield the variables that an expression reads, from left to right."""
    match node:
        case Name(name):
            yield name
        case Unary(_, inner) | Group(inner):
            yield from names_in(inner)
        case Call("C", (factor, *_), ("", *_)):
            yield from names_in(factor)  # contr.sum is no variable.
        case Call(_, parts, _) | Chain(parts, _):
            for part in parts:
                yield from names_in(part)


class _Parser:
    """Precedence climbing. `depth` is bounded, so neither this nor a later walk overflows."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = tokenize(text)
        self.position = 0

    @property
    def next(self) -> Token:
        return self.tokens[self.position]

    def take(self) -> Token:
        self.position += 1
        return self.tokens[self.position - 1]

    def expect(self, kind: str) -> None:
        if self.next.kind != kind:
            raise self.unexpected(self.next)
        self.take()

    def unexpected(self, token: Token) -> FormulaError:
        if token.kind == "end":
            return syntax_error(self.text, token.start, "it ends too soon; complete it")
        remedy = {
            "=": "Write == to compare",
            "name": "Put a name that has spaces or symbols in backticks, as in `my column`",
        }.get(token.kind, "Check the operators and parentheses")
        return syntax_error(self.text, token.start, f"{token.text!r} is unexpected. {remedy}")

    def expression(self, looser: int, depth: int) -> Node:
        """Read operators that bind more tightly than `looser`."""
        if depth > MAX_NESTING:
            raise LimitError(
                f"The formula is nested more than {MAX_NESTING} levels deep. "
                "Compute the expression as a column of the data instead."
            )
        left = self.operand(depth)
        while (level := BINARY.get(self.next.kind, 0)) > looser:
            operands = [left]
            operators: list[str] = []
            while BINARY.get(self.next.kind) == level:
                if level == COMPARISON and operators:
                    raise syntax_error(self.text, self.next.start, "join comparisons with &")
                operators.append(self.take().kind)
                # A power groups from the right.
                operands.append(self.expression(level - (level == POWER), depth + 1))
            left = Chain(tuple(operands), tuple(operators))
        return left

    def operand(self, depth: int) -> Node:
        token = self.take()
        match token.kind:
            case "number":
                return Number(float(token.text.removesuffix("L")))
            case "text":
                return Text(_unquote(token.text))
            case "keyword":
                return Keyword(token.text)
            case "name":
                name = _name_of(token)
                return self.call(name, depth) if self.next.kind == "(" else Name(name)
            case "(":
                inner = self.expression(0, depth + 1)
                self.expect(")")
                return Group(inner)
            case operator if operator in PREFIX:
                return Unary(operator, self.expression(PREFIX[operator], depth + 1))
        raise self.unexpected(token)

    def call(self, function: str, depth: int) -> Call:
        self.expect("(")
        arguments: list[Node] = []
        keywords = []
        while self.next.kind != ")":
            if arguments:
                self.expect(",")
            keyword = ""
            if self.next.kind == "name" and self.tokens[self.position + 1].kind == "=":
                keyword = _name_of(self.take())
                self.take()
            keywords.append(keyword)
            arguments.append(self.expression(0, depth + 1))
        self.take()
        return Call(function, tuple(arguments), tuple(keywords))


def _name_of(token: Token) -> str:
    return _unquote(token.text) if token.text[0] == "`" else token.text


def _unquote(quoted: str) -> str:
    return re.sub(r"(?s)\\(.)", lambda escape: ESCAPES.get(escape[1], escape[1]), quoted[1:-1])
