"""Checks that the parts of a loaded schema agree with each other, before any of it is used."""

import numpy as np

from rtree.base.errors import FormulaError
from rtree.base.integrity import Damaged, check_codes, require
from rtree.base.limits import MAX_CLASSES, MAX_LEVELS
from rtree.columns.column import Column
from rtree.formulas.syntax import parse
from rtree.frame.schema import Response, Schema


def validate_schema(schema: Schema) -> None:
    expressions = list(schema.offsets)
    for predictor in schema.predictors:
        _check_levels(predictor.levels, MAX_LEVELS)
        # Only a factor's values are coded, and so can be used to look up a level.
        is_factor = predictor.kind == "factor"
        require(is_factor or not predictor.levels, "a predictor has levels but is no factor")
        require(len(predictor.originals) in (0, len(predictor.levels)), "levels lack their values")
        is_level = predictor.other_level in (None, *range(len(predictor.levels)))
        require(is_level, "the level for other labels is out of range")
        require(predictor.part >= 0, "a predictor has a negative position")
        expressions.append(predictor.expression)
    if schema.response is not None:
        _check_response(schema.response)
        expressions.append(schema.response.expression)
    memory = schema.memory
    for column in (*memory.constants.values(), *memory.inputs.values(), *memory.learned.values()):
        _check_column(column)
    try:
        for expression in filter(None, expressions):
            parse(expression)
    except FormulaError as error:
        raise Damaged(f"a term is not an expression that rtree can compute ({error})") from None


def _check_response(response: Response) -> None:
    _check_levels(response.levels, MAX_CLASSES)
    require(bool(response.levels) == (response.kind == "class"), "the response has no classes")
    if response.originals:
        n_distinct = len({value for value in response.originals if value == value})
        matches = n_distinct == len(response.originals) == len(response.levels)
        require(matches, "the classes' values do not match their labels")


def _check_levels(levels: tuple[str, ...], limit: int) -> None:
    require(len(set(levels)) == len(levels) <= limit, "levels are repeated, or too many")


def _check_column(column: Column) -> None:
    require(column.values.ndim <= 2, "a term's constant has too many dimensions")
    require(len(column.originals) in (0, len(column.levels)), "a term's levels are incomplete")
    if column.has_levels:
        check_codes(column.values[~np.isnan(column.values)], len(column.levels), "a term's level")
