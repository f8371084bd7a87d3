"""Where each node of a drawn tree goes: as close to the next as their labels allow."""

from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats, Ints
from rtree.plots.sketch import Point
from rtree.plots.tree_parts import Part, Space
from rtree.trees.structure import Tree

# A row of nodes is four bands, top to bottom, each as high as its highest part.
BRANCH, ABOVE, BOX, BELOW = range(4)
SPACE_BELOW = np.array([5.0, 1.0, 2.0, 0.0])
# With uneven rows, the branches to the lowest leaf are lengthened to about this much in all.
UNEVEN_HEIGHT = 220.0


class NodeParts(NamedTuple):
    """A node's part in each band, and where its branches start."""

    branch: Part = Space()  # the label on the branch into it
    above: Part = Space()
    box: Part = Space()
    below: Part = Space()
    bar: float | None = 0.0  # down from the top of `box`. None is on a stem below all the parts.
    spread: float = 0.0  # the least distance between its outermost children


class Shape(NamedTuple):
    fallen_leaves: bool
    compress: bool  # whether a subtree may reach in below a leaf
    shoulder: float  # the share of its way across that a branch runs level
    between: float  # the space between neighbours
    below: float  # the space between rows
    below_label: float  # how much further a branch runs on below its label
    room: float  # each part gets this many times its size
    drops: Floats | None  # for uneven rows, in proportion to the length of each node's branches


class Layout(NamedTuple):
    x: Floats  # x[node, band] is the centre of a part
    tops: Floats  # tops[node, band]
    paths: list[list[Point]]  # the branch into each node but the root


def lay_out(tree: Tree, nodes: list[NodeParts], shape: Shape) -> Layout:
    sizes = np.array([[(part.width, part.height) for part in node[:4]] for node in nodes])
    widths, heights, parents = sizes[..., 0] * shape.room, sizes[..., 1], tree.parents()
    edges, row_ends, arrivals = _bands(tree, heights * shape.room, shape)
    tops = edges[:, :4].copy()
    tops[:, ABOVE] = tops[:, BOX] - SPACE_BELOW[ABOVE] - heights[:, ABOVE]
    tops[:, BELOW] = tops[:, BOX] + heights[:, BOX] + SPACE_BELOW[BOX]
    on_stem = np.array([node.bar is None for node in nodes])
    bars = tops[:, BOX] + [node.bar or 0 for node in nodes]
    bars[on_stem] = row_ends[on_stem] + shape.below / 2
    starts = np.where(on_stem, tops[:, BELOW] + heights[:, BELOW] + 1, bars)

    # Two sloping branches carry their labels. More would cross each other's, so they end above.
    slopes = (tree.nodes["n_children"][parents] == 2) & ~on_stem[parents] & (shape.shoulder < 1)
    slopes[0] = False
    bends = np.where(slopes, arrivals, edges[:, BRANCH] - 1)
    label_at = np.ones(tree.n_nodes)  # the share of the way across
    if slopes.any():
        bar = bars[parents][slopes]
        down = (tops[slopes, BRANCH] + heights[slopes, BRANCH] / 2 - bar) / (bends[slopes] - bar)
        label_at[slopes] = shape.shoulder + (1 - shape.shoulder) * down

    # The part below a box hangs from it, and so may start in the box's band.
    part_tops = np.column_stack([edges[:, :BELOW], tops[:, BELOW]])
    part_ends = np.column_stack([arrivals, edges[:, BOX:]])
    marks = np.column_stack([part_tops, part_ends, bars, bends])
    offsets = _offsets(tree, nodes, widths, marks, label_at, shape)
    centres = offsets.copy()
    for node, parent in enumerate(parents[1:], start=1):
        centres[node] += centres[parent]
    x = np.repeat(centres[:, None], 4, axis=1)
    x[:, BRANCH] -= (1 - label_at) * offsets
    paths = [
        [
            (centres[parent], starts[parent]),
            (centres[parent], bars[parent]),
            (centres[parent] + shape.shoulder * offsets[node], bars[parent]),
            (centres[node], bends[node]),
            (centres[node], tops[node, BOX]),
        ]
        for node, parent in enumerate(parents[1:], start=1)
    ]
    return Layout(x, tops, paths)


def _bands(tree: Tree, heights: Floats, shape: Shape) -> tuple[Floats, Floats, Floats]:
    """Return the five edges of each node's bands, where its row ends, and where its branch does."""
    parents, fallen = tree.parents(), tree.is_leaf & shape.fallen_leaves
    rows = tree.depths() if shape.drops is None else np.append(0, parents[1:] + 1)
    in_row = np.where(fallen[:, None] & (np.arange(4) > BRANCH), 0, heights)
    bands = np.zeros((rows.max() + 1, 4))
    np.maximum.at(bands, rows, in_row)
    bands += SPACE_BELOW * (bands > 0)
    bands[:, BRANCH] += shape.below_label * (bands[:, BRANCH] > 0)
    edges = np.column_stack([np.zeros(len(bands)), bands.cumsum(axis=1)])[rows]
    steps = edges[:, -1] + shape.below
    if shape.drops is not None:
        fall = _down_from_root(shape.drops, parents).max()
        steps = np.maximum(steps, shape.drops * UNEVEN_HEIGHT / (fall or 1))
    edges += _down_from_root(steps, parents)[:, None]
    row_ends, arrivals = edges[:, -1].copy(), edges[:, ABOVE].copy()
    if fallen.any():
        last = heights[fallen, ABOVE:].max(axis=0)
        last += SPACE_BELOW[ABOVE:] * (last > 0)
        edges[fallen, ABOVE:] = arrivals.max() + np.append(0, last.cumsum())
    return edges, row_ends, arrivals


def _down_from_root(steps: Floats, parents: Ints) -> Floats:
    """Add up the `steps` of each node's ancestors."""
    totals = np.zeros(len(steps))
    for node, parent in enumerate(parents[1:], start=1):
        totals[node] = totals[parent] + steps[parent]
    return totals


def _offsets(
    tree: Tree,
    nodes: list[NodeParts],
    widths: Floats,
    marks: Floats,
    label_at: Floats,
    shape: Shape,
) -> Floats:
    """Return how far right of its parent each node goes.

    A node's `marks` are the heights at which its four parts start, those at which they end, that of
    its bar, and that at which the branch into it turns straight down.
    A subtree's outline holds its leftmost and rightmost x, relative to its root, at each height.
    """
    levels, at_level = np.unique(marks, return_inverse=True)
    places = at_level.reshape(tree.n_nodes, -1).tolist()
    outlines: dict[int, Floats] = {}
    offsets = np.zeros(tree.n_nodes)

    def reserve(outline: Floats, start: int, stop: int, centre: float, width: float) -> None:
        left, right = outline[:, start:stop]
        np.minimum(left, centre - width / 2, out=left)
        np.maximum(right, centre + width / 2, out=right)

    for node in range(tree.n_nodes - 1, -1, -1):
        starts, ends, (bar, bend) = places[node][:4], places[node][4:8], places[node][8:]
        if children := tree.children(node):
            labels = widths[children, BRANCH].mean() + shape.between
            least = max(nodes[node].spread, labels / label_at[children].min())
            subtrees = [outlines.pop(child) for child in children]
            outline, offsets[children] = _side_by_side(subtrees, shape.between, least)
            reserve(outline, bar, places[children[0]][-1], 0, 2 * offsets[children[-1]])
            for child in children:
                if label_at[child] < 1:
                    centre = label_at[child] * offsets[child]
                    reserve(
                        outline, places[child][0], places[child][4], centre, widths[child, BRANCH]
                    )
        else:
            outline = np.repeat([[np.inf], [-np.inf]], len(levels), axis=1)
            if not shape.compress:
                reserve(outline, starts[BOX], len(levels), 0, widths[node, BOX])
        reserve(outline, bend, ends[BELOW], 0, 0)
        for band in range(ABOVE if label_at[node] < 1 else BRANCH, 4):
            if width := widths[node, band]:
                reserve(outline, starts[band], ends[band], 0, width)
        outlines[node] = outline
    return offsets


def _side_by_side(outlines: list[Floats], between: float, least: float) -> tuple[Floats, Floats]:
    """Push subtrees together, and return their joint outline and positions, about their middle."""
    reach, places = outlines[0][1], [0.0]
    for left, right in outlines[1:]:
        places.append(max((reach - left).max(), places[-1]) + between)
        reach = np.maximum(reach, right + places[-1])
    positions = (np.array(places) - places[-1] / 2) * max(1, least / (places[-1] or 1))
    moved = np.array(outlines) + positions[:, None, None]
    return np.stack([moved[:, 0].min(axis=0), moved[:, 1].max(axis=0)]), positions
