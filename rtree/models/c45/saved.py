"""A fit of `c45` in a model file: its records, and the checks on loading it."""

from rtree.base.integrity import require
from rtree.growing.multiway.learners import C45Control
from rtree.models.c45.fit import C45Fit
from rtree.models.validation import validate_single_tree

RECORDS: dict[str, type] = {"c45_control": C45Control}


def validate(fit: C45Fit) -> None:
    validate_single_tree(fit)
    in_range = 0 < fit.control.confidence <= 0.5 and fit.control.min_cases > 0
    require(in_range, "a control is out of range")
    require(fit.response.levels, "the response has no classes")
