"""A fit of `oblique_tree` in a model file: its records, and the checks on loading it."""

from rtree.base.integrity import require, require_shapes
from rtree.growing.oblique.grow import ObliqueControl
from rtree.models.oblique.fit import ObliqueFit
from rtree.models.validation import validate_single_tree

RECORDS: dict[str, type] = {"oblique_control": ObliqueControl}


def validate(fit: ObliqueFit) -> None:
    validate_single_tree(fit)
    require_shapes(fit, deviations=(len(fit.schema.names),))
    minsplit, minbucket, cp, maxdepth, maxterms = fit.control
    are_counts = all(0 < count < 2**31 for count in (minsplit, minbucket, maxterms))
    require(are_counts and cp >= 0 and 0 <= maxdepth < 2**31, "a control is out of range")
