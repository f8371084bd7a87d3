"""A fit of `bagging` in a model file: its records, and the checks on loading it."""

from rtree.base.integrity import require, require_shapes
from rtree.growing.forest.tally import HeldOutResults
from rtree.models.bagging.fit import BaggingFit
from rtree.models.validation import check_out_of_bag, validate_cart_ensemble

RECORDS: dict[str, type] = {"forest_track": HeldOutResults}


def validate(fit: BaggingFit) -> None:
    validate_cart_ensemble(fit)
    require_shapes(fit, oob_errors=(fit.ntree, len(fit.classes) + 1))
    n_rows = check_out_of_bag(fit.oob, None, fit.ntree, len(fit.response.levels))
    require(0 < fit.sample_size <= (n_rows or 2**31), "the sample size is out of range")
