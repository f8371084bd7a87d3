"""The report's pictures, as SVG. They never touch pyplot, so no window opens and none is kept."""

import base64
import io
import warnings
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from rtree.frame.decoding import decoded
from rtree.metrics.cutoffs import Stakes
from rtree.plots.canvas import plain
from rtree.plots.dependence import LONGEST_LEVEL, plot_dependence
from rtree.plots.performance import plot_calibration, plot_gains, plot_profit, plot_roc
from rtree.plots.segment_tree import plot_segments
from rtree.plots.wrapping import POINTS_PER_INCH
from rtree.rcompat.number_format import display_width
from rtree.reporting.analysis.comparison import Comparison
from rtree.reporting.analysis.drivers import LARGEST_DRAWN, MOST_CURVES, Driver
from rtree.reporting.analysis.profit import Tested, profit_curve, tested_rows
from rtree.reporting.analysis.segments import tree_wordings
from rtree.reporting.contenders.learners import TITLES
from rtree.reporting.page.vocabulary import Vocabulary
from rtree.reporting.study import Study

# Text stays text, so that the reader's browser finds a font for any script.
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "rtree",
    "font.size": 9.5,
    "legend.fontsize": 8.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
}
CURVE_SIZE, DEPENDENCE_SIZE, PROFIT_SIZE = (3.9, 3.7), (3.9, 2.7), (5.4, 3.3)
# Inches to the left, below, right and above. Fixed margins spare a layout pass over every label.
_MARGINS = (0.72, 0.52, 0.2, 0.1)
_INCHES_PER_LETTER = 0.085
PIXELS_PER_INCH = 96


class Picture(NamedTuple):
    uri: str
    width: int


def draw_figures(
    study: Study,
    comparison: Comparison,
    drivers: dict[str, Driver],
    tree: Any,
    stakes: Stakes | None,
    unit: Vocabulary,
) -> dict[str, Any]:
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        # The fonts that count are the reader's, not this machine's.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        pictures: dict[str, Any] = _curves(comparison, unit)
        pictures["dependence"] = _dependence(dict(islice(drivers.items(), MOST_CURVES)))
        cutoff = comparison.table.loc[comparison.best, "cutoff"]
        pictures["tree"] = _tree(study, tree, cutoff, unit)
        if stakes:
            pictures["profit"] = _profit(tested_rows(study, stakes), comparison, unit)
    return pictures


def _curves(comparison: Comparison, unit: Vocabulary) -> dict[str, Picture]:
    axes = {name: _axes(CURVE_SIZE) for name in ("roc", "gains", "calibration")}
    for model, ranking in comparison.rankings.items():
        events, others = ranking.flagged()
        plot_roc(1 - others / others[0], events / events[0], TITLES[model], "Cases", axes["roc"])
        taken, found = (each / each[-1] for each in ranking.gains())
        plot_gains(taken, found, TITLES[model], "Cases", axes["gains"], unit.heading)
        bins = comparison.calibration.loc[model]
        plot_calibration(bins, TITLES[model], "cases", axes["calibration"])
    top = min(1.1 * comparison.calibration[["predicted", "high"]].max(axis=None), 1.02)
    axes["calibration"].set(xlim=(-0.02 * top, top), ylim=(-0.02 * top, top))
    for axis in (axes["calibration"].xaxis, axes["calibration"].yaxis):
        axis.set_major_formatter(PercentFormatter(1, decimals=None if top < 0.2 else 0))
    return {name: _picture(ax) for name, ax in axes.items()}


def _dependence(drivers: dict[str, Driver]) -> dict[str, Picture]:
    """Draw all the curves on one scale, so that their slopes can be compared."""
    heights = (max([*own.curve, *own.observed["observed"]]) for own in drivers.values())
    top, pictures = min(1.15 * max(heights, default=0), 1) or 1, {}
    for name, (wording, grid, curve, observed) in drivers.items():
        left, observed = _MARGINS[0], observed.dropna(subset="middle")
        if wording.has_levels:
            curve = curve.set_axis(pd.CategoricalIndex(list(map(wording.value, grid))))
            longest = min(max(map(display_width, curve.index)), LONGEST_LEVEL)
            left = max(left, _INCHES_PER_LETTER * (longest + 2))
            observed = observed.set_axis(curve.index[np.searchsorted(grid, observed["middle"])])
        else:
            middles = observed["middle"].to_numpy().clip(-LARGEST_DRAWN, LARGEST_DRAWN)
            observed = observed.set_axis(pd.Index(decoded(wording.predictor, middles)))
        ax = _axes(DEPENDENCE_SIZE, left)
        pictures[name] = _picture(plot_dependence(curve, observed, top, ax))
    return pictures


def _profit(tested: Tested, comparison: Comparison, unit: Vocabulary) -> Picture:
    assert comparison.profit is not None
    taken, earned = profit_curve(tested, comparison.probabilities[comparison.best].to_numpy())
    share, profit = comparison.profit.loc[comparison.best, ["share", "profit"]]
    ax, order = _axes(PROFIT_SIZE, left=1.1), "expected gain" if tested.stakes.value else "scores"
    ax.set_xlabel(plain(f"{unit.heading} on the list, highest {order} first"))
    currency = f" ({unit.currency})" * bool(unit.currency)
    ax.set_ylabel(plain(f"Profit per 1,000 {unit.many}{currency}"))
    ax.yaxis.set_major_formatter(lambda amount, _: f"{amount:z,.10g}".replace("-", "−"))
    capacity = tested.allowed().sum() / len(tested.is_event)
    return _picture(plot_profit(taken, earned, (share, profit), capacity, ax))


def _tree(study: Study, tree: Any, cutoff: float, unit: Vocabulary) -> Picture:
    figure = Figure((0.7 * tree.n_leaves + 2, 1 + 0.9 * tree.tree.depths().max()))
    wordings, ax = tree_wordings(study, tree), figure.add_axes((0, 0, 1, 1))
    view = tree.plot_view(study.event)
    plot_segments(view, cutoff, lambda own: wordings[own.subject].predicate(own), unit.many, ax)
    # The tree is laid out in points, so its limits tell the size that it needs.
    figure.set_size_inches(*np.abs(ax.viewLim.size) / POINTS_PER_INCH)
    return _picture(ax)


def _axes(size: tuple[float, float], left: float = _MARGINS[0]) -> Axes:
    (width, height), (_, below, right, above) = size, _MARGINS
    box = left / width, below / height, 1 - (left + right) / width, 1 - (below + above) / height
    return Figure(size).add_axes(box)


def _picture(ax: Axes) -> Picture:
    figure, svg = ax.figure, io.BytesIO()
    assert isinstance(figure, Figure)
    figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    uri = f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"
    return Picture(uri, round(figure.get_figwidth() * PIXELS_PER_INCH))
