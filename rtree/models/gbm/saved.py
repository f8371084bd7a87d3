"""A fit of `gbm` in a model file: its records, and the checks on loading it."""

import math

import numpy as np

from rtree.base.integrity import check_codes, require, require_shapes
from rtree.growing.gradient_boosting.losses import DISTRIBUTIONS, MULTINOMIAL
from rtree.growing.gradient_boosting.plan import Plan
from rtree.models.gbm.fit import GbmFit
from rtree.models.gbm.options import CLASSIFIERS, MOST_SPLITS, TWO_CLASSES
from rtree.trees.structure import LINEAR
from rtree.trees.validation import validate_ensemble

RECORDS: dict[str, type] = {"gbm_plan": Plan}


def validate(fit: GbmFit) -> None:
    plan = fit.plan
    _validate_plan(plan, len(fit.classes), len(fit.schema.names))
    require(
        fit.event == 1 or (fit.event == 0 and plan.distribution in TWO_CLASSES), "no such event"
    )
    require(math.isfinite(fit.initF), "the starting score is not a number")
    require(0 < fit.train_fraction <= 1, "train_fraction is out of range")
    require(fit.seed is None or fit.seed >= 0, "a seed is negative")
    require(fit.ensemble is not None and fit.ensemble.node_weights is not None, "it has no trees")
    trees = fit.all_trees
    validate_ensemble(trees, fit.schema.n_levels, n_classes=0)
    require((trees.packed.nodes["kind"] != LINEAR).all(), "a split is linear")
    require((trees.expanded().packed.nodes["n_children"] != 1).all(), "a split has one branch")
    require(
        np.isfinite(trees.packed.leaf_values[trees.packed.is_leaf]).all(), "a step is no number"
    )
    require(len(trees) == fit.n_trees * plan.n_columns, "the errors do not match the trees")
    require_shapes(fit, errors=(fit.n_trees, 3), improvements=(trees.packed.n_nodes,))
    if fit.cv_errors is not None:
        require(fit.cv_errors.ndim == 1 and len(fit.cv_errors), "cv_errors has the wrong shape")
    for scores in (fit.scores, fit.cv_scores):
        is_shaped = scores is None or (scores.ndim, len(scores)) == (2, plan.n_columns)
        require(is_shaped, "the scores have the wrong shape")


def _validate_plan(plan: Plan, n_classes: int, n_variables: int) -> None:
    code = plan.distribution
    require(0 <= code < len(DISTRIBUTIONS), "the distribution is unknown")
    suits = n_classes == 2 if code in TWO_CLASSES else (n_classes > 1) == (code in CLASSIFIERS)
    require(suits and n_classes != 1, "the response does not suit the distribution")
    require(plan.n_columns == (n_classes if code == MULTINOMIAL else 1), "n_columns is wrong")
    require(
        1 <= plan.n_splits <= MOST_SPLITS
        and 1 <= plan.fewest_in_leaf < 2**31
        and 0 <= plan.alpha <= 1
        and 0 < plan.bag_fraction <= 1
        and 0 < plan.shrinkage < math.inf,
        "a setting is out of range",
    )
    require_shapes(plan, monotone=(n_variables,))
    check_codes(plan.monotone, 2, "var_monotone", lowest=-1)
