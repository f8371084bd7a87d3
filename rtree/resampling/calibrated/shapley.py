"""A base's Shapley values, carried through its calibration."""

from functools import reduce

import numpy as np

from rtree.base.arrays import Floats
from rtree.base.errors import ArgumentError
from rtree.metrics.calibration_map import CalibrationMap
from rtree.models.attribution import Attribution, ShapleyRequest, outcome_name
from rtree.models.fit import Fit

# The slope over a shorter step of a probability would be lost in rounding.
SHORTEST_STEP = 1e-7


def calibrated_values(
    base: Fit, mapping: CalibrationMap, x: Floats, request: ShapleyRequest
) -> Attribution:
    if request.event not in mapping.codes:
        raise ArgumentError(
            f"No held-out row was {base.classes[request.event]!r}, so its calibrated probability "
            "is always 0. Name another class as positive=."
        )
    return (_on_link if mapping.on_link else _on_probability)(base, mapping, x, request)


def _on_link(base: Fit, mapping: CalibrationMap, x: Floats, request: ShapleyRequest) -> Attribution:
    """The map is a line, so the values stay exact."""
    found, codes = base.shapley_values(x, request), mapping.codes.tolist()
    outcome, at = outcome_name(base.response, request.event), codes.index(request.event)
    scale, intercept = f"score for {outcome}", mapping.intercepts[at]
    if len(codes) == 2:
        scale, intercept = f"log-odds of {outcome}", intercept - mapping.intercepts[1 - at]
        if found.score_per_unit is None:
            other = base.shapley_values(x, request._replace(event=codes[1 - at]))
            found = Attribution(found.values - other.values, found.baseline - other.baseline, scale)
    found = found.times(float(mapping.slopes[0]) * (found.score_per_unit or 1.0))
    per_unit = 1.0 if len(codes) == 2 else None
    baseline = float(found.baseline + intercept)
    return found._replace(baseline=baseline, scale=scale, score_per_unit=per_unit)


def _on_probability(
    base: Fit, mapping: CalibrationMap, x: Floats, request: ShapleyRequest
) -> Attribution:
    """Multiply by the map's mean slope between the baseline and the row.

    Of more than two classes, the probabilities move there one after another.
    """
    event, n_classes = request.event, len(base.classes)
    if n_classes == 2:
        found = base.shapley_values(x, request)
        direction = np.where(np.arange(2) == event, 1.0, -1.0)
        start, moves = (direction < 0) + direction * found.baseline, [(direction, found)]
    else:
        each = [base.shapley_values(x, request._replace(event=k)) for k in range(n_classes)]
        start = np.array([own.baseline for own in each])
        found, moves = each[event], list(zip(np.eye(n_classes), each, strict=True))

    def calibrated(probabilities: Floats) -> Floats:
        return mapping.probabilities(probabilities)[:, event]

    values, reached = np.zeros_like(found.values), np.tile(start, (x.shape[1], 1))
    for direction, own in moves:
        step = reduce(np.add, own.values)  # in turn, so that a row's sum is that of any batch
        probe = np.where(np.abs(step) < SHORTEST_STEP, SHORTEST_STEP, step)
        slope = (calibrated(reached + probe[:, None] * direction) - calibrated(reached)) / probe
        values += slope * own.values
        reached += step[:, None] * direction
    return Attribution(values, float(calibrated(start[None])[0]), found.scale)
