"""Checks on what forests, bagging and boosting keep beside their trees."""

import numpy as np

from rtree.base.arrays import Floats
from rtree.files.model_file.damage import require, require_shapes
from rtree.files.model_file.trees import check_codes, validate_ensemble
from rtree.growing.forest.plan import ForestPlan
from rtree.growing.forest.tally import HeldOutResults
from rtree.models.bagging import BaggingFit
from rtree.models.boosting import BoostingFit
from rtree.models.committee import CommitteeFit
from rtree.models.ensemble_fit import EnsembleFit
from rtree.models.forest.fit import ForestFit
from rtree.models.forest.options import count_classes
from rtree.models.limits import MAX_TREES


def validate_ensemble_fit(fit: EnsembleFit) -> None:
    n_classes = count_classes(fit.schema.response)
    if fit.ensemble is not None:
        validate_ensemble(fit.ensemble, fit.schema.n_levels, n_classes)


def validate_bagging(fit: BaggingFit) -> None:
    _check_committee(fit)
    n_rows = _check_track(fit.oob, None, fit.ntree, len(fit.response.levels))
    require(0 < fit.sample_size <= (n_rows or 2**31), "the sample size is out of range")


def validate_boosting(fit: BoostingFit) -> None:
    _check_committee(fit)
    require(fit.response.levels, "the response has no classes")
    require_shapes(
        fit, tree_weights=(fit.ntree,), training_errors=(fit.ntree, len(fit.response.levels) + 1)
    )


def _check_committee(fit: CommitteeFit) -> None:
    require(fit.ensemble is not None, "it has no trees")
    require(fit.seed is None or fit.seed >= 0, "a seed is negative")
    require_shapes(fit, impurity_decrease=(len(fit.schema.names),))


def validate_forest(fit: ForestFit) -> None:
    n_variables, n_classes, ntree = len(fit.schema.names), len(fit.classes), fit.plan.ntree
    require(0 < ntree <= MAX_TREES, "the number of trees is impossible")
    if fit.ensemble is not None:
        require(len(fit.ensemble) == ntree, "the number of trees is wrong")
        require_shapes(fit, node_values=(fit.ensemble.packed.n_nodes,))
    require_shapes(fit, cutoff=(n_classes,))
    require(fit.cutoff is None or (fit.cutoff > 0).all(), "a cutoff is not positive")
    by_variable = (n_variables, n_classes + 1)
    require_shapes(fit, permutation_mean=by_variable, permutation_sd=by_variable)
    require_shapes(fit, impurity_decrease=(n_variables,))

    n_tracked = _check_track(fit.oob, fit.observed, ntree, n_classes)
    n_test = _check_track(fit.test_track, fit.test_observed, ntree, n_classes)
    n_real = n_tracked // 2 if fit.schema.response is None else n_tracked
    require_shapes(
        fit,
        out_of_bag=(ntree, (n_tracked + 7) // 8),
        inbag_counts=(ntree, n_tracked),
        permutation_by_row=(n_variables, n_tracked),
        proximities=(n_real, n_real),
        test_proximities=(n_test, n_test + n_real),
    )
    require(fit.out_of_bag is None or fit.out_of_bag.dtype == np.uint8, "out_of_bag is not bits")
    require(fit.seed is None or fit.seed >= 0, "a seed is negative")
    # `grow` hands the plan to the kernels, given rows like those that were tracked.
    if fit.oob is not None and not fit.imported:
        _check_plan(fit.plan, n_variables, n_classes, n_tracked, not fit.sampling_withheld)


def _check_track(
    track: HeldOutResults | None, observed: Floats | None, ntree: int, n_classes: int
) -> int:
    """Return the number of rows that were tracked."""
    if track is None:
        require(observed is None, "there are responses without predictions")
        return 0
    n_rows = len(track.times)
    require(n_rows > 0, "no rows are tracked")
    require_shapes(track, times=(n_rows,), votes=(n_rows, n_classes), predicted=(n_rows,))
    require_shapes(track, errors=(ntree, n_classes + 1))
    require(observed is None or observed.shape == (n_rows,), "the responses have the wrong shape")
    if n_classes:
        check_codes(track.predicted[~np.isnan(track.predicted)], n_classes, "a predicted class")
        if observed is not None:
            check_codes(observed, n_classes, "a row's class")
    return n_rows


def _check_plan(
    plan: ForestPlan, n_variables: int, n_classes: int, n_rows: int, can_grow: bool
) -> None:
    counts = (plan.nodesize, plan.n_permutations, 1 if plan.maxnodes is None else plan.maxnodes)
    in_range = 0 < plan.mtry <= n_variables and all(0 < count < 2**31 for count in counts)
    require(in_range, "an option is out of range")
    require_shapes(plan, cutoff=(n_classes,), class_priors=(n_classes,))
    require_shapes(plan, strata=(n_rows,), sample_weights=(n_rows,))
    for weights in (plan.cutoff, plan.class_priors, plan.sample_weights):
        if weights is not None and len(weights):
            are_sound = (weights >= 0).all() and 0 < weights.sum() < np.inf
            require(are_sound, "a weight is out of range")

    sizes = plan.sample_sizes
    require(sizes.ndim == 1, "the sample sizes are not a vector")
    if not can_grow:
        return
    require(len(sizes) == 1 or plan.strata is not None, "strata are missing")
    strata = np.zeros(n_rows, np.int64) if plan.strata is None else plan.strata
    check_codes(strata, len(sizes), "a row's stratum")
    held = np.bincount(strata.astype(np.int64), minlength=len(sizes))
    can_draw = ((sizes > 0) & (sizes <= held)).all() and sizes.sum() >= (2 if n_classes else 1)
    require(can_draw, "a sample cannot be drawn")
