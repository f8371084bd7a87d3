"""A tree from `id3`."""

from dataclasses import dataclass, replace
from typing import Self

from rtree.frame.model_frame import ModelFrame
from rtree.growing.multiway.learners import grow_id3
from rtree.models.single_tree import TreeFit


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Id3Fit(TreeFit):
    """A tree grown by `id3`."""

    criterion: str
    maxdepth: int | None
    min_gain: float

    def _regrown(self, rows: ModelFrame) -> Self:
        tree, statistics = grow_id3(rows, self.criterion, self.maxdepth, self.min_gain)
        return replace(self, training=rows, tree=tree, statistics=statistics, shown_digits=None)
