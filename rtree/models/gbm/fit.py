"""A fit of `gbm`."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd

from rtree.base.arguments import check_choice, check_count, check_flag, checked
from rtree.base.arrays import Floats, Ints
from rtree.base.errors import ArgumentError, DataError, warn
from rtree.frame.schema import Response, Unseen
from rtree.growing.gradient_boosting.grow import add_trees
from rtree.growing.gradient_boosting.losses import DISTRIBUTIONS
from rtree.growing.gradient_boosting.plan import Boosted, Plan
from rtree.models.attribution import Attribution, ShapleyRequest
from rtree.models.ensemble_fit import EnsembleFit
from rtree.models.fit import Fit, check_kind, ranked
from rtree.models.gbm import dependence, members
from rtree.models.gbm.options import TWO_CLASSES
from rtree.models.gbm.scale import ScoreScale
from rtree.models.limits import check_table_size
from rtree.models.predictions import check_type
from rtree.models.single_tree import TreeFit
from rtree.plots.parameters import graphical
from rtree.printing.gbm import format_gbm
from rtree.printing.matrix import Frame
from rtree.rcompat.sums import r_sum
from rtree.trees.combination import LinkedSum
from rtree.trees.ensemble import Ensemble

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from rtree.sql.query import Query

PredictionType = Literal["link", "response", "class", "prob"]
PREDICTION_TYPES = ("link", "response", "class", "prob")
TRAINING, VALIDATION, OUT_OF_BAG = range(3)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class GbmFit(EnsembleFit):
    """The trees that `gbm` returns. Its attributes have R's names, with dots as underscores.

    Predictions, SQL and explanations use the first `best_n_trees` iterations.

    Attributes:
        n_trees: The number of iterations.
        best_n_trees: The best iteration on the validation rows, or else across the folds, or else
            the last.
        train_error: The mean loss of the training rows after each iteration.
        valid_error: The same for the rows that `train_fraction` holds out. NaN if there are none.
        cv_error: The cross-validated loss after each iteration, if there were `cv_folds`.
        oobag_improve: How much each iteration lowers the loss of the training rows that it did not
            draw.
        initF: The score that every row starts from.
        fit: Each row's score on the link scale after the last iteration, without the offset.
        cv_fitted: Each training row's held-out score at the iteration where `cv_error` is least.
        nTrain: The number of rows that were fitted.
        var_names: The names of all the predictors.
        distribution, interaction_depth, n_minobsinnode, shrinkage, bag_fraction, train_fraction,
            cv_folds: The settings that it was fitted with.
    """

    plan: Plan
    initF: float  # the score that every row starts from
    event: int  # of two classes, the one whose log-odds the scores are
    improvements: Floats  # by node
    errors: Floats  # [iteration, TRAINING or VALIDATION or OUT_OF_BAG]
    train_fraction: float
    nTrain: int
    cv_folds: int
    cv_errors: Floats | None
    seed: int | None  # None if it was drawn from R's stream
    # [column, row]. A saved fit has neither.
    scores: Floats | None
    cv_scores: Floats | None

    dependence_scale: ClassVar[str] = "prob"

    # R's fields.

    @property
    def distribution(self) -> str:
        return DISTRIBUTIONS[self.plan.distribution]

    @property
    def n_trees(self) -> int:
        """The number of iterations."""
        return len(self.errors)

    @property
    def interaction_depth(self) -> int:
        return self.plan.n_splits

    @property
    def n_minobsinnode(self) -> int:
        return self.plan.fewest_in_leaf

    @property
    def shrinkage(self) -> float:
        return self.plan.shrinkage

    @property
    def bag_fraction(self) -> float:
        return self.plan.bag_fraction

    @property
    def var_names(self) -> tuple[str, ...]:
        return self.schema.names

    @property
    def train_error(self) -> pd.Series:
        """The mean loss of the training rows after each iteration."""
        return _by_iteration(self.errors[:, TRAINING], "train.error")

    @property
    def valid_error(self) -> pd.Series:
        """The same for the rows that `train_fraction` holds out. NaN if there are none."""
        return _by_iteration(self.errors[:, VALIDATION], "valid.error")

    @property
    def oobag_improve(self) -> pd.Series:
        """How much each iteration lowers the loss of the training rows outside its bag."""
        return _by_iteration(self.errors[:, OUT_OF_BAG], "oobag.improve")

    @property
    def cv_error(self) -> pd.Series | None:
        """The cross-validated loss after each iteration, if there were `cv_folds`."""
        return None if self.cv_errors is None else _by_iteration(self.cv_errors, "cv.error")

    @property
    def fit(self) -> Any:
        """Each row's score on the link scale after the last iteration, without the offset."""
        return self._by_row(self.scores)

    @property
    def cv_fitted(self) -> Any:
        """Each training row's held-out score where `cv_error` is least, if there were folds."""
        return None if self.cv_errors is None else self._by_row(self.cv_scores)

    def _by_row(self, scores: Floats | None) -> Any:
        if scores is None:
            raise ArgumentError(
                "A streamed or saved model holds nothing about single rows. Use predict(), "
                "or save with rows=True."
            )
        n_rows = scores.shape[1]
        index = pd.RangeIndex(n_rows) if self.training is None else self.training.index[:n_rows]
        return self.score_scale.labelled(scores.T.copy(), index, "link")

    # The trees.

    @cached_property
    def best_iterations(self) -> dict[str, int]:
        """Where the error is least, by each of the methods "test" and "cv" that the fit has."""
        curves = {"test": self.errors[:, VALIDATION], "cv": self.cv_errors}
        return {
            method: int(np.nanargmin(curve)) + 1
            for method, curve in curves.items()
            if curve is not None and not np.isnan(curve).all()
        }

    @property
    def best_n_trees(self) -> int:
        """The best iteration on the validation rows, or else across the folds, or else the last."""
        return next(iter(self.best_iterations.values()), self.n_trees)

    @property
    def all_trees(self) -> Ensemble:
        return super().trees

    @property
    def trees(self) -> Ensemble:
        return self.iterations(0, self.best_n_trees)

    def iterations(self, first: int, stop: int) -> Ensemble:
        return self.all_trees.part(first * self.plan.n_columns, stop * self.plan.n_columns)

    @property
    def combination(self) -> LinkedSum:
        factor, n_columns = self.score_scale.factor, self.plan.n_columns
        weights = np.full(self.best_n_trees * n_columns, factor)
        return LinkedSum(weights, np.full(n_columns, factor * self.initF), self.score_scale.link)

    @cached_property
    def score_scale(self) -> ScoreScale:
        return ScoreScale(self.plan.distribution, self.plan.n_columns, self.event, self.response)

    @cached_property
    def variables_used(self) -> Ints:
        return self.all_trees.packed.variables_used()

    def leaf_counts(self) -> Ints:
        trees = self.trees
        return np.add.reduceat(trees.packed.is_leaf, trees.bounds[:-1, 0], dtype=np.int64)

    @checked
    def tree(self, k: int = 1, *, data: Any = None) -> TreeFit:
        """Return tree `k`, counted from 1, as a single tree that predicts its step.

        With several classes, their trees take turns. A node counts the weight of the tree's bag, or
        the rows of `data`. Its deviance is the sum of the improvements of the splits below it.

        >>> import rtree as rt
        >>> fit = rt.gbm("Sepal.Length ~ .", data=rt.data("iris"), seed=1)
        >>> fit.tree(1).variables
        ('Petal.Length',)
        """
        position = check_count("k", k, 1, len(self.all_trees)) - 1
        member = members.member(self.all_trees, self.improvements, position)
        x = None if data is None else self.schema.encode(data, self.variables_used)[0]
        if x is not None and not x.shape[1]:
            raise DataError("data has no rows.")
        name = f"step in {self.score_scale.name(position % self.plan.n_columns)}"
        return TreeFit(
            schema=replace(self.schema, response=Response(name), offsets=()),
            call=f"{self.call}.tree({k})",
            training=None,
            tree=deepcopy(member.tree),
            statistics=members.node_statistics(member, x),
        )

    # Predicting.

    @checked
    def predict(  # type: ignore[override]
        self,
        newdata: Any = None,
        n_trees: int | Sequence[int] | None = None,
        type: PredictionType = "link",
        single_tree: bool = False,
        *,
        unseen: Unseen = "warn",
        n_jobs: int | None = None,
    ) -> Any:
        """Predict one result per row of `newdata`, or of the rows that were given to `gbm`.

        Args:
            newdata: A table with the predictors that the trees use.
            n_trees: How many iterations to use; by default `best_n_trees`. A list gives a frame
                with a column, or a group of columns, for each.
            type: "link" (the sum of the trees), "response" (the mean, or the probability of the
                event, or of each of several classes), "class" or "prob" (a column per class).
                As in R, the first two leave out an offset. The others include it.
            single_tree: Whether to give the step of iteration `n_trees` alone.
            unseen: An unseen level counts as missing, with a warning, unless this is "error".
            n_jobs: The number of threads; by default all cores.

        Returns:
            A Series, or a data frame with a column per class or number of trees.

        >>> import rtree as rt
        >>> iris = rt.data("iris")
        >>> fit = rt.gbm("Species ~ .", data=iris, seed=1)
        >>> fit.predict(iris.tail(1), type="class").tolist()
        ['virginica']
        """
        if isinstance(n_trees, str):
            raise ArgumentError(f"As in R, n_trees comes before type. Write type={n_trees!r}.")
        kind = check_type(type, PREDICTION_TYPES, self.response)
        is_list = np.ndim(n_trees) > 0  # type: ignore[arg-type]
        counts = [self.iteration_count(own) for own in np.ravel(np.array(n_trees, object))]
        if not counts:
            raise ArgumentError("n_trees is empty. Give at least one number of trees.")
        adds_offset = kind in ("class", "prob")
        x, offset, index = self._rows(newdata, unseen, adds_offset)
        check_table_size("n_trees", len(index), len(counts) * self.plan.n_columns)
        if check_flag("single_tree", single_tree):
            if kind != "link" or 0 in counts:
                raise ArgumentError('single_tree needs type="link", and n_trees of at least 1.')
            zeros = np.zeros(self.plan.n_columns)
            links = [add_trees(self.iterations(own - 1, own), x, zeros, n_jobs) for own in counts]
        else:
            links = self.links(x, counts, n_jobs)
            if self.schema.offsets and not adds_offset:
                warn(
                    "As in R, predict() leaves out the offset. predict_numbers() and "
                    "predict_probabilities() include it."
                )
        results = [self.score_scale.labelled(own + offset, index, kind) for own in links]
        return pd.concat(results, axis=1, keys=counts, names=["n_trees"]) if is_list else results[0]

    @checked
    def predict_numbers(self, newdata: Any = None, *, unseen: Unseen = "warn") -> pd.Series:
        """Return each row's prediction on the scale of the response, with its offset.

        Args:
            newdata: The rows to predict. By default, the training rows.
            unseen: Whether a level that the fit never saw is a warning or an error.
        """
        if self.classes:
            return super().predict_numbers(newdata, unseen=unseen)  # which refuses
        x, offset, index = self._rows(newdata, unseen, needs_offset=True)
        return self.score_scale.labelled(
            self.links(x, [self.best_n_trees])[0] + offset, index, "response"
        )

    def outputs(self, x: Floats, n_jobs: int | None = None) -> Floats:
        return self.score_scale.outputs(self.links(x, [self.best_n_trees], n_jobs)[0])

    @property
    def has_link(self) -> bool:
        return True

    def class_scores(
        self, x: Floats, offset: Floats | None = None, n_jobs: int | None = None
    ) -> Floats:
        links = self.links(x, [self.best_n_trees], n_jobs)[0]
        links = self.score_scale.factor * (links if offset is None else links + offset[:, None])
        return links if self.plan.n_columns > 1 else np.hstack([np.zeros_like(links), links])

    def shapley_values(self, x: Floats, request: ShapleyRequest) -> Attribution:
        found, event, offset = super().shapley_values(x, request), request.event, request.offset
        if self.plan.distribution not in TWO_CLASSES:
            return found._replace(scale=self.score_scale.name(event), offset=offset)
        # `combination` gives the second class's log-odds.
        per_unit = abs(self.score_scale.factor)
        found = found._replace(offset=None if offset is None else self.score_scale.factor * offset)
        found = found.times((1 if event else -1) / per_unit)
        scale = replace(self.score_scale, event=event).name()
        return found._replace(scale=scale, score_per_unit=per_unit)

    @property
    def held_out_outputs(self) -> Floats | None:
        if self.cv_scores is None or self.schema.offsets:
            return None
        return self.score_scale.outputs(self.cv_scores.T)

    def fitted_to_part(self, row_numbers: Ints, changes: dict[str, Any]) -> Fit:
        chosen = {"n_trees": self.best_n_trees, "cv_folds": 0, "train_fraction": 1.0}
        return super().fitted_to_part(
            row_numbers, changes | chosen | {"early_stopping": None, "verbose": False}
        )

    def iteration_count(self, n_trees: object, low: int = 0) -> int:
        """Check an argument `n_trees`. None is `best_n_trees`."""
        if n_trees is None:
            return self.best_n_trees
        count = check_count("n_trees", n_trees, low)
        if count > self.n_trees:
            warn(f"n_trees is {count}, but the fit has only {self.n_trees}, so it uses those.")
        return min(count, self.n_trees)

    def links(self, x: Floats, counts: Sequence[int], n_jobs: int | None = None) -> list[Floats]:
        """Return ``scores[row, column]`` after each of some numbers of iterations."""
        reached, after = 0, {0: np.full((x.shape[1], self.plan.n_columns), self.initF)}
        for count in sorted(set(counts) - {0}):
            after[count] = add_trees(self.iterations(reached, count), x, after[reached], n_jobs)
            reached = count
        return [after[count] for count in counts]

    def _rows(
        self, newdata: Any, unseen: Unseen, needs_offset: bool
    ) -> tuple[Floats, Floats | float, pd.Index]:
        if not needs_offset:
            x, index = self._encode(newdata, unseen)
            return x, 0.0, index
        check_choice("unseen", unseen, ("warn", "error"))
        x, offset, index = self.coded_rows(newdata, unseen)
        return x, 0.0 if offset is None else offset[:, None], index

    def _write_sql(self, query: "Query") -> str:
        return query.of_ensemble(self.trees, self.combination, False, self.score_scale.factor)

    # Describing.

    def influence(self, n_trees: int) -> Floats:
        """Return the sum of each predictor's improvements in the first iterations."""
        return members.influence(
            self.iterations(0, n_trees), self.improvements, len(self.var_names)
        )

    @property
    def variable_importance(self) -> pd.Series:
        """The relative influence of each predictor, largest first: see `relative_influence`."""
        return ranked(self.influence(self.best_n_trees), self.var_names)

    @graphical
    def summary(
        self,
        cBars: int | None = None,
        n_trees: int | None = None,
        plotit: bool = True,
        order: bool = True,
        method: Callable[..., pd.Series] | None = None,
        *,
        normalize: bool = True,
        ax: "Axes | None" = None,
    ) -> pd.DataFrame:
        """Return the relative influence of each predictor, and draw it as bars.

        Args:
            cBars: How many bars to draw; by default up to 30.
            n_trees: How many iterations to count; by default all.
            plotit: Whether to draw.
            order: Whether the largest comes first.
            method: `relative_influence`, which is the default, or `permutation_test_gbm`.
            normalize: Whether the influences are percentages.
            ax: Axes to draw on.

        >>> import rtree as rt
        >>> fit = rt.gbm("Sepal.Length ~ .", data=rt.data("iris"), seed=1)
        >>> fit.summary(plotit=False).index[0]
        'Petal.Length'
        """
        count = self.n_trees if n_trees is None else self.iteration_count(n_trees, 1)
        if method is not None and not callable(method):
            raise ArgumentError("method must be relative_influence or permutation_test_gbm.")
        values = self.influence(count) if method is None else np.asarray(method(self, count))
        if check_flag("normalize", normalize) and values.any():
            values = 100 * values / r_sum(values)
        n_bars = 0 if cBars is None else check_count("cBars", cBars)
        largest_first = ranked(values, self.var_names)
        shares = largest_first if check_flag("order", order) else pd.Series(values, self.var_names)
        if check_flag("plotit", plotit):
            from rtree.plots.gbm import plot_influence

            plot_influence(largest_first.head(n_bars or 30), normalize, ax)
        return Frame({"var": shares.index, "rel.inf": shares.to_numpy()}, shares.index)

    @graphical
    def plot(
        self,
        i_var: int | str | Sequence[int | str] = 1,
        n_trees: int | None = None,
        continuous_resolution: int = 100,
        return_grid: bool = False,
        type: Literal["link", "response"] = "link",
        *,
        i: int | str | Sequence[int | str] | None = None,
        which_class: object = None,
        xlab: str | None = None,
        ylab: str | None = None,
        main: str | None = None,
        ax: "Axes | None" = None,
    ) -> Any:
        """Draw the marginal effect of one predictor or two, and return the Axes.

        The other predictors are averaged out by the weights in the trees, so no rows are needed.

        Args:
            i_var: A predictor's name, or its position from 1, or a list of two.
            n_trees: How many iterations to use; by default all.
            continuous_resolution: How many evenly spaced values of a numeric predictor to try.
            return_grid: If True, return the numbers instead, for any number of predictors.
            type: The scale: "link" or "response".
            i: Short for `i_var`, as R scripts write it.
            which_class: Of several classes, the one to draw. By default all for one predictor, and
                the first for two.
            xlab: The label of the horizontal axis.
            ylab: The label of the effect, which by default names the scale and the class.
            main: The title.
            ax: Axes to draw on.

        >>> import rtree as rt
        >>> fit = rt.gbm("churn ~ .", data=rt.data("mlc_churn"), positive="yes", seed=1)
        >>> fit.plot("total_day_minutes", type="response").get_ylabel()
        'probability that churn = yes'
        """
        if i is not None and not np.array_equal(i_var, 1):
            raise ArgumentError("i is short for i_var. Give only one of them.")
        variables = dependence.positions(i_var if i is None else i, self.var_names)
        count = self.n_trees if n_trees is None else self.iteration_count(n_trees, 1)
        is_link = check_choice("type", type, ("link", "response")) == "link"
        if which_class is not None and self.plan.n_columns == 1:
            raise ArgumentError("which_class applies to the multinomial distribution.")
        grid = dependence.marginal_effects(self, variables, count, continuous_resolution, is_link)
        if check_flag("return_grid", return_grid):
            return grid
        column = None if which_class is None else self.response.code(which_class)
        return dependence.draw(self, grid, is_link, column, ax, xlab=xlab, ylab=ylab, main=main)

    def __repr__(self) -> str:
        # R's printout needs no such line, because it takes only 0 and 1.
        names_event = self.plan.distribution in TWO_CLASSES and (
            self.classes != ("0", "1") or self.event == 0
        )
        return format_gbm(
            self.call,
            self.distribution,
            self.n_trees,
            self.best_iterations,
            self.influence(self.best_n_trees),
            self.score_scale.name() if names_event else None,
        )

    def without_rows(self) -> Self:
        return replace(super().without_rows(), scores=None, cv_scores=None)


def fields_of(boosted: Boosted) -> dict[str, Any]:
    errors = np.column_stack([boosted.train_error, boosted.valid_error, boosted.oobag_improve])
    return {
        "ensemble": boosted.ensemble,
        "improvements": boosted.improvements,
        "errors": errors,
        "scores": boosted.scores,
    }


def _by_iteration(values: Floats, name: str) -> pd.Series:
    return pd.Series(
        values, pd.RangeIndex(1, len(values) + 1, name="n_trees"), name=name, copy=True
    )


def check_gbm(function: str, fit: object) -> GbmFit:
    return check_kind(function, fit, GbmFit, "a fit of gbm()")
