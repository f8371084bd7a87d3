"""What a model expects of a file of new data."""

import json
import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from rtree.base.errors import ArgumentError, FileError
from rtree.base.messages import suggest
from rtree.columns.column import Column as Fitted
from rtree.columns.levels import fold
from rtree.files.cells.options import CsvOptions
from rtree.formulas.scope import NO_ROWS
from rtree.formulas.syntax import names_in
from rtree.frame.schema import Schema, node_of
from rtree.models.fit import Fit

# The options that no file shows by itself. A model keeps them as JSON.
INHERITED = ("encoding", "earliest_year", "quote", "header", "na_strings")


class Expected(NamedTuple):
    """What a model says of a file: the types of its columns, and how its training file was read."""

    inputs: Mapping[str, Fitted] = {}
    file_format: Mapping[str, Any] = {}
    renamed: Mapping[str, str] = {}  # by the user: headers, and the names that they stand for

    def has_level(self, name: str, level: str) -> bool:
        return name in self.inputs and level in self.inputs[name].levels

    def inherit(self, options: CsvOptions) -> CsvOptions:
        """Fill the options that are left open with those of the training file."""
        inherited = json.loads(self.file_format.get("options", "{}"))
        return replace(
            options, **{n: inherited.get(n) for n in INHERITED if getattr(options, n) is None}
        )

    def names(self, headers: Collection[str]) -> list[str]:
        """Spell the headers as the model does: Monthly Fee may be MONTHLY_FEE or monthlyFee."""
        for header in self.renamed.keys() - set(headers):
            raise ArgumentError(f"The file has no column {header!r}.{suggest(header, headers)}")
        given = [self.renamed.get(header, header) for header in headers]
        absent = {_letters(name): name for name in sorted(self.inputs.keys() - set(given))}
        found: dict[str, str] = {}
        for header, name in zip(headers, given, strict=True):
            name = name if name in self.inputs else absent.get(_letters(name), name)
            if found.setdefault(name, header) != header:
                raise FileError(
                    f"Both {found[name]!r} and {header!r} could be {name!r}. Rename one."
                )
        return list(found)

    def adapted(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Hold times as the training file did. A blank that is no level becomes missing."""
        for name in frame.columns.intersection(list(self.inputs)):
            values = frame[name]
            if f"zone of {name}" in self.file_format and getattr(values.dtype, "tz", None):
                frame[name] = values.dt.tz_convert(None)
            elif values.dtype.kind == "O" and self.inputs[name].levels:
                is_blank = values.isin([] if self.has_level(name, "") else [""])
                frame[name] = values.mask(is_blank) if is_blank.any() else values
        return frame


def _letters(name: str) -> str:
    """Drop the signs between words, but not those that keep q1_1 apart from q11."""
    return re.sub(r"(?<!\d)\.|\.(?!\d)", "", re.sub(r"[ ._-]+", ".", fold(name)))


def expected_by(fit: object) -> Expected:
    """Return what a fit expects of its predictors, its outcome and its rows' worth."""
    if fit is None:
        return Expected()
    if not isinstance(fit, Fit | Schema):
        raise ArgumentError(f"like must be a fitted model, not a {type(fit).__name__}.")
    schema = fit.schema if isinstance(fit, Fit) else fit
    others, response = {}, schema.response
    if response and response.levels and not response.expression:
        kind: Any = "logical" if set(map(type, response.originals)) == {bool} else "factor"
        others[response.name] = Fitted(NO_ROWS, kind, response.levels, False, response.originals)
    if isinstance(fit, Fit) and (name := value_column(fit)):
        others[name] = Fitted(NO_ROWS)
    as_text = dict.fromkeys(_long_integer_columns(schema), Fitted(NO_ROWS, "text"))
    return Expected(others | schema.inputs | as_text, schema.file_format)


def value_column(fit: Fit) -> str | None:
    return fit.policy.stakes.value if fit.policy and fit.policy.stakes else None


def _long_integer_columns(schema: Schema) -> list[str]:
    """Return the columns that a term makes levels of, and that would lose digits as numbers."""
    inputs = schema.memory.inputs
    return [
        name
        for own in schema.predictors
        if own.expression and any(re.search(r"\d{16}", level) for level in own.levels)
        for name in names_in(node_of(own))
        if name in inputs and inputs[name].held_as == "integer"
    ]
