"""A fit of `randomForest` in a model file: its records, and the checks on loading it."""

import numpy as np

from rtree.base.integrity import check_codes, require, require_shapes
from rtree.growing.forest.plan import ForestPlan
from rtree.growing.forest.tally import HeldOutResults
from rtree.models.forest.fit import ForestFit
from rtree.models.forest.results import ErrorSummary
from rtree.models.limits import MAX_TREES
from rtree.models.validation import check_out_of_bag, validate_ensemble_fit

RECORDS: dict[str, type] = {
    "forest_errors": ErrorSummary,
    "forest_plan": ForestPlan,
    "forest_track": HeldOutResults,
}


def validate(fit: ForestFit) -> None:
    validate_ensemble_fit(fit)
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

    n_rows = check_out_of_bag(fit.oob, fit.observed, ntree, n_classes)
    n_test = check_out_of_bag(fit.test_results, fit.test_observed, ntree, n_classes)
    n_real = n_rows // 2 if fit.schema.response is None else n_rows
    require_shapes(
        fit,
        out_of_bag=(ntree, (n_rows + 7) // 8),
        inbag_counts=(ntree, n_rows),
        permutation_by_row=(n_variables, n_rows),
        proximities=(n_real, n_real),
        test_proximities=(n_test, n_test + n_real),
    )
    require(fit.out_of_bag is None or fit.out_of_bag.dtype == np.uint8, "out_of_bag is not bits")
    require(fit.seed is None or fit.seed >= 0, "a seed is negative")
    for summary in filter(None, (fit.oob_summary, fit.test_summary)):
        require_shapes(summary, curves=(ntree, n_classes + 1), confusion=(n_classes, n_classes))
    require(0 <= fit.n_rows_withheld < 2**31, "the number of rows is impossible")
    # `grow` hands the plan to the kernels, given as many rows as the forest had.
    if fit.n_rows and not fit.imported:
        n_sampled = fit.n_rows * (2 if fit.schema.response is None else 1)
        _check_plan(fit.plan, n_variables, n_classes, n_sampled, not fit.sampling_withheld)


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
    held = np.array([n_rows])
    if plan.strata is not None:
        check_codes(plan.strata, len(sizes), "a row's stratum")
        held = np.bincount(plan.strata.astype(np.int64), minlength=len(sizes))
    else:  # Several sizes are for the classes, which `grow` counts.
        require(len(sizes) in (1, n_classes), "strata are missing")
    can_draw = ((sizes > 0) & (sizes <= held)).all() and sizes.sum() >= (2 if n_classes else 1)
    require(can_draw, "a sample cannot be drawn")
