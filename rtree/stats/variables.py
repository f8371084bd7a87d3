"""The variables of a formula as plain columns, for functions that fit no model."""

from typing import Any

import pandas as pd

from rtree.base.errors import FormulaError
from rtree.columns.column import Column
from rtree.formulas.scope import Scope
from rtree.formulas.spelling import variable_name
from rtree.formulas.syntax import Node
from rtree.formulas.terms import FormulaLike, formula_text, read_formula
from rtree.frame.model_frame import open_data
from rtree.frame.rows import read_subset


def read_variables(
    formula: FormulaLike, data: Any, subset: Any = None
) -> tuple[dict[str, Column], dict[str, Column], pd.Index]:
    """Return the left side's variable, if any, and the right side's, by name; and the rows' labels.

    Rows with missing values are kept.
    """
    source = open_data(formula_text(formula), data)
    parsed, scope = read_formula(formula, source.names), Scope(source)
    if parsed.offsets or any(len(term) > 1 for term in parsed.terms):
        raise FormulaError(f"{parsed.text!r} must join its variables with +, and have no offset.")
    rows: Any = slice(None) if subset is None else read_subset(subset, source)

    def read(node: Node) -> Column:
        column = scope.variable(node)
        if column.values.ndim > 1:
            raise FormulaError(f"{variable_name(node)} must be one column. Give one at a time.")
        return column._replace(values=column.values[rows])

    left = {variable_name(parsed.response): read(parsed.response)} if parsed.response else {}
    return left, {variable_name(node): read(node) for node in parsed.variables}, source.index[rows]
