"""A fitted random forest, and its results under R's names."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd

from rtree.base.arguments import check_flag, checked
from rtree.base.arrays import Floats, Ints
from rtree.base.errors import ArgumentError, DataError
from rtree.frame.model_frame import ModelFrame
from rtree.frame.schema import Unseen
from rtree.growing.forest.plan import ForestPlan
from rtree.growing.forest.proximity import proximity as shared_leaves
from rtree.growing.forest.tally import HeldOutResults
from rtree.models.ensemble_fit import PREDICTION_TYPES, EnsembleFit, PredictionType
from rtree.models.fit import FEWEST_VOTES, Fit, Importance, check_kind, ranked
from rtree.models.forest.options import PerClass, read_cutoff
from rtree.models.forest.results import ErrorSummary, Results, square_table, tree_numbers
from rtree.models.limits import check_proximity_size, check_table_size
from rtree.models.predictions import check_type
from rtree.plots.parameters import graphical
from rtree.printing import forest as text
from rtree.printing.tables import Printout
from rtree.trees.combination import Mean, Vote

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# The fields that hold something for each training or test row.
ROW_FIELDS = (
    *("observed", "oob", "out_of_bag", "inbag_counts", "permutation_by_row", "proximities"),
    *("test_observed", "test_results", "test_proximities"),
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ForestFit(EnsembleFit):
    """The forest that `randomForest` returns. Its attributes have R's names.

    A result that it does not have, such as a classifier's `mse`, is None. So are the results by row
    of a loaded forest, unless it was saved with ``rows=True``.

    Attributes:
        type: "classification", "regression" or "unsupervised".
        mtry: The number of predictors tried at each split.
        y: The response of each training row.
        predicted: Each training row's prediction by the trees that did not see it ("out of bag").
        votes: Each training row's out-of-bag votes, as shares, or counts if `norm_votes` was False.
        oob_times: How many trees did not see each training row.
        err_rate: The out-of-bag error rate after each tree, overall and in each class.
        confusion: Actual classes in rows against out-of-bag predictions, with each class's error
            rate.
        mse: The out-of-bag mean squared error after each tree.
        rsq: The share of the variance explained out of bag after each tree.
        test: A dict of the same results for `xtest`.
        importance: The unscaled measures of importance. `rtree.importance` scales and selects them.
        importanceSD: The standard errors of the permutation importance.
        localImportance: With `localImp`, the importance of each predictor (in rows) to each
            training row.
        proximity: With ``proximity=True``, the share of trees in which two training rows reach the
            same leaf.
        inbag: With `keep_inbag`, how often each tree (in columns) drew each training row.
        coefs: With `corr_bias`, the line that corrects the predictions.
        seed: The seed that repeats the forest, or None if it was drawn from R's stream.
    """

    plan: ForestPlan
    impurity_decrease: Floats  # by variable, per tree
    # A row goes to the class with the largest share of votes over its cutoff. None if all equal.
    cutoff: Floats | None = None
    # What the trees were drawn with: None for R's stream. Joined forests add the others' seeds.
    seed: int | None = None
    other_seeds: tuple[int | None, ...] = ()
    # What R has no forest for, if that made a fit after `set_seed` take a seed of its own.
    left_r_stream_for: str = ""
    norm_votes: bool = True
    # Whether the plan has lost its strata and weights, which only `save` with rows=True keeps.
    sampling_withheld: bool = False

    # The responses of the training and test rows, and how the forest did on those rows.
    observed: Floats | None = None
    oob: HeldOutResults | None = None
    test_observed: Floats | None = None
    test_results: HeldOutResults | None = None
    test_rows: ModelFrame | None = None  # dropped with the training rows
    out_of_bag: Ints | None = None  # bits [tree, row]; joining forests needs them
    inbag_counts: Ints | None = None  # [tree, row]
    # What is left of those after `without_rows`.
    oob_summary: ErrorSummary | None = None
    test_summary: ErrorSummary | None = None
    n_rows_withheld: int = 0

    # Permutation importance [variable, each class and then overall], and [variable, row].
    permutation_mean: Floats | None = None
    permutation_sd: Floats | None = None
    permutation_by_row: Floats | None = None
    proximities: Floats | None = None
    test_proximities: Floats | None = None

    # Regression only: the mean response, the line that corrects predictions centred on it, and
    # the mean at every node, which only trees grown as in R have.
    centre: float = 0.0
    bias_line: tuple[float, float] = (0.0, 1.0)
    node_values: Floats | None = None

    needs_response: ClassVar[bool] = False

    @property
    def type(self) -> Literal["classification", "regression", "unsupervised"]:
        if self.schema.response is None:
            return "unsupervised"
        return "classification" if self.schema.response.levels else "regression"

    @property
    def classes(self) -> tuple[str, ...]:
        """R's labels of the classes. An unsupervised forest has "1" (real) and "2" (synthetic)."""
        return ("1", "2") if self.schema.response is None else self.schema.response.levels

    @property
    def ntree(self) -> int:
        return self.plan.ntree

    @property
    def mtry(self) -> int:
        return self.plan.mtry

    @property
    def n_rows(self) -> int:
        """The number of training rows, or 0 if it is not known."""
        return len(self._on_training.index) or self.n_rows_withheld

    @property
    def y(self) -> pd.Series | None:
        """The response of each training row."""
        return self._on_training.y

    @property
    def predicted(self) -> pd.Series | None:
        """Each training row's prediction by the trees that did not see it."""
        return self._on_training.predicted

    @property
    def votes(self) -> pd.DataFrame | None:
        """Each training row's out-of-bag votes: shares, or counts if `norm_votes` was False."""
        return self._on_training.votes

    @property
    def oob_times(self) -> pd.Series | None:
        """How many trees did not see each training row."""
        return self._on_training.times

    @property
    def err_rate(self) -> pd.DataFrame | None:
        """The out-of-bag error rate after each tree, overall and in each class."""
        return self._on_training.err_rate

    @property
    def confusion(self) -> pd.DataFrame | None:
        """Actual classes in rows against out-of-bag predictions, and each class's error rate."""
        return self._on_training.confusion

    @property
    def mse(self) -> pd.Series | None:
        """The out-of-bag mean squared error after each tree."""
        return self._on_training.mse

    @property
    def rsq(self) -> pd.Series | None:
        """The share of the variance explained out of bag after each tree."""
        return self._on_training.rsq

    @property
    def test(self) -> dict[str, Any] | None:
        """The same results for `xtest`. Its proximity has the test rows, then the training rows."""
        if self.test_results is None and self.test_summary is None:
            return None
        results = self._on_test
        names = ("err_rate", "confusion", "votes") if self.classes else ("mse", "rsq")
        tables = {name: getattr(results, name) for name in ("predicted", *names)}
        columns = results.index.append(self._on_training.index)
        return tables | {"proximity": square_table(self.test_proximities, results.index, columns)}

    @property
    def variable_importance(self) -> pd.Series:
        """Unscaled permutation importance if it was measured, or else the decrease in impurity."""
        means = self.permutation_mean
        return ranked(self.impurity_decrease if means is None else means[:, -1], self.schema.names)

    @property
    def importance_measures(self) -> Importance:
        return Importance(self.importance, self.permutation_sd)

    @property
    def importance(self) -> pd.DataFrame:
        """The unscaled measures of importance. `rtree.importance` scales and selects them."""
        name = "MeanDecreaseGini" if self.classes else "IncNodePurity"
        impurity = pd.DataFrame({name: self.impurity_decrease}, index=list(self.schema.names))
        if self.permutation_mean is None:
            return impurity
        return pd.concat([self._by_variable(self.permutation_mean), impurity], axis="columns")

    @property
    def importanceSD(self) -> pd.DataFrame | pd.Series | None:
        """The standard errors of the permutation importance."""
        if self.permutation_sd is None:
            return None
        table = self._by_variable(self.permutation_sd)
        return table if self.classes else table.iloc[:, 0]

    @property
    def localImportance(self) -> pd.DataFrame | None:
        """The permutation importance of each variable (in rows) to each training row."""
        if self.permutation_by_row is None:
            return None
        names, index = list(self.schema.names), self._on_training.index
        return pd.DataFrame(self.permutation_by_row, names, index, copy=True)

    @property
    def proximity(self) -> pd.DataFrame | None:
        """The share of trees in which two training rows reach the same leaf. It is read-only."""
        index = self._on_training.index
        return square_table(self.proximities, index, index)

    @property
    def inbag(self) -> pd.DataFrame | None:
        """How often each tree (in columns) drew each training row."""
        if self.inbag_counts is None:
            return None
        index = self._on_training.index
        counts = self.inbag_counts[:, : len(index)].T
        return pd.DataFrame(counts, index, tree_numbers(self.ntree), copy=True)

    @property
    def coefs(self) -> pd.Series | None:
        """The line that `corr_bias` fitted to the centred out-of-bag predictions."""
        return pd.Series(self.bias_line, ["Intercept", "Slope"]) if self.plan.correct_bias else None

    @cached_property
    def combination(self) -> Vote | Mean:
        weights, (intercept, slope) = np.ones(self.ntree), self.bias_line
        if self.classes:
            return Vote(weights, len(self.classes), self.cutoff)
        return Mean(weights, intercept + (1 - slope) * self.centre, slope)

    @property
    def training_responses(self) -> Floats | None:
        return self.observed

    def _class_sizes(self) -> Floats | Ints | None:
        summary = self.oob_summary
        return super()._class_sizes() if summary is None else summary.confusion.sum(axis=1)

    @property
    def out_of_bag_votes(self) -> Floats | None:
        return None if self.oob is None or not self.classes else self._own_scores()[0]

    @property
    def held_out_outputs(self) -> Floats | None:
        if self.oob is None or self.classes:
            return super().held_out_outputs
        return self._own_scores()[0]

    @property
    def has_few_trees_out_of_bag(self) -> bool:
        if self.oob is None or self.classes:
            return super().has_few_trees_out_of_bag
        return bool(np.median(self.oob.times) < FEWEST_VOTES)

    def fitted_to_part(self, row_numbers: Ints, changes: dict[str, Any]) -> Fit:
        extras = dict.fromkeys(("importance", "localImp", "proximity", "do_trace"), False)
        trees_only = {"ntree": self.ntree, "keep_forest": True, "xtest": None, "ytest": None}
        return super().fitted_to_part(row_numbers, changes | extras | trees_only)

    @checked
    def predict(
        self,
        newdata: Any = None,
        type: PredictionType = "response",
        *,
        norm_votes: bool = True,
        predict_all: bool = False,
        proximity: bool = False,
        nodes: bool = False,
        cutoff: PerClass | None = None,
        unseen: Unseen = "warn",
        n_jobs: int | None = None,
    ) -> Any:
        """Predict one result per row of `newdata`; without it, the training rows out of bag.

        Args:
            newdata: A table with the columns that the trees use. It may have missing values.
            type: "response" (the class or number), "class", "prob" or "vote". A tied vote goes to
                the first class.
            norm_votes: Whether "vote" gives shares or counts.
            predict_all: Also give each tree's prediction, as "individual".
            proximity: Also give the share of trees in which two rows reach the same leaf.
            nodes: Also give the number of each row's leaf in each tree, as in `getTree`.
            cutoff: Shares to decide the class by, instead of the fit's.
            unseen: Whether an unseen level counts as missing, with a warning, or is an "error".
            n_jobs: The number of threads; by default all cores.

        Returns:
            A Series, or a frame with a column per class. With any of the three extras, a dict that
            holds this as "predicted", or as "aggregate" with `predict_all`.

        >>> import rtree as rt
        >>> iris = rt.data("iris")
        >>> rt.randomForest("Species ~ .", data=iris, seed=1).predict(iris.head(1), type="prob")
           setosa  versicolor  virginica
        0     1.0         0.0        0.0
        """
        response = self.response
        kind = check_type("vote" if type == "votes" else type, PREDICTION_TYPES, response)
        if check_flag("norm_votes", norm_votes) and kind == "vote":
            kind = "prob"
        shares = self.cutoff if cutoff is None else read_cutoff(cutoff, response)
        asked = {"predict_all": predict_all, "proximity": proximity, "nodes": nodes}
        extras = [name for name, value in asked.items() if check_flag(name, value)]
        if newdata is None:
            predicted = self._labelled(*self._own_scores(), kind, shares)
            if kind in ("response", "class") and cutoff is None:
                predicted = self.predicted  # on R's stream, ties were decided by draws
            if extras == ["proximity"] and self.proximities is not None:
                return {"predicted": predicted, "proximity": self.proximity}
            if extras:
                raise ArgumentError(f"{extras[0]} needs rows to score. Pass them as newdata.")
            return predicted
        x, index = self._encode(newdata, unseen)
        by_tree = self._by_tree(x, index, extras, n_jobs) if extras else None
        predicted = self._predicted(x, index, kind, shares, n_jobs)
        if by_tree is None:
            return predicted
        return {"aggregate" if predict_all else "predicted": predicted, **by_tree}

    @checked
    def summary(self) -> Printout:
        """Describe the forest: its printout, how it was drawn, its trees and its importance."""
        seeds = dict.fromkeys((self.seed, *self.other_seeds))
        sources = ("R's stream" if seed is None else f"seed {seed}" for seed in seeds)
        facts: dict[str, object] = {"Drawn from": ", ".join(sources)}
        if self.n_rows:
            facts["Training rows"] = self.n_rows
        if self.training is not None and self.training.n_dropped:
            facts["Rows dropped for missing values"] = self.training.n_dropped
        if not self.imported:
            facts["Rows drawn for each tree"] = " + ".join(map(str, self.plan.sample_sizes))
        if self.ensemble is not None:
            leaves = self.leaf_counts()
            facts["Leaves in a tree"] = (
                f"{leaves.min()} to {leaves.max()}, mean {leaves.mean():.1f}"
            )
        measures = self.importance.iloc[:, -2:]
        ordered = measures.sort_values(measures.columns[0], ascending=False, kind="stable")
        return Printout(f"{repr(self).rstrip()}\n\n{text.format_details(facts, ordered)}")

    @graphical
    def plot(
        self,
        *,
        ax: "Axes | None" = None,
        main: str | None = None,
        log: Literal["", "y"] = "",
        type: Literal["l", "p", "b", "o"] = "l",
        xlim: Any = None,
        ylim: Any = None,
    ) -> "Axes":
        """Draw the out-of-bag and test errors against the number of trees, and return the Axes.

        Args:
            ax: The Axes to draw on.
            main: A title.
            log: "y" puts the errors on a logarithmic axis.
            type: "l" for lines, "p" for points, and "b" or "o" for both.
            xlim, ylim: The two ends of each axis.
        """
        from rtree.plots.forest_errors import plot_error_curves

        curves, test_curves = self._on_training.curves, self._on_test.curves
        if curves is None:
            raise ArgumentError(
                "This forest has no out-of-bag error to plot. Try varImpPlot, or MDSplot if it is "
                "unsupervised."
            )
        return plot_error_curves(
            curves, test_curves, self.classes, ax, main, log, type=type, xlim=xlim, ylim=ylim
        )

    def __repr__(self) -> str:
        lines = text.format_heading(self.call, self.type, self.ntree, self.mtry)
        for results in (self._on_training, self._on_test):
            lines += results.printed_lines()
        if self.plan.correct_bias:
            lines += text.format_bias_line(*self.bias_line)
        if self.left_r_stream_for:
            lines.append(text.note_on_stream(self.left_r_stream_for, self.seed))
        elif self.seed is None and not self.imported:
            lines += text.note_on_levels(self.schema.predictors)
        return "\n".join(lines)

    def named_arguments(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """As in R, the first two arguments are a formula and its data, or `x` and `y`."""
        names = {"x": "formula"} if self.schema.formula else {"formula": "x", "data": "y"}
        return {names.get(name, name): value for name, value in arguments.items()}

    def without_training(self) -> Self:
        return replace(super().without_training(), test_rows=None)

    def without_rows(self) -> Self:
        cleared: dict[str, Any] = dict.fromkeys(ROW_FIELDS)
        strata, weights = self.plan.strata, self.plan.sample_weights
        # `grow` can tell strata from the rows again if they are the classes.
        has_own_strata = strata is not None and not np.all(strata == self.observed)
        return replace(
            super().without_rows(),
            plan=replace(self.plan, strata=None, sample_weights=None),
            sampling_withheld=self.sampling_withheld or has_own_strata or weights is not None,
            oob_summary=self._on_training.summary,
            test_summary=self._on_test.summary,
            n_rows_withheld=self.n_rows,
            **cleared,
        )

    def _own_scores(self) -> tuple[Floats, pd.Index]:
        if self.oob is None:
            raise ArgumentError(
                "This forest holds no out-of-bag predictions, which save() keeps only with "
                "rows=True. Pass rows as newdata."
            )
        scores = self.oob.votes if self.classes else self.oob.predicted[:, None]
        return scores.astype(np.float64), self._on_training.index

    def _member_rows(self, k: int, training: ModelFrame) -> ModelFrame:
        if self.out_of_bag is None:
            return training
        return training.take(np.unpackbits(self.out_of_bag[k], count=len(training.y)) == 0)

    def _by_tree(
        self, x: Floats, index: pd.Index, extras: list[str], n_jobs: int | None
    ) -> dict[str, pd.DataFrame]:
        check_table_size(extras[0], len(index), self.ntree)
        if self.imported and np.isnan(x).any():
            raise DataError(
                f"{extras[0]} needs every row to reach a leaf, but a forest that was fitted in R "
                "has no branch for missing values. Leave those rows out."
            )
        if "proximity" in extras:
            check_proximity_size(len(index), len(index), "Score fewer rows at a time.")
        leaves, numbers, tables = self.trees.leaves(x, n_jobs), tree_numbers(self.ntree), {}
        if "predict_all" in extras:
            values = self.trees.leaf_values(leaves).T
            if self.classes:
                values = self.response.dtype.categories.to_numpy()[values.astype(np.intp)]
            tables["individual"] = pd.DataFrame(values, index, numbers, values.dtype, copy=False)
        if "proximity" in extras:
            matrix = shared_leaves(leaves, n_jobs=n_jobs)
            tables["proximity"] = pd.DataFrame(matrix, index, index, copy=False)
        if "nodes" in extras:
            tables["nodes"] = pd.DataFrame(leaves.T + 1, index, numbers, copy=False)
        return tables

    def _by_variable(self, measures: Floats) -> pd.DataFrame:
        columns = [*self.classes, "MeanDecreaseAccuracy" if self.classes else "%IncMSE"]
        return pd.DataFrame(measures, list(self.schema.names), columns, copy=True)

    @property
    def _on_training(self) -> Results:
        parts = self.oob, self.observed, self.training, self.centre, self.norm_votes
        return Results(self.schema.response, *parts, is_test=False, saved_summary=self.oob_summary)

    @property
    def _on_test(self) -> Results:
        parts = self.test_results, self.test_observed, self.test_rows, self.centre, self.norm_votes
        return Results(self.schema.response, *parts, is_test=True, saved_summary=self.test_summary)


def check_forest(function: str, fit: object) -> ForestFit:
    return check_kind(function, fit, ForestFit, "a fit of randomForest()")
