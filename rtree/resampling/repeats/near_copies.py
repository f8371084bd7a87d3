"""Finding customers that have no key, and whose every column drifts a little from row to row.

Their rows lie in tight clusters, in the columns by which a forest would recognise them. A row's
nearest neighbour is then much nearer than the density of its farther ones explains, and shares its
outcome much more often than they do. A real effect gives neither sign.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rtree.base.arrays import Flags, Floats, Ints
from rtree.columns.column import Column
from rtree.models.forest.entry import randomForest
from rtree.resampling.repeats.customers import Customers

FEWEST_ROWS, FEWEST_VALUES, MOST_ROWS_FOR_FOREST, N_PROBES = 200, 20, 50_000, 500
N_TREES, SUBSET_SIZES = 25, (2, 3, 4, 6, 9, 14)
# The far neighbours must lie beyond a customer's own rows.
N_NEIGHBOURS = (48, 192)
# Among independent rows, the density predicts 0.7 rows within the nearest one's median distance.
MOST_ROWS_PREDICTED = 0.35
LEAST_FALL_IN_KAPPA = 0.25
# The mean distance between two rows' ranks, on a scale of 1, is a third by chance.
MOST_SPREAD = 0.12


class _Clusters(NamedTuple):
    rows_predicted: float  # the fewer, the tighter
    size: int


def find_near_copies(columns: Mapping[str, Column], is_event: Flags) -> Customers | None:
    numbers = {n: c.values for n, c in columns.items() if c.values.ndim == 1 and not c.has_levels}
    table = pd.DataFrame({n: x for n, x in numbers.items() if len(pd.unique(x)) >= FEWEST_VALUES})
    if len(table) < FEWEST_ROWS or table.shape[1] < 2:
        return None
    # The answer belongs to the data, so it does not follow the report's seed.
    rows = np.random.default_rng(0).permutation(len(table))
    ranked = _by_importance(table, is_event, rows[:MOST_ROWS_FOR_FOREST])[: SUBSET_SIZES[-1]]
    points = table[ranked].rank(na_option="bottom", pct=True).to_numpy()[rows]
    widths = sorted({min(size, len(ranked)) for size in SUBSET_SIZES})
    found = [(own, n) for n in widths for own in _clusters_in(points[:, :n], is_event[rows]) if own]
    if not found:
        return None
    clusters, width = min(found)
    # A column may be among the chosen by chance. Such a one varies widely within the clusters.
    _, nearest = _neighbours(points[:, :width], N_PROBES, clusters.size - 1)
    spreads = np.abs(points[: len(nearest)] - points[nearest[:, len(nearest.T) // 2]]).mean(axis=0)
    steady = np.flatnonzero(spreads <= max(MOST_SPREAD, np.sort(spreads)[1]))
    links = np.empty_like(rows)
    links[rows] = rows[_linked(points[:, steady] / (spreads[steady] + 1e-9), 2 * clusters.size)]
    return Customers(links, tuple(ranked[at] for at in steady))


def _by_importance(table: pd.DataFrame, is_event: Flags, rows: Ints) -> list[str]:
    if is_event[rows].all() or not is_event[rows].any():
        return list(table)
    x = table.iloc[rows].rank(na_option="bottom").to_numpy()
    forest = randomForest(x=x, y=is_event[rows], ntree=N_TREES, importance=True, seed=0)
    falls = forest.importance_measures.table.iloc[:, -2].to_numpy()
    return table.columns[np.argsort(-falls, kind="stable")].tolist()


def _neighbours(points: Floats, n_rows: int, n_neighbours: int) -> tuple[Floats, Ints]:
    """Return the distances and positions of the first rows' nearest rows, themselves aside."""
    from scipy.spatial import KDTree

    tree: Any = KDTree(points, balanced_tree=False)
    distances, nearest = tree.query(points[:n_rows], n_neighbours + 1)
    return distances[:, 1:], nearest[:, 1:]


def _clusters_in(points: Floats, is_event: Flags) -> list[_Clusters | None]:
    distances, nearest = _neighbours(points, N_PROBES, min(N_NEIGHBOURS[-1], len(points) // 10))
    return [_clusters(distances[:, :k], nearest[:, :k], is_event) for k in N_NEIGHBOURS]


def _clusters(distances: Floats, nearest: Ints, is_event: Flags) -> _Clusters | None:
    k = nearest.shape[1]
    # Equal rows are for `copies` and `customers` to judge.
    probes = np.flatnonzero(distances[:, 0] > 0)
    if len(probes) < len(distances) / 4:
        return None
    first, middle, last = distances[probes][:, [0, k // 2 - 1, -1]].T
    dimension = np.log(2) / max(np.mean(np.log(last / middle)), 0.01)
    predicted = k * np.median(first / last) ** dimension
    differs = is_event[probes, None] != is_event[nearest[probes]]
    kappa = 1 - differs.mean(axis=0) / (2 * is_event.var())
    near, far = kappa[0], kappa[-k // 4 :].mean()
    margin = differs[:, 0].std() / (is_event.var() * np.sqrt(len(probes) / 2))
    if predicted > MOST_ROWS_PREDICTED or near - far < max(near / 2, LEAST_FALL_IN_KAPPA + margin):
        return None
    return _Clusters(predicted, 2 + int(np.argmax(kappa < far + (near - far) / 4)))


def _linked(points: Floats, largest: int) -> Ints:
    """Join the nearest rows first, into groups of at most `largest`. Return a member for each."""
    from scipy.cluster.hierarchy import DisjointSet

    distances, nearest = _neighbours(points, len(points), min(largest // 2, 8))
    groups, order = DisjointSet(range(len(points))), np.argsort(distances, axis=None)
    pairs = zip((order // nearest.shape[1]).tolist(), nearest.flat[order].tolist(), strict=True)
    for row, other in pairs:
        if groups.subset_size(row) + groups.subset_size(other) <= largest:
            groups.merge(row, other)
    return np.array([groups[row] for row in range(len(points))])
