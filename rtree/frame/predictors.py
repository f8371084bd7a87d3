"""The right side of a formula as predictors and their values."""

from collections import Counter
from typing import Any

import numpy as np

from rtree.base.arrays import Floats
from rtree.base.errors import warn
from rtree.base.messages import listing
from rtree.columns.coercion import as_factor, check_level_count
from rtree.columns.column import Column
from rtree.columns.levels import shown_levels
from rtree.formulas.scope import Scope
from rtree.formulas.spelling import variable_name
from rtree.formulas.syntax import Name, Node
from rtree.frame.identifiers import is_identifier, is_key_name
from rtree.frame.schema import (
    Predictor,
    expression_of,
    matrix_parts,
)
from rtree.rcompat.labels import quote_name


def read_predictors(
    variables: list[Node], scope: Scope, chosen: Any, n_rows: int
) -> tuple[list[Predictor], Floats, set[int]]:
    """Return the predictors, their values, and the positions of those that are text."""
    # Only an expression can be a matrix. Plain columns are converted one at a time, straight
    # into their place, so that the data are copied once.
    computed = {node: scope.variable(node) for node in variables if not isinstance(node, Name)}
    extra = sum(len(np.atleast_2d(column.values)) - 1 for column in computed.values())
    x = np.empty((len(variables) + extra, n_rows))
    predictors: list[Predictor] = []
    texts = set()
    for node in variables:
        position = len(predictors)
        column = scope.variable(node) if isinstance(node, Name) else computed.pop(node)
        values, kind = column.values, column.kind
        if kind == "text":
            texts.add(position)
            kind = "factor"
        predictor = Predictor(
            variable_name(node),
            shown_levels(column),
            column.ordered,
            kind,
            expression_of(node),
            originals=column.originals,
            held_as=column.held_as,
        )
        if values.ndim == 1:
            predictors.append(predictor)
            x[position] = values[chosen]
        else:
            predictors += matrix_parts(predictor, len(values))
            x[position : len(predictors)] = values[:, chosen]
    if any(predictor.expression for predictor in predictors):
        _tell_apart(predictors)
    return predictors, x, texts


def _tell_apart(predictors: list[Predictor]) -> None:
    """Put backticks on a column that is named like a computed term, such as `log(z)`."""
    counts = Counter(predictor.name for predictor in predictors)
    for position, predictor in enumerate(predictors):
        if counts[predictor.name] > 1 and not predictor.expression:
            quoted = quote_name(predictor.name)
            predictors[position] = predictor._replace(name=quoted, expression=quoted)


def settle_levels(predictors: list[Predictor], x: Floats, texts: set[int], has_dot: bool) -> None:
    """Sort the levels of text predictors, drop their unused ones, and warn of identifiers."""
    suspects = []
    for position, predictor in enumerate(predictors):
        name, levels, kind = predictor.name, predictor.levels, predictor.kind
        if position in texts:
            column = as_factor(Column(x[position], "text", levels), name)
            x[position], levels = column.values, column.levels
            predictors[position] = predictor._replace(levels=levels)
        check_level_count(len(levels), name)
        is_candidate = kind == "factor" or (has_dot and is_key_name(name))
        if is_candidate and is_identifier(name, Column(x[position], kind, levels)):
            suspects.append(name)
    if suspects:
        warn(
            f"{listing(suspects)} may only identify or number the rows: most rows have a value of "
            f"their own, which a model can memorise but not learn from. "
            f"To leave a column out, write . - {quote_name(suspects[0])} in the formula."
        )
