"""Observed classes and the predictions for them, matched row by row."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rtree.base.arrays import Flags, Floats, Ints
from rtree.base.errors import DataError, FormulaError, warn
from rtree.base.messages import counted, listing
from rtree.base.pairing import check_same_rows, name_of, row_labels
from rtree.base.score_events import event_of
from rtree.columns.coercion import as_factor, used_codes, without_blanks
from rtree.columns.column import Column, as_array, read_column
from rtree.formulas.scope import Scope
from rtree.formulas.terms import split_formula
from rtree.frame.response import ResponseMode, code_response
from rtree.frame.schema import Response
from rtree.rcompat.labels import label_of


class CallingConvention(NamedTuple):
    """How a package's function takes classes and scores."""

    classes: str  # the argument's name
    scores: str
    place: str  # of the classes among the arguments
    refuses_missing: bool


PROC = CallingConvention("response", "predictor", "first", refuses_missing=False)
ROCR = CallingConvention("labels", "predictions", "second", refuses_missing=True)


class Scored(NamedTuple):
    """The complete rows of a two-class outcome and its scores."""

    response: Response
    classes: Ints
    scores: Floats
    # The class that high scores stand for, if known from a column's name or a glm's predictions.
    named_class: int | None
    row_labels: pd.Index | None
    # Each class's column, if a table was given.
    by_class: dict[int, Floats] | None = None

    def favour(self, code: int) -> bool:
        """Say whether a class has a higher median score than the other."""
        own, other = self.scores[self.classes == code], self.scores[self.classes != code]
        return bool(np.median(own) > np.median(other))

    def warn_unless_pointing_to(self, code: int) -> None:
        """Warn if the scores seem meant for the other class than the one assumed."""
        if self.favour(1 - code):
            assumed, other = self.response.levels[code], self.response.levels[1 - code]
            warn(
                f"High scores are taken to mean {assumed!r}, but rows of {other!r} score higher. "
                "Name the class that high scores stand for with positive=."
            )

    def for_class(self, code: int) -> "Scored":
        """Use this class's column as the scores, if a table was given."""
        if self.by_class is None:
            return self
        return self._replace(scores=self.by_class[code], named_class=code)


def read_response(formula: str, scope: Scope, mode: ResponseMode) -> tuple[Response, Floats, Ints]:
    """Return a formula's response, its known values, and the positions of their rows."""
    node, _ = split_formula(formula)
    if node is None:
        raise FormulaError(f'The formula {formula!r} needs a response, as in "y ~ x".')
    column = scope.outcome(node)
    rows = np.flatnonzero(~np.isnan(np.atleast_2d(column.values)).any(axis=0))
    if not len(rows):
        raise DataError(f"data has no row in which the response of {formula!r} is known.")
    return *code_response(node, column, rows, mode), rows


def read_pair(**vectors: Any) -> list[Column]:
    """Read two vectors that describe the same rows."""
    columns = [read_column(as_array(vector, name), name) for name, vector in vectors.items()]
    first, second = vectors
    n_first, n_second = (len(column.values) for column in columns)
    if n_first != n_second:
        raise DataError(
            f"{first} has {counted(n_first, 'value')} and {second} has {n_second:,}. "
            "They must describe the same rows: predict on the rows that you compare with."
        )
    check_same_rows({name: row_labels(vector) for name, vector in vectors.items()})
    return list(map(without_blanks, columns))


def complete_pairs(first: Column, second: Column) -> Flags:
    """Flag the rows that have both values, and warn if any has not."""
    complete = ~(np.isnan(first.values) | np.isnan(second.values))
    if not complete.any():
        raise DataError("No row has both an observed class and a prediction.")
    if n_left_out := int(np.count_nonzero(~complete)):
        warn(
            f"Left out {counted(n_left_out, 'row')} of {len(complete):,} "
            "with a missing class or prediction."
        )
    return complete


def read_scored(response: Any, predictor: Any, call: CallingConvention = PROC) -> Scored:
    """Read a two-class outcome and its scores, or a table with a column of scores per class."""
    if isinstance(predictor, pd.DataFrame) and predictor.shape[1] > 1:
        return _read_table(response, predictor, call)
    observed, scores = read_pair(**{call.classes: response, call.scores: predictor})
    if scores.has_levels and not scores.ordered:
        raise DataError(
            f'{call.scores} holds classes, but a curve needs scores. Predict with type="prob", '
            f"and give the observed classes {call.place}."
        )
    if (
        call.refuses_missing
        and (rows := np.isnan([observed.values, scores.values]).any(axis=0)).any()
    ):
        raise DataError(
            f"{call.scores} or {call.classes} is missing in {counted(rows.sum(), 'row')}. "
            "Leave those rows out of both."
        )
    complete, name = complete_pairs(observed, scores), name_of(response, call.classes)
    if (count := len(pd.unique(observed.values[complete]))) != 2:
        raise DataError(
            f"{name} must have two classes, but has {count:,}. "
            f"Give the observed classes {call.place}; "
            'to set one class against the rest, pass a comparison such as y == "a".'
        )
    classes = as_factor(observed._replace(values=observed.values[complete]), name)
    label = event_of(predictor)
    is_class = label is not None and label_of(label) in classes.levels
    index = row_labels(predictor if row_labels(response) is None else response)
    return Scored(
        Response(name, classes.levels, originals=classes.originals, ordered=observed.ordered),
        classes.values.astype(np.int8),
        scores.values[complete],
        classes.levels.index(label_of(label)) if is_class else None,
        None if index is None else index[complete],
    )


def _read_table(response: Any, table: pd.DataFrame, call: CallingConvention) -> Scored:
    totals = table.sum(axis="columns", skipna=False, numeric_only=True)
    scored = read_scored(response, totals, call)
    columns = {label_of(label): column for label, column in table.items()}
    if not columns.keys() >= set(scored.response.levels):
        raise DataError(
            f"{call.scores} has the columns {listing(list(columns))}, which are not the classes "
            f"{listing(scored.response.levels)}. Pass one column of scores."
        )
    observed = without_blanks(read_column(as_array(response, "response"), "response"))
    complete = table.notna().all(axis="columns").to_numpy() & ~np.isnan(observed.values)
    by_class = {
        code: columns[label].to_numpy(np.float64, na_value=np.nan)[complete]
        for code, label in enumerate(scored.response.levels)
    }
    return scored._replace(by_class=by_class)


def rarer_class(classes: Ints | Floats) -> int:
    """Return the code of the rarer of two classes, or of the second if they are as common."""
    first, second = used_codes(classes.astype(np.float64))
    return first if 2 * np.count_nonzero(classes == first) < len(classes) else second
