"""Text, boxes and lines laid out in points, and drawn to scale on Axes of any size."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PatchCollection
from matplotlib.font_manager import FontProperties
from matplotlib.patches import FancyBboxPatch
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Bbox

from rtree.plots import canvas
from rtree.plots.wrapping import HINTING_ROOM, POINTS_PER_INCH, wrapped

FONT_SIZE = 9.0
LINE_HEIGHT = 1.3 * FONT_SIZE
MARGIN = 8.0
LONGEST_SIDE_IN_INCHES = 100
LARGEST_ENLARGEMENT = 1.4
SMALLEST_FONT_SIZE = 1.0  # matplotlib's own limit


class Label(NamedTuple):
    """Lines of text and the room that they need."""

    text: str
    font: FontProperties
    colour: str
    width: float
    height: float


class Typesetter:
    """Measures labels, each distinct line once."""

    def __init__(self) -> None:
        self._fonts: dict[tuple[bool, bool], FontProperties] = {}
        self._widths: dict[tuple[str, bool], float] = {}

    def label(self, lines: list[str], bold: bool = False, colour: str = canvas.INK) -> Label:
        text = "\n".join(lines)
        style = (bold, canvas.needs_wide_font(text))
        if style not in self._fonts:
            family = canvas.wide_font_families() if style[1] else None
            weight = "bold" if bold else "normal"
            self._fonts[style] = FontProperties(family=family, weight=weight, size=FONT_SIZE)
        font = self._fonts[style]
        for line in lines:
            if (line, bold) not in self._widths:
                width, _, _ = text_to_path.get_text_width_height_descent(line, font, ismath=False)
                self._widths[line, bold] = width * HINTING_ROOM + 1
        width = max((self._widths[line, bold] for line in lines), default=0)
        return Label(text, font, colour, width, LINE_HEIGHT * len(lines))


@dataclass
class Sketch:
    """A drawing whose y grows downwards. Labels and boxes are placed by their top centre."""

    labels: list[tuple[float, float, Label]] = field(default_factory=list)
    boxes: list[FancyBboxPatch] = field(default_factory=list)
    lines: list[tuple[list[tuple[float, float]], float]] = field(default_factory=list)
    _extents: list[Bbox] = field(default_factory=list)

    def add_label(self, x: float, y: float, label: Label) -> None:
        if label.text:
            self.labels.append((x, y, label))
            self._extents.append(
                Bbox.from_bounds(x - label.width / 2, y, label.width, label.height)
            )

    def add_box(self, x: float, y: float, width: float, height: float, **style: Any) -> None:
        corner, rounding = (x - width / 2, y), min(4, height / 8)
        shape = f"round,pad=0,rounding_size={rounding}"
        self.boxes.append(FancyBboxPatch(corner, width, height, boxstyle=shape, **style))
        self._extents.append(Bbox.from_bounds(*corner, width, height))

    def add_line(self, points: list[tuple[float, float]], width: float) -> None:
        self.lines.append((points, width))

    @property
    def extent(self) -> Bbox:
        return Bbox.union(self._extents)

    def scale_on(self, ax: Axes) -> float:
        """Return the size at which the sketch fills `ax`, where 1 is full size."""
        room = ax.get_position(original=True).transformed(ax.figure.transSubfigure)
        pixels_per_point = np.divide(room.size, self.extent.padded(MARGIN).size).min()
        return float(pixels_per_point * POINTS_PER_INCH / ax.figure.dpi)

    def draw(self, ax: Axes | None, title: str | None) -> Axes:
        """Draw at full size on a new figure, or as large as fits on `ax`."""
        extent = self.extent.padded(MARGIN)
        inches = np.array(extent.size) / POINTS_PER_INCH
        inches *= min(1, LONGEST_SIDE_IN_INCHES / inches.max())
        if title is not None and ax is None:
            size = FontProperties(size=rcParams["axes.titlesize"]).get_size_in_points()
            title = wrapped(title, size, inches[0] * POINTS_PER_INCH - 2 * MARGIN)
        title_inches = 0 if title is None else 0.25 * (title.count("\n") + 1) + 0.15
        if ax is None:
            (ax,) = canvas.new_panels(1, (inches[0], inches[1] + title_inches), layout="none")
            ax.set_position((0, 0, 1, inches[1] / (inches[1] + title_inches)))
        ax = canvas.new_axes(ax)
        scale = self.scale_on(ax)
        zoom_out = max(1, scale / LARGEST_ENLARGEMENT)
        extent = extent.expanded(zoom_out, zoom_out)
        ax.set(xlim=(extent.x0, extent.x1), ylim=(extent.y1, extent.y0), aspect="equal")
        ax.set_axis_off()
        self._add_artists(ax, min(scale, 1))
        if title is not None:
            ax.set_title(canvas.plain(title))
        return canvas.finish(ax)

    def _add_artists(self, ax: Axes, thickness: float) -> None:
        paths, widths = [path for path, _ in self.lines], [w * thickness for _, w in self.lines]
        ax.add_collection(
            LineCollection(paths, linewidths=widths, colors="#8c8c8c", joinstyle="round", zorder=1),
            autolim=False,
        )
        boxes = PatchCollection(self.boxes, match_original=True, zorder=2)
        boxes.set_linewidth([box.get_linewidth() * thickness for box in self.boxes])
        ax.add_collection(boxes, autolim=False)
        for x, y, label in self.labels:
            ax.add_artist(_ScaledText(x, y, label))


class _ScaledText(Text):
    """Text that keeps within its room in the sketch, however its Axes are resized."""

    def __init__(self, x: float, y: float, label: Label) -> None:
        super().__init__(
            x,
            y + label.height / 2,
            label.text,
            color=label.colour,
            fontproperties=label.font,
            horizontalalignment="center",
            verticalalignment="center",
            parse_math=False,
            usetex=False,
            clip_on=False,
        )
        self._room = (label.width, label.height)
        self._fitted_to = 0.0

    def draw(self, renderer: Any) -> None:
        self._fit(renderer)
        super().draw(renderer)

    def get_window_extent(self, renderer: Any = None, dpi: Any = None) -> Bbox:
        self._fit(renderer)
        return super().get_window_extent(renderer, dpi)

    def _fit(self, renderer: Any) -> None:
        ax = self.axes
        assert ax is not None
        pixels_per_point = np.abs(np.divide(ax.bbox.size, ax.viewLim.size)).min()
        if pixels_per_point == self._fitted_to:
            return
        self._fitted_to = pixels_per_point
        width, height = (side * pixels_per_point for side in self._room)
        size = FONT_SIZE * pixels_per_point * POINTS_PER_INCH / ax.figure.dpi
        while True:
            self.set_fontsize(max(size, SMALLEST_FONT_SIZE))
            drawn = super().get_window_extent(renderer)
            if size <= SMALLEST_FONT_SIZE or (drawn.width <= width and drawn.height <= height):
                return
            size *= 0.94
