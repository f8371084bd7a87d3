"""Dates as people and spreadsheets spell them."""

import re

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_NAME = rf"(?P<name>{'|'.join(_MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_TIME = (
    r"(?:(?:T|,? )(?P<hour>\d\d?)(?P<minutes>:\d\d(?::\d\d(?:\.\d+)?)?) ?(?P<half>[AP]M)?"
    r" ?(?P<zone>Z|UTC|[-+]\d\d(?::?\d\d)?)?)?"
)
_SPELLINGS = [
    re.compile(spelling + _TIME, re.IGNORECASE | re.ASCII)
    for spelling in (
        r"(?P<year>\d{4})[-/.年](?P<month>\d\d?)[-/.月](?P<day>\d\d?)日?",
        rf"(?P<first>\d\d?)/(?P<second>\d\d?)/{_YEAR}",
        r"(?P<first>\d\d?)-(?P<second>\d\d?)-(?P<year>\d{4})",
        r"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?(?P<year>\d{4})",
        r"(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>\d\d)",  # but 1.2.10 is a version
        rf"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[- /]?{_NAME}\.?,?[- /]?{_YEAR}",
        rf"{_NAME}\.? (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{{4}})",
    )
]
# Cells that prove whether the day comes first.
SHOWS_DAYFIRST = {
    True: r"^(?:1[3-9]|[23]\d)[-/](?:0?\d|1[0-2])[-/]\d\d",
    False: r"^(?:0?\d|1[0-2])[-/](?:1[3-9]|[23]\d)[-/]\d\d",
}


def date_parts(cell: str) -> dict[str, str]:
    """Return the fields of a date by their names above, or none if the cell is no date."""
    return next((found.groupdict("") for own in _SPELLINGS if (found := own.fullmatch(cell))), {})


def as_iso(parts: dict[str, str], dayfirst: bool, earliest_year: int) -> str:
    year, hour = int(parts["year"]), int(parts["hour"] or 0)
    if len(parts["year"]) == 2:
        year = earliest_year + (year - earliest_year) % 100
    if parts["half"]:
        hour = hour % 12 + 12 * (parts["half"].upper() == "PM")
    if "first" in parts:
        month, day = (parts["first"], parts["second"])[:: -1 if dayfirst else 1]
    else:
        month = parts.get("month") or str(_MONTHS.index(parts["name"].lower()) + 1)
        day = parts["day"]
    time = f"{hour:02}{parts['minutes'] or ':00'}{parts['zone'].upper().replace('UTC', 'Z')}"
    return f"{year:04}-{month:0>2}-{day:0>2}T{time}"
