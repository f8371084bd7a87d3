"""Phrases that many messages share."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches

import numpy as np

LISTED_VALUES = 5


def suggest(name: str, known: Iterable[str]) -> str:
    """Return `` Did you mean 'x'?`` for the nearest known name, or nothing if none is near."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    nearest = get_close_matches(name.casefold(), by_folded, n=1)
    return f" Did you mean {by_folded[nearest[0]]!r}?" if nearest else ""


def suggest_or_list(name: str, known: Collection[str]) -> str:
    """Like `suggest`, but list the known names if none is near."""
    return suggest(name, known) or f" It takes: {', '.join(known) or 'nothing'}."


def listing(values: list[str] | tuple[str, ...]) -> str:
    """List the first few values for a message."""
    more = len(values) - LISTED_VALUES
    return ", ".join(map(repr, values[:LISTED_VALUES])) + (f" and {more:,} more" * (more > 0))


def counted(count: int | np.integer, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
