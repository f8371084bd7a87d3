"""What the page calls a row, and how it writes money."""

from typing import NamedTuple, Self

from rtree.base.errors import ArgumentError
from rtree.printing.phrases import plural, singular

LONGEST_WORD = 40
# These keep an amount on one line: a browser would break it between − and $.
NO_BREAK, JOINER = "\u00a0", "\u2060"
# Rows that are phoned. Others, such as loans, are acted on.
_CALLED = {"customer", "client", "subscriber", "member", "user", "person", "donor", "客户"}


class Vocabulary(NamedTuple):
    one: str = "row"
    many: str = "rows"
    currency: str = ""

    @classmethod
    def of(cls, unit: str | None, currency: str | None) -> Self:
        """Read `unit` as a singular, a plural, or both around a slash: "child/children"."""
        text = "rows" if unit is None else _checked_word("unit", unit, "customers")
        one, _, many = (part.strip() for part in text.partition("/"))
        if not one or "/" in many:
            raise ArgumentError(
                f'unit must be a word, or two as in "child/children", not {unit!r}.'
            )
        if not many and one.casefold() in ("person", "people"):
            one, many = "person", "people"
        elif not many:
            one, many = singular(one), plural(one) if singular(one) == one else one
        return cls(one, many, "" if currency is None else _checked_word("currency", currency, "$"))

    @property
    def heading(self) -> str:
        return self.many[0].upper() + self.many[1:]

    @property
    def verb(self) -> str:
        return "call" if self.one.casefold().split()[-1] in _CALLED else "act on"

    def money(self, amount: float) -> str:
        """Return "−$1,200", "€12.50" or "300 kr": a sign goes first, and a word last."""
        size, sign = abs(amount), "−" if amount < 0 else ""
        if size >= 1e15 or 0 < size < 0.1:
            digits = f"{size:.3g}"
        else:
            digits = f"{size:,.{2 * (size < 100)}f}".removesuffix(".00")
        if self.currency[-1:].isalpha() or self.currency.endswith("."):
            return f"{sign}{digits}{NO_BREAK}{self.currency}"
        return f"{sign}{JOINER * bool(sign and self.currency)}{self.currency}{digits}"


def _checked_word(name: str, word: object, example: str) -> str:
    if not isinstance(word, str) or not 0 < len(word.strip()) <= LONGEST_WORD:
        raise ArgumentError(
            f"{name} must be text of 1 to {LONGEST_WORD} characters, such as {example!r}, "
            f"not {word!r:.60}."
        )
    return " ".join(word.split())
