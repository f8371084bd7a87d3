"""The key below a drawn tree."""

from typing import NamedTuple

from rtree.plots import canvas
from rtree.plots.sketch import LINE_HEIGHT, Sketch, Typesetter
from rtree.plots.tree_parts import PADDING, Box, HStack, Part, Space, VStack
from rtree.plots.wrapping import wrap_characters

SWATCH = 10.0
KEY_SPACE = 14.0
MEANING_WIDTH, ENTRY_WIDTH = 60, 30


class Ramp(NamedTuple):
    """An entry of the key: shades, with words before and after them."""

    before: str
    shades: list[str]
    after: str


def add_key(
    sketch: Sketch, meanings: list[str], ramps: list[Ramp], size: float, least: float
) -> None:
    """Below the drawing, add a box that names its own lines, and beside it the shades.

    The key keeps to the width of the drawing, or to `least` if that is more.
    """
    drawing, typesetter = sketch.extent, Typesetter(size)
    heading, *details = (wrap_characters(meaning, MEANING_WIDTH) for meaning in meanings)
    words = VStack(
        typesetter.label(heading, bold=True, colour=canvas.MUTED),
        typesetter.label([line for lines in details for line in lines], colour=canvas.MUTED),
    )
    sample = Box.around(words, facecolor="white", edgecolor="#9a9a9a", linewidth=0.5)
    entries = [_entry(ramp, typesetter, size) for ramp in ramps]
    rows = _flow(entries, max(drawing.width, least) - sample.width)
    width = max(row.width for row in rows)
    lines = [
        part for row in rows for part in (Space(0, PADDING), HStack(row, Space(width - row.width)))
    ]
    key = HStack(sample, VStack(*lines[1:]))
    key.add_to(sketch, (drawing.x0 + drawing.x1) / 2, drawing.y1 + KEY_SPACE)


def _entry(ramp: Ramp, typesetter: Typesetter, size: float) -> Part:
    before, after = (
        typesetter.label([" ".join(wrap_characters(text, ENTRY_WIDTH))] if text else [])
        for text in (ramp.before, ramp.after)
    )
    swatches = [
        Box(Space(), SWATCH * size, LINE_HEIGHT * size, {"facecolor": shade, "linewidth": 0})
        for shade in ramp.shades
    ]
    return HStack(Space(KEY_SPACE), before, Space(PADDING), *swatches, Space(PADDING), after)


def _flow(entries: list[Part], width: float) -> list[HStack]:
    rows: list[list[Part]] = [[]]
    for entry in entries:
        if rows[-1] and sum(each.width for each in [*rows[-1], entry]) > width:
            rows.append([])
        rows[-1].append(entry)
    return [HStack(Space(), *row) for row in rows]
