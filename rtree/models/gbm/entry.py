"""The `gbm` function, and `gbm_more`."""

from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import Any

import numpy as np

from rtree.base.arguments import check_count, check_flag, checked
from rtree.base.errors import ArgumentError, warn
from rtree.frame.model_frame import ModelFrame, model_frame
from rtree.frame.rows import check_weights, read_numbers
from rtree.frame.unused_levels import drop_unused_levels
from rtree.growing.gradient_boosting.early_stopping import iterations_needed
from rtree.growing.gradient_boosting.folds import LARGEST_SEED, cross_validate
from rtree.growing.gradient_boosting.grow import Earlier, Randomness, boost
from rtree.growing.gradient_boosting.losses import GAUSSIAN
from rtree.growing.gradient_boosting.plan import Boosted, Plan
from rtree.models.entry_point import entry_point
from rtree.models.gbm import options
from rtree.models.gbm.fit import GbmFit, check_gbm, fields_of
from rtree.models.given_arguments import Arguments
from rtree.models.limits import check_positive, check_tree_count
from rtree.printing.gbm import format_iterations
from rtree.rcompat.random import borrow_stream, resolve_seed
from rtree.rcompat.stream import Stream
from rtree.sources.table import LazyTable


@entry_point
def gbm(
    formula: str,
    distribution: str | Mapping[str, Any] | None = None,
    data: Any = None,
    weights: Any = None,
    var_monotone: Any = None,
    n_trees: int = 100,
    interaction_depth: int = 1,
    n_minobsinnode: int = 10,
    shrinkage: float = 0.1,
    bag_fraction: float = 0.5,
    train_fraction: float = 1.0,
    cv_folds: int = 0,
    keep_data: bool = True,
    verbose: bool = False,
    class_stratify_cv: bool | None = None,
    n_cores: int | None = None,
    *,
    early_stopping: int | None = None,
    positive: object = None,
    subset: Any = None,
    na_action: Any = None,
    seed: int | None = None,
    n_jobs: int | None = None,
    memory: int | str | None = None,
) -> GbmFit:
    """Fit small trees in turn, each to the gradient of the loss that the earlier ones leave.

    After `set_seed`, and without `seed`, the fit is that of R's gbm to the last digit.

    Args:
        formula: Such as ``"churn ~ ."``. It may have an ``offset()``.
        distribution: The loss: "gaussian", "laplace", "poisson", "bernoulli", "adaboost",
            "multinomial", or ``{"name": "quantile", "alpha": 0.25}``. By default bernoulli for two
            classes or 0 and 1, multinomial for more classes, and otherwise gaussian.
        data: A data frame.
        weights: A vector, a column's name or an R expression.
        var_monotone: 1 where the prediction may only rise with a predictor, -1 where it may only
            fall, else 0: a value for each predictor, or a dict such as ``{"age": 1}``.
        n_trees: The number of iterations. Multinomial grows a tree per class in each.
        interaction_depth: The number of splits in a tree.
        n_minobsinnode: The fewest rows on either side of a split.
        shrinkage: The share of each tree's step that is taken: the learning rate.
        bag_fraction: The share of the training rows that is drawn for each tree.
        train_fraction: The share of the rows, from the top, that is fitted. The rest give
            `valid_error`.
        cv_folds: If above 1, the number of folds that give `cv_error`.
        keep_data: Whether the fit holds its rows, for `gbm_more` and `predict` without data.
        verbose: Whether to print the errors of some iterations.
        class_stratify_cv: Whether folds are drawn class by class; by default for multinomial.
        n_cores: R's name for `n_jobs`. As in R, 1 changes the draws that follow the folds.
        early_stopping: Stop before `n_trees` once this many iterations in a row have not lowered
            the error of held-out rows: those of `train_fraction`, or else a random fifth, after
            which all rows are fitted with the best count. The fit is then not R's.
        positive: Of two classes, the one whose log-odds are modelled; by default the second.
        subset: The rows to use: booleans, an R condition, index labels, or row numbers from 1.
        na_action: By default, only rows that lack the response are dropped.
        seed: Repeats the fit without R's stream, in the fast mode.
        n_jobs: The number of threads; by default all cores. It never changes the result.
        memory: The most to load of a file or query: bytes, or text such as "500MB"; by default
            1GB. A larger table is streamed, in the fast mode.

    >>> import rtree as rt
    >>> rt.set_seed(1)
    >>> fit = rt.gbm("churn ~ .", data=rt.data("mlc_churn"), interaction_depth=3, positive="yes")
    >>> print(fit.train_error.iloc[-1].round(7), rt.gbm_perf(fit, plot_it=False))
    0.3246688 63
    """
    code, alpha = options.read_distribution(distribution)
    plan = Plan(
        distribution=GAUSSIAN,  # until the response is known
        alpha=alpha,
        n_columns=1,
        n_trees=check_tree_count("n_trees", n_trees),
        n_splits=check_count("interaction_depth", interaction_depth, 1, options.MOST_SPLITS),
        fewest_in_leaf=check_count("n_minobsinnode", n_minobsinnode, 1),
        shrinkage=check_positive("shrinkage", shrinkage, np.inf),
        bag_fraction=check_positive("bag_fraction", bag_fraction),
        monotone=np.zeros(0, np.int64),
    )
    train_fraction = check_positive("train_fraction", train_fraction)
    keep_data, verbose = check_flag("keep_data", keep_data), check_flag("verbose", verbose)
    if n_cores is not None:
        n_cores = check_count("n_cores", n_cores, 1)
    n_jobs, own_seed = n_cores if n_jobs is None else n_jobs, resolve_seed(seed)
    patience = None if early_stopping is None else check_count("early_stopping", early_stopping, 1)
    if own_seed is None and (patience or isinstance(data, LazyTable)):
        with borrow_stream() as stream:
            own_seed = int(stream.uniforms(1)[0] * LARGEST_SEED)
    choice = {"weights": weights, "subset": subset, "na_action": na_action}
    choice["response"] = options.response_mode(code)
    if isinstance(data, LazyTable):
        from rtree.models.gbm.streamed import Validation, fit_table

        assert own_seed is not None
        validation = Validation(train_fraction, check_count("cv_folds", cv_folds), patience)
        if class_stratify_cv:
            raise ArgumentError("A table that is larger than memory= has no stratified folds.")
        fit = fit_table(
            formula, data, choice, plan, code, var_monotone, positive, validation, own_seed, n_jobs
        )
        return _shown(fit, verbose)

    frame = model_frame(formula, data, allow_offset=True, **choice)
    frame, plan, event = options.settle(frame, plan, code, var_monotone, positive)
    rows = options.rows_to_boost(frame, plan, event, train_fraction)
    n_folds, stratify = options.read_folds(
        cv_folds, class_stratify_cv, frame, rows.n_train, plan.distribution
    )
    if patience and own_seed is not None and (n_folds or rows.n_train == len(rows.y)):
        best, last_tried = iterations_needed(rows, plan, own_seed, patience, n_jobs)
        plan, patience = plan._replace(n_trees=last_tried if n_folds else best), None
    if own_seed is None and plan.n_splits > 1 and plan.monotone.any():
        warn(
            "After set_seed, var_monotone binds each split alone, as in R, so trees of several "
            "splits need not be monotone. Pass seed= for a model that is."
        )
    with _randomness(own_seed) as randomness:
        folds = None
        if n_folds:
            # R parity: levels that only the validation rows have would change the order of ties.
            fitted = drop_unused_levels(frame.take(np.arange(rows.n_train)))
            to_fold = options.rows_to_boost(fitted, plan, event, train_fraction=1)
            folds = cross_validate(to_fold, plan, n_folds, stratify, randomness, n_jobs)
            last = folds.last_randomness
            if n_cores == 1 and isinstance(randomness, Stream) and isinstance(last, Stream):
                # R parity: with one core, the folds seed the very stream that the caller has.
                randomness.words[:], randomness.position[:] = last
        start, boosted = boost(rows, plan, randomness, n_jobs, patience=patience)
    fit = GbmFit(
        schema=frame.schema,
        training=frame if keep_data else None,
        plan=plan,
        initF=start,
        event=event,
        train_fraction=train_fraction,
        nTrain=rows.n_train,
        cv_folds=n_folds,
        cv_errors=None if folds is None else folds.error,
        cv_scores=None if folds is None else folds.scores,
        seed=own_seed,
        **fields_of(boosted),
    )
    return _shown(fit, verbose)


def _shown(fit: GbmFit, verbose: bool) -> GbmFit:
    if verbose:
        print(format_iterations(fit.errors, fit.shrinkage))
    return fit


@checked
def gbm_more(
    object: GbmFit,
    n_new_trees: int = 100,
    data: Any = None,
    weights: Any = None,
    *,
    verbose: bool | None = None,
    n_jobs: int | None = None,
) -> GbmFit:
    """Return a `gbm` fit with more iterations. `cv_error` is not extended.

    If nothing was drawn in between, the result equals one longer fit.

    Args:
        object: A fit of `gbm`.
        n_new_trees: The number of iterations to add.
        data: The rows that it was fitted on, if it does not hold them.
        weights: Their weights, if they were given as a vector.
        verbose: Whether to print the errors of some iterations; by default as in the fit.
        n_jobs: The number of threads; by default all cores.

    >>> import rtree as rt
    >>> fit = rt.gbm("Sepal.Length ~ .", data=rt.data("iris"), n_trees=20, seed=1)
    >>> rt.gbm_more(fit, 30).n_trees
    50
    """
    fit = check_gbm("gbm_more", object)
    plan = fit.plan._replace(n_trees=check_tree_count("n_new_trees", n_new_trees))
    check_tree_count("The number of trees", (fit.n_trees + plan.n_trees) * plan.n_columns)
    frame = _rows_to_continue(fit, data, weights)
    rows = options.rows_to_boost(frame, plan, fit.event, fit.train_fraction)
    earlier = Earlier(fit.initF, fit.links(rows.x, [fit.n_trees], n_jobs)[0].T, fit.n_trees)
    with _randomness(fit.seed) as randomness:
        _, added = boost(rows, plan, randomness, n_jobs, earlier)
    train_error, valid_error, oobag_improve = fit.errors.T
    so_far = Boosted(
        fit.all_trees, fit.improvements, train_error, valid_error, oobag_improve, earlier.scores
    )
    longer = replace(
        fit,
        schema=frame.schema,
        training=fit.training and frame,
        kept_summary=fit.summary_without_scores,
        nTrain=rows.n_train,
        cv_scores=fit.cv_scores if data is None else None,
        **fields_of(Boosted.joined([so_far, added])),
    )
    given = fit.given_arguments
    if given.values.get("verbose") if verbose is None else check_flag("verbose", verbose):
        print(format_iterations(longer.errors, plan.shrinkage, fit.n_trees))
    count = longer.n_trees
    given = Arguments(given.values | {"n_trees": count}, given.spellings | {"n_trees": str(count)})
    return replace(longer, given=given, call=given.as_call("gbm"))


def _rows_to_continue(fit: GbmFit, data: Any, weights: Any) -> ModelFrame:
    if data is None and weights is not None:
        raise ArgumentError("weights go with data=. Without it, the fit's own weights are used.")
    frame, given = fit.rows_to_regrow(data, "gbm_more()"), fit.given_arguments
    if data is None:
        return frame
    if weights is None and "weights" in given.unsaved:
        raise ArgumentError("This model was fitted with weights. Pass them again as weights=.")
    if (weights := given.values.get("weights") if weights is None else weights) is not None:
        numbers = read_numbers(weights, "weights", frame.schema.open(data, "data").source)
        frame = replace(frame, weights=numbers[frame.rows])
        check_weights(numbers[frame.rows])
    options.check_rows(frame, fit.plan.distribution)
    return frame


def _randomness(seed: int | None) -> AbstractContextManager[Randomness]:
    return borrow_stream() if seed is None else nullcontext(seed)
