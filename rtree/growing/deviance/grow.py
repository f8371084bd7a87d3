"""Growing a tree by deviance, a node at a time."""

from typing import NamedTuple

import numpy as np

from rtree.base.arrays import Ints
from rtree.base.limits import check_level_class_pairs, check_level_entries
from rtree.frame.model_frame import ModelFrame
from rtree.growing.cuts import strict_cut_between
from rtree.growing.deviance.search import Rows, Scratch, split_node
from rtree.trees.structure import BELOW, LEVELS, NODE, STOP, Tree

MOST_DEPTH = 30
# R parity: even with mindev = 0, a node is not split below this share of the root's deviance.
LEAST_DEVIANCE = 1e-6
_LEAF = (0.0, 0, 0, 0, 0, 0, 0)


class TreeControl(NamedTuple):
    """Checked controls: see `tree_control`."""

    mincut: float = 5
    minsize: float = 10
    mindev: float = 0.01

    def __repr__(self) -> str:
        return f"tree_control({', '.join(f'{k}={v:g}' for k, v in self._asdict().items())})"


def grow_deviance_tree(frame: ModelFrame, control: TreeControl) -> tuple[Tree, Ints]:
    """Return the tree, and the node where each row ends. The rows have no missing values."""
    rows = Rows.of(frame)
    widest = int(rows.n_levels.argmax())
    check_level_class_pairs(int(rows.n_levels[widest]), rows.n_classes, frame.schema.names[widest])
    scratch, root = Scratch.of(rows), rows.deviance()
    least_gain = control.mindev * root
    limits = float(control.mincut), float(control.minsize), least_gain, LEAST_DEVIANCE * root
    tables: list[Ints] = [np.zeros(0, np.int32)]
    nodes, n_entries = [_LEAF], 0
    ends, waiting = np.zeros(len(rows.y), np.int32), [(0, 0, 0, len(rows.y))]
    while waiting:
        node, depth, start, stop = waiting.pop()
        variable = -1
        if depth < MOST_DEPTH:
            variable, middle, below, above = split_node(rows, scratch, start, stop, *limits)
        if variable < 0:
            ends[rows.orders[-1, start:stop]] = node
            continue
        if n_levels := int(rows.n_levels[variable]):
            nodes[node] = (0.0, variable, len(nodes), n_entries, 2, LEVELS, STOP)
            tables.append(scratch.branches[:n_levels].copy())
            n_entries += n_levels
            check_level_entries(n_entries, frame.schema.names[variable], n_levels)
        else:
            nodes[node] = (_cut_between(below, above), variable, len(nodes), 0, 2, BELOW, STOP)
        waiting += [
            (len(nodes), depth + 1, start, middle),
            (len(nodes) + 1, depth + 1, middle, stop),
        ]
        nodes += [_LEAF, _LEAF]
    return Tree(np.array(nodes, NODE), np.concatenate(tables)), ends


def _cut_between(below: float, above: float) -> float:
    """R parity: the midpoint has six digits. Here it has more if those do not part the values."""
    middle = strict_cut_between(below, above)
    return short if below < (short := float(f"{middle:g}")) <= above else middle
