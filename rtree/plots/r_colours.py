"""Colours as R scripts name them: "gray80", "palegreen3", or a number of R's palette."""

import re
from collections.abc import Iterable
from numbers import Real
from typing import Any, TypeGuard

import numpy as np
from matplotlib.colors import CSS4_COLORS, is_color_like, to_hex, to_rgb

from rtree.base.errors import ArgumentError
from rtree.base.messages import suggest

# R's colours 1 to 8.
NUMBERED = ("#000000", "#df536b", "#61d04f", "#2297e6", "#28e2e5", "#cd0bbc", "#f5c710", "#9e9e9e")
# R's names are the web's, but for these.
NAMED = CSS4_COLORS | {
    "gray": "#bebebe",
    "grey": "#bebebe",
    "green": "#00ff00",
    "maroon": "#b03060",
    "purple": "#a020f0",
    "lightgoldenrod": "#eedd82",
    "lightslateblue": "#8470ff",
    "navyblue": "#000080",
    "violetred": "#d02090",
    "transparent": "none",
}
# "red1" is red at its brightest, and "red2" to "red4" are darker by these factors.
BRIGHTNESS = {"1": 1, "2": 0.932, "3": 0.804, "4": 0.545}


def is_several(value: object) -> TypeGuard[Iterable[Any]]:
    """Tell a list of colours from one, which may be a tuple of red, green and blue."""
    is_rgb = isinstance(value, tuple) and any(isinstance(part, float) for part in value)
    return isinstance(value, Iterable) and not isinstance(value, str) and not is_rgb


def r_colours(argument: str, value: object) -> list[str]:
    """Return one colour or several as hex codes, with "none" for R's 0.

    >>> r_colours("col", ["gray80", "green4", 2, 0])
    ['#cccccc', '#008b00', '#df536b', 'none']
    """
    if not is_several(value):
        return [r_colour(argument, value)]
    if colours := [r_colour(argument, each) for each in value]:
        return colours
    raise ArgumentError(f"{argument} is empty. Give at least one colour.")


def r_colour(argument: str, value: object) -> str:
    if isinstance(value, Real) and float(value).is_integer() and float(value) >= 0:
        return NUMBERED[(int(float(value)) - 1) % len(NUMBERED)] if value else "none"
    name = str(value).replace(" ", "").casefold()
    stem, number = match.groups() if (match := re.fullmatch(r"([a-z]+)(\d+)", name)) else ("", "")
    if isinstance(value, str) and name in NAMED:
        return str(NAMED[name]).lower()
    if stem in ("gray", "grey") and int(number) <= 100:
        return to_hex(str(int(number) / 100))
    if stem in NAMED and number in BRIGHTNESS and (top := max(to_rgb(NAMED[stem]))):
        red, green, blue = np.array(to_rgb(NAMED[stem])) / top * BRIGHTNESS[number]
        return to_hex((red, green, blue))
    if isinstance(value, str | tuple) and is_color_like(value):
        return "none" if name == "none" else to_hex(value, keep_alpha=len(value) in (4, 9))
    raise ArgumentError(f"{argument} has {value!r}, which is not a colour.{suggest(name, NAMED)}")
