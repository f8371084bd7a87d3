"""ID3, C4.5 and the scores of a root's splits, from a model frame."""

import math
from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Records
from rtree.base.errors import LimitError
from rtree.base.jit import kernel
from rtree.frame.model_frame import ModelFrame
from rtree.growing.cuts import cut_between
from rtree.growing.multiway.choice import Rules, Search, prepare_search, score_candidate
from rtree.growing.multiway.describe import describe_nodes
from rtree.growing.multiway.error_pruning import prune_by_estimated_errors, without_useless_splits
from rtree.growing.multiway.grow import grow
from rtree.growing.multiway.scores import CRITERIA, GAIN_RATIO
from rtree.growing.multiway.walk import TINY, Rows, start_walk
from rtree.trees.statistics import NodeStatistics
from rtree.trees.structure import MAX_BRANCHES, Tree, blank_nodes
from rtree.trees.tally import Impurity

ANY_DEPTH = 2**31 - 1
LEAST_OF_A_TYPICAL_ROW = 0.1

IMPURITIES: dict[str, Impurity] = {
    "gain": "entropy",
    "gain_ratio": "entropy",
    "gini": "gini",
    "error": "error",
}


class C45Control(NamedTuple):
    confidence: float
    min_cases: float
    unpruned: bool
    subtree_raising: bool


def grow_id3(
    frame: ModelFrame, criterion: str, maxdepth: int | None, min_gain: float
) -> tuple[Tree, NodeStatistics]:
    rows = _rows_with_weight(frame)
    scaled = _at_unit_scale(rows)
    least = _least_weight(scaled)
    _check_branches(scaled, frame.schema.names, least)
    depth = ANY_DEPTH if maxdepth is None else maxdepth
    tree, _ = grow(scaled, Rules(False, CRITERIA.index(criterion), least, min_gain, depth))
    return tree, describe_nodes(tree, rows, IMPURITIES[criterion])


def grow_c45(frame: ModelFrame, control: C45Control) -> tuple[Tree, NodeStatistics]:
    rows = _rows_with_weight(frame)
    rules = Rules(True, GAIN_RATIO, control.min_cases, 0.0, ANY_DEPTH)
    _check_branches(rows, frame.schema.names, control.min_cases)
    tree = without_useless_splits(*grow(rows, rules))
    if not control.unpruned:
        tree = prune_by_estimated_errors(tree, rows, control.confidence, control.subtree_raising)
    return tree, describe_nodes(tree, rows, "entropy")


def score_root(frame: ModelFrame, criterion: str) -> tuple[Floats, Floats]:
    """Return each predictor's cut, or NaN, and its split's score by each of the CRITERIA."""
    rows = _at_unit_scale(_rows_with_weight(frame))
    search = prepare_search(rows, Rules(False, CRITERIA.index(criterion), 0.0, 0.0, ANY_DEPTH))
    _score_all(search, start_walk(Tree(blank_nodes(1)), rows).cases, rows.weights.sum())
    found = search.candidates
    has_cut = found["is_possible"] & (rows.n_levels == 0)
    sides = zip(found["below"].tolist(), found["above"].tolist(), strict=True)
    cuts = np.where(has_cut, [cut_between(below, above) for below, above in sides], math.nan)
    return cuts, np.maximum(found["scores"], 0)


@kernel
def _score_all(search: Search, cases: Records, weight: float) -> None:
    for variable in range(len(search.candidates)):
        score_candidate(search, variable, cases, weight)


def _least_weight(scaled: Rows) -> float:
    """Return what two of ID3's branches, and the classes outside the largest, must each hold.

    Missing values leave fractions of rows in every node, which could be split almost without end.
    Asking for a whole row stops that, and changes nothing for complete data.
    """
    lightest = float(scaled.weights.min())
    return max(lightest, LEAST_OF_A_TYPICAL_ROW) if np.isnan(scaled.x).any() else lightest


def _rows_with_weight(frame: ModelFrame) -> Rows:
    """Return the rows that have any weight."""
    if frame.weights is not None and not frame.weights.all():
        frame = frame.take(np.flatnonzero(frame.weights))
    weights = np.ones(len(frame.y)) if frame.weights is None else frame.weights.copy()
    assert frame.schema.response is not None
    n_levels = frame.schema.n_levels.astype(np.int64)
    n_classes = len(frame.schema.response.levels)
    return Rows(frame.x, frame.y.astype(np.uint32), weights, n_levels, n_classes)


def _check_branches(rows: Rows, names: tuple[str, ...], min_cases: float) -> None:
    """Refuse a factor with more levels than a node has room for, if it could be split on."""
    for variable in np.flatnonzero(rows.n_levels > MAX_BRANCHES):
        is_known = ~np.isnan(rows.x[variable])
        by_level = np.bincount(rows.x[variable, is_known].astype(np.int64), rows.weights[is_known])
        if np.count_nonzero(by_level > min_cases - TINY) > 1:
            raise LimitError(
                f"{names[variable]!r} has {rows.n_levels[variable]:,} levels, and a node can have "
                f"at most {MAX_BRANCHES:,} branches. Leave it out, or merge its rare levels."
            )


def _at_unit_scale(rows: Rows) -> Rows:
    """Only C4.5 reads weights as numbers of cases. For the rest, their scale must not matter."""
    return rows._replace(weights=rows.weights / np.median(rows.weights))
