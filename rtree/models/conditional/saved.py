"""A fit of `ctree` in a model file: its records, and the checks on loading it."""

import numpy as np

from rtree.base.errors import ArgumentError
from rtree.base.integrity import Damaged, require, require_shapes
from rtree.growing.conditional.grow import CtreeControl, NodeTests
from rtree.models.conditional.control import choose_control
from rtree.models.conditional.fit import CtreeFit
from rtree.models.validation import validate_single_tree
from rtree.trees.structure import AT_MOST, LEAF, LEVELS

RECORDS: dict[str, type] = {"ctree_control": CtreeControl, "node_tests": NodeTests}


def validate(fit: CtreeFit) -> None:
    validate_single_tree(fit)
    kinds, kind = fit.tree.nodes["kind"], fit.response.kind
    require(np.isin(kinds, (LEAF, AT_MOST, LEVELS)).all(), "a split is not one of ctree's")
    by_test = (fit.tree.n_nodes, len(fit.schema.names))
    require_shapes(fit.tests, statistics=by_test, p_values=by_test)
    require_shapes(fit, boxes=(fit.tree.n_nodes, 5))
    require(kind != "cbind", "its response is not one of ctree's")
    require(fit.has_survival_curves == (kind == "surv"), "its curves do not match its response")
    require((fit.boxes is not None) == (kind == "numeric"), "its boxes do not match its response")
    require(fit.boxes is None or np.isfinite(fit.boxes).all(), "a quartile is not a number")
    try:
        choose_control(fit.control, {})
    except ArgumentError:
        raise Damaged("a control is out of range") from None
