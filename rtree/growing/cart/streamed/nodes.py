"""The nodes of the growing trees, as the main process holds them: without their rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints, Records
from rtree.growing.cart.records import SPLIT, UNPLACED
from rtree.growing.fixed_point import fixed_point_scale

SUM_BITS = 60


class Splits(NamedTuple):
    records: Records = np.zeros(0, SPLIT)
    level_table: Ints = np.zeros(0, np.int32)

    @classmethod
    def joined(cls, parts: Sequence["Splits"]) -> "Splits":
        records = np.concatenate([part.records for part in parts], dtype=SPLIT)
        sizes = np.array([len(part.level_table) for part in parts])
        records["start"] += (sizes.cumsum() - sizes).repeat([len(part.records) for part in parts])
        return cls(records, np.concatenate([part.level_table for part in parts]))


@dataclass(eq=False)
class Node:
    number: int  # among the nodes of all trees. A root has that of its tree.
    tree: int  # 0 for the tree of all rows, and then one for each fold
    depth: int
    # Until it is described, `value` is a guess. The two bounds set the scale of its fixed-point
    # sums: of its weight, and of its weighted squares about `value`.
    value: float
    most_weight: float
    most_squares: float
    n: int = 0
    weight: float = 0.0
    risk: float = 0.0
    totals: Floats = field(default_factory=lambda: np.zeros(2))  # as in a `Batch`
    max_complexity: float = math.inf  # never below the bound that rpart's order of growth gives
    is_deferred: bool = False  # small enough to be left to the in-memory grower
    ranked: list[Splits] = field(default_factory=list)  # the primary, then its competitors
    surrogates: list[Splits] = field(default_factory=list)
    majority: int = UNPLACED
    children: tuple["Node", ...] = ()

    @property
    def weight_scale(self) -> float:
        return fixed_point_scale(self.most_weight, SUM_BITS)

    @property
    def sum_scale(self) -> float:
        most_sum = math.sqrt(self.most_weight) * math.sqrt(self.most_squares)
        return fixed_point_scale(most_sum, SUM_BITS)

    @property
    def squares_scale(self) -> float:
        return fixed_point_scale(self.most_squares, SUM_BITS)
