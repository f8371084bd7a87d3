import numpy as np
import pytest

from rtree.frame.schema import Predictor
from rtree.printing.conditions import spell, spell_tightly
from rtree.trees import structure as s
from rtree.trees.conditions import (
    Bound,
    LevelSet,
    Range,
    branch_conditions,
    merge,
    split_conditions,
)

PREDICTORS = (
    Predictor("x"),
    Predictor("size", ("S", "M", "L"), True, "factor"),
    Predictor("flag", kind="logical"),
    Predictor("day", kind="date"),
    Predictor("time", kind="datetime"),
    Predictor("z"),
)


@pytest.mark.parametrize(
    ("kind", "variable", "cut", "expected"),
    [
        (s.AT_MOST, 0, 2.0, ["x <= 2", "x > 2"]),
        (s.NOT_BELOW, 0, -1e-7, ["x >= -1e-07", "x < -1e-07"]),
        (s.AT_MOST, 0, np.inf, ["x is present", "x is missing"]),
        (s.AT_MOST, 1, np.inf, ["size = S, M, L", "size is missing"]),
        (s.BELOW, 1, 1.0, ["size = S", "size = M, L"]),
        (s.LEVELS, 1, 0, ["size = L", "size = S"]),
        (s.RANKED_LEVELS, 1, 0.5, ["size = L", "size = S"]),
        (s.NOT_BELOW, 2, 0.5, ["flag = TRUE", "flag = FALSE"]),
        (s.BELOW, 3, 18262.5, ["day < 2020-01-02", "day >= 2020-01-02"]),
        (s.AT_MOST, 3, 18262.5, ["day <= 2020-01-01", "day > 2020-01-01"]),
        (s.BELOW, 4, 59.5, ["time < 1970-01-01 00:00:59.5", "time >= 1970-01-01 00:00:59.5"]),
        (s.LINEAR, 2, 1.5, ["-x + 0.25 z <= 1.5", "-x + 0.25 z > 1.5"]),
    ],
)
def test_each_kind_of_split_in_words(kind, variable, cut, expected):
    nodes = s.blank_nodes(1)
    nodes["kind"], nodes["variable"], nodes["cut"] = kind, variable, cut
    tree = s.Tree(nodes, np.array([1, -1, 0]), np.array([(-1, 0), (0.25, 5)], s.TERM))
    assert [spell(c, PREDICTORS) for c in split_conditions(tree, nodes[0], PREDICTORS)] == expected


def test_only_levels_that_can_reach_a_node_are_listed():
    nodes = s.blank_nodes(5)
    nodes[[0, 2]] = [(0.5, 1, 1, 0, 2, s.BELOW, 0), (1.5, 1, 3, 0, 2, s.BELOW, 0)]
    conditions = branch_conditions(s.Tree(nodes), PREDICTORS)[1:]
    assert [spell_tightly(c, PREDICTORS) for c in conditions] == [
        "size=S",
        "size=M,L",
        "size=M",
        "size=L",
    ]


def test_merging_keeps_the_tightest_bounds():
    conditions = [
        Range(0, low=Bound(1, True)),
        LevelSet(1, (0, 1)),
        Range(0, high=Bound(5, True)),
        Range(0, low=Bound(1, False)),
        Range(0, high=Bound(5, False)),
        LevelSet(1, (1, 2)),
    ]
    assert [spell(c, PREDICTORS) for c in merge(conditions)] == ["1 < x < 5", "size = M"]
