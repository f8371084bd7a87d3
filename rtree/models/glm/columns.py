"""The design's columns on the training rows, which a fit reads several times."""

from collections.abc import Iterator
from dataclasses import dataclass, fields

import numpy as np

from rtree.base.arrays import Floats
from rtree.models.glm.design import Design

MOST_CELLS_HELD = 1_000_000


@dataclass(frozen=True, eq=False)
class HeldDesign(Design):
    """A design for one set of rows, whose blocks are made once."""

    held: tuple[tuple[slice, Floats], ...]

    def blocks(self, x: Floats) -> Iterator[tuple[slice, Floats]]:
        return iter(self.held)


def held_if_small(design: Design, x: Floats) -> Design:
    if len(design.column_names) * x.shape[1] > MOST_CELLS_HELD:
        return design
    own = {field.name: getattr(design, field.name) for field in fields(Design)}
    return HeldDesign(**own, held=tuple(design.blocks(x)))


def column_summaries(design: Design, x: Floats) -> tuple[Floats, Floats]:
    """Return each column's mean, and its standard deviation unless it is 0/1, which gives 1."""
    n_rows = x.shape[1]
    means = np.sum([matrix.sum(axis=1) for _, matrix in design.blocks(x)], axis=0) / n_rows
    squares, is_flag = np.zeros(len(means)), np.ones(len(means), dtype=bool)
    for _, matrix in design.blocks(x):
        centred = matrix - means[:, None]
        squares += np.einsum("ij,ij->i", centred, centred)
        is_flag &= np.all((matrix == 0) | (matrix == 1), axis=1)
    return means, np.where(is_flag, 1.0, np.sqrt(squares / max(n_rows - 1, 1)))
