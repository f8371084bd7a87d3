"""Many trees in one set of arrays, and sums over them."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rtree.arrays import Floats, Ints
from rtree.jit import kernel, subroutine
from rtree.threads import ordered_map, spans, thread_count
from rtree.tree.routing import Router, route
from rtree.tree.structure import Tree, blank_nodes

# Routing is quickest on many rows at once, but a task must stay short for Ctrl-C.
MOST_VISITS_PER_TASK = 2**23
MOST_ROWS_PER_TASK = 2**15
FEWEST_VISITS_FOR_THREADS = 2**16
TREES_BETWEEN_COUNTS = 8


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

        def find(rows: Ints, router: Router) -> None:
            _find_leaves(self.packed, self.bounds, x, rows, router, leaves)

        self._over_rows(find, x.shape[1], n_jobs)
        return leaves

    def leaf_values(self, leaves: Ints) -> Floats:
        """Return what each of ``leaves[tree, row]`` predicts."""
        return self.packed.nodes["cut"][leaves + self.bounds[:-1, :1]]

    def totals(
        self,
        x: Floats,
        n_classes: int,
        weights: Floats | None = None,
        n_jobs: int | None = None,
        until_decided: bool = False,
    ) -> Floats:
        """Sum over the trees in order: ``votes[row, class]``, or one column without classes.

        With `until_decided`, a row gets no more votes once its leading class cannot be caught.
        """
        totals = np.zeros((x.shape[1], max(n_classes, 1)))
        poll = _Poll(np.ones(len(self)) if weights is None else weights, n_classes, until_decided)

        def add(rows: Ints, router: Router) -> None:
            _add_up(self.packed, self.bounds, poll, x, rows, np.empty_like(rows), router, totals)

        self._over_rows(add, x.shape[1], n_jobs)
        return totals

    def _over_rows(
        self, task: Callable[[Ints, Router], None], n_rows: int, n_jobs: int | None
    ) -> None:
        threads = thread_count(n_jobs) if n_rows * len(self) >= FEWEST_VISITS_FOR_THREADS else 1
        most = max(min(MOST_VISITS_PER_TASK // len(self), MOST_ROWS_PER_TASK), 1)
        n_tasks = threads * math.ceil(n_rows / most / threads)

        def run(rows: range) -> None:
            task(
                np.arange(rows.start, rows.stop, dtype=np.int32), Router.of_size(len(rows), n_rows)
            )

        for _ in ordered_map(run, spans(n_rows, math.ceil(n_rows / max(n_tasks, 1)) or 1), threads):
            pass


class _Poll(NamedTuple):
    weights: Floats
    n_classes: int
    until_decided: bool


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
def _find_leaves(
    packed: Tree, bounds: Ints, x: Floats, rows: Ints, router: Router, out: Ints
) -> None:
    for k in range(len(out)):
        route(member(packed, bounds, k), x, rows, out[k][rows[0] :], router)


@kernel
def _add_up(
    packed: Tree,
    bounds: Ints,
    poll: _Poll,
    x: Floats,
    rows: Ints,
    leaves: Ints,
    router: Router,
    totals: Floats,
) -> None:
    cast = to_come = 0.0
    for k in range(len(poll.weights)):
        to_come += poll.weights[k]
    slack, n_open = 1e-9 * to_come, len(rows)
    for k in range(len(poll.weights)):
        tree, weight = member(packed, bounds, k), poll.weights[k]
        route(tree, x, rows[:n_open], leaves, router)
        for i in range(n_open):
            row, value = np.uint32(rows[i]), tree.nodes[np.uint32(leaves[i])]["cut"]
            if poll.n_classes > 0:
                totals[row, np.uint32(value)] += weight
            else:
                totals[row, 0] += weight * value
        cast, to_come = cast + weight, to_come - weight
        is_due = k % TREES_BETWEEN_COUNTS == 0 or len(poll.weights) < TREES_BETWEEN_COUNTS**2
        if poll.until_decided and cast > to_come and is_due:
            n_open = _keep_undecided(rows[:n_open], totals, to_come + slack)


@subroutine
def _keep_undecided(rows: Ints, votes: Floats, to_come: float) -> int:
    n_kept = 0
    for i in range(len(rows)):
        row, first, second = np.uint32(rows[i]), 0.0, 0.0
        for candidate in range(votes.shape[1]):
            second = max(second, min(first, votes[row, candidate]))
            first = max(first, votes[row, candidate])
        rows[np.uint64(n_kept)] = row
        n_kept += first - second <= to_come
    return n_kept
