"""Grow a batch of trees: depth first, or best first when the number of leaves is limited."""

import numpy as np

from rtree.base.arrays import Floats, Ints, Records
from rtree.base.jit import inlined, kernel, subroutine
from rtree.growing.forest.batch import make_leaf
from rtree.growing.forest.parallel.criteria import (
    ClassTotals,
    sum_up_classes,
    sum_up_numbers,
    sum_up_two_classes,
)
from rtree.growing.forest.parallel.grouping import FEW_ROWS, make_groups
from rtree.growing.forest.parallel.level_order import FEW_LEVELS, make_level_scratch
from rtree.growing.forest.parallel.screening import make_screen
from rtree.growing.forest.parallel.search import (
    ITEM,
    NOT_RANKED_YET,
    PENDING_CUT,
    Columns,
    Rules,
    Workspace,
    choose_split,
    divide,
    place_cuts,
    record_split,
)
from rtree.trees.compact import compacted, is_compact
from rtree.trees.ensemble import Ensemble
from rtree.trees.structure import NODE, Tree

# A node whose rows are divided, and which waits for its children.
WAITING = np.dtype(
    [
        ("gain", np.float64),
        ("prediction", np.float64),
        ("node", np.int64),
        ("start", np.int64),
        ("middle", np.int64),
        ("stop", np.int64),
    ],
    align=True,
)


class BatchGrower:
    """One thread's memory for growing batches. Pages that are never written take no room."""

    def __init__(
        self, columns: Columns, class_weights: Floats, rules: Rules, most_trees: int, most_rows: int
    ) -> None:
        n_variables = len(columns.x)
        n_classes = rules.n_classes
        room = most_rows + FEW_ROWS
        counts, on_left = np.zeros((2, n_classes), np.int64)
        work = Workspace(
            sample=np.empty(room, ITEM),
            pool=np.empty(n_variables, np.int64),
            amounts=np.empty(room, np.int64),
            classes=np.zeros(room, np.uint32),
            keys=np.empty((2, room), np.uint32),
            screen=make_screen(room),
            groups=make_groups(room),
            class_totals=ClassTotals(
                class_weights, counts, on_left, np.zeros(n_classes), np.full(n_classes + 1, -1)
            ),
            level_scratch=make_level_scratch(int(columns.n_levels.max()), n_classes),
            level_starts=np.empty(n_variables, np.int64),
            level_table_size=np.empty(1, np.int64),
            pending_cuts=np.empty(room, PENDING_CUT),
            n_pending=np.zeros(1, np.int64),
        )
        self._scratch = work, np.empty(2 * room, ITEM), np.empty(room, WAITING)
        most_leaves = most_trees * most_rows
        factors = columns.n_levels[columns.n_levels > 2]
        table_room = most_trees * (factors + 1).sum() + most_leaves * FEW_LEVELS * factors.any()
        self._packed = Tree(np.empty(2 * most_leaves, NODE), np.empty(table_room, np.int32))
        self._rules, self._gains = rules, np.empty(2 * most_leaves)
        self._sizes = np.empty(2 * most_leaves, np.float32)

    def grow(
        self, columns: Columns, y: Floats, inbag: Ints, streams: Ints
    ) -> tuple[Ensemble, Floats]:
        """Grow one tree per line of `inbag`. Return them, and each node's impurity decrease."""
        packed, gains, sizes = self._packed, self._gains, self._sizes
        bounds = np.zeros((len(inbag) + 1, len(Tree._fields)), np.int64)
        _grow_trees(
            columns, y, self._rules, inbag, streams, *self._scratch, packed, gains, sizes, bounds
        )
        n_nodes, table_size = bounds[-1, :2]
        filled = compacted(Tree(packed.nodes[:n_nodes], packed.level_table[:table_size]))
        if not is_compact(filled):
            filled = Tree(filled.nodes.view(np.uint8).copy().view(NODE), filled.level_table.copy())
        return Ensemble(filled, bounds, sizes[:n_nodes].copy()), gains[:n_nodes].copy()


@kernel
def _grow_trees(
    columns: Columns,
    y: Floats,
    rules: Rules,
    inbag: Ints,
    streams: Ints,
    work: Workspace,
    items: Records,
    waiting: Records,
    packed: Tree,
    gains: Floats,
    sizes: np.ndarray,
    bounds: Ints,
) -> None:
    for k in range(len(inbag)):
        n_items = _list_sample(inbag[k], y, items)
        if len(packed.level_table) > 0:  # only factors read the whole sample again
            for i in range(n_items):
                work.sample[i] = items[i]
        for variable in range(len(work.pool)):
            work.pool[variable], work.level_starts[variable] = variable, NOT_RANKED_YET
        work.level_table_size[0] = 0
        tree_work = Workspace(work.sample[:n_items], *work[1:])
        root, level_table = bounds[k, 0], packed.level_table[bounds[k, 1] :]
        n_nodes = _grow_tree(
            columns,
            rules,
            streams[k],
            tree_work,
            items,
            waiting,
            packed.nodes[root:],
            level_table,
            gains[root:],
            sizes[root:],
        )
        bounds[k + 1, 0] = root + n_nodes
        bounds[k + 1, 1] = bounds[k, 1] + work.level_table_size[0]


@subroutine
def _list_sample(counts: Ints, y: Floats, sample: Records) -> int:
    n_items = 0
    for row in range(len(counts)):
        item = sample[np.uint64(n_items)]
        item["row"], item["count"], item["y"] = row, counts[row], y[row]
        n_items += counts[row] > 0
    return n_items


@subroutine
def _grow_tree(
    columns: Columns,
    rules: Rules,
    stream: Ints,
    work: Workspace,
    items: Records,
    waiting: Records,
    nodes: Records,
    level_table: Ints,
    gains: Floats,
    sizes: np.ndarray,
) -> int:
    """Return the number of nodes. A split moves its rows to the other half of `items`."""
    half = len(items) // 2
    n_nodes, n_waiting, node = 1, 0, 0
    start, stop, sibling_stop = 0, len(work.sample), 0
    while True:
        own = items[start:stop]
        if rules.n_classes == 0:
            summary = sum_up_numbers(own, work.amounts)
        elif rules.class_bits == 0:
            summary = sum_up_two_classes(own, work.amounts, 0, 1, stream)
        else:
            present = work.class_totals.present
            summary = sum_up_classes(
                own, work.amounts, work.classes, rules.class_bits, work.class_totals, stream
            )
            if not (summary.is_pure or rules.weighs_classes) and present[2] < 0:
                summary = sum_up_two_classes(own, work.amounts, present[0], present[1], stream)
        make_leaf(nodes, gains, node, summary.prediction)
        sizes[node] = len(own)
        # As in R, nodesize counts distinct rows in classification and draws in regression.
        size = summary.weight if rules.n_classes == 0 else len(own)
        if not summary.is_pure and (size > rules.nodesize or node == 0):
            choice = choose_split(
                columns, rules, own, summary, node == 0, level_table, work, stream
            )
            if choice.variable >= 0:
                record_split(
                    columns, choice, own, summary.class_bits, level_table, work, nodes, node
                )
                gains[node] = max(choice.score, 0.0) * summary.gain_per_score
                moved = start + half if start < half else start - half
                keys = work.keys[choice.keys_line]
                missing = columns.ranks.n_codes[choice.variable]
                n_left = divide(own, keys, choice, missing, summary.class_bits, items[moved:])
                entry = waiting[n_waiting]
                entry["gain"], entry["prediction"] = gains[node], summary.prediction
                entry["node"], entry["start"] = node, moved
                entry["middle"], entry["stop"] = moved + n_left, moved + len(own)
                n_waiting += 1
                if rules.max_leaves > 0:
                    _sift_up(waiting, n_waiting - 1)

        node += 1
        if node < n_nodes:
            start, stop = stop, sibling_stop
            continue
        if n_waiting == 0 or n_nodes == 2 * rules.max_leaves - 1:
            place_cuts(columns.x, work, nodes)
            for entry in waiting[:n_waiting]:
                make_leaf(nodes, gains, entry["node"], entry["prediction"])
            return n_nodes
        n_waiting -= 1
        if rules.max_leaves > 0:
            _move_best_to_end(waiting, n_waiting)
        entry = waiting[n_waiting]
        nodes[entry["node"]]["first_child"] = n_nodes
        n_nodes += 2
        start, stop, sibling_stop = entry["start"], entry["middle"], entry["stop"]


@subroutine
def _sift_up(heap: Records, at: int) -> None:
    while at > 0 and heap[at]["gain"] > heap[(at - 1) // 2]["gain"]:
        _swap(heap, at, (at - 1) // 2)
        at = (at - 1) // 2


@subroutine
def _move_best_to_end(heap: Records, last: int) -> None:
    at = 0
    _swap(heap, at, last)
    while 2 * at + 1 < last:
        child = 2 * at + 1
        if child + 1 < last and heap[child + 1]["gain"] > heap[child]["gain"]:
            child += 1
        if heap[child]["gain"] <= heap[at]["gain"]:
            break
        _swap(heap, at, child)
        at = child


@inlined
def _swap(heap: Records, one: int, other: int) -> None:
    """A record is a view, so the swap goes through the array's spare last entry."""
    heap[-1] = heap[one]
    heap[one] = heap[other]
    heap[other] = heap[-1]
