"""Checks on what a single tree keeps beside its nodes."""

import numpy as np

from rtree.files.model_file.damage import require, require_shapes
from rtree.files.model_file.trees import check_codes, validate_tree, validate_two_way_splits
from rtree.growing.cart.records import PRIMARY, SPLIT, SURROGATE
from rtree.growing.multiway.scores import CRITERIA
from rtree.models.c45 import C45Fit
from rtree.models.cart.control import DEEPEST
from rtree.models.cart.fit import RpartFit
from rtree.models.id3 import Id3Fit
from rtree.models.oblique import ObliqueFit
from rtree.models.single_tree import TreeFit
from rtree.trees.rounding import ALL_DIGITS
from rtree.trees.structure import BELOW, LEVELS, NOT_BELOW


def validate_single_tree(fit: TreeFit) -> None:
    validate_tree(fit.tree, fit.schema.n_levels)
    n_nodes, n_classes = fit.tree.n_nodes, len(fit.response.levels)
    statistics, by_node, by_class = fit.statistics, (n_nodes,), (n_nodes, n_classes)
    require_shapes(statistics, n=by_node, weight=by_node, value=by_node, risk=by_node)
    require_shapes(statistics, impurity=by_node, class_weights=by_class, probabilities=by_class)
    for amounts in (statistics.n, statistics.weight, statistics.class_weights):
        require(np.isfinite(amounts).all(), "a node's size is not a number")
    require(statistics.n[0] > 0 and statistics.weight[0] > 0, "the root has no rows")
    if n_classes:
        check_codes(statistics.value, n_classes, "a node's class")
    require_shapes(fit, shown_digits=by_node)
    if fit.shown_digits is not None:
        check_codes(fit.shown_digits, ALL_DIGITS + 1, "a cut's precision", lowest=1)
    if fit.training_nodes is not None:
        require(fit.training_nodes.ndim == 1, "training_nodes has the wrong shape")
        check_codes(fit.training_nodes, n_nodes, "a training row's node")


# A learner's settings reach the kernels when a loaded tree is grown again for cross-validation.


def validate_id3(fit: Id3Fit) -> None:
    in_range = fit.min_gain >= 0 and 0 <= (fit.maxdepth or 0) < 2**31
    require(in_range and fit.criterion in CRITERIA, "a control is out of range")
    require(fit.response.levels, "the response has no classes")


def validate_c45(fit: C45Fit) -> None:
    in_range = 0 < fit.control.confidence <= 0.5 and fit.control.min_cases > 0
    require(in_range, "a control is out of range")
    require(fit.response.levels, "the response has no classes")


def validate_oblique(fit: ObliqueFit) -> None:
    require_shapes(fit, deviations=(len(fit.schema.names),))
    minsplit, minbucket, cp, maxdepth, maxterms = fit.control
    are_counts = all(0 < count < 2**31 for count in (minsplit, minbucket, maxterms))
    require(are_counts and cp >= 0 and 0 <= maxdepth < 2**31, "a control is out of range")


def validate_rpart(fit: RpartFit) -> None:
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
