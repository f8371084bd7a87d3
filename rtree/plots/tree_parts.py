"""The parts that a drawn tree is put together from. Lengths are in points."""

from typing import Any, NamedTuple, Protocol

from rtree.plots.sketch import Sketch

PADDING = 3.0
SHADOW_OFFSET = 2.2


class Part(Protocol):
    """Anything that knows its size and can add itself to a sketch, as a `Label` does."""

    @property
    def width(self) -> float: ...

    @property
    def height(self) -> float: ...

    def add_to(self, sketch: Sketch, x: float, top: float) -> None:
        """Draw with the top centre at (`x`, `top`)."""


class Space(NamedTuple):
    width: float = 0.0
    height: float = 0.0

    def add_to(self, sketch: Sketch, x: float, top: float) -> None:
        pass


class VStack:
    """Parts below each other."""

    def __init__(self, *parts: Part) -> None:
        self.parts = parts
        self.width = max(part.width for part in parts)
        self.height = sum(part.height for part in parts)

    def add_to(self, sketch: Sketch, x: float, top: float) -> None:
        for part in self.parts:
            part.add_to(sketch, x, top)
            top += part.height


class HStack:
    """Parts beside each other."""

    def __init__(self, *parts: Part) -> None:
        self.parts = parts
        self.width = sum(part.width for part in parts)
        self.height = max(part.height for part in parts)

    def add_to(self, sketch: Sketch, x: float, top: float) -> None:
        left = x - self.width / 2
        for part in self.parts:
            part.add_to(sketch, left + part.width / 2, top + (self.height - part.height) / 2)
            left += part.width


class Box(NamedTuple):
    """A part in the middle of a box, which is drawn in matplotlib's `style` for a patch."""

    content: Part
    width: float
    height: float
    style: dict[str, Any]
    rounding: float | None = None
    shadow: str | None = None

    @classmethod
    def around(
        cls, content: Part, across: float = PADDING, down: float = PADDING, **style: Any
    ) -> "Box":
        return cls(content, content.width + 2 * across, content.height + 2 * down, style)

    def add_to(self, sketch: Sketch, x: float, top: float) -> None:
        rounding = min(4, self.height / 8) if self.rounding is None else self.rounding
        shape = self.width, self.height, min(rounding, self.width / 2, self.height / 2)
        if self.shadow is not None:
            corner = x + SHADOW_OFFSET, top + SHADOW_OFFSET
            sketch.add_box(*corner, *shape, facecolor=self.shadow, linewidth=0)
        sketch.add_box(x, top, *shape, **self.style)
        self.content.add_to(sketch, x, top + (self.height - self.content.height) / 2)
