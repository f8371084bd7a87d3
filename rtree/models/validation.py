"""Checks on a loaded fit that several learners share.

A learner's own checks cover its settings too, since those reach the kernels when it grows again.
"""

from typing import Any

import numpy as np

from rtree.base.arrays import Floats
from rtree.base.integrity import check_codes, require, require_shapes
from rtree.frame.schema import Schema
from rtree.frame.validation import validate_schema
from rtree.growing.forest.tally import HeldOutResults
from rtree.models.cart_ensemble import CartEnsembleFit
from rtree.models.ensemble_fit import EnsembleFit
from rtree.models.registry import learner_of
from rtree.models.single_tree import TreeFit
from rtree.trees.rounding import ALL_DIGITS
from rtree.trees.validation import validate_ensemble, validate_tree


def validate_fit(fit: Any) -> None:
    """Raise `Damaged` unless the parts of a fit agree with each other."""
    validate_schema(fit.schema)
    require(fit.schema.response or not fit.needs_response, "it has no response")
    if summary := fit.kept_summary:
        validate_schema(Schema("", tuple(own.predictor for own in summary.columns), None))
        summary.validate()
    learner = learner_of(fit)
    (learner.validate if learner else validate_single_tree)(fit)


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
    if fit.risk_table is not None:
        require(fit.response.kind == "surv", "it has survival curves but no times")
        fit.risk_table.validate(n_nodes)


def validate_ensemble_fit(fit: EnsembleFit) -> None:
    if fit.ensemble is not None:
        validate_ensemble(fit.ensemble, fit.schema.n_levels, len(fit.classes))


def validate_cart_ensemble(fit: CartEnsembleFit) -> None:
    validate_ensemble_fit(fit)
    require(fit.ensemble is not None, "it has no trees")
    require(fit.seed is None or fit.seed >= 0, "a seed is negative")
    require_shapes(fit, impurity_decrease=(len(fit.schema.names),))


def check_out_of_bag(
    results: HeldOutResults | None, observed: Floats | None, ntree: int, n_classes: int
) -> int:
    """Return the number of rows that were tracked."""
    if results is None:
        require(observed is None, "there are responses without predictions")
        return 0
    n_rows = len(results.times)
    require(n_rows > 0, "no rows are tracked")
    require_shapes(results, times=(n_rows,), votes=(n_rows, n_classes), predicted=(n_rows,))
    require_shapes(results, errors=(ntree, n_classes + 1))
    require(observed is None or observed.shape == (n_rows,), "the responses have the wrong shape")
    if n_classes:
        check_codes(results.predicted[~np.isnan(results.predicted)], n_classes, "a predicted class")
        if observed is not None:
            check_codes(observed, n_classes, "a row's class")
    return n_rows
