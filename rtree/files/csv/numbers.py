"""Numbers as people and spreadsheets spell them."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache

MARKS = (".", ",")
CURRENCIES = "$€£¥₹₩₽"
# Beyond this many digits a double cannot tell whole numbers apart.
EXACT_DIGITS = 15

_CODE = re.compile(rf"0[0-9]+|[0-9]{{{EXACT_DIGITS + 1},}}")
_NOT_FINITE = re.compile(r"[-+]?(?:inf|infinity|nan)", re.IGNORECASE | re.ASCII)
_LOOKALIKES = str.maketrans({"−": "-", "–": "-", "’": "'"})


def parse_number(cell: str, mark: str) -> float | None:
    """Return the number in a cell whose decimal mark is `mark`, or None if there is none."""
    if is_plain_number(cell, mark) or _NOT_FINITE.fullmatch(cell):
        return float(cell.replace(mark, "."))
    if not cell.isascii():
        if any(sign.isdigit() and not sign.isdecimal() for sign in cell):
            return None  # normalising would turn 10² into 102
        cell = unicodedata.normalize("NFKC", cell).translate(_LOOKALIKES)
    found = _dressed(mark).fullmatch(cell)
    if found is None:
        return None
    signs = found["before"] + found["after"]
    signs = re.sub(f"[ %{CURRENCIES}]", "", signs)
    if signs not in ("", "+", "-", "()"):
        return None
    whole = re.sub("[^0-9]", "", found["whole"])
    exponent = "e-2" if "%" in found["after"] else ""
    number = float(f"{whole}.{found['fraction'] or 0}{exponent}")
    return -number if signs in ("-", "()") else number


def is_number(cell: str) -> bool:
    return any(parse_number(cell, mark) is not None for mark in MARKS)


def is_plain_number(cell: str, mark: str) -> bool:
    """Tell whether any CSV parser would read the cell as a number."""
    return _plain(mark).fullmatch(cell) is not None


def is_code(cell: str) -> bool:
    """Tell whether a number would lose some of the cell's digits: 007, or a card number."""
    return _CODE.fullmatch(cell) is not None


def marks_shown(cells: Iterable[str]) -> set[str]:
    """Return the decimal mark that a column of numbers proves: 1,5 proves one, 1,500 none."""
    possible = set(MARKS)
    for cell in cells:
        fitting = {mark for mark in MARKS if parse_number(cell, mark) is not None}
        if not fitting and any(sign.isdigit() for sign in cell):
            return set()  # dates or codes, which say nothing about numbers
        possible &= fitting or possible
    return possible if len(possible) == 1 else set()


@cache
def _plain(mark: str) -> re.Pattern[str]:
    return re.compile(rf"[-+]?(?:[0-9]+(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][-+]?[0-9]+)?")


@cache
def _dressed(mark: str) -> re.Pattern[str]:
    """Match a number with thousands marks, a currency, a per cent sign or an accountant's minus."""
    other = "," if mark == "." else "."
    thousands = rf"[1-9][0-9]{{0,2}}(?P<gap>[{other} '])[0-9]{{3}}(?:(?P=gap)[0-9]{{3}})*"
    lakhs = "|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}" if mark == "." else ""
    return re.compile(
        rf"(?P<before>[-+(]?(?:[{CURRENCIES}] *[-(]?)?)"
        rf"(?P<whole>{thousands}{lakhs}|[0-9]+)(?:[{mark}](?P<fraction>[0-9]+))?"
        rf"(?P<after>(?: ?[%{CURRENCIES}])?[-)]?)"
    )
