"""A tree from `oblique_tree`."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rtree.base.arrays import Floats, Records
from rtree.frame.model_frame import ModelFrame
from rtree.growing.oblique.grow import ObliqueControl, grow_oblique
from rtree.growing.oblique.linear import term_deviations
from rtree.models.single_tree import TreeFit
from rtree.pruning.cost_complexity import nodes_to_cut
from rtree.trees.collapse import collapse
from rtree.trees.routing import find_nodes
from rtree.trees.statistics import NodeStatistics
from rtree.trees.structure import Tree
from rtree.trees.tally import tally


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ObliqueFit(TreeFit):
    """A tree grown by `oblique_tree`.

    Attributes:
        control: The settings that it was grown with.
    """

    control: ObliqueControl
    deviations: Floats  # the standard deviation of each predictor that is in a sum, else 0

    @classmethod
    def grow(cls, rows: ModelFrame, control: ObliqueControl) -> Self:
        tree, statistics = grow_and_prune(rows, control)
        deviations = term_deviations(tree, rows.x)
        return cls.grown_on(rows, tree, statistics, control=control, deviations=deviations)

    def _term_shares(self, terms: Records) -> Floats:
        """Credit the variables of a sum by how far each moves it."""
        sways = np.abs(terms["coefficient"]) * self.deviations[terms["variable"]]
        return sways / sways.sum()

    def _regrown(self, rows: ModelFrame) -> Self:
        return self.grow(rows, self.control)


def grow_and_prune(frame: ModelFrame, control: ObliqueControl) -> tuple[Tree, NodeStatistics]:
    tree, n_classes = grow_oblique(frame, control), len(frame.response.levels)
    statistics = tally(tree, find_nodes(tree, frame.x), frame.y, frame.weights, n_classes)
    pruned = collapse(tree, nodes_to_cut(tree, statistics.risk, control.cp * statistics.risk[0]))
    return pruned.tree, statistics.take(pruned.kept)
