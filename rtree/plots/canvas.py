"""What every plot shares: its Axes, its colours, and text that shows as it was typed.

A plot starts with `new_axes`, passes each name or label from the user's data through `plain`, and
ends with ``return finish(ax)``. Nothing here changes matplotlib's global settings.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import product

import matplotlib as mpl
import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import to_hex, to_rgb, to_rgba_array
from matplotlib.text import Text

from rtree.base.arrays import Floats
from rtree.base.errors import ArgumentError
from rtree.plots.wrapping import fit_text, tick_labels

INK = "#222222"
MUTED = "#6b6b6b"
GRID = "#e4e4e4"
# Five of Okabe and Ito's colours, which most colour-blind readers can tell apart, then other hues.
BLUE, ORANGE, GREEN, PINK, YELLOW = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00"
PALETTE = (BLUE, ORANGE, GREEN, PINK, YELLOW, "#7a3fd1", "#707070", "#86c000", "#00cfe0", "#a3002b")

TALLEST_FIGURE = 40  # inches
LONGEST_NAME = 40  # characters; a figure is not widened for more
_CJK_FAMILIES = (
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "Source Han Sans SC",
    "PingFang SC",
    "Hiragino Sans",
    "Microsoft YaHei",
    "Yu Gothic",
    "Malgun Gothic",
    "WenQuanYi Zen Hei",
    "WenQuanYi Micro Hei",
    "Arial Unicode MS",
)


def new_axes(ax: Axes | None = None, size: tuple[float, float] = (6.4, 4.2)) -> Axes:
    """Return the caller's `ax`, or the Axes of a new figure of `size` inches."""
    if ax is None:
        return new_panels(1, size)[0]
    if not isinstance(ax, Axes):
        raise ArgumentError(f"ax must be one matplotlib Axes, not a {type(ax).__name__}.")
    return ax


def new_panels(
    count: int, size: tuple[float, float], layout: str = "constrained", n_rows: int = 1
) -> list[Axes]:
    """Return `count` Axes in `n_rows` rows, on a new figure of `size` inches.

    Any `layout` but "none" makes matplotlib draw the figure twice to save it.
    """
    import matplotlib.pyplot as plt

    _, panels = plt.subplots(n_rows, count // n_rows, figsize=size, layout=layout, squeeze=False)
    for ax in panels.flat:
        ax.spines[["top", "right"]].set_visible(False)
        ax.set_axisbelow(True)
    return list(panels.flat)


def grid_panels(
    count: int, size: tuple[float, float], shape: tuple[int, int] | None = None
) -> list[Axes]:
    """Return `count` Axes of `size` inches each. Rows are added if `shape` has too few."""
    n_columns = shape[0] if shape else count if count < 4 else int(np.ceil(count**0.5))
    n_columns = min(n_columns, count)
    n_rows = -(-count // n_columns)
    whole = size[0] * n_columns + 0.8, size[1] * n_rows
    panels = new_panels(n_columns * n_rows, whole, n_rows=n_rows)
    for spare in panels[count:]:
        spare.remove()
    return panels[:count]


def inches_for(names: Iterable[str]) -> float:
    """Return about how wide the longest name is, to size a figure before it is drawn."""
    return 0.075 * min(max(map(len, names)), LONGEST_NAME)


def label_rows(ax: Axes, names: Sequence[str]) -> None:
    """Name the rows at y = 0, 1, 2, ..., from the top down."""
    ax.set_yticks(range(len(names)), list(map(plain, names)))
    ax.set_ylim(max(len(names), 1) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)


def colours(count: int) -> list[str]:
    """Return a colour for each of `count` classes or series.

    Once the palette is used up, each further colour is the least like those before it.
    """
    chosen = list(PALETTE[:count])
    if count > len(PALETTE):
        grid = np.array(list(product(np.linspace(0.05, 0.9, 12), repeat=3)))
        grid = grid[(grid.sum(axis=1) > 0.7) & (grid.sum(axis=1) < 2.1)]  # neither black nor pale
        looks = perceived(grid)
        taken = perceived(to_rgba_array(chosen)[:, :3])
        distances = np.linalg.norm(looks[:, None] - taken, axis=2).min(axis=1)
        while len(chosen) < count:
            best = distances.argmax()
            chosen.append(to_hex(tuple(grid[best])))
            distances = np.minimum(distances, np.linalg.norm(looks - looks[best], axis=1))
    return chosen


def perceived(rgb: Floats) -> Floats:
    """Return coordinates in which colours that look different, mostly in hue, lie far apart.

    This is Ottosson's Oklab with lightness halved, since plots also use shades of a colour.
    """
    cones = [[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.6300]]
    axes = [[0.1052, 0.3968, -0.0020], [1.9780, -2.4286, 0.4506], [0.0259, 0.7828, -0.8087]]
    return np.cbrt(rgb**2.2 @ np.transpose(cones)) @ np.transpose(axes)


def tint(colour: str, strength: float) -> str:
    """Mix `colour` with white: a `strength` of 0 gives white, and 1 the colour itself."""
    red, green, blue = 1 - strength * (1 - np.array(to_rgb(colour)))
    return to_hex((red, green, blue))


def plain(text: object) -> str:
    """Escape text from the user's data, which matplotlib would read as maths between two ``$``."""
    return str(text).replace("$", r"\$")


def finish(ax: Axes) -> Axes:
    """Give text that needs it a Chinese, Japanese and Korean font, fit it, and return `ax`."""
    axes = (ax.xaxis, ax.yaxis) if ax.axison else ()
    if any(needs_wide_font(label) for axis in axes for label in tick_labels(axis)):
        ax.tick_params(labelfontfamily=wide_font_families())
    # Looking through an axis builds its ticks, which takes long.
    parts = [part.label if isinstance(part, Axis) else part for part in ax.get_children()]
    for text in (text for part in parts for text in part.findobj(Text)):
        if needs_wide_font(text.get_text()):
            text.set_fontfamily(wide_font_families())
    fit_text(ax)
    return ax


def needs_wide_font(text: str) -> bool:
    """Say whether `text` goes beyond the alphabets and symbols of matplotlib's own font."""
    return not text.isascii() and any(c >= "\u2e80" or "\u1100" <= c <= "\u11ff" for c in text)


def wide_font_families() -> list[str]:
    """Return the current font, followed by the CJK fonts that this machine has."""
    return [*mpl.rcParams["font.family"], *_installed_cjk_families()]


@cache
def _installed_cjk_families() -> list[str]:
    installed = set(font_manager.get_font_names())
    return [family for family in _CJK_FAMILIES if family in installed]


def titled(ax: Axes, main: str | None) -> Axes:
    if main is not None:
        ax.set_title(plain(main))
    return ax
