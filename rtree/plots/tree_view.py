"""What a plot needs to know of a fitted tree."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.frame.schema import Predictor
from rtree.trees.conditions import Range
from rtree.trees.statistics import NodeStatistics
from rtree.trees.structure import Tree


class TreeView(NamedTuple):
    tree: Tree  # with its cuts rounded as far as they may be
    predictors: tuple[Predictor, ...]
    whole_variables: tuple[int, ...]  # those that held only whole numbers
    response: str
    classes: tuple[str, ...]
    positive: int | None  # the class whose probability is shown
    value_name: str  # what a regression tree predicts
    # By node.
    statistics: NodeStatistics
    numbers: Ints
    frame_rows: Ints  # the place in printing order
    events: Floats | None  # in a tree of rates
    words: Callable[[Range], str] | None = None  # for a branch, in place of a sign and a cut

    @property
    def predicted(self) -> Ints:
        """The code of each node's class."""
        return self.statistics.value.astype(int)

    @property
    def own_probabilities(self) -> Floats:
        """Each node's probability of the class that it predicts."""
        return self.statistics.probabilities[np.arange(self.tree.n_nodes), self.predicted]

    def take(self, tree: Tree, nodes: Ints) -> "TreeView":
        """Return the view of `tree`, which is made of these `nodes`."""
        return self._replace(
            tree=tree,
            statistics=self.statistics.take(nodes),
            numbers=self.numbers[nodes],
            frame_rows=self.frame_rows[nodes],
            events=None if self.events is None else self.events[nodes],
        )
