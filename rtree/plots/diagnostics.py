"""R's six diagnostic plots of a linear model."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from scipy.special import ndtri

from rtree.base.arrays import Floats, Ints
from rtree.base.errors import ArgumentError
from rtree.base.messages import counted
from rtree.plots.canvas import BLUE, INK, MUTED, ORANGE, finish, new_axes, new_panels, plain

PANEL_SIZE = (4.8, 3.8)
MOST_POINTS = 20_000
LONGEST_LABEL = 20
# About how much of a panel's height and width a letter of a label takes.
LINE_SHARE, LETTER_SHARE = 0.055, 0.016
COOK_LEVELS = (0.5, 1)


class Diagnostics(NamedTuple):
    labels: Sequence[Any]
    fitted: Floats
    # For a glm, Pearson's.
    residuals: Floats
    standardized: Floats
    standardized_deviance: Floats
    leverage: Floats
    cooks_distance: Floats
    rank: int
    # What a glm's linear predictor measures. None for an lm.
    link_scale: str | None
    n_named: int = 3

    @property
    def fitted_title(self) -> str:
        return "Fitted values" if self.link_scale is None else f"Predicted {plain(self.link_scale)}"

    @property
    def standardized_title(self) -> str:
        return "Standardized residuals" if self.link_scale is None else "Std. Pearson residuals"


def plot_diagnostics(rows: Diagnostics, which: Sequence[int], ax: Any) -> Axes:
    """Draw a panel for each of R's numbers in `which`, and return the first."""
    if ax is not None:
        panels = [new_axes(own) for own in np.ravel(ax)]
    elif len(which) == 1:
        panels = [new_axes()]
    else:
        n_rows = 2 - len(which) % 2 if len(which) > 2 else 1
        size = (PANEL_SIZE[0] * len(which) / n_rows, PANEL_SIZE[1] * n_rows)
        panels = new_panels(len(which), size, n_rows=n_rows)
    if len(panels) != len(which):
        raise ArgumentError(
            f"which asks for {counted(len(which), 'plot')}, so ax must be as many Axes, "
            f"not {len(panels)}."
        )
    for number, panel in zip(which, panels, strict=True):
        panel.locator_params(nbins=5)  # Ticks take most of the time to draw.
        with np.errstate(all="ignore"):
            PANELS[number - 1](rows, panel)
        finish(panel)
    return panels[0]


def _residuals(rows: Diagnostics, ax: Axes) -> None:
    ax.axhline(0, color=MUTED, linewidth=0.8, linestyle=":")
    _scatter(ax, rows, rows.fitted, rows.residuals, np.abs(rows.residuals))
    _smooth(ax, rows, rows.fitted, rows.residuals)
    ylabel = "Residuals" if rows.link_scale is None else "Pearson residuals"
    _describe(ax, "Residuals vs Fitted", rows.fitted_title, ylabel)


def _quantiles(rows: Diagnostics, ax: Axes) -> None:
    is_half = rows.link_scale is not None
    y = np.abs(rows.standardized_deviance) if is_half else rows.standardized

    def quantile(share: Floats) -> Floats:
        return ndtri((1 + share) / 2 if is_half else share)

    n_known = int(np.isfinite(y).sum())
    margin = 3 / 8 if n_known <= 10 else 1 / 2
    ranks = np.argsort(np.argsort(y, kind="stable")) + 1
    _scatter(ax, rows, quantile((ranks - margin) / (n_known + 1 - 2 * margin)), y, np.abs(y))
    if n_known:
        quarters = np.array([0.25, 0.75])
        ends = zip(quantile(quarters), np.nanquantile(y, quarters), strict=True)
        ax.axline(*ends, color=MUTED, linewidth=1, linestyle="--", label="through the quartiles")
    ylabel = "|Std. deviance residuals|" if is_half else rows.standardized_title
    _describe(ax, "Q-Q Residuals", "Theoretical quantiles", ylabel)


def _scale(rows: Diagnostics, ax: Axes) -> None:
    roots = np.sqrt(np.abs(rows.standardized))
    _scatter(ax, rows, rows.fitted, roots, roots)
    _smooth(ax, rows, rows.fitted, roots)
    ax.set_ylim(bottom=0)
    _describe(ax, "Scale-Location", rows.fitted_title, f"√|{rows.standardized_title}|")


def _distances(rows: Diagnostics, ax: Axes) -> None:
    numbers, distances = np.arange(1.0, len(rows.labels) + 1), rows.cooks_distance
    shown = _shown(distances)
    ax.vlines(numbers[shown], 0, distances[shown], color=BLUE, linewidth=1)
    _name_largest(ax, rows, numbers, distances, distances)
    ax.set_ylim(bottom=0)
    _describe(ax, "Cook's distance", "Row number", "Cook's distance")


def _leverage(rows: Diagnostics, ax: Axes) -> None:
    ax.axhline(0, color=MUTED, linewidth=0.8, linestyle=":")
    _scatter(ax, rows, rows.leverage, rows.standardized, rows.cooks_distance)
    _smooth(ax, rows, rows.leverage, rows.standardized)
    ax.set(xlim=(0, ax.get_xlim()[1]), ylim=ax.get_ylim())
    leverage = np.linspace(0, min(ax.get_xlim()[1], 1), 101)[1:]
    label = f"Cook's distance {' and '.join(map(str, COOK_LEVELS))}"
    for level in COOK_LEVELS:
        height = np.sqrt(level * rows.rank * (1 - leverage) / leverage)
        for side in (height, -height):
            ax.plot(leverage, side, "--", color=MUTED, linewidth=1, label=label)
            label = ""
    _describe(ax, "Residuals vs Leverage", "Leverage", rows.standardized_title)


def _distance_by_leverage(rows: Diagnostics, ax: Axes) -> None:
    odds, distances = rows.leverage / (1 - rows.leverage), rows.cooks_distance
    _scatter(ax, rows, odds, distances, distances)
    _smooth(ax, rows, odds, distances)
    ax.set(xlim=(0, ax.get_xlim()[1]), ylim=(0, ax.get_ylim()[1]))
    for size in (1, 2, 3):
        label = "standardized residuals 1, 2 and 3" * (size == 1)
        slope = size**2 / max(rows.rank, 1)
        ax.axline((0, 0), slope=slope, color=MUTED, linewidth=1, linestyle="--", label=label)
    _describe(ax, "Cook's distance vs Leverage", "Leverage / (1 - leverage)", "Cook's distance")


PANELS: tuple[Callable[[Diagnostics, Axes], None], ...] = (
    _residuals,
    _quantiles,
    _scale,
    _distances,
    _leverage,
    _distance_by_leverage,
)


def _shown(sizes: Floats) -> Ints:
    """Choose every row or, of very many, the most extreme and an even sample of the rest."""
    known = np.flatnonzero(np.isfinite(sizes))
    if len(known) <= MOST_POINTS:
        return known
    order, half = known[np.argsort(-sizes[known])], MOST_POINTS // 20
    return np.union1d(order[:half], known[:: 1 + len(known) // (MOST_POINTS - half)])


def _scatter(ax: Axes, rows: Diagnostics, x: Floats, y: Floats, sizes: Floats) -> None:
    shown = _shown(sizes)
    label = f"{len(shown):,} of {len(x):,} rows" if len(shown) < len(x) else ""
    ax.plot(x[shown], y[shown], ".", color=BLUE, alpha=0.7 if len(x) < 1000 else 0.3, label=label)
    _name_largest(ax, rows, x, y, sizes)


def _name_largest(ax: Axes, rows: Diagnostics, x: Floats, y: Floats, sizes: Floats) -> None:
    """Label the rows of the largest `sizes`, each label below any that it would cover."""
    ax.margins(0.06, 0.08)
    named = np.argsort(-sizes, kind="stable")[: min(rows.n_named, np.isfinite(sizes).sum())]
    width, line = np.ptp(ax.get_xlim()), LINE_SHARE * np.ptp(ax.get_ylim())
    placed: list[tuple[float, float, float]] = []
    for row in named[np.argsort(-y[named], kind="stable")]:
        label = str(rows.labels[row])
        label = label if len(label) <= LONGEST_LABEL else f"{label[: LONGEST_LABEL - 1]}…"
        side = -1 if x[row] > np.mean(ax.get_xlim()) else 1
        start = x[row] + side * LETTER_SHARE * width
        left, right = sorted((start, start + side * LETTER_SHARE * width * len(label)))
        height = min([y[row], *(at - line for a, b, at in placed if a < right and left < b)])
        placed.append((left, right, height))
        leader = {"arrowstyle": "-", "color": MUTED, "linewidth": 0.5, "relpos": (side < 0, 0.5)}
        ax.annotate(
            plain(label),
            (x[row], y[row]),
            (start, height),
            ha="right" if side < 0 else "left",
            va="center",
            color=INK,
            fontsize="x-small",
            arrowprops=leader | {"patchA": None, "shrinkA": 0} if height < y[row] else None,
        ).set_in_layout(False)


def _smooth(ax: Axes, rows: Diagnostics, x: Floats, y: Floats) -> None:
    from statsmodels.nonparametric.smoothers_lowess import lowess

    known = np.isfinite(x) & np.isfinite(y)
    x, y = x[known], y[known]
    if len(x) > 2 and np.ptp(x) > 1e-9 * np.abs(x).max():
        # As in R, a glm's curve is not robust: it would take a rare class for outliers.
        curve = lowess(y, x, it=3 * (rows.link_scale is None), delta=0.01 * np.ptp(x))
        ax.plot(*curve.T, color=ORANGE, linewidth=1.4, label="lowess")


def _describe(ax: Axes, title: str, xlabel: str, ylabel: str) -> None:
    ax.set(xlabel=xlabel, ylabel=ylabel)
    ax.set_title(title, fontsize="medium", pad=18)
    if ax.get_legend_handles_labels()[0]:
        place: dict[str, Any] = {"loc": "lower center", "bbox_to_anchor": (0.5, 1)}
        ax.legend(**place, ncols=3, frameon=False, fontsize="x-small", borderaxespad=0)
