"""Dictionary order for text, the same on every machine."""

import string
from collections.abc import Callable, Iterable
from functools import cache

# The order that the Unicode collation algorithm gives to printable ASCII.
_ASCII_ORDER = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$" + string.digits + string.ascii_lowercase
_ASCII_RANKS = {ord(character): rank for rank, character in enumerate(_ASCII_ORDER)}


def collate(labels: Iterable[str]) -> list[str]:
    """Sort text as R does in an English locale.

    >>> collate(["Yes", "no", "No", "10", "<=50K"])
    ['<=50K', '10', 'no', 'No', 'Yes']
    """
    labels = list(labels)
    joined = "".join(labels)
    if joined.isascii() and joined.isprintable():
        return sorted(labels, key=_ascii_key)
    unicode_key = _unicode_key()
    return sorted(labels, key=lambda label: (unicode_key(label), label))


def _ascii_key(label: str) -> tuple[str, str]:
    """Letters decide first; among labels that differ only in case, lower case comes first."""
    return label.lower().translate(_ASCII_RANKS), label.swapcase()


@cache
def _unicode_key() -> Callable[[str], tuple[int, ...]]:
    # Reading the Unicode table takes longer than most fits, so ASCII labels never wait for it.
    from pyuca import Collator

    return Collator().sort_key
