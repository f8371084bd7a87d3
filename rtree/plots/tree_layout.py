"""Where each node of a drawn tree goes: as close as its labels allow, with the leaves in a row."""

from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Floats
from rtree.trees.structure import Tree

# Each depth is three bands, top to bottom: the branch's label, the node's box, the split's label.
BRANCH, BOX, SPLIT = range(3)
SPACE_BETWEEN = 7.0
# Under each band. The bar that joins a node's branches runs through the last of these.
SPACE_BELOW = np.array([5.0, 2.0, 13.0])


class Layout(NamedTuple):
    x: Floats  # each node's centre
    tops: Floats  # tops[node, band]
    bars: Floats  # the height at which each node's branch leaves its parent's bar


def lay_out(tree: Tree, widths: Floats, heights: Floats) -> Layout:
    """Place nodes whose three parts measure ``widths[node, band]`` by ``heights[node, band]``."""
    depths = tree.depths()
    bands = 3 * depths[:, None] + np.arange(3)
    bands[tree.is_leaf, BOX:] = 3 * depths.max() + np.array([BOX, SPLIT])
    band_heights = np.zeros(bands.max() + 1)
    np.maximum.at(band_heights, bands, heights)
    spaced = band_heights + np.tile(SPACE_BELOW, depths.max() + 1)
    tops = (np.cumsum(spaced) - spaced)[bands]
    tops[:, SPLIT] = tops[:, BOX] + heights[:, BOX] + SPACE_BELOW[BOX]

    # A subtree's outline is how far it reaches, left and right of its top node, in each band.
    outlines: dict[int, Floats] = {}
    offsets = np.zeros(tree.n_nodes)
    for node in range(tree.n_nodes - 1, -1, -1):
        children = tree.children(node)
        if children:
            outline, offsets[children] = _side_by_side([outlines.pop(c) for c in children])
        else:
            outline = np.full((2, len(band_heights)), np.nan)
            outline[:, bands[node, BRANCH] :] = 0  # the line down to the row of leaves
        outline[:, bands[node]] = widths[node] / 2 * np.array([[-1], [1]])
        outlines[node] = outline
    for node, parent in enumerate(tree.parents()[1:], start=1):
        offsets[node] += offsets[parent]
    return Layout(offsets, tops, tops[:, BRANCH] - SPACE_BELOW[SPLIT] / 2)


def _side_by_side(outlines: list[Floats]) -> tuple[Floats, Floats]:
    """Push subtrees together, and return their joint outline and positions, about their middle."""
    joint, positions = outlines[0], [0.0]
    for left, right in outlines[1:]:
        positions.append(np.nanmax(joint[1] - left) + SPACE_BETWEEN)
        joint = np.stack([joint[0], right + positions[-1]])
    middle = positions[-1] / 2
    return joint - middle, np.array(positions) - middle
