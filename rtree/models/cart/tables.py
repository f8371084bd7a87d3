"""R's components of an rpart fit, as pandas objects."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from rtree.base.arrays import Floats, Ints
from rtree.growing.cart.records import COMPETITOR, LEFT, PRIMARY, RIGHT, SURROGATE
from rtree.printing.cart import CP_COLUMNS, LEAF_LABEL, RpartView
from rtree.printing.matrix import Matrix
from rtree.rcompat.collation import collate
from rtree.rcompat.sums import r_sum
from rtree.trees.statistics import NodeStatistics
from rtree.trees.structure import BELOW, LEVELS

# R's codes in `csplit`.
GOES_LEFT, ABSENT, GOES_RIGHT = 1, 2, 3


def with_all_classes(statistics: NodeStatistics, n_levels: int) -> NodeStatistics:
    """Add empty columns for the response's last levels, if they never occur."""
    padding = (0, 0), (0, n_levels - statistics.class_weights.shape[1])
    if padding[1][1] == 0:
        return statistics
    return statistics._replace(
        class_weights=np.pad(statistics.class_weights, padding),
        probabilities=np.pad(statistics.probabilities, padding),
    )


def frame(view: RpartView, yval2: pd.DataFrame) -> pd.DataFrame:
    tree, statistics, records = view.tree, view.statistics, view.splits
    names = np.array([predictor.name for predictor in view.predictors], object)

    def count(role: int) -> Ints:
        return np.bincount(records["node"][records["role"] == role], minlength=tree.n_nodes)

    columns = {
        "var": np.where(tree.is_leaf, LEAF_LABEL, names[tree.nodes["variable"]]),
        "n": statistics.n.astype(np.int64),
        "wt": statistics.weight,
        "dev": statistics.risk,
        "yval": yval2["yval"],
        "complexity": view.complexity,
        "ncompete": count(COMPETITOR),
        "nsurrogate": count(SURROGATE),
    }
    table = pd.concat([pd.DataFrame(columns), yval2.drop(columns="yval")], axis=1)
    return table.set_axis(pd.Index(tree.numbers(), name="node")).iloc[tree.preorder()]


def yval2(view: RpartView, levels: Sequence[str]) -> pd.DataFrame:
    """Return all that each node predicts, in the order of the tree's nodes."""
    statistics = view.statistics
    if view.method == "anova":
        return pd.DataFrame({"yval": statistics.value})
    if view.method != "class":
        return pd.DataFrame({"yval": statistics.value, "events": view.totals})
    names = [f"{quantity}({level})" for quantity in ("wt", "P") for level in levels]
    parts = statistics.value + 1, statistics.class_weights, statistics.probabilities, view.totals
    table = pd.DataFrame(np.column_stack(parts), columns=["yval", *names, "nodeprob"])
    return table.astype({"yval": np.int64})


def cptable(rows: Floats) -> pd.DataFrame:
    columns = dict(zip(CP_COLUMNS, rows.T, strict=False))
    whole = {"nsplit": columns["nsplit"].astype(np.int64)}
    return Matrix(columns | whole, pd.RangeIndex(1, len(rows) + 1), copy=True)


def splits(view: RpartView) -> pd.DataFrame:
    records, on_factors = view.splits, _factor_splits(view)
    n_levels = np.array([len(predictor.levels) for predictor in view.predictors])
    directions = np.where(records["kind"] == BELOW, -1, 1)
    index = records["cut"].copy()
    index[on_factors] = np.arange(1, len(on_factors) + 1)
    columns = {
        "count": records["count"].astype(np.int64),
        "ncat": np.where(records["kind"] == LEVELS, n_levels[records["variable"]], directions),
        "improve": records["improve"],
        "index": index,
        "adj": records["adj"],
    }
    return pd.DataFrame(columns, [view.predictors[at].name for at in records["variable"]])


def csplit(view: RpartView) -> pd.DataFrame:
    records, predictors = view.splits[_factor_splits(view)], view.predictors
    any_ordered = any(predictors[variable].ordered for variable in records["variable"])
    width = max((len(p.levels) for p in predictors if any_ordered or not p.ordered), default=0)
    table = np.full((len(records), width), ABSENT)
    for row, (variable, start) in enumerate(records[["variable", "start"]].tolist()):
        sides = view.tree.level_table[start : start + len(predictors[variable].levels)]
        table[row, np.flatnonzero(sides == LEFT)] = GOES_LEFT
        table[row, np.flatnonzero(sides == RIGHT)] = GOES_RIGHT
    return pd.DataFrame(table, pd.RangeIndex(1, len(table) + 1), pd.RangeIndex(1, width + 1))


def _factor_splits(view: RpartView) -> Ints:
    """Return the splits on factors in the order of `csplit`, which has the ordered ones last."""
    on_factors = np.flatnonzero(view.splits["kind"] == LEVELS)
    is_ordered = np.array([predictor.ordered for predictor in view.predictors])
    return on_factors[is_ordered[view.splits["variable"][on_factors]].argsort(kind="stable")]


def importance(view: RpartView) -> pd.Series:
    roles = view.splits["role"]
    primaries, surrogates = view.splits[roles == PRIMARY], view.splits[roles == SURROGATE]
    worth = np.zeros(view.tree.n_nodes)
    worth[primaries["node"]] = primaries["improve"]
    if view.method == "anova":  # whose improvements are shares of the node's risk
        worth *= view.statistics.risk
    credits = np.append(worth[primaries["node"]], worth[surrogates["node"]] * surrogates["adj"])
    variables = np.append(primaries["variable"], surrogates["variable"])
    credited, counts = np.unique(variables, return_counts=True)
    by_variable = np.split(credits[variables.argsort(kind="stable")], counts.cumsum())
    totals = {
        view.predictors[variable].name: r_sum(own)
        for variable, own in zip(credited, by_variable, strict=False)
    }
    names = collate(totals) if len(set(totals.values())) < len(totals) else list(totals)
    series = pd.Series([totals[name] for name in names], names, np.float64, name="importance")
    return series.sort_values(ascending=False, kind="stable")
