"""A formula broken into lines, as R prints it."""

import re

FORMULA_WIDTH = 60
INDENT = "    "
# Up to and including the next place, outside quotes, where R may break a line of code.
_PIECE = re.compile(r"""(?:`[^`]*`|"(?:[^"\\]|\\.)*"|.)+?(?: (?:[-+*<>]|[<>=!]=) |, |$)""", re.S)


def wrap_formula(formula: str) -> str:
    """Break a formula as R does: at the first operator that ends past the width."""
    lines = [""]
    for piece in _PIECE.findall(formula):
        if len(lines[-1].encode()) > FORMULA_WIDTH:
            lines.append(INDENT)
        lines[-1] += piece
    return "\n".join(lines)
