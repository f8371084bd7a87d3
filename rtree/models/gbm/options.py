"""`gbm`'s arguments and data, checked and turned into what the growers take."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rtree.base.arguments import check_choice, check_count, check_flag, check_number
from rtree.base.arrays import Floats, Ints
from rtree.base.errors import ArgumentError, DataError
from rtree.base.messages import counted, listing, suggest_or_list
from rtree.columns.column import Column
from rtree.frame.model_frame import ModelFrame
from rtree.frame.response import ResponseMode, code_response
from rtree.frame.schema import Response, Schema, node_of
from rtree.frame.unused_levels import drop_unused_levels
from rtree.growing.gradient_boosting.losses import (
    ADABOOST,
    BERNOULLI,
    DISTRIBUTIONS,
    GAUSSIAN,
    MULTINOMIAL,
    POISSON,
    QUANTILE,
)
from rtree.growing.gradient_boosting.plan import Plan, Rows
from rtree.models.limits import check_tree_count

TWO_CLASSES = (BERNOULLI, ADABOOST)
CLASSIFIERS = (*TWO_CLASSES, MULTINOMIAL)
MOST_SPLITS = 254


def read_distribution(distribution: object) -> tuple[int | None, float]:
    """Return the distribution's code, which is None if it is to be guessed, and its `alpha`."""
    if distribution is None:
        return None, 0.0
    if not isinstance(distribution, str | Mapping) or len(distribution) == 0:
        raise ArgumentError(
            f"distribution must be one of {listing(DISTRIBUTIONS)}. As in R, it is gbm()'s second "
            "argument, so pass the data as data=."
        )
    parts = {"name": distribution} if isinstance(distribution, str) else dict(distribution)
    name = check_choice("distribution", parts.pop("name", None), DISTRIBUTIONS)
    if parts.keys() != ({"alpha"} if name == "quantile" else set()):
        raise ArgumentError(
            'Only the quantile distribution has a parameter, and needs it: distribution={"name": '
            '"quantile", "alpha": 0.25}.'
        )
    return DISTRIBUTIONS.index(name), check_number("alpha", parts.get("alpha", 0), 0, 1)


def response_mode(distribution: int | None) -> ResponseMode:
    if distribution is None:
        return "as_is"
    return "implied_class" if distribution in CLASSIFIERS else "numeric"


def settle(
    frame: ModelFrame, plan: Plan, distribution: int | None, var_monotone: Any, positive: object
) -> tuple[ModelFrame, Plan, int]:
    """Complete the plan from the data. Also return the class whose log-odds are modelled."""
    frame, code = _settle_response(drop_unused_levels(frame), distribution)
    response = frame.response
    n_columns = len(response.levels) if code == MULTINOMIAL else 1
    check_tree_count("n_trees times the number of classes", plan.n_trees * n_columns)
    monotone = read_monotone(var_monotone, frame.schema, code)
    plan = plan._replace(distribution=code, n_columns=n_columns, monotone=monotone)
    return frame, plan, read_event(response, code, positive)


def _settle_response(frame: ModelFrame, distribution: int | None) -> tuple[ModelFrame, int]:
    """Guess the distribution if need be, and check that the response and the weights suit it."""
    response, y = frame.response, frame.y
    if y.ndim > 1:
        raise DataError(f"gbm() needs one column as its response, not {response.name}.")
    if distribution is None and not response.levels and _are_zeros_and_ones(y):
        column = Column(y, "numeric", is_integer=response.is_integer)
        response, y = code_response(node_of(response), column, slice(None), "class")
    if response.levels:
        response, y = _without_unused_classes(response, y)
    n_classes = len(response.levels)
    if distribution is None:
        distribution = {0: GAUSSIAN, 2: BERNOULLI}.get(n_classes, MULTINOMIAL)
    if distribution in TWO_CLASSES and n_classes != 2:
        raise DataError(
            f"The {DISTRIBUTIONS[distribution]} distribution needs two classes, but "
            f"{response.name} has {n_classes}: {listing(response.levels)}. "
            'Use distribution="multinomial".'
        )
    frame = replace(frame, schema=replace(frame.schema, response=response), y=y)
    check_rows(frame, distribution)
    return frame, distribution


def check_rows(frame: ModelFrame, distribution: int) -> None:
    if distribution == POISSON and (n_negative := np.count_nonzero(frame.y < 0)):
        raise DataError(
            "The poisson distribution needs counts, but the response is negative in "
            f"{counted(n_negative, 'row')}."
        )
    if distribution == QUANTILE and frame.weights is not None and np.ptp(frame.weights) > 0:
        raise ArgumentError('The quantile distribution takes no weights. "laplace" does.')
    if distribution == MULTINOMIAL and frame.offset is not None:
        raise ArgumentError("An offset would move every class alike. Leave it out of the formula.")


def _are_zeros_and_ones(y: Floats) -> bool:
    return bool(y.min() == 0 and y.max() == 1 and ((y == 0) | (y == 1)).all())


def _without_unused_classes(response: Response, y: Floats) -> tuple[Response, Floats]:
    used = np.flatnonzero(np.bincount(y.astype(np.intp)))
    if len(used) == len(response.levels):
        return response, y
    levels = tuple(response.levels[code] for code in used)
    originals = response.originals and tuple(response.originals[code] for code in used)
    codes = np.searchsorted(used, y).astype(np.float64)
    return replace(response, levels=levels, originals=originals), codes


def read_event(response: Response, distribution: int, positive: object) -> int:
    """Return the class whose log-odds are modelled. It is 1 where that has no meaning."""
    if positive is None:
        return 1
    if distribution not in TWO_CLASSES:
        raise ArgumentError('positive applies to the distributions "bernoulli" and "adaboost".')
    return response.code(positive)


def read_monotone(var_monotone: Any, schema: Schema, distribution: int) -> Ints:
    names = schema.names
    if isinstance(var_monotone, pd.Series) and var_monotone.index.inferred_type == "string":
        var_monotone = var_monotone.to_dict()
    if var_monotone is None or isinstance(var_monotone, Mapping):
        by_name = var_monotone or {}
        for name in by_name:
            if name not in names:
                hint = suggest_or_list(str(name), names)
                raise ArgumentError(f"var_monotone names {name!r}, which is no predictor.{hint}")
        var_monotone = [by_name.get(name, 0) for name in names]
    given = np.ravel(np.array(var_monotone, object)).tolist()
    if len(given) != len(names):
        raise ArgumentError(
            f"var_monotone has {counted(len(given), 'value')} for "
            f"{counted(len(names), 'predictor')}. "
            f"Give one each, or name some: var_monotone={{{names[0]!r}: 1}}."
        )
    directions = np.array([check_count("var_monotone", own, -1, 1) for own in given], np.int64)
    if unordered := [names[at] for at in np.flatnonzero(directions * _unordered_levels(schema))]:
        raise ArgumentError(
            f"var_monotone cannot apply to {listing(unordered)}, whose levels have no order."
        )
    if distribution == MULTINOMIAL and directions.any():
        raise ArgumentError(
            "var_monotone does not apply to the multinomial distribution: the probabilities of "
            "all classes cannot rise together."
        )
    return directions


def read_folds(
    cv_folds: object, stratify: object, frame: ModelFrame, n_train: int, distribution: int
) -> tuple[int, bool]:
    """Return the number of folds, 0 for none, and whether they are drawn class by class."""
    n_folds = check_count("cv_folds", cv_folds, 0, n_train)
    by_class = distribution == MULTINOMIAL
    if stratify is not None:
        by_class = check_flag("class_stratify_cv", stratify)
    if n_folds < 2:
        return 0, False
    if by_class and distribution not in CLASSIFIERS:
        raise ArgumentError("class_stratify_cv needs classes, but the response is numeric.")
    if by_class and frame.schema.response:
        codes, counts = np.unique(frame.y[:n_train], return_counts=True)
        if counts.min() < n_folds:
            rarest = frame.schema.response.levels[int(codes[counts.argmin()])]
            raise DataError(
                f"The class {rarest!r} has {counted(counts.min(), 'training row')}, too few for "
                f"{n_folds} folds. Lower cv_folds, or pass class_stratify_cv=False."
            )
    return n_folds, by_class


def rows_to_boost(frame: ModelFrame, plan: Plan, event: int, train_fraction: float) -> Rows:
    n = len(frame.y)
    y = frame.y == event if plan.distribution in TWO_CLASSES else frame.y
    return Rows(
        np.require(frame.x, np.float64, ["C", "W"]),
        _unordered_levels(frame.schema),
        np.array(y, np.float64),
        np.ones(n) if frame.weights is None else np.array(frame.weights, np.float64),
        np.zeros(n) if frame.offset is None else np.array(frame.offset, np.float64),
        int(train_fraction * n),
    )


def _unordered_levels(schema: Schema) -> Ints:
    return np.where(schema.is_ordered, 0, schema.n_levels)
