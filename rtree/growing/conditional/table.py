"""The rows as the search sees them: one table, in which each node's rows are a span of columns.

Its first three lines describe the response, and the others are the predictors. A response is a
vector with one entry that is not 0: `SCORE`, at the position `CLASS`. That position is always 0
unless there are three or more unordered classes.
"""

import numpy as np

from rtree.base.arrays import Flags, Floats, Ints
from rtree.base.jit import kernel
from rtree.frame.model_frame import ModelFrame

SCORE, WEIGHT, CLASS, PREDICTOR = range(4)


def build_table(frame: ModelFrame) -> tuple[Floats, dict[int, Ints]]:
    """Return the table of the rows that have weight, and each ordered factor's levels in use.

    An ordered factor is scored 1, 2, ... over those levels.
    """
    table = np.empty((PREDICTOR + len(frame.x), len(frame.y)))
    table[SCORE], table[CLASS] = _response_scores(frame)
    table[WEIGHT] = 1 if frame.weights is None else frame.weights
    table[PREDICTOR:] = frame.x
    ordered = {}
    for variable, predictor in enumerate(frame.schema.predictors):
        if predictor.ordered:
            line = table[PREDICTOR + variable]
            is_present = ~np.isnan(line)
            ordered[variable], places = _used_levels(line[is_present])
            line[is_present] = places + 1
    return (table if table[WEIGHT].all() else table.compress(table[WEIGHT] > 0, axis=1)), ordered


def _response_scores(frame: ModelFrame) -> tuple[Floats | Ints | int, Ints | int]:
    response = frame.schema.response
    assert response is not None
    if response.kind == "surv":
        return cumulative_hazard(frame.y) - frame.y[:, 1], 0
    if not response.levels:
        return frame.y, 0
    levels, places = _used_levels(frame.y)
    if response.ordered:
        return places + 1, 0
    return (places, 0) if len(levels) <= 2 else (1, places)


def _used_levels(codes: Floats) -> tuple[Ints, Ints]:
    """Return the codes that occur, and the place of each row's code among them."""
    whole = codes.astype(np.intp)
    occurs = np.bincount(whole) > 0
    return np.flatnonzero(occurs), (np.cumsum(occurs) - 1)[whole]


def cumulative_hazard(y: Floats) -> Floats:
    """Return the Nelson-Aalen estimate at each row's own time, for ``y[row] = time, status``.

    R parity: the rows' weights play no part.
    """
    _, places, counts = np.unique(y[:, 0], return_inverse=True, return_counts=True)
    at_risk = np.cumsum(counts[::-1])[::-1]
    return np.cumsum(np.bincount(places, y[:, 1]) / at_risk)[places]


@kernel
def partition(table: Floats, start: int, goes_second: Flags, spare: Floats) -> None:
    """Move the rows of the second child to the end of their span, and keep both sides in order."""
    for line in range(len(table)):
        values = table[line, start : start + len(goes_second)]
        n_first = n_second = np.uint64(0)
        for row in range(len(values)):
            value, step = values[row], np.uint64(goes_second[row])
            values[n_first], spare[n_second] = value, value
            n_first += np.uint64(1) - step
            n_second += step
        rest = values[n_first:]
        for row in range(len(rest)):
            rest[row] = spare[row]
