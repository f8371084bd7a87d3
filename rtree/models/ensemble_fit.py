"""What every model made of many trees can do: forests, bagging and boosting."""

from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from rtree.base.arguments import check_count, checked
from rtree.base.arrays import Floats, Ints
from rtree.base.errors import ArgumentError, UnknownArgumentError
from rtree.frame.model_frame import ModelFrame
from rtree.frame.schema import Response, Unseen
from rtree.models.fit import Fit
from rtree.models.predictions import as_class_table, as_classes, as_numbers, check_type
from rtree.models.single_tree import TreeFit
from rtree.trees.ensemble import Ensemble
from rtree.trees.routing import find_nodes
from rtree.trees.tally import tally

PredictionType = Literal["response", "class", "prob", "vote"]
PREDICTION_TYPES = ("response", "class", "prob", "vote")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class EnsembleFit(Fit):
    """Trees that vote on a class, or whose numbers are averaged.

    A learner's subclass adds its results as fields, supplies `summary`, `plot` and `__repr__`, and
    overrides the hooks that it needs: `_own_scores`, `_member_rows` and `correction`.
    """

    # None if the trees were not kept. `trees` says so in an error.
    ensemble: Ensemble | None
    # Each tree's say. None if all count once.
    tree_weights: Floats | None = None
    # A row goes to the class with the largest share of votes over its cutoff. None if all equal.
    cutoff: Floats | None = None
    # Fitted in R, whose trees have no branch for a missing value: such a row gets no prediction.
    imported: bool = False

    # Hooks.

    def _own_scores(self) -> tuple[Floats, pd.Index]:
        """Return what `predict` labels when it gets no data: `scores` of the training rows."""
        rows = self.training_rows(None, "This", "newdata")
        return self.scores(rows.x), rows.index

    def _member_rows(self, k: int, training: ModelFrame) -> ModelFrame:
        """Return the training rows that tree `k`, counted from 0, was grown on."""
        return training

    @property
    def correction(self) -> tuple[float, float]:
        """The intercept and slope that turn the trees' mean into a regression's prediction."""
        return 0.0, 1.0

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
        value = np.where(tree.is_leaf, tree.nodes["cut"], counted.value)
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
        """Predict one result per row of `newdata`.

        `type` is "response" (the class or number), "class", "prob" (each class's share of the
        votes) or "vote" (the votes themselves). A tied vote goes to the first class. An unseen
        level counts as missing, with a warning, or is refused if `unseen` is "error".
        """
        kind = check_type(type, PREDICTION_TYPES, self.response)
        if newdata is None:
            return self._labelled(*self._own_scores(), kind, self.cutoff)
        return self._predicted(*self._encode(newdata, unseen), kind, self.cutoff, n_jobs)

    def _predicted(
        self, x: Floats, index: pd.Index, kind: str, cutoff: Floats | None, n_jobs: int | None
    ) -> Any:
        only_winners = (
            bool(self.response.levels) and kind in ("response", "class") and cutoff is None
        )
        return self._labelled(self.scores(x, n_jobs, only_winners), index, kind, cutoff)

    def scores(self, x: Floats, n_jobs: int | None = None, until_decided: bool = False) -> Floats:
        """Score coded rows: ``votes[row, class]``, or a regression's predictions in one column."""
        n_classes = len(self.response.levels)
        totals = self.trees.totals(x, n_classes, self.tree_weights, n_jobs, until_decided)
        if self.imported:
            totals[np.isnan(x).any(axis=0)] = 0 if n_classes else np.nan
        return totals if n_classes else self.averaged(totals)

    def averaged(self, totals: Floats) -> Floats:
        """Turn weighted sums over the trees into a regression's predictions, or vote shares."""
        intercept, slope = self.correction
        weight = len(self.trees) if self.tree_weights is None else self.tree_weights.sum()
        return intercept + slope * (totals / weight)

    def _labelled(self, scores: Floats, index: pd.Index, kind: str, cutoff: Floats | None) -> Any:
        response = self.response
        if not response.levels:
            return as_numbers(scores[:, 0], response, index)
        if kind == "vote":
            return as_class_table(scores, response, index)
        if kind == "prob":
            return as_class_table(vote_shares(scores), response, index)
        return as_classes(winners(scores, cutoff), response, index)

    def _encode(self, newdata: Any, unseen: Unseen) -> tuple[Floats, pd.Index]:
        return self.schema.encode(newdata, self.variables_used, unseen)

    @property
    def response(self) -> Response:
        if self.schema.response is None:
            raise ArgumentError(
                "An unsupervised forest has no response, so it predicts nothing. "
                "Its results are its proximity and its importance."
            )
        return self.schema.response

    @cached_property
    def variables_used(self) -> Ints:
        return self.trees.packed.variables_used()


def check_ensemble(function: str, fit: object) -> EnsembleFit:
    if not isinstance(fit, EnsembleFit):
        raise UnknownArgumentError(
            f"{function}() needs a fit of randomForest(), bagging() or boosting(), "
            f"not a {type(fit).__name__}."
        )
    return fit


def vote_shares(votes: Floats | Ints) -> Floats:
    """Divide ``votes[row, class]`` by each row's total. A row without votes gets NaN."""
    totals = votes.sum(axis=1, keepdims=True)
    return votes / np.where(totals > 0, totals, np.nan)


def winners(votes: Floats | Ints, cutoff: Floats | None = None) -> Ints:
    """Return each row's class: the first with the most votes per cutoff, or -1 without votes."""
    standing = votes if cutoff is None else vote_shares(votes) / cutoff
    best = standing.argmax(axis=1)
    # The winner has votes if any class has, and this is quicker than `any` along short rows.
    best[votes.ravel()[best + votes.shape[1] * np.arange(len(best))] == 0] = -1
    return best
