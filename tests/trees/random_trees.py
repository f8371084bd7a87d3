"""Seeded trees with every kind of split and fallback, grown by no learner."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rtree.frame.model_frame import model_frame
from rtree.models.single_tree import TreeFit
from rtree.trees import structure as s
from rtree.trees.routing import find_shares
from rtree.trees.tally import tally

ALL_FALLBACKS = (0, 1, s.STOP, s.SPREAD)
NUMBERS, FACTORS, OTHERS = (0, 1), (2, 3), (4, 5, 6)


def random_frame(seed, n=120, classes=3, missing=0.15):
    rng = np.random.default_rng(seed)
    start = pd.Timestamp("2020-01-01")
    frame = pd.DataFrame(
        {
            "x": rng.normal(size=n),
            'z "z"': rng.integers(0, 12, n) / 10,
            "g": pd.Categorical(rng.choice(list("abcd'"), n), list("abcd'")),
            "rank": pd.Categorical.from_codes(rng.integers(0, 3, n), ["lo", "mid", "hi"], True),
            "flag": pd.array(rng.random(n) < 0.5, "boolean"),
            "day": start + pd.to_timedelta(rng.integers(0, 9, n), "D"),
            "time": start + pd.to_timedelta(rng.integers(0, 40, n) * 250, "ms"),
        }
    )
    signal = frame["x"] + rng.normal(size=n)
    frame = frame.mask(rng.random(frame.shape) < missing)
    if not classes:
        return frame.assign(y=signal)
    return frame.assign(y=pd.qcut(signal, classes, [f"c{k}" for k in range(classes)]))


def random_fit(seed, n_splits=8, classes=3, fallbacks=ALL_FALLBACKS, weighted=False):
    rng, frame = np.random.default_rng(seed), random_frame(seed, classes=classes)
    weights = rng.random(len(frame)) + 0.1 if weighted else None
    rows = model_frame("y ~ .", frame, weights=weights)
    return fit_of(_Builder(rng, rows, fallbacks).tree(n_splits), rows)


def fit_of(tree, rows):
    n_classes = len(rows.schema.response.levels)
    at, ends, shares = find_shares(tree, rows.x, np.ones(tree.n_nodes))
    weights = None if rows.weights is None else rows.weights[at]
    statistics = tally(tree, ends, rows.y[at], weights, n_classes, shares=shares)
    # Like a learner's tree, this one spreads rows only where there is weight to follow.
    tree.nodes["fallback"][(tree.nodes["fallback"] == s.SPREAD) & (statistics.weight == 0)] = s.STOP
    return FixedShape(schema=rows.schema, call="", training=rows, tree=tree, statistics=statistics)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FixedShape(TreeFit):
    def _regrown(self, rows):
        return fit_of(self.tree._replace(nodes=self.tree.nodes.copy()), rows)


def chain_fit(depth):
    """Each split peels off one row, of alternating class."""
    frame = pd.DataFrame({"x": np.arange(depth + 1.0), "y": np.arange(depth + 1) % 2 == 0})
    nodes, inner = s.blank_nodes(2 * depth + 1), np.arange(0, 2 * depth, 2)
    nodes["kind"][inner], nodes["n_children"][inner] = s.BELOW, 2
    nodes["cut"][inner], nodes["first_child"][inner] = inner / 2 + 0.5, inner + 1
    return fit_of(s.Tree(nodes), model_frame("y ~ x", frame)), frame


class _Builder:
    def __init__(self, rng, rows, fallbacks):
        self.rng, self.rows, self.fallbacks = rng, rows, fallbacks
        self.levels, self.terms = [], []

    def tree(self, n_splits):
        nodes, surrogates, leaves = [s.blank_nodes(1)[0]], [[]], [0]
        for _ in range(n_splits):
            node = leaves.pop(self.rng.integers(len(leaves)))
            split = nodes[node] = self.split(primary=True)
            count = int(split["n_children"])
            split["first_child"] = len(nodes)
            split["fallback"] = self.rng.choice(self.fallbacks)
            if count == 2:
                surrogates[node] = [self.split(primary=False) for _ in range(self.rng.integers(3))]
            leaves += range(len(nodes), len(nodes) + count)
            nodes += list(s.blank_nodes(count))
            surrogates += [[]] * count
        return s.Tree(
            np.array(nodes, s.NODE),
            np.array(self.levels, np.int32),
            np.array(self.terms, s.TERM),
            np.array([split for own in surrogates for split in own], s.NODE),
            np.cumsum([0, *map(len, surrogates)]).astype(np.int32),
        )

    def split(self, primary):
        rng, split = self.rng, s.blank_nodes(1)[0]
        split["n_children"] = 2 * primary
        kinds = [s.AT_MOST, s.BELOW, s.NOT_BELOW, s.LEVELS, s.RANKED_LEVELS, s.LINEAR]
        kind = split["kind"] = rng.choice(kinds if primary else kinds[:-1])
        if kind == s.LINEAR:
            split["start"], split["variable"], split["cut"] = len(self.terms), 2, rng.normal() / 2
            self.terms += [(rng.normal(), variable) for variable in NUMBERS]
        elif kind in (s.LEVELS, s.RANKED_LEVELS):
            variable = split["variable"] = rng.choice(FACTORS)
            count = rng.integers(2, 4) if primary and kind == s.LEVELS else 2
            split["start"], split["n_children"] = len(self.levels), count * primary
            self.levels += rng.integers(-1, count, self.rows.schema.n_levels[variable]).tolist()
        else:
            variable = split["variable"] = rng.choice([*NUMBERS, *NUMBERS, 3, *OTHERS])
            values = self.rows.x[variable]
            split["cut"] = rng.choice(values[~np.isnan(values)], rng.integers(1, 3)).mean()
        return split
