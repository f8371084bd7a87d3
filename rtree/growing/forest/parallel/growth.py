"""Grow a batch of trees: depth first, or best first when the number of leaves is limited."""

import numpy as np

from rtree.arrays import Floats, Ints, Records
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
    Columns,
    Rules,
    Workspace,
    choose_split,
    divide,
    record_split,
)
from rtree.jit import inlined, kernel, subroutine
from rtree.tree.ensemble import Ensemble
from rtree.tree.structure import LEAF, Tree, blank_nodes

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


def grow_trees(
    columns: Columns, y: Floats, class_weights: Floats, rules: Rules, inbag: Ints, streams: Ints
) -> tuple[Ensemble, Floats]:
    """Grow one tree per line of `inbag`. Return them, and each node's impurity decrease."""
    n_trees, n_classes = len(inbag), rules.n_classes
    sizes = np.count_nonzero(inbag, axis=1)
    room = int(sizes.max()) + FEW_ROWS
    work = Workspace(
        sample=np.empty(room, ITEM),
        pool=np.empty(len(columns.x), np.int64),
        amounts=np.empty(room, np.int64),
        classes=np.zeros(room, np.uint32),
        keys=np.empty((2, room), np.uint32),
        screen=make_screen(room),
        groups=make_groups(room),
        class_totals=ClassTotals(
            class_weights, np.zeros(n_classes), np.zeros(n_classes), np.full(n_classes + 1, -1)
        ),
        level_scratch=make_level_scratch(int(columns.n_levels.max()), n_classes),
        level_starts=np.empty(len(columns.x), np.int64),
        level_table_size=np.empty(1, np.int64),
    )
    most_leaves, factors = int(sizes.sum()), columns.n_levels[columns.n_levels > 2]
    table_room = n_trees * (factors + 1).sum() + (most_leaves * FEW_LEVELS if len(factors) else 0)
    packed = Tree(blank_nodes(2 * most_leaves), np.empty(table_room, np.int32))
    gains = np.zeros(len(packed.nodes))
    bounds = np.zeros((n_trees + 1, len(Tree._fields)), np.int64)
    items, waiting = np.empty(2 * room, ITEM), np.empty(room, WAITING)
    _grow_trees(columns, y, rules, inbag, streams, work, items, waiting, packed, gains, bounds)
    n_nodes, table_size = bounds[-1, :2]
    filled = Tree(packed.nodes[:n_nodes], packed.level_table[:table_size])
    return Ensemble(filled, bounds), gains[:n_nodes]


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
    bounds: Ints,
) -> None:
    for k in range(len(inbag)):
        n_items = _list_sample(inbag[k], y, work.sample)
        for i in range(n_items):
            items[i] = work.sample[i]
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
            summary = sum_up_two_classes(own, work.amounts, stream)
        else:
            summary = sum_up_classes(own, work.amounts, work.classes, work.class_totals, stream)
        nodes[node]["cut"] = summary.prediction
        # As in R, nodesize counts distinct rows in classification and draws in regression.
        size = summary.weight if rules.n_classes == 0 else len(own)
        if not summary.is_pure and (size > rules.nodesize or node == 0):
            choice = choose_split(
                columns, rules, own, summary, node == 0, level_table, work, stream
            )
            if choice.variable >= 0:
                record_split(columns, choice, level_table, work, nodes[node])
                gains[node] = max(choice.score, 0.0) * summary.gain_per_score
                moved = start + half if start < half else start - half
                keys, missing = work.keys[choice.keys_line], columns.ranks.n_codes[choice.variable]
                n_left = divide(own, keys, choice, missing, rules.class_bits, items[moved:])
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
            _leave_unsplit(waiting[:n_waiting], nodes, gains)
            return n_nodes
        n_waiting -= 1
        if rules.max_leaves > 0:
            _move_best_to_end(waiting, n_waiting)
        entry = waiting[n_waiting]
        nodes[entry["node"]]["first_child"] = n_nodes
        n_nodes += 2
        start, stop, sibling_stop = entry["start"], entry["middle"], entry["stop"]


@subroutine
def _leave_unsplit(waiting: Records, nodes: Records, gains: Floats) -> None:
    for at in range(len(waiting)):
        leaf = nodes[waiting[at]["node"]]
        leaf["kind"], leaf["cut"] = LEAF, waiting[at]["prediction"]
        leaf["variable"] = leaf["start"] = leaf["n_children"] = leaf["fallback"] = 0
        gains[waiting[at]["node"]] = 0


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
    """Records are references, so the exchange goes through the array's spare last entry."""
    heap[-1] = heap[one]
    heap[one] = heap[other]
    heap[other] = heap[-1]
