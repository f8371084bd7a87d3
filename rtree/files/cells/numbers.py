"""Numbers as people and spreadsheets spell them."""

import math
import re
import unicodedata
from functools import cache

MARKS = (".", ",")
CURRENCIES = "$€£¥₹₩₽"
# Among numbers or dates these can only mean "no value". Among words they are levels, as in R.
MISSING_MARKERS = frozenset(
    {"na", "n/a", "n.a.", "nan", "null", "nil", "missing", "-", "--", "–", "—", ".", "?", "\\n"}
    | {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
)
# As numbers these would lose something: 007, a telephone's +44..., digits past a double's 15.
CODE = r"^(?:0\d+|0[xX].*|\+\d{8,}|-?\d{16,})$"
# Cells that prove the decimal mark. 1,5 and 0,500 and 1.000.000 prove the comma; 1,500 proves none.
SHOWS_MARK = {
    mark: rf"(?:^\D*(?:0\d*)?|\d{{4}}|\d[{other} ']\d{{3}})[{mark}]\d"
    rf"|\d[{mark}](?:\d\d?(?:[^\d.,]|$)|\d{{4}}|\d+[eE])|\d[{other}]\d+[{other}]\d"
    for mark, other in (MARKS, MARKS[::-1])
}
_ACCOUNTING_ZERO = re.compile(rf"[{CURRENCIES}] *- *\?*|- *[{CURRENCIES}]")
_LOOKALIKES = str.maketrans({"−": "-", "–": "-", "’": "'"})


def parse_number(cell: str, mark: str) -> float:
    """Return the number in a cell whose decimal mark is `mark`, or NaN if there is none."""
    plain, dressed = _patterns(mark)
    if plain.fullmatch(cell):
        return float(cell.replace(mark, "."))
    if not any(sign.isdigit() and not sign.isdecimal() for sign in cell):  # 10² is not 102
        cell = unicodedata.normalize("NFKC", cell).translate(_LOOKALIKES)
    if not (found := dressed.fullmatch(cell)):
        return 0.0 if _ACCOUNTING_ZERO.fullmatch(cell) else math.nan
    whole, exponent = re.sub("[^0-9]", "", found["whole"]), "e-2" * ("%" in cell)
    signs = re.sub(f"[ %{CURRENCIES}]", "", found["before"] + found["after"])
    factor = {"": 1, "+": 1, "-": -1, "()": -1}.get(signs, math.nan)
    return factor * float(f"{whole}.{found['fraction'] or 0}{exponent}")


def is_number(cell: str) -> bool:
    return not (math.isnan(parse_number(cell, ".")) and math.isnan(parse_number(cell, ",")))


@cache
def _patterns(mark: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Match a plain number, and one with thousands marks, a currency, % or brackets."""
    plain = rf"[-+]?(?:(?:\d+(?:[{mark}]\d*)?|[{mark}]\d+)(?:e[-+]?\d+)?|inf|infinity)"
    other = "," if mark == "." else "."
    thousands = rf"[1-9]\d{{0,2}}(?P<group>[{other} '])\d{{3}}(?:(?P=group)\d{{3}})*"
    lakhs = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if mark == "." else ""
    dressed = (
        rf"(?P<before>[-+(]?(?:[{CURRENCIES}] *[-(]?)?)(?P<whole>{thousands}{lakhs}|\d+)"
        rf"(?:[{mark}](?P<fraction>\d+))?(?P<after>(?: ?[%{CURRENCIES}])?[-)]?)"
    )
    return re.compile(plain, re.ASCII | re.IGNORECASE), re.compile(dressed, re.ASCII)
