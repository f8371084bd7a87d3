"""A tree from `ctree`, and the part of it that `as_party` gives any tree."""

from collections.abc import Iterable, Mapping
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
import pandas as pd

from rtree.base.arguments import check_choice, check_count, check_number, checked
from rtree.base.arrays import Floats, Ints
from rtree.base.errors import ArgumentError
from rtree.frame.model_frame import ModelFrame
from rtree.frame.schema import Unseen
from rtree.growing.conditional.grow import CtreeControl, NodeTests, grow_conditional
from rtree.growing.conditional.table import cumulative_hazard
from rtree.models.conditional.panels import (
    Panel,
    node_barplot,
    node_boxplot,
    node_inner,
    node_surv,
    node_terminal,
    read_panel,
)
from rtree.models.predictions import check_type
from rtree.models.single_tree import TreeFit
from rtree.models.survival import SURVIVAL_TYPES
from rtree.printing.party import format_party, format_split_tests, p_value_note
from rtree.printing.tables import Printout
from rtree.printing.tree import format_summary
from rtree.pruning.holdout import HeldOut
from rtree.trees.collapse import Collapsed, subtree
from rtree.trees.quartiles import as_drawn, box_statistics
from rtree.trees.routing import find_nodes
from rtree.trees.statistics import NodeStatistics
from rtree.trees.structure import Tree
from rtree.trees.tally import tally

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from rtree.plots.tree_nodes import Additions

PredictionType = Literal["response", "class", "prob", "node", "vector", "survival", "median"]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PartyFit(TreeFit):
    """A tree as partykit shows it. Its nodes are numbered 1, 2, ... in printing order."""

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

    @cached_property
    def _preorder(self) -> Ints:
        return self.tree.preorder()

    @cached_property
    def node_numbers(self) -> Ints:
        return np.argsort(self._preorder) + 1

    # Pruning.

    def _collapsed(self, collapsed: Collapsed) -> Self:
        return replace(
            super()._collapsed(collapsed),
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
        return format_party(
            self.tree, self.schema, statistics, self.has_whole_weights, self._first_number()
        )

    @checked
    def summary(self) -> Printout:
        """Describe the tree: its call, size, error, important variables, tests and nodes."""
        numbers = "variance of log-rank scores" if self.response.kind == "surv" else None
        parts = [
            f"Call:\n{self.call}",
            format_summary(self.tree, self.statistics, self.variable_importance, numbers),
            self._split_tests(),
            repr(self).lstrip(),
        ]
        return Printout("\n\n".join(filter(None, parts)))

    def _split_tests(self) -> str:
        return ""

    def _p_value_note(self, node: int) -> str:
        return ""

    def _first_number(self) -> int:
        return 1

    def plot(
        self,
        *,
        type: Any = "extended",
        terminal_panel: Any = None,
        inner_panel: Any = None,
        tp_args: Mapping[str, bool] | None = None,
        ip_args: Mapping[str, bool] | None = None,
        gp: Mapping[str, float] | None = None,
        **options: Any,
    ) -> "Axes":
        """Draw the tree, with a panel below each leaf, and return the Axes.

        Args:
            type: "simple" leaves the panels out. "survival" draws the leaves' curves together.
            terminal_panel: `node_terminal` leaves them out too. By default it is whichever suits
                the response, of `node_barplot`, `node_boxplot` and `node_surv`.
            inner_panel: From `node_inner`.
            tp_args, ip_args: The arguments of those two, such as ``{"id": False}``.
            gp: R's ``gpar(fontsize = 8)`` is ``{"fontsize": 8}``, in points.
            options: Those of `TreeFit.plot`.
        """
        kind = check_choice("type", type, ("extended", "simple", "tree", "survival"))
        own = {"numeric": node_boxplot, "surv": node_surv}.get(self.response.kind, node_barplot)
        choices = (node_terminal, own) if kind == "simple" else (own, node_terminal)
        leaf = read_panel("terminal_panel", terminal_panel, tp_args, choices)
        inner = read_panel("inner_panel", inner_panel, ip_args, (node_inner,))
        if gp is not None and (not isinstance(gp, Mapping) or set(gp) - {"fontsize"}):
            raise ArgumentError(f'gp takes only a font size, as in {{"fontsize": 8}}, not {gp!r}.')
        if kind == "survival":
            return super().plot(type="survival", **options)
        if gp:
            options["cex"] = check_number("fontsize", gp["fontsize"], 2, 40) / 9
        shown = copy(self)
        vars(shown)["_panels"] = inner, leaf
        return TreeFit.plot(shown, **options)

    @cached_property
    def _panels(self) -> tuple[Panel, Panel]:
        """What a plot shows at the splits and at the leaves. `plot` sets it on a copy."""
        return Panel("node_inner"), Panel("")

    def __getitem__(self, number: int) -> "PartyBranch":
        """Return the subtree below a node, with the training rows that reach it."""
        node = int(self._preorder[check_count("The node", number, 1, self.tree.n_nodes) - 1])
        if self.training is None:
            raise ArgumentError("A subtree needs the training rows. Use update(fit, data=...).")
        ends, (tree, places) = self._nodes(None, "warn")[0], subtree(self.tree, node)
        rows, ends = self.training.take(places[ends] >= 0), places[ends][places[ends] >= 0]
        fields = {"call": f"{self.call}[{number}]", **party_fields(tree, rows, ends)}
        return PartyBranch.grown_on(rows, tree, training_nodes=ends, first=int(number), **fields)

    __iter__ = None  # Python would otherwise iterate by __getitem__.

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

        inner, leaf = self._panels

        def note(node: int) -> str:
            number = f"[{self.node_numbers[node]}] " * inner.id
            return (number + self._p_value_note(node) * inner.pval).strip()

        if leaf.name == "node_terminal":
            return added._replace(split_note=note, leaf=None, caption="")

        def title(node: int) -> str:
            weight = self.statistics.weight[node]
            size = f"n = {weight:,.0f}" if self.has_whole_weights else f"w = {weight:,.1f}"
            return f"[{self.node_numbers[node]}] " * leaf.id + size

        return added._replace(split_note=note, leaf=with_titles(panel, title), caption=caption)

    def without_training(self) -> Self:
        return replace(super().without_training(), boxes=self._boxes)

    @cached_property
    def _boxes(self) -> Floats | None:
        rows = self.training
        if rows is None or self.response.kind != "numeric":
            return self.boxes
        ends = self._nodes(None, "warn")[0]
        return as_drawn(box_statistics(self.tree, ends, rows.y, rows.weights))


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CtreeFit(PartyFit):
    """A tree grown by `ctree`. Its nodes are numbered 1, 2, ... in printing order.

    Attributes:
        control: The controls that it was grown with, as from `ctree_control`.

    Methods:
        sctest
    """

    control: CtreeControl
    tests: NodeTests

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

    def _regrown(self, rows: ModelFrame) -> "CtreeFit":
        return fit_ctree(rows, self.control)

    def _collapsed(self, collapsed: Collapsed) -> Self:
        return replace(super()._collapsed(collapsed), tests=self.tests.take(collapsed.kept))

    def _split_tests(self) -> str:
        return format_split_tests(self.tree, self.schema.names, *self.tests)

    def _p_value_note(self, node: int) -> str:
        return p_value_note(self.tests.p_values[node, self.tree.nodes["variable"][node]])


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PartyBranch(PartyFit):
    """A subtree. As in R, its printout keeps the numbers that its nodes had."""

    first: int

    def _first_number(self) -> int:
        return self.first


def fit_ctree(rows: ModelFrame, control: CtreeControl) -> CtreeFit:
    tree, tests = grow_conditional(rows, control)
    fields = party_fields(tree, rows, find_nodes(tree, rows.x))
    return CtreeFit.grown_on(rows, tree, control=control, tests=tests, **fields)


def party_fields(tree: Tree, rows: ModelFrame, ends: Ints) -> dict[str, Any]:
    """Count the rows, which end at the nodes `ends`."""
    return {
        "statistics": _node_statistics(tree, rows, ends),
        "has_whole_weights": rows.weights is None or not (rows.weights % 1).any(),
    }


def _node_statistics(tree: Tree, rows: ModelFrame, ends: Ints) -> NodeStatistics:
    """A survival tree's value is events / expected events, and its risk that of log-rank scores."""
    if rows.y.ndim == 1:
        return tally(tree, ends, rows.y, rows.weights, len(rows.response.levels))
    hazard, status = cumulative_hazard(rows.y), rows.y[:, 1]
    expected, events, scores = (
        tally(tree, ends, y, rows.weights, 0) for y in (hazard, status, hazard - status)
    )
    rates = np.divide(events.value, expected.value, np.zeros(tree.n_nodes), where=events.value > 0)
    return scores._replace(value=rates)
