"""The left side of a formula as classes or numbers."""

from typing import Literal

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.base.errors import DataError, LimitError, warn
from rtree.base.limits import MAX_CLASSES, MAX_RESPONSE
from rtree.base.messages import counted
from rtree.columns.coercion import as_factor, as_labels, used_codes
from rtree.columns.column import Column
from rtree.formulas.spelling import spell, variable_name
from rtree.formulas.syntax import Call, Node
from rtree.frame.schema import Response, expression_of

# "auto" goes by the column's type. So does "as_is", which takes 0/1 numbers without a warning.
# "class" takes any values as classes, and "implied_class" any but numbers that look like amounts.
ResponseMode = Literal["auto", "as_is", "class", "implied_class", "numeric"]
MOST_CLASS_NUMBERS = 30
MOST_CLASS_FRACTIONS = 5


def code_response(
    node: Node, whole: Column, rows: Ints | slice, mode: ResponseMode
) -> tuple[Response, Floats]:
    """Describe the response and return `y` for the kept `rows`."""
    column = whole._replace(values=whole.values[..., rows])
    name, expression = variable_name(node), expression_of(node)
    if mode == "implied_class":
        _refuse_amounts(column, node)
        mode = "class"
    if infinite := np.count_nonzero(np.isinf(column.values)):
        raise DataError(
            f"The response {name} is infinite in {counted(infinite, 'row')}. "
            "Leave those rows out, or make the values missing."
        )
    if column.values.ndim == 2 and len(column.values) == 1:
        column = column._replace(values=column.values[0])
    if column.values.ndim == 2:
        is_survival = isinstance(node, Call) and node.function == "Surv"
        if (len(column.values) != 2 and not is_survival) or mode == "class":
            wanted = "one column of classes" if mode == "class" else "one or two columns"
            raise DataError(f"The response {name} must be {wanted}.")
        response = Response(name, kind="surv" if is_survival else "cbind", expression=expression)
        return response, column.values.T.copy()
    if mode == "class" or (mode != "numeric" and (column.has_levels or column.kind == "logical")):
        classes = _as_classes(column, name)
        response = Response(
            name, classes.levels, "class", classes.originals, classes.ordered, expression
        )
        return response, classes.values.copy()
    if column.has_levels:
        raise DataError(
            f"The response {name} holds classes, but this model needs numbers. Classify instead, "
            f"or write as.numeric({spell(node)}) on the left of the formula."
        )
    y = column.values.copy()
    if y.any() and not 1 / MAX_RESPONSE <= np.abs(y).max() <= MAX_RESPONSE:
        raise DataError(
            f"The response {name} is too large or too small to square. "
            "Multiply it by a power of ten."
        )
    if mode == "auto" and y.min() == 0 and y.max() == 1 and np.all((y == 0) | (y == 1)):
        warn(
            f"The response {name} holds the numbers 0 and 1, so this is a regression, as in R. "
            f"To classify, write factor({spell(node)}) on the left of the formula."
        )
    # pandas holds integers with missing values as doubles.
    were_integers = bool(np.isnan(whole.values).any() and np.all(y == np.floor(y)))
    is_integer = column.is_integer or column.kind == "logical" or were_integers
    return Response(name, expression=expression, is_integer=is_integer), y


def _refuse_amounts(column: Column, node: Node) -> None:
    if column.kind != "numeric" or column.values.ndim > 1:
        return
    values = np.unique(column.values)
    are_whole = np.all(values == np.floor(values))
    if len(values) > (MOST_CLASS_NUMBERS if are_whole else MOST_CLASS_FRACTIONS):
        raise DataError(
            f"The response {variable_name(node)} has {len(values):,} different numbers, but this "
            "learner only classifies. For an amount, use rpart, randomForest or bagging. If each "
            f"number is a class, write factor({spell(node)}) on the left of the formula."
        )


def _as_classes(column: Column, name: str) -> Column:
    if column.kind == "factor":
        count = len(column.levels)
    else:
        count = len(
            np.unique(column.values) if not column.has_levels else used_codes(column.values)
        )
    if count > MAX_CLASSES:
        raise LimitError(
            f"The response {name} has {count:,} classes; the limit is {MAX_CLASSES:,}. "
            "If it is a quantity, convert it to numbers and fit a regression."
        )
    classes = as_factor(column, name) if column.kind == "text" else as_labels(column)
    if classes.values.min() == classes.values.max():
        raise DataError(
            f"The response {name} has only one class, {classes.levels[int(classes.values[0])]!r}, "
            "in the rows used. Classifying needs rows of at least two."
        )
    return classes
