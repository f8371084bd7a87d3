"""A glm's rows: its response as each family needs it, and its factors less unused levels."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from rtree.base.arrays import Floats
from rtree.base.errors import ArgumentError, DataError, warn
from rtree.base.messages import listing
from rtree.columns.coercion import used_codes
from rtree.formulas.terms import Formula
from rtree.frame.model_frame import ModelFrame, linear_model_frame
from rtree.frame.na_actions import refuse_missing
from rtree.frame.schema import Response
from rtree.frame.unused_levels import drop_unused_levels
from rtree.models.glm.families import Family
from rtree.rcompat.labels import quote_name

WHOLE_COUNT_TOLERANCE = 1e-3


class Outcome(NamedTuple):
    # A number, or for a binomial the share of events.
    y: Floats
    weights: Floats
    trials: Floats


def read_rows(
    formula: str, data: Any, weights: Any, subset: Any, na_action: Any, offset: Any
) -> tuple[Formula, ModelFrame]:
    """Return the terms and the complete rows of a linear model."""
    parsed, frame = linear_model_frame(formula, data, weights, subset, na_action, offset)
    refuse_missing([frame.schema.names[at] for at in np.flatnonzero(np.isnan(frame.x).any(axis=1))])
    frame = drop_unused_levels(frame)  # A level with no rows has no coefficient.
    for predictor in frame.schema.predictors:
        if len(predictor.levels) == 1:
            raise DataError(
                f"{predictor.name!r} has only the level {listing(predictor.levels)} in the rows "
                "used, so it has no effect to estimate. Leave it out."
            )
    return parsed, frame


def settle_response(
    frame: ModelFrame, family: Family, positive: object
) -> tuple[ModelFrame, tuple[int, ...]]:
    """Return the frame, and for a two-class model the codes of the other class and the event."""
    response = frame.response
    if response.kind == "surv" or (response.kind == "cbind" and not family.is_binomial):
        raise DataError(f"The {family.name} family cannot take the response {response.name}.")
    if family.is_binomial and response.kind == "numeric" and np.isin(frame.y, (0, 1)).all():
        response = replace(response, levels=("0", "1"), originals=(0, 1))
    elif response.levels and not family.is_binomial:
        if response.levels != ("FALSE", "TRUE"):
            raise DataError(
                f"The response {response.name} holds classes, but the {family.name} family "
                'needs numbers. For logistic regression, pass family="binomial".'
            )
        response = Response(response.name, expression=response.expression)
    frame = replace(frame, schema=replace(frame.schema, response=response))
    if not response.levels:
        if positive is not None:
            raise ArgumentError(
                "positive= needs the binomial family and a response of two classes."
            )
        return frame, ()
    classes = used_codes(frame.y)
    labels = [response.levels[code] for code in classes]
    if len(classes) != 2:
        example = f"I({response.expression or quote_name(response.name)} == {labels[-1]!r})"
        raise DataError(
            f"A binomial response needs two classes, but {response.name} has {listing(labels)}."
            + f" To set one against the rest, write {example} on the left." * (len(classes) > 2)
        )
    event = classes[1] if positive is None else response.code(positive)
    if event not in classes:
        raise ArgumentError(f"positive={positive!r} has no rows. Choose from {listing(labels)}.")
    return frame, (sum(classes) - event, event)


def read_outcome(frame: ModelFrame, family: Family, classes: tuple[int, ...]) -> Outcome:
    y, name, ones = frame.y, frame.response.name, np.ones(len(frame.y))
    weights = ones if frame.weights is None else frame.weights
    if classes:
        return Outcome((y == classes[1]) * 1.0, weights, ones)
    if family.name != "gaussian" and (y.min() < 0 or (family.name == "Gamma" and y.min() == 0)):
        wanted = "above 0" if family.name == "Gamma" else "0 or more"
        raise DataError(
            f"The {family.name} family needs values {wanted}, but {name} has {y.min():g}."
        )
    if y.ndim == 2:
        trials = y.sum(axis=1)
        if not np.any(weights * trials):
            raise DataError(f"{name} has no successes or failures in any row.")
        return Outcome(y[:, 0] / np.where(trials > 0, trials, 1), weights * trials, trials)
    if family.is_binomial and y.max() > 1:
        raise DataError(
            f"A binomial response lies from 0 to 1, but {name} has {y.max():g}. Write "
            f"factor({name}) for two classes, or cbind(successes, failures) for counts."
        )
    return Outcome(y, weights, ones)


def check_counts(outcome: Outcome, family: Family, name: str) -> None:
    """Warn if a family of counts is given fractions."""
    counts = {"binomial": outcome.y * outcome.weights, "poisson": outcome.y}.get(family.name)
    if counts is not None and np.abs(counts - np.rint(counts)).max() > WHOLE_COUNT_TOLERANCE:
        counted = f"{name} times the weights" if family.is_binomial else name
        warn(
            f"The {family.name} family expects counts, but {counted} is not always whole, so the "
            f'AIC means nothing. family="quasi{family.name}" gives the same coefficients.'
        )
