"""The words of R's expressions."""

import re
from typing import NamedTuple

from rtree.base.errors import FormulaError
from rtree.rcompat.labels import KEYWORDS, NAME

_TOKEN = re.compile(
    rf"""(?P<space>\s+)
    | (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?L?)
    | (?P<name>splines::[bn]s(?=\s*\()|{NAME.pattern}|`(?:[^`\\]|\\.)*+`)
    | (?P<text>"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+')
    | (?P<package>::)
    | (?P<symbol>\*\*|[<>=!]=|&&|\|\||%(?:in|/)?%|[-+*/^:~!<>&|(),=])""",
    re.VERBOSE | re.DOTALL,
)
_REMEDIES = {
    **dict.fromkeys("`\"'", "a quote is not closed"),
    **dict.fromkeys("$[", "name columns directly, as in y ~ x, and pass their frame as data="),
    "%": "the operators with % are %%, %/% and %in%",
}
CONTEXT = 30


class Token(NamedTuple):
    # "number", "name", "keyword", "text", "end", or the operator or bracket itself.
    kind: str
    text: str
    start: int


def tokenize(text: str) -> list[Token]:
    """Cut `text` into tokens, the last of which is "end"."""
    tokens: list[Token] = []
    position = 0
    while position < len(text):
        found = _TOKEN.match(text, position)
        if found is None:
            symbol = text[position]
            remedy = _REMEDIES.get(symbol, f"put a name that has {symbol!r} in backticks")
            raise syntax_error(text, position, remedy)
        kind, word = str(found.lastgroup), found[0]
        if kind == "symbol":
            kind = "^" if word == "**" else word
        elif word in KEYWORDS:
            kind = "keyword"
        if kind == "package" and tokens and tokens[-1].text in ("base", "stats", "survival"):
            tokens.pop()
        elif kind != "space":
            tokens.append(Token(kind, word, position))
        position = found.end()
    return [*tokens, Token("end", "", position)]


def syntax_error(text: str, position: int, problem: str) -> FormulaError:
    start, stop = max(position - CONTEXT, 0), position + CONTEXT
    excerpt = "..." * (start > 0) + text[start:stop] + "..." * (stop < len(text))
    return FormulaError(f"Cannot read {excerpt!r} at character {position + 1}: {problem}.")
