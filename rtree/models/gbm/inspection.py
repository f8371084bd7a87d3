"""R's functions that look into a `gbm` fit."""

from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd

from rtree.base.arguments import check_choice, check_count, check_flag, checked
from rtree.base.arrays import Floats
from rtree.base.errors import ArgumentError
from rtree.growing.gradient_boosting.losses import QUANTILE
from rtree.models.fit import ranked
from rtree.models.gbm.fit import OUT_OF_BAG, TRAINING, VALIDATION, GbmFit, check_gbm
from rtree.models.gbm.members import pretty_table
from rtree.rcompat.loess import loess_of_sequence
from rtree.rcompat.sums import r_cumsum

if TYPE_CHECKING:
    from matplotlib.axes import Axes

NEEDED_BY_METHOD = {
    "test": "train_fraction below 1",
    "cv": "cv_folds of 2 or more",
    "OOB": "bag_fraction below 1",
}
LOSS_NAMES = {
    "gaussian": "squared error loss",
    "laplace": "absolute loss",
    "quantile": "quantile loss",
    "bernoulli": "Bernoulli deviance",
    "poisson": "Poisson deviance",
    "adaboost": "AdaBoost exponential bound",
    "multinomial": "multinomial deviance",
}


@checked
def gbm_perf(
    object: GbmFit,
    plot_it: bool = True,
    oobag_curve: bool = False,
    overlay: bool = True,
    method: Literal["test", "cv", "OOB"] | None = None,
    *,
    ax: "Axes | None" = None,
) -> int:
    """Return the best number of iterations of a `gbm` fit, and draw its errors.

    Args:
        object: A fit of `gbm`.
        plot_it: Whether to draw the errors against the iterations.
        oobag_curve: Whether to draw the out-of-bag improvements too, in a figure of their own.
        overlay: Whether their running total is then added to the errors, on a second axis.
        method: "test" uses the rows that `train_fraction` held out, "cv" the folds, and "OOB" the
            smoothed improvement outside each bag, which tends to choose too few. By default, the
            first of these that the fit has.
        ax: Axes to draw the errors on.

    >>> import rtree as rt
    >>> rt.set_seed(1)
    >>> fit = rt.gbm("Sepal.Length ~ .", data=rt.data("iris"), n_trees=300, cv_folds=5)
    >>> 50 < rt.gbm_perf(fit, plot_it=False) <= 300
    True
    """
    fit = check_gbm("gbm_perf", object)
    best, gains = dict(fit.best_iterations), fit.errors[:, OUT_OF_BAG]
    chosen = next(iter(best), "OOB")
    if method is not None:
        chosen = check_choice("method", method, NEEDED_BY_METHOD)
    smooth = None
    if check_flag("oobag_curve", oobag_curve) or chosen == "OOB":
        if np.isnan(gains).all():
            raise ArgumentError(
                "No rows were left out of the bags, so nothing tells the best number of trees. "
                "Fit with cv_folds, train_fraction or a bag_fraction below 1."
            )
        smooth = _smoothed(gains := np.nan_to_num(gains))
        best["OOB"] = int(np.argmax(r_cumsum(smooth))) + 1
    if chosen not in best:
        raise ArgumentError(f"method={chosen!r} needs a fit with {NEEDED_BY_METHOD[chosen]}.")
    if check_flag("plot_it", plot_it):
        from rtree.plots.gbm import plot_errors, plot_improvements

        curves = {"training": fit.errors[:, TRAINING]}
        if "test" in best:
            curves["validation"] = fit.errors[:, VALIDATION]
        if fit.cv_errors is not None:
            curves["cross-validation"] = fit.cv_errors
        loss = LOSS_NAMES[fit.distribution]
        if fit.plan.distribution == QUANTILE:
            loss += f" at {fit.plan.alpha:g}"
        is_overlaid = oobag_curve and check_flag("overlay", overlay)
        total = None if smooth is None or not is_overlaid else np.cumsum(smooth)
        plot_errors(curves, best[chosen], chosen, loss, total, ax)
        if oobag_curve and smooth is not None:
            plot_improvements(gains, smooth, best[chosen], chosen, loss)
    return best[chosen]


def _smoothed(gains: Floats) -> Floats:
    n_parameters = min(max(4, len(gains) / 10), 50)
    return loess_of_sequence(gains, span=1.2 * 3 / n_parameters)


@checked
def relative_influence(
    object: GbmFit, n_trees: int | None = None, scale_: bool = False, sort_: bool = False
) -> pd.Series:
    """Return how much each predictor's splits lower the squared error of the gradients.

    Args:
        object: A fit of `gbm`.
        n_trees: How many iterations to count; by default those that `predict` uses.
        scale_: Whether to divide by the largest.
        sort_: Whether the largest comes first.

    >>> import rtree as rt
    >>> fit = rt.gbm("Sepal.Length ~ .", data=rt.data("iris"), seed=1)
    >>> rt.relative_influence(fit, scale_=True, sort_=True).head(1).to_dict()
    {'Petal.Length': 1.0}
    """
    fit = check_gbm("relative_influence", object)
    values = fit.influence(fit.iteration_count(n_trees, 1))
    if check_flag("scale_", scale_) and values.any():
        values /= values.max()
    if check_flag("sort_", sort_):
        # R parity: it reverses an ascending sort, so equal values come last first.
        return ranked(values[::-1], fit.var_names[::-1]).rename("rel.inf")
    return pd.Series(values, fit.var_names, name="rel.inf")


@checked
def pretty_gbm_tree(object: GbmFit, i_tree: int = 1) -> pd.DataFrame:
    """Return one tree of a `gbm` fit as R's table, in which nodes and variables count from 0.

    ``fit.tree(k)`` is easier to read, and plots.

    Args:
        object: A fit of `gbm`.
        i_tree: The tree, counted from 1. With several classes, their trees take turns.

    >>> import rtree as rt
    >>> rt.set_seed(1)
    >>> fit = rt.gbm("Sepal.Length ~ .", data=rt.data("iris"))
    >>> rt.pretty_gbm_tree(fit)["SplitVar"].tolist()
    [1, -1, -1, -1]
    """
    fit = check_gbm("pretty_gbm_tree", object)
    k = check_count("i_tree", i_tree, 1, len(fit.all_trees)) - 1
    return pretty_table(fit.all_trees, fit.improvements, k)
