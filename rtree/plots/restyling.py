"""Apply R's graphical parameters to what a plot has drawn."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import same_color

from rtree.base.arguments import check_choice, check_count, check_flag, check_number
from rtree.plots.canvas import finish, plain
from rtree.plots.line_style import axis_limits, current_axes, line_type
from rtree.plots.parameters import COMPANION
from rtree.plots.r_colours import is_several, r_colour

# R's symbols 0 to 25. Those from 15 on are filled.
SYMBOLS = "so^+xDvXP*o*sXs" + "so^Doo" + "osD^v"
FIRST_FILLED = 15


@contextmanager
def restyling(given: dict[str, Any], ax: Any) -> Iterator[Any]:
    """Yield where to draw, if that is known, and then restyle whatever was drawn."""
    if check_flag("add", given.get("add", False)):
        ax = current_axes(ax)
    marks, figures = mark_styles(given), set(plt.get_fignums())
    panels = [own for own in np.ravel(np.array(ax, object)) if isinstance(own, Axes)]
    before = {child for panel in panels for child in panel.get_children()}
    yield ax
    if ax is None and (new := set(plt.get_fignums()) - figures):
        axes = plt.figure(min(new)).axes
        panels = [own for own in axes if own.get_label() != "<colorbar>"]
    for panel in panels:
        _restyle_marks(panel, before, marks)
        _restyle_axes(panel, given, panel is panels[0])
        finish(panel)


def symbol(pch: object) -> dict[str, Any]:
    """Return the properties of a line that draw R's symbol: a number or a character."""
    if isinstance(pch, str) and len(pch) == 1 and (pch.isalnum() or pch in "+*."):
        return {"marker": f"$\\mathrm{{{pch}}}$" if pch.isalnum() else pch}
    number = check_count("pch", pch, 0, len(SYMBOLS) - 1)
    fill = "full" if number >= FIRST_FILLED else "none"
    return {"marker": SYMBOLS[number], "fillstyle": fill, "markeredgewidth": 1}


def mark_styles(given: dict[str, Any]) -> dict[str, list[dict[str, Any]]]:
    """Return each parameter's values as properties. Curves take them in turn."""
    readers: dict[str, Any] = {
        "col": lambda value: {"color": r_colour("col", value)},
        "lty": lambda value: {"linestyle": line_type(value)},
        "lwd": lambda value: {"linewidth": 1.2 * check_number("lwd", value, 0)},
        "pch": symbol,
        "cex": lambda value: {"markersize": 6 * check_number("cex", value, 0, 20)},
    }
    return {
        name: list(map(read, given[name] if is_several(given[name]) else [given[name]]))
        for name, read in readers.items()
        if name in given
    }


def _restyle_marks(ax: Axes, before: set[Any], marks: dict[str, list[dict[str, Any]]]) -> None:
    # Reference lines span the Axes, and so have another transform.
    lines = [own for own in ax.lines if own not in before and own.get_transform() == ax.transData]
    curves = [own for own in lines if own.get_gid() != COMPANION]
    legend = ax.get_legend()
    others: list[Any] = [own for own in (*lines, *ax.collections) if own.get_gid() == COMPANION]
    others += [own for own in (legend.legend_handles if legend else ()) if own is not None]
    followers = [[own for own in others if _follows(own, curve)] for curve in curves]
    for name, styles in marks.items():
        for curve, own, style in zip(curves, followers, cycle(styles)):
            has_line = curve.get_linestyle() != "None"
            has_dots = curve.get_marker() not in ("", "None")
            if name == "col" or (has_line if name in ("lty", "lwd") else has_dots):
                for part in (curve, *(o for o in own if name == "col" or o.get_gid() != COMPANION)):
                    part.set(**style)
    for bar, style in zip(ax.patches, cycle(marks.get("col", ()))):
        if bar not in before:
            bar.set(**style)


def _follows(part: Any, curve: Any) -> bool:
    """Say whether a companion, or a key in the legend, belongs to a curve."""
    if part.get_gid() != COMPANION and part.get_linestyle() != curve.get_linestyle():
        return False
    colour = part.get_color() if hasattr(part, "get_color") else part.get_facecolor()
    colour = colour if isinstance(colour, str) else tuple(np.ravel(colour)[:3])
    return same_color(colour, curve.get_color())


def _restyle_axes(ax: Axes, given: dict[str, Any], is_first: bool) -> None:
    if "main" in given and is_first:
        ax.set_title(plain(given["main"]))
    for name in ("x", "y"):
        if f"{name}lab" in given:
            ax.set(**{f"{name}label": plain(given[f"{name}lab"])})
        if f"{name}lim" in given:
            is_log = getattr(ax, f"get_{name}scale")() == "log"
            ax.set(**{f"{name}lim": axis_limits(f"{name}lim", given[f"{name}lim"], is_log)})
    texts = {"cex_main": [ax.title], "cex_lab": [ax.xaxis.label, ax.yaxis.label]}
    texts["cex_axis"] = [*ax.get_xticklabels(), *ax.get_yticklabels()]
    for name in texts.keys() & given.keys():
        for text in texts[name]:
            text.set_fontsize(float(text.get_fontsize()) * check_number(name, given[name], 0.1, 10))
    if check_count("las", given.get("las", 0), 0, 3) >= 2:
        ax.tick_params(axis="x", labelrotation=90)
    if "bty" in given:
        box = check_choice("bty", given["bty"], ("o", "l", "n"))
        ax.spines[["top", "right"]].set_visible(box == "o")
