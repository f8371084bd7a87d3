"""A fit of `boosting` in a model file: its records, and the checks on loading it."""

from rtree.base.integrity import require, require_shapes
from rtree.models.boosting.fit import BoostingFit
from rtree.models.validation import validate_cart_ensemble

RECORDS: dict[str, type] = {}


def validate(fit: BoostingFit) -> None:
    validate_cart_ensemble(fit)
    require(fit.response.levels, "the response has no classes")
    require_shapes(
        fit, tree_weights=(fit.ntree,), training_errors=(fit.ntree, len(fit.response.levels) + 1)
    )
