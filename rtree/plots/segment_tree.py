"""A two-class tree for readers who act on it: plain words, and boxes that follow a cutoff."""

from collections.abc import Callable
from functools import partial

from matplotlib.axes import Axes

from rtree.plots import canvas
from rtree.plots.tree import Request, plot_tree
from rtree.plots.tree_key import Ramp
from rtree.plots.tree_labels import Boxes, shade, shares
from rtree.plots.tree_style import OWN, checked_style
from rtree.plots.tree_view import TreeView
from rtree.printing.phrases import readable
from rtree.trees.conditions import Range


def plot_segments(
    view: TreeView, cutoff: float, words: Callable[[Range], str], unit: str, ax: Axes
) -> Axes:
    """Draw the tree with `words` on the branches of numbers, and its nodes flagged by `cutoff`."""
    predictors = tuple(
        each._replace(levels=("no", "yes")) if each.kind == "logical" else each
        for each in view.predictors
    )
    named = tuple(
        each._replace(name=readable(each.name), kind="factor" if each.levels else each.kind)
        for each in predictors
    )
    request = Request(ax, boxes=partial(_boxes, cutoff=cutoff, unit=unit))
    return plot_tree(view._replace(predictors=named, words=words), checked_style(OWN, {}), request)


def _boxes(view: TreeView, cutoff: float, unit: str) -> Boxes:
    assert view.positive is not None
    rates = view.statistics.probabilities[:, view.positive].tolist()
    below = shade(canvas.BLUE, 0)
    fills = [shade(canvas.ORANGE, 0.35 + 0.65 * p) if p >= cutoff else below for p in rates]
    details = [
        ["flagged" if rate >= cutoff else "not flagged", f"{share} of all", f"#{number}"]
        for rate, share, number in zip(rates, shares(view.statistics), view.numbers, strict=True)
    ]
    # A rate is not rounded across the cutoff.
    headings = [f"{p:.{int((round(p, 2) >= cutoff) != (p >= cutoff))}%}" for p in rates]
    event = f"rate of {view.response} = {view.classes[view.positive]}"
    flagged = [shade(canvas.ORANGE, depth) for depth in (0.45, 0.7, 1)]
    return Boxes(
        headings,
        details,
        fills,
        [event, "whether that reaches the cutoff", f"share of {unit}", "segment number"],
        [Ramp("", flagged, "flagged"), Ramp("", [below], "not flagged")],
    )
