"""Numbers as people and spreadsheets spell them."""

import re
import unicodedata
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

MARKS = (".", ",")
CURRENCIES = "$€£¥₹₩₽"
# Among numbers or dates these can only mean "no value". Among words they are levels, as in R.
MISSING_MARKERS = frozenset(
    {"na", "n/a", "n.a.", "nan", "null", "nil", "missing", "-", "--", "–", "—", ".", "?", "\\n"}
    | {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
)
# As numbers these would lose something: 007, a telephone's +44..., digits past a double's 15.
CODE = r"^(?:0\d+|\+\d{8,}|-?\d{16,})$"

_ACCOUNTING_ZERO = re.compile(rf"[{CURRENCIES}] *- *\?*|- *[{CURRENCIES}]")
_NOT_FINITE = re.compile(r"[-+]?(?:inf|infinity|nan)", re.IGNORECASE | re.ASCII)
_LOOKALIKES = str.maketrans({"−": "-", "–": "-", "’": "'"})


def parse_number(cell: str, mark: str) -> float | None:
    """Return the number in a cell whose decimal mark is `mark`, or None if there is none."""
    if _plain(mark).fullmatch(cell) or _NOT_FINITE.fullmatch(cell):
        return float(cell.replace(mark, "."))
    if not cell.isascii():
        if any(sign.isdigit() and not sign.isdecimal() for sign in cell):
            return None  # normalising would turn 10² into 102
        cell = unicodedata.normalize("NFKC", cell).translate(_LOOKALIKES)
    if _ACCOUNTING_ZERO.fullmatch(cell):
        return 0.0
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


def parse_plain(cells: pa.ChunkedArray, mark: str | None) -> np.ndarray | None:
    """Convert at once cells of bare digits and `mark`, as in most large files.

    Other cells give None or `pa.ArrowInvalid`.
    """
    if mark == ",":
        if matches(cells, r"\."):
            return None
        cells = pc.replace_substring(cells, ",", ".")
    values = cells.cast(pa.float64() if mark else pa.int64()).to_numpy()
    # Codes are rare, so quick comparisons pick the cells to look at.
    if max(np.fmax.reduce(values, initial=0), -np.fmin.reduce(values, initial=0)) < 1e7:
        cells = cells.filter(pc.and_(pc.less(cells, "1"), pc.greater_equal(cells, "00")))
    return None if matches(cells, f"{CODE}|^0[xX]") else whole_if_possible(values)


def matches(cells: pa.ChunkedArray, pattern: str) -> bool:
    """Tell whether any cell matches. If one does, it is usually among the first."""
    parts = (cells[:100], cells)
    return any(pc.any(pc.match_substring_regex(part, pattern)).as_py() for part in parts)


def whole_if_possible(values: np.ndarray) -> np.ndarray:
    """Return whole numbers as integers, so that 12 and 12.0 are read alike."""
    with np.errstate(invalid="ignore"):
        parts = (values[:100], values)
        is_whole = values.dtype.kind == "i" or all((p.astype(np.int64) == p).all() for p in parts)
    return np.require(values, np.int64 if is_whole else None, "W")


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
