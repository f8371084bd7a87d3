"""Growing the trees of R's tree package, whose splits lower the deviance."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from rtree.base.arrays import Flags, Floats, Ints
from rtree.frame.model_frame import ModelFrame
from rtree.trees.structure import BELOW, LEVELS, NODE, STOP, UNKNOWN, Tree

MOST_DEPTH = 30
MOST_LEVELS_FOR_ALL_SUBSETS = 16
CELLS_AT_ONCE = 2**21
TIED = 1e-10  # of a node's deviance
_LEAF = (0.0, 0, 0, 0, 0, 0, 0)


class TreeControl(NamedTuple):
    """Checked controls: see `tree_control`."""

    mincut: float = 5
    minsize: float = 10
    mindev: float = 0.01

    def __repr__(self) -> str:
        return f"tree_control({', '.join(f'{k}={v:g}' for k, v in self._asdict().items())})"


class _Node:
    """Scores splits from sums of `parts[part, row]`: the weight, then the weighted response."""

    def __init__(self, parts: Floats, rows: Ints, is_regression: bool, mincut: float) -> None:
        self.parts, self.is_regression, self.mincut = parts, is_regression, mincut
        self.total = parts[:, rows].sum(axis=1)

    def fit_of(self, sums: Floats) -> Floats:
        """Return minus the deviance, apart from a term that no split changes."""
        if self.is_regression:
            return sums[1] ** 2 / sums[0]
        counts = np.maximum(sums, 0)
        logs = xlogy(counts, counts)
        return 2 * (logs[1:].sum(axis=0) - logs[0])

    def gains(self, left: Floats) -> Floats:
        right = self.total.reshape(-1, *[1] * (left.ndim - 1)) - left
        with np.errstate(divide="ignore", invalid="ignore"):
            gains = self.fit_of(left) + self.fit_of(right) - self.fit_of(self.total)
        return np.where(np.minimum(left[0], right[0]) >= self.mincut, gains, -np.inf)


def grow_deviance_tree(frame: ModelFrame, control: TreeControl) -> tuple[Tree, Ints]:
    """Return the tree, and the node where each row ends. The rows have no missing values."""
    x, y, n_classes = frame.x, frame.y, len(frame.response.levels)
    weights = np.ones(len(y)) if frame.weights is None else frame.weights
    n_levels = np.array([0 if own.ordered else len(own.levels) for own in frame.schema.predictors])
    numeric = np.flatnonzero(n_levels == 0)
    parts = np.zeros((1 + max(n_classes, 1), len(y)))
    parts[0] = weights
    if n_classes:
        parts[1 + y.astype(np.intp), np.arange(len(y))] = weights
    tables: list[Ints] = [np.zeros(0, np.int32)]
    nodes, n_entries = [_LEAF], 0
    ends, goes_right, least_gain = np.zeros(len(y), np.int32), np.zeros(len(y), bool), 0.0
    waiting = [(0, 0, np.arange(len(y)), np.argsort(x[numeric], axis=1, kind="stable"))]
    while waiting:
        at, depth, rows, orders = waiting.pop()
        ends[rows] = at
        if weights[rows].sum() < control.minsize or depth == MOST_DEPTH or not np.ptp(y[rows]):
            continue
        if not n_classes:  # Centred in each node, so that no digits cancel.
            centred = y[rows] - np.average(y[rows], weights=weights[rows])
            parts[1, rows] = weights[rows] * centred
        node = _Node(parts, rows, not n_classes, control.mincut)
        deviance = float(-node.fit_of(node.total) if n_classes else parts[1, rows] @ centred)
        least_gain = least_gain if at else control.mindev * deviance
        if deviance <= least_gain:
            continue
        tie, gains, places = TIED * deviance, np.empty(len(x)), np.zeros(len(x), np.intp)
        gains[numeric], places[numeric] = _best_cuts(node, x, numeric, orders, tie)
        groupings = {}
        for variable in np.flatnonzero(n_levels).tolist():
            codes = x[variable, rows].astype(np.intp)
            found = _best_grouping(node, codes, rows, n_levels[variable], tie)
            gains[variable], groupings[variable] = found
        if gains.max() <= max(least_gain, tie):
            continue
        tied = np.flatnonzero(gains >= gains.max() - tie)
        variable = int(tied[0])
        if not n_classes and len(tied) > 1 and not n_levels[tied].any():
            cuts = zip(orders[numeric.searchsorted(tied)], places[tied], strict=True)
            variable = int(tied[np.argmin([_rounded_deviance(y, weights, *cut) for cut in cuts])])
        if variable in groupings:
            nodes[at] = (0.0, variable, len(nodes), n_entries, 2, LEVELS, STOP)
            tables.append(groupings[variable])
            n_entries += len(tables[-1])
            goes_right[rows] = tables[-1][x[variable, rows].astype(np.intp)] == 1
        else:
            pair = orders[numeric.searchsorted(variable), places[variable] :][:2]
            cut = _cut_between(*x[variable, pair].tolist())
            nodes[at] = (cut, variable, len(nodes), 0, 2, BELOW, STOP)
            goes_right[rows] = x[variable, rows] >= cut
        for side in (0, 1):
            own = rows[goes_right[rows] == side]
            own_orders = orders[goes_right[orders] == side].reshape(len(numeric), len(own))
            waiting.append((len(nodes), depth + 1, own, own_orders))
            nodes.append(_LEAF)
    return Tree(np.array(nodes, NODE), np.concatenate(tables)), ends


def _best_cuts(
    node: _Node, x: Floats, variables: Ints, orders: Ints, tie: float
) -> tuple[Floats, Ints]:
    """Return each variable's best gain, and the place in its order of the last row to go left."""
    best, places = np.empty(len(orders)), np.zeros(len(orders), np.intp)
    step = max(CELLS_AT_ONCE // (orders.shape[1] * len(node.parts)), 1)
    for start in range(0, len(orders), step):
        block = slice(start, start + step)
        values = x[variables[block, None], orders[block]]
        gains = node.gains(node.parts[:, orders[block, :-1]].cumsum(axis=2))
        gains[values[:, 1:] == values[:, :-1]] = -np.inf
        best[block] = gains.max(axis=1)
        places[block] = (gains >= best[block, None] - tie).argmax(axis=1)
    return best, places


def _rounded_deviance(y: Floats, weights: Floats, order: Ints, place: int) -> float:
    """R parity: between variables that part the rows alike, the rounding of these sums decides."""
    values, own = y[order], weights[order]
    sizes, sums, squares = np.cumsum([own, own * values, own * values * values], axis=1)
    left, right = sums[place], sums[-1] - sums[place]
    return float(
        squares[-1] - left * left / sizes[place] - right * right / (sizes[-1] - sizes[place])
    )


def _best_grouping(
    node: _Node, codes: Ints, rows: Ints, n_levels: int, tie: float
) -> tuple[float, Ints]:
    """Return the best gain, and each level's branch."""
    sums: Floats = np.array(
        [np.bincount(codes, part[rows], n_levels) for part in node.parts], float
    )
    present, branches = np.flatnonzero(sums[0]), np.full(n_levels, UNKNOWN, np.int32)
    sums, best = sums[:, present], -np.inf
    if len(present) < 2:
        return best, branches
    if len(present) == 2 or (len(sums) > 3 and len(present) <= MOST_LEVELS_FOR_ALL_SUBSETS):
        subsets = _subsets_with_the_first(len(present))
        gains = node.gains(sums @ subsets)
        branches[present] = ~subsets[:, np.argmax(gains >= gains.max() - tie)]
        return gains.max(), branches
    for order in _orders_by_share(sums):
        gains = node.gains(sums[:, order[:-1]].cumsum(axis=1))
        if gains.max() > best + tie:
            best = gains.max()
            branches[present[order]] = np.arange(len(order)) > np.argmax(gains >= best - tie)
    return best, branches


def _subsets_with_the_first(n_levels: int) -> Flags:
    """Return ``is_left[level, subset]``."""
    odd_numbers = np.arange(1, 2**n_levels - 1, 2)
    return (odd_numbers >> np.arange(n_levels)[:, None]) & 1 == 1


def _orders_by_share(sums: Floats) -> Iterator[Ints]:
    """Order the levels by their mean or, with more than two classes, by each one's share."""
    for part in sums[1:] if len(sums) > 3 else sums[-1:]:
        yield np.argsort(part / sums[0], kind="stable")


def _cut_between(below: float, above: float) -> float:
    """R parity: the midpoint has six digits. Here it has more if those do not part the values."""
    middle = below / 2 + above / 2
    return next(cut for cut in (float(f"{middle:g}"), middle, above) if below < cut <= above)
