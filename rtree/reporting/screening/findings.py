"""A line of the page's data checks."""

from typing import NamedTuple

# The checks that other code looks for.
IDENTIFIER = "Identifier"
LEAK = "Likely leak"
MISSING = "Missing values"
COPIES = "Duplicate rows"
REPEATS = "Repeated customers"

LEFT_OUT = "Left out of the models."


class Finding(NamedTuple):
    check: str
    column: str  # empty if it is about rows
    detail: str
    action: str
