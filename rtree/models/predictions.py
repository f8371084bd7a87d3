"""Scores as labelled classes, probabilities or numbers, for every model."""

import numpy as np
import pandas as pd

from rtree.base.arguments import check_choice
from rtree.base.arrays import Floats, Ints
from rtree.base.errors import ArgumentError
from rtree.base.score_events import with_reversals
from rtree.frame.schema import Response

CLASS_TYPES = ("class", "prob", "vote")


def check_type(type: object, choices: tuple[str, ...], response: Response) -> str:
    """Check `predict`'s `type`. A regression that is asked for classes learns how to get them."""
    if type in CLASS_TYPES and response.kind == "surv":
        raise ArgumentError(
            f"type={type!r} needs a classifier, but {response.name} is a time to an event. "
            'type="survival" gives the chance of lasting beyond each of times=, and type="median" '
            "the time by which half have had the event."
        )
    if type in CLASS_TYPES and response.kind == "cbind":
        raise ArgumentError(
            f"type={type!r} needs a classifier, but {response.name} holds counts. "
            "predict_numbers() gives each row's rate."
        )
    if type in CLASS_TYPES and not response.levels:
        raise ArgumentError(
            f"type={type!r} needs a classifier, but {response.name} is numeric, so this is a "
            f"regression. To classify, write factor({response.name}) on the left of the formula."
        )
    return check_choice("type", type, choices)


def as_classes(codes: Ints, response: Response, index: pd.Index) -> pd.Series:
    """Label class codes, where -1 is missing."""
    classes = pd.Categorical.from_codes(codes, dtype=response.dtype, validate=False)
    return pd.Series(classes, index=index, name=response.name, copy=False)


def as_class_table(scores: Floats, response: Response, index: pd.Index) -> pd.DataFrame:
    """Label ``scores[row, class]``: probabilities or votes."""
    table = pd.DataFrame(scores, index=index, columns=response.dtype.categories, copy=False)
    return with_reversals(table)


def as_numbers(values: Floats, response: Response, index: pd.Index) -> pd.Series:
    return pd.Series(values, index=index, name=response.name, copy=False)


def labelled_responses(values: Floats, response: Response, index: pd.Index) -> pd.Series:
    """Label class codes or numbers, with NaN for missing."""
    if not response.levels:
        return as_numbers(values.copy(), response, index)
    return as_classes(np.nan_to_num(values, nan=-1).astype(np.int32), response, index)
