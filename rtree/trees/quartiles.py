"""What a box plot shows of the responses in each node."""

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.trees.membership import Membership
from rtree.trees.structure import Tree

WHISKER_REACH = 1.5
PLOT_STEPS = 200  # about the height of a leaf's panel, in pixels


def box_statistics(tree: Tree, ends: Ints, y: Floats, weights: Floats | None) -> Floats:
    """Return ``[node, 5]``: the lower whisker, the quartiles and the upper whisker.

    With whole weights they are those of R's `boxplot` of the repeated rows. Every node must have
    some weight.
    """
    if weights is not None:
        counts = weights > 0
        ends, y, weights = ends[counts], y[counts], weights[counts]
    members, boxes = Membership(tree, ends), np.empty((tree.n_nodes, 5))
    for node in range(tree.n_nodes):
        rows = members[node]
        if weights is None:
            boxes[node] = _box(np.sort(y[rows]), np.arange(1.0, len(rows) + 1))
        else:
            rows = rows[np.argsort(y[rows])]
            boxes[node] = _box(y[rows], np.cumsum(weights[rows]))
    return boxes


def as_drawn(boxes: Floats) -> Floats:
    """Round to what a plot can show, since the exact numbers are single rows' responses."""
    span = np.ptp(boxes)
    step = 2.0 ** np.floor(np.log2(span / PLOT_STEPS)) if span else 0
    return np.round(boxes / step) * step if step else boxes


def _box(values: Floats, cumulative: Floats) -> tuple[float, ...]:
    total = cumulative[-1]
    # Tukey's hinges are the medians of the two halves, which share a middle case.
    quarter = (total + (total % 2 == 1)) / 4
    places = [quarter, total / 2, total - quarter]
    below = cumulative.searchsorted(places)
    above = cumulative[:-1].searchsorted(places, "right")
    low, median, high = (values[below] + values[above]) / 2
    reach = WHISKER_REACH * (high - low)
    inside = values[values.searchsorted(low - reach) : values.searchsorted(high + reach, "right")]
    return inside[0], low, median, high, inside[-1]
