"""A fit of `id3` in a model file: its records, and the checks on loading it."""

from rtree.base.integrity import require
from rtree.growing.multiway.scores import CRITERIA
from rtree.models.id3.fit import Id3Fit
from rtree.models.validation import validate_single_tree

RECORDS: dict[str, type] = {}


def validate(fit: Id3Fit) -> None:
    validate_single_tree(fit)
    in_range = fit.min_gain >= 0 and 0 <= (fit.maxdepth or 0) < 2**31
    require(in_range and fit.criterion in CRITERIA, "a control is out of range")
    require(fit.response.levels, "the response has no classes")
