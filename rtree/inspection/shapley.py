"""`explain`: how much each of a row's values adds to its prediction."""

from typing import Any

import numpy as np
import pandas as pd

from rtree.base.arguments import checked
from rtree.base.arrays import Floats, Ints
from rtree.base.errors import ArgumentError, DataError
from rtree.base.messages import listing
from rtree.columns.coercion import as_labels, conform, is_blank
from rtree.columns.column import Column
from rtree.formulas.scope import Scope
from rtree.formulas.spelling import variable_name
from rtree.formulas.syntax import names_in
from rtree.frame.schema import Predictor, Schema, Unseen, node_of
from rtree.frame.withheld_levels import withheld_codes
from rtree.inspection.explanation import Explanation
from rtree.metrics.training_summary import is_binary, sampled_rows
from rtree.models.attribution import ShapleyRequest
from rtree.models.fit import Fit, check_fit
from rtree.printing.phrases import ShownColumn

OFFSET = "(offset)"


@checked
def explain(
    fit: Fit,
    newdata: Any,
    positive: object = None,
    *,
    data: Any = None,
    unseen: Unseen = "warn",
    n_jobs: int | None = None,
) -> Explanation:
    """Divide each row's prediction among its variables, by exact Shapley values.

    The scale is the event's probability for trees and forests, and the link for gbm and glm.
    A factor is one variable, and so are all the terms that are made from one column.

    Args:
        fit: Any fit that predicts.
        newdata: The rows to explain. They need no response.
        positive: The class to explain. By default the fit's own `positive`, or else "yes", "true"
            or 1, or else the rarest.
        data: Rows to compare with, in place of the training rows. A forest from R and an
            ensemble from a format-1 file need them.
        unseen: An unseen level counts as missing, with a warning, unless this is "error".
        n_jobs: The number of threads; by default all cores.

    Returns:
        An `Explanation`, with `values`, `baseline`, `reasons(k)` and `plot(row)`.

    >>> import rtree as rt
    >>> churn = rt.data("mlc_churn")
    >>> fit = rt.rpart("churn ~ .", data=churn)
    >>> rt.explain(fit, churn.loc[[15]]).reasons(1)["reason_1"].tolist()
    ['332.9 total day minutes']
    """
    schema, event = check_fit("explain", fit).schema, _event(fit, positive)
    scope = schema.open(newdata)
    x = schema.encode_predictors(scope, fit.variables_used, unseen)
    names, players = _players(schema)
    offset = schema.encode_offset(scope) if fit.has_link else None
    request = ShapleyRequest(players, event, offset, _background(fit, data), n_jobs)
    found = fit.shapley_values(x, request)
    values = pd.DataFrame(found.values[: len(names)].T, scope.source.index, names, copy=False)
    if found.offset is not None:
        values.insert(len(names), OFFSET, found.offset, allow_duplicates=True)
    columns = _shown_columns(fit, names, players, scope, x)
    label = fit.response.value(event) if fit.classes else None
    return Explanation(values, found.baseline, label, found.scale, columns)


def _event(fit: Fit, positive: object) -> int:
    response = fit.response
    if not fit.classes:
        if positive is not None:
            raise ArgumentError(f"positive= names a class, but {response.name} holds numbers.")
        return 0
    if positive is not None:
        return response.code(positive)
    if (event := fit.default_event) is None:
        raise ArgumentError(
            f"This model's file does not say which class of {response.name} is the rarest. "
            f"Name the one to explain as positive=: {listing(fit.classes)}."
        )
    return event


def _background(fit: Fit, data: Any) -> Floats | None:
    if data is None:
        return None
    x = fit.schema.encode_predictors(fit.schema.open(data, "data"), fit.variables_used, "warn")
    if not x.shape[1]:
        raise DataError("data has no rows.")
    return x


def _players(schema: Schema) -> tuple[list[str], Ints]:
    """Return the names of the variables, and each predictor's position among them."""
    positions: dict[str, int] = {}
    names = (_variable_behind(own, schema) for own in schema.predictors)
    players = [positions.setdefault(name, len(positions)) for name in names]
    return list(positions), np.array(players, np.int64)


def _variable_behind(predictor: Predictor, schema: Schema) -> str:
    """Return the column that a predictor is made from. A term of several is its own variable."""
    if not predictor.expression:
        return predictor.name
    node = node_of(predictor)
    read = set(names_in(node)) - schema.memory.constants.keys()
    read -= {"pi", "T", "F"} - schema.inputs.keys()
    return read.pop() if len(read) == 1 else variable_name(node)


def _shown_columns(
    fit: Fit, names: list[str], players: Ints, scope: Scope, x: Floats
) -> dict[str, ShownColumn]:
    """Return the user's own values of the variables that the fit reads."""
    schema, columns, binary = fit.schema, {}, _binary_columns(fit)
    for position in fit.variables_used.tolist():
        name, predictor = names[players[position]], schema.predictors[position]
        if name in columns:
            continue
        known = schema.inputs.get(name)
        if predictor.expression and name in scope.source.positions:
            column = scope.source.read(name, as_levels=known is not None and known.has_levels)
            column = conform(column, known.kind, name, known.held_as) if known else column
            column = column._replace(values=column.values.copy())
        else:
            type_of = predictor.kind, predictor.levels, predictor.ordered
            column = Column(x[position], *type_of, held_as=predictor.held_as)
            if predictor.levels and not predictor.expression:
                column = _with_unknown_levels(column, predictor, scope)
        levels = predictor.levels or (known.levels if known else ())
        if column.has_levels:
            # A blank is a missing value, unless the model has a level of that name, such as NA.
            blanks = [
                is_blank(own) and not (own.strip() and own in levels) for own in column.levels
            ]
            codes = np.where(blanks, np.nan, np.arange(len(blanks)))
            column = column._replace(values=column.per_level(codes)) if any(blanks) else column
        columns[name] = ShownColumn(column, levels, column.kind == "logical" or name in binary)
    return columns


def _with_unknown_levels(column: Column, predictor: Predictor, scope: Scope) -> Column:
    """Restore the labels that the fit never saw, or was saved without."""
    is_unknown = np.isnan(column.values) | np.isin(column.values, withheld_codes(predictor))
    if not is_unknown.any():
        return column
    given = as_labels(scope.source.read(predictor.name, as_levels=True))
    values = np.where(is_unknown, len(column.levels) + given.values, column.values)
    return column._replace(values=values, levels=column.levels + given.levels)


def _binary_columns(fit: Fit) -> set[str]:
    """Return the columns that held only 0 and 1 in the training rows."""
    if fit.kept_summary or fit.training is None:
        summaries = fit.kept_summary.columns if fit.kept_summary else ()
        return {own.predictor.name for own in summaries if own.is_binary}
    x = fit.training.x
    rows = sampled_rows(x.shape[1])
    return {fit.schema.names[at] for at in fit.variables_used.tolist() if is_binary(x[at, rows])}
