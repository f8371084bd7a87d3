"""A tree from `id3`."""

from dataclasses import dataclass
from typing import Self

from rtree.frame.model_frame import ModelFrame
from rtree.growing.multiway.learners import grow_id3
from rtree.models.single_tree import TreeFit


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Id3Fit(TreeFit):
    """A tree grown by `id3`.

    Attributes:
        criterion, maxdepth, min_gain: The settings that it was grown with.
    """

    criterion: str
    maxdepth: int | None
    min_gain: float

    @classmethod
    def grow(cls, rows: ModelFrame, criterion: str, maxdepth: int | None, min_gain: float) -> Self:
        grown = grow_id3(rows, criterion, maxdepth, min_gain)
        return cls.grown_on(rows, *grown, criterion=criterion, maxdepth=maxdepth, min_gain=min_gain)

    def _regrown(self, rows: ModelFrame) -> Self:
        return self.grow(rows, self.criterion, self.maxdepth, self.min_gain)
