"""A tree from `c45`."""

from dataclasses import dataclass
from typing import Self

from rtree.frame.model_frame import ModelFrame
from rtree.growing.multiway.learners import C45Control, grow_c45
from rtree.models.single_tree import TreeFit


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class C45Fit(TreeFit):
    """A tree grown by `c45`.

    Attributes:
        control: The settings that it was grown with.
    """

    control: C45Control

    @classmethod
    def grow(cls, rows: ModelFrame, control: C45Control) -> Self:
        return cls.grown_on(rows, *grow_c45(rows, control), control=control)

    def _regrown(self, rows: ModelFrame) -> Self:
        return self.grow(rows, self.control)
