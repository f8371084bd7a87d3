"""How far rows are from what their nodes predict."""

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.frame.model_frame import ModelFrame
from rtree.models.cart.inputs import time_and_events
from rtree.models.cart.parameters import Parameters
from rtree.trees.statistics import NodeStatistics


def residuals_of(
    method: str,
    parameters: Parameters,
    rows: ModelFrame,
    statistics: NodeStatistics,
    nodes: Ints,
    kind: str,
) -> Floats:
    predicted = statistics.value[nodes]
    if method == "anova":
        return (rows.y if rows.offset is None else rows.y - rows.offset) - predicted
    if method == "class":
        actual = rows.y.astype(np.intp)
        if kind == "usual":
            return _losses(parameters, actual, predicted)
        p = statistics.probabilities[nodes, actual]
        # R parity: R's help page gives other formulas, with square roots. These are its numbers.
        with np.errstate(divide="ignore"):
            return (1 - p) / p if kind == "pearson" else -2 * np.log(p) + 0.0
    time, events = time_and_events(method, parameters, rows.y, rows.offset)
    expected = predicted * time
    excess = events - expected
    if kind == "usual":
        return excess
    if kind == "deviance":
        return np.sign(excess) * np.sqrt(_deviances(events, expected))
    with np.errstate(divide="ignore"):
        return np.divide(excess, np.sqrt(expected), out=excess, where=excess != 0)


def held_out_errors(
    method: str,
    parameters: Parameters,
    statistics: NodeStatistics,
    y: Floats,
    offset: Floats | None,
    predicted: Floats,
) -> Floats:
    """Return the errors of classes or rates, on the scale of the cp table's `xerror`."""
    if method == "class":
        actual = y.astype(np.intp)
        # The root's probabilities are the priors. A class that it never saw counts at face value.
        shares = statistics.class_weights[0] / statistics.weight[0]
        scale = np.ones(len(shares))
        if parameters.prior is not None:
            np.divide(statistics.probabilities[0], shares, out=scale, where=shares > 0)
        return scale[actual] * _losses(parameters, actual, predicted)
    time, events = time_and_events(method, parameters, y, offset)
    if parameters.error == "sqrt":
        return (np.sqrt(events) - np.sqrt(predicted * time)) ** 2
    return _deviances(events, predicted * time)


def _losses(parameters: Parameters, actual: Ints, predicted: Floats) -> Floats:
    losses = (actual != predicted).astype(np.float64)
    if parameters.loss is not None:
        priced = actual < len(parameters.loss)
        losses[priced] = parameters.loss[actual[priced], predicted[priced].astype(np.intp)]
    return losses


def _deviances(events: Floats, expected: Floats) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        log_ratio = np.where(events > 0, events * np.log(events / expected), 0)
    return np.maximum(2 * (log_ratio - (events - expected)), 0)
