"""The fills that rpart.plot's `box_palette` gives to the nodes, and their key."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.colors import hsv_to_rgb, to_hex, to_rgb

from rtree.base.arrays import Floats
from rtree.base.errors import ArgumentError
from rtree.base.messages import listing, suggest
from rtree.plots import canvas
from rtree.plots.r_colours import is_several, r_colour, r_colours
from rtree.plots.tree_key import Ramp
from rtree.plots.tree_view import TreeView

STEPS = np.linspace(0, 1, 9)
SHORT_NAMES = {
    "Gy": "Greys",
    "Gn": "Greens",
    "Bu": "Blues",
    "Bn": "Browns",
    "Or": "Oranges",
    "Rd": "Reds",
    "Pu": "Purples",
}
# The hues of "auto", by the number of classes.
AUTO = {3: "Rd Gy Gn", 4: "Rd Or Gy Gn", 5: "Rd Or Gy Bu Gn", 6: "Rd Or Pu Gy Bu Gn"}
BREWER = "PuBuGn YlGn YlGnBu YlOrBr YlOrRd"
# Shades paler than this one would not show which class they stand for.
PALEST_FOR_A_CLASS = 2

Shades = list[str]


def palette_fills(
    view: TreeView, palette: Any, threshold: float | None, value_texts: list[str]
) -> tuple[list[str], list[Ramp]]:
    """Return each node's fill and the key, in which `value_texts` spell the nodes' values."""
    n_classes = len(view.classes)
    if isinstance(palette, str) and palette.removeprefix("-").casefold() == "auto":
        if n_classes > 2:
            return _by_class(view, _auto_shades(view)[:: -1 if palette[0] == "-" else 1])
        palette = palette[:-4] + ("BuGn" if n_classes == 2 else "Blues")
    if isinstance(palette, Mapping):
        return _by_class(view, _for_each_class(view, palette))
    if is_several(palette):
        palette = list(palette)
        if n_classes > 2 or any(is_several(each) or _named(each) for each in palette):
            return _by_class(view, _for_each_class(view, palette))
    halves = _named(palette) or [_colours(palette)]
    if halves == [["none"]]:
        return ["none"] * view.tree.n_nodes, []
    if n_classes > 2:
        shades = [shade for half in halves for shade in half]
        fills = _by_rank(view.own_probabilities, shades)
        return fills, [Ramp("less certain", _sample(shades), "more")] * (len(shades) > 1)
    return _by_value(view, halves, threshold, value_texts)


def _by_value(
    view: TreeView, halves: list[Shades], threshold: float | None, value_texts: list[str]
) -> tuple[list[str], list[Ramp]]:
    """Shade by the fitted value, or by the probability of one of two classes."""
    values, is_two = view.statistics.value, len(view.classes) == 2
    if is_two:
        assert view.positive is not None
        values = view.statistics.probabilities[:, view.positive]
        ends = view.classes[1 - view.positive], view.classes[view.positive]
    else:
        ends = value_texts[values.argmin()], value_texts[values.argmax()]
    if len(halves) == 1:
        sides = np.zeros(len(values), bool)
    elif is_two and threshold is None:  # Under a loss matrix the classes do not part at 0.5.
        sides = view.statistics.value == view.positive
    else:
        sides = values > (np.median(values) if threshold is None else threshold)
    fills = np.empty(len(values), object)
    for side, shades in enumerate(halves):
        fills[sides == side] = _by_rank(values[sides == side], shades)
    key = Ramp(ends[0], [shade for half in halves for shade in _sample(half)], ends[1])
    return fills.tolist(), [key] * (len(set(fills)) > 1)


def _by_class(view: TreeView, shades: list[Shades]) -> tuple[list[str], list[Ramp]]:
    """Give each class its own shades, the last for the nodes that are surest of it."""
    predicted, own = view.predicted, view.own_probabilities
    fills, ramps = np.empty(len(own), object), []
    for code in np.unique(predicted).tolist():
        fills[predicted == code] = _by_rank(own[predicted == code], shades[code])
        ramps.append(Ramp("", _sample(shades[code]), view.classes[code]))
    return fills.tolist(), ramps


def _by_rank(values: Floats, shades: Shades) -> list[str]:
    """Return a shade for each value, cutting at quantiles into as many groups as shades."""
    if not len(values):
        return []
    cuts = np.quantile(values / 2, np.arange(1, len(shades)) / len(shades))  # halves can't overflow
    return [shades[at] for at in np.searchsorted(cuts, values / 2, side="right")]


def _sample(shades: Shades) -> Shades:
    places = np.linspace(0, len(shades) - 1, min(len(shades), 5))
    return [shades[round(at)] for at in places]


def _auto_shades(view: TreeView) -> list[Shades]:
    if names := AUTO.get(len(view.classes)):
        return [_class_shades(name) for name in names.split()]
    drawn = np.unique(view.predicted).tolist()
    coloured = [*drawn, *sorted(set(range(len(view.classes))).difference(drawn))]
    hues = dict(zip(coloured, canvas.colours(len(coloured)), strict=True))
    return [[canvas.tint(hues[code], s) for s in (0.4, 0.5, 0.6)] for code in sorted(hues)]


def _for_each_class(view: TreeView, palettes: Any) -> list[Shades]:
    if not view.classes:
        raise ArgumentError(
            "box_palette has a palette for each class, but this is a regression tree. "
            'Give one palette, such as "Blues", or a list of colours.'
        )
    if isinstance(palettes, Mapping):
        if missing := [name for name in view.classes if name not in palettes]:
            raise ArgumentError(f"box_palette has no colour for {listing(missing)}.")
        palettes = [palettes[name] for name in view.classes]
    if len(palettes) == 1:
        palettes = palettes * len(view.classes)
    if len(palettes) < len(view.classes):
        raise ArgumentError(
            f"box_palette needs a colour or palette for each of the {len(view.classes)} classes "
            f"({listing(view.classes)}), but has {len(palettes)}."
        )
    return [_class_shades(palette) for palette in palettes]


def _class_shades(palette: Any) -> Shades:
    halves = _named(palette)
    if halves is None:
        return _colours(palette)
    palest = min(halves[0], key=lambda shade: -sum(to_rgb(shade)))
    if len(halves) == 1 and palest == halves[0][0]:
        return halves[0][PALEST_FOR_A_CLASS:]
    return [shade for half in halves for shade in half]


def _colours(palette: Any) -> Shades:
    if not isinstance(palette, str):
        return r_colours("box_palette", palette)
    try:
        return [r_colour("box_palette", palette)]
    except ArgumentError:
        known = [*SHORT_NAMES.values(), "auto", "GnBu", "RdYlGn", "GnYlRd", "BlGnYl", "YlGnBl"]
        raise ArgumentError(
            f"box_palette has {palette!r}, which is neither a colour nor a palette such as "
            f'"auto", "Blues", "GnBu" or "RdYlGn".{suggest(palette, known)}'
        ) from None


def _named(name: object) -> list[Shades] | None:
    """Return a predefined palette, as two halves if it diverges, or None if there is none."""
    if not isinstance(name, str):
        return None
    halves = _predefined().get(name.removeprefix("-").casefold())
    return [half[::-1] for half in halves[::-1]] if halves and name[0] == "-" else halves


def _paler_half(colormap: str) -> Shades:
    return [to_hex(mpl.colormaps[colormap](step / 2)) for step in STEPS]


@cache
def _predefined() -> dict[str, list[Shades]]:
    darkest = {"Greys": "#999999", "Browns": "#d98657", "Purples": "#ff9aff"}
    hues = {
        short: [canvas.tint(darkest[name], step) for step in STEPS]
        if name in darkest
        else _paler_half(name)
        for short, name in SHORT_NAMES.items()
    }
    palettes = {name: [hues[short]] for short in hues for name in (short, SHORT_NAMES[short])}
    # The palest shades of two hues could not be told apart.
    palettes |= {a + b: [hues[a][:1:-1], hues[b][2:]] for a in hues for b in hues}
    traffic = [to_hex(tuple(hsv_to_rgb((0.36 * step, 0.55, 1)))) for step in STEPS]
    viridis = [to_hex(mpl.colormaps["viridis"](0.47 + 0.53 * step)) for step in STEPS]
    palettes |= {"RdYlGn": [traffic], "GnYlRd": [traffic[::-1]], "Grays": [hues["Gy"]]}
    palettes |= {"BlGnYl": [viridis], "YlGnBl": [viridis[::-1]]}
    # rattle takes ColorBrewer's names. Their darker halves would hide the text.
    palettes |= {name: [_paler_half(name)] for name in BREWER.split()}
    return {name.casefold(): halves for name, halves in palettes.items()}
