"""The arguments that a fit was made with: to print its call, and to fit it again."""

import ast
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from numbers import Real
from pathlib import PurePath
from typing import Any, Self

import numpy as np
import pandas as pd

from rtree.base.caller import caller_variables
from rtree.base.errors import ArgumentError

# Arguments that can hold something about each row, whichever learner takes them.
BY_ROW = frozenset(
    {"data", "x", "y", "weights", "subset", "strata", "offset", "xval"}
    | {"validation", "xtest", "ytest", "group"}
)
# Arguments that can be a dict by predictor.
BY_VARIABLE = ("contrasts", "cost", "var_monotone")
# These never change a result, so a call does not show them.
UNSHOWN = frozenset({"n_jobs", "executor"})
LONGEST_SPELLED_VALUE = 100
R_CONSTANTS = {"TRUE": True, "FALSE": False, "NULL": None}
_TOKEN = re.compile(r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|`[^`]*+`|[][(){},]""", re.DOTALL)


@dataclass(frozen=True, eq=False)
class Arguments:
    """Those that differ from the learner's defaults. Frames and vectors are held by reference."""

    values: dict[str, Any]
    # As the call shows them. One that is here but not in `values` was not saved.
    spellings: dict[str, str]

    @classmethod
    def of(cls, values: dict[str, Any]) -> Self:
        spellings = {name: _spell(name, v) for name, v in values.items() if name not in UNSHOWN}
        by_reference = BY_ROW | UNSHOWN
        return cls(
            {name: v if name in by_reference else deepcopy(v) for name, v in values.items()},
            spellings,
        )

    @classmethod
    def from_call(cls, call: str, formula: str) -> Self:
        """Recover the constants of a printed call, for a fit that has nothing else."""
        spellings = {}
        for argument in _split_arguments(call):
            name, _, text = argument.partition("=")
            spellings[name.strip().replace(".", "_")] = text.strip()
        values: dict[str, Any] = {}
        for name, text in spellings.items():
            if len(text) <= LONGEST_SPELLED_VALUE:
                with suppress(ValueError, TypeError, SyntaxError):
                    values[name] = _constant(text)
        if formula:
            values["formula"] = formula
        return cls(values, {name: text for name, text in spellings.items() if name not in UNSHOWN})

    def as_call(self, function: str) -> str:
        """Spell the call as R echoes it: ``rpart(formula = y ~ ., data = train)``."""
        return (
            f"{function}({', '.join(f'{name} = {text}' for name, text in self.spellings.items())})"
        )

    @property
    def unsaved(self) -> list[str]:
        return [name for name in self.spellings if name not in self.values]

    def without_rows(self) -> "Arguments":
        """Keep the values that say nothing about single rows, as plain data."""
        kept = {}
        for name, value in self.values.items():
            # A path is not kept either: whoever loads the model chooses what it reads.
            if name not in UNSHOWN and name not in ("data", "validation", "xtest"):
                with suppress(_NotPlain):
                    kept[name] = _plain(value, name in BY_ROW)
        return Arguments(kept, self.spellings)

    def __reduce__(self) -> tuple[Any, ...]:
        # The user's table has columns that the model never read, and an executor cannot be pickled.
        return Arguments, (self.without_rows().values, self.spellings)

    def __deepcopy__(self, memo: Any) -> Self:
        return self


class _NotPlain(Exception):
    pass


def _plain(value: Any, is_by_row: bool = False) -> Any:
    """Return a value as scalars, tuples and dicts that mean the same to a learner."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, str | int | float):
        return value
    if is_by_row:
        raise _NotPlain
    if callable(value) and getattr(value, "__name__", "").startswith("na_"):
        return value.__name__
    if isinstance(value, pd.DataFrame):
        is_labelled = not isinstance(value.index, pd.RangeIndex)
        value = value.stack() if is_labelled else value.to_numpy()
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping | pd.Series):
        return {_plain(key): _plain(item, key in BY_ROW) for key, item in value.items()}
    if isinstance(value, list | tuple | range | np.ndarray):
        return tuple(map(_plain, value))
    raise _NotPlain


def _constant(text: str) -> Any:
    if text.startswith(("na.", "na_")):
        return text
    if text in R_CONSTANTS:
        return R_CONSTANTS[text]
    return ast.literal_eval(re.sub(r"^(\d+)L$", r"\1", text))


def _split_arguments(call: str) -> list[str]:
    """Cut what stands between a call's brackets at the commas outside all others."""
    depth, starts, stops = 0, [], []
    for token in _TOKEN.finditer(call):
        depth -= token[0] in ")]}"
        if (token[0], depth) in ((",", 1), (")", 0)):
            stops.append(token.start())
        depth += token[0] in "([{"
        if (token[0], depth) in ((",", 1), ("(", 1)):
            starts.append(token.end())
    return [call[start:stop] for start, stop in zip(starts, stops, strict=False) if start < stop]


def _spell(name: str, value: object) -> str:
    """Frames and vectors of rows appear under the caller's name for them, never by content."""
    if name == "formula":
        return str(value)
    if value is None:
        return "NULL"
    if isinstance(value, bool | np.bool_):
        return str(value).upper()
    if isinstance(value, str | PurePath):
        return json.dumps(str(value), ensure_ascii=False)
    if isinstance(value, Real):
        return str(value)
    if isinstance(value, dict | list | tuple) and len(value) <= 10 and name not in BY_ROW:
        text = repr(value)
        if len(text) <= LONGEST_SPELLED_VALUE:
            return text
    unnamed = getattr(value, "__name__", None) if callable(value) else None
    return callers_name(value) or unnamed or f"<{type(value).__name__}>"


def callers_name(value: object) -> str | None:
    """Return the name of a variable in which the user's code holds `value`."""
    scopes = reversed(caller_variables().maps)
    names = (known for scope in scopes for known, held in scope.items() if held is value)
    return next((known for known in names if known[0] != "_"), None)


def control_arguments(
    control: object, direct: dict[str, Any], kind: type[Any], function: str
) -> dict[str, Any]:
    """Return the arguments for `function`, such as `rpart_control`, whose result is a `kind`.

    They are given either together in `control` or in `direct`, where None stands for a default.
    """
    given = {name: value for name, value in direct.items() if value is not None}
    if control is None:
        return given
    if given:
        raise ArgumentError(
            f"Both control= and {', '.join(given)}= were given, and R would ignore the latter. "
            "Put all controls in control=, or give them all directly."
        )
    settings = control._asdict() if isinstance(control, kind) else control
    if not isinstance(settings, Mapping):
        raise ArgumentError(f"control must come from {function}() or be a dict, not {control!r}.")
    return {str(name): value for name, value in settings.items()}
