"""Values and names as R spells them."""

import math
import re
from numbers import Integral, Real

import numpy as np

from rtree.rcompat.number_format import format_number

LABEL_DIGITS = 15
KEYWORDS = frozenset({"TRUE", "FALSE", "NA", "NaN", "Inf", "NULL"})
# Anything outside ASCII counts as a letter: \w would split Hindi and Thai names at their vowels.
_LETTER = r"[^\s\x00-\x7f]"
NAME = re.compile(rf"(?!\.[0-9])(?:[A-Za-z._]|{_LETTER})(?:[A-Za-z0-9._]|{_LETTER})*+")
RESERVED = KEYWORDS | {"if", "else", "for", "in", "while", "repeat", "function", "next", "break"}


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


def typed_label(value: object) -> str:
    """Like `label_of`, for display: R writes an integer, unlike a double, as 100000."""
    is_integer = isinstance(value, Integral) and not isinstance(value, bool)
    return str(value) if is_integer else label_of(value)


def quote_name(name: str) -> str:
    """Put a name in backticks if R needs them."""
    is_plain = NAME.fullmatch(name) and name not in RESERVED and name[0] != "_"
    return name if is_plain else quoted(name, "`")


def quoted(text: str, quote: str) -> str:
    escaped = text.replace("\\", "\\\\").replace(quote, "\\" + quote).replace("\n", "\\n")
    return quote + escaped + quote
