"""The effects of a linear model's coefficients."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from rtree.base.arrays import Floats
from rtree.base.errors import ArgumentError
from rtree.plots.canvas import BLUE, GRID, MUTED, finish, inches_for, new_axes, plain

PALE = "#a8a8a8"
Z_95 = 1.959963984540054
MOST_EFFECTS = 30


def plot_effects(
    names: Sequence[str],
    estimates: Floats,
    errors: Floats,
    spreads: Floats,
    scale: str,
    ax: Axes | None,
) -> Axes:
    """Draw each coefficient times its column's spread, so that unlike units can be compared."""
    if not names:
        raise ArgumentError('The model has no coefficients to draw. Try which="residuals".')
    with np.errstate(all="ignore"):
        clearest = np.argsort(-np.abs(estimates / errors), kind="stable")[:MOST_EFFECTS]
        effects, margins = estimates * spreads, Z_95 * errors * spreads
    is_clear = np.abs(effects) > margins
    shown = clearest[np.lexsort((effects[clearest], is_clear[clearest]))]
    effects, margins, is_clear = effects[shown], margins[shown], is_clear[shown]
    heights = np.arange(len(shown))
    width = max(8, 6.6 + inches_for(names[at] for at in shown))
    ax = new_axes(ax, (width, 1.9 + 0.24 * len(shown)))
    ax.axvline(0, color=MUTED, linewidth=0.8)
    for rows, colour, verb in ((is_clear, BLUE, "excludes"), (~is_clear, PALE, "includes")):
        if rows.any():
            label = f"95% interval {verb} 0"
            ax.errorbar(
                effects[rows], heights[rows], None, margins[rows], "o", c=colour, label=label
            )
    if is_clear.any() and not is_clear.all():
        # One vague coefficient must not squeeze the clear ones into a line.
        reach = 1.5 * np.max((np.abs(effects) + margins)[is_clear])
        ax.set_xlim(*np.clip(ax.get_xlim(), -reach, reach))
        for side, marker in ((-1, "<"), (1, ">")):
            beyond = heights[side * effects > reach]
            ax.plot(np.full(len(beyond), side * reach), beyond, marker, c=PALE, clip_on=False)
    units = ["" if spreads[at] == 1 else f" (per {spreads[at]:.3g})" for at in shown]
    ax.set_yticks(heights, [plain(names[at]) + unit for at, unit in zip(shown, units, strict=True)])
    ax.set_ylim(-0.7, len(shown) - 0.3)
    ax.grid(axis="y", color=GRID)
    note = "\n(numbers: per standard deviation)" if any(units) else ""
    ax.set_xlabel(f"Change in {plain(scale)}{note}")
    is_cut = len(shown) < len(names)
    ax.set_ylabel(f"The {len(shown)} clearest of {len(names)} terms" if is_cut else "Term")
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False)
    return finish(ax)
