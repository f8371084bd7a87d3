"""Text, boxes and lines laid out in points, and drawn to scale on Axes of any size."""

import math
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from matplotlib import rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PatchCollection
from matplotlib.font_manager import FontProperties
from matplotlib.patches import BoxStyle, FancyBboxPatch
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Bbox

from rtree.base.arrays import Floats
from rtree.plots import canvas
from rtree.plots.wrapping import HINTING_ROOM, POINTS_PER_INCH, wrapped

FONT_SIZE = 9.0
LINE_HEIGHT = 1.3 * FONT_SIZE
MARGIN = 8.0
LONGEST_SIDE_IN_INCHES = 100
LARGEST_ENLARGEMENT = 1.4
SMALLEST_FONT_SIZE = 1.0  # matplotlib's own limit
NARROWEST_TITLE = 260.0
# Lines keep this far from labels, across and down, and what is left of them is at least so long.
CLEARANCE, SHORTEST_PIECE = (1.5, 0.5), 2.0

Point = tuple[float, float]
Rectangle = tuple[float, float, float, float]  # left, top, right, bottom


class Label(NamedTuple):
    """Lines of text and the room that they need."""

    text: str
    font: FontProperties
    colour: str
    width: float
    height: float

    def add_to(self, sketch: "Sketch", x: float, top: float) -> None:
        sketch.add_label(x, top, self)


class Typesetter:
    """Measures labels, each distinct line once. A `size` of 1 is the usual one."""

    def __init__(self, size: float = 1) -> None:
        self._size = size
        self._width = cache(_line_width)

    def label(
        self,
        lines: list[str],
        bold: bool = False,
        colour: str = canvas.INK,
        size: float = 1,
        italic: bool = False,
    ) -> Label:
        text, size = "\n".join(lines), size * self._size
        font = FontProperties(
            family=canvas.wide_font_families() if canvas.needs_wide_font(text) else None,
            style="italic" if italic else "normal",
            weight="bold" if bold else "normal",
            size=FONT_SIZE * size,
        )
        width = max((self._width(line, font) for line in lines), default=0)
        return Label(text, font, colour, width, LINE_HEIGHT * size * len(lines))


def _line_width(line: str, font: FontProperties) -> float:
    width, _, _ = text_to_path.get_text_width_height_descent(line, font, ismath=False)
    return width * HINTING_ROOM + 1


class Line(NamedTuple):
    points: list[Point]
    width: float
    colour: str
    is_solid: bool = False  # whatever the sketch's dashes


@dataclass
class Sketch:
    """A drawing whose y grows downwards. Labels and boxes are placed by their top centre."""

    labels: list[tuple[float, float, Label]] = field(default_factory=list)
    boxes: list[FancyBboxPatch] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    dashes: tuple[int, ...] = ()  # of the lines
    margin: float = 0.0  # further white space on each side, as a share of the drawing
    label_rooms: list[Rectangle] = field(default_factory=list)
    _other_rooms: list[Rectangle] = field(default_factory=list)

    def add_label(self, x: float, y: float, label: Label) -> None:
        if label.text:
            self.labels.append((x, y, label))
            self.label_rooms.append((x - label.width / 2, y, x + label.width / 2, y + label.height))

    def add_box(
        self, x: float, y: float, width: float, height: float, rounding: float, **style: Any
    ) -> None:
        corner, shape = (x - width / 2, y), BoxStyle.Round(pad=0, rounding_size=rounding)
        self.boxes.append(FancyBboxPatch(corner, width, height, boxstyle=shape, **style))
        self._other_rooms.append((*corner, x + width / 2, y + height))

    def add_line(self, line: Line, around: list[Rectangle]) -> None:
        """Add a line that breaks off where it would cross one of the rectangles."""
        self.lines += [line._replace(points=piece) for piece in _outside(line.points, around)]
        across, down = zip(*line.points, strict=True)
        self._other_rooms.append((min(across), min(down), max(across), max(down)))

    def add_solid_line(self, points: list[Point], width: float, colour: str) -> None:
        self.add_line(Line(points, width, colour, is_solid=True), around=[])

    @property
    def extent(self) -> Bbox:
        rooms = np.array(self.label_rooms + self._other_rooms or [(0, 0, 0, 0)])
        return Bbox([rooms[:, :2].min(axis=0), rooms[:, 2:].max(axis=0)])

    @property
    def _page(self) -> Bbox:
        return self.extent.padded(MARGIN).expanded(1 + 2 * self.margin, 1 + 2 * self.margin)

    def scale_on(self, ax: Axes) -> float:
        """Return the size at which the sketch fills `ax`, where 1 is full size."""
        pixels_per_point = np.divide(_room_of(ax).size, self._page.size).min()
        return float(pixels_per_point * POINTS_PER_INCH / ax.figure.dpi)

    def spare_height_on(self, ax: Axes) -> float:
        """Return how much higher the sketch could be if it filled the width of `ax`."""
        room, page = _room_of(ax), self._page
        return float(page.width * room.height / room.width - page.height)

    def draw(self, ax: Axes | None, title: str | None, title_scale: float, memo: object) -> Axes:
        """Draw at full size on a new figure, or as large as fits on `ax`.

        `title_scale` multiplies the usual size of a title. `memo_on` later returns `memo`.
        """
        font_size = FontProperties(size=rcParams["axes.titlesize"]).get_size_in_points()
        font_size, owns_figure = max(font_size * title_scale, SMALLEST_FONT_SIZE), ax is None
        if ax is None:
            (ax,) = canvas.new_panels(1, (1, 1), layout="none")
            if title is not None:
                room = max(self._inches[0] * POINTS_PER_INCH, NARROWEST_TITLE) - 2 * MARGIN
                title = wrapped(title, font_size, room)
            self._fit_figure(ax, 0 if title is None else title.count("\n") + 1, font_size)
        self._add_artists(canvas.new_axes(ax), memo, owns_figure)
        if title is not None:
            ax.set_title(canvas.plain(title), fontsize=font_size)
        return canvas.finish(ax)

    def replace(self, ax: Axes, memo: object) -> Axes:
        """Remove the last sketch from `ax` and draw this one. Other artists stay."""
        earlier = _last_drawn(ax)
        assert earlier is not None
        for artist in (earlier, *earlier.companions):
            artist.remove()
        # A figure that the user has resized keeps its size.
        owns_figure = earlier.figure_size == tuple(ax.figure.bbox.size)
        if owns_figure:
            self._fit_figure(ax, ax.get_title().count("\n") + 1, float(ax.title.get_fontsize()))
        self._add_artists(ax, memo, owns_figure)
        return canvas.finish(ax)

    @property
    def _inches(self) -> Floats:
        inches = np.array(self._page.size) / POINTS_PER_INCH
        return inches * min(1, LONGEST_SIDE_IN_INCHES / inches.max())

    def _fit_figure(self, ax: Axes, title_lines: int, font_size: float) -> None:
        (width, height), above = self._inches, 0.0
        if title_lines:
            above = 1.5 * font_size * title_lines / POINTS_PER_INCH + 0.15
            titled = ax.figure.bbox.width / ax.figure.dpi if ax.get_title() else 0
            width = max(width, NARROWEST_TITLE / POINTS_PER_INCH, titled)
        ax.figure.figure.set_size_inches(width, height + above)
        ax.set_position((0, 0, 1, height / (height + above)))

    def _add_artists(self, ax: Axes, memo: object, owns_figure: bool) -> None:
        scale = self.scale_on(ax)
        zoom_out, thickness = max(1, scale / LARGEST_ENLARGEMENT), min(scale, 1)
        page = self._page.expanded(zoom_out, zoom_out)
        ax.set(xlim=(page.x0, page.x1), ylim=(page.y1, page.y0), aspect="equal")
        ax.set_axis_off()
        lines = _Lines(
            [line.points for line in self.lines],
            linewidths=[line.width * thickness for line in self.lines] or 0,
            colors=[line.colour for line in self.lines],
            linestyles=[(0, None if line.is_solid else self.dashes) for line in self.lines]
            if self.dashes and self.lines
            else "solid",
            joinstyle="round",
            zorder=1,
        )
        boxes = PatchCollection(self.boxes, match_original=bool(self.boxes), zorder=2)
        boxes.set_linewidth([box.get_linewidth() * thickness for box in self.boxes] or 0)
        ax.add_collection(lines, autolim=False)
        ax.add_collection(boxes, autolim=False)
        texts = [ax.add_artist(_ScaledText(x, y, label)) for x, y, label in self.labels]
        lines.memo, lines.companions = memo, [boxes, *texts]
        lines.figure_size = tuple(ax.figure.bbox.size) if owns_figure else None


def _room_of(ax: Axes) -> Bbox:
    return ax.get_position(original=True).transformed(ax.figure.transSubfigure)


def memo_on(ax: Axes) -> object:
    """Return the `memo` that the last sketch on `ax` was drawn with, or None."""
    drawn = _last_drawn(ax)
    return None if drawn is None else drawn.memo


class _Lines(LineCollection):
    """A sketch's lines, which also keep what it takes to replace the sketch."""

    memo: object
    companions: list[Artist]
    figure_size: tuple[float, ...] | None  # if the figure was made for the sketch


def _last_drawn(ax: Axes) -> _Lines | None:
    return next((each for each in ax.collections[::-1] if isinstance(each, _Lines)), None)


def _outside(points: list[Point], rooms: list[Rectangle]) -> list[list[Point]]:
    """Return the pieces of a line that keep clear of `rooms`."""
    pieces: list[list[Point]] = [[]]
    for start, end in pairwise(points):
        if start == end:
            continue
        hidden = sorted(filter(None, (_crossing(start, end, room) for room in rooms)))
        done = 0.0
        for enters, leaves in [*hidden, (1.0, 1.0)]:
            if enters > done:
                if done > 0 or not pieces[-1]:
                    pieces.append([_along(start, end, done)])
                pieces[-1].append(_along(start, end, enters))
            if leaves > enters:
                pieces.append([])
            done = max(done, leaves)
    return [p for p in pieces if len(p) > 2 or (p and math.dist(*p) > SHORTEST_PIECE)]


def _crossing(start: Point, end: Point, room: Rectangle) -> tuple[float, float] | None:
    """Return how far along a segment, from 0 to 1, it enters and leaves the padded `room`."""
    enters, leaves = 0.0, 1.0
    for axis in (1, 0):
        low, high = room[axis] - CLEARANCE[axis], room[axis + 2] + CLEARANCE[axis]
        if step := end[axis] - start[axis]:
            first, second = (low - start[axis]) / step, (high - start[axis]) / step
            enters, leaves = max(enters, min(first, second)), min(leaves, max(first, second))
        if enters >= leaves or (not step and not low < start[axis] < high):
            return None
    return enters, leaves


def _along(start: Point, end: Point, share: float) -> Point:
    return start[0] + share * (end[0] - start[0]), start[1] + share * (end[1] - start[1])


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
        self._full_size = label.font.get_size_in_points()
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
        size = self._full_size * pixels_per_point * POINTS_PER_INCH / ax.figure.dpi
        while True:
            self.set_fontsize(max(size, SMALLEST_FONT_SIZE))
            drawn = super().get_window_extent(renderer)
            if size <= SMALLEST_FONT_SIZE or (drawn.width <= width and drawn.height <= height):
                return
            size *= 0.94
