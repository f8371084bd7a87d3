"""The design matrix of a model from R, which states how it coded each term."""

from collections.abc import Sequence

import numpy as np

from rtree.base.errors import FileError
from rtree.base.integrity import require
from rtree.files.rds.language import Terms, with_column_types, with_na_levels
from rtree.files.rds.objects import Parts, RValue
from rtree.formulas.contrasts import Contrast
from rtree.formulas.spelling import spell, variable_name
from rtree.frame.schema import Predictor, Response, Schema
from rtree.models.glm.design import MAX_COEFFICIENTS, Coding, Design

CONTRASTS = ("contr.poly", "contr.sum", "contr.helmert", "contr.SAS")


def read_design(
    parts: Parts, response: Response, columns: Parts, column_names: Sequence[str]
) -> tuple[Schema, Design]:
    """Build the design from R's `terms`, `xlevels` and `contrasts`, and types from `columns`."""
    terms = Terms(parts["terms"])
    # [variable, term]: 0 if absent, 1 if coded by contrasts, and 2 if by all its levels.
    entries = parts["terms"].attributes["factors"].integers()
    entries = entries.reshape(len(terms.variables), len(terms.labels))
    used = [terms.variables[at] for at in np.flatnonzero(entries.any(axis=1))]
    levels = {name: held.levels() for name, held in terms.by_variable(parts.get("xlevels")).items()}
    for name in map(variable_name, used):
        if terms.classes[name] == "other" and name not in columns:
            raise FileError(
                f"This model does not record whether {name} holds dates or times. "
                "In R, fit it with model = TRUE, or on a column of plain numbers."
            )
    labels = [spell(node, exact=True) for node in used]
    schema = with_column_types(terms.schema(labels, response, levels, terms.ordered, {}), columns)
    schema = with_na_levels(schema)

    starts = [at for at, own in enumerate(schema.predictors) if not own.part]
    widths = np.diff(starts, append=len(schema.predictors)).tolist()
    contrasts = terms.by_variable(parts.get("contrasts"))
    has_constant = intercept = bool(parts["terms"].attributes["intercept"].number())
    codings = []
    for column in entries[entries.any(axis=1)].T:
        term = []
        for at in np.flatnonzero(column).tolist():
            start, predictor = starts[at], schema.predictors[starts[at]]
            if not (count := len(predictor.labels)):
                term.append(Coding(start, "numbers", widths[at]))
            elif column[at] == 2 or not has_constant:
                term.append(Coding(start, "indicators", count))
                has_constant = True
            else:
                term.append(_contrast(start, predictor, contrasts[predictor.name]))
        codings.append(tuple(term))
    return schema, Design(intercept, tuple(codings), tuple(terms.labels), tuple(column_names))


def _contrast(position: int, predictor: Predictor, held: RValue) -> Coding:
    name, levels = predictor.name, predictor.labels
    require(len(levels) <= MAX_COEFFICIENTS, "a factor has too many levels")
    if held.type != "character":
        matrix = np.ascontiguousarray(held.numbers().reshape(len(levels), -1).T)
    elif (kind := held.labels()[0]) == "contr.treatment":
        return Coding(position, "treatment", len(levels) - 1)
    elif kind in CONTRASTS:
        matrix, _ = Contrast(kind.removeprefix("contr.")).coding(levels, predictor.ordered, name)
    else:
        raise FileError(
            f"The model codes {name} with {kind}(), whose code only R can run. "
            f"In R, give the contrasts as a matrix, such as {kind}({len(levels)})."
        )
    return Coding(position, "contrasts", len(matrix), matrix)
