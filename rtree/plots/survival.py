"""Kaplan-Meier curves: small ones below a tree's leaves, or all on one Axes."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from rtree.base.arguments import check_choice
from rtree.base.arrays import Floats
from rtree.plots import canvas
from rtree.plots.parameters import COMPANION
from rtree.plots.sketch import Sketch, Typesetter
from rtree.plots.tree_parts import Part
from rtree.plots.wrapping import wrapped
from rtree.trees.survival import Curve

# A panel's plotting area and the space around it, in points.
WIDTH, HEIGHT, SPACE = 62.0, 50.0, 2.5
SMALL_TEXT = 0.75
MOST_RULES, MOST_NAMED = 8, 30
LEGEND_FONT_SIZE, LEGEND_WIDTH, LEGEND_ROWS = 8.0, 190.0, 15
SCALES: dict[str, tuple[str, Callable[[Floats], Floats]]] = {
    "S": ("share without the event", lambda shares: shares),
    "event": ("share with the event", lambda shares: 1 - shares),
    "pct": ("% without the event", lambda shares: 100 * shares),
    "cumhaz": ("cumulative hazard", lambda shares: -np.log(np.where(shares > 0, shares, np.nan))),
}


def curve_panels(curve_of: Callable[[int], Curve]) -> Callable[[int], Part]:
    """Return a function from a node to a panel of its curve. All share the root's time axis."""
    span, typesetter = _span(curve_of(0)), Typesetter(SMALL_TEXT)
    return lambda node: _Panel(curve_of(node), span, typesetter)


def plot_curves(
    curves: Sequence[Curve],
    names: Sequence[str],
    rules: Sequence[str],
    time_name: str,
    main: str | None,
    ax: Axes | None,
) -> Axes:
    """Draw the curves of leaves together. The more curves, the briefer the legend."""
    ax, count = canvas.new_axes(ax, (8.4, 4.6)), len(curves)
    used = len(ax.lines)
    colours = canvas.colours(used + count)[used:] if count <= MOST_NAMED else [canvas.BLUE] * count
    start = min(_span(curve)[0] for curve in curves)
    lines = [
        ax.step(*_corners(curve, start), where="post", color=colour, label=name)[0]
        for curve, colour, name in zip(curves, colours, names, strict=True)
    ]
    labels = list(names)
    if count <= MOST_RULES:
        rules = [wrapped(rule, LEGEND_FONT_SIZE, LEGEND_WIDTH, 2) for rule in rules]
        labels = [f"{name}\n{rule}".strip() for name, rule in zip(names, rules, strict=True)]
    elif count > MOST_NAMED:
        for line in lines:
            line.set(linewidth=0.7, alpha=0.5)
        lines, labels = lines[:1], [f"each of {count:,} leaves"]
    if any(labels):
        ax.legend(
            lines,
            map(canvas.plain, labels),
            loc="upper left",
            bbox_to_anchor=(1, 1),
            ncols=1 + (len(labels) > LEGEND_ROWS),
            fontsize=LEGEND_FONT_SIZE,
            frameon=False,
        )
    ax.set(xlabel=canvas.plain(time_name), ylabel="share without the event", ylim=(-0.02, 1.02))
    ax.set_xlim(left=start)
    ax.grid(axis="y", color=canvas.GRID)
    return canvas.finish(canvas.titled(ax, main))


def plot_groups(
    curves: Sequence[Curve],
    names: Sequence[str],
    bands: Sequence[tuple[Curve, Curve]] | None,
    marks: Sequence[Floats] | None,
    fun: str | None,
    time_name: str,
    ax: Axes | None,
) -> Axes:
    """Draw the curves of groups, with any limits and any times of censoring."""
    ax = plot_curves(curves, names, [""] * len(curves), time_name, None, ax)
    start, (label, scale) = ax.get_xlim()[0], SCALES[check_choice("fun", fun or "S", SCALES)]
    for at, line in enumerate(list(ax.lines)[-len(curves) :]):
        style: dict[str, Any] = {"color": line.get_color(), "gid": COMPANION}
        line.set_ydata(scale(np.asarray(line.get_ydata())))
        if bands:
            (times, low), (_, high) = (_corners(own, start) for own in bands[at])
            ax.fill_between(times, scale(low), scale(high), step="post", alpha=0.15, lw=0, **style)
        if marks:
            ax.plot(marks[at], scale(curves[at].at(marks[at])), "|", markersize=5, **style)
    if fun in ("cumhaz", "pct"):
        ax.relim()
        ax.autoscale(axis="y")
    ax.set_ylabel(label)
    return ax


def _span(curve: Curve) -> tuple[float, float]:
    start = min(curve.times.min(initial=0), curve.end)
    return start, curve.end if curve.end > start else start + 1


def _corners(curve: Curve, start: float) -> tuple[Floats, Floats]:
    """Return where each step begins, and where the last one ends."""
    survival = np.append(1.0, curve.survival)
    times = np.concatenate([[start], curve.times, [max(curve.end, start)]])
    return times, np.append(survival, survival[-1])


class _Panel:
    def __init__(self, curve: Curve, span: tuple[float, float], typesetter: Typesetter) -> None:
        self.curve, self.span = curve, span
        ticks = np.array(MaxNLocator(3).tick_values(*span))
        ticks = ticks[(ticks >= span[0]) & (ticks <= span[1])]
        self.times, self.shares = (
            {at: typesetter.label([f"{at:g}"], colour=canvas.MUTED) for at in values}
            for values in ((ticks[0], ticks[-1]), (0, 0.5, 1))
        )
        half = self.shares[0.5]
        beyond = max(label.width / 2 for label in self.times.values())
        self.width = WIDTH + 2 * max(half.width + SPACE, beyond)
        self.height = HEIGHT + 2 * SPACE + 1.5 * half.height

    def add_to(self, sketch: Sketch, x: float, top: float) -> None:
        left, right, (start, end) = x - WIDTH / 2, x + WIDTH / 2, self.span
        bottom = top + SPACE + self.shares[1].height / 2 + HEIGHT

        for share, label in self.shares.items():
            y = bottom - HEIGHT * share
            sketch.add_solid_line([(left, y), (right, y)], 0.6, canvas.GRID)
            label.add_to(sketch, left - SPACE - label.width / 2, y - label.height / 2)
        axes = [(left, bottom - HEIGHT), (left, bottom), (right, bottom)]
        sketch.add_solid_line(axes, 0.6, canvas.MUTED)
        for time, label in self.times.items():
            tick = left + WIDTH * (time - start) / (end - start)
            sketch.add_solid_line([(tick, bottom), (tick, bottom + SPACE)], 0.6, canvas.MUTED)
            label.add_to(sketch, tick, bottom + SPACE)
        times, survival = _corners(self.curve, start)
        across = np.round(WIDTH * (times - start) / (end - start), 1)
        # Steps that lie closer than can be seen are drawn as one.
        seen = np.append(np.diff(across) > 0, True)
        across, down = np.repeat(left + across[seen], 2), np.repeat(survival[seen], 2)
        down = bottom - HEIGHT * np.append(1.0, down[:-1])
        points = list(zip(across.tolist(), down.tolist(), strict=True))
        sketch.add_solid_line(points, 1.3, canvas.BLUE)
