"""Many trees in one set of arrays, and sums over them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from rtree.arrays import Floats, Ints
from rtree.jit import kernel
from rtree.threads import ordered_map, spans
from rtree.tree.routing import ROWS_PER_BLOCK, descend
from rtree.tree.structure import Tree, blank_nodes

# Rows × trees in one task: long enough to hide the hand-over, short enough for Ctrl-C.
VISITS_PER_TASK = 2**18


@dataclass(frozen=True, eq=False)
class Ensemble:
    """The arrays of many trees, end to end.

    Every fallback names a branch, so every row reaches a leaf. A leaf tests nothing, so its `cut`
    holds what it predicts: a class code or a number.
    """

    packed: Tree
    bounds: Ints  # bounds[k, field] is where tree k begins in that field of `packed`

    @classmethod
    def pack(cls, parts: Iterable["Tree | Ensemble"]) -> "Ensemble":
        """Join trees and ensembles, in order."""
        packer = Packer()
        for part in parts:
            packer.add(part)
        return packer.finish()

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __getitem__(self, k: int) -> Tree:
        limits = zip(self.packed, *self.bounds[k : k + 2].tolist(), strict=True)
        return Tree(*(array[start:stop] for array, start, stop in limits))

    def __iter__(self) -> Iterator[Tree]:
        return (self[k] for k in range(len(self)))

    def leaves(self, x: Floats, n_jobs: int | None = None) -> Ints:
        """Return ``leaf[tree, row]``, counted within each tree."""
        leaves = np.zeros((len(self), x.shape[1]), np.int32)
        self._over_rows(
            lambda rows: _find_leaves(self.packed, self.bounds, x, rows.start, rows.stop, leaves),
            x.shape[1],
            n_jobs,
        )
        return leaves

    def leaf_values(self, leaves: Ints) -> Floats:
        """Return what each of ``leaves[tree, row]`` predicts."""
        return self.packed.nodes["cut"][leaves + self.bounds[:-1, :1]]

    def totals(
        self, x: Floats, n_classes: int, weights: Floats | None = None, n_jobs: int | None = None
    ) -> Floats:
        """Sum over the trees in order: ``votes[row, class]``, or one column without classes."""
        totals = np.zeros((x.shape[1], max(n_classes, 1)))
        tree_weights = np.ones(len(self)) if weights is None else weights
        self._over_rows(
            lambda rows: _add_up(
                self.packed, self.bounds, tree_weights, x, rows.start, rows.stop, n_classes, totals
            ),
            x.shape[1],
            n_jobs,
        )
        return totals

    def _over_rows(self, task: Callable[[range], None], n_rows: int, n_jobs: int | None) -> None:
        blocks = spans(n_rows, max(ROWS_PER_BLOCK, VISITS_PER_TASK // len(self)))
        for _ in ordered_map(task, blocks, n_jobs if len(blocks) > 1 else 1):
            pass


class Packer:
    """Builds an `Ensemble` as trees arrive. Its buffers grow in place, so none is held twice."""

    def __init__(self) -> None:
        self._buffers = [bytearray() for _ in Tree._fields]
        self._bounds = [np.zeros((1, len(Tree._fields)), np.int64)]

    def add(self, part: Tree | Ensemble) -> None:
        if isinstance(part, Tree):
            part = Ensemble(part, np.array([[0] * len(part), [len(array) for array in part]]))
        self._bounds.append(self._bounds[-1][-1] + part.bounds[1:])
        for buffer, array in zip(self._buffers, part.packed, strict=True):
            buffer += array.view(np.uint8).data

    def finish(self) -> Ensemble:
        fields = zip(self._buffers, Tree(blank_nodes(0)), strict=True)
        packed = Tree(*(np.frombuffer(buffer, like.dtype) for buffer, like in fields))
        return Ensemble(packed, np.concatenate(self._bounds))


@kernel
def member(packed: Tree, bounds: Ints, k: int) -> Tree:
    """Return tree k of a packed ensemble. Other kernels may call this; subroutines may not."""
    start, stop = bounds[k], bounds[k + 1]
    return Tree(
        packed.nodes[start[0] : stop[0]],
        packed.level_table[start[1] : stop[1]],
        packed.terms[start[2] : stop[2]],
        packed.surrogates[start[3] : stop[3]],
        packed.surrogate_bounds[start[4] : stop[4]],
    )


@kernel
def _find_leaves(packed: Tree, bounds: Ints, x: Floats, first: int, stop: int, out: Ints) -> None:
    rows = np.empty(stop - first, np.int32)
    for i in range(len(rows)):
        rows[i] = first + i
    moving = np.empty(ROWS_PER_BLOCK, np.int32)
    for k in range(len(bounds) - 1):
        descend(member(packed, bounds, k), x, rows, out[k][first:stop], moving)


@kernel
def _add_up(
    packed: Tree,
    bounds: Ints,
    weights: Floats,
    x: Floats,
    first: int,
    stop: int,
    n_classes: int,
    totals: Floats,
) -> None:
    rows = np.empty(stop - first, np.int32)
    leaves = np.empty(stop - first, np.int32)
    moving = np.empty(ROWS_PER_BLOCK, np.int32)
    for k in range(len(weights)):
        tree = member(packed, bounds, k)
        for i in range(len(rows)):
            rows[i], leaves[i] = first + i, 0
        descend(tree, x, rows, leaves, moving)
        for i in range(len(rows)):
            value = tree.nodes[leaves[i]]["cut"]
            if n_classes > 0:
                totals[first + i, int(value)] += weights[k]
            else:
                totals[first + i, 0] += weights[k] * value
