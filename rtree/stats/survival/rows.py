"""The rows of a formula whose response is `Surv(time, status)`, and their groups."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.base.errors import DataError, FormulaError, LimitError
from rtree.formulas.terms import Formula, FormulaLike, formula_text
from rtree.frame.model_frame import ModelFrame, linear_model_frame
from rtree.frame.na_actions import na_omit
from rtree.rcompat.number_format import format_number
from rtree.trees.survival import RiskTable, with_ties_restored

MOST_CELLS = 100_000_000  # groups × times of events


def timed_rows(formula: FormulaLike, data: Any, subset: Any) -> tuple[Formula, ModelFrame]:
    """Return the terms and the complete rows, with times that differ by rounding made equal."""
    parsed, rows = linear_model_frame(formula_text(formula), data, None, subset, na_omit, None)
    if rows.response.kind != "surv" or rows.y.shape[1] != 2:
        raise DataError(f"The response must be Surv(time, status), not {rows.response.name}.")
    if parsed.offsets:
        raise FormulaError(f"{parsed.text!r} has an offset, which cannot be used here.")
    time, status = rows.y.T
    return parsed, replace(rows, y=np.column_stack([with_ties_restored(time), status]))


class Groups(NamedTuple):
    """A group for each combination of the predictors that occurs."""

    labels: list[str]
    codes: Ints  # by row
    times: Floats  # of the events
    events: Floats  # [group, time]
    at_risk: Floats  # likewise


def grouped(rows: ModelFrame) -> Groups:
    values, codes = np.zeros((0, 1)), np.zeros(len(rows.y), np.intp)
    for column in rows.x:  # Quicker than np.unique along an axis.
        distinct, own = np.unique(column, return_inverse=True)
        kinds, codes = np.unique(codes * len(distinct) + own, return_inverse=True)
        values = np.vstack([values[:, kinds // len(distinct)], distinct[kinds % len(distinct)]])
    # As in R, the only group has no label.
    labels = [
        ", ".join(
            f"{own.name}={own.labels[int(value)] if own.labels else format_number(value, 15)}"
            for own, value in zip(rows.schema.predictors, group, strict=True)
        )
        * (values.shape[1] > 1)
        for group in values.T.tolist()
    ]
    table = RiskTable.of(rows.y, None, codes, len(labels))
    if len(labels) * max(len(table.times), len(labels)) > MOST_CELLS:
        raise LimitError(f"{len(labels):,} groups are too many. Cut numbers into a few ranges.")
    events, leaving = np.zeros((2, len(labels), len(table.times)))
    events[table.nodes, table.steps] = table.events
    leaving[table.nodes, table.steps] = table.leaving
    return Groups(labels, codes, table.times, events, leaving[:, ::-1].cumsum(axis=1)[:, ::-1])
