"""The picture of a single tree, in any style."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes

from rtree.base.arguments import check_count
from rtree.base.arrays import Floats, Ints
from rtree.base.errors import ArgumentError, LimitError
from rtree.plots import canvas
from rtree.plots.sketch import FONT_SIZE, Line, Sketch, Typesetter, memo_on
from rtree.plots.tree_extras import extra_boxes, text_boxes
from rtree.plots.tree_key import KEY_SPACE, add_key
from rtree.plots.tree_labels import Boxes, own_boxes
from rtree.plots.tree_layout import BOX, NodeParts, Shape, lay_out
from rtree.plots.tree_nodes import SMALLEST_TEXT, Additions, colour_of, parts_of_nodes, text_size
from rtree.plots.tree_style import DASHES, TEXT, Style, checked_style
from rtree.plots.tree_view import TreeView
from rtree.plots.wrapping import wrapped
from rtree.trees.collapse import collapse
from rtree.trees.structure import Tree

READABLE_LEAVES = 60
MOST_LEAVES = 500
THINNEST_LINE, THINNEST_DASHES, THICKEST_LINE = 0.7, 1.1, 3.2
# In R's styles, a tree of few leaves shares out this much space between them.
SPARE_WIDTH = 150.0
CHARACTER_WIDTH = 6.0
NARROWEST_KEY = 330.0
# On Axes with height to spare, rows in R's styles move apart by up to this much.
MOST_STRETCH = 45.0


class Request(NamedTuple):
    """What a call asks for, beside a style."""

    ax: Axes | None = None
    maxdepth: int | None = None
    main: object = None
    sub: object = None
    shape: Mapping[str, Any] = {}  # the styling arguments that text() keeps
    added: Additions = Additions()
    boxes: Callable[[TreeView], Boxes] | None = None  # in place of the style's


class _Memo(NamedTuple):
    """What text() needs to know of the picture that it relabels."""

    splits: bytes
    depth: int
    sub: object
    shape: Mapping[str, Any]


def plot_tree(view: TreeView, style: Style, request: Request) -> Axes:
    """Draw a tree down to `maxdepth`, or as deep as stays readable."""
    ax, maxdepth = request.ax, request.maxdepth
    maxdepth = None if maxdepth is None else check_count("maxdepth", maxdepth)
    depth = min(_depth_to_draw(view.tree, maxdepth), int(view.tree.depths().max()))
    sketch = _sketch(view, style, depth, request)
    if ax is not None and maxdepth is None:
        while depth > 1 and sketch.scale_on(canvas.new_axes(ax)) < SMALLEST_TEXT:
            depth -= 1 + depth // 10
            sketch = _sketch(view, style, depth, request)
    if ax is not None and style["type"] != "own":
        sketch = _stretched(sketch, ax, view, style, depth, request)
    title = None if request.main is None else str(request.main)
    memo = _Memo(_splits(view.tree), depth, request.sub, request.shape)
    return sketch.draw(ax, title, style["cex_main"], memo)


def relabel_tree(view: TreeView, given: Mapping[str, Any], ax: Axes | None) -> Axes:
    """Replace the picture of this tree on `ax`, or on the current Axes, by R's bare one."""
    import matplotlib.pyplot as plt

    if ax is None and plt.get_fignums() and plt.gcf().axes:
        ax = plt.gca()
    memo = None if ax is None else memo_on(canvas.new_axes(ax))
    if ax is None or not isinstance(memo, _Memo):
        raise ArgumentError(
            "text() labels a tree that is already drawn, and these Axes have none. "
            "Call plot(fit) first, in the same notebook cell, or give its result as ax=."
        )
    if memo.splits != _splits(view.tree):
        raise ArgumentError("The plot shows another tree. Give text() the fit that plot() drew.")
    style = checked_style(TEXT, {**memo.shape, **given})
    return _sketch(view, style, memo.depth, Request(sub=memo.sub)).replace(ax, memo)


def _stretched(
    sketch: Sketch, ax: Axes, view: TreeView, style: Style, depth: int, request: Request
) -> Sketch:
    """Redraw a tree that is too wide to fill `ax`, narrower and with longer branches."""
    if (spare := sketch.spare_height_on(canvas.new_axes(ax))) <= 0 or not depth:
        return sketch
    narrow = style | Style(gap=1 if style["gap"] is None else style["gap"])
    return _sketch(view, narrow, depth, request, min(0.7 * spare / depth, MOST_STRETCH))


def _splits(tree: Tree) -> bytes:
    return b"".join(tree.nodes[name].tobytes() for name in ("n_children", "variable", "kind"))


def _depth_to_draw(tree: Tree, maxdepth: int | None) -> int:
    """Return `maxdepth` if so much can be drawn; without one, as deep as stays readable."""
    added = np.maximum(tree.nodes["n_children"].astype(np.int64) - 1, 0)
    leaves = 1 + np.cumsum(np.append(0, np.bincount(tree.depths(), added)))  # by depth limit
    deepest = int(np.flatnonzero(leaves <= MOST_LEAVES)[-1])
    if maxdepth is None:
        return min(max(int(np.flatnonzero(leaves <= READABLE_LEAVES)[-1]), 1), deepest)
    if leaves[min(maxdepth, len(leaves) - 1)] > MOST_LEAVES:
        raise LimitError(
            f"A plot holds at most {MOST_LEAVES} leaves, which this tree passes below depth "
            f"{deepest}. Use maxdepth={deepest} or less, or prune the tree."
        )
    return maxdepth


def _sketch(
    whole: TreeView, style: Style, depth: int, request: Request, stretch: float = 0
) -> Sketch:
    """Lay the tree out down to `depth`, above its key and subtitle."""
    top, kept, moved_to = collapse(whole.tree, whole.tree.depths() >= depth)
    folded_leaves: Ints = np.bincount(moved_to[whole.tree.is_leaf], minlength=top.n_nodes)
    view, size = whole.take(top, kept), text_size(style)
    describe = {"own": own_boxes, "text": text_boxes}.get(str(style["type"]), extra_boxes)
    boxes = request.boxes(view) if request.boxes else describe(view, style)
    sketch = Sketch(dashes=list(DASHES.values())[int(style["branch_lty"])])
    sketch.margin = max(style["Margin"], 0)
    nodes = parts_of_nodes(view, style, boxes, folded_leaves, kept, request.added)
    _add_tree(sketch, view, style, nodes, _shape(view, style, stretch))
    if boxes.meanings and style["legend"]:
        scale, least = (1, NARROWEST_KEY) if style["type"] == "own" else (0.85, 0)
        add_key(sketch, boxes.meanings, boxes.ramps, size * scale, least)
    for below in (request.added.caption, "" if request.sub is None else str(request.sub)):
        if not below:
            continue
        drawing = sketch.extent
        text = wrapped(below, FONT_SIZE * size, max(drawing.width, NARROWEST_KEY), 8)
        label = Typesetter(size).label(text.split("\n"))
        label.add_to(sketch, (drawing.x0 + drawing.x1) / 2, drawing.y1 + KEY_SPACE)
    return sketch


def _add_tree(
    sketch: Sketch, view: TreeView, style: Style, nodes: list[NodeParts], shape: Shape
) -> None:
    tree, weights = view.tree, view.statistics.weight
    layout, side = lay_out(tree, nodes, shape), -1 if style["xflip"] else 1
    rooms = []
    for parts, across, tops in zip(nodes, layout.x.tolist(), layout.tops.tolist(), strict=True):
        before = len(sketch.label_rooms)
        for part, x, top in zip(parts[:4], across, tops, strict=True):
            part.add_to(sketch, side * x, top)
        rooms.append(sketch.label_rooms[before:])
    shares = weights / weights[0] * (style["branch_type"] == 5)
    thinnest = THINNEST_DASHES if sketch.dashes else THINNEST_LINE
    widths = (thinnest + (THICKEST_LINE - thinnest) * shares) * style["branch_lwd"]
    for node, (parent, path) in enumerate(zip(tree.parents()[1:], layout.paths, strict=True), 1):
        colour = colour_of(style, "branch_col", view.frame_rows[node]) or canvas.INK
        line = Line([(float(side * x), float(y)) for x, y in path], widths[node], colour)
        sketch.add_line(line, around=rooms[parent] + rooms[node])
    if not nodes[0].box.height:  # A short stem marks a root that has no box.
        top, colour = layout.tops[0, BOX], colour_of(style, "branch_col", 0) or canvas.INK
        sketch.add_line(Line([(0, top - 6), (0, top)], widths[0], colour), around=rooms[0])


def _shape(view: TreeView, style: Style, stretch: float) -> Shape:
    shoulder, gap = style["branch"] or 0, style["gap"]
    between, below, below_label = 7.0, 13.0, 0.0
    if style["type"] != "own":
        spare = SPARE_WIDTH * (1 if style["uniform"] else 2)
        between, below, below_label = max(9, spare / max(view.tree.n_leaves, 4)), 16.0, 3.0
    if shoulder < 1:
        below, below_label = 24.0, 9.0
    share_below_labels = 0.5 * (style["type"] in (3, 4, 5))
    return Shape(
        fallen_leaves=style["fallen_leaves"],
        compress=style["compress"],
        shoulder=shoulder,
        between=between if gap is None else 3 + CHARACTER_WIDTH * gap,
        below=below + stretch * (1 - share_below_labels),
        below_label=below_label + stretch * share_below_labels,
        # Smaller text leaves the picture its size, or it would be enlarged again to fill its Axes.
        room=max(1, 1 / text_size(style)),
        drops=None if style["uniform"] else _gains(view),
    )


def _gains(view: TreeView) -> Floats:
    gains = view.tree.decrease(view.statistics.risk)
    return np.where(view.tree.is_leaf | ~np.isfinite(gains), 0, np.maximum(gains, 0))
