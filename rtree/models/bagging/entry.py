"""The `bagging` function."""

from functools import partial
from typing import Any

from rtree.base.arguments import check_count, check_flag
from rtree.base.arrays import Ints
from rtree.base.threads import thread_count
from rtree.frame.model_frame import ModelFrame
from rtree.growing.ensembles.bagging import grow_bag
from rtree.growing.ensembles.members import Member, MemberGrower
from rtree.models.bagging.fit import BaggingFit
from rtree.models.bagging.r_stream import grow_ipred_bag, settle_tied_votes
from rtree.models.cart.control import RpartControl, choose_control
from rtree.models.cart_ensemble import ensemble_rows
from rtree.models.entry_point import entry_point
from rtree.models.limits import check_tree_count
from rtree.models.single_tree import TreeFit
from rtree.pruning.holdout import post_pruning
from rtree.rcompat.random import independent_seed, uses_r_stream

FULL_TREES = RpartControl(minsplit=2, minbucket=1, cp=0.0)


@entry_point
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
    memory: int | str | None = None,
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
        seed: Repeats the samples. After `set_seed`, and without this, `weights` or `prune`, the
            trees are ipred's, and grow in turn.
        n_jobs: The number of threads; by default all cores.
        memory: The most to load of a file or query: bytes, or text such as "500MB". By default 1GB.

    >>> import rtree as rt
    >>> rt.bagging("Species ~ .", data=rt.data("iris"), seed=1).err < 0.08
    True
    """
    nbagg, n_threads = check_tree_count("nbagg", nbagg), thread_count(n_jobs)
    prune, coob = check_flag("prune", prune), check_flag("coob", coob)
    rows = ensemble_rows(formula, data, weights, subset, na_action, "auto")
    size = len(rows.y) if ns is None else check_count("ns", ns, 1, len(rows.y))
    settings = member_control(control, rows)
    own_seed = None
    if uses_r_stream(seed) and rows.weights is None and not prune:
        folds = settings._replace(xval=0) if control is None else settings
        bag = grow_ipred_bag(rows, folds, nbagg, size, n_jobs)
        if coob and rows.response.levels:
            settle_tied_votes(bag.oob, rows.y)
    else:
        grower, own_seed = MemberGrower(rows, settings.limits, n_threads), independent_seed(seed)
        pruner = partial(_pruned, rows) if prune else None
        bag = grow_bag(grower, nbagg, size, pruner, own_seed, n_jobs)
    oob = bag.oob if coob and not prune else None
    return BaggingFit(
        schema=rows.schema,
        training=rows,
        ensemble=bag.ensemble,
        impurity_decrease=bag.impurity_decrease,
        seed=own_seed,
        sample_size=size,
        is_bootstrap=size == len(rows.y),
        pruned=prune,
        oob=oob,
        oob_errors=None if oob is None else oob.errors,
    )


def member_control(control: object, rows: ModelFrame) -> RpartControl:
    """As in ipred, classification trees are by default grown in full."""
    is_classifier = rows.schema.response is not None and bool(rows.schema.response.levels)
    return FULL_TREES if control is None and is_classifier else choose_control(control, {})


def _pruned(rows: ModelFrame, member: Member, out_of_bag: Ints) -> Member:
    fit = TreeFit(schema=rows.schema, training=None, **member._asdict())
    smaller = fit.with_leaves(post_pruning(fit.held_out(rows.take(out_of_bag))))
    return Member(smaller.tree, smaller.statistics)
