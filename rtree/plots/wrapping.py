"""Long names wrapped or shortened, so that all of a plot's text stays inside its figure.

Lengths are in points.
"""

import textwrap
from functools import cache

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.legend import Legend
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.ticker import FixedLocator

POINTS_PER_INCH = 72
MOST_LINES = 3
LINE_SPACING = 1.3
# Text on a screen is fitted to the pixels, which makes it a little wider than its outlines.
HINTING_ROOM = 1.06
# What the ticks and label of an axis take beside the longest name.
SIDE_MARGIN, BOTTOM_MARGIN = 65.0, 45.0
# Names may take this share of a panel, or all that the data's least width leaves.
SHARE_FOR_NAMES, LEAST_DATA_WIDTH, LEAST_WIDTH_BESIDE_LEGEND = 0.38, 250.0, 400.0
WIDEST_TICK, NARROWEST_LEGEND_ENTRY = 260.0, 80.0
# Tick labels of so few characters are never in the way.
LONGEST_UNTOUCHED = 10
# No line starts with one of these signs.
CLOSING_SIGNS = ",;:)]}!?%，、。；：）"


def fit_text(ax: Axes) -> None:
    """Fit the tick labels, legend, axis labels and titles of `ax`."""
    width, height = _panel_size(ax)
    across, up, lines = width, height - BOTTOM_MARGIN, MOST_LINES
    if ax.axison:
        most = min(max(SHARE_FOR_NAMES * width, width - LEAST_DATA_WIDTH), WIDEST_TICK)
        across -= SIDE_MARGIN + _fit_ticks(ax.yaxis, most, up - 2 * BOTTOM_MARGIN)
        if _first_tick(ax.xaxis).get_rotation():
            up -= _fit_ticks(ax.xaxis, SHARE_FOR_NAMES * height, across)
        elif isinstance(ax.xaxis.get_major_locator(), FixedLocator):
            _fit_ticks(ax.xaxis, across / max(len(ax.get_xticks()), 1), SHARE_FOR_NAMES * height)
        if legend := ax.get_legend():
            across -= _fit_legend(ax, legend, across, up)
        if ax.figure.figure.get_layout_engine() is None:  # Nothing will make room for more lines.
            (across, up), lines = _room_around_centre(ax), 1
        _fit(ax.xaxis.label, across, lines)
        _fit(ax.yaxis.label, up, lines)
    for title in ax.get_children():
        if isinstance(title, Text) and title not in ax.texts:
            _fit(title, across, lines)


def tick_labels(axis: Axis) -> list[str]:
    """Return the text of the major ticks without building them, which takes long."""
    places = list(axis.get_majorticklocs())
    return (
        axis.get_major_formatter().format_ticks(places) if _first_tick(axis).get_visible() else []
    )


def _first_tick(axis: Axis) -> Text:
    """Return a label with the size and rotation that the others have."""
    tick = axis.majorTicks[0]
    return tick.label2 if tick.label2.get_visible() else tick.label1


def wrapped(text: str, size: float, room: float, most_lines: int = MOST_LINES) -> str:
    r"""Break each line of `text` to fit `room`. If that takes too many, leave out its middle.

    The end is kept because long names often differ only there.

    >>> wrapped("total_day_minutes_2024", 10, 70), wrapped("total_day_minutes_2024", 10, 70, 1)
    ('total_day_\nminutes_\n2024', 'total_…2024')
    """
    ems = room / size / HINTING_ROOM
    lines = []
    for line in text.split("\n"):
        parts = _broken(line, ems, most_lines)
        if len(parts) > most_lines:
            share = (ems - _em_width("…")) / (2 if most_lines == 1 else 1)
            start = "" if most_lines > 1 else line[: _count_fitting(line, share)]
            end = line[-_count_fitting(line[::-1], share) :]
            parts = [*parts[: most_lines - 1], f"{start}…{end}"]
        lines += parts
    return "\n".join(lines)


def wrap_characters(text: str, width: int, most_lines: int = 8) -> list[str]:
    """Break `text` into lines of about `width` characters, and leave out what takes more lines.

    >>> wrap_characters("Kensington, London", 10)
    ['Kensington,', 'London']
    """
    lines = textwrap.wrap(text, width, max_lines=most_lines, placeholder="…") or ['""']
    for at in range(len(lines) - 1, 0, -1):
        rest = lines[at].lstrip(CLOSING_SIGNS + " ")
        lines[at - 1] += lines[at].removesuffix(rest).rstrip()
        lines[at] = rest
    return [line for line in lines if line]


def _broken(line: str, ems: float, most_lines: int) -> list[str]:
    """Break after a space or a joining sign, or anywhere in a long word. Stop past `most_lines`."""
    parts: list[str] = []
    while len(parts) < most_lines and (count := _count_fitting(line, ems)) < len(line):
        at = max(line.rfind(sign, count // 2, count) for sign in " _.-") + 1 or count
        while at > 1 and line[at:].lstrip()[:1] in tuple(CLOSING_SIGNS):
            at -= 1
        parts.append(line[:at].rstrip())
        line = line[at:]
    return [*parts, line]


def _count_fitting(line: str, ems: float) -> int:
    for count, character in enumerate(line):
        ems -= _em_width(character)
        if ems < 0:
            return max(count, 1)
    return len(line)


@cache
def _em_width(character: str) -> float:
    """Measure in matplotlib's own font, which is among the widest."""
    font = FontProperties(family="DejaVu Sans", size=1)
    if not get_font(findfont(font)).get_char_index(ord(character)):
        return 1.15  # that of the box drawn in its place, and more than a Chinese character's
    between, bars = (
        text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]
        for text in (f"|{character}|", "||")
    )
    return between - bars


def _size(text: Text) -> float:
    return text.get_fontproperties().get_size_in_points()


def _width(text: str, size: float) -> float:
    return max(sum(map(_em_width, line)) for line in text.split("\n")) * size * HINTING_ROOM


def _fitted(escaped: str, size: float, room: float, most_lines: int) -> str:
    typed = escaped.replace(r"\$", "$")
    shown = wrapped(typed, size, room, most_lines)
    return escaped if shown == typed else shown.replace("$", r"\$")


def _fit(text: Text, room: float, most_lines: int) -> None:
    text.set_text(_fitted(text.get_text(), _size(text), room, most_lines))


def _lines_each(count: int, size: float, room: float) -> int:
    return min(max(int(room / count / (LINE_SPACING * size)), 1), MOST_LINES)


def _fit_ticks(axis: Axis, length: float, room_for_all: float) -> float:
    """Keep tick labels within `length`, and return the length of the longest."""
    labels, size = tick_labels(axis), _size(_first_tick(axis))
    if any(len(label) > LONGEST_UNTOUCHED and _width(label, size) > length for label in labels):
        lines = _lines_each(len(labels), size, room_for_all)
        labels = [_fitted(label, size, length, lines) for label in labels]
        axis.set_ticks(axis.get_ticklocs(), labels)
    return max((_width(label, size) for label in labels), default=0.0)


def _fit_legend(ax: Axes, legend: Legend, across: float, up: float) -> float:
    """Narrow a legend until it fits, and return the width that it takes beside the Axes."""
    texts = legend.get_texts()
    if not texts:
        return 0.0
    is_anchored = legend.get_bbox_to_anchor().x0 >= ax.bbox.x1 - 1
    is_beside = is_anchored and legend.get_window_extent().x0 >= ax.bbox.x1
    most = across
    if is_beside:
        most = max(SHARE_FOR_NAMES * across, across + SIDE_MARGIN - LEAST_WIDTH_BESIDE_LEGEND)
    labels, size = [text.get_text() for text in texts], _size(texts[0])
    room = max(_width(label, size) for label in labels)
    # Measuring a legend is slow, and a few short entries fit anywhere.
    if not is_beside and room * len(texts) < most:
        return 0.0
    lines = _lines_each(len(texts), size, up / 2)
    room = min(room, max(most, NARROWEST_LEGEND_ENTRY + 1))
    while (width := _points(ax, legend.get_window_extent().width)) > most:
        if room <= NARROWEST_LEGEND_ENTRY:
            break
        room = max(0.85 * room, NARROWEST_LEGEND_ENTRY)
        for text, label in zip(texts, labels, strict=True):
            text.set_text(_fitted(label, size, room, lines))
    return width if is_beside else 0.0


def _points(ax: Axes, pixels: float) -> float:
    return pixels * POINTS_PER_INCH / ax.figure.dpi


def _panel_size(ax: Axes) -> tuple[float, float]:
    """Return the size of the part of the figure that `ax` and its text have to themselves."""
    width, height = (_points(ax, side) for side in ax.figure.bbox.size)
    if (cell := ax.get_subplotspec()) is None:
        return width, height
    cell = cell.get_topmost_subplotspec()
    n_rows, n_columns = cell.get_gridspec().get_geometry()
    return width * len(cell.colspan) / n_columns, height * len(cell.rowspan) / n_rows


def _room_around_centre(ax: Axes) -> tuple[float, float]:
    box, page = ax.bbox, ax.figure.bbox
    x, y = (box.x0 + box.x1) / 2, (box.y0 + box.y1) / 2
    across, up = min(x - page.x0, page.x1 - x), min(y - page.y0, page.y1 - y)
    return _points(ax, 2 * across), _points(ax, 2 * up)
