"""A fit of `rpart` in a model file: its records, and the checks on loading it."""

import numpy as np

from rtree.base.integrity import check_codes, require, require_shapes
from rtree.growing.cart.records import PRIMARY, SPLIT, SURROGATE
from rtree.growing.cart.survival import Hazard
from rtree.models.cart.control import DEEPEST, RpartControl
from rtree.models.cart.fit import RpartFit
from rtree.models.cart.parameters import Parameters
from rtree.models.validation import validate_single_tree
from rtree.trees.structure import BELOW, LEVELS, NOT_BELOW
from rtree.trees.validation import validate_two_way_splits

RECORDS: dict[str, type] = {
    "rpart_control": RpartControl,
    "rpart_parameters": Parameters,
    "rpart_hazard": Hazard,
}


def validate(fit: RpartFit) -> None:
    validate_single_tree(fit)
    tree, splits, by_node = fit.tree, fit.split_records, (fit.tree.n_nodes,)
    require_shapes(fit, complexity=by_node, node_totals=by_node, costs=(len(fit.schema.names),))
    shape = fit.cp_rows.shape
    require(shape[1:] in ((3,), (5,)) and shape[0] > 0, "the cp table has the wrong shape")
    check_codes(fit.cp_rows[:, 1], 2**31, "a count in the cp table")
    require(splits.dtype == SPLIT and splits.ndim == 1, "the splits have the wrong type")
    for kinds in (splits["kind"], tree.nodes["kind"][~tree.is_leaf], tree.surrogates["kind"]):
        require(np.isin(kinds, (BELOW, NOT_BELOW, LEVELS)).all(), "a split is not one of rpart's")
    require(tree.nodes["n_children"].max() <= 2, "a split has more than two branches")
    check_codes(tree.nodes["variable"], len(fit.schema.names), "a leaf's variable")
    check_codes(splits["role"], SURROGATE + 1, "a split's role")
    validate_two_way_splits(splits, tree, fit.schema.n_levels)
    inner = np.flatnonzero(~tree.is_leaf)
    primaries = np.sort(splits["node"][splits["role"] == PRIMARY])
    matches = np.array_equal(primaries, inner) and np.isin(splits["node"], inner).all()
    require(matches, "the splits do not match the nodes")
    _check_rpart_settings(fit)


def _check_rpart_settings(fit: RpartFit) -> None:
    control, parameters, n_levels = fit.control, fit.parameters, len(fit.response.levels)
    methods = ("class",) if n_levels else ("anova", "poisson", "exp")
    require(fit.method in methods, "the method does not suit the response")
    counts = (control.minsplit, control.minbucket, control.maxcompete, control.maxsurrogate)
    require(
        all(0 <= count < 2**31 for count in (*counts, fit.n_dropped))
        and 0 < control.maxdepth <= DEEPEST
        and control.usesurrogate in (0, 1, 2)
        and control.surrogatestyle in (0, 1),
        "a control is out of range",
    )
    n_classes = parameters.n_classes
    is_counted = 0 < n_classes <= n_levels if n_levels else n_classes == 0
    require(is_counted, "the number of classes is wrong")
    if n_levels:
        check_codes(fit.statistics.value, n_classes, "a node's class")
    require_shapes(parameters, prior=(n_classes,), loss=(n_classes, n_classes))
    if parameters.hazard is not None:
        n_knots = max(len(parameters.hazard.knots), 2)
        require_shapes(parameters.hazard, knots=(n_knots,), cumulative=(n_knots,))
