"""What a `gbm` fit loses when a predictor is shuffled, and how far predictors interact."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from rtree.base.arguments import checked
from rtree.base.errors import ArgumentError
from rtree.growing.gradient_boosting.losses import error_of_scores
from rtree.models.gbm.dependence import positions
from rtree.models.gbm.fit import GbmFit, check_gbm
from rtree.models.gbm.options import TWO_CLASSES
from rtree.rcompat.random import draw_positions
from rtree.trees.weighted_walk import weighted_totals

MOST_INTERACTING = 10


@checked
def permutation_test_gbm(
    object: GbmFit, n_trees: int | None = None, *, data: Any = None
) -> pd.Series:
    """Return how much the loss rises when each predictor's values are shuffled among the rows.

    Args:
        object: A fit of `gbm`.
        n_trees: How many iterations to use; by default those that `predict` uses.
        data: Labelled rows; by default the training rows.

    >>> import rtree as rt
    >>> fit = rt.gbm("Sepal.Length ~ .", data=rt.data("iris"), seed=1)
    >>> rt.permutation_test_gbm(fit).idxmax()
    'Petal.Length'
    """
    fit = check_gbm("permutation_test_gbm", object)
    rows, count = fit.training_rows(data, "Shuffling"), fit.iteration_count(n_trees, 1)
    x, order = rows.x.copy(), draw_positions(len(rows.y), len(rows.y))
    plan, has_event = fit.plan, fit.plan.distribution in TWO_CLASSES
    y = np.array(rows.y == fit.event if has_event else rows.y, np.float64)
    weights = np.ones(len(y)) if rows.weights is None else np.array(rows.weights, np.float64)

    def loss() -> float:
        scores = fit.links(x, [count])[0] + (0 if rows.offset is None else rows.offset[:, None])
        by_column = np.array(scores.T, order="C")
        return error_of_scores(plan.distribution, plan.alpha, y, by_column, weights)

    rises, unshuffled = np.zeros(len(x)), loss()
    for variable in np.flatnonzero(fit.influence(count)):
        x[variable] = rows.x[variable, order]
        rises[variable] = loss() - unshuffled
        x[variable] = rows.x[variable]
    return pd.Series(rises, fit.var_names, name="rel.inf")


@checked
def interact_gbm(x: GbmFit, data: Any, i_var: Any, n_trees: int | None = None) -> Any:
    """Return Friedman's H, from 0 to 1: the share of some predictors' joint effect that needs all.

    With several classes it is a Series. It is NaN if the predictors have no effect.

    Args:
        x: A fit of `gbm`.
        data: The rows to average over.
        i_var: The predictors, by name or by position from 1.
        n_trees: How many iterations to use; by default all.

    >>> import rtree as rt
    >>> iris = rt.data("iris")
    >>> fit = rt.gbm("Sepal.Length ~ .", data=iris, interaction_depth=2, seed=1)
    >>> 0 < rt.interact_gbm(fit, iris, ["Petal.Length", "Sepal.Width"]) < 0.5
    True
    """
    fit = check_gbm("interact_gbm", x)
    variables = positions(i_var, fit.var_names)
    if len(variables) > (most := min(fit.interaction_depth, MOST_INTERACTING)):
        raise ArgumentError(
            f"i_var names {len(variables)} predictors, and at most {most} can be measured in trees "
            f"of interaction_depth={fit.interaction_depth}."
        )
    trees = fit.iterations(0, fit.n_trees if n_trees is None else fit.iteration_count(n_trees, 1))
    values = fit.schema.encode(data, np.array(variables), "warn")[0][variables]
    points, counts = np.unique(values, axis=1, return_counts=True)
    joint = interaction = np.zeros((len(counts), fit.plan.n_columns))
    for size in range(1, len(variables) + 1):
        for some in map(list, combinations(range(len(variables)), size)):
            own = np.ascontiguousarray(points[some]), np.zeros(fit.plan.n_columns)
            joint = weighted_totals(trees, [variables[at] for at in some], *own)
            joint = joint - np.average(joint, axis=0, weights=counts)
            interaction = interaction + (-1) ** size * joint
    with np.errstate(invalid="ignore"):
        squared = (counts @ interaction**2) / (counts @ joint**2)
    strengths = np.sqrt(np.where(squared > 1, np.nan, squared))
    return float(strengths[0]) if len(strengths) == 1 else pd.Series(strengths, fit.classes)
