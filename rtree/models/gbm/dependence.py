"""R's `plot.gbm`: the marginal effect of a few predictors on a grid."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rtree.base.arguments import check_count
from rtree.base.arrays import Floats
from rtree.base.errors import ArgumentError, LimitError
from rtree.base.messages import suggest_or_list
from rtree.frame.decoding import decoded
from rtree.trees.weighted_walk import weighted_totals

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from rtree.models.gbm.fit import GbmFit

MOST_POINTS = 1_000_000
MARGIN = 0.05  # beyond the outermost cuts, as a share of their range
# The grid of a predictor whose range is unknown, as when a loaded model never splits on it.
NO_VALUES = np.array([np.nan])


def positions(i_var: Any, names: tuple[str, ...]) -> list[int]:
    """Return the predictors that are given by name, or by position from 1."""

    def position(given: object) -> int:
        if not isinstance(given, str):
            return check_count("i_var", given, 1, len(names)) - 1
        if given not in names:
            hint = suggest_or_list(given, names)
            raise ArgumentError(f"i_var names {given!r}, which is no predictor.{hint}")
        return names.index(given)

    chosen = [position(given) for given in np.ravel(np.array(i_var, object))]
    if not chosen or len(set(chosen)) < len(chosen):
        raise ArgumentError("i_var must give at least one predictor, and none twice.")
    return chosen


def marginal_effects(
    fit: "GbmFit", variables: list[int], n_trees: int, resolution: object, is_link: bool
) -> pd.DataFrame:
    """Return a column for each variable, the first changing fastest, and then the effects."""
    n_points = check_count("continuous_resolution", resolution, 2, MOST_POINTS)
    axes = [_values_to_try(fit, variable, n_points) for variable in variables]
    if (size := math.prod(map(len, axes))) > MOST_POINTS:
        raise LimitError(
            f"The grid has {size:,} points; the limit is {MOST_POINTS:,}. "
            "Lower continuous_resolution."
        )
    grid = np.array([own.ravel("F") for own in np.meshgrid(*axes, indexing="ij")])
    n_columns = fit.plan.n_columns
    start = np.full(n_columns, fit.initF)
    effects = weighted_totals(fit.iterations(0, n_trees), variables, np.nan_to_num(grid), start)
    if not is_link:
        effects = fit.score_scale.outputs(effects)
        effects = effects[:, [fit.event]] if effects.shape[1] > n_columns else effects
    columns = []
    for variable, values in zip(variables, grid, strict=True):
        predictor = fit.schema.predictors[variable]
        if np.isnan(values[0]):
            shown = pd.Categorical(["any value"] * len(values))
        elif predictor.kind == "logical":
            shown = pd.Categorical(values == 1)
        else:
            shown = decoded(predictor, values)
        columns.append(pd.Series(shown, name=predictor.name))
    names = ["y"] if n_columns == 1 else [f"y.{label}" for label in fit.classes]
    return pd.concat([*columns, pd.DataFrame(effects, columns=names)], axis=1)


def _values_to_try(fit: "GbmFit", variable: int, n_points: int) -> Floats:
    predictor, packed = fit.schema.predictors[variable], fit.all_trees.packed
    if fit.training is None and variable not in fit.variables_used:
        return NO_VALUES
    if predictor.labels:
        return np.arange(len(predictor.labels), dtype=np.float64)
    if fit.training is None:
        known = packed.nodes["cut"][~packed.is_leaf & (packed.nodes["variable"] == variable)]
    else:
        known = fit.training.x[variable]
    if not len(known := known[np.isfinite(known)]):
        return NO_VALUES
    low, high = known.min() / 2, known.max() / 2  # The range of very large numbers can overflow.
    if fit.training is None:
        margin = MARGIN * ((high - low) or abs(high) or 1)
        low, high = low - margin, high + margin
    return np.asarray(2 * np.linspace(low, high, n_points))


def draw(
    fit: "GbmFit",
    grid: pd.DataFrame,
    is_link: bool,
    column: int | None,
    ax: "Axes | None",
    *,
    xlab: str | None,
    ylab: str | None,
    main: str | None,
) -> "Axes":
    """Draw the result of `marginal_effects`: one of its columns of effects, or else all."""
    from rtree.plots.canvas import plain
    from rtree.plots.forest_variables import plot_partial, plot_partial_pair

    names = list(grid.columns[: -fit.plan.n_columns])
    if len(names) > 2:
        raise ArgumentError("plot() draws one predictor or two. For more, pass return_grid=True.")
    labels = {
        "xlab": names[0] if xlab is None else xlab,
        "main": f"Marginal effect of {' and '.join(names)}" if main is None else main,
    }

    def table(column: int) -> pd.DataFrame:
        chosen = grid.iloc[:, [*range(len(names)), len(names) + column]]
        return chosen.set_axis(["x", "y"] if len(names) == 1 else ["x", "x2", "y"], axis=1)

    name = _quantity(fit, column or 0, is_link) if ylab is None else ylab
    if len(names) == 2:
        return plot_partial_pair(table(column or 0), ax, name=name, second=names[1], **labels)
    if column is not None or fit.plan.n_columns == 1:
        return plot_partial(table(column or 0), None, ax, name=name, **labels)
    for code, label in enumerate(fit.classes):
        ax = plot_partial(table(code), None, ax, name=label, **labels)
    assert ax is not None
    name = f"{'score' if is_link else 'probability'} of each class of {fit.response.name}"
    ax.set_ylabel(plain(name if ylab is None else ylab))
    return ax


def _quantity(fit: "GbmFit", column: int, is_link: bool) -> str:
    if is_link:
        return fit.score_scale.name(column)
    if not fit.classes:
        return fit.response.name
    label = fit.classes[fit.event if fit.plan.n_columns == 1 else column]
    return f"probability that {fit.response.name} = {label}"
