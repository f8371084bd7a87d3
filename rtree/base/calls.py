"""What a call looked like from the caller's side."""

import json
from collections import ChainMap
from numbers import Real
from typing import Any

import numpy as np

from rtree.base.errors import calling_frame

LONGEST_SPELLED_VALUE = 100


def caller_variables() -> ChainMap[str, Any]:
    """Return the variables that the user's calling code can see."""
    frame, _ = calling_frame()
    return ChainMap(dict(frame.f_locals), frame.f_globals)


def describe_call(function: str, **arguments: object) -> str:
    """Rebuild a call as R echoes it: ``rpart(formula = y ~ ., data = train)``.

    Arguments that are None are left out. Frames and arrays appear under the name of the
    caller's variable, never by content, so a printed or saved call holds no data.
    """
    spelled = (
        f"{name} = {value if name == 'formula' else _spell(value)}"
        for name, value in arguments.items()
        if value is not None
    )
    return f"{function}({', '.join(spelled)})"


def _spell(value: object) -> str:
    if isinstance(value, bool | np.bool_):
        return str(value).upper()
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, Real):
        return str(value)
    if isinstance(value, dict | list | tuple) and len(value) <= 10:
        text = repr(value)
        if len(text) <= LONGEST_SPELLED_VALUE:
            return text
    scopes = reversed(caller_variables().maps)
    names = (name for scope in scopes for name, held in scope.items() if held is value)
    unnamed = getattr(value, "__name__", None) if callable(value) else None
    return next((name for name in names if name[0] != "_"), unnamed or f"<{type(value).__name__}>")
