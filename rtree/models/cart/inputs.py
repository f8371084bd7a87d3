"""A model frame as the grower's columns and method."""

import numpy as np

from rtree.base.arrays import Floats
from rtree.base.errors import ArgumentError, DataError
from rtree.frame.model_frame import ModelFrame
from rtree.growing.cart.columns import Columns, prepare
from rtree.growing.cart.dispatch import Method
from rtree.growing.cart.methods import anova_method, class_method, has_exact_sums, poisson_method
from rtree.growing.cart.rates import scaled_by_offset
from rtree.models.cart.parameters import Parameters


def grower_inputs(
    rows: ModelFrame, name: str, parameters: Parameters, costs: Floats | None, n_jobs: int | None
) -> tuple[Columns, Method]:
    method = _method(rows, name, parameters)
    match_r = not has_exact_sums(method)
    n_levels, ordered = rows.schema.n_levels, rows.schema.is_ordered
    return prepare(rows.x, n_levels, ordered, costs=costs, match_r=match_r, n_jobs=n_jobs), method


def _method(rows: ModelFrame, name: str, parameters: Parameters) -> Method:
    if name == "class":
        n_classes, prior, loss, split = parameters[:4]
        information = split == "information"
        return class_method(
            rows.y, n_classes, rows.weights, prior=prior, loss=loss, information=information
        )
    if name == "anova":
        return anova_method(rows.y if rows.offset is None else rows.y - rows.offset, rows.weights)
    time, events = time_and_events(name, parameters, rows.y, rows.offset)
    if not (np.isfinite(time) & (time > 0)).all():
        raise DataError("The offset makes some observation times 0 or infinite. It is a logarithm.")
    return poisson_method(time, events, rows.weights, parameters.shrink, parameters.error == "sqrt")


def time_and_events(
    method: str, parameters: Parameters, y: Floats, offset: Floats | None
) -> tuple[Floats, Floats]:
    """Return each row's exposure and its number of events."""
    time, events = (np.ones(len(y)), y) if y.ndim == 1 else (y[:, 0], y[:, -1])
    if method == "exp":
        if parameters.hazard is None:
            raise ArgumentError(
                "R does not record the time scale of a survival tree, and this needs it. "
                "Fit the tree again with rpart()."
            )
        time = parameters.hazard.exposure(y)
    return time if offset is None else scaled_by_offset(time, offset), events
