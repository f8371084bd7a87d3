"""A tree from `c45`."""

from dataclasses import dataclass, replace
from typing import Self

from rtree.frame.model_frame import ModelFrame
from rtree.growing.multiway.learners import C45Control, grow_c45
from rtree.models.single_tree import TreeFit


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class C45Fit(TreeFit):
    """A tree grown by `c45`."""

    control: C45Control

    def _regrown(self, rows: ModelFrame) -> Self:
        tree, statistics = grow_c45(rows, self.control)
        return replace(self, training=rows, tree=tree, statistics=statistics, shown_digits=None)
