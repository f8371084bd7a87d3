"""The report's pictures, as SVG. They never touch pyplot, so no window opens and none is kept."""

import base64
import io
import warnings
from typing import Any, NamedTuple

import pandas as pd
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rtree.metrics.cutoffs import Stakes
from rtree.plots.dependence import LONGEST_LEVEL, plot_dependence
from rtree.plots.performance import plot_calibration, plot_gains, plot_profit, plot_roc
from rtree.plots.wrapping import POINTS_PER_INCH
from rtree.rcompat.number_format import display_width
from rtree.reporting.comparison import Comparison
from rtree.reporting.contenders import TITLES
from rtree.reporting.profit import profit_curve, tested_rows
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
    dependence: dict[str, pd.Series],
    tree: Any,
    stakes: Stakes | None,
) -> dict[str, Any]:
    event = study.response.levels[study.event]
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        # The fonts that count are the reader's, not this machine's.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        pictures: dict[str, Any] = _curves(comparison, event)
        pictures["dependence"] = _dependence(dependence, event)
        pictures["tree"] = _tree(tree, event)
        if stakes:
            pictures["profit"] = _profit(study, comparison, stakes)
    return pictures


def _curves(comparison: Comparison, event: str) -> dict[str, Picture]:
    axes = {name: _axes(CURVE_SIZE) for name in ("roc", "gains", "calibration")}
    event = f"“{event}”"
    for model, ranking in comparison.rankings.items():
        events, others = ranking.flagged()
        plot_roc(1 - others / others[0], events / events[0], TITLES[model], event, axes["roc"])
        taken, found = ranking.gains()
        plot_gains(taken / taken[-1], found / found[-1], TITLES[model], event, axes["gains"])
        bins = comparison.calibration.loc[model]
        plot_calibration(bins, TITLES[model], event, axes["calibration"])
    return {name: _picture(ax) for name, ax in axes.items()}


def _dependence(curves: dict[str, pd.Series], event: str) -> dict[str, Picture]:
    """Draw all the curves on one scale, so that their slopes can be compared."""
    top = 1.08 * max((curve.max() for curve in curves.values()), default=0) or 1
    pictures = {}
    for name, curve in curves.items():
        left = _MARGINS[0]
        if isinstance(curve.index, pd.CategoricalIndex):
            longest = min(max(map(display_width, curve.index)), LONGEST_LEVEL)
            left = max(left, _INCHES_PER_LETTER * (longest + 2))
        ax = _axes(DEPENDENCE_SIZE, left)
        pictures[name] = _picture(plot_dependence(curve, f"“{event}”", top, ax))
    return pictures


def _profit(study: Study, comparison: Comparison, stakes: Stakes) -> Picture:
    assert comparison.profit is not None
    chances = comparison.probabilities[comparison.best].to_numpy()
    chosen = comparison.profit.loc[comparison.best]
    taken, earned = profit_curve(tested_rows(study, stakes), chances)
    ax = _axes(PROFIT_SIZE, left=0.95)
    return _picture(plot_profit(taken, earned, (chosen["share"], chosen["profit"]), ax))


def _tree(tree: Any, event: str) -> Picture:
    figure = Figure((0.7 * tree.n_leaves + 2, 1 + 0.9 * tree.tree.depths().max()))
    ax = tree.plot(ax=figure.add_axes((0, 0, 1, 1)), positive=event, nn=True)
    # The tree is laid out in points, so its limits tell the size that it needs.
    figure.set_size_inches(abs(ax.viewLim.size) / POINTS_PER_INCH)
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
