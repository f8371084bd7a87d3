"""A tree from `tree`."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd

from rtree.base.arguments import check_choice, checked
from rtree.base.arrays import Floats
from rtree.frame.model_frame import ModelFrame
from rtree.frame.schema import Unseen
from rtree.growing.deviance.grow import TreeControl, grow_deviance_tree
from rtree.models import data_summary
from rtree.models.fit import check_kind
from rtree.models.predictions import check_type
from rtree.models.single_tree import TreeFit
from rtree.printing.deviance_tree import format_deviance_tree, format_ratio
from rtree.printing.tables import Printout, format_character_vector
from rtree.trees.collapse import Collapsed
from rtree.trees.routing import find_nodes
from rtree.trees.tally import tally

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class TreeSummary(Printout):
    """The summary of a `tree`: text, with R's fields."""

    used: list[str]
    size: int
    dev: float
    df: float
    misclass: tuple[float, float] | None


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class DevianceTreeFit(TreeFit):
    """A tree grown by `tree`, as by R's tree package.

    Attributes:
        frame: A row per node: `var`, `n`, `dev`, `yval` and any probabilities.
        deviance: The deviance of the leaves.
        control: The controls that it was grown with, as from `tree_control`.

    Methods:
        residuals
    """

    control: TreeControl
    # A regression's residuals, in summary. Filled in when the training rows go.
    residual_summary: str = ""

    default_type: ClassVar[str] = "prob"

    @checked
    def predict(  # type: ignore[override]
        self,
        newdata: Any = None,
        type: Literal["vector", "class", "prob", "where", "node"] | None = "vector",
        *,
        unseen: Unseen = "warn",
    ) -> Any:
        """Return one prediction per row of `newdata`, or of the training rows.

        Args:
            newdata: A table. A row stops at the first split whose value it lacks.
            type: "vector" gives the mean or, as in R, a probability per class, as "prob" does.
                "class" gives the class that the printout shows, and "where" or "node" the node.
            unseen: "warn" takes a new level as missing, and "error" refuses it.
        """
        choices = ("vector", "class", "prob", "where", "node")
        kind = check_type("vector" if type is None else type, choices, self.response)
        plain: Any = {"vector": None, "where": "node"}.get(kind, kind)
        return super().predict(newdata, plain, unseen=unseen)

    @property
    def node_deviances(self) -> Floats:
        """Each node's sum of squares or, for classes, minus twice its log-likelihood."""
        return self.statistics.impurity * (2 * np.log(2) if self.classes else 1)

    @property
    def deviance(self) -> float:
        """The deviance of the leaves."""
        return float(self.node_deviances[self.tree.is_leaf].sum())

    @property
    def frame(self) -> pd.DataFrame:
        """A row per node, in printing order: `var`, `n`, `dev`, `yval` and any probabilities."""
        statistics, names = self.statistics, np.array(self.schema.names, object)
        values: Any = statistics.value
        if self.classes:
            values = pd.Categorical.from_codes(values.astype(int), dtype=self.response.dtype)
        columns = {
            "var": np.where(self.tree.is_leaf, "<leaf>", names[self.tree.nodes["variable"]]),
            "n": statistics.weight,
            "dev": self.node_deviances,
            "yval": values,
            **{f"P({c})": p for c, p in zip(self.classes, statistics.probabilities.T, strict=True)},
        }
        table = pd.DataFrame(columns, pd.Index(self.node_numbers, name="node"))
        return table.iloc[self.tree.preorder()]

    @checked
    def residuals(self, *, data: Any = None) -> pd.Series:
        """Return the response less its prediction or, for classes, 1 where that is wrong.

        Args:
            data: Labelled rows, in place of the training rows.
        """
        rows = self.training_rows(data, "residuals()")
        outputs = self.outputs(rows.x)
        if not self.classes:
            return pd.Series(rows.y - outputs[:, 0], rows.index, name="residual")
        predicted = self.statistics.value[find_nodes(self.tree, rows.x)]
        return pd.Series((rows.y != predicted).astype(float), rows.index, name="residual")

    def __repr__(self) -> str:
        shown = self.tree, self.schema.predictors, self.statistics, self.node_deviances
        return format_deviance_tree(*shown, self.classes)

    @checked
    def summary(self) -> TreeSummary:
        """Return R's description of the tree: its variables, size, deviance and training errors."""
        used = [name for name in dict.fromkeys(self.frame["var"]) if name != "<leaf>"]
        n, errors = self.statistics.weight[0], self.statistics.risk[self.tree.is_leaf].sum()
        lines = ["", "Classification tree:" if self.classes else "Regression tree:", self.call]
        if len(used) < len(self.schema.names):
            lines += ["Variables actually used in tree construction:"]
            lines += [format_character_vector([f'"{name}"' for name in used])]
        lines += [f"Number of terminal nodes:  {self.n_leaves} "]
        lines += [format_ratio("Residual mean deviance: ", self.deviance, n - self.n_leaves)]
        if self.classes:
            lines += [format_ratio("Misclassification error rate:", errors, n, digits=7)]
        elif self._residual_summary:
            lines += ["Distribution of residuals:", self._residual_summary]
        text = TreeSummary("\n".join(lines))
        text.used, text.size, text.dev = used, self.n_leaves, self.deviance
        text.df, text.misclass = n - self.n_leaves, (errors, n) if self.classes else None
        return text

    @property
    def _residual_summary(self) -> str:
        if self.training is None or self.classes:
            return self.residual_summary
        return repr(data_summary.summary(self.residuals(), digits=4))

    def plot(self, *, type: Any = "tree", **options: Any) -> "Axes":
        """Draw the tree, and return the Axes.

        Args:
            type: "uniform" spaces the levels evenly, and "proportional" by what each split gains.
            options: Those of `TreeFit.plot`.
        """
        if check_choice("type", type, ("tree", "proportional", "uniform")) != "tree":
            options["uniform"] = type == "uniform"
        return super().plot(**options)

    def without_training(self) -> Self:
        return replace(super().without_training(), residual_summary=self._residual_summary)

    def _collapsed(self, collapsed: Collapsed) -> Self:
        return replace(super()._collapsed(collapsed), residual_summary="")

    def _regrown(self, rows: ModelFrame) -> "DevianceTreeFit":
        return fit_deviance_tree(rows, self.control)


def fit_deviance_tree(rows: ModelFrame, control: TreeControl) -> DevianceTreeFit:
    tree, ends = grow_deviance_tree(rows, control)
    n_classes = len(rows.response.levels)
    statistics = tally(tree, ends, rows.y, rows.weights, n_classes, "entropy")
    if n_classes:
        # R parity: of tied classes, a node takes that of the row whose number is its parent's place
        # in the printout. Any would do, but this one gives R's cross-validated errors.
        places = np.argsort(tree.preorder())[tree.parents()[1:]]
        favoured = rows.y.take(places, mode="clip").astype(np.intp)
        counts = statistics.class_weights[1:]
        is_tied = counts[np.arange(len(counts)), favoured] == counts.max(axis=1)
        statistics.value[1:][is_tied] = favoured[is_tied]
    return DevianceTreeFit.grown_on(rows, tree, statistics, control=control)


def check_deviance_tree(function: str, fit: object) -> DevianceTreeFit:
    return check_kind(function, fit, DevianceTreeFit, "a fit of tree()")
