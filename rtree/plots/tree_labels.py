"""What the nodes say in rtree's own picture of a tree, and in which colours."""

import math
from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.plots import canvas
from rtree.plots.tree_key import Ramp
from rtree.plots.tree_style import Style
from rtree.plots.tree_view import TreeView
from rtree.rcompat.number_format import format_number, signif
from rtree.trees.statistics import NodeStatistics

LEVELS_WIDTH = 22
MOST_PROBABILITIES = 4
PALEST, DARKEST = 0.10, 0.62  # shares of the full colour; black text must stay readable
RAMP = np.linspace(0, 1, 4)
# With more colours than this, their palest shades look alike, and only the darker half is used.
MOST_PALE_COLOURS = 5
# Numbers are written out unless that takes more zeros than this.
MOST_ZEROS = 9


class Boxes(NamedTuple):
    """Per node a heading, further lines and a fill; and the key that explains them."""

    headings: list[str]
    details: list[list[str]]
    fills: list[str]
    meanings: list[str]  # of the heading and of each further line
    ramps: list[Ramp]


def own_boxes(view: TreeView, style: Style) -> Boxes:
    boxes = _class_boxes(view) if view.classes else _number_boxes(view.statistics, view.value_name)
    if not style["nn"]:
        return boxes
    details = [[*lines, f"#{n}"] for lines, n in zip(boxes.details, view.numbers, strict=True)]
    return boxes._replace(details=details, meanings=[*boxes.meanings, "node number"])


def _class_boxes(view: TreeView) -> Boxes:
    """Describe a classification tree. Nodes show the probability of `positive`, if there is one."""
    response, classes, positive = view.response, view.classes, view.positive
    predicted, own = view.predicted, view.own_probabilities
    probabilities = view.statistics.probabilities
    if positive is not None:
        meaning = f"P({response} = {classes[positive]})"
        shown = [f"{p:.2f}" for p in probabilities[:, positive]]
    elif len(classes) <= MOST_PROBABILITIES:
        meaning = f"P({', '.join(classes)})"
        shown = [" ".join(f"{p:.2f}".removeprefix("0") for p in row) for row in probabilities]
    else:
        meaning, shown = "its probability", [f"{p:.2f}" for p in own]
    # With many classes, the best colours go to those that are drawn.
    drawn = np.unique(predicted).tolist()
    coloured = list(range(len(classes))) if len(classes) <= len(canvas.PALETTE) else drawn
    if len(classes) == 2 and positive == 0:
        coloured.reverse()
    colours = dict(zip(coloured, canvas.colours(len(coloured)), strict=True))
    least = 0.5 * (len(drawn) > MOST_PALE_COLOURS)
    certainty = least + (1 - least) * _certainty(predicted, own, probabilities)
    ramp = least + (1 - least) * RAMP
    return Boxes(
        [classes[code] for code in predicted],
        [[p, share] for p, share in zip(shown, shares(view.statistics), strict=True)],
        [shade(colours[code], sure) for code, sure in zip(predicted, certainty, strict=True)],
        [f"predicted {response}", meaning, "share of rows"],
        [Ramp("", [shade(colours[c], step) for step in ramp], classes[c]) for c in drawn]
        + [Ramp("", [], "(darker is more certain)")],
    )


def _certainty(predicted: Ints, own: Floats, probabilities: Floats) -> Floats:
    """Place each node's probability of its `own` class between chance, 0, and certainty, 1.

    Under a loss matrix a class is predicted far below chance, so its nodes are compared instead.
    """
    chance = 1 / max(probabilities.shape[1], 2)
    certainty = np.clip((own - chance) / (1 - chance), 0, 1)
    if (own < probabilities.max(axis=1) - 1e-9).any():
        for code in np.unique(predicted):
            of_class = own[predicted == code]
            spread = np.ptp(of_class)
            certainty[predicted == code] = (of_class - of_class.min()) / spread if spread else 0.5
    return certainty


def _number_boxes(statistics: NodeStatistics, meaning: str) -> Boxes:
    """Describe a regression tree, whose nodes predict `meaning`."""
    values = statistics.value
    half_spread = values.max() / 2 - values.min() / 2  # the whole can overflow
    heights = (values / 2 - values.min() / 2) / (half_spread or 1)
    texts = _distinct_numbers(values, half_spread)
    ends = texts[values.argmin()], texts[values.argmax()]
    ramp = Ramp(ends[0], [shade(canvas.BLUE, step) for step in RAMP], ends[1])
    return Boxes(
        texts,
        [[share] for share in shares(statistics)],
        [shade(canvas.BLUE, height) for height in heights],
        [meaning, "share of rows"],
        [ramp] if half_spread else [],
    )


def _distinct_numbers(values: Floats, half_spread: float) -> list[str]:
    """Spell numbers to three digits, or more if they all begin alike."""
    shared = math.log10(np.abs(values).max() / 2 / half_spread) if half_spread else 0
    digits = 3 + min(max(int(shared), 0), 12)
    return in_one_notation(signif(values, digits), digits)


def in_one_notation(values: Floats, digits: int) -> list[str]:
    """Spell numbers as R's `format` does each, but with an exponent on all of them or on none.

    >>> in_one_notation(np.array([5e5, 108e3]), 3), in_one_notation(np.array([5e15, 108e3]), 3)
    (['500000', '108000'], ['5e+15', '1.08e+05'])
    """
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    largest = sizes.max(initial=0)
    if largest >= 10.0 ** (digits + MOST_ZEROS) or 0 < largest < 10.0**-MOST_ZEROS:
        texts = [np.format_float_scientific(v, digits - 1, trim="-") for v in values]
        return [
            text.replace(".e", "e") if value else "0"
            for text, value in zip(texts, values, strict=True)
        ]
    # What is left of a sum that should be 0 would take a line of zeros.
    values = np.where(np.abs(values) < largest * 1e-15, 0, values)
    return [_written_out(format_number(value, digits), value) for value in values.tolist()]


def _written_out(text: str, value: float) -> str:
    if "e" not in text:
        return text
    return f"{value:.0f}" if abs(value) >= 1 else np.format_float_positional(float(text))


def shares(statistics: NodeStatistics) -> list[str]:
    parts = statistics.weight / statistics.weight[0]
    return ["<1%" if 0 < s <= 0.005 else ">99%" if 0.995 <= s < 1 else f"{s:.0%}" for s in parts]


def shade(colour: str, depth: float) -> str:
    return canvas.tint(colour, PALEST + (DARKEST - PALEST) * depth)
