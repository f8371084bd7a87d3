"""The variables of the code that called rtree."""

from collections import ChainMap
from typing import Any

from rtree.base.errors import calling_frame


def caller_variables() -> ChainMap[str, Any]:
    """Return the variables that the user's calling code can see."""
    frame, _ = calling_frame()
    return ChainMap(dict(frame.f_locals), frame.f_globals)
