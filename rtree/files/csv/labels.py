"""Text cells: what a reader cannot see does not make two labels differ."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence

from rtree.base.arrays import Ints
from rtree.base.errors import warn

# A column with more distinct values holds names or keys, in which letter case may matter.
MOST_LABELS_COMPARED = 1000
# Among numbers or dates these can only mean "no value". Among words they are levels, as in R.
GAP_MARKERS = frozenset(
    {"na", "n/a", "n.a.", "nan", "null", "nil", "missing", "-", "--", "–", "—", ".", "?", "\\n"}
    | {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
)

_INVISIBLE = str.maketrans({"\xa0": " ", "\u202f": " ", "\u200b": None, "\ufeff": None})


def tidy(cells: Sequence[str]) -> list[str]:
    """Strip spaces, and give each accented letter and each space one encoding."""
    joined = "".join(cells)
    if "\r" in joined:
        cells = [cell.replace("\r\n", "\n") for cell in cells]
    if joined.isascii():
        return list(map(str.strip, cells))
    return [unicodedata.normalize("NFC", cell).translate(_INVISIBLE).strip() for cell in cells]


def fold(label: str) -> str:
    """Return what is left of a label without its letter case, width and final full stop."""
    folded = unicodedata.normalize("NFKC", label).casefold()
    return folded.removesuffix(".") or folded


def is_word(label: str) -> bool:
    """Tell whether case is only style. It is not in mW and MW, Aa and AA, or the key x7Kq."""
    letters = fold(label)
    if any(map(str.isdigit, letters)) or (len(letters) < 3 and letters != "no"):
        return False
    return all(part.isupper() or part[1:] == part[1:].lower() for part in label.split())


def unify_spellings(name: str, labels: list[str], counts: Ints) -> list[str]:
    """Give Yes, yes and YES their commonest spelling, and say so."""
    if len(labels) > MOST_LABELS_COMPARED:
        return labels
    groups: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
    for label, count in zip(labels, counts.tolist(), strict=True):
        groups[fold(label)][label] += count
    alike = [spellings for spellings in groups.values() if len(spellings) > 1]
    unified = {
        label: _usual_spelling(spellings)
        for spellings in alike
        if all(map(is_word, spellings))
        for label in spellings
    }
    remedy = f'colClasses={{{name!r}: "character"}}'
    if changes := [f"{old!r} as {new!r}" for old, new in unified.items() if old != new]:
        warn(
            f"Column {name!r} spells a value in several ways: read {', '.join(changes[:5])}. "
            f"To keep them apart, pass {remedy}."
        )
    if apart := [list(spellings) for spellings in alike if unified.keys().isdisjoint(spellings)]:
        warn(
            f"Column {name!r} has both {apart[0][0]!r} and {apart[0][1]!r}, which stay apart. "
            f"If they mean the same, mend the file; if not, pass {remedy}."
        )
    return [unified.get(label, label) for label in labels]


def _usual_spelling(counts: dict[str, int]) -> str:
    """Return the commonest spelling and, of equally common ones, the plainest."""
    return max(
        counts, key=lambda label: (counts[label], label.lower() == fold(label), not label.isupper())
    )
