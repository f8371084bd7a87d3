"""The picture of a single tree."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from rtree.base.arrays import Floats, Ints
from rtree.base.errors import LimitError
from rtree.frame.schema import Predictor
from rtree.plots import canvas
from rtree.plots.sketch import LINE_HEIGHT, Label, Sketch, Typesetter
from rtree.plots.tree_labels import (
    LEVELS_WIDTH,
    NAME_WIDTH,
    Boxes,
    Ramp,
    branch_lines,
    split_lines,
    wrap,
)
from rtree.plots.tree_layout import BOX, BRANCH, SPLIT, Layout, lay_out
from rtree.trees.collapse import collapse
from rtree.trees.conditions import branch_conditions
from rtree.trees.structure import Tree

READABLE_LEAVES = 60
MOST_LEAVES = 500
# Text smaller than this, about two points, can neither be read nor kept within its box.
SMALLEST_SCALE = 0.22
PADDING = 3.0
THINNEST_LINE, THICKEST_LINE = 0.7, 3.2
SWATCH = 10.0
KEY_SPACE = 14.0
NARROWEST_KEY = 330.0


class _Box(NamedTuple):
    heading: Label
    details: Label

    @property
    def width(self) -> float:
        return max(self.heading.width, self.details.width) + 2 * PADDING

    @property
    def height(self) -> float:
        return self.heading.height + self.details.height + 2 * PADDING


def plot_tree(
    tree: Tree,
    predictors: Sequence[Predictor],
    weights: Floats,
    describe: Callable[[Ints], Boxes],
    maxdepth: int | None,
    title: str | None,
    ax: Axes | None,
) -> Axes:
    """Draw a tree down to `maxdepth`, or as deep as stays readable.

    `describe` gives the boxes of the nodes that are drawn.
    """
    depths = tree.depths()

    def down_to(depth: int) -> Sketch:
        top, kept, moved_to = collapse(tree, depths >= depth)
        folded_leaves = np.bincount(moved_to[tree.is_leaf], minlength=top.n_nodes)
        return _sketch(top, predictors, describe(kept), weights[kept] / weights[0], folded_leaves)

    depth = min(_depth_to_draw(tree, maxdepth), int(depths.max()))
    sketch = down_to(depth)
    if ax is not None and maxdepth is None:
        while depth > 1 and sketch.scale_on(canvas.new_axes(ax)) < SMALLEST_SCALE:
            depth -= 1 + depth // 10
            sketch = down_to(depth)
    return sketch.draw(ax, title)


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
    tree: Tree, predictors: Sequence[Predictor], boxes: Boxes, shares: Floats, folded_leaves: Ints
) -> Sketch:
    """Lay a tree out above its key.

    `shares` of the rows set the branches' thickness. A leaf whose `folded_leaves` is more than 1
    stands for a subtree that is not drawn.
    """
    typesetter, sketch = Typesetter(), Sketch()
    nodes = [
        _Box(typesetter.label(wrap(heading, LEVELS_WIDTH), bold=True), typesetter.label(details))
        for heading, details in zip(boxes.headings, boxes.details, strict=True)
    ]
    branches, splits = _tests(tree, predictors, folded_leaves, typesetter)
    parts: list[tuple[Label | _Box, ...]] = list(zip(branches, nodes, splits, strict=True))
    sizes = np.array([[(part.width, part.height) for part in of_node] for of_node in parts])
    sizes[tree.is_leaf, BOX, 1] = sizes[tree.is_leaf, BOX, 1].max()
    layout = lay_out(tree, sizes[..., 0], sizes[..., 1])

    for node, (x, tops) in enumerate(zip(layout.x, layout.tops, strict=True)):
        is_leaf = not tree.children(node)
        sketch.add_label(x, tops[BRANCH], branches[node])
        sketch.add_box(
            x,
            tops[BOX],
            *sizes[node, BOX],
            facecolor=boxes.fills[node],
            edgecolor=canvas.INK if is_leaf else "#9a9a9a",
            linewidth=0.8 if is_leaf else 0.5,
            linestyle="--" if folded_leaves[node] > 1 else "-",
        )
        _add_words(
            sketch, x, tops[BOX] + (sizes[node, BOX, 1] - nodes[node].height) / 2, nodes[node]
        )
        sketch.add_label(x, tops[SPLIT], splits[node])
    _add_branches(sketch, tree, layout, layout.tops + sizes[..., 1], shares)
    _add_key(sketch, boxes, typesetter)
    return sketch


def _tests(
    tree: Tree, predictors: Sequence[Predictor], folded_leaves: Ints, typesetter: Typesetter
) -> tuple[list[Label], list[Label]]:
    """Return the label above each node, on its branch, and the one below it."""
    conditions = branch_conditions(tree, predictors)
    branches = [typesetter.label([])] * tree.n_nodes
    splits = [
        typesetter.label([f"{count} leaves"] if count > 1 else [], colour=canvas.MUTED)
        for count in folded_leaves
    ]
    for node in np.flatnonzero(~tree.is_leaf).tolist():
        siblings = [c for child in tree.children(node) if (c := conditions[child]) is not None]
        splits[node] = typesetter.label(split_lines(siblings[0], predictors), bold=True)
        for child, condition in zip(tree.children(node), siblings, strict=True):
            branches[child] = typesetter.label(branch_lines(condition, siblings, predictors))
    return branches, splits


def _add_words(sketch: Sketch, x: float, top: float, box: _Box) -> None:
    sketch.add_label(x, top + PADDING, box.heading)
    sketch.add_label(x, top + PADDING + box.heading.height, box.details)


def _add_branches(
    sketch: Sketch, tree: Tree, layout: Layout, bottoms: Floats, shares: Floats
) -> None:
    """Join each node to its parent by a line that breaks for the branch's label."""
    for node, parent in enumerate(tree.parents()[1:], start=1):
        x, start, bar = layout.x[node], layout.x[parent], layout.bars[node]
        width = THINNEST_LINE + (THICKEST_LINE - THINNEST_LINE) * shares[node]
        stem = [(start, bottoms[parent, SPLIT] + 1), (start, bar)]
        sketch.add_line([*stem, (x, bar), (x, layout.tops[node, BRANCH] - 1)], width)
        sketch.add_line([(x, bottoms[node, BRANCH]), (x, layout.tops[node, BOX])], width)


def _add_key(sketch: Sketch, boxes: Boxes, typesetter: Typesetter) -> None:
    """Below the tree, add a box that names its own lines, and beside it the shades."""
    drawing = sketch.extent
    heading, *details = (wrap(meaning, 2 * NAME_WIDTH) for meaning in boxes.meanings)
    sample = _Box(
        typesetter.label(heading, bold=True, colour=canvas.MUTED),
        typesetter.label([line for lines in details for line in lines], colour=canvas.MUTED),
    )
    entries = [_KeyEntry.of(ramp, typesetter) for ramp in boxes.ramps]
    rows = _flow(entries, max(drawing.width, NARROWEST_KEY) - sample.width)
    row_widths = [sum(KEY_SPACE + entry.width for entry in row) for row in rows]
    left = (drawing.x0 + drawing.x1 - sample.width - max(row_widths)) / 2
    top = drawing.y1 + KEY_SPACE
    style = {"facecolor": "white", "edgecolor": "#9a9a9a", "linewidth": 0.5}
    sketch.add_box(left + sample.width / 2, top, sample.width, sample.height, **style)
    _add_words(sketch, left + sample.width / 2, top, sample)

    row_height = LINE_HEIGHT + PADDING
    top += max(sample.height - len(rows) * row_height + PADDING, 0) / 2
    for at, row in enumerate(rows):
        x = left + sample.width + KEY_SPACE
        for entry in row:
            entry.add_to(sketch, x, top + at * row_height)
            x += entry.width + KEY_SPACE


class _KeyEntry(NamedTuple):
    before: Label
    shades: list[str]
    after: Label

    @classmethod
    def of(cls, ramp: Ramp, typesetter: Typesetter) -> "_KeyEntry":
        before, after = (
            typesetter.label([" ".join(wrap(text, NAME_WIDTH))] if text else [])
            for text in (ramp.before, ramp.after)
        )
        return cls(before, ramp.shades, after)

    @property
    def width(self) -> float:
        return self.before.width + SWATCH * len(self.shades) + 2 * PADDING + self.after.width

    def add_to(self, sketch: Sketch, left: float, top: float) -> None:
        sketch.add_label(left + self.before.width / 2, top, self.before)
        for at, shade in enumerate(self.shades):
            x = left + self.before.width + PADDING + SWATCH * (at + 0.5)
            sketch.add_box(x, top, SWATCH, LINE_HEIGHT, facecolor=shade, linewidth=0)
        sketch.add_label(left + self.width - self.after.width / 2, top, self.after)


def _flow(entries: list[_KeyEntry], width: float) -> list[list[_KeyEntry]]:
    rows: list[list[_KeyEntry]] = [[]]
    for entry in entries:
        if rows[-1] and sum(KEY_SPACE + e.width for e in [*rows[-1], entry]) > width:
            rows.append([])
        rows[-1].append(entry)
    return rows
