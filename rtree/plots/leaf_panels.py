"""Small class bars and box plots, drawn below a tree's leaves."""

from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.ticker import MaxNLocator

from rtree.base.arrays import Floats
from rtree.plots import canvas
from rtree.plots.sketch import FONT_SIZE, Label, Sketch, Typesetter
from rtree.plots.survival import HEIGHT, SMALL_TEXT, SPACE
from rtree.plots.tree_labels import in_one_notation
from rtree.plots.tree_parts import Box, HStack, Part, Space, VStack
from rtree.plots.wrapping import wrapped
from rtree.trees.statistics import NodeStatistics

Panels = Callable[[int], Part]

# In points.
BAR_LENGTH, BAR_THICKNESS, NAME_WIDTH = 32.0, 6.5, 76.0
PLOT_WIDTH, BOX_WIDTH = 30.0, 16.0
MOST_BARS = 8


def with_titles(panels: Panels, title: Callable[[int], str]) -> Panels:
    typesetter = Typesetter(SMALL_TEXT)
    return lambda node: VStack(Space(0, SPACE), typesetter.label([title(node)]), panels(node))


def bar_panels(statistics: NodeStatistics, classes: Sequence[str]) -> Panels:
    """Return a function from a node to bars of its class shares: the largest, if many."""
    typesetter, used = Typesetter(SMALL_TEXT), np.flatnonzero(statistics.class_weights[0])

    def panel(node: int) -> Part:
        shares, shown = statistics.probabilities[node], used
        if len(used) > MOST_BARS:
            largest = np.argsort(-shares, kind="stable")[: MOST_BARS - 1]
            shown = np.sort(largest[shares[largest] > 0])
        bars = [(classes[k], shares[k]) for k in shown.tolist()]
        if rest := np.delete(shares, shown).sum():
            bars.append(("(others)", rest))
        texts = (wrapped(name, FONT_SIZE * SMALL_TEXT, NAME_WIDTH, 1) for name, _ in bars)
        names = [typesetter.label([text], colour=canvas.MUTED) for text in texts]
        width = max(name.width for name in names)
        rows = [
            HStack(Space(width - name.width), name, Space(SPACE), _bar(share))
            for name, (_, share) in zip(names, bars, strict=True)
        ]
        return VStack(*rows)

    return panel


def _bar(share: float) -> Part:
    lengths = {canvas.MUTED: BAR_LENGTH * share, canvas.GRID: BAR_LENGTH * (1 - share)}
    return HStack(
        *(
            Box(Space(), length, BAR_THICKNESS, {"facecolor": fill, "linewidth": 0}, rounding=0)
            for fill, length in lengths.items()
            if length > 0
        )
    )


def box_panels(boxes: Floats) -> Panels:
    """Return a function from a node to its box plot, ``boxes[node]``. All share one scale."""
    low, high = boxes.min(), boxes.max()
    locator, typesetter = MaxNLocator(3), Typesetter(SMALL_TEXT)
    ticks = np.asarray(locator.tick_values(low, high) if high > low else [low])
    low, high = min(low, ticks[0]), max(high, ticks[-1])
    texts = in_one_notation(ticks, 15)
    labels = [typesetter.label([text], colour=canvas.MUTED) for text in texts]

    def heights(values: Floats) -> list[float]:
        shares = (values - low) / (high - low) if high > low else np.full(len(values), 0.5)
        return list(HEIGHT * shares)

    axis = list(zip(heights(ticks), labels, strict=True))
    return lambda node: _BoxPlot(heights(boxes[node]), axis)


class _BoxPlot:
    def __init__(self, heights: list[float], axis: list[tuple[float, Label]]) -> None:
        self.heights, self.axis = heights, axis
        self.width = PLOT_WIDTH + SPACE + max(label.width for _, label in axis)
        self.height = HEIGHT + axis[0][1].height

    def add_to(self, sketch: Sketch, x: float, top: float) -> None:
        right, bottom = x + self.width / 2, top + (self.height + HEIGHT) / 2
        left, centre = right - PLOT_WIDTH, right - PLOT_WIDTH / 2

        for height, label in self.axis:
            y = bottom - height
            sketch.add_solid_line([(left, y), (right, y)], 0.7, canvas.GRID)
            label.add_to(sketch, left - SPACE - label.width / 2, y - label.height / 2)
        lowest, low, median, high, highest = (bottom - height for height in self.heights)
        sketch.add_solid_line([(centre, lowest), (centre, highest)], 0.7, canvas.INK)
        for y in (lowest, highest):
            cap = [(centre - BOX_WIDTH / 4, y), (centre + BOX_WIDTH / 4, y)]
            sketch.add_solid_line(cap, 0.7, canvas.INK)
        style = {"facecolor": canvas.tint(canvas.BLUE, 0.35), "edgecolor": canvas.INK}
        sketch.add_box(centre, high, BOX_WIDTH, low - high, 0, linewidth=0.6, **style)
        sketch.add_box(centre, median - 0.7, BOX_WIDTH, 1.4, 0, facecolor=canvas.INK, linewidth=0)
