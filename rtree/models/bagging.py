"""Bagged CART trees, with the arguments of R's ipred."""

import math
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rtree.base.arguments import check_count, check_flag, checked
from rtree.base.arrays import Floats, Ints
from rtree.base.calls import describe_call
from rtree.base.errors import ArgumentError
from rtree.base.threads import thread_count
from rtree.frame.model_frame import ModelFrame
from rtree.growing.ensembles.bagging import draw_sample, grow_bag
from rtree.growing.ensembles.members import Member, MemberGrower
from rtree.growing.forest.tally import HeldOutResults
from rtree.models.cart.control import RpartControl, choose_control
from rtree.models.committee import CommitteeFit, committee_rows
from rtree.models.limits import check_tree_count
from rtree.models.single_tree import TreeFit
from rtree.pruning.holdout import post_pruning
from rtree.rcompat.number_format import format_number, r_round
from rtree.rcompat.random import independent_seed
from rtree.trees.combination import Mean, Vote

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FULL_TREES = RpartControl(minsplit=2, minbucket=1, cp=0.0)
PRUNED_NOTE = "Each tree was pruned on its out-of-bag rows, so they cannot estimate the error."


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BaggingFit(CommitteeFit):
    """Trees from `bagging`."""

    sample_size: int
    is_bootstrap: bool
    pruned: bool
    oob: HeldOutResults | None

    @cached_property
    def combination(self) -> Vote | Mean:
        weights = np.ones(self.ntree)
        return Vote(weights, len(self.classes)) if self.classes else Mean(weights)

    @property
    def err(self) -> float | None:
        """The out-of-bag error rate or root mean squared error, if there is an honest one."""
        if self.oob is None:
            return None
        error = float(self.oob.errors[-1, 0])
        return error if self.response.levels else math.sqrt(error)

    @property
    def err_rate(self) -> pd.DataFrame | None:
        """A classifier's out-of-bag error rate after each tree, overall and in each class."""
        if self.oob is None or not self.response.levels:
            return None
        return self._error_table(self.oob.errors, "OOB")

    @checked
    def plot(self, *, ax: "Axes | None" = None) -> "Axes":
        """Draw the out-of-bag error against the number of trees or, without one, the importance."""
        from rtree.plots.forest_errors import plot_error_curves
        from rtree.plots.forest_variables import Ranking, plot_importance

        if self.oob is None:
            largest = self.variable_importance.head(30)
            return plot_importance([Ranking("importance", largest, None)], ax, None)
        return plot_error_curves(self.oob.errors, None, self.response.levels, ax)

    def __repr__(self) -> str:
        kind, measure = "regression", "root mean squared error"
        if self.response.levels:
            kind, measure = "classification", "misclassification error"
        samples = (
            "bootstrap replications" if self.is_bootstrap else f"samples of {self.sample_size}"
        )
        lines = ["", f"Bagging {kind} trees with {self.ntree} {samples} ", "", f"Call: {self.call}"]
        if self.err is not None:
            lines += [
                "",
                f"Out-of-bag estimate of {measure}:  {format_number(r_round(self.err, 4))} ",
            ]
        return "\n".join([*lines, *(["", PRUNED_NOTE] if self.pruned else []), ""])

    def _own_scores(self) -> tuple[Floats, pd.Index]:
        if self.oob is None:
            reason = PRUNED_NOTE if self.pruned else "This fit has coob=False."
            raise ArgumentError(
                f"Without newdata, predictions are out of bag. {reason} Pass rows as newdata."
            )
        scores = self.oob.votes if self.response.levels else self.oob.predicted[:, None]
        index = pd.RangeIndex(len(scores)) if self.training is None else self.training.index
        return scores.astype(np.float64), index

    def _member_rows(self, k: int, training: ModelFrame) -> ModelFrame:
        n_rows = len(training.y)
        copies = draw_sample(self.seed or 0, k, n_rows, self.sample_size)
        return training.take(np.repeat(np.arange(n_rows), copies))


@checked
def bagging(
    formula: str,
    data: Any = None,
    subset: Any = None,
    na_action: Any = None,
    *,
    weights: Any = None,
    nbagg: int = 25,
    control: Any = None,
    coob: bool = True,
    ns: int | None = None,
    prune: bool = False,
    seed: int | None = None,
    n_jobs: int | None = None,
) -> BaggingFit:
    """Grow CART trees on bootstrap samples. They vote on a class, or their numbers are averaged.

    Args:
        formula: Such as ``"churn ~ ."``.
        data: A data frame.
        subset: The rows to use: booleans, an R condition, index labels, or row numbers from 1.
        na_action: By default, only rows that lack the response are dropped.
        weights: A weight per row, used in growing and in the error: a vector or a column's name.
        nbagg: The number of trees.
        control: From `rpart_control`. As in ipred, classification trees are by default grown in
            full, and regression trees with rpart's defaults.
        coob: Whether to keep the out-of-bag predictions and their error, ``fit.err``.
        ns: Draw this many rows without replacement for each tree, instead of a bootstrap sample.
        prune: Whether to prune each tree on its own out-of-bag rows. Their error would then be
            optimistic, so none is reported.
        seed: Repeats the samples, as `set_seed` also does.
        n_jobs: The number of threads; by default all cores.

    >>> import rtree as rt
    >>> rt.bagging("Species ~ .", data=rt.data("iris"), seed=1).err < 0.08
    True
    """
    nbagg, n_threads = check_tree_count("nbagg", nbagg), thread_count(n_jobs)
    prune, coob = check_flag("prune", prune), check_flag("coob", coob)
    rows = committee_rows(formula, data, weights, subset, na_action, "auto")
    size = len(rows.y) if ns is None else check_count("ns", ns, 1, len(rows.y))
    is_classifier = rows.schema.response is not None and bool(rows.schema.response.levels)
    settings = FULL_TREES if control is None and is_classifier else choose_control(control, {})
    grower, own_seed = MemberGrower(rows, settings.limits, n_threads), independent_seed(seed)
    bag = grow_bag(grower, nbagg, size, partial(_pruned, rows) if prune else None, own_seed, n_jobs)
    call = describe_call(
        "bagging",
        formula=formula,
        data=data,
        subset=subset,
        na_action=na_action,
        weights=weights,
        nbagg=None if nbagg == 25 else nbagg,
        control=control,
        ns=ns,
        prune=prune or None,
        seed=seed,
    )
    return BaggingFit(
        schema=rows.schema,
        call=call,
        training=rows,
        ensemble=bag.ensemble,
        impurity_decrease=bag.impurity_decrease,
        seed=own_seed,
        sample_size=size,
        is_bootstrap=size == len(rows.y),
        pruned=prune,
        oob=bag.oob if coob and not prune else None,
    )


def _pruned(rows: ModelFrame, member: Member, out_of_bag: Ints) -> Member:
    fit = TreeFit(schema=rows.schema, call="", training=None, **member._asdict())
    smaller = fit.with_leaves(post_pruning(fit.held_out(rows.take(out_of_bag))))
    return Member(smaller.tree, smaller.statistics)
