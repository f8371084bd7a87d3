"""Checks that a fit's parts agree with each other, before any of it is used."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rtree.base.errors import FormulaError
from rtree.base.limits import MAX_CLASSES, MAX_LEVELS
from rtree.columns.column import Column
from rtree.files.model_file.damage import Damaged, require, require_shapes
from rtree.files.model_file.ensembles import (
    validate_bagging,
    validate_boosting,
    validate_ensemble_fit,
    validate_forest,
)
from rtree.files.model_file.records import record_name
from rtree.files.model_file.single_trees import (
    validate_c45,
    validate_id3,
    validate_oblique,
    validate_rpart,
    validate_single_tree,
)
from rtree.files.model_file.trees import check_codes
from rtree.formulas.syntax import parse
from rtree.frame.schema import Response, Schema
from rtree.models.fit import Fit
from rtree.models.glm.design import MAX_ORDERED_LEVELS
from rtree.models.glm.fit import GlmFit


def validate_fit(fit: Fit) -> None:
    _check_schema(fit.schema)
    name = record_name(type(fit))
    require(fit.schema.response is not None or name == "random_forest", "it has no response")
    for check in CHECKS[name]:
        check(fit)


def _check_schema(schema: Schema) -> None:
    expressions = list(schema.offsets)
    for predictor in schema.predictors:
        _check_levels(predictor.levels, MAX_LEVELS)
        # Only a factor's values are coded, and so can be used to look up a level.
        is_factor = predictor.kind == "factor"
        require(is_factor or not predictor.levels, "a predictor has levels but is no factor")
        require(len(predictor.originals) in (0, len(predictor.levels)), "levels lack their values")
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


def _check_glm(fit: GlmFit) -> None:
    design, predictors = fit.design, fit.schema.predictors
    for coding in (coding for term in design.terms for coding in term):
        n_read = coding.width if coding.style == "numbers" else 1
        is_there = coding.width > 0 and 0 <= coding.position <= len(predictors) - n_read
        require(is_there, "a term's variable is out of range")
        read = predictors[coding.position]
        n_levels = 2 if read.kind == "logical" else len(read.levels)
        n_columns = n_levels - (coding.style != "indicators")
        require(coding.style == "numbers" or coding.width == n_columns, "a term's width is wrong")
        require(
            coding.style != "polynomial" or n_levels <= MAX_ORDERED_LEVELS, "a term is too wide"
        )
    width = len(design.column_names)
    require(
        all(design.terms)
        and len(design.terms) == len(design.term_labels)
        and width == (design.term_columns[-1].stop if design.terms else design.intercept),
        "the terms do not match the coefficients",
    )
    require_shapes(fit, estimates=(width,), column_means=(width,), column_spreads=(width,))
    rank = int(np.count_nonzero(~np.isnan(fit.estimates)))
    require_shapes(fit, inverse_triangle=(rank, rank), aliases=(rank, width - rank))
    n_classes = len(fit.response.levels)
    require(
        len(set(fit.class_codes)) == len(fit.class_codes) == 2 * bool(n_classes),
        "no class is the event",
    )
    require(all(0 <= code < n_classes for code in fit.class_codes), "the event is out of range")


CHECKS: dict[str, list[Callable[[Any], None]]] = {
    "single_tree": [validate_single_tree],
    "rpart": [validate_single_tree, validate_rpart],
    "id3": [validate_single_tree, validate_id3],
    "c45": [validate_single_tree, validate_c45],
    "oblique_tree": [validate_single_tree, validate_oblique],
    "random_forest": [validate_ensemble_fit, validate_forest],
    "bagging": [validate_ensemble_fit, validate_bagging],
    "boosting": [validate_ensemble_fit, validate_boosting],
    "glm": [_check_glm],
}
