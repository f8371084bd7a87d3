"""Many trees in one set of arrays, and sums over them."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rtree.base.arrays import Floats, Ints, Records
from rtree.base.jit import kernel, subroutine
from rtree.base.threads import run_all, spans, thread_count
from rtree.trees.combination import Combination, Vote
from rtree.trees.compact import THRESHOLD_NODE, compacted, expanded, is_compact
from rtree.trees.compact_routing import CompactRouter
from rtree.trees.routing import AnyRouter, route, router_for
from rtree.trees.structure import LEAF_VALUE, Tree

# Routing is quickest on many rows at once, but a task must stay short for Ctrl-C.
MOST_VISITS_PER_TASK = 2**23
MOST_ROWS_PER_TASK = 2**15
FEWEST_VISITS_FOR_THREADS = 2**16
TREES_BETWEEN_COUNTS = 8
SPARE_ROOM = 1.25
# A task may copy its rows so that each one's values lie side by side. That pays only if the trees
# read a fair share of the variables.
MOST_VARIABLES_COPIED = 64
VARIABLES_COPIED_PER_TREE = 8
# If all the rows would push the trees out of the shared cache, a copy must fit one core's cache.
CELLS_IN_SHARED_CACHE = 2**21
CELLS_IN_OWN_CACHE = 80_000


@dataclass(frozen=True, eq=False)
class Ensemble:
    """The arrays of many trees, end to end.

    Every fallback names a branch, so every row reaches a leaf. A leaf's value is a class code or a
    number, and a `Combination` says what to do with those. `packed` has compact records if it can.
    """

    packed: Tree
    bounds: Ints  # bounds[k, field] is where tree k begins in that field of `packed`
    # The weight of the rows that reached each node as its tree was grown: for a forest, the
    # number of distinct rows, in 4 bytes. None if that is not known, as for a forest from R.
    node_weights: NDArray[np.floating] | None = None

    @classmethod
    def of_tree(cls, tree: Tree, node_weights: Floats | None = None) -> "Ensemble":
        """Return an ensemble of one tree, which shares its memory."""
        return cls(
            tree,
            np.array([[0] * len(tree), [len(array) for array in tree]], np.int64),
            node_weights,
        )

    @classmethod
    def pack(cls, parts: Iterable["Tree | Ensemble"]) -> "Ensemble":
        """Join trees and ensembles, in order."""
        packer = Packer(n_trees=1)
        for part in parts:
            packer.add(part)
        return packer.finish()

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __getitem__(self, k: int) -> Tree:
        return expanded(self.part(k, k + 1).packed)

    def __iter__(self) -> Iterator[Tree]:
        return (self[k] for k in range(len(self)))

    def part(self, first: int, stop: int) -> "Ensemble":
        """Return consecutive trees, which share this one's memory."""
        bounds = self.bounds[first : stop + 1]
        limits = zip(self.packed, bounds[0].tolist(), bounds[-1].tolist(), strict=True)
        weights = (
            None if self.node_weights is None else self.node_weights[bounds[0, 0] : bounds[-1, 0]]
        )
        return Ensemble(Tree(*(array[a:b] for array, a, b in limits)), bounds - bounds[0], weights)

    def compacted(self) -> "Ensemble":
        return Ensemble(compacted(self.packed), self.bounds, self.node_weights)

    def expanded(self) -> "Ensemble":
        return Ensemble(expanded(self.packed), self.bounds, self.node_weights)

    def leaves(self, x: Floats, n_jobs: int | None = None) -> Ints:
        """Return ``leaf[tree, row]``, counted within each tree."""
        leaves = np.zeros((len(self), x.shape[1]), np.int32)

        def find(router: AnyRouter, block: Floats, rows: Ints, first: int) -> None:
            _find_leaves(router, self.packed, self.bounds, block, rows, leaves, first)

        self._over_rows(find, x, n_jobs)
        return leaves

    def leaf_values(self, leaves: Ints) -> Floats:
        """Return what each of ``leaves[tree, row]`` predicts."""
        return self.packed.leaf_values[leaves + self.bounds[:-1, :1]]

    def totals(
        self,
        x: Floats,
        combination: Combination,
        n_jobs: int | None = None,
        until_decided: bool = False,
        start: Floats | float = 0.0,
    ) -> Floats:
        """Add up the trees in order, into the ``totals[row, column]`` of `combination`.

        With `until_decided`, a row gets no more votes once its leading class cannot be caught.
        """
        totals = np.full((x.shape[1], combination.n_columns), start)
        is_vote = isinstance(combination, Vote)
        summation = _Summation(combination.weights, is_vote, until_decided and is_vote)

        def add(router: AnyRouter, block: Floats, rows: Ints, first: int) -> None:
            own, leaves = totals[first - rows[0] :], np.empty_like(rows)
            _add_up(router, self.packed, self.bounds, summation, block, rows, leaves, own)

        self._over_rows(add, x, n_jobs)
        return totals

    def _over_rows(
        self, task: Callable[[AnyRouter, Floats, Ints, int], None], x: Floats, n_jobs: int | None
    ) -> None:
        """Give `task` spans of rows: their predictors, their places in those, and the first row."""
        n_variables, n_rows = x.shape
        threads = thread_count(n_jobs) if n_rows * len(self) >= FEWEST_VISITS_FOR_THREADS else 1
        most = max(min(MOST_VISITS_PER_TASK // len(self), MOST_ROWS_PER_TASK), 1)
        most_copied = min(MOST_VARIABLES_COPIED, VARIABLES_COPIED_PER_TREE * len(self))
        copies_rows = is_compact(self.packed) and n_variables <= most_copied
        if copies_rows and x.size > CELLS_IN_SHARED_CACHE:
            most = min(most, CELLS_IN_OWN_CACHE // n_variables)
        n_tasks = threads * math.ceil(n_rows / most / threads)

        def run(span: range) -> None:
            rows = np.arange(span.start, span.stop, dtype=np.int32)
            if copies_rows:
                # With a row's values side by side, its whole walk needs only a few cache lines.
                block = np.asfortranarray(x[:, span.start : span.stop])
                router = CompactRouter.empty(may_have_missing=math.isnan(block.min()))
                task(router, block, rows - span.start, span.start)
            else:
                task(router_for(self.packed, len(rows), n_rows), x, rows, span.start)

        run_all(run, spans(n_rows, math.ceil(n_rows / max(n_tasks, 1)) or 1), threads)


class _Summation(NamedTuple):
    weights: Floats
    is_vote: bool
    until_decided: bool


class Packer:
    """Builds an `Ensemble` as trees arrive.

    It sets aside room for `n_trees` like the first ones, so a large forest is never held twice.
    Pages of that room which are never written take no memory.
    """

    def __init__(self, n_trees: int) -> None:
        self._n_trees, self._n_added = n_trees, 0
        self._room = Tree(np.empty(0, THRESHOLD_NODE))
        self._weights: Any = np.empty(0, np.float32)  # None once a part has lacked them
        self._bounds = [np.zeros((1, len(Tree._fields)), np.int64)]

    def add(self, part: Tree | Ensemble) -> None:
        if isinstance(part, Tree):
            part = Ensemble.of_tree(part)
        packed = compacted(part.packed) if is_compact(self._room) else expanded(part.packed)
        if is_compact(self._room) and not is_compact(packed):
            self._room = expanded(self._so_far())
        starts = self._bounds[-1][-1]
        self._bounds.append(starts + part.bounds[1:])
        self._n_added += len(part)
        self._room = Tree(*map(self._appended, self._room, starts.tolist(), packed))
        if self._weights is None or part.node_weights is None:
            self._weights = None
        else:
            room = self._weights.astype(
                np.result_type(self._weights, part.node_weights), copy=False
            )
            self._weights = self._appended(room, starts[0], part.node_weights.astype(room.dtype))

    def finish(self) -> Ensemble:
        bounds = np.concatenate(self._bounds)
        weights = None if self._weights is None else self._weights[: bounds[-1, 0]]
        return Ensemble(self._so_far(), bounds, weights)

    def _so_far(self) -> Tree:
        stops = self._bounds[-1][-1].tolist()
        return Tree(*(array[:stop] for array, stop in zip(self._room, stops, strict=True)))

    def _appended(self, room: Records, start: int, array: Records) -> Records:
        stop = start + len(array)
        if stop > len(room):
            expected = stop * max(self._n_trees / self._n_added, 1)
            room, before = np.empty(int(SPARE_ROOM * expected), room.dtype), room
            room[:start].view(np.uint8)[:] = before[:start].view(np.uint8)
        if stop > start:
            room[start:stop].view(np.uint8)[:] = array.view(np.uint8)  # quicker than by field
        return room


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
    router: AnyRouter, packed: Tree, bounds: Ints, x: Floats, rows: Ints, out: Ints, first: int
) -> None:
    for k in range(len(out)):
        route(router, member(packed, bounds, k), x, rows, out[k][first:])


@kernel
def _add_up(
    router: AnyRouter,
    packed: Tree,
    bounds: Ints,
    summation: _Summation,
    x: Floats,
    rows: Ints,
    leaves: Ints,
    totals: Floats,
) -> None:
    cast = remaining = 0.0
    for k in range(len(summation.weights)):
        remaining += summation.weights[k]
    slack, n_open = 1e-9 * remaining, len(rows)
    for k in range(len(summation.weights)):
        tree, weight = member(packed, bounds, k), summation.weights[k]
        column = np.uint32(k % totals.shape[1])
        route(router, tree, x, rows[:n_open], leaves)
        for i in range(n_open):
            row = np.uint32(rows[i])
            value = tree.nodes[np.uint32(leaves[i])][LEAF_VALUE]
            if summation.is_vote:
                totals[row, np.uint32(value)] += weight
            else:
                totals[row, column] += weight * value
        cast, remaining = cast + weight, remaining - weight
        is_due = k % TREES_BETWEEN_COUNTS == 0 or len(summation.weights) < TREES_BETWEEN_COUNTS**2
        if summation.until_decided and cast > remaining and is_due:
            n_open = _keep_undecided(rows[:n_open], totals, remaining + slack)


@subroutine
def _keep_undecided(rows: Ints, votes: Floats, remaining: float) -> int:
    """Move the rows whose leader can still be caught to the front, and return their number."""
    n_kept = 0
    for i in range(len(rows)):
        row, first, second = np.uint32(rows[i]), 0.0, 0.0
        for candidate in range(votes.shape[1]):
            second = max(second, min(first, votes[row, candidate]))
            first = max(first, votes[row, candidate])
        rows[np.uint64(n_kept)] = row
        n_kept += first - second <= remaining
    return n_kept
