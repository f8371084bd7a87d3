"""What `plot` draws for an lm or glm fit: its diagnostics or its effects."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from rtree.base.arguments import check_choice, check_count
from rtree.models.glm.influence import Influence
from rtree.models.glm.linear_fit import LinearFit
from rtree.plots.diagnostics import Diagnostics, plot_diagnostics
from rtree.plots.glm import plot_effects

NAMED_PLOTS = {"diagnostics": (1, 2, 3, 5), "residuals": (1,)}


def plot_linear(fit: LinearFit, which: Any, id_n: int, data: Any, ax: Any) -> Axes:
    if which is None:
        has_rows = data is not None or fit.training is not None
        if not (fit.is_lm and has_rows) and np.size(ax) == 1:
            return _plot_effects(fit, ax)
        which = "diagnostics" if ax is None or np.size(ax) > 1 else "residuals"
    if isinstance(which, str):
        if check_choice("which", which, ("coefficients", *NAMED_PLOTS)) == "coefficients":
            return _plot_effects(fit, ax)
        which = NAMED_PLOTS[which]
    numbers = [check_count("which", own, 1, 6) for own in np.ravel(which).tolist() or [None]]
    return _plot_diagnostics(fit, numbers, check_count("id_n", id_n, 0, 100), data, ax)


def _plot_diagnostics(fit: LinearFit, which: list[int], id_n: int, data: Any, ax: Any) -> Axes:
    rows = Influence.of(fit, data, "A diagnostic plot")
    diagnostics = Diagnostics(
        rows.index,
        rows.eta,
        rows.errors if fit.is_lm else rows.pearson,
        rows.standardized(rows.pearson),
        rows.standardized(rows.deviance),
        rows.leverage,
        rows.cooks_distance,
        fit.rank,
        None if fit.is_lm else fit.link_name(),
        id_n,
    )
    return plot_diagnostics(diagnostics, which, ax)


def _plot_effects(fit: LinearFit, ax: Axes | None) -> Axes:
    shown = np.flatnonzero(~np.isnan(fit.estimates))[fit.design.intercept and fit.rank > 1 :]
    tests, spreads = fit.coefficient_tests().iloc[shown], fit.column_spreads[shown]
    estimates, errors = tests.to_numpy()[:, :2].T
    return plot_effects(list(tests.index), estimates, errors, spreads, fit.link_name(), ax)
