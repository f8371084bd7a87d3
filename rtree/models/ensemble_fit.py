"""What every model made of many trees can do: forests, bagging and boosting."""

from abc import abstractmethod
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd

from rtree.base.arguments import check_count, checked
from rtree.base.arrays import Floats, Ints
from rtree.base.errors import ArgumentError
from rtree.frame.model_frame import ModelFrame
from rtree.frame.schema import Unseen
from rtree.frame.withheld_levels import withhold_levels
from rtree.metrics.training_summary import ScoreSummary
from rtree.models.attribution import Attribution, ShapleyRequest, ask_for_rows, outcome_name
from rtree.models.fit import Fit, check_kind
from rtree.models.predictions import as_class_table, as_classes, as_numbers, check_type
from rtree.models.single_tree import TreeFit
from rtree.trees.combination import Combination, LinkedSum, Vote, vote_shares, winners
from rtree.trees.ensemble import Ensemble
from rtree.trees.levels_used import levels_used
from rtree.trees.partial_dependence import totals_over_grid
from rtree.trees.routing import find_nodes
from rtree.trees.shapley import TreeGame
from rtree.trees.tally import tally

if TYPE_CHECKING:
    from rtree.sql.query import Query

PredictionType = Literal["response", "class", "prob", "vote"]
PREDICTION_TYPES = ("response", "class", "prob", "vote")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class EnsembleFit(Fit):
    """A model of many trees, which vote, are averaged or are added up.

    Attributes:
        ntree: The number of trees.

    Methods:
        tree
    """

    # None if the trees were not kept. `trees` says so in an error.
    ensemble: Ensemble | None
    # Fitted in R, whose trees have no branch for a missing value: such a row gets no prediction.
    imported: bool = False

    dependence_scale: ClassVar[str] = "logit"

    # Hooks.

    @property
    @abstractmethod
    def combination(self) -> Combination:
        """How the trees give one prediction: a vote, a mean, or a sum through a link."""

    def _own_scores(self) -> tuple[Floats, pd.Index]:
        """Return the training rows' `_scores` and index, for `predict` without `newdata`."""
        rows = self.training_rows(None, "This", "newdata")
        return self._scores(rows.x), rows.index

    def _member_rows(self, k: int, training: ModelFrame) -> ModelFrame:
        """Return the training rows that tree `k`, counted from 0, was grown on."""
        return training

    # The trees.

    @property
    def trees(self) -> Ensemble:
        if self.ensemble is None:
            raise ArgumentError("This fit did not keep its trees. Refit with keep_forest=True.")
        return self.ensemble

    @property
    def ntree(self) -> int:
        return len(self.trees)

    def node_counts(self) -> Ints:
        return np.diff(self.trees.bounds[:, 0])

    def leaf_counts(self) -> Ints:
        return (self.node_counts() + 1) // 2  # every split has two branches

    @checked
    def tree(self, k: int = 1, *, data: Any = None) -> TreeFit:
        """Return tree `k`, counted from 1, as a single tree that prints, plots and predicts.

        Its nodes count the rows that it was grown on, or the labelled rows of `data`, which a
        loaded model needs.

        >>> import rtree as rt
        >>> forest = rt.randomForest("Species ~ .", data=rt.data("iris"), maxnodes=2, seed=1)
        >>> forest.tree(3).n_leaves
        2
        """
        position = check_count("k", k, 1, len(self.trees)) - 1
        tree, n_classes = self.trees[position], len(self.response.levels)
        rows = self.training_rows(data, "Showing one tree")
        if data is None:
            rows = self._member_rows(position, rows)
        counted = tally(tree, find_nodes(tree, rows.x), rows.y, None, n_classes)
        # The leaves keep the predictions they were given, whichever rows are counted now.
        value = np.where(tree.is_leaf, tree.leaf_values, counted.value)
        risk = counted.risk + counted.weight * (value - counted.value) ** 2
        if n_classes:
            risk = counted.weight - counted.class_weights[np.arange(len(value)), value.astype(int)]
        return TreeFit(
            schema=self.schema,
            call=f"{self.call}.tree({k})",
            training=rows,
            tree=deepcopy(tree),
            statistics=counted._replace(value=value, risk=risk),
        )

    # Predicting.

    @checked
    def predict(
        self,
        newdata: Any = None,
        type: PredictionType = "response",
        *,
        unseen: Unseen = "warn",
        n_jobs: int | None = None,
    ) -> Any:
        """Predict one result per row.

        Args:
            newdata: The rows to predict. By default, the training rows.
            type: "response" (the class or number), "class", "prob" (each class's share of the
                votes) or "vote" (the votes themselves). A tied vote goes to the first class.
            unseen: An unseen level counts as missing, with a warning, unless this is "error".
            n_jobs: The number of threads; by default all cores.

        Returns:
            A Series, or a data frame with a column per class.
        """
        kind = check_type(type, PREDICTION_TYPES, self.response)
        cutoff = self.combination.cutoff if isinstance(self.combination, Vote) else None
        if newdata is None:
            return self._labelled(*self._own_scores(), kind, cutoff)
        return self._predicted(*self._encode(newdata, unseen), kind, cutoff, n_jobs)

    def outputs(self, x: Floats, n_jobs: int | None = None) -> Floats:
        return self.combination.output(self._totals(x, n_jobs))

    def grid_scorer(self, variable: int, grid: Floats) -> Callable[[Floats], Floats]:
        trees, combination = self.trees.expanded(), self.combination
        if len(trees.packed.surrogates) or len(trees.packed.terms):
            return super().grid_scorer(variable, grid)

        def score(x: Floats) -> Floats:
            totals = totals_over_grid(trees, combination, x, variable, grid)
            if self.imported:
                totals[np.isnan(np.delete(x, variable, axis=0)).any(axis=0)] = np.nan
            return combination.output(totals)

        return score

    def shapley_values(self, x: Floats, request: ShapleyRequest) -> Attribution:
        trees, combination, event = self.trees, self.combination, request.event
        if isinstance(combination, LinkedSum):
            column = event if combination.n_columns > 1 else 0
            is_own = np.arange(len(trees)) % combination.n_columns == column
            start, factors = combination.baseline[column], combination.weights * is_own
        else:
            start, factors = 0.0, combination.weights / combination.weights.sum()
            if not isinstance(combination, Vote):
                start, factors = combination.intercept, combination.slope * factors
        predicted = np.where(trees.packed.is_leaf, trees.packed.leaf_values, 0)
        if isinstance(combination, Vote):
            predicted = (predicted == event) & trees.packed.is_leaf
        predicted = predicted * np.repeat(factors, self.node_counts())
        game = TreeGame.of(trees, predicted, self._node_weights(request), request.players)
        values = game.shapley_values(x, request.n_jobs)
        if self.imported:
            values[:, np.isnan(x).any(axis=0)] = np.nan
        name = self.response.name
        scale = f"probability of {outcome_name(self.response, event)}" if self.classes else name
        return Attribution(values, float(start + game.baseline), scale)

    def _node_weights(self, request: ShapleyRequest) -> Any:
        trees, x = self.trees, request.background
        if x is None and trees.node_weights is not None:
            return trees.node_weights
        if x is None and self.training is None:
            ask_for_rows("the number of rows at each node")
        x = self.training_rows(None, "This").x if x is None else x
        no_response = np.zeros(x.shape[1])
        return np.concatenate(
            [tally(tree, find_nodes(tree, x), no_response, None, 0).n for tree in trees]
        )

    def _write_sql(self, query: "Query") -> str:
        return query.of_ensemble(self.trees, self.combination, self.imported)

    def _predicted(
        self, x: Floats, index: pd.Index, kind: str, cutoff: Floats | None, n_jobs: int | None
    ) -> Any:
        only_winners = kind in ("response", "class") and cutoff is None
        return self._labelled(self._scores(x, n_jobs, only_winners), index, kind, cutoff)

    def _scores(self, x: Floats, n_jobs: int | None = None, until_decided: bool = False) -> Floats:
        """Like `outputs`, but votes are left as counts."""
        totals, combination = self._totals(x, n_jobs, until_decided), self.combination
        return totals if isinstance(combination, Vote) else combination.output(totals)

    def _totals(self, x: Floats, n_jobs: int | None, until_decided: bool = False) -> Floats:
        totals = self.trees.totals(x, self.combination, n_jobs, until_decided)
        if self.imported:
            totals[np.isnan(x).any(axis=0)] = 0 if self.classes else np.nan
        return totals

    def _labelled(self, scores: Floats, index: pd.Index, kind: str, cutoff: Floats | None) -> Any:
        response = self.response
        if not response.levels:
            return as_numbers(scores[:, 0], response, index)
        if kind == "vote":
            return as_class_table(scores, response, index)
        if kind == "prob":
            return as_class_table(vote_shares(scores), response, index)
        return as_classes(winners(scores, cutoff), response, index)

    @cached_property
    def variables_used(self) -> Ints:
        return (
            np.zeros(0, np.int64) if self.ensemble is None else self.trees.packed.variables_used()
        )

    @property
    def memorises_training_rows(self) -> bool:
        return True

    def score_summary(self, x: Floats | None = None) -> ScoreSummary | None:
        return None if self.ensemble is None else super().score_summary(x)

    def without_rows(self) -> Self:
        used = levels_used(self.ensemble or (), self.variables_used, self.schema.n_levels)
        schema = withhold_levels(self.schema, self.variables_used, used)
        return self.without_training().with_saved_schema(schema)


def check_ensemble(function: str, fit: object) -> EnsembleFit:
    wanted = "a fit of randomForest(), gbm(), bagging() or boosting()"
    return check_kind(function, fit, EnsembleFit, wanted)  # type: ignore[type-abstract]
