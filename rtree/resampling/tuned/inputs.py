"""From the user's rows to the columns that the learner sees: dummies, balancing, preprocessing."""

from collections import Counter, defaultdict
from dataclasses import replace
from typing import Any

import numpy as np

from rtree.base.arrays import Flags, Floats, Ints
from rtree.base.errors import DataError, FormulaError, warn
from rtree.base.messages import listing
from rtree.formulas.syntax import Name
from rtree.formulas.terms import Formula, is_formula
from rtree.frame.model_frame import ModelFrame, linear_model_frame, model_frame_xy
from rtree.frame.schema import Predictor, Schema, node_of
from rtree.frame.unused_levels import drop_unused_levels
from rtree.models.glm.design import Coding, Design
from rtree.resampling.balancing import balanced_rows
from rtree.resampling.preprocessing.steps import Preprocessing

CONTRAST_DECIMALS = 12


def read_rows(
    first: Any, second: Any, weights: Any, subset: Any, na_action: Any, needs_dummies: bool
) -> tuple[ModelFrame, Design | None]:
    """Read a formula and its data, or x and y. Return the design too, if any column changes."""
    if is_formula(first):
        formula, rows = linear_model_frame(first, second, weights, subset, na_action, None)
        if formula.offsets or not formula.terms:
            raise FormulaError(f"train() needs predictors and no offset, unlike {first!r}.")
    else:
        rows = model_frame_xy(
            first,
            second,
            weights=weights,
            subset=subset,
            na_action=na_action,
            response="as_is",
            infinite="error",
        )
        columns = tuple((Name(name),) for name in rows.schema.names)
        formula = Formula("", None, columns, True, (), (), True)
    _check_response(rows)
    is_plain = all(len(term) == 1 for term in formula.terms) and not any(
        own.labels for own in rows.schema.predictors
    )
    if is_plain or not (needs_dummies or formula.text):
        return rows, None
    if not formula.text:
        rows = drop_unused_levels(rows)
    # A factor of one level has no dummy.
    constant = {node_of(own) for own in rows.schema.predictors if len(own.labels) == 1}
    terms = tuple(term for term in formula.terms if constant.isdisjoint(term))
    if not terms:
        raise DataError("Every predictor has only one level. Add one that varies.")
    design = Design.plan(replace(formula, terms=terms), rows.schema.predictors)
    names = tuple(name.replace("`", "") for name in design.column_names[design.intercept :])
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise DataError(f"Two dummy columns would be called {listing(repeated)}. Rename a column.")
    return rows, replace(design, intercept=False, column_names=names)


def _check_response(rows: ModelFrame) -> None:
    response = rows.response
    if rows.y.ndim != 1:
        raise DataError(f"train() needs a response of one column, but {response.name} has more.")
    if not response.levels:
        if np.isin(rows.y, (0, 1)).all():
            warn(
                f"The response {response.name} holds the numbers 0 and 1, so this is a regression, "
                f"as in R. To classify, use factor({response.name}) or a Categorical."
            )
        return
    sizes = np.bincount(rows.y.astype(np.intp), minlength=len(response.levels))
    if empty := [level for level, size in zip(response.levels, sizes, strict=True) if not size]:
        raise DataError(
            f"The response {response.name} has no rows of {listing(empty)}. "
            "Drop unused classes with .cat.remove_unused_categories()."
        )


def design_columns(design: Design | None, x: Floats) -> Floats:
    if design is None:
        return x
    matrix = np.empty((len(design.column_names), x.shape[1]))
    for span, block in design.blocks(x):
        matrix[:, span] = block
    for term, columns in zip(design.terms, design.term_columns, strict=True):
        if decimals := decimals_of(term):
            matrix[columns] = matrix[columns].round(decimals)
    return matrix


def decimals_of(term: tuple[Coding, ...]) -> int | None:
    """Levels that are equal on paper must not be split on their rounding errors."""
    return CONTRAST_DECIMALS if all(coding.style == "contrasts" for coding in term) else None


def levels_told_apart(
    design: Design, predictors: tuple[Predictor, ...], used: Ints
) -> dict[int, Flags]:
    """For each factor in the `used` columns, flag all levels but those that are 0 in every one."""
    values: dict[int, list[Floats]] = defaultdict(list)
    for term, place in zip(design.terms, design.term_columns, strict=True):
        own = used[(used >= place.start) & (used < place.stop)] - place.start
        choices = np.unravel_index(own, [coding.width for coding in term], order="F")
        for coding, chosen in zip(term, choices, strict=True):
            if len(own) and (n_levels := len(predictors[coding.position].levels)):
                values[coding.position].append(coding.by_level(n_levels)[chosen])
    flags = {}
    for at, columns in values.items():
        is_named = np.concatenate(columns).any(axis=0)
        # The only such level is told apart too.
        flags[at] = np.asarray(is_named | (np.count_nonzero(~is_named) < 2))
    return flags


def learner_rows(rows: ModelFrame, design: Design | None) -> ModelFrame:
    """Return the rows as plain columns, which no formula computes."""
    if design is None:
        predictors = [
            Predictor(own.name, own.levels, own.ordered, own.kind if own.labels else "numeric")
            for own in rows.schema.predictors
        ]
    else:
        predictors = list(map(Predictor, design.column_names))
        rows = replace(rows, texts=frozenset())
        # Without a formula, a dummy stands for a factor, which is not preprocessed.
        for at, columns in design.columns_by_variable().items():
            if rows.schema.predictors[at].labels and not rows.schema.formula:
                for column in columns:
                    predictors[column] = predictors[column]._replace(held_as="object")
    schema = Schema("", tuple(predictors), replace(rows.response, expression=""))
    return replace(rows, schema=schema, x=design_columns(design, rows.x))


def prepare(
    rows: ModelFrame, sampling: str | None, steps: tuple[str, ...]
) -> tuple[ModelFrame, Preprocessing | None]:
    """Balance and preprocess the rows of one fit, using no held-out row."""
    if sampling:
        rows = rows.take(balanced_rows(rows.y, sampling))
    if not steps:
        return rows, None
    predictors = rows.schema.predictors
    is_numeric = np.array([not (own.labels or own.held_as) for own in predictors])
    found = Preprocessing.estimate(steps, rows.x, is_numeric, rows.schema.names)
    carried = [predictors[at] for at in found.carried]
    schema = replace(rows.schema, predictors=(*carried, *map(Predictor, found.component_names)))
    return replace(rows, schema=schema, x=found.apply(rows.x)), found
