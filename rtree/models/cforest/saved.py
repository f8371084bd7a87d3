"""A fit of `cforest` in a model file: its records, and the checks on loading it."""

from rtree.base.integrity import require, require_shapes
from rtree.models.cforest.fit import CforestFit
from rtree.trees.validation import validate_ensemble

RECORDS: dict[str, type] = {}


def validate(fit: CforestFit) -> None:
    require(fit.ensemble is not None, "it has no trees")
    validate_ensemble(fit.trees, fit.schema.n_levels, 0)
    require(len(fit.trees) % (len(fit.classes) or 1) == 0, "a class lacks a tree")
    require(fit.seed is None or fit.seed >= 0, "a seed is negative")
    require(fit.oob_outputs is None, "it has predictions without rows")
    require_shapes(fit, impurity_decrease=(len(fit.schema.names),))
