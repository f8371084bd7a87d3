"""What a drawn tree says, and in which colours."""

import math
import textwrap
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.colors import to_hex, to_rgb

from rtree.base.arrays import Floats, Ints
from rtree.frame.schema import Predictor
from rtree.plots import canvas
from rtree.printing.conditions import comparison, spell_levels, spell_subject, spell_terms
from rtree.rcompat.number_format import format_number, signif
from rtree.trees.conditions import Condition, LevelSet
from rtree.trees.statistics import NodeStatistics

NAME_WIDTH = 30
LEVELS_WIDTH = 22
MOST_LINES = 8
# The larger side of a two-way split is not listed if it has more levels than this.
MOST_LEVELS_ON_BOTH_SIDES = 8
MOST_PROBABILITIES = 4
PALEST, DARKEST = 0.10, 0.62  # shares of the full colour; black text must stay readable
RAMP = np.linspace(0, 1, 4)
SIGNS = {"<=": "≤", ">=": "≥", "=": ""}


class Ramp(NamedTuple):
    """An entry of the key: shades, with words before and after them."""

    before: str
    shades: list[str]
    after: str


class Boxes(NamedTuple):
    """Per node a heading, further lines and a fill; and the key that explains them."""

    headings: list[str]
    details: list[list[str]]
    fills: list[str]
    meanings: list[str]  # of the heading and of each further line
    ramps: list[Ramp]

    def numbered(self, numbers: Ints) -> "Boxes":
        """Add a line with each node's number."""
        details = [[*lines, f"#{n}"] for lines, n in zip(self.details, numbers, strict=True)]
        return self._replace(details=details, meanings=[*self.meanings, "node number"])


def class_boxes(
    statistics: NodeStatistics, response: str, classes: Sequence[str], positive: int | None
) -> Boxes:
    """Describe a classification tree. Nodes show the probability of `positive`, if there is one."""
    predicted, probabilities = statistics.value.astype(int), statistics.probabilities
    own = probabilities[np.arange(len(predicted)), predicted]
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
    chance = 1 / max(len(classes), 2)
    certainty = np.clip((own - chance) / (1 - chance), 0, 1)
    return Boxes(
        [classes[code] for code in predicted],
        [[p, share] for p, share in zip(shown, _shares(statistics), strict=True)],
        [_shade(colours[code], sure) for code, sure in zip(predicted, certainty, strict=True)],
        [f"predicted {response}", meaning, "share of rows"],
        [Ramp("", [_shade(colours[c], step) for step in RAMP], classes[c]) for c in drawn]
        + [Ramp("", [], "(darker is more certain)")],
    )


def number_boxes(statistics: NodeStatistics, meaning: str) -> Boxes:
    """Describe a regression tree, whose nodes predict `meaning`."""
    values = statistics.value
    half_spread = values.max() / 2 - values.min() / 2  # the whole can overflow
    heights = (values / 2 - values.min() / 2) / (half_spread or 1)
    texts = _distinct_numbers(values, half_spread)
    ends = texts[values.argmin()], texts[values.argmax()]
    ramp = Ramp(ends[0], [_shade(canvas.BLUE, step) for step in RAMP], ends[1])
    return Boxes(
        texts,
        [[share] for share in _shares(statistics)],
        [_shade(canvas.BLUE, height) for height in heights],
        [meaning, "share of rows"],
        [ramp] if half_spread else [],
    )


def _distinct_numbers(values: Floats, half_spread: float) -> list[str]:
    """Spell numbers to three digits, or more if they all begin alike."""
    shared = math.log10(np.abs(values).max() / 2 / half_spread) if half_spread else 0
    digits = 3 + min(max(int(shared), 0), 12)
    return [format_number(value, digits) for value in signif(values, digits)]


def _shares(statistics: NodeStatistics) -> list[str]:
    shares = statistics.weight / statistics.weight[0]
    return ["<1%" if 0 < s <= 0.005 else ">99%" if 0.995 <= s < 1 else f"{s:.0%}" for s in shares]


def _shade(colour: str, depth: float) -> str:
    strength = PALEST + (DARKEST - PALEST) * depth
    red, green, blue = 1 - strength * (1 - np.array(to_rgb(colour)))
    return to_hex((red, green, blue))


def split_lines(condition: Condition, predictors: Sequence[Predictor]) -> list[str]:
    """Return what a node tests: a variable, or a sum."""
    if isinstance(condition.subject, int):
        return wrap(spell_subject(condition, predictors), NAME_WIDTH)
    return _fill(spell_terms(condition.subject, predictors), "", NAME_WIDTH)


def branch_lines(
    condition: Condition, siblings: list[Condition], predictors: Sequence[Predictor]
) -> list[str]:
    """Return the label of one of the branches `siblings`."""
    if not isinstance(condition, LevelSet) or not condition.codes:
        operator, value = comparison(condition, predictors)
        return [f"{SIGNS.get(operator, operator)} {value}"]
    fewest = min(len(other.codes) for other in siblings if isinstance(other, LevelSet))
    count = len(condition.codes)
    if len(siblings) == 2 and count > max(fewest, MOST_LEVELS_ON_BOTH_SIDES):
        return [f"the other {count}" if fewest else f"all {count}", "levels"]
    return _fill(spell_levels(condition, predictors), ",", LEVELS_WIDTH)


def _fill(items: list[str], separator: str, width: int) -> list[str]:
    """Set items in lines without parting any that fits one, and count those that are left over."""
    lines: list[str] = []
    for at, item in enumerate(items):
        first, *rest = wrap(item + separator * (at < len(items) - 1), width)
        if lines and not rest and len(lines[-1]) + len(first) < width:
            lines[-1] += f" {first}"
        elif len(lines) < MOST_LINES:
            lines += [first, *rest]
        else:
            return [*lines, f"and {len(items) - at} more"]
    return lines


def wrap(text: str, width: int) -> list[str]:
    return textwrap.wrap(text, width, max_lines=MOST_LINES, placeholder="…") or ['""']
