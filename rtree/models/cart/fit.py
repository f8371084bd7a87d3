"""A tree from `rpart`."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd

from rtree.base.arguments import check_choice, check_count, check_number, checked
from rtree.base.arrays import Floats, Ints, Records
from rtree.base.errors import ArgumentError, DataError
from rtree.frame.model_frame import ModelFrame
from rtree.frame.schema import Unseen
from rtree.growing.cart.cp_table import CP, XERROR, XSTD, grow_with_table
from rtree.growing.cart.methods import zero_one_loss
from rtree.growing.cart.trees import Grown
from rtree.models.cart import tables
from rtree.models.cart.bare_root import explain_bare_root
from rtree.models.cart.control import RpartControl, fold_labels
from rtree.models.cart.inputs import grower_inputs
from rtree.models.cart.parameters import Parameters
from rtree.models.cart.residuals import held_out_errors, residuals_of
from rtree.models.fit import Fit
from rtree.models.predictions import check_type
from rtree.models.single_tree import TreeFit
from rtree.models.survival import SURVIVAL_TYPES
from rtree.printing.cart import RpartView, format_tree
from rtree.printing.cart_summary import format_summary
from rtree.printing.tables import Printout
from rtree.pruning.cost_complexity import Loss
from rtree.pruning.cp_choice import chosen_rows
from rtree.rcompat.sums import r_sum
from rtree.trees.collapse import Collapsed
from rtree.trees.routing import find_nodes

MOST_DIGITS = 22


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RpartFit(TreeFit):
    """The tree that `rpart` returns. Its attributes have R's names, with dots as underscores.

    Attributes:
        frame: A row per node, in printing order, indexed by node number. R's `yval2` is spread over
            columns.
        cptable: A row per nested tree, smallest first, with `CP`, `nsplit`, `rel error`, `xerror`
            and `xstd`.
        splits: For each split node in printing order, its split, its competitors and its
            surrogates.
        csplit: A row per split on a factor, in which a level is 1 if it goes left, 3 if right and 2
            if absent.
        method: "class", "anova", "poisson" or "exp".
        control: The controls that it was grown with, as from `rpart_control`.
        parms: The method's settings, with priors and losses labelled by class.
        variable_importance: What each predictor improves, as a split or in part as a surrogate,
            largest first.

    Methods:
        residuals, to_string
    """

    method: str
    control: RpartControl
    parameters: Parameters
    costs: Floats | None = None
    # By node: R's `complexity`, and the last column of its `yval2`, which is the node's
    # probability (class) or its events (poisson, exp).
    complexity: Floats
    node_totals: Floats
    # SPLIT records in the order of R's `splits`. Their levels are in the tree's table.
    split_records: Records
    cp_rows: Floats
    seed: int | None = None  # of the folds; None for R's stream
    imported: bool = False  # fitted in R, whose cp table it has

    default_type: ClassVar[str] = "prob"

    @classmethod
    def grow(
        cls,
        rows: ModelFrame,
        method: str,
        parameters: Parameters,
        control: RpartControl,
        costs: Floats | None = None,
        seed: int | None = None,
        n_jobs: int | None = None,
    ) -> Self:
        """Fit a model frame, with settings that are already checked."""
        inputs = grower_inputs(rows, method, parameters, costs, n_jobs)
        folds = fold_labels(control.xval, rows, seed)
        grown, cp_rows = grow_with_table(*inputs, control.limits, folds, n_jobs)
        weight = len(rows.y) if rows.weights is None else r_sum(rows.weights)
        return cls.of(rows, grown, cp_rows, weight, method, parameters, control, costs, seed)

    @classmethod
    def of(
        cls,
        rows: ModelFrame,
        grown: Grown,
        cp_rows: Floats,
        weight: float,
        method: str,
        parameters: Parameters,
        control: RpartControl,
        costs: Floats | None,
        seed: int | None,
    ) -> Self:
        """`weight` is that of all the rows that the tree was grown on."""
        totals = grown.totals if method != "anova" else np.zeros(len(grown.totals))
        if method == "class":
            totals = totals / weight
        return cls(
            schema=rows.schema,
            training=rows,
            tree=grown.tree,
            statistics=tables.with_all_classes(grown.statistics, len(rows.response.levels)),
            training_nodes=grown.where,
            method=method,
            control=control,
            parameters=parameters,
            costs=costs,
            complexity=grown.complexity,
            node_totals=totals,
            split_records=grown.splits,
            cp_rows=cp_rows,
            n_dropped=rows.n_dropped,
            seed=seed,
        )

    # R's components.

    @property
    def frame(self) -> pd.DataFrame:
        """A row per node, in printing order, indexed by node number. R's `yval2` is spread out."""
        return tables.frame(self.view, self._yval2)

    @property
    def cptable(self) -> pd.DataFrame:
        """The nested trees, smallest first: `CP`, `nsplit`, `rel error`, `xerror` and `xstd`."""
        return tables.cptable(self.cp_rows)

    @property
    def splits(self) -> pd.DataFrame:
        """For each split node in printing order: its split, its competitors and its surrogates."""
        return tables.splits(self.view)

    @property
    def csplit(self) -> pd.DataFrame:
        """The splits on factors: for each level, 1 if it goes left, 3 if right and 2 if absent."""
        return tables.csplit(self.view)

    @property
    def variable_importance(self) -> pd.Series:
        """What each variable improves, as a split or in part as a surrogate, largest first."""
        return tables.importance(self.view)

    @property
    def parms(self) -> dict[str, Any]:
        """The method's settings, with priors and losses labelled by class."""
        n_classes, prior, loss, split, shrink, error, _ = self.parameters
        if self.method != "class":
            return {} if self.method == "anova" else {"shrink": shrink, "method": error}
        classes = self.response.dtype.categories[:n_classes]
        prior = self.statistics.probabilities[0, :n_classes] if prior is None else prior
        loss = zero_one_loss(n_classes) if loss is None else loss
        sides = classes.rename("actual"), classes.rename("predicted")
        return {
            "prior": pd.Series(prior, classes, copy=True),
            "loss": pd.DataFrame(loss, *sides, copy=True),
            "split": split,
        }

    @property
    def _yval2(self) -> pd.DataFrame:
        return tables.yval2(self.view, self.response.levels)

    @property
    def view(self) -> RpartView:
        return RpartView(
            self.call,
            self.method,
            self.schema.predictors,
            self.response.levels[: self.parameters.n_classes],
            self.tree,
            self.statistics,
            self.complexity,
            self.node_totals,
            self.split_records,
            self.cp_rows,
            self.n_dropped,
            self.parameters.loss,
            self.imported,
        )

    # Using it.

    @checked
    def predict(
        self,
        newdata: Any = None,
        type: Literal["vector", "prob", "class", "matrix", "node", "survival", "median"]
        | None = None,
        *,
        times: Any = None,
        unseen: Unseen = "warn",
    ) -> Any:
        """Predict one result per row. An offset is not added back.

        Args:
            newdata: The rows to predict. By default, the training rows.
            type: "prob" (the default for classes, as in R), "class", "vector" (the mean, the rate,
                or the class's position from 1), "matrix" (all of R's `yval2`) or "node". A survival
                tree also takes "survival" and "median", as in `TreeFit.predict`.
            times: The times for "survival". By default, all the times of events.
            unseen: An unseen level counts as missing, with a warning, unless this is "error".

        Returns:
            A Series, or a data frame with a column per class or time.

        >>> import rtree as rt
        >>> iris = rt.data("iris")
        >>> rt.rpart("Species ~ .", data=iris).predict(iris.tail(1)).round(2)
             setosa  versicolor  virginica
        149     0.0        0.02       0.98
        """
        if type is not None:
            types = ("vector", "prob", "class", "matrix", "node", *SURVIVAL_TYPES)
            check_type(type, types, self.response)
        if type != "matrix":
            return super().predict(newdata, type, times=times, unseen=unseen)
        if times is not None:
            raise ArgumentError('times= goes with type="survival".')
        if self.method == "anova":
            return super().predict(newdata, unseen=unseen)
        nodes, index = self._nodes(newdata, unseen)
        return self._yval2.iloc[nodes].set_axis(index)

    @checked
    def residuals(
        self, type: Literal["usual", "pearson", "deviance"] = "usual", *, data: Any = None
    ) -> pd.Series:
        """Return the residuals of the training rows, or of the labelled rows in `data`.

        For anova every `type` is y − fitted. For rates, "usual" is observed − expected events. For
        classes it is the loss incurred; with p the probability of the true class, "pearson" is
        (1 − p) / p and "deviance" is −2 log p, as R computes them.

        >>> import rtree as rt
        >>> float(rt.rpart("Species ~ .", data=rt.data("iris")).residuals().mean())
        0.04
        """
        check_choice("type", type, ("usual", "pearson", "deviance"))
        rows = self.training_rows(data, "residuals()")
        nodes = self._nodes(None, "warn")[0] if data is None else find_nodes(self.tree, rows.x)
        values = residuals_of(self.method, self.parameters, rows, self.statistics, nodes, type)
        return pd.Series(values, rows.index, name="residual")

    @checked
    def prune(
        self,
        cp: float | Literal["min", "1se"] | None = None,
        *,
        alpha: float | Literal["min", "1se"] | None = None,
        best: int | None = None,
        loss: Loss = "impurity",
        validation: Any = None,
        xval: int = 10,
        seed: int | None = None,
        data: Any = None,
    ) -> Self:
        """Return a smaller tree, chosen by one of `cp`, `alpha`, `best` and `validation`.

        Args:
            cp: A number removes the splits whose complexity is no more than that, as R does. "min"
                takes the row of `cptable` with the least `xerror`, and "1se" the first within a
                standard error of it.
            alpha, best, loss, validation, xval, seed, data: As for any single tree: see
                `TreeFit.prune`.

        >>> import rtree as rt
        >>> rt.rpart("Species ~ .", data=rt.data("iris"), seed=1).prune(cp="1se").n_leaves
        3
        """
        if sum(choice is not None for choice in (cp, alpha, best, validation)) != 1:
            raise ArgumentError("prune() takes one of cp=, alpha=, best= and validation=.")
        if cp is None:
            return super().prune(
                alpha=alpha,
                best=best,
                loss=loss,
                validation=validation,
                xval=xval,
                seed=seed,
                data=data,
            )
        if (loss, xval, seed) != ("impurity", 10, None) or data is not None:
            raise ArgumentError(
                "cp= reads the fit's own cptable, so loss=, xval=, seed= and data= do not apply. "
                "Use them with alpha=, or set xval= and seed= in rpart()."
            )
        cp = self._chosen_cp(cp) if isinstance(cp, str) else check_number("cp", cp)
        too_weak = ~self.tree.is_leaf & (self.complexity <= cp)
        if not too_weak.any():
            return self
        pruned = self.with_leaves(too_weak)
        cp_rows = pruned.cp_rows.copy()
        cp_rows[-1, CP] = cp
        return replace(pruned, cp_rows=cp_rows)

    def _chosen_cp(self, rule: str) -> float:
        check_choice("cp", rule, ("min", "1se"))
        if len(self.cp_rows) == 1:
            return float(self.cp_rows[0, CP])
        errors = self.cross_validated_rows(f"cp={rule!r}")[:, XERROR]
        if not np.isfinite(errors).any():
            raise DataError("No tree has a finite cross-validated error. Give cp as a number.")
        best, simplest = chosen_rows(errors, self.cp_rows[:, XSTD])
        return float(self.cp_rows[simplest if rule == "1se" else best, CP])

    def cross_validated_rows(self, purpose: str) -> Floats:
        if self.cp_rows.shape[1] <= XERROR:
            raise ArgumentError(f"{purpose} needs cross-validated errors. Fit again with xval=10.")
        return self.cp_rows

    # Showing it.

    def __repr__(self) -> str:
        return format_tree(self.view)

    @checked
    def to_string(
        self, minlength: int = 0, spaces: int = 2, cp: float | None = None, digits: int = 7
    ) -> Printout:
        """Return the tree's printout, with the options of R's `print`.

        Args:
            minlength: 0 spells levels out, 1 gives each a letter, and more abbreviates them to
                that.
            spaces: How far each depth is indented.
            cp: Leave out the splits that pruning at this complexity would remove.
            digits: The significant digits of numbers.
        """
        shown = self if cp is None else self.prune(cp)
        layout = check_count("minlength", minlength), check_count("spaces", spaces, 0, 100)
        return Printout(format_tree(shown.view, *layout, check_digits(digits)))

    @checked
    def summary(self, cp: float = 0, digits: int = 7) -> Printout:
        """Describe the cp table, the variables and every node, as R does.

        The summary of a tree that is only a root says why it did not split.

        Args:
            cp: Splits with a complexity below this are left out.
            digits: The significant digits of numbers.
        """
        view, cp = self.view, check_number("cp", cp)
        text = format_summary(view, self.variable_importance, cp, check_digits(digits))
        if self.tree.n_nodes == 1:
            text += f"\n{explain_bare_root(view, self.control)}"
        return Printout(text)

    def fitted_to_part(self, row_numbers: Ints, changes: dict[str, Any]) -> Fit:
        # rpart takes its controls either together or one by one.
        no_folds: dict[str, Any] = {"xval": 0}
        if "control" in self.arguments:
            no_folds = {"control": self.control._replace(xval=0)}
        return super().fitted_to_part(row_numbers, changes | no_folds)

    def without_rows(self) -> Self:
        folds = self.control.xval
        n_folds = folds if isinstance(folds, int) else len(np.unique(folds))
        return replace(super().without_rows(), control=self.control._replace(xval=n_folds))

    # The hooks of a single tree.

    def _regrown(self, rows: ModelFrame) -> Self:
        control = self.control._replace(xval=0, maxcompete=0)
        return self.grow(rows, self.method, self.parameters, control, self.costs)

    def _collapsed(self, collapsed: Collapsed) -> Self:
        """Keep the splits that remain, and the rows of the cp table whose trees do."""
        still_split = np.zeros(self.tree.n_nodes, bool)
        still_split[collapsed.kept] = ~collapsed.tree.is_leaf
        records = self.split_records[still_split[self.split_records["node"]]]
        records["node"] = collapsed.moved_to[records["node"]]
        removed = self.complexity[~still_split & ~self.tree.is_leaf].max(initial=-np.inf)
        return replace(
            super()._collapsed(collapsed),
            complexity=self.complexity[collapsed.kept],
            node_totals=self.node_totals[collapsed.kept],
            split_records=records,
            cp_rows=self.cp_rows[: 1 + np.count_nonzero(self.cp_rows[:, CP] > removed)],
        )

    def _row_errors(self, y: Floats, offset: Floats | None, predicted: Floats) -> Floats:
        if self.method == "anova":
            return super()._row_errors(y, offset, predicted)
        return held_out_errors(self.method, self.parameters, self.statistics, y, offset, predicted)

    def _value_name(self) -> str:
        names = {"poisson": "event rate", "exp": "relative hazard"}
        return names.get(self.method) or super()._value_name()

    def _node_events(self) -> Floats | None:
        return self.node_totals if self.method in ("poisson", "exp") else None


def check_digits(digits: int) -> int:
    return check_count("digits", digits, 1, MOST_DIGITS)
