"""A fit of `glm` in a model file: its records, and the checks on loading it."""

from math import prod

import numpy as np

from rtree.base.integrity import require, require_shapes
from rtree.frame.schema import Predictor
from rtree.models.glm.design import Coding, Design
from rtree.models.glm.families import Family
from rtree.models.glm.linear_fit import LinearFit
from rtree.models.glm.shapley import margins_of

RECORDS: dict[str, type] = {"glm_family": Family, "glm_design": Design, "glm_coding": Coding}


def validate_design(design: Design, predictors: tuple[Predictor, ...]) -> None:
    for coding in (coding for term in design.terms for coding in term):
        n_read = coding.width if coding.style == "numbers" else 1
        is_there = coding.width > 0 and 0 <= coding.position <= len(predictors) - n_read
        require(is_there, "a term's variable is out of range")
        read = predictors[coding.position]
        n_levels = 2 if read.kind == "logical" else len(read.levels)
        n_columns = n_levels - (coding.style != "indicators")
        if coding.matrix is None:
            is_whole = coding.style == "numbers" or coding.width == n_columns
        else:
            shape = coding.width, n_levels
            is_whole = coding.style == "contrasts" and coding.matrix.shape == shape
        require(is_whole, "a term's width is wrong")
    width = len(design.column_names)
    require(
        all(design.terms)
        and len(design.terms) == len(design.term_labels)
        and width == (design.term_columns[-1].stop if design.terms else design.intercept),
        "the terms do not match the coefficients",
    )


def validate(fit: LinearFit) -> None:
    validate_design(fit.design, fit.schema.predictors)
    width = len(fit.design.column_names)
    require_shapes(fit, estimates=(width,), column_means=(width,), column_spreads=(width,))
    margins = margins_of(fit.design) if fit.margin_means else {}
    for key, means in (fit.margin_means or {}).items():
        n_columns = prod(coding.width for coding in margins.get(key, ()))
        require(key in margins and means.shape == (n_columns,), "a margin's means are wrong")
    rank = int(np.count_nonzero(~np.isnan(fit.estimates)))
    require_shapes(fit, inverse_triangle=(rank, rank), aliases=(rank, width - rank))
    n_classes = len(fit.response.levels)
    require(
        len(set(fit.class_codes)) == len(fit.class_codes) == 2 * bool(n_classes),
        "no class is the event",
    )
    require(all(0 <= code < n_classes for code in fit.class_codes), "the event is out of range")
