"""A tree from `ctree`."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
import pandas as pd

from rtree.base.arguments import check_count, checked
from rtree.base.arrays import Floats, Ints
from rtree.frame.model_frame import ModelFrame
from rtree.frame.schema import Unseen
from rtree.growing.conditional.grow import CtreeControl, NodeTests, grow_conditional
from rtree.growing.conditional.table import cumulative_hazard
from rtree.models.predictions import check_type
from rtree.models.single_tree import TreeFit
from rtree.models.survival import SURVIVAL_TYPES
from rtree.printing.party import format_party, format_split_tests, p_value_note
from rtree.printing.tables import Printout
from rtree.printing.tree import format_summary
from rtree.pruning.holdout import HeldOut
from rtree.trees.collapse import Collapsed
from rtree.trees.quartiles import as_drawn, box_statistics
from rtree.trees.routing import find_nodes
from rtree.trees.statistics import NodeStatistics
from rtree.trees.structure import Tree
from rtree.trees.tally import tally

if TYPE_CHECKING:
    from rtree.plots.tree_nodes import Additions

PredictionType = Literal["response", "class", "prob", "node", "vector", "survival", "median"]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CtreeFit(TreeFit):
    """A tree grown by `ctree`. Its nodes are numbered 1, 2, ... in printing order.

    Attributes:
        control: The controls that it was grown with, as from `ctree_control`.

    Methods:
        sctest
    """

    control: CtreeControl
    tests: NodeTests
    has_whole_weights: bool
    # A regression's whiskers and quartiles, by node. Filled in when the training rows go.
    boxes: Floats | None = None

    @checked
    def predict(
        self,
        newdata: Any = None,
        type: PredictionType | None = "response",
        *,
        times: Any = None,
        unseen: Unseen = "warn",
    ) -> Any:
        """Predict one result per row.

        Args:
            newdata: The rows to predict. By default, the training rows.
            type: "response" is the leaf's mean, class or median survival time, which is infinite if
                its curve never falls to one half. "prob" gives a column per class or, in a survival
                tree, per time. The other types are those of `TreeFit.predict`.
            times: The times at which to give a survival tree's curves.
            unseen: An unseen level counts as missing, with a warning, unless this is "error".

        Returns:
            A Series, or a data frame with a column per class or time.
        """
        is_survival = self.response.kind == "surv"
        choices = ("response", "class", "prob", "node", "vector", *SURVIVAL_TYPES)
        kind: Any = "survival" if is_survival and type == "prob" else type or "response"
        if check_type(kind, choices, self.response) != "response":
            return super().predict(newdata, kind, times=times, unseen=unseen)
        if not is_survival:
            return super().predict(newdata, times=times, unseen=unseen)
        medians = super().predict(newdata, "median", times=times, unseen=unseen)
        return medians.fillna(np.inf)

    @checked
    def sctest(self, node: Any = None) -> pd.DataFrame | dict[int, pd.DataFrame | None] | None:
        """Return the tests of one `node`, or a dict for several or all: see `rtree.sctest`."""
        if node is None:
            node = range(1, self.tree.n_nodes + 1)
        if isinstance(node, Iterable) and not isinstance(node, str):
            tables = [(number, self._tests_at(number)) for number in node]
            return {int(number): table for number, table in tables}
        return self._tests_at(node)

    def _tests_at(self, number: object) -> pd.DataFrame | None:
        node = self._preorder[check_count("node", number, 1, self.tree.n_nodes) - 1]
        values = np.array([part[node] for part in self.tests])
        table = pd.DataFrame(values, ["statistic", "p.value"], self.schema.names)
        return None if np.isnan(values).all() else table.dropna(axis="columns")

    @cached_property
    def _preorder(self) -> Ints:
        return self.tree.preorder()

    @cached_property
    def node_numbers(self) -> Ints:
        return np.argsort(self._preorder) + 1

    # Pruning.

    def _regrown(self, rows: ModelFrame) -> "CtreeFit":
        return fit_ctree(rows, self.control)

    def _collapsed(self, collapsed: Collapsed) -> Self:
        return replace(
            super()._collapsed(collapsed),
            tests=self.tests.take(collapsed.kept),
            boxes=None if self.boxes is None else self.boxes[collapsed.kept],
        )

    def held_out(self, rows: ModelFrame) -> HeldOut:
        """Survival times become the events expected of each row, among these rows alone."""
        if self.response.kind == "surv":
            rows = replace(rows, y=np.column_stack([cumulative_hazard(rows.y), rows.y[:, 1]]))
        return super().held_out(rows)

    def _row_errors(self, y: Floats, offset: Floats | None, predicted: Floats) -> Floats:
        if self.response.kind == "surv":
            return (y[:, 1] - predicted * y[:, 0]) ** 2
        return super()._row_errors(y, offset, predicted)

    # Showing.

    def __repr__(self) -> str:
        values = self.statistics.value
        if self.response.kind == "surv":
            values = np.full(len(values), np.inf)
            for leaf in np.flatnonzero(self.tree.is_leaf).tolist():
                values[leaf] = np.fmin(self.survival_curve(leaf).median, np.inf)
        statistics = self.statistics._replace(value=values)
        return format_party(self.tree, self.schema, statistics, self.has_whole_weights)

    @checked
    def summary(self) -> Printout:
        """Describe the tree: its call, size, error, important variables, tests and nodes."""
        numbers = "variance of log-rank scores" if self.response.kind == "surv" else None
        parts = [
            f"Call:\n{self.call}",
            format_summary(self.tree, self.statistics, self.variable_importance, numbers),
            format_split_tests(self.tree, self.schema.names, *self.tests),
            repr(self).lstrip(),
        ]
        return Printout("\n\n".join(filter(None, parts)))

    def _value_name(self) -> str:
        return "relative event rate" if self.response.kind == "surv" else super()._value_name()

    def plot_additions(self, curves: bool) -> "Additions":
        """Return each split's p-value, and each leaf's class bars, box plot or survival curve."""
        from rtree.plots.leaf_panels import bar_panels, box_panels, with_titles

        added = super().plot_additions(curves or self.response.kind == "surv")
        panel, caption = added.leaf, added.caption
        if self.classes:
            panel = bar_panels(self.statistics, self.classes)
            caption = f"Bars: the shares of {self.response.name}"
        elif self._boxes is not None:
            panel = box_panels(self._boxes)
            caption = f"Box plots: {self.response.name}, without outliers"
        assert panel is not None

        def note(node: int) -> str:
            p_value = self.tests.p_values[node, self.tree.nodes["variable"][node]]
            return f"[{self.node_numbers[node]}] {p_value_note(p_value)}"

        def title(node: int) -> str:
            weight = self.statistics.weight[node]
            size = f"n = {weight:,.0f}" if self.has_whole_weights else f"w = {weight:,.1f}"
            return f"[{self.node_numbers[node]}] {size}"

        return added._replace(split_note=note, leaf=with_titles(panel, title), caption=caption)

    def without_training(self) -> Self:
        return replace(super().without_training(), boxes=self._boxes)

    @cached_property
    def _boxes(self) -> Floats | None:
        rows = self.training
        if rows is None or self.response.kind != "numeric":
            return self.boxes
        ends = find_nodes(self.tree, rows.x)
        return as_drawn(box_statistics(self.tree, ends, rows.y, rows.weights))


def fit_ctree(rows: ModelFrame, control: CtreeControl) -> CtreeFit:
    tree, tests = grow_conditional(rows, control)
    return CtreeFit.grown_on(
        rows,
        tree,
        _node_statistics(tree, rows),
        control=control,
        tests=tests,
        has_whole_weights=rows.weights is None or not (rows.weights % 1).any(),
    )


def _node_statistics(tree: Tree, rows: ModelFrame) -> NodeStatistics:
    """A survival tree's value is events / expected events, and its risk that of log-rank scores."""
    ends = find_nodes(tree, rows.x)
    if rows.y.ndim == 1:
        return tally(tree, ends, rows.y, rows.weights, len(rows.response.levels))
    hazard, status = cumulative_hazard(rows.y), rows.y[:, 1]
    expected, events, scores = (
        tally(tree, ends, y, rows.weights, 0) for y in (hazard, status, hazard - status)
    )
    rates = np.divide(events.value, expected.value, np.zeros(tree.n_nodes), where=events.value > 0)
    return scores._replace(value=rates)
