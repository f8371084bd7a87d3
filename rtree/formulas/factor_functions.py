"""Formula functions that make or read levels. Each has the arguments of its namesake in R."""

from collections.abc import Callable
from itertools import pairwise, product
from math import prod

import numpy as np

from rtree.base.arrays import Floats
from rtree.base.errors import DataError, FormulaError
from rtree.base.messages import listing
from rtree.columns.coercion import (
    TRUTH,
    as_factor,
    as_labels,
    check_level_count,
    conform,
    parse_number,
    with_levels,
)
from rtree.columns.column import Column
from rtree.columns.levels import relabel, spelled_like
from rtree.formulas.number_functions import Remember, is_set, one_column, whole_number
from rtree.formulas.operators import check_lengths, in_common_levels, logical

MOST_BREAK_DIGITS = 12


def labels_of(column: Column) -> list[str]:
    """Spell a setting, such as ``c("low", "high")``."""
    column = as_labels(column)
    return [column.levels[int(code)] for code in column.values if not np.isnan(code)]


def concatenate(*columns: Column) -> Column:
    if any(column.has_levels for column in columns):
        codes, levels = in_common_levels(*columns)
        return Column(np.concatenate(codes), "text", levels)
    kinds = {column.kind for column in columns}
    values = np.concatenate([column.values.reshape(-1) for column in columns])
    return Column(values, kinds.pop() if len(kinds) == 1 else "numeric")


def if_else(test: Column, yes: Column, no: Column) -> Column:
    check_lengths(test, yes, no)
    truth = one_column(test)
    if yes.has_levels or no.has_levels:
        (first, second), levels = in_common_levels(yes, no)
        result = Column(truth, "text", levels)
    else:
        first, second = yes.values, no.values
        result = Column(truth, yes.kind if yes.kind == no.kind else "numeric")
    return result._replace(values=np.where(np.isnan(truth), np.nan, np.where(truth, first, second)))


def as_numeric(x: Column, *, remember: Remember) -> Column:
    if x.kind == "text":
        return Column(x.per_level(map(parse_number, x.levels)))
    if x.kind == "factor":
        levels = remember(lambda: Column(np.empty(0), "factor", x.levels)).levels
        return Column(with_levels(x, levels).values + 1)
    return Column(x.values)


def as_integer(x: Column, *, remember: Remember) -> Column:
    return Column(np.trunc(as_numeric(x, remember=remember).values), is_integer=True)


def as_logical(x: Column) -> Column:
    if x.has_levels:
        return Column(x.per_level(TRUTH.get(label, np.nan) for label in x.levels), "logical")
    return logical(x.values != 0, x.values)


def as_character(x: Column) -> Column:
    labelled = as_labels(x)
    return Column(labelled.values, "text", labelled.levels)


def as_date(x: Column) -> Column:
    days = x if x.kind == "numeric" else conform(x, "date", "the argument")
    return Column(np.floor(days.values), "date")


def to_factor(x: Column) -> Column:
    return x if x.kind == "factor" else drop_levels(x)


def drop_levels(x: Column) -> Column:
    return as_factor(x, "the factor")


def factor(
    x: Column,
    levels: Column | None = None,
    labels: Column | None = None,
    *,
    ordered: Column | None = None,
    remember: Remember,
) -> Column:
    is_ordered = is_set(ordered, x.ordered)
    if levels is not None:
        chosen = labels_of(spelled_like(levels, x))
        if len(set(chosen)) < len(chosen):
            raise FormulaError("levels repeats a value.")
        result = with_levels(as_labels(x), chosen)
    else:
        result = drop_levels(x)
        if labels is not None or is_ordered:
            # Labels and ranks go by position, so new data need the positions of the fit.
            fitted = remember(lambda: result._replace(values=np.empty(0))).levels
            novel = () if is_ordered else sorted(set(result.levels) - set(fitted))
            result = with_levels(result, (*fitted, *novel))
            if labels is not None:
                result = relabel(result, [*_one_each(labels, len(fitted)), *novel])
            return result._replace(ordered=is_ordered)
    if labels is not None:
        result = relabel(result, _one_each(labels, len(result.levels)))
    return result._replace(ordered=is_ordered)


def ordered(
    x: Column, levels: Column | None = None, labels: Column | None = None, *, remember: Remember
) -> Column:
    return factor(x, levels, labels, ordered=Column(np.ones(1)), remember=remember)


def _one_each(labels: Column, count: int) -> list[str]:
    texts = labels_of(labels)
    if len(texts) != count:
        raise FormulaError(f"labels needs {count} values, one for each level, not {len(texts)}.")
    return texts


def relevel(x: Column, ref: Column, *, remember: Remember) -> Column:
    levelled = to_factor(x)

    def learn() -> Column:
        if ref.has_levels:
            wanted = labels_of(spelled_like(ref, levelled))
        else:
            position = whole_number(ref, "ref", 1)
            wanted = list(levelled.levels[position - 1 : position]) if position > 0 else []
        if len(wanted) != 1 or wanted[0] not in levelled.levels:
            raise FormulaError(f"ref must be one of the levels {listing(levelled.levels)}.")
        return Column(np.empty(0), "factor", (wanted[0],))

    first = remember(learn).levels
    return with_levels(levelled, tuple(dict.fromkeys([*first, *levelled.levels])))


def cut(
    x: Column,
    breaks: Column,
    labels: Column | None = None,
    include_lowest: Column | None = None,
    right: Column | None = None,
    dig_lab: Column | None = None,
    ordered_result: Column | None = None,
    *,
    remember: Remember,
) -> Column:
    values, edges = one_column(x), np.sort(one_column(breaks))
    if len(edges) == 1:
        edges = remember(lambda: _even_breaks(values, whole_number(breaks, "breaks", 0))).values
    if len(edges) < 2 or not np.all(edges[1:] > edges[:-1]):
        raise FormulaError("breaks must be a number of intervals, or different cut points.")
    closed_right, closed_ends = is_set(right, True), is_set(include_lowest)
    bins = np.searchsorted(edges, values, "left" if closed_right else "right").astype(float) - 1
    if closed_ends:
        bins[values == edges[0]], bins[values == edges[-1]] = 0, len(edges) - 2
    bins[(bins < 0) | (bins > len(edges) - 2)] = np.nan
    if labels is not None and labels.kind == "logical" and not is_set(labels):
        return Column(bins + 1)
    if labels is None or not len(labels.values):
        names = _interval_names(edges, whole_number(dig_lab, "dig.lab", 3), closed_right)
        if closed_ends and closed_right:
            names[0] = "[" + names[0][1:]
        elif closed_ends:
            names[-1] = names[-1][:-1] + "]"
    else:
        names = _one_each(labels, len(edges) - 1)
    return relabel(Column(bins, "factor", ordered=is_set(ordered_result)), names)


def _even_breaks(values: Floats, count: int) -> Column:
    """Equal intervals over the range, whose ends move out by a thousandth of it."""
    known = values[np.isfinite(values)]
    check_level_count(count, "the factor")
    if count < 2 or not len(known) or known.min() == known.max():
        raise DataError("it needs values that vary, and at least 2 intervals.")
    edges = np.linspace(known.min(), known.max(), count + 1)
    margin = np.ptp(known) / 1000
    edges[0], edges[-1] = edges[0] - margin, edges[-1] + margin
    return Column(edges)


def _interval_names(edges: Floats, digits: int, closed_right: bool) -> list[str]:
    for shown in range(min(max(digits, 1), MOST_BREAK_DIGITS), MOST_BREAK_DIGITS + 1):
        texts = [f"{edge + 0.0:.{shown}g}".replace("inf", "Inf") for edge in edges]
        if len(set(texts)) == len(texts):
            break
    else:
        return [f"Range_{number}" for number in range(1, len(edges))]
    if texts[0] == "-Inf":
        texts[-1] = texts[-1].replace("Inf", " Inf")  # R parity: it is padded to match.
    return [
        f"({low},{high}]" if closed_right else f"[{low},{high})" for low, high in pairwise(texts)
    ]


def interaction(*columns: Column, drop: Column | None = None, sep: Column | None = None) -> Column:
    check_lengths(*columns)
    # The first factor varies fastest.
    parts = [to_factor(column) for column in reversed(columns)]
    check_level_count(prod(len(part.levels) for part in parts), "the interaction")
    codes = np.zeros(1)
    for part in parts:
        codes = codes * len(part.levels) + part.values
    joint = "." if sep is None else "".join(labels_of(sep))
    names = [joint.join(labels[::-1]) for labels in product(*(part.levels for part in parts))]
    crossed = relabel(Column(codes, "factor"), names)
    return drop_levels(crossed) if is_set(drop) else crossed


def respell(x: Column, change: Callable[[str], str]) -> Column:
    text = as_character(x)
    return relabel(text, [change(label) for label in text.levels])


def substring(x: Column, start: Column, stop: Column) -> Column:
    first, last = whole_number(start, "start", 1), whole_number(stop, "stop", 1)
    return respell(x, lambda label: label[max(first - 1, 0) : max(last, 0)])


def count_characters(x: Column) -> Column:
    text = as_character(x)
    return Column(text.per_level(map(len, text.levels)))
