"""Dates as people and spreadsheets spell them."""

import re
from typing import NamedTuple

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


class Date(NamedTuple):
    year: str  # of two digits or four
    month: int
    day: int
    is_unordered: bool  # whether the month and the day may be the other way round
    time: str
    zone: str

    @property
    def shows_dayfirst(self) -> bool | None:
        """31/01/2024 shows that the day is first, and 02/01/2024 nothing."""
        is_shown = self.is_unordered and min(self.month, self.day) <= 12 < max(self.month, self.day)
        return self.month > 12 if is_shown else None

    @property
    def is_ambiguous(self) -> bool:
        return self.is_unordered and self.month != self.day and max(self.month, self.day) <= 12

    def as_iso(self, dayfirst: bool | None, earliest_year: int) -> str:
        year, month, day = int(self.year), self.month, self.day
        if len(self.year) == 2:
            year = earliest_year + (year - earliest_year) % 100
        if self.is_unordered and dayfirst:
            month, day = day, month
        return f"{year:04}-{month:02}-{day:02}T{self.time}{self.zone}"


def parse_date(cell: str) -> Date | None:
    parts = next((found.groupdict() for s in _SPELLINGS if (found := s.fullmatch(cell))), None)
    if parts is None or parts.get("name", "may").lower() not in _MONTHS:
        return None
    month = parts.get("first") or parts.get("month") or _MONTHS[parts["name"].lower()]
    hour = int(parts["hour"] or 0)
    if parts["half"]:
        hour = hour % 12 + 12 * (parts["half"].upper() == "PM")
    day, time = parts.get("second") or parts["day"], f"{hour:02}{parts['minutes'] or ':00'}"
    zone = (parts["zone"] or "").upper().replace("UTC", "Z")
    return Date(parts["year"], int(month), int(day), "first" in parts, time, zone)
