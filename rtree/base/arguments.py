"""Checks on the arguments of public functions."""

import inspect
import math
from collections.abc import Callable, Collection
from functools import wraps
from numbers import Real
from typing import ParamSpec, TypeVar

import numpy as np

from rtree.base.errors import ArgumentError, UnknownArgumentError
from rtree.base.messages import suggest, suggest_or_list

Params = ParamSpec("Params")
Result = TypeVar("Result")


def checked(function: Callable[Params, Result]) -> Callable[Params, Result]:
    """Make a public function answer an unknown keyword with the nearest one that it has."""
    parameters = inspect.signature(function).parameters
    known = dict.fromkeys(name for name in parameters if name != "self")

    @wraps(function)
    def with_known_keywords(*args: Params.args, **kwargs: Params.kwargs) -> Result:
        for name in kwargs:
            if name not in known:
                hint = suggest_or_list(name, known)
                raise UnknownArgumentError(f"{function.__name__}() has no argument {name!r}.{hint}")
        return function(*args, **kwargs)

    return with_known_keywords


def check_choice(name: str, value: object, choices: Collection[str]) -> str:
    """Return `value` if it is one of `choices`."""
    if isinstance(value, str) and value in choices:
        return value
    listed = ", ".join(map(repr, choices))
    raise ArgumentError(
        f"{name} must be one of {listed}, not {value!r}.{suggest(str(value), choices)}"
    )


def check_number(name: str, value: object, low: float = -math.inf, high: float = math.inf) -> float:
    """Return `value` as a float if it is a finite number from `low` to `high`."""
    if not isinstance(value, Real) or isinstance(value, bool) or not _is_finite(value):
        raise ArgumentError(f"{name} must be a finite number, not {value!r}.")
    if float(value) < low:
        raise ArgumentError(f"{name} must be at least {low}, not {value}.")
    if float(value) > high:
        raise ArgumentError(f"{name} must be at most {high}, not {value}.")
    return float(value)


def _is_finite(value: Real) -> bool:
    try:
        return math.isfinite(value)
    except OverflowError:  # an integer that is too large for a float
        return False


def check_count(name: str, value: object, low: int = 0, high: int = 2**31 - 1) -> int:
    """Return `value` as an int if it is a whole number from `low` to `high`."""
    number = check_number(name, value, low, high)
    if not number.is_integer():
        raise ArgumentError(f"{name} must be a whole number, not {value}.")
    return int(number)


def check_flag(name: str, value: object) -> bool:
    """Return `value` as a bool. Text is refused, because "FALSE" would count as true."""
    if isinstance(value, int | np.integer | np.bool_) and value in (0, 1):
        return bool(value)
    raise ArgumentError(f"{name} must be True or False, not {value!r}.")
