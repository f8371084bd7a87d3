"""Nearest neighbours in a model file: the checks on loading them."""

from rtree.base.integrity import check_codes, require, require_shapes
from rtree.models.knn.fit import KnnFit

RECORDS: dict[str, type] = {}


def validate(fit: KnnFit) -> None:
    n_rows = len(fit.responses)
    require(fit.k > 0 and n_rows > 0, "there are no neighbours")
    require_shapes(fit, responses=(n_rows,), points=(n_rows, len(fit.schema.names)))
    require((abs(fit.points) < float("inf")).all(), "a neighbour has a missing value")
    if fit.classes:
        check_codes(fit.responses, len(fit.classes), "a neighbour's class")
