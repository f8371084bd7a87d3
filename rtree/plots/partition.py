"""A tree of one or two numeric predictors, as the regions of its leaves."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from rtree.base.arrays import Floats, Ints
from rtree.plots import canvas
from rtree.trees.structure import Tree


def plot_partition(
    tree: Tree,
    variables: Ints,
    ranges: Floats,
    values: Floats,
    labels: Sequence[str],
    titles: Sequence[str],
    ax: Axes | None,
) -> Axes:
    """Draw the cuts within ``ranges[variable, end]``. One variable gives steps of `values`."""
    ax = canvas.new_axes(ax, (6.4, 4.8))
    if len(variables) == 2 and ax.has_data():
        ranges = np.array([ax.get_xlim(), ax.get_ylim()])
    boxes, cuts = {0: ranges}, []
    for node in np.flatnonzero(~tree.is_leaf).tolist():
        box, axis = boxes.pop(node), variables.tolist().index(tree.nodes["variable"][node])
        line = box.copy()
        line[axis] = np.clip(tree.nodes["cut"][node], *box[axis])
        cuts.append(np.column_stack([line, np.full(len(line), np.nan)]))
        for end, child in zip((1, 0), tree.children(node), strict=True):
            boxes[child] = box.copy()
            boxes[child][axis, end] = line[axis, 0]
    if len(variables) == 1:
        leaves = sorted(boxes, key=lambda leaf: boxes[leaf][0, 0])
        ax.plot(np.ravel([boxes[leaf] for leaf in leaves]), np.repeat(values[leaves], 2))
    else:
        ax.plot(*np.hstack(cuts), color=canvas.INK, linewidth=1)
        for leaf, box in boxes.items():
            turn = 90 * bool(np.ptp(box[0]) < np.ptp(ranges[0]) * len(labels[leaf]) / 70)
            centre, text = box.mean(axis=1), canvas.plain(labels[leaf])
            ax.text(centre[0], centre[1], text, ha="center", va="center", size=9, rotation=turn)
        ax.set(xlim=ranges[0], ylim=ranges[1])
        ax.spines[["top", "right"]].set_visible(True)
    ax.set(xlabel=canvas.plain(titles[0]), ylabel=canvas.plain(titles[1]))
    return canvas.finish(ax)
