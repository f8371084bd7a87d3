"""R's operators on columns. A missing value stays missing unless the other side decides."""

from collections.abc import Callable

import numpy as np

from rtree.base.arrays import Floats
from rtree.base.errors import DataError, FormulaError, LimitError
from rtree.base.limits import MAX_LEVELS
from rtree.base.messages import listing
from rtree.columns.coercion import as_labels, conform, match_labels
from rtree.columns.column import SECONDS_PER_DAY, Column
from rtree.columns.levels import spelled_like
from rtree.rcompat.collation import collate

DATES = ("date", "datetime")
CONSTANTS = {
    **dict.fromkeys(["TRUE", "True", "T"], Column(np.ones(1), "logical")),
    **dict.fromkeys(["FALSE", "False", "F"], Column(np.zeros(1), "logical")),
    "NA": Column(np.array([np.nan]), "logical"),
    **dict.fromkeys(["NaN", "np.nan"], Column(np.array([np.nan]))),
    **dict.fromkeys(["Inf", "np.inf"], Column(np.array([np.inf]))),
    **dict.fromkeys(["pi", "np.pi"], Column(np.array([np.pi]))),
    "NULL": Column(np.empty(0)),
}
ARITHMETIC: dict[str, Callable[[Floats, Floats], Floats]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": lambda base, power: np.where(power == 2, base * base, np.power(base, power)),
    "%%": np.mod,
    "%/%": np.floor_divide,
}
COMPARISONS = {
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "==": np.equal,
    "!=": np.not_equal,
}


def numbers(column: Column) -> Floats:
    if column.has_levels:
        raise DataError(
            f"numbers are needed, not levels such as {listing(column.levels[:2])}. "
            "Convert the column, or compare it with == or %in%."
        )
    return column.values


def single_number(column: Column, name: str) -> float:
    if numbers(column).shape != (1,) or not np.isfinite(column.values[0]):
        raise FormulaError(f"{name} must be one finite number.")
    return float(column.values[0])


def logical(truth: np.ndarray, *operands: Floats) -> Column:
    """Return `truth` as a column that is missing wherever an operand is."""
    values = truth.astype(np.float64)
    for operand in operands:
        values = np.where(np.isnan(operand), np.nan, values)
    return Column(values, "logical")


def check_lengths(*columns: Column) -> None:
    """Refuse to recycle anything but a single value: a row's result would depend on its place."""
    lengths = {column.values.shape[-1] for column in columns} - {1}
    widths = {len(column.values) for column in columns if column.values.ndim == 2} - {1}
    if len(lengths) > 1 or len(widths) > 1:
        raise DataError(
            f"the lengths {sorted(lengths if len(lengths) > 1 else widths)} do not match. "
            "Give one value, or one for each row; to test against several values, use %in%."
        )


def in_common_levels(*columns: Column) -> tuple[list[Floats], tuple[str, ...]]:
    """Code several columns by one set of labels."""
    labelled = [as_labels(column) for column in columns]
    levels = tuple(dict.fromkeys(label for column in labelled for label in column.levels))
    return [column.per_level(match_labels(column.levels, levels)) for column in labelled], levels


def apply_unary(operator: str, operand: Column) -> Column:
    if operator == "~":
        raise FormulaError("a formula has only one ~.")
    values = numbers(operand)
    if operator == "!":
        return logical(values == 0, values)
    return Column(-values if operator == "-" else values)


def apply_binary(operator: str, left: Column, right: Column) -> Column:
    if operator == "~":
        raise FormulaError("a formula has only one ~.")
    if operator == ":":
        return stepped(single_number(left, "each end"), single_number(right, "each end"))
    if operator == "%in%":
        (values, table) = _comparable(left, right, by_order=False)
        return logical(np.isin(values, table) | (np.isnan(values) & np.isnan(table).any()))
    check_lengths(left, right)
    if operator in COMPARISONS:
        first, second = _comparable(left, right, by_order=operator not in ("==", "!="))
        return logical(COMPARISONS[operator](first, second), first, second)
    if operator in ARITHMETIC:
        return _calculate(operator, left, right)
    first, second = numbers(left), numbers(right)
    # One false decides an "and", and one true an "or", whatever the other side is.
    if operator[0] == "&":
        decided, verdict = (first == 0) | (second == 0), 0.0
    else:
        decided, verdict = (np.abs(first) > 0) | (np.abs(second) > 0), 1.0
    otherwise = np.where(np.isnan(first) | np.isnan(second), np.nan, 1 - verdict)
    return Column(np.where(decided, verdict, otherwise), "logical")


def _calculate(operator: str, left: Column, right: Column) -> Column:
    sides, compute = (left, right), ARITHMETIC[operator]
    dated = [side for side in sides if side.kind in DATES]
    if len(dated) == 2:
        # A difference is in days, whichever unit each side is kept in.
        days = compute(*_in_seconds(left, right)) / SECONDS_PER_DAY
        return Column(days, held_as="duration")
    if dated and operator in "+-":
        per_day = SECONDS_PER_DAY if dated[0].kind == "datetime" else 1
        scaled = (numbers(side) * (per_day if side.held_as == "duration" else 1) for side in sides)
        return Column(compute(*scaled), dated[0].kind, held_as=dated[0].held_as)
    n_durations = sum(side.held_as == "duration" for side in sides)
    is_duration = n_durations and (operator in "+-" or (operator in "*/" and n_durations == 1))
    values = compute(numbers(left), numbers(right))
    return Column(values, held_as="duration" if is_duration else "")


def _in_seconds(*sides: Column) -> list[Floats]:
    """Return times on one scale. Dates, and text without an offset, count as UTC."""
    if {side.held_as for side in sides if side.kind == "datetime"} >= {"zoned_time", "naive_time"}:
        raise DataError("only one side has a time zone. Give the other one with .dt.tz_localize().")
    return [conform(side, "datetime", "a date").values for side in sides]


def _comparable(left: Column, right: Column, by_order: bool) -> list[Floats]:
    sides = (left, right)
    if any(side.kind in DATES for side in sides) and all(side.kind != "numeric" for side in sides):
        return _in_seconds(left, right)
    if not (left.has_levels or right.has_levels):
        return [left.values, right.values]
    sides = left, right = spelled_like(left, right), spelled_like(right, left)
    if not by_order:
        return in_common_levels(left, right)[0]
    ranking = next((side.levels for side in sides if side.ordered), None)
    if ranking is None:
        if left.kind != "text" or right.kind != "text":
            raise DataError("these levels have no order. Use ==, %in% or an ordered Categorical.")
        ranking = tuple(collate(list({*left.levels, *right.levels})))
    labelled = [as_labels(side) for side in sides]
    if unknown := [label for side in labelled for label in side.levels if label not in ranking]:
        raise DataError(f"{listing(unknown)} is not among the levels {listing(ranking)}.")
    return [side.per_level(match_labels(side.levels, ranking)) for side in labelled]


def stepped(first: float, last: float, step: float | None = None) -> Column:
    """Return R's ``seq(first, last, step)``."""
    step = (1.0 if last >= first else -1.0) if step is None else step
    if step == 0 or (last - first) / step < 0:
        raise FormulaError("the step does not lead from the start to the end.")
    if (last - first) / step >= MAX_LEVELS:
        raise LimitError(f"a sequence may have up to {MAX_LEVELS:,} values. Use < and > instead.")
    # The allowance keeps a last value that rounding has put just past the end.
    values = first + step * np.arange(int((last - first) / step + 1e-10) + 1)
    return Column(np.minimum(values, last) if step > 0 else np.maximum(values, last))
