"""A fit of `tree` in a model file: its records, and the checks on loading it."""

from rtree.base.integrity import require
from rtree.growing.deviance.grow import TreeControl
from rtree.models.deviance_tree.fit import DevianceTreeFit
from rtree.models.validation import validate_single_tree

RECORDS: dict[str, type] = {"tree_control": TreeControl}


def validate(fit: DevianceTreeFit) -> None:
    validate_single_tree(fit)
    mincut, minsize, mindev = fit.control
    require(mincut >= 1 and minsize >= 2 and mindev >= 0, "a control is out of range")
    require(fit.response.kind not in ("surv", "cbind"), "its response is not one of tree's")
