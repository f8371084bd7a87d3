"""What every single tree can do, whichever learner grew it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd

from rtree.base.arguments import check_flag, check_number, checked
from rtree.base.arrays import Flags, Floats, Ints, Records
from rtree.base.errors import ArgumentError
from rtree.frame.model_frame import ModelFrame, replay
from rtree.frame.schema import Unseen
from rtree.frame.withheld_levels import withhold_levels
from rtree.models import tree_pruning
from rtree.models.attribution import Attribution, ShapleyRequest, outcome_name
from rtree.models.fit import Fit, check_kind, ranked
from rtree.models.predictions import as_class_table, as_classes, as_numbers, check_type
from rtree.models.survival import SURVIVAL_TYPES, curves_of, median_times, survival_at, time_name
from rtree.models.tree_rules import rule_table
from rtree.printing.rules import row_reasons
from rtree.printing.tables import Printout
from rtree.printing.tree import branch_labels, format_nodes, format_size, format_summary
from rtree.pruning.cost_complexity import Loss
from rtree.pruning.holdout import HeldOut, post_pruning, pre_pruning
from rtree.trees.collapse import Collapsed, collapse
from rtree.trees.ensemble import Ensemble
from rtree.trees.levels_used import levels_used
from rtree.trees.outcomes import Placement
from rtree.trees.rounding import digits_needed, rounded_tree
from rtree.trees.routing import find_nodes
from rtree.trees.shapley import TreeGame
from rtree.trees.statistics import NodeStatistics
from rtree.trees.structure import LINEAR, Tree
from rtree.trees.survival import Curve, RiskTable
from rtree.trees.tally import tally

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from rtree.plots.tree_nodes import Additions
    from rtree.plots.tree_view import TreeView
    from rtree.sql.query import Query


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TreeFit(Fit):
    """A single decision tree, such as one of `rpart`, or one taken out of a forest.

    Attributes:
        n_leaves: The number of leaves.
        where: The number of the node where each training row ends.

    Methods:
        prune, rules, reasons
    """

    tree: Tree
    statistics: NodeStatistics
    # The node where growing left each training row. None if that is where `predict` sends it.
    training_nodes: Ints | None = None
    # Per node, the significant digits that show its split. Filled in when the training rows go.
    shown_digits: Ints | None = None
    # The split variables that held only whole numbers. Also filled in when the training rows go.
    whole_variables: tuple[int, ...] = ()
    # What a survival tree's curves are made from. Also filled in when the training rows go.
    risk_table: RiskTable | None = None
    n_dropped: int = 0  # rows left out for missing values

    # What `predict` gives for a classifier when no type is asked for.
    default_type: ClassVar[str] = "class"
    number_type: ClassVar[str] = "vector"

    @classmethod
    def grown_on(
        cls, rows: ModelFrame, tree: Tree, statistics: NodeStatistics, **settings: Any
    ) -> Self:
        """Return the fit of a tree that was grown on `rows`. `settings` are a subclass's fields."""
        of_rows: dict[str, Any] = {"schema": rows.schema, "n_dropped": rows.n_dropped}
        return cls(training=rows, tree=tree, statistics=statistics, **of_rows, **settings)

    # Hooks.

    def _regrown(self, rows: ModelFrame) -> "TreeFit":
        """Grow a tree with the same settings on some of the rows, for cross-validation."""
        raise ArgumentError(
            "This tree cannot be grown again, so it cannot be cross-validated. "
            "Give alpha as a number, or prune with validation=."
        )

    def _collapsed(self, collapsed: Collapsed) -> Self:
        """Follow a pruning. A subclass with per-node arrays takes ``[collapsed.kept]`` of them."""
        nodes, digits, risks = self.training_nodes, self.shown_digits, self.risk_table
        return replace(
            self,
            kept_summary=self.summary_without_scores,
            tree=collapsed.tree,
            statistics=self.statistics.take(collapsed.kept),
            training_nodes=None if nodes is None else collapsed.moved_to[nodes],
            shown_digits=None if digits is None else digits[collapsed.kept],
            risk_table=risks and risks.moved(collapsed.moved_to, collapsed.tree.n_nodes),
        )

    def _row_errors(self, y: Floats, offset: Floats | None, predicted: Floats) -> Floats:
        """Return the unweighted error of each held-out row, given the value of its node."""
        if self.response.levels:
            return (y != predicted).astype(np.float64)
        return (y - predicted if offset is None else y - offset - predicted) ** 2

    def _term_shares(self, terms: Records) -> Floats:
        """Divide the importance of a linear split among its terms."""
        return np.full(len(terms), 1 / len(terms))

    def _value_name(self) -> str:
        """Say what a regression tree's nodes predict, for the key of its plot."""
        return f"mean {self.response.name}"

    def _node_events(self) -> Floats | None:
        """Return the events in each node of a tree of rates, for its plot."""
        return None

    # The tree and its rows.

    @property
    def n_leaves(self) -> int:
        return self.tree.n_leaves

    @property
    def where(self) -> pd.Series:
        """The number of the node where each training row ends."""
        return TreeFit.predict(self, type="node")

    @property
    def variable_importance(self) -> pd.Series:
        """The impurity that each variable's splits remove, largest first.

        The variables of a linear split share its credit.
        """
        gains, nodes = self.tree.decrease(self.statistics.impurity), self.tree.nodes
        is_linear = nodes["kind"] == LINEAR
        is_single = ~is_linear & ~self.tree.is_leaf
        variables, credits = [nodes["variable"][is_single]], [gains[is_single]]
        for split, gain in zip(nodes[is_linear], gains[is_linear], strict=True):
            terms = self.tree.terms[split["start"] : split["start"] + split["variable"]]
            variables.append(terms["variable"])
            credits.append(gain * self._term_shares(terms))
        used, positions = np.unique(np.concatenate(variables), return_inverse=True)
        totals = np.bincount(positions, np.maximum(np.concatenate(credits), 0))
        names = [self.schema.predictors[variable].name for variable in used]
        return ranked(totals, names)

    @checked
    def predict(
        self,
        newdata: Any = None,
        type: Literal["class", "prob", "vector", "node", "survival", "median"] | None = None,
        *,
        times: Any = None,
        unseen: Unseen = "warn",
    ) -> Any:
        """Predict one result per row.

        Args:
            newdata: The rows to predict, by default the training rows. Only the columns that the
                tree uses are needed.
            type: "class", "prob" (a column per class), "vector" (the number predicted, or the
                class's position from 1) or "node" (the number of the node where the row ends, or
                where it is shared among branches). A survival tree also takes "survival", for the
                share that lasts beyond each of `times`, and "median", for the time when that share
                passes one half, or NaN. Both come from the Kaplan-Meier curve of the row's leaf.
            times: The times for "survival". By default, all the times of events.
            unseen: An unseen level counts as missing, with a warning, unless this is "error".

        Returns:
            A Series, or a data frame with a column per class or time.

        >>> import rtree as rt
        >>> iris = rt.data("iris")
        >>> rt.c45("Species ~ .", data=iris).predict(iris.head(2)).tolist()
        ['setosa', 'setosa']
        """
        response = self.response
        if type is None:
            kind = self.default_type if response.levels else "vector"
        else:
            kind = check_type(type, ("class", "prob", "vector", "node", *SURVIVAL_TYPES), response)
        if times is not None and kind != "survival":
            raise ArgumentError('times= goes with type="survival".')
        if kind == "survival":
            return survival_at(self.survival_curve, *self._nodes(newdata, unseen), times)
        if kind == "median":
            return median_times(self.survival_curve, *self._nodes(newdata, unseen))
        if kind == "node":
            nodes, index = self._nodes(newdata, unseen)
            return pd.Series(self.node_numbers[nodes], index, name="node")
        placement, index = self._placement(newdata, unseen)
        if kind == "prob":
            return as_class_table(placement.blend(self.statistics.probabilities), response, index)
        values = placement.values(self.statistics)
        if kind == "class":
            return as_classes(values.astype(np.int32), response, index)
        return as_numbers(values + 1 if response.levels else values, response, index)

    def outputs(self, x: Floats, n_jobs: int | None = None) -> Floats:
        statistics = self.statistics
        per_node = statistics.probabilities if self.classes else statistics.value[:, None]
        return Placement.of(self.tree, statistics, x).blend(per_node)

    def shapley_values(self, x: Floats, request: ShapleyRequest) -> Attribution:
        tree, statistics, players = self.tree, self.statistics, request.players
        weights, predicted, scale = statistics.weight, statistics.value, self._value_name()
        if request.background is not None:
            _, ends, shares, _ = Placement.of(tree, statistics, request.background)
            weights = tally(tree, ends, np.zeros(len(ends)), None, 0, shares=shares).n
        if self.classes:
            predicted = statistics.probabilities[:, request.event]
            scale = f"probability of {outcome_name(self.response, request.event)}"
        game = TreeGame.of(Ensemble.of_tree(tree, statistics.weight), predicted, weights, players)
        values, of_sums = np.split(game.shapley_values(x, request.n_jobs), [request.n_players])
        for split, own in zip(tree.nodes[tree.nodes["kind"] == LINEAR], of_sums, strict=True):
            terms = tree.terms[split["start"] : split["start"] + split["variable"]]
            for variable, share in zip(terms["variable"], self._term_shares(terms), strict=True):
                values[players[variable]] += share * own
        return Attribution(values, game.baseline, scale)

    def _class_sizes(self) -> Floats:
        return self.statistics.class_weights[0]

    def _write_sql(self, query: "Query") -> str:
        return query.of_tree(self.tree, self.statistics)

    def _nodes(self, newdata: Any, unseen: Unseen) -> tuple[Ints, pd.Index]:
        """Return the node where each row ends, as a position in the tree, and the rows' labels."""
        x, index = self._encode(newdata, unseen)
        if newdata is None and self.training_nodes is not None:
            return self.training_nodes, index
        return find_nodes(self.tree, x), index

    def _placement(self, newdata: Any, unseen: Unseen) -> tuple[Placement, pd.Index]:
        x, index = self._encode(newdata, unseen)
        if newdata is None and self.training_nodes is not None:
            return Placement.whole(self.training_nodes), index
        return Placement.of(self.tree, self.statistics, x), index

    @cached_property
    def node_numbers(self) -> Ints:
        return self.tree.numbers()

    @cached_property
    def variables_used(self) -> Ints:
        return self.tree.variables_used()

    # Survival curves.

    @property
    def has_survival_curves(self) -> bool:
        return self._risks is not None

    def survival_curve(self, node: int) -> Curve:
        """Return the Kaplan-Meier curve of the rows at or below a position in `tree`."""
        return self._curves(node)

    @cached_property
    def _curves(self) -> Callable[[int], Curve]:
        return curves_of(self.tree, self._risks, self.response)

    @cached_property
    def _risks(self) -> RiskTable | None:
        rows = self.training
        if rows is None or self.response.kind != "surv":
            return self.risk_table
        return RiskTable.of(rows.y, rows.weights, self._nodes(None, "warn")[0], self.tree.n_nodes)

    # Pruning.

    @checked
    def prune(
        self,
        *,
        alpha: float | Literal["min", "1se"] | None = None,
        best: int | None = None,
        loss: Loss = "impurity",
        validation: Any = None,
        xval: int = 10,
        seed: int | None = None,
        data: Any = None,
    ) -> Self:
        """Return a smaller tree, chosen by one of `alpha`, `best` and `validation`.

        Args:
            alpha: The price of a leaf. A number gives the smallest subtree that minimises loss +
                alpha × leaves, on the scale of scikit-learn's `ccp_alpha`. "min" picks the alpha
                with the least cross-validated error, and "1se" the largest within a standard error
                of that.
            best: A number of leaves, as in R's tree package. It gives the optimal subtree of that
                size or, if no alpha has one, the next larger.
            loss: The "impurity" that the tree was grown on, "entropy" in bits, or "risk" (the cost
                of its errors). Each leaf's loss is weighted by its share of the rows.
            validation: A frame of other labelled rows. From the bottom up, a node collapses unless
                that raises their error.
            xval: The number of folds for "min" and "1se".
            seed: Draws those folds.
            data: The training rows, which a loaded tree needs for those folds.

        >>> import rtree as rt
        >>> fit = rt.id3("Species ~ .", data=rt.data("iris"))
        >>> fit.prune(alpha=0.1).n_leaves
        3
        """
        if sum(choice is not None for choice in (alpha, best, validation)) != 1:
            raise ArgumentError("prune() takes one of alpha=, best= and validation=.")
        if validation is not None:
            return self.with_leaves(post_pruning(self.held_out(replay(self.schema, validation))))
        if best is not None:
            return tree_pruning.to_size(self, best, loss)
        return tree_pruning.to_penalty(self, alpha, loss, xval, seed, data)

    def pre_pruned(self, validation: Any) -> Self:
        """Keep a split only if it lowers the error on `validation`, which may be None.

        A greedy grower picks the same splits wherever it stops, so this equals stopping early.
        """
        if validation is None:
            return self
        return self.with_leaves(pre_pruning(self.held_out(replay(self.schema, validation))))

    def with_leaves(self, to_leaf: Flags) -> Self:
        """Return the fit with the marked nodes as leaves."""
        return self._collapsed(collapse(self.tree, to_leaf))

    def fitted_to_part(self, row_numbers: Ints, changes: dict[str, Any]) -> Fit:
        return self.update(subset=row_numbers, **changes).prune(best=self.n_leaves)

    def held_out(self, rows: ModelFrame) -> HeldOut:
        """Route other labelled rows, so that pruning can measure each node's error on them."""

        def errors(at: Ints, predicted: Floats) -> Floats:
            offset = None if rows.offset is None else rows.offset[at]
            return self._row_errors(rows.y[at], offset, predicted)

        placement = Placement.of(self.tree, self.statistics, rows.x)
        weights = np.ones(placement.n_rows) if rows.weights is None else rows.weights
        return HeldOut(self.tree, self.statistics, placement, weights, errors)

    def rows_to_regrow(self, data: Any, purpose: str) -> ModelFrame:
        """Return the training rows, refusing those that have lost their weights."""
        rows = super().rows_to_regrow(data, purpose)
        if rows.weights is None and not np.allclose(self.statistics.n, self.statistics.weight):
            raise ArgumentError(
                f"{purpose} needs the weights that this tree was grown on, and data= does not "
                "carry them. Use the original fit, without data=."
            )
        return rows

    # Showing.

    def __repr__(self) -> str:
        labels = branch_labels(self._shown_tree, self.schema.predictors)
        nodes = format_nodes(self.tree, self.statistics, labels, self.response.levels)
        return f"{format_size(self.statistics.n[0], self.n_dropped)}\n\n{nodes}"

    @checked
    def summary(self) -> Printout:
        """Describe the tree: its call, size, training error, important variables and nodes."""
        overview = format_summary(self.tree, self.statistics, self.variable_importance)
        return Printout(f"Call:\n{self.call}\n\n{overview}\n\n{self!r}")

    @checked
    def rules(self) -> pd.DataFrame:
        """Return a row per leaf: see `rpart_rules`."""
        return rule_table(self._shown_tree, self.statistics, self.node_numbers, self.schema)

    @checked
    def reasons(self, newdata: Any, *, unseen: Unseen = "warn") -> pd.Series:
        """Return, as text, the rule behind each row's prediction.

        Every rule is true of its row: it names the values that were missing and the surrogates
        that stood in for them.

        Args:
            newdata: The rows to give reasons for.
            unseen: An unseen level counts as missing, with a warning, unless this is "error".

        >>> import rtree as rt
        >>> iris = rt.data("iris")
        >>> rt.rpart("Species ~ .", data=iris).reasons(iris.head(1)).tolist()
        ['Petal.Length < 2.45']
        """
        x, index = self._encode(newdata, unseen)
        reasons = row_reasons(self.tree, self._shown_tree, self.schema.predictors, x)
        return reasons.set_axis(index).rename("reason")

    @checked
    def plot(
        self,
        *,
        type: Literal["tree", "survival"] = "tree",
        curves: bool = False,
        ax: "Axes | None" = None,
        maxdepth: int | None = None,
        positive: object = None,
        main: str | None = None,
        nn: bool = False,
        sub: str | None = None,
        uniform: bool | None = None,
        branch: float | None = None,
        compress: bool | None = None,
        margin: float = 0,
        branch_col: Any = None,
        branch_lty: int | str = 1,
        branch_lwd: float = 1,
        cex: float | None = None,
    ) -> "Axes":
        """Draw the tree with all its labels, as `rpart_plot` does. `rtree.text` then relabels it.

        Args:
            type: For a survival tree, "survival" draws the leaves' Kaplan-Meier curves together, in
                place of the tree.
            curves: Whether to draw each leaf's Kaplan-Meier curve below it.
            ax: The Axes to draw on.
            maxdepth: Nodes below this depth are folded away.
            positive: The class whose probability is shown.
            main: A title.
            nn: Whether to show the nodes' numbers.
            sub: A line of text below the picture.
            uniform: If False, a branch is as long as its split lowers the error.
            branch: The branches' shape, from 0 for a V to 1 for square shoulders.
            compress: Whether a subtree may reach in below a leaf.
            margin: The share of white space to add on each side.
            branch_col, branch_lty, branch_lwd: The branches' colour, line type and width.
            cex: The size of the text, beside the usual one.
        """
        from rtree.models.tree_plots import plot_own_style

        shape = {"uniform": uniform, "branch": branch, "compress": compress, "Margin": margin}
        lines = {"branch_col": branch_col, "branch_lty": branch_lty, "branch_lwd": branch_lwd}
        size = {} if cex is None else {"cex": cex}
        check_number("margin", margin, -0.5, 2)
        return plot_own_style(
            self, type, curves, positive, nn, shape | lines | size, ax, maxdepth, main, sub
        )

    def plot_additions(self, curves: bool) -> "Additions":
        """Return what a plot shows beside the splits and boxes."""
        from rtree.plots.survival import curve_panels
        from rtree.plots.tree_nodes import Additions

        if not check_flag("curves", curves):
            return Additions()
        panels, time = curve_panels(self.survival_curve), time_name(self.response)
        return Additions(leaf=panels, caption=f"Curves: the share without the event, by {time}")

    def plot_view(self, positive: int | None) -> "TreeView":
        """Return what a plot shows of the tree, with the probability of the class `positive`."""
        from rtree.plots.tree_view import TreeView

        return TreeView(
            tree=self._shown_tree,
            predictors=tuple(self.schema.predictors),
            whole_variables=self._whole_variables,
            response=self.response.name,
            classes=self.response.levels,
            positive=positive,
            value_name=self._value_name(),
            statistics=self.statistics,
            numbers=self.node_numbers,
            frame_rows=np.argsort(self.tree.preorder()),
            events=self._node_events(),
        )

    def without_training(self) -> Self:
        return replace(
            super().without_training(),
            shown_digits=self._digits,
            whole_variables=self._whole_variables,
            risk_table=self._risks,
        )

    def without_rows(self) -> Self:
        used = levels_used([self.tree], self.variables_used, self.schema.n_levels)
        schema = withhold_levels(self.schema, self.variables_used, used)
        return replace(self.without_training().with_saved_schema(schema), training_nodes=None)

    @cached_property
    def _digits(self) -> Ints | None:
        if self.training is None:
            return self.shown_digits
        predictors = self.schema.predictors
        return digits_needed(self.tree, predictors, self.training.x, self.statistics.weight)

    @cached_property
    def _whole_variables(self) -> tuple[int, ...]:
        if self.training is None:
            return self.whole_variables
        x, predictors = self.training.x, self.schema.predictors
        numeric = [at for at in self.variables_used.tolist() if predictors[at].kind == "numeric"]
        return tuple(at for at in numeric if not (np.floor(x[at]) < x[at]).any())

    @cached_property
    def _shown_tree(self) -> Tree:
        """The tree with its cuts as short as they can be shown."""
        return rounded_tree(self.tree, self.schema.predictors, self._digits)


def check_tree(function: str, fit: object) -> TreeFit:
    wanted = "a single tree, as from rpart(), ctree(), c45() or id3()"
    return check_kind(function, fit, TreeFit, wanted)
