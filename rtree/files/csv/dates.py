"""Dates as people and spreadsheets spell them."""

import re
from collections.abc import Sequence

import pandas as pd

_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    spelling: number
    for number, name in enumerate(_MONTH_NAMES.split(), start=1)
    for spelling in (name, name[:3], name[:4])
}
_TIME = (
    r"(?:(?:T|,? )(?P<hour>\d\d?)(?P<minutes>:\d\d(?::\d\d(?:\.\d+)?)?) ?(?P<half>[AP]M)?"
    r" ?(?P<zone>Z|UTC|[-+]\d\d(?::?\d\d)?)?)?"
)
_YEAR = r"(?P<year>\d{4}|\d\d)"
_SPELLINGS = [
    re.compile(spelling + _TIME, re.IGNORECASE | re.ASCII)
    for spelling in (
        r"(?P<year>\d{4})[-/.年](?P<month>\d\d?)[-/.月](?P<day>\d\d?)日?",
        rf"(?P<first>\d\d?)/(?P<second>\d\d?)/{_YEAR}",
        r"(?P<first>\d\d?)-(?P<second>\d\d?)-(?P<year>\d{4})",
        r"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?(?P<year>\d{4})",
        r"(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>\d\d)",  # but 1.2.10 is a version
        rf"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[- /]?(?P<name>[a-z]{{3,9}})\.?,?[- /]?{_YEAR}",
        r"(?P<name>[a-z]{3,9})\.? (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{4})",
    )
]
_ISO_WITHOUT_ZONE = re.compile(r"\d{4}-\d\d-\d\d(?:[T ][\d:.]+)?", re.ASCII)


def is_date(cell: str) -> bool:
    return _parts(cell) is not None


def orders_shown(cells: Sequence[str]) -> set[bool]:
    """Return the values of `dayfirst` that the cells prove: 31/01/2024 does, 02/01/2024 not."""
    shown = set()
    for first, second in filter(None, map(_unordered_pair, cells)):
        if min(first, second) <= 12 < max(first, second):
            shown.add(first > 12)
    return shown


def depends_on_order(cell: str) -> bool:
    pair = _unordered_pair(cell)
    return pair is not None and pair[0] != pair[1]


def are_iso_dates(cells: Sequence[str]) -> bool:
    """Tell whether the cells need no respelling, as in most large files."""
    if len(set(map(len, cells))) == 1 and _ISO_WITHOUT_ZONE.fullmatch(cells[0]):
        # Cells of one length that differ from the first only in their digits match as it does.
        to_zeros = str.maketrans("123456789", "0" * 9)
        return "".join(cells).translate(to_zeros) == cells[0].translate(to_zeros) * len(cells)
    return all(map(_ISO_WITHOUT_ZONE.fullmatch, cells))


def parse_iso_dates(cells: Sequence[str | None]) -> pd.DatetimeIndex:
    """Return the dates, with NaT where there is none. Times with a zone are given in UTC."""
    dates = pd.to_datetime(
        pd.Index(cells, dtype=object), format="ISO8601", errors="coerce", utc=True, cache=False
    )
    return dates.tz_localize(None)


def as_iso_date(cell: str, dayfirst: bool) -> str | None:
    parts = _parts(cell)
    if parts is None:
        return None
    if "first" in parts:
        day, month = (parts["first"], parts["second"])[:: 1 if dayfirst else -1]
    else:
        day, month = parts["day"], parts.get("month") or str(_MONTHS[parts["name"].lower()])
    year = parts["year"]
    if len(year) == 2:
        year = ("19" if year > "68" else "20") + year  # as R's %y
    hour = int(parts["hour"] or 0)
    if parts["half"]:
        hour = hour % 12 + 12 * (parts["half"].upper() == "PM")
    zone = (parts["zone"] or "").upper().replace("UTC", "Z")
    return f"{year}-{month:0>2}-{day:0>2}T{hour:02}{parts['minutes'] or ':00'}{zone}"


def _parts(cell: str) -> dict[str, str] | None:
    for spelling in _SPELLINGS:
        if found := spelling.fullmatch(cell):
            parts = found.groupdict()
            return parts if parts.get("name", "may").lower() in _MONTHS else None
    return None


def _unordered_pair(cell: str) -> tuple[int, int] | None:
    parts = _parts(cell)
    return (int(parts["first"]), int(parts["second"])) if parts and "first" in parts else None
